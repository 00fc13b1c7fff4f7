// SPDX-License-Identifier: GPL-2.0
/*
 * ring-midwrite COMMAND...
 *
 * On one CPU, preempts the module's worker every few microseconds while the command
 * runs, and looks at the slot that is next to be written. For as long as that has
 * its old number it must have its old contents. Prints how often it was torn, and
 * how often it was caught half written with the number gone.
 */
#include <linux/adreno_tsync.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "common.h"

#define PAGE	4096

int main(int argc, char **argv)
{
	int ring = MUST(open("/dev/adreno_tsync", O_RDONLY | O_CLOEXEC)), status;
	const struct adreno_tsync_page *page =
		(void *)MUST(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, ring, 0));
	const uint32_t count = page->record_count;
	const struct adreno_tsync_record *slots = (void *)MUST(mmap(NULL, count * sizeof(*slots),
					PROT_READ, MAP_SHARED, ring, page->data_offset));
	struct adreno_tsync_record *copies = calloc(count, sizeof(*copies));
	struct dice dice = dice_from(1);
	uint64_t copied = 0, head;
	long torn = 0, marked = 0;

	if (argc < 2 || sysconf(_SC_NPROCESSORS_ONLN) != 1)
		errx(2, "needs a command, and a single CPU");
	if (!MUST(fork())) {
		dup2(STDERR_FILENO, STDOUT_FILENO);
		MUST(execvp(argv[1], argv + 1));
	}
	MUST(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));

	/* The writer cannot run while we do, so no barriers are needed. */
	while (!MUST(waitpid(-1, &status, WNOHANG))) {
		const struct adreno_tsync_record *slot, *old;

		sleep_until(now_in(CLOCK_MONOTONIC) + uniform(&dice, 10 * US, 20 * US));
		for (head = page->head; copied < head; copied++)
			copies[copied % count] = slots[copied % count];
		slot = &slots[head % count];
		old = &copies[head % count];
		if (head < count || old->header.seq != head - count || slot->header.seq == head ||
		    !memcmp(&slot->body, &old->body, sizeof(slot->body)))
			continue;
		if (slot->header.seq == old->header.seq)
			torn++;
		else
			marked++;
	}
	printf("%ld %ld\n", torn, marked);
	return !!status;
}
