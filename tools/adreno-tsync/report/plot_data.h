/* SPDX-License-Identifier: GPL-2.0 */
#ifndef REPORT_PLOT_DATA_H
#define REPORT_PLOT_DATA_H

#include <stdio.h>

#include "report/timeline.h"

/* Writes the JSON that page.js draws from, in a form that is safe inside a script element. */
void plot_data_write(FILE *file, const struct timeline *timeline);

#endif /* REPORT_PLOT_DATA_H */
