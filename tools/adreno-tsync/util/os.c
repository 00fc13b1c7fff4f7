// SPDX-License-Identifier: GPL-2.0
/* The part of os.h that is the same on every system */
#include "util/message.h"
#include "util/os.h"

u64 clock_ns(clockid_t clock)
{
	struct timespec now;

	if (clock_gettime(clock, &now))
		die("cannot read clock %d: %s", (int)clock, ERRNO_TEXT);
	return (u64)now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

const char *path_name(const char *path)
{
	while (strpbrk(path, os_separators))
		path = strpbrk(path, os_separators) + 1;
	return path;
}
