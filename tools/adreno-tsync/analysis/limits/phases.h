/* SPDX-License-Identifier: GPL-2.0 */
/* Cuts an app's laps where the rate, the limit, the cap or the work changes for good. */
#ifndef ANALYSIS_LIMITS_PHASES_H
#define ANALYSIS_LIMITS_PHASES_H

#include "analysis/limits/room.h"

/* A phase at either end of the recording may go on beyond it, so this much of one is enough. */
#define SHORTEST_PHASE_NS NSEC_PER_SEC

/**
 * struct phase - a stretch in which an app stands the same
 * @laps: a part of the app's
 * @span: from the beginning of its first lap to that of the next phase's, or to its last one's end
 * @standing: how it stands
 * @room: how much more it could take
 * @sentence: when it begins, and how it stands; its app fills that in
 */
struct phase {
	struct laps laps;
	struct span span;
	struct standing standing;
	struct room room;
	char *sentence;
};

/* In order, and at least one. With no laps, all is unknown of it. */
struct phases {
	struct phase *all;
	size_t count;
};

/* Free the result's all afterwards. */
struct phases phases_find(struct laps laps, const struct gpu_levels *levels);

/* Tells each lap of @phases the budget that its app chose in the nearest phase that was paced. */
void phases_note_choices(const struct phases *phases);

#endif /* ANALYSIS_LIMITS_PHASES_H */
