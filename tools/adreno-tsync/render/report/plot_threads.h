/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RENDER_REPORT_PLOT_THREADS_H
#define RENDER_REPORT_PLOT_THREADS_H

#include "render/report/plot_columns.h"

/* The states and markers of the apps' threads, and of any other that a hitch's cause names */
void plot_threads_write(const struct plot_writer *plot);

#endif /* RENDER_REPORT_PLOT_THREADS_H */
