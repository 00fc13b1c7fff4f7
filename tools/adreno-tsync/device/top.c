// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "command.h"
#include "core/core.h"
#include "device/module.h"
#include "device/session.h"
#include "device/system.h"
#include "device/usage.h"
#include "trace/core_event.h"
#include "trace/ftrace.h"
#include "util/memory.h"

static const char help[] =
	"Usage: adreno-tsync top [-d SECONDS] [-n COUNT]\n"
	"Show GPU use by process, live. Run it on the device, as root. Without the module it\n"
	"works from KGSL's own events. Ctrl-C ends it.\n"
	"\n"
	"  -d, --delay SECONDS     the time between updates (1)\n"
	"  -n, --iterations COUNT  stop after this many\n"
	"\n"
	"GPU% is the share of the interval that the process's batches ran for. GPU_MS and\n"
	"WAIT_MS are means per batch: on the GPU, and from queuing to start. UNTIMED batches\n"
	"have doubtful or unknown times, and are in none of those three.\n";

/* The summary, the heading, and the cursor's line */
#define OTHER_LINES	3
#define MAX_BATCHES	10240
#define MAX_HELD	1024
#define HOLD_NS		(10 * NSEC_PER_MSEC)
#define HANG_NS		(5 * NSEC_PER_SEC)

static const struct option options[] = {
	{ "delay", required_argument, NULL, 'd' },
	{ "iterations", required_argument, NULL, 'n' },
	{}
};

/**
 * struct top - the display
 * @session: where its items come from
 * @core: times the batches if the module does not
 * @delay_ns: the time between updates
 * @iterations: the updates to go; 0 for no limit
 * @since_ns: when this interval began
 * @clock: the latest fit and verdict
 * @khz: the GPU's frequency, or 0
 * @holes: losses in this interval
 */
struct top {
	struct session session;
	struct tsync_core *core;
	u64 delay_ns;
	u64 iterations;
	u64 since_ns;
	struct adreno_tsync_clock clock;
	u64 khz;
	u64 holes;
};

static void take_batch(void *data, const struct adreno_tsync_batch *batch)
{
	(void)data;
	usage_add(batch);
}

static void take_clock(void *data, const struct adreno_tsync_clock *clock)
{
	((struct top *)data)->clock = *clock;
}

static void take(void *data, const struct item *item)
{
	struct top *top = data;
	struct tsync_event event;

	if (item->type == ITEM_BATCH)
		take_batch(top, &item->batch);
	else if (item->type == ITEM_CLOCK)
		take_clock(top, &item->clock);
	else if (item->type == ITEM_COUNTER && item->counter.kind == COUNTER_FREQUENCY)
		top->khz = item->counter.value;
	else if (item->type == ITEM_LOST)
		top->holes++;

	if (top->core && item->type == ITEM_LOST)
		tsync_core_lost(top->core, &item->lost, NULL);
	if (top->core && item->type == ITEM_KGSL) {
		core_event_from(&event, item->ns, &item->kgsl);
		tsync_core_event(top->core, &event);
	}
}

static void draw(struct top *top, u64 interval_ns)
{
	bool terminal = isatty(STDOUT_FILENO);
	char verdict[MODULE_TEXT_SIZE];
	struct winsize size = {};

	if (terminal) {
		ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
		fputs("\033[H\033[J", stdout);
	}
	printf("From %s; clock %s", top->core ? "KGSL's events" : "the module",
	       module_verdict_text(verdict, &top->clock));
	if (top->khz)
		printf("; %llu MHz", top->khz / 1000);
	puts(top->holes ? "; EVENTS LOST: figures are too low" : "");
	usage_print(interval_ns, size.ws_row > OTHER_LINES ? size.ws_row - OTHER_LINES : INT_MAX,
		    size.ws_col ?: INT_MAX);
	if (!terminal)
		putchar('\n');
	top->holes = 0;
}

static bool tick(void *data, u64 now_ns)
{
	struct top *top = data;
	u64 interval_ns = now_ns - (top->since_ns ?: top->session.began_ns);

	if (top->session.ended_ns)
		return false;
	if (top->core)
		tsync_core_advance(top->core, now_ns - HOLD_NS);
	if (interval_ns < top->delay_ns)
		return true;
	draw(top, interval_ns);
	top->since_ns = now_ns;
	return !fflush(stdout) && (!top->iterations || --top->iterations);
}

static int top(int argc, char **argv)
{
	static const struct tsync_config config = {
		.nominal_hz = TSYNC_DEFAULT_HZ,
		.max_batches = MAX_BATCHES,
		.max_held = MAX_HELD,
		.hold_ns = HOLD_NS,
		.hang_ns = HANG_NS,
		.stamp_early_ns = FTRACE_ROUNDING_NS,
		.slew_ppb = STEERED_SLEW_PPB,
	};
	struct top top = {
		.session = { .counters = true, .take = take, .tick = tick, .data = &top },
		.delay_ns = NSEC_PER_SEC,
		.clock.reason = ADRENO_TSYNC_REASON_NO_SAMPLES,
	};
	struct tsync_sink sink = { .batch = take_batch, .clock = take_clock, .data = &top };
	void *memory = NULL;
	int option, result;

	while ((option = command_option(argc, argv, "d:n:", options)) != -1) {
		if (option == 'd')
			top.delay_ns = NSEC_PER_SEC * command_number("--delay", optarg, 0.1, 3600);
		else
			top.iterations = command_integer("--iterations", optarg, 1, U32_MAX);
	}
	if (optind < argc)
		usage_error("unexpected argument '%s'", argv[optind]);

	if (session_open(&top.session))
		return EXIT_FAILURE;
	if (!top.session.from_module) {
		memory = xcalloc(1, tsync_core_size(&config));
		top.core = tsync_core_init(memory, &config, &sink);
	}
	result = session_run(&top.session);
	free(memory);
	return result ? EXIT_FAILURE : EXIT_SUCCESS;
}

COMMAND(top, "show GPU use by process, live, on the device", help, top)
