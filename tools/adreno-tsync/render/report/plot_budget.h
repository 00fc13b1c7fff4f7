/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RENDER_REPORT_PLOT_BUDGET_H
#define RENDER_REPORT_PLOT_BUDGET_H

#include "analysis/summary.h"

/* Returns the page's data, with as much detail as fits in @room bytes. Free it. */
char *plot_data_within(const struct summary *summary, size_t room);

#endif /* RENDER_REPORT_PLOT_BUDGET_H */
