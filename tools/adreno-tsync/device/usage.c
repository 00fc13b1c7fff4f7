// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/limits/limit_words.h"
#include "core/preemption.h"
#include "device/process.h"
#include "device/usage.h"
#include "formats/quality.h"
#include "util/memory.h"
#include "util/text.h"

/* Before the limit, which is as wide as "gpu_bound", and before the name */
#define SPACE		"  "
#define LIMIT_COLUMNS	9
/* The least of a name that is shown. With it, the narrow table fits 80 columns. */
#define NAME_COLUMNS	14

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
 * @pulse: its frames
 * @hh: keyed by @pid
 */
struct usage {
	s32 pid;
	struct work work;
	u64 memory_bytes;
	u64 memory_ns;
	struct pulse pulse;
	UT_hash_handle hh;
};

static const struct pulse no_pulse = { .fps = NAN, .hitches = NAN };
static struct usage *usages;
static struct tsync_runs runs;

static struct usage *usage_of(s32 pid)
{
	struct usage *usage;

	HASH_FIND_INT(usages, &pid, usage);
	if (!usage) {
		usage = xcalloc(1, sizeof(*usage));
		usage->pid = pid;
		usage->pulse = no_pulse;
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

void usage_set_pulse(const struct pulse *pulse)
{
	usage_of(pulse->pid)->pulse = *pulse;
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
		if (usage->work.batches.total || usage->memory_bytes || usage->pulse.fps > 0)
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

/**
 * struct column - one of the table's, before the process's name
 * @title: its heading
 * @width: with the space before it
 * @decimals: of its figure
 * @is_spare: it gives way on a narrow terminal
 */
static const struct column {
	const char *title;
	int width;
	int decimals;
	bool is_spare;
} columns[] = {
	{ "PID", 7, 0, false }, { "GPU%", 7, 1, false }, { "BATCHES/S", 10, 1, true },
	{ "GPU_MS", 9, 3, false }, { "WAIT_MS", 9, 3, true }, { "UNTIMED", 8, 0, false },
	{ "MEM_MIB", 8, 1, false }, { "FPS", 6, 1, false }, { "HITCHES", 8, 0, false },
};

static int figures_width(bool is_narrow)
{
	int width = strlen(SPACE SPACE) + LIMIT_COLUMNS;

	for_each_in(column, columns, ARRAY_SIZE(columns))
		width += is_narrow && column->is_spare ? 0 : column->width;
	return width;
}

static void print_heading(bool is_narrow)
{
	for_each_in(column, columns, ARRAY_SIZE(columns))
		if (!is_narrow || !column->is_spare)
			printf("%*s", column->width, column->title);
	printf(SPACE "%-*s" SPACE "PROCESS\n", LIMIT_COLUMNS, "LIMIT");
}

static void print_row(const struct usage *usage, u64 interval_ns, bool is_narrow, int name_columns)
{
	char cut[ITEM_NAME_LEN], name[ITEM_NAME_LEN];
	const struct work *work = &usage->work;
	const double figures[ARRAY_SIZE(columns)] = {
		usage->pid ? (double)usage->pid : NAN,
		gpu_percent(work, interval_ns),
		1e9 * work->batches.total / interval_ns,
		mean(work->gpu_ns, work->measured) / NSEC_PER_MSEC,
		mean(work->wait_ns, work->waited) / NSEC_PER_MSEC,
		work->batches.total - work->batches.timed,
		memory_bytes(usage) / (1 << 20),
		usage->pulse.fps,
		usage->pulse.hitches,
	};

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		if (is_narrow && columns[i].is_spare)
			continue;
		if (isnan(figures[i]))
			printf("%*s", columns[i].width, "-");
		else
			printf(" %*.*f", columns[i].width - 1, columns[i].decimals, figures[i]);
	}
	snprintf(cut, sizeof(cut), "%.*s", name_columns, process_name(usage->pid));
	printf(SPACE "%-*s" SPACE "%s\n", LIMIT_COLUMNS, limit_names[usage->pulse.limit].key ?: "-",
	       *cut ? text_printable(name, sizeof(name), cut) : "(unknown)");
}

void usage_print(u64 interval_ns, unsigned int max_rows, int max_columns)
{
	bool is_narrow = max_columns < figures_width(false) + NAME_COLUMNS;
	int name_columns = clamp_t(int, max_columns - figures_width(is_narrow), NAME_COLUMNS,
				   ITEM_NAME_LEN);
	unsigned int count, shown, rows = 0;

	order_rows();
	count = HASH_COUNT(usages);
	shown = count > max_rows ? max_rows - 1 : count;
	print_heading(is_narrow);
	for (const struct usage *usage = usages; rows++ < shown; usage = usage->hh.next)
		print_row(usage, interval_ns, is_narrow, name_columns);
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
		json_real(json, "fps", usage->pulse.fps);
		json_text(json, "limit", limit_names[usage->pulse.limit].key);
		json_real(json, "hitches", usage->pulse.hitches);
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
	for (struct usage *usage = usages; usage; usage = usage->hh.next) {
		usage->work = (struct work){};
		usage->pulse = no_pulse;
	}
	drop_empty_rows();
}
