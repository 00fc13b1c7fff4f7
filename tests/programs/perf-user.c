// SPDX-License-Identifier: GPL-2.0
/*
 * perf-user ID...: counts those tracepoints on CPU 0, as "perf stat" would. It
 * returns once it does, and leaves a child to keep the counters open.
 */
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "common.h"

int main(int argc, char **argv)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT, .size = sizeof(attr) };

	while (*++argv) {
		attr.config = strtoull(*argv, NULL, 10);
		MUST(syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0));
	}
	if (!MUST(fork()))
		pause();
	return argc < 2;
}
