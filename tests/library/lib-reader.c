// SPDX-License-Identifier: GPL-2.0
/* lib-reader [stall_ms=N] -- COMMAND...: ring-reader's job, done with the library. */
#include <adreno-tsync.h>

#include "child.h"

int main(int argc, char **argv)
{
	struct adreno_tsync_reader *reader = adreno_tsync_reader_open();
	struct adreno_tsync_record record;
	long long stall_ms = 0;
	bool more = true;

	if (!reader)
		err(1, "cannot open the ring");
	start_child(argc, argv, (struct setting[]){ { "stall_ms", &stall_ms }, {} });
	while (more) {
		int ready, taken = 0;

		more = child_runs();
		usleep(stall_ms * 1000);
		ready = MUST(adreno_tsync_reader_wait(reader, 100));
		while (adreno_tsync_reader_next(reader, &record))
			taken += fwrite(&record, sizeof(record), 1, stdout);
		if (ready && !taken)
			errx(1, "woken for nothing");
		if (!ready && taken)
			errx(1, "not woken");
	}
	adreno_tsync_reader_close(reader);
	return fflush(stdout);
}
