/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RENDER_REPORT_PLOT_DATA_H
#define RENDER_REPORT_PLOT_DATA_H

#include <stdio.h>

#include "analysis/summary.h"

/* Writes the JSON that page_data.js reads, in a form that is safe inside a script element. */
void plot_data_write(FILE *file, const struct summary *summary);

#endif /* RENDER_REPORT_PLOT_DATA_H */
