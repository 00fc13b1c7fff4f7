// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "device/process.h"
#include "device/usage.h"
#include "util/memory.h"
#include "util/text.h"

/* The width of a row up to its name */
#define FIGURE_COLUMNS 53

/**
 * struct usage - one process's batches
 * @pid: the process, or 0 if that is not known
 * @batches: how many there were
 * @timed: those with GPU times that can be relied on
 * @gpu_ns: the time that these spent on the GPU
 * @waited: those of them whose queuing was seen
 * @wait_ns: the time from queuing to start, summed over these
 * @hh: keyed by @pid
 */
struct usage {
	s32 pid;
	u64 batches;
	u64 timed;
	u64 gpu_ns;
	u64 waited;
	u64 wait_ns;
	UT_hash_handle hh;
};

static struct usage *usages;

void usage_add(const struct adreno_tsync_batch *batch)
{
	struct usage *usage;

	if (batch->quality & ADRENO_TSYNC_Q_SKIPPED)
		return;
	HASH_FIND_INT(usages, &batch->pid, usage);
	if (!usage) {
		usage = xcalloc(1, sizeof(*usage));
		usage->pid = batch->pid;
		HASH_ADD_INT(usages, pid, usage);
	}
	usage->batches++;
	if (batch->quality & ADRENO_TSYNC_Q_DOUBTFUL)
		return;
	usage->timed++;
	usage->gpu_ns += batch->active_ns ?: batch->end_ns - batch->start_ns;
	if (batch->queued_ns && batch->queued_ns <= batch->start_ns) {
		usage->waited++;
		usage->wait_ns += batch->start_ns - batch->queued_ns;
	}
}

static int busiest_first(const struct usage *a, const struct usage *b)
{
	if (a->gpu_ns != b->gpu_ns)
		return a->gpu_ns < b->gpu_ns ? 1 : -1;
	if (a->batches != b->batches)
		return a->batches < b->batches ? 1 : -1;
	return a->pid - b->pid;
}

static void print_figure(int width, int decimals, bool known, double value)
{
	if (known)
		printf("%*.*f", width, decimals, value);
	else
		printf("%*s", width, "-");
}

static void print_row(const struct usage *usage, u64 interval_ns, unsigned int name_columns)
{
	char cut[ITEM_NAME_LEN], name[ITEM_NAME_LEN];

	snprintf(cut, sizeof(cut), "%.*s", name_columns, process_name(usage->pid));
	print_figure(7, 0, usage->pid, usage->pid);
	print_figure(7, 1, usage->timed, 100.0 * usage->gpu_ns / interval_ns);
	print_figure(10, 1, true, 1e9 * usage->batches / interval_ns);
	print_figure(9, 3, usage->timed, usage->gpu_ns / 1e6 / (usage->timed ?: 1));
	print_figure(9, 3, usage->waited, usage->wait_ns / 1e6 / (usage->waited ?: 1));
	printf("%9llu  %s\n", usage->batches - usage->timed,
	       *cut ? text_printable(name, sizeof(name), cut) : "(unknown)");
}

void usage_print(u64 interval_ns, unsigned int max_rows, unsigned int max_columns)
{
	unsigned int name_columns = clamp_t(s64, (s64)max_columns - FIGURE_COLUMNS, 8,
					    ITEM_NAME_LEN);
	unsigned int count = HASH_COUNT(usages), rows = 0;
	unsigned int shown = count > max_rows ? max_rows - 1 : count;
	struct usage *usage, *next;

	printf("%7s%7s%10s%9s%9s%9s  %s\n", "PID", "GPU%", "BATCHES/S", "GPU_MS", "WAIT_MS",
	       "UNTIMED", "PROCESS");
	HASH_SORT(usages, busiest_first);
	HASH_ITER(hh, usages, usage, next) {
		if (rows++ < shown)
			print_row(usage, interval_ns, name_columns);
		HASH_DEL(usages, usage);
		free(usage);
	}
	if (shown < count)
		printf("and %u more\n", count - shown);
}
