/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOL_ADB_CONFIG_H
#define TOOL_ADB_CONFIG_H

#include <kernel_shim.h>
#include <stdio.h>

/* Perfetto's text config: both of those in tools/perfetto, plus scheduling events */
void config_write(FILE *file, u64 duration_ms);

#endif /* TOOL_ADB_CONFIG_H */
