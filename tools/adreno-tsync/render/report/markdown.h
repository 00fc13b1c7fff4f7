/* SPDX-License-Identifier: GPL-2.0 */
/* A page of GitHub's Markdown. It has headings, paragraphs, lists and tables, and no more. */
#ifndef RENDER_REPORT_MARKDOWN_H
#define RENDER_REPORT_MARKDOWN_H

#include "render/report/page.h"

struct page markdown_page(FILE *file);

#endif /* RENDER_REPORT_MARKDOWN_H */
