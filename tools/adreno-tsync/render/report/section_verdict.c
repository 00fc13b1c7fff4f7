// SPDX-License-Identifier: GPL-2.0
/* What the report covers, how far it can be believed, and the state of the clock behind that */
#include "render/report/sections.h"

void section_title(const struct page *page, const struct summary *summary)
{
	const struct timeline *timeline = summary->timeline;
	size_t spans = summary->selection.spans.count;

	page_say(page, STYLE_TITLE, "GPU report for %s", summary->title);
	page_say(page, STYLE_NOTE, "From %s: %.6f s, starting at %.6f s on the %s clock.",
		 summary->trust.frames_only ? "Android's records of frames" :
		 timeline->info->has_intervals && !timeline->info->has_batches ?
					      "hardware counters" :
		 timeline->info->from_module ? "the module's records" :
					       "KGSL's own events",
		 to_seconds(summary->duration_ns), to_seconds(summary->extent.from),
		 timeline_clock_name(timeline));
	if (summary->selection.marked)
		page_say(page, STYLE_NOTE, "Only the work queued in the %zu span%s marked '%s'.",
			 spans, plural(spans, "s"), summary->options.times.range);
	else if (summary->selection.partial)
		page_say(page, STYLE_NOTE, "Only that range, of a trace of %.6f s.",
			 to_seconds(timeline->extent.to - timeline->extent.from));
	if (summary->options.process)
		page_say(page, STYLE_NOTE, "Only process %s.", summary->options.process);
	for_each_in(trigger, summary->triggers.all, summary->triggers.count)
		page_say(page, STYLE_PLAIN, "Saved on %s.", trigger->sentence);
}

void section_verdict(const struct page *page, const struct summary *summary)
{
	static const enum style styles[VERDICTS] = {
		[VERDICT_TRUSTED] = STYLE_GOOD_NEWS,
		[VERDICT_INCOMPLETE] = STYLE_MIXED_NEWS,
		[VERDICT_UNTIMED] = STYLE_BAD_NEWS,
		[VERDICT_UNRELIABLE] = STYLE_BAD_NEWS,
	};
	const struct trust *trust = &summary->trust;
	const struct tally *batches = &trust->batches;

	page_say(page, trust->frames_only ? STYLE_MIXED_NEWS : styles[trust->verdict],
		 "Verdict: %s", verdict_names[trust->verdict]);
	page_say(page, STYLE_PLAIN, "%s", trust->sentence);
	if (!trust->frames_only)
		page_say(page, STYLE_ITEM, "Timed: %llu of %llu batch%s.", batches->timed, batches->total,
			 plural(batches->total, "es"));
	page_list(page, &trust->findings);
	if (summary->context_count)
		page_say(page, STYLE_PLAIN, "%s", summary->headline);
}

void section_clock(const struct page *page, const struct summary *summary)
{
	page_say(page, STYLE_HEADING, "Clock");
	page_list(page, &summary->trust.clock);
}
