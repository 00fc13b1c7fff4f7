/* SPDX-License-Identifier: GPL-2.0 */
/* What runs inside KGSL, in any context short of NMI: stamp a record, decode it and queue it. */
#ifndef TSYNC_INTAKE_H
#define TSYNC_INTAKE_H

#include <linux/perf_event.h>

/* An overflow handler. The counter's context is the event's struct tsync_binding. */
void tsync_intake(struct perf_event *counter, struct perf_sample_data *data, struct pt_regs *regs);

#endif /* TSYNC_INTAKE_H */
