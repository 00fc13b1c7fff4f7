// SPDX-License-Identifier: MIT OR GPL-2.0
/* What a conversion needs from the system: the timetable, and the CPU's clocks. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "adreno-tsync.h"

const struct adreno_tsync_timetable *adreno_tsync_clock_open(void)
{
	int file = open("/dev/adreno_tsync_clock", O_RDONLY | O_CLOEXEC), error;
	const struct adreno_tsync_timetable *timetable;

	if (file < 0)
		return NULL;
	/* The mapping keeps the device open. */
	timetable = mmap(NULL, sizeof(*timetable), PROT_READ, MAP_SHARED, file, 0);
	error = timetable == MAP_FAILED ? errno : EPROTO;
	close(file);
	if (timetable != MAP_FAILED) {
		if (timetable->version == ADRENO_TSYNC_VERSION)
			return timetable;
		adreno_tsync_clock_close(timetable);
	}
	errno = error;
	return NULL;
}

void adreno_tsync_clock_close(const struct adreno_tsync_timetable *timetable)
{
	if (timetable)
		munmap((void *)timetable, sizeof(*timetable));
}

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

struct adreno_tsync_stamp adreno_tsync_now(void)
{
	struct adreno_tsync_stamp stamp;

	stamp.raw_ns = read_clock(CLOCK_MONOTONIC_RAW);
	stamp.monotonic_ns = read_clock(CLOCK_MONOTONIC);
	stamp.boottime_ns = read_clock(CLOCK_BOOTTIME);
	stamp.width_ns = read_clock(CLOCK_MONOTONIC_RAW) - stamp.raw_ns;
	return stamp;
}
