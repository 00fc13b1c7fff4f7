/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of a report, in the text's order. One that has nothing to say prints nothing. */
#ifndef RENDER_REPORT_SECTIONS_H
#define RENDER_REPORT_SECTIONS_H

#include "render/report/page.h"

void section_title(const struct page *page, const struct summary *summary);
void section_faults(const struct page *page, const struct summary *summary);
void section_limits(const struct page *page, const struct summary *summary);
void section_verdict(const struct page *page, const struct summary *summary);
void section_usage(const struct page *page, const struct summary *summary);
void section_frames(const struct page *page, const struct summary *summary);
void section_hitches(const struct page *page, const struct summary *summary);
void section_markers(const struct page *page, const struct summary *summary);
void section_evidence(const struct page *page, const struct summary *summary);
void section_series(const struct page *page, const struct summary *summary);
void section_latency(const struct page *page, const struct summary *summary);
void section_batches(const struct page *page, const struct summary *summary);
void section_stages(const struct page *page, const struct summary *summary);
void section_clock(const struct page *page, const struct summary *summary);

/* Whether section_limits() tells of shown app @i */
bool limit_is_said(const struct summary *summary, size_t i);

/* All of them, with the plots in between */
void sections_write(const struct page *page, const struct summary *summary);

/* The whole report as text */
void text_report_write(FILE *file, const struct summary *summary);

#endif /* RENDER_REPORT_SECTIONS_H */
