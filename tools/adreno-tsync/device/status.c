// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "command.h"
#include "device/module.h"
#include "device/system.h"
#include "device/tracefs.h"

static const char help[] =
	"Usage: adreno-tsync status [-t SECONDS]\n"
	"Say whether the module is loaded, attached to KGSL and locked to the GPU's counter,\n"
	"and if not, what to do. Run it on the device, as root.\n"
	"\n"
	"  -t, --time SECONDS      how long to listen (2). The module follows the counter\n"
	"                          only while something listens and the GPU works.\n"
	"\n"
	"Exit status: 0 if the clock is locked, otherwise 1.\n";

#define DEFAULT_WAIT_NS	(2 * NSEC_PER_SEC)
#define POLL_MS		50

static const struct option options[] = {
	{ "time", required_argument, NULL, 't' },
	{}
};

static void row(const char *label, const char *value)
{
	printf("%-11s%s\n", label, value);
}

static void sysfs_row(const char *label, const char *file, const char *unit)
{
	char text[MODULE_TEXT_SIZE];

	if (!file_read(text, sizeof(text), MODULE_SYSFS "/%s", file))
		printf("%-11s%s%s\n", label, text, unit);
}

static void take_clock(void *clock, const struct item *item)
{
	if (item->type == ITEM_CLOCK)
		*(struct adreno_tsync_clock *)clock = item->clock;
}

/* Not just until the first lock: it takes a run of batches to show a device unreliable. */
static int listen_to_clock(int ring, u64 wait_ns, struct adreno_tsync_clock *clock)
{
	struct pollfd readable = { .fd = ring, .events = POLLIN };
	u64 began_ns = clock_ns(CLOCK_MONOTONIC), waited_ns;

	do {
		poll(&readable, 1, POLL_MS);
		if (module_read(ring, take_clock, clock))
			return -1;
		waited_ns = clock_ns(CLOCK_MONOTONIC) - began_ns;
		progress("listening", waited_ns, wait_ns);
	} while (waited_ns < wait_ns);
	progress_end();
	return 0;
}

static int show_clock(u64 wait_ns)
{
	struct adreno_tsync_clock clock = { .reason = ADRENO_TSYNC_REASON_NO_SAMPLES };
	char verdict[MODULE_TEXT_SIZE];
	int ring = module_open();

	if (ring < 0 || listen_to_clock(ring, wait_ns, &clock))
		return EXIT_FAILURE;

	row("Clock:", module_verdict_text(verdict, &clock));
	if (clock.epoch) {
		sysfs_row("Error:", "error_ns", " ns at most, near the last sample");
		sysfs_row("Rate:", "rate_ppb", " ppb from nominal");
		sysfs_row("Samples:", "source", "");
		sysfs_row("Epoch:", "epoch", "");
	}
	sysfs_row("Register:", "direct", "");
	sysfs_row("Batches:", "stats/batches", " since the module was loaded");
	sysfs_row("Doubtful:", "stats/doubtful", "");
	sysfs_row("Lost:", "stats/lost_batches", "");
	close(ring);

	if (clock.state == ADRENO_TSYNC_STATE_LOCKED)
		return EXIT_SUCCESS;
	printf("\n%s\n", module_verdict_advice(&clock));
	return EXIT_FAILURE;
}

static int status(int argc, char **argv)
{
	u64 wait_ns = DEFAULT_WAIT_NS;
	struct module_state state;
	const char *obstacle;

	while (command_option(argc, argv, "t:", options) != -1)
		wait_ns = seconds_option("--time", optarg);
	if (optind < argc)
		usage_error("unexpected argument '%s'", argv[optind]);

	module_state(&state);
	row("Module:", state.loaded ? "loaded" : "not loaded");
	if (state.loaded)
		row("KGSL:", state.text);
	if (state.attached)
		return show_clock(wait_ns);

	obstacle = tracefs_obstacle();
	row("Fallback:", obstacle ?: "as root, 'record' and 'top' can use KGSL's own events");
	printf("\n%s\n", state.advice);
	return EXIT_FAILURE;
}

COMMAND(status, "say whether the module is loaded, attached and locked", help, status)
