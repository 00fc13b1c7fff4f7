// SPDX-License-Identifier: GPL-2.0
#include <glob.h>

#include "core/event.h"
#include "device/counters/gpu.h"
#include "device/readings.h"
#include "device/system.h"
#include "device/tracefs.h"
#include "formats/series.h"
#include "util/memory.h"

#define POLL_NS		(250 * NSEC_PER_MSEC)
/* KGSL's page tables 0 and 1 are its global and secure ones. The rest are named by pid. */
#define FIRST_PID	2

/**
 * struct sysfs_series - where a series can be read
 * @id: the series
 * @group: the events that it goes with
 * @divisor: from the file's unit to that of the series' items
 * @folder: its file, or for one with a pid or CPU, what comes before that number
 * @file: what comes after the number, or NULL
 * @polled: when to read it again
 */
static const struct sysfs_series {
	u32 id;
	u32 group;
	u32 divisor;
	const char *folder;
	const char *file;
	enum { POLLED_IF_NO_EVENT, POLLED_ALWAYS, POLLED_NEVER } polled;
} sysfs_series[] = {
	{ SERIES_FREQUENCY, EVENTS_GPU, 1000, GPU_SYSFS "/gpuclk", NULL, POLLED_IF_NO_EVENT },
	{ SERIES_FREQUENCY_CAP, EVENTS_GPU, 1, GPU_SYSFS "/max_gpuclk", NULL, POLLED_ALWAYS },
	{ SERIES_MEMORY, EVENTS_GPU, 1, "/sys/class/kgsl/kgsl/pagetables/", "/mapped",
	  POLLED_IF_NO_EVENT },
	{ SERIES_CPU_FREQUENCY, EVENTS_CPU, 1, "/sys/devices/system/cpu/cpu",
	  "/cpufreq/scaling_cur_freq", POLLED_IF_NO_EVENT },
	{ SERIES_CPU_CAPACITY, EVENTS_CPU, 1, "/sys/devices/system/cpu/cpu", "/cpu_capacity",
	  POLLED_NEVER },
};

/**
 * struct last_reading - the value that was last handed over for one file
 * @key: the series, and the pid or CPU
 * @value: in the unit of the series' items
 * @ns: the last round in which the file was there
 * @hh: keyed by @key
 */
struct last_reading {
	struct reading_key {
		u32 id;
		u32 number;
	} key;
	s64 value;
	u64 ns;
	UT_hash_handle hh;
};

/**
 * struct round - one pass over the files
 * @ns: when it began. Readings get this time, so that an event during the pass wins.
 * @take: gets them
 * @data: its first argument
 */
struct round {
	u64 ns;
	void (*take)(void *data, const struct item *item);
	void *data;
};

static struct last_reading *last_readings;
/* By id: it has been read since it was last in doubt */
static bool vouched[SERIES_IDS];
static bool waking, events_lost;
static u64 next_round_ns;

static void hand_over(const struct round *round, struct reading_key key, s64 value)
{
	struct item item = { .ns = round->ns, .type = ITEM_SERIES, .cpu = -1 };

	item.series.id = key.id;
	item.series.numbers[0] = value;
	if (series_by_id(key.id)->keys & KEY_PID)
		item.series.pid = key.number;
	else
		item.series.key = key.number;
	round->take(round->data, &item);
}

static void read_file(const struct round *round, const struct sysfs_series *series, u32 number,
		      const char *path)
{
	struct reading_key key = { series->id, number };
	struct last_reading *last;
	char text[32], *end;
	s64 value;

	if (file_read(text, sizeof(text), "%s", path))
		return;
	value = strtoll(text, &end, 10);
	if (end == text)
		return;
	/* KGSL prints some frequencies as signed 32-bit numbers. */
	value = (value < 0 ? (u32)value : value) / series->divisor;

	HASH_FIND(hh, last_readings, &key, sizeof(key), last);
	if (!last || last->value != value || !vouched[series->id])
		hand_over(round, key, value);
	if (!last) {
		last = xcalloc(1, sizeof(*last));
		last->key = key;
		HASH_ADD(hh, last_readings, key, sizeof(key), last);
	}
	last->value = value;
	last->ns = round->ns;
}

static void read_numbered_files(const struct round *round, const struct sysfs_series *series)
{
	char *pattern = xasprintf("%s[0-9]*%s", series->folder, series->file);
	glob_t found = {};

	glob(pattern, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		u32 number = atoi(found.gl_pathv[i] + strlen(series->folder));

		if (series->id != SERIES_MEMORY || number >= FIRST_PID)
			read_file(round, series, number, found.gl_pathv[i]);
	}
	globfree(&found);
	free(pattern);
}

/* A process whose page table has gone has no GPU memory. */
static void zero_departed_processes(const struct round *round)
{
	struct last_reading *last, *next;

	HASH_ITER(hh, last_readings, last, next) {
		if (last->key.id != SERIES_MEMORY || last->ns == round->ns)
			continue;
		if (last->value)
			hand_over(round, last->key, 0);
		HASH_DEL(last_readings, last);
		free(last);
	}
}

void readings_take(enum trace_clock clock, u32 groups,
		   void (*take)(void *data, const struct item *item), void *data)
{
	const struct round round = { trace_clock_ns(clock), take, data };
	bool poll_due = round.ns >= next_round_ns;

	if (poll_due) {
		next_round_ns = round.ns + POLL_NS;
		if (events_lost)
			memset(vouched, 0, sizeof(vouched));
		events_lost = false;
	}
	for (size_t i = 0; i < ARRAY_SIZE(sysfs_series); i++) {
		const struct sysfs_series *series = &sysfs_series[i];
		bool polled = series->polled == POLLED_ALWAYS ||
			      (series->polled == POLLED_IF_NO_EVENT &&
			       !tracefs_has_series(series->id));

		if (!(series->group & groups) || (vouched[series->id] && !(polled && poll_due)))
			continue;
		if (series->file)
			read_numbered_files(&round, series);
		else
			read_file(&round, series, 0, series->folder);
		if (series->id == SERIES_MEMORY)
			zero_departed_processes(&round);
		vouched[series->id] = true;
	}
}

/* A wake or a reset sets the default clock with no event. By ACTIVE it has done so. */
static void notice_power(u32 state)
{
	if (waking && state == TSYNC_KGSL_ACTIVE)
		vouched[SERIES_FREQUENCY] = false;
	waking = state != TSYNC_KGSL_ACTIVE && state != TSYNC_KGSL_NAP;
}

void readings_notice(const struct item *item)
{
	if (item->type == ITEM_KGSL && item->kgsl.kind == KGSL_POWER)
		notice_power(item->kgsl.power_state);
	/* A cap's event gives one limiter's, and the file the lowest. Some caps have no event. */
	else if (item->type == ITEM_SERIES && (item->series.id == SERIES_FREQUENCY_CAP ||
					       item->series.id == SERIES_FREQUENCY))
		vouched[SERIES_FREQUENCY_CAP] = false;
	/* Lost events may have told of any change. They come in floods, so await the poll. */
	else if (item->type == ITEM_LOST && item->lost.where == ADRENO_TSYNC_LOST_TRACE)
		events_lost = true;
}
