/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Some of KGSL's series cannot be taken as they were printed: an event may be late, a value
 * may change with no event, and only later events may tell what it was. Their items are set
 * aside while reading. Settling makes an ITEM_SETTLED of each, adds those that KGSL left out,
 * and a replay delivers these in place of the originals.
 */
#ifndef SOURCES_REPLAY_SETTLE_H
#define SOURCES_REPLAY_SETTLE_H

#include "sources/input.h"

/* After clocks_settle() */
void settle_series(struct input *input);

#endif /* SOURCES_REPLAY_SETTLE_H */
