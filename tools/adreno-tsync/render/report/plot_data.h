/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RENDER_REPORT_PLOT_DATA_H
#define RENDER_REPORT_PLOT_DATA_H

#include "render/report/plot_columns.h"

/* Writes the JSON that page_data.js reads. Outside the writer's detail, that is an outline. */
void plot_data_write(const struct plot_writer *plot);

#endif /* RENDER_REPORT_PLOT_DATA_H */
