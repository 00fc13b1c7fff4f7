// SPDX-License-Identifier: GPL-2.0
/* Threads have most of a page's rows, so their times are in microseconds, which pack smaller. */
#include "model/stints.h"
#include "render/report/plot_threads.h"
#include "render/report/scene.h"

/* Most of Android's markers are shorter, and in a view of a hitch those are a few pixels wide. */
#define LEAST_LEAN_MARKER_NS (250 * NSEC_PER_USEC)

/* After enum thread_state, as in page_data.js. A row adds its CPU times their count. */
enum { DRAWN_IN_IO = THREAD_STATES, DRAWN_UNKNOWN, DRAWN_STATES };

/* A marker's name, by the one pointer that all its uses share, and its place in the page's list */
struct marker_name {
	const char *text;
	size_t place;
	UT_hash_handle hh;
};

static u64 whole_us(u64 ns)
{
	return ns / NSEC_PER_USEC;
}

static size_t place_of(struct marker_name **names, const char *text)
{
	struct marker_name *name;

	HASH_FIND_PTR(*names, &text, name);
	if (!name) {
		name = xcalloc(1, sizeof(*name));
		*name = (struct marker_name){ .text = text, .place = HASH_COUNT(*names) };
		HASH_ADD_PTR(*names, text, name);
	}
	return name->place;
}

/* A state lasts until the next row. */
static void write_states(const struct plot_writer *plot, const struct thread *thread)
{
	struct plot_column column = column_begin(plot->file, "states", whole_us(plot->origin));
	const struct spans *losses = &plot->summary->timeline->losses;

	for_each_in(span, plot->detail.all, plot->detail.count) {
		struct stint stint = {};

		for (size_t next = 0; thread_next_stint(thread, *span, &next, &stint);) {
			int state = stint.in_io && stint.state == THREAD_ASLEEP ? DRAWN_IN_IO :
										  stint.state;

			if (spans_touch(losses, stint.span.from, stint.span.to))
				state = DRAWN_UNKNOWN;
			column_row(&column, whole_us(stint.span.from));
			column_put(&column, state + stint.cpu * DRAWN_STATES);
		}
		if (stint.span.to) {
			column_row(&column, whole_us(stint.span.to));
			column_put(&column, DRAWN_UNKNOWN);
		}
	}
	column_end(&column);
}

/* Markers are kept in order of their beginnings, so any up to *@last has had its row. */
static void put_marker(struct plot_column *column, const struct kept_point *marker,
		       const struct kept_point **last, struct marker_name **names)
{
	int depth = 0;

	if (!marker || (*last && marker <= *last))
		return;
	put_marker(column, marker_outer(marker), last, names);
	for (const struct kept_point *outer = marker; (outer = marker_outer(outer));)
		depth++;
	column_row(column, whole_us(marker->span.from));
	column_put(column, elapsed(whole_us(marker->span.from), whole_us(marker->span.to)));
	column_put(column, place_of(names, marker->text));
	column_put(column, depth);
	*last = marker;
}

static void write_markers(const struct plot_writer *plot, const struct thread *thread,
			  struct marker_name **names)
{
	struct plot_column column = column_begin(plot->file, "markers", whole_us(plot->origin));
	u64 least_ns = plot->lean ? LEAST_LEAN_MARKER_NS : 0;
	const struct kept_point *last = NULL;

	for_each_in(span, plot->detail.all, plot->detail.count) {
		size_t i = FIRST_FROM(thread->markers, thread->marker_count, span->from);

		for (i -= !!i; i < thread->marker_count && thread->markers[i].ns < span->to; i++) {
			const struct kept_point *marker = thread->markers[i].marker;

			if (marker && span_length(marker->span) >= least_ns)
				put_marker(&column, marker, &last, names);
		}
	}
	column_end(&column);
}

static s32 pid_of(const struct timeline *timeline, const struct thread *thread)
{
	return thread->marker_count ? thread->markers[0].marker->pid :
				      timeline_thread_pid(timeline, thread->tid);
}

/* A context whose owner is unknown could be anyone's. */
static bool is_of_an_app(const struct summary *summary, const struct thread *thread)
{
	s32 pid = pid_of(summary->timeline, thread);

	for_each_in(context, summary->contexts, summary->context_count) {
		s32 owner = context->context->key.pid;

		if (owner ? owner == pid && (thread->marker_count || context->hitch_count) :
			    context == summary->contexts && thread->marker_count)
			return true;
	}
	return false;
}

/* In order, with repeats */
static struct figures choose_threads(const struct plot_writer *plot)
{
	const struct summary *summary = plot->summary;
	struct figures tids = {};

	for_each_in(context, summary->contexts, summary->context_count)
		for_each_in(hitch, context->hitches, context->hitch_count)
			scene_add_threads(&tids, context->drawing, hitch);
	for (const struct thread *thread = summary->timeline->threads.by_tid;
	     thread && !plot->lean; thread = thread->hh.next)
		if (is_of_an_app(summary, thread))
			figures_add(&tids, thread->tid);
	figures_sort(&tids);
	return tids;
}

static void write_thread(const struct plot_writer *plot, s32 tid, struct marker_name **names)
{
	const struct timeline *timeline = plot->summary->timeline;
	/* A waker may have no event of its own. */
	const struct thread *thread = threads_find(&timeline->threads, tid) ?:
				      &(struct thread){ .tid = tid };

	fprintf(plot->file, "\n{\"pid\":%d,\"tid\":%d,\"thread\":", pid_of(timeline, thread), tid);
	plot_text(plot->file, timeline_thread_name(timeline, tid));
	write_states(plot, thread);
	write_markers(plot, thread, names);
	fputc('}', plot->file);
}

void plot_threads_write(const struct plot_writer *plot)
{
	struct figures tids = choose_threads(plot);
	struct marker_name *names = NULL, *name, *next;
	FILE *file = plot->file;

	fprintf(file, ",\"lean\":%d,\"threads\":[", plot->lean);
	for (size_t i = 0; i < tids.count; i++) {
		if (i && tids.all[i] == tids.all[i - 1])
			continue;
		fputs(i ? "," : "", file);
		write_thread(plot, tids.all[i], &names);
	}
	fputs("],\"markerNames\":[", file);
	HASH_ITER(hh, names, name, next) {
		fputs(name->place ? "," : "", file);
		plot_text(file, name->text);
		HASH_DEL(names, name);
		free(name);
	}
	fputc(']', file);
	figures_clear(&tids);
}
