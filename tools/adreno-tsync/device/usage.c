// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "core/preemption.h"
#include "device/process.h"
#include "device/usage.h"
#include "formats/quality.h"
#include "util/memory.h"
#include "util/text.h"

/* The width of a row up to its name */
#define FIGURE_COLUMNS	62

/**
 * struct work - a process's batches in one interval
 * @batches: those that ran, by class
 * @measured: those whose time on the GPU is known, even if their start is not
 * @gpu_ns: the sum of that time
 * @waited: timed ones whose queuing was seen
 * @wait_ns: the time from queuing to start, summed over these
 */
struct work {
	struct tally batches;
	u64 measured;
	u64 gpu_ns;
	u64 waited;
	u64 wait_ns;
};

/**
 * struct usage - one row
 * @pid: the process, or 0 if that is not known
 * @work: its batches
 * @memory_bytes: what it has mapped on the GPU
 * @memory_ns: since when, or 0 if that is not known
 * @hh: keyed by @pid
 */
struct usage {
	s32 pid;
	struct work work;
	u64 memory_bytes;
	u64 memory_ns;
	UT_hash_handle hh;
};

static struct usage *usages;
static struct tsync_runs runs;

static struct usage *usage_of(s32 pid)
{
	struct usage *usage;

	HASH_FIND_INT(usages, &pid, usage);
	if (!usage) {
		usage = xcalloc(1, sizeof(*usage));
		usage->pid = pid;
		HASH_ADD_INT(usages, pid, usage);
	}
	return usage;
}

void usage_add(const struct adreno_tsync_batch *batch)
{
	enum batch_class class = batch_class(batch->quality);
	struct work *work;

	if (class == BATCH_SKIPPED)
		return;
	work = &usage_of(batch->pid)->work;
	tally_add(&work->batches, batch->quality);
	if (batch->active_ns || class != BATCH_UNTIMED) {
		work->measured++;
		work->gpu_ns += batch->active_ns ?: tsync_runs_add(&runs, batch);
	}
	if (class == BATCH_TIMED && batch->queued_ns && batch->queued_ns <= batch->start_ns) {
		work->waited++;
		work->wait_ns += batch->start_ns - batch->queued_ns;
	}
}

void usage_set_memory(s32 pid, u64 ns, u64 bytes)
{
	struct usage *usage = usage_of(pid);

	if (ns < usage->memory_ns)
		return;
	usage->memory_bytes = bytes;
	usage->memory_ns = ns;
}

static int busiest_first(const struct usage *a, const struct usage *b)
{
	if (a->work.gpu_ns != b->work.gpu_ns)
		return a->work.gpu_ns < b->work.gpu_ns ? 1 : -1;
	if (a->work.batches.total != b->work.batches.total)
		return a->work.batches.total < b->work.batches.total ? 1 : -1;
	if (a->memory_bytes != b->memory_bytes)
		return a->memory_bytes < b->memory_bytes ? 1 : -1;
	return a->pid - b->pid;
}

static void drop_empty_rows(void)
{
	struct usage *usage, *next;

	HASH_ITER(hh, usages, usage, next) {
		if (usage->work.batches.total || usage->memory_bytes)
			continue;
		HASH_DEL(usages, usage);
		free(usage);
	}
}

static void order_rows(void)
{
	drop_empty_rows();
	HASH_SORT(usages, busiest_first);
}

/* These three are NAN if unknown. */
static double gpu_percent(const struct work *work, u64 interval_ns)
{
	return work->measured || !work->batches.total ? 100.0 * work->gpu_ns / interval_ns : NAN;
}

static double mean(u64 sum, u64 count)
{
	return count ? (double)sum / count : NAN;
}

static double memory_bytes(const struct usage *usage)
{
	return usage->memory_ns ? (double)usage->memory_bytes : NAN;
}

static void print_figure(int width, int decimals, double value)
{
	if (isnan(value))
		printf("%*s", width, "-");
	else
		printf("%*.*f", width, decimals, value);
}

static void print_row(const struct usage *usage, u64 interval_ns, unsigned int name_columns)
{
	char cut[ITEM_NAME_LEN], name[ITEM_NAME_LEN];
	const struct work *work = &usage->work;

	snprintf(cut, sizeof(cut), "%.*s", name_columns, process_name(usage->pid));
	print_figure(7, 0, usage->pid ? (double)usage->pid : NAN);
	print_figure(7, 1, gpu_percent(work, interval_ns));
	print_figure(10, 1, 1e9 * work->batches.total / interval_ns);
	print_figure(9, 3, mean(work->gpu_ns, work->measured) / NSEC_PER_MSEC);
	print_figure(9, 3, mean(work->wait_ns, work->waited) / NSEC_PER_MSEC);
	print_figure(9, 0, work->batches.total - work->batches.timed);
	print_figure(9, 1, memory_bytes(usage) / (1 << 20));
	printf("  %s\n", *cut ? text_printable(name, sizeof(name), cut) : "(unknown)");
}

void usage_print(u64 interval_ns, unsigned int max_rows, unsigned int max_columns)
{
	unsigned int name_columns = clamp_t(s64, (s64)max_columns - FIGURE_COLUMNS, 8,
					    ITEM_NAME_LEN);
	unsigned int count, shown, rows = 0;

	order_rows();
	count = HASH_COUNT(usages);
	shown = count > max_rows ? max_rows - 1 : count;
	printf("%7s%7s%10s%9s%9s%9s%9s  %s\n", "PID", "GPU%", "BATCHES/S", "GPU_MS", "WAIT_MS",
	       "UNTIMED", "MEM_MIB", "PROCESS");
	for (const struct usage *usage = usages; rows++ < shown; usage = usage->hh.next)
		print_row(usage, interval_ns, name_columns);
	if (shown < count)
		printf("and %u more\n", count - shown);
}

void usage_write_json(struct json *json, const char *key, u64 interval_ns)
{
	order_rows();
	json_open(json, key, '[');
	for (const struct usage *usage = usages; usage; usage = usage->hh.next) {
		const struct work *work = &usage->work;

		json_open(json, NULL, '{');
		json_integer(json, "pid", usage->pid, usage->pid);
		json_text(json, "process", process_name(usage->pid));
		json_real(json, "gpu_percent", gpu_percent(work, interval_ns));
		json_integer(json, "gpu_ns", work->gpu_ns, work->measured || !work->batches.total);
		json_real(json, "mean_gpu_ns", round(mean(work->gpu_ns, work->measured)));
		json_real(json, "mean_wait_ns", round(mean(work->wait_ns, work->waited)));
		json_real(json, "memory_bytes", memory_bytes(usage));
		json_open(json, "batches", '{');
		json_count(json, "total", work->batches.total);
		json_count(json, "timed", work->batches.timed);
		json_count(json, "doubtful", work->batches.doubtful);
		json_count(json, "untimed", work->batches.untimed);
		json_close(json, '}');
		json_close(json, '}');
	}
	json_close(json, ']');
}

void usage_begin_interval(void)
{
	for (struct usage *usage = usages; usage; usage = usage->hh.next)
		usage->work = (struct work){};
	drop_empty_rows();
}
