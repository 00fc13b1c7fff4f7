// SPDX-License-Identifier: GPL-2.0
/* The only file outside device/ that may ask which system it is built for */
#include <fcntl.h>
#include <unistd.h>

#include "util/message.h"
#include "util/os.h"

#ifdef __APPLE__
#include <crt_externs.h>
#define environ (*_NSGetEnviron())
#endif

u64 clock_ns(clockid_t clock)
{
	struct timespec now;

	if (clock_gettime(clock, &now))
		die("cannot read clock %d: %s", (int)clock, ERRNO_TEXT);
	return (u64)now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

void os_pipe(int ends[2])
{
	if (pipe(ends) || fcntl(ends[0], F_SETFD, FD_CLOEXEC) ||
	    fcntl(ends[1], F_SETFD, FD_CLOEXEC))
		die("cannot make a pipe: %s", ERRNO_TEXT);
}

char **os_environment(void)
{
	return environ;
}

const char *os_link_opener(void)
{
#if defined(__APPLE__)
	return "open";
#elif defined(__CYGWIN__)
	return "cygstart";
#else
	return "xdg-open";
#endif
}

const char *find_last_byte(const char *memory, char byte, size_t size)
{
	while (size--)
		if (memory[size] == byte)
			return memory + size;
	return NULL;
}
