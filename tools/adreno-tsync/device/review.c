// SPDX-License-Identifier: GPL-2.0
#include "analysis/incidents.h"
#include "device/review.h"
#include "formats/ftrace_line.h"

void review_open(struct review *review, const struct window *window, struct span span,
		 const struct item *notes, size_t note_count)
{
	struct input *input = input_begin("recording", window_clock(window), FTRACE_ROUNDING_NS);

	window_read(window, span, input_take, input);
	for_each_in(note, notes, note_count)
		input_take(input, note);
	review->span = span;
	review->input = input_end(input, span.to);
	if (!review->input)
		exit(EXIT_FAILURE);
	die_on(timeline_load(&review->timeline, input, &(struct timeline_request){}));
}

void review_close(struct review *review)
{
	timeline_free(&review->timeline);
	input_close(review->input);
}

/* The clocks part at each suspend, so no one offset will do. Both only go forward. */
static u64 in_window(const struct review *review, u64 ns)
{
	u64 low = 0, high = review->span.to;

	while (low < high) {
		u64 middle = low + (high - low) / 2;

		if (input_on_timeline(review->input, middle) < ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct span review_in_window(const struct review *review, struct span span)
{
	return (struct span){ in_window(review, span.from), in_window(review, span.to) };
}

static void await_end(u64 *resume_ns, const struct review *review, struct span gap, u64 horizon_ns)
{
	gap = review_in_window(review, gap);
	if (gap.to > horizon_ns && gap.from + LONGEST_FREEZE_NS > horizon_ns)
		*resume_ns = min_t(u64, *resume_ns, gap.from);
}

u64 review_resume_ns(const struct review *review, const struct pacing *pacing, u64 horizon_ns)
{
	const struct drawings *drawings = &pacing->drawings;
	u64 resume_ns = horizon_ns;

	for_each_in(drawing, drawings->all, drawings->count) {
		for_each_in(hitch, drawing->hitches, drawing->hitch_count)
			await_end(&resume_ns, review, hitch->span, horizon_ns);
		for_each_in(pause, drawing->pauses, drawing->pause_count)
			await_end(&resume_ns, review, pause->span, horizon_ns);
	}
	return resume_ns;
}
