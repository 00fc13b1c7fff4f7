// SPDX-License-Identifier: GPL-2.0
/* Prints CLOCK_MONOTONIC_RAW, and CLOCK_BOOTTIME minus that, as a row of CSV. */
#include <stdio.h>

#include "common.h"

int main(void)
{
	int64_t narrowest = INT64_MAX, raw_ns = 0, offset_ns = 0;

	for (int i = 0; i < 16; i++) {
		int64_t before = now_in(CLOCK_MONOTONIC_RAW);
		int64_t boot = now_in(CLOCK_BOOTTIME);
		int64_t width = now_in(CLOCK_MONOTONIC_RAW) - before;

		if (width < narrowest) {
			narrowest = width;
			raw_ns = before + width / 2;
			offset_ns = boot - raw_ns;
		}
	}
	printf("%lld,%lld\n", (long long)raw_ns, (long long)offset_ns);
	return 0;
}
