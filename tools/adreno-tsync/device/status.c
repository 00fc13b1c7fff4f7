// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "commands/command.h"
#include "device/counters/switch.h"
#include "device/module.h"
#include "device/system.h"
#include "device/tracefs.h"
#include "formats/words.h"
#include "render/json.h"

static const char help[] =
	"Usage: adreno-tsync status [-t SECONDS] [--json]\n"
	"Say whether the module is loaded, attached to KGSL and locked to the GPU's counter,\n"
	"and if not, what to do. Run it on the device, as root.\n"
	"\n"
	"  -t, --time SECONDS      how long to listen (2). The module follows the counter\n"
	"                          only while something listens and the GPU works.\n"
	"      --json              print JSON\n"
	"\n"
	"Exit status: 0 if the clock is locked, otherwise 1.\n";

#define DEFAULT_WAIT_NS	(2 * NSEC_PER_SEC)
#define POLL_MS		50

enum { OPTION_JSON = 256 };

static const struct option options[] = {
	{ "time", required_argument, NULL, 't' },
	{ "json", no_argument, NULL, OPTION_JSON },
	{}
};

/**
 * struct sysfs_row - a file of the module's that is shown
 * @label: in text
 * @file: its name; the last part of that is its key in JSON
 * @unit: what follows the value in text
 * @is_number: or else it is a word
 * @needs_clock: it means nothing before the first sample
 */
static const struct sysfs_row {
	const char *label;
	const char *file;
	const char *unit;
	bool is_number;
	bool needs_clock;
} sysfs_rows[] = {
	{ "Error:", "error_ns", " ns at most, near the last sample", true, true },
	{ "Bracket:", "bracket_ns", " ns, proved by the order of events alone", true, true },
	{ "Rate:", "rate_ppb", " ppb from nominal", true, true },
	{ "Samples:", "source", "", false, true },
	{ "Epoch:", "epoch", "", true, true },
	{ "Register:", "direct", "", false, false },
	{ "Batches:", "stats/batches", " since the module was loaded", true, false },
	{ "Doubtful:", "stats/doubtful", "", true, false },
	{ "Lost:", "stats/lost_batches", "", true, false },
};

/**
 * struct device_status - all that is said
 * @module: its state
 * @clock: its verdict, if it is attached
 * @values: the text of each of sysfs_rows, or "" if it is not known
 * @obstacle: if it is not attached, why KGSL's own events cannot be had either, or NULL
 * @advice: what to do, or NULL if all is well
 */
struct device_status {
	struct module_state module;
	struct adreno_tsync_clock clock;
	char values[ARRAY_SIZE(sysfs_rows)][MODULE_TEXT_SIZE];
	const char *obstacle;
	const char *advice;
};

static void take_clock(void *clock, const struct item *item)
{
	if (item->type == ITEM_CLOCK)
		*(struct adreno_tsync_clock *)clock = item->clock;
}

/* Not just until the first lock: it takes a run of batches to show a device unreliable. */
static int listen_to_clock(struct adreno_tsync_reader *ring, u64 wait_ns,
			   struct adreno_tsync_clock *clock)
{
	u64 began_ns = clock_ns(CLOCK_MONOTONIC), waited_ns;

	do {
		if (module_read(ring, POLL_MS, take_clock, clock))
			return -1;
		waited_ns = clock_ns(CLOCK_MONOTONIC) - began_ns;
		progress("listening", waited_ns, wait_ns);
	} while (waited_ns < wait_ns);
	progress_end();
	return 0;
}

static bool row_is_known(const struct sysfs_row *row, const struct adreno_tsync_clock *clock)
{
	if (!strcmp(row->file, "bracket_ns"))
		return clock->bracket_ns;
	return clock->epoch || !row->needs_clock;
}

static int examine_clock(struct device_status *status, u64 wait_ns)
{
	struct adreno_tsync_reader *ring = module_open();

	if (!ring || listen_to_clock(ring, wait_ns, &status->clock))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(sysfs_rows); i++)
		if (row_is_known(&sysfs_rows[i], &status->clock))
			file_read(status->values[i], MODULE_TEXT_SIZE, MODULE_SYSFS "/%s",
				  sysfs_rows[i].file);
	adreno_tsync_reader_close(ring);
	if (status->clock.state != ADRENO_TSYNC_STATE_LOCKED)
		status->advice = module_verdict_advice(&status->clock);
	return 0;
}

static void print_row(const char *label, const char *value, const char *unit)
{
	printf("%-11s%s%s\n", label, value, unit);
}

static void print_status(const struct device_status *status)
{
	char verdict[MODULE_TEXT_SIZE];

	print_row("Module:", status->module.loaded ? "loaded" : "not loaded", "");
	if (status->module.loaded)
		print_row("KGSL:", status->module.text, "");
	if (status->module.attached)
		print_row("Clock:", module_verdict_text(verdict, &status->clock), "");
	else
		print_row("Fallback:", status->obstacle ?:
			  "as root, 'record' and 'top' can use KGSL's own events", "");
	for (size_t i = 0; i < ARRAY_SIZE(sysfs_rows); i++)
		if (*status->values[i])
			print_row(sysfs_rows[i].label, status->values[i], sysfs_rows[i].unit);
	if (status->advice)
		printf("\n%s\n", status->advice);
}

static void write_status(const struct device_status *status)
{
	const struct adreno_tsync_clock *clock = &status->clock;
	bool attached = status->module.attached;
	struct json json = { .file = stdout };

	json_open(&json, NULL, '{');
	json_count(&json, "version", 1);
	json_bool(&json, "loaded", status->module.loaded);
	json_bool(&json, "attached", attached);
	json_text(&json, "state", status->module.text);
	json_text(&json, "clock", attached ? word_for(state_words, clock->state) : NULL);
	json_text(&json, "reason",
		  attached && clock->reason ? word_for(reason_words, clock->reason) : NULL);
	json_text(&json, "floor", attached ? word_for(floor_words, clock->floor) : NULL);
	for (size_t i = 0; i < ARRAY_SIZE(sysfs_rows); i++) {
		const char *file = sysfs_rows[i].file, *value = status->values[i];
		const char *key = strchr(file, '/') ? strchr(file, '/') + 1 : file;

		if (sysfs_rows[i].is_number)
			json_integer(&json, key, strtoll(value, NULL, 10), *value);
		else
			json_text(&json, key, value);
	}
	json_text(&json, "fallback_obstacle", status->obstacle);
	json_text(&json, "advice", status->advice);
	json_close(&json, '}');
}

static int status(int argc, char **argv)
{
	struct device_status status = { .clock.reason = ADRENO_TSYNC_REASON_NO_SAMPLES };
	u64 wait_ns = DEFAULT_WAIT_NS;
	bool json = false;
	int option;

	while ((option = command_option(argc, argv, "t:", options)) != -1) {
		if (option == 't')
			wait_ns = seconds_option("--time", optarg);
		else
			json = true;
	}
	if (optind < argc)
		usage_error("unexpected argument '%s'", argv[optind]);

	switch_clean_up();
	module_state(&status.module);
	if (!status.module.attached) {
		status.obstacle = tracefs_obstacle();
		status.advice = status.module.advice;
	} else if (examine_clock(&status, wait_ns)) {
		return EXIT_FAILURE;
	}
	if (json)
		write_status(&status);
	else
		print_status(&status);
	return status.advice ? EXIT_FAILURE : EXIT_SUCCESS;
}

COMMAND(status, "say whether the module is loaded, attached and locked", help, status)
