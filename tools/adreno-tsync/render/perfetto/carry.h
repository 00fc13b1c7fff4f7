/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Carries what a text trace, a trace.dat or a capture says into a trace of our own,
 * in the form in which Perfetto would have recorded it. Perfetto then draws names,
 * scheduling, markers and the like by itself, and the tool can read them back.
 */
#ifndef RENDER_PERFETTO_CARRY_H
#define RENDER_PERFETTO_CARRY_H

#include "render/perfetto/packets.h"

void carry_name(struct packets *packets, const struct item_name *name);

/* An ITEM_SWITCH or ITEM_WAKING */
void carry_sched(struct packets *packets, const struct item *item);

/* Writes the event that @point came from. Does nothing for a series that has no event. */
void carry_point(struct packets *packets, const struct point *point);

/* Call before that for the first frequency: keeps what it was before, if the event said so. */
void carry_first_frequency(struct packets *packets, const struct point *point);

/* Whether Perfetto understands what carry_point() writes of @series, and so needs no track */
bool carry_is_understood(const struct series *series);

#endif /* RENDER_PERFETTO_CARRY_H */
