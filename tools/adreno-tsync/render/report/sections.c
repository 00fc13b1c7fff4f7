// SPDX-License-Identifier: GPL-2.0
/* The answer comes first, and the details of the clock last. */
#include "render/report/plain.h"
#include "render/report/sections.h"

static void plot(const struct page *page, enum plot which, const struct summary *summary)
{
	if (page->plot)
		page->plot(page->file, which, summary);
}

void sections_write(const struct page *page, const struct summary *summary)
{
	section_title(page, summary);
	plot(page, PLOT_OVERVIEW, summary);
	section_faults(page, summary);
	section_limits(page, summary);
	section_verdict(page, summary);
	section_usage(page, summary);
	section_frames(page, summary);
	plot(page, PLOT_FRAMES, summary);
	section_hitches(page, summary);
	plot(page, PLOT_TIMELINE, summary);
	section_markers(page, summary);
	section_evidence(page, summary);
	section_series(page, summary);
	section_latency(page, summary);
	section_batches(page, summary);
	section_stages(page, summary);
	if (summary->trust.frames_only)
		return;
	section_clock(page, summary);
	plot(page, PLOT_CLOCK, summary);
}

void text_report_write(FILE *file, const struct summary *summary)
{
	const struct page page = plain_page(file);

	sections_write(&page, summary);
}
