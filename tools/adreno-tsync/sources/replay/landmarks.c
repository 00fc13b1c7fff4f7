// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "sources/reader.h"
#include "sources/replay/landmarks.h"
#include "util/order.h"
#include "util/spans.h"

/* Over this, even a rate that is 100 ppm off loses only 5 us. */
#define SPACING_NS	(50 * NSEC_PER_MSEC)
/* An event that was not late at all can seem early, by the error of a batch's time. */
#define MOST_EARLY_NS	NSEC_PER_MSEC

/**
 * struct landmark_search - the replay that finds them
 * @landmarks: those so far
 * @input: what is replayed
 * @epoch: the latest, or 0 before the first batch
 */
struct landmark_search {
	struct landmarks *landmarks;
	const struct input *input;
	u32 epoch;
};

static u64 in_trace_clock(const struct input *input, u64 ns)
{
	if (clocks_aligned_by_lag(input))
		return ns - clocks_trace_shift(input, ns);
	return offsets_undo(clocks_to_boot(input, input->info.trace_clock), ns);
}

/* Batches come as they end, so the first of an epoch to be submitted may follow others. */
static void note_epoch(struct landmark_search *search, const struct adreno_tsync_batch *batch)
{
	u64 ns = in_trace_clock(search->input, batch->submit_ns ?: batch->start_ns);
	struct landmarks *found = search->landmarks;

	if (search->epoch && batch->epoch > search->epoch) {
		found->restarts = array_grow(found->restarts, found->restart_count, sizeof(u64));
		found->restarts[found->restart_count++] = ns;
	} else if (found->restart_count && ns < found->restarts[found->restart_count - 1]) {
		found->restarts[found->restart_count - 1] = ns;
	}
	search->epoch = batch->epoch;
}

static void take_batch(void *data, const struct adreno_tsync_batch *batch)
{
	struct landmark_search *search = data;
	struct landmarks *found = search->landmarks;
	bool restarted = batch->epoch > search->epoch;
	u64 ns;

	if (batch_class(batch->quality) > BATCH_DOUBTFUL)
		return;
	if (batch->epoch >= search->epoch)
		note_epoch(search, batch);
	/* A doubtful time is mostly right to microseconds, and one that is far off is not used. */
	ns = in_trace_clock(search->input, batch->end_ns);
	if (found->count && !restarted && ns < found->all[found->count - 1].ns + SPACING_NS)
		return;
	found->all = array_grow(found->all, found->count, sizeof(*found->all));
	found->all[found->count++] = (struct landmark){ ns, batch->end_ticks };
}

static int by_time(const void *a, const void *b)
{
	return ORDER(((const struct landmark *)a)->ns, ((const struct landmark *)b)->ns);
}

void landmarks_find(struct landmarks *landmarks, struct input *input)
{
	struct landmark_search search = { landmarks, input, 0 };
	const struct input_sink sink = { .batch = take_batch, .data = &search };
	struct input_totals totals;

	input_replay(input, &sink, &totals);
	SORT(landmarks->all, landmarks->count, by_time);
	landmarks->tick_ns = totals.has_clock && totals.clock.mult ?
			     totals.clock.mult / exp2(totals.clock.shift) :
			     (double)NSEC_PER_SEC / TSYNC_DEFAULT_HZ;
}

void landmarks_free(struct landmarks *landmarks)
{
	free(landmarks->all);
	free(landmarks->restarts);
}

/*
 * The counter may have restarted between the landmarks on either side. By one from before the
 * restart the event seems later than it was, and by one from after it the event seems early.
 */
u64 landmarks_lateness(const struct landmarks *landmarks, u64 ns, u64 ticks)
{
	size_t next = FIRST_FROM(landmarks->all, landmarks->count, ns);
	double least_ns = INFINITY;

	for (size_t i = next - !!next; i <= next && i < landmarks->count; i++) {
		const struct landmark *mark = &landmarks->all[i];
		double late_ns = (s64)(ns - mark->ns) -
				 (s64)(ticks - mark->ticks) * landmarks->tick_ns;

		if (late_ns > -(double)MOST_EARLY_NS)
			least_ns = fmin(least_ns, late_ns);
	}
	return least_ns > 0 && least_ns <= fmin(MOST_LATE_NS, ns) ? least_ns : 0;
}
