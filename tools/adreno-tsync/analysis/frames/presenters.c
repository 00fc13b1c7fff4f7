// SPDX-License-Identifier: GPL-2.0
#include "analysis/frames/presenters.h"
#include "analysis/frames/rhythm.h"

/* So many of a context's batches show whose it is. */
#define SAMPLES		64
/* Other apps present too, so a batch's own present need not be the very last before it. */
#define OTHER_APPS	4

static int by_key(const void *first, const void *second)
{
	const struct present_key *a = first, *b = second;

	return ORDER(a->key, b->key) ?: ORDER(a->present, b->present);
}

void presenters_init(struct presenters *presenters, const struct presents *presents)
{
	*presenters = (struct presenters){ .presents = presents,
					   .by_time = xcalloc(presents->count,
							      sizeof(struct present_key)) };
	for (size_t i = 0; i < presents->count; i++) {
		struct present *present = &presents->all[i];

		presenters->by_time[i] =
			(struct present_key){ present_called_ns(present), present };
		if (i && present->pid == present[-1].pid && present->tid == present[-1].tid)
			continue;
		presenters->by_tid = array_grow(presenters->by_tid, presenters->thread_count,
						sizeof(*presenters->by_tid));
		presenters->by_tid[presenters->thread_count++] =
			(struct present_key){ (u32)present->tid, present };
	}
	SORT(presenters->by_tid, presenters->thread_count, by_key);
	SORT(presenters->by_time, presents->count, by_key);
}

void presenters_free(struct presenters *presenters)
{
	free(presenters->by_tid);
	free(presenters->by_time);
}

/* The presents of @member's thread that belong to the life of @context */
static struct present_run during(const struct presents *presents, const struct present *member,
				 const struct context *context)
{
	struct present_run run = presents_of_thread(presents, member->pid, member->tid);
	u64 from_ns = batch_arrival(context->batches);
	size_t first = FIRST_FROM(run.all, run.count, from_ns);
	size_t end = FIRST_FROM(run.all, run.count, context->batches[context->count - 1].end);

	first -= first && present_returned_ns(&run.all[first - 1]) + DISPATCH_NS >= from_ns;
	end += end < run.count;
	/* With many more presents than batches, they are another context's. */
	if (end <= first || end - first > 2 * context->count)
		return (struct present_run){};
	return (struct present_run){ run.all + first, end - first };
}

/* Markers that began late or stopped early would make one frame of all the other batches. */
static struct present_run covering(struct present_run run, const struct context *context)
{
	size_t outside = 0;

	if (run.count <= (run_is_recorded(run) ? 0 : RHYTHM_MIN_INTERVALS))
		return (struct present_run){};
	for (size_t i = 0; i < context->count; i++) {
		u64 ns = batch_arrival(&context->batches[i]);

		outside += ns < run.all->began_ns ||
			   ns > present_returned_ns(&run.all[run.count - 1]);
	}
	/* A frame's worth at each end is outside as a matter of course. */
	outside -= min_t(size_t, outside, 2 * context->count / run.count);
	return outside <= (1 - MOST) * context->count ? run : (struct present_run){};
}

struct present_run presenter_by_thread(const struct presenters *presenters,
				       const struct context *context)
{
	struct present_run run = {};
	s32 tried = 0;

	for (size_t i = 0; !run.count && i < context->count; i += context->count / SAMPLES + 1) {
		s32 tid = context->batches[i].tid;
		size_t at = FIRST_FROM(presenters->by_tid, presenters->thread_count, (u32)tid);

		if (!tid || tid == tried)
			continue;
		tried = tid;
		for (; !run.count && at < presenters->thread_count &&
		       presenters->by_tid[at].key == (u32)tid; at++)
			run = covering(during(presenters->presents, presenters->by_tid[at].present,
					      context), context);
	}
	return run;
}

/* A game has FrameTimeline for its menus, and draws its scene on another context. */
static bool holds_batches(struct present_run run, const struct context *context)
{
	size_t inside = 0, next = 0;

	for (size_t i = 0; i < context->count; i++) {
		u64 ns = batch_arrival(&context->batches[i]);

		while (next < run.count && present_returned_ns(&run.all[next]) < ns)
			next++;
		inside += next < run.count && run.all[next].began_ns <= ns;
	}
	return inside >= MOST * context->count;
}

struct present_run presenter_by_process(const struct presenters *presenters,
					const struct context *context, bool only_recorded)
{
	const struct presents *presents = presenters->presents;
	struct present_run all = presents_of_thread(presents, context->key.pid, 0);
	struct present *next = all.all;

	for (int tried = 0; tried < SAMPLES && next < presents->all + presents->count &&
	     next->pid == context->key.pid; tried++) {
		struct present_run run = covering(during(presents, next, context), context);

		if (run.count &&
		    (run_is_recorded(run) ? holds_batches(run, context) : !only_recorded))
			return run;
		next += presents_of_thread(presents, next->pid, next->tid).count;
	}
	return (struct present_run){};
}

/* Whether a batch of @context arrives during most of @run, or just after */
static bool submits_in(struct present_run run, const struct context *context)
{
	size_t count = 0, next = 0;

	for_each_in(present, run.all, run.count) {
		while (next < context->count &&
		       batch_arrival(&context->batches[next]) < present_called_ns(present))
			next++;
		count += next < context->count &&
			 batch_arrival(&context->batches[next]) <
				 present_returned_ns(present) + DISPATCH_NS;
	}
	return 2 * count > run.count;
}

struct present_run presenter_by_timing(const struct presenters *presenters,
				       const struct context *context)
{
	const struct presents *presents = presenters->presents;

	for (size_t i = 0; i < context->count; i += (context->count / SAMPLES) | 1) {
		size_t end = FIRST_FROM(presenters->by_time, presents->count,
					batch_arrival(&context->batches[i]) + 1);

		for (size_t j = end; j && end - j < OTHER_APPS; j--) {
			const struct present *present = presenters->by_time[j - 1].present;
			struct present_run run;

			if (batch_arrival(&context->batches[i]) >
			    present_returned_ns(present) + DISPATCH_NS)
				continue;
			run = during(presents, present, context);
			if (submits_in(run, context) && covering(run, context).count)
				return run;
		}
	}
	return (struct present_run){};
}
