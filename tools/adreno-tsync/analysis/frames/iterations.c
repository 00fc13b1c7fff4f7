// SPDX-License-Identifier: GPL-2.0
#include "analysis/frames/iterations.h"
#include "analysis/frames/rhythm.h"

/* How many markers, such as for the whole run and for one request, can be around a loop's own */
#define OUTER_MARKERS	4

/* The commonest count of batches in an iteration, if most of them have it; otherwise 0 */
static size_t usual_length(const bool *closes, const struct context *context)
{
	struct figures lengths = {};
	size_t length = 0, times, count;

	for (size_t i = 0; i < context->count; i++) {
		length += !batch_skipped(&context->batches[i]);
		if (closes[i] && length) {
			figures_add(&lengths, length);
			length = 0;
		}
	}
	count = lengths.count;
	length = figures_commonest(&lengths, &times);
	figures_clear(&lengths);
	return times >= RHYTHM_MIN_INTERVALS && times >= MOST * count ? length : 0;
}

/* The marker in which @batch was queued that has @depth others around it, or NULL */
static const struct kept_point *marker_of(const struct batch *batch, int depth,
					  const struct timeline *timeline)
{
	const struct kept_point *inner =
		thread_marker_at(threads_find(&timeline->threads, batch->tid), batch->queued);

	for (const struct kept_point *marker = inner; marker; marker = marker_outer(marker))
		depth--;
	for (; depth < -1; depth++)
		inner = marker_outer(inner);
	return depth < 0 ? inner : NULL;
}

/*
 * Whether most of the markers at @depth that hold several batches have one name, and hold most of
 * them. A marker with one batch is that of the call that queues it.
 */
static bool cut_by_markers(bool *closes, const struct context *context, int depth,
			   const struct timeline *timeline)
{
	size_t marked = 0, times, count;
	struct figures stems = {};

	memset(closes, false, context->count);
	for (size_t first = 0, end = 0; first < context->count; first = end) {
		const struct kept_point *marker =
			marker_of(&context->batches[end++], depth, timeline);

		while (end < context->count &&
		       marker_of(&context->batches[end], depth, timeline) == marker)
			end++;
		if (!marker || end - first == 1)
			continue;
		closes[end - 1] = true;
		marked += end - first;
		figures_add(&stems, (intptr_t)point_stem(marker));
	}
	count = stems.count;
	figures_commonest(&stems, &times);
	figures_clear(&stems);
	return times >= RHYTHM_MIN_INTERVALS && times >= MOST * count &&
	       2 * marked > context->count;
}

/* For how long the GPU had nothing of @context's after batch @i */
static u64 idle_after(const struct context *context, size_t i)
{
	if (i + 1 == context->count || batch_class(context->batches[i].quality) == BATCH_UNTIMED)
		return 0;
	return elapsed(context->batches[i].end, batch_arrival(&context->batches[i + 1]));
}

static void close_at_waits(bool *closes, const struct context *context, u64 least_ns)
{
	for (size_t i = 0; i < context->count; i++)
		closes[i] = idle_after(context, i) >= least_ns;
}

/*
 * A loop waits for its results. The shortest such waits that come after equal groups of batches end
 * its iterations; longer ones may end whole requests. A wait after every batch is the last resort.
 */
static bool cut_by_waits(bool *closes, const struct context *context)
{
	u64 longest_ns = 0, best_ns = 0;
	size_t best_length = 0;

	for (size_t i = 0; i < context->count; i++)
		longest_ns = max_t(u64, longest_ns, idle_after(context, i));
	for (u64 ns = longest_ns; ns >= NSEC_PER_USEC; ns /= 2) {
		size_t length;

		close_at_waits(closes, context, ns);
		length = usual_length(closes, context);
		if (length > 1 || (length && best_length <= 1)) {
			best_ns = ns;
			best_length = length;
		}
	}
	close_at_waits(closes, context, best_ns);
	return best_length;
}

enum frame_ends iterations_find(bool *closes, const struct context *context,
				const struct timeline *timeline)
{
	for (int depth = 0; timeline->points.of[SERIES_MARKER].count && depth <= OUTER_MARKERS;
	     depth++)
		if (cut_by_markers(closes, context, depth, timeline))
			return ENDS_MARKER;
	return cut_by_waits(closes, context) ? ENDS_PATTERN : ENDS_NONE;
}
