// SPDX-License-Identifier: GPL-2.0
/*
 * timetable-watch -- COMMAND...
 *
 * While the command runs, prints a stamp and then the timetable as it was just
 * after that, over and over. The host can then ask what any query would have got.
 */
#include <adreno-tsync.h>

#include "child.h"

static void copy_whole(struct adreno_tsync_timetable *copy,
		       const struct adreno_tsync_timetable *timetable)
{
	uint32_t seq;

	do {
		seq = __atomic_load_n(&timetable->seq, __ATOMIC_ACQUIRE);
		*copy = *timetable;
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
	} while (seq & 1 || seq != __atomic_load_n(&timetable->seq, __ATOMIC_RELAXED));
}

int main(int argc, char **argv)
{
	const struct adreno_tsync_timetable *timetable = adreno_tsync_clock_open();
	struct adreno_tsync_timetable copy;
	bool more = true;

	if (!timetable)
		err(1, "cannot open the clock");
	start_child(argc, argv, (struct setting[]){ {} });
	while (more) {
		struct adreno_tsync_stamp stamp = adreno_tsync_now();
		int64_t idle_ns;

		more = child_runs();
		copy_whole(&copy, timetable);
		fwrite(&stamp, sizeof(stamp), 1, stdout);
		fwrite(&copy, sizeof(copy), 1, stdout);
		/* Less often through hours of idleness */
		idle_ns = stamp.raw_ns - (copy.settled_ns ?: copy.kept_ns);
		sleep_until(stamp.monotonic_ns + (idle_ns > SECOND ? idle_ns / 8 : 3 * MS));
	}
	adreno_tsync_clock_close(timetable);
	return fflush(stdout);
}
