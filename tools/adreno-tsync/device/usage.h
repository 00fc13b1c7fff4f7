/* SPDX-License-Identifier: GPL-2.0 */
/* GPU use by process over an interval */
#ifndef TOOL_USAGE_H
#define TOOL_USAGE_H

#include <kernel_shim.h>
#include <uapi/linux/adreno_tsync.h>

void usage_add(const struct adreno_tsync_batch *batch);

/* Prints a heading and at most @max_rows rows, the busiest first, and starts afresh. */
void usage_print(u64 interval_ns, unsigned int max_rows, unsigned int max_columns);

#endif /* TOOL_USAGE_H */
