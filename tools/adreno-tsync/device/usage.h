/* SPDX-License-Identifier: GPL-2.0 */
/* top's table: each process's use of the GPU over an interval, its GPU memory and its frames */
#ifndef DEVICE_USAGE_H
#define DEVICE_USAGE_H

#include "device/pulse.h"
#include "render/json.h"

void usage_add(const struct adreno_tsync_batch *batch);
void usage_set_memory(s32 pid, u64 ns, u64 bytes);
void usage_set_pulse(const struct pulse *pulse);

/* Prints a heading and at most @max_rows rows, the busiest first. */
void usage_print(u64 interval_ns, unsigned int max_rows, int max_columns);
void usage_write_json(struct json *json, const char *key, u64 interval_ns);

/* Forgets the batches and frames, and the processes that hold no memory. */
void usage_begin_interval(void);

#endif /* DEVICE_USAGE_H */
