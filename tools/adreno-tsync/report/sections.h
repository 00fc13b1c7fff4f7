/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of a report, in the order in which they appear */
#ifndef REPORT_SECTIONS_H
#define REPORT_SECTIONS_H

#include "report/page.h"

void section_verdict(const struct page *page, const struct timeline *timeline);
void section_usage(const struct page *page, const struct timeline *timeline);

/* Accounts for the @listed worst frames of each context, and notes all late ones in it. */
void section_frames(const struct page *page, struct timeline *timeline,
		    const struct frame_rules *rules, size_t listed);
void section_stages(const struct page *page, const struct timeline *timeline);

#endif /* REPORT_SECTIONS_H */
