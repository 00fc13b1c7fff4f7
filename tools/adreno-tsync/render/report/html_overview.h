/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RENDER_REPORT_HTML_OVERVIEW_H
#define RENDER_REPORT_HTML_OVERVIEW_H

#include "analysis/summary.h"

/* The page's first screen: any fault, and each app's limit, headroom and phases */
void html_overview(FILE *file, const struct summary *summary);

#endif /* RENDER_REPORT_HTML_OVERVIEW_H */
