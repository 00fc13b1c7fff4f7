// SPDX-License-Identifier: GPL-2.0
/* The answer comes first, and the details of the clock last. */
#include "render/report/plain.h"
#include "render/report/sections.h"

void text_report_write(FILE *file, const struct summary *summary)
{
	const struct page page = plain_page(file);

	section_title(&page, summary);
	section_verdict(&page, summary);
	section_usage(&page, summary);
	section_frames(&page, summary);
	section_hitches(&page, summary);
	section_evidence(&page, summary);
	section_series(&page, summary);
	section_latency(&page, summary);
	section_batches(&page, summary);
	section_stages(&page, summary);
	section_clock(&page, summary);
}
