// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "core/event.h"
#include "sources/replay/counting.h"

/* It takes this many timestamps to know the usual time for one. */
#define STEADY_STEPS	8
/* A jump of this many usual steps is too large for a habit of the driver's. */
#define LARGE_JUMP	8
/* It takes this many steps, and jumps among them, to tell a filter from chance. */
#define FILTER_STEPS	24
#define FILTER_JUMPS	4

void counting_take_marker(struct counting *counting, u32 timestamp)
{
	counting->marker = timestamp;
	counting->markers++;
}

static double time_for_each(const struct counting *counting, u64 count)
{
	return (double)(counting->ns - counting->from_ns) / count;
}

/* Whether batches are missing from @jump. If not, the context is one that skips. */
static bool judge(struct counting *counting, struct counting_step jump, bool shared)
{
	double usual_ns = time_for_each(counting, counting->risen ?: 1);
	u64 pause_ns = jump.pause.to - jump.pause.from;
	bool took_its_time = counting->risen >= STEADY_STEPS &&
			     pause_ns >= usual_ns * (jump.size + 1.0) / 2 &&
			     pause_ns <= usual_ns * jump.size * 4;

	counting->skips |= !took_its_time;
	return took_its_time &&
	       (!counting->skips ||
		(!shared && (double)jump.size * counting->steps >= LARGE_JUMP * counting->risen));
}

/*
 * An ftrace filter can thin out a context's batches from the very start, so that it never
 * counts by one. Each pause then grows with the size of its step, as it does not where a
 * driver chooses the timestamps, unless it numbers several contexts' batches together.
 */
static bool is_filtered(struct counting *counting, struct counting_step step, bool shared)
{
	double pause_ns = step.pause.to - step.pause.from;

	if (counting->steps < STEADY_STEPS)
		return false;
	if (step.size > 1)
		counting->own_jumps += shared ? -1 : 1;
	counting->by_size_ns +=
		fabs(pause_ns - time_for_each(counting, counting->risen) * step.size);
	counting->by_step_ns += fabs(pause_ns - time_for_each(counting, counting->steps));
	return counting->skips && counting->own_jumps >= FILTER_JUMPS &&
	       counting->steps >= FILTER_STEPS && 2 * counting->by_size_ns < counting->by_step_ns;
}

/* Where markers are not shown, one may lie in any pause that the context also takes without. */
static bool is_markers(const struct counting *counting, struct counting_step jump, bool seen)
{
	if (seen)
		return jump.size - 1 <= counting->markers;
	return jump.size == 2 && jump.pause.to - jump.pause.from < counting->longest_ns * 3 / 2;
}

static struct span take_step(struct counting *counting, struct counting_step step,
			     const struct counted *seen)
{
	bool shared = seen->previous - counting->highest - 1 < step.size;
	bool jumps = step.size > 1 && !seen->excused &&
		     !is_markers(counting, step, seen->sees_markers);
	struct span missing = {};

	if (jumps && counting->risen < STEADY_STEPS && !counting->early.size) {
		*counting = (struct counting){ .from_ns = seen->ns, .early = step };
		return missing;
	}
	if (jumps && judge(counting, step, shared))
		missing = step.pause;
	else if ((jumps || step.size == 1) && is_filtered(counting, step, shared))
		missing = (struct span){ counting->early.pause.from ?: counting->from_ns,
					 seen->ns };
	if (step.size == 1)
		counting->longest_ns = max_t(u64, counting->longest_ns, seen->ns - counting->ns);
	counting->risen += step.size;
	counting->steps++;
	return missing;
}

struct span counting_take(struct counting *counting, const struct counted *seen)
{
	struct counting_step step = {
		{ counting->ns, seen->ns }, seen->timestamp - counting->highest
	};
	bool was_early = counting->risen < STEADY_STEPS;
	struct span missing = {};

	if (!counting->ns)
		counting->from_ns = seen->ns;
	else if (tsync_timestamp_before(counting->highest, seen->timestamp))
		missing = take_step(counting, step, seen);
	else
		return missing;
	counting->highest = seen->timestamp;
	counting->ns = seen->ns;
	if (!tsync_timestamp_before(seen->timestamp, counting->marker))
		counting->markers = 0;

	if (was_early && counting->risen >= STEADY_STEPS && counting->early.size &&
	    !counting->skips && judge(counting, counting->early, false))
		return counting->early.pause;
	return missing;
}
