/* SPDX-License-Identifier: GPL-2.0 */
/* How much more some laps could take: in time, and in the GPU's clock, where a governor hides it */
#ifndef ANALYSIS_LIMITS_ROOM_H
#define ANALYSIS_LIMITS_ROOM_H

#include "analysis/limits/limit.h"
#include "model/gpu_clock.h"

enum higher_clock { HIGHER_UNKNOWN, HIGHER_NO, HIGHER_YES };

/**
 * struct room - what is unknown is NAN
 * @hz: laps a second, leaving out pauses
 * @median_ns: the budget less the slower side
 * @p99_ns: the same for the slowest lap in a hundred
 * @tid: the thread that is most often the slowest, or 0
 * @gpu_hz: the GPU's usual frequency
 * @cap_hz: a cap that is below the GPU's highest frequency, and that it keeps to
 * @higher_hz: the highest that it is known to have been free to go to, if that is above @gpu_hz
 * @higher: whether there was any such
 */
struct room {
	double hz;
	double median_ns;
	double p99_ns;
	s32 tid;
	double gpu_hz;
	double cap_hz;
	double higher_hz;
	enum higher_clock higher;
};

struct room room_of(struct laps laps, const struct standing *standing,
		    const struct gpu_levels *levels);

#endif /* ANALYSIS_LIMITS_ROOM_H */
