// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "commands/command.h"
#include "commands/recording_options.h"
#include "device/background.h"
#include "device/counters/counter_options.h"
#include "device/gauges.h"
#include "device/live_core.h"
#include "device/markers.h"
#include "device/module.h"
#include "device/process.h"
#include "device/session.h"
#include "device/system.h"
#include "device/usage.h"
#include "formats/event_lists.h"
#include "render/fault_print.h"
#include "util/memory.h"
#include "util/text.h"
#include "util/units.h"

static const char help[] =
	"Usage: adreno-tsync top [-d SECONDS] [-n COUNT] [OPTION]...\n"
	"Show each process's GPU use, memory, frames and limit, live. Run it on the device, as\n"
	"root. Without the module it works from KGSL's own events. Ctrl-C ends it.\n"
	"\n"
	"  -d, --delay SECONDS     the time between updates (1)\n"
	"  -n, --iterations COUNT  stop after this many\n"
	"      --json              print a JSON object for each update\n"
	RECORDING_OPTIONS_HELP
	COUNTER_OPTIONS_HELP
	"\n"
	"GPU% is the share of the interval that the process's batches ran for. GPU_MS and\n"
	"WAIT_MS are means per batch: on the GPU, and from queuing to start. UNTIMED batches\n"
	"have a doubtful or unknown start, and are left out of WAIT_MS. FPS is over the last\n"
	"second, and HITCHES counts since top began; those and LIMIT are as in a report.\n"
	"Counters are means over the time that the GPU was awake.\n";

/* The summary, the heading, and the cursor's line */
#define OTHER_LINES	3
/* For the device's figures, where there is no terminal to ask */
#define DEFAULT_COLUMNS	100

/* Frames are reviewed this long before an update, so that the result is in time for it. */
#define REVIEW_LEAD_NS	(NSEC_PER_SEC / 4)
/* Whatever the delay: frequent reviews would cost time, and rare ones memory. */
#define LEAST_REVIEW_GAP_NS	(NSEC_PER_SEC * 3 / 4)
#define MOST_REVIEW_GAP_NS	(5 * NSEC_PER_SEC)

enum { OPTION_JSON = 256 };

static const struct option options[] = {
	{ "delay", required_argument, NULL, 'd' },
	{ "iterations", required_argument, NULL, 'n' },
	{ "json", no_argument, NULL, OPTION_JSON },
	RECORDING_LONG_OPTIONS,
	COUNTER_LONG_OPTIONS,
	{}
};

/**
 * struct top - the display
 * @session: where its items come from
 * @core: times the batches if the module does not
 * @delay_ns: the time between updates
 * @iterations: the updates to go; 0 for no limit
 * @json: --json
 * @since_ns: when this interval began
 * @clock: the latest fit and verdict
 * @holes: losses in this interval
 * @faults: those of this interval
 * @fault_count: how many
 * @last_fault: the latest of all, which stays on the screen
 * @all_faults: how many there have been
 * @window: the latest items
 * @background: reviews them
 * @reviewed_ns: when it last began to
 * @pulses: what it found
 * @has_markers: apps' markers are coming
 * @markers_ended_ns: when they stopped, or 0
 */
struct top {
	struct session session;
	struct live_core *core;
	u64 delay_ns;
	u64 iterations;
	bool json;
	u64 since_ns;
	struct adreno_tsync_clock clock;
	u64 holes;
	struct adreno_tsync_fault *faults;
	size_t fault_count;
	struct adreno_tsync_fault last_fault;
	u64 all_faults;
	struct window *window;
	struct background background;
	u64 reviewed_ns;
	struct pulses pulses;
	bool has_markers;
	u64 markers_ended_ns;
};

static void take_point(void *data, const struct point *point)
{
	(void)data;
	if (point->series->id == SERIES_MEMORY && point->item->pid)
		usage_set_memory(point->item->pid, point->ns, point->value);
	else
		gauges_add(point);
}

static void take_fault(struct top *top, const struct adreno_tsync_fault *fault)
{
	top->faults = array_grow(top->faults, top->fault_count, sizeof(*fault));
	top->faults[top->fault_count++] = *fault;
	top->last_fault = *fault;
	top->all_faults++;
}

static void take_result(void *data, const struct item *item)
{
	struct top *top = data;

	if (item->type == ITEM_BATCH)
		usage_add(&item->batch);
	else if (item->type == ITEM_CLOCK)
		top->clock = item->clock;
	else if (item->type == ITEM_SERIES)
		series_points(item->ns, item->cpu, &item->series, take_point, NULL);
	else if (item->type == ITEM_KGSL && item->kgsl.kind == KGSL_POWER)
		gauges_take_power(item->ns, item->kgsl.power_state);
	else if (item->type == ITEM_LOST)
		top->holes++;
	else if (item->type == ITEM_FAULT)
		take_fault(top, &item->fault);
}

static void take(void *data, const struct item *item)
{
	struct top *top = data;

	take_result(top, item);
	window_add(top->window, item);
	if (top->core)
		live_core_notice(top->core, item);
}

/* Returns how many lines it took on a terminal of @columns. */
static unsigned int draw_fault(const struct top *top, u64 now_ns, unsigned int columns)
{
	const struct adreno_tsync_fault *fault = &top->last_fault;
	char name[ITEM_NAME_LEN], *length;
	int width;

	if (!top->all_faults)
		return 0;
	length = fault_length_text(fault);
	width = printf("GPU FAULT %llu, %.0f s ago: stopped for %s", top->all_faults,
		       to_seconds(elapsed(fault->fault_ns, now_ns)), length);
	if (fault->ctx)
		width += printf(" by batch %u of ctx %u", fault->timestamp, fault->ctx);
	if (fault->pid)
		width += printf(", pid %d %s", fault->pid,
				text_printable(name, sizeof(name), process_name(fault->pid)));
	putchar('\n');
	free(length);
	return (width + columns - 1) / columns;
}

static void draw(const struct top *top, u64 now_ns, u64 interval_ns)
{
	bool terminal = isatty(STDOUT_FILENO);
	char verdict[MODULE_TEXT_SIZE];
	struct winsize size = {};
	unsigned int lines = OTHER_LINES;
	double low_hz, high_hz;

	if (terminal) {
		ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
		fputs("\033[H\033[J", stdout);
	}
	if (session_has_batches(&top->session))
		printf("From %s; clock %s", top->core ? "KGSL's events" : "the module",
		       module_verdict_text(verdict, &top->clock));
	else
		fputs("From the counters alone", stdout);
	if (gauges_frequency(&low_hz, &high_hz) && low_hz != high_hz)
		printf("; %.0f to %.0f MHz", low_hz / 1e6, high_hz / 1e6);
	else if (high_hz)
		printf("; %.0f MHz", high_hz / 1e6);
	puts(top->holes ? "; EVENTS LOST: figures are too low" : "");
	lines += draw_fault(top, now_ns, size.ws_col ?: DEFAULT_COLUMNS);
	lines += gauges_print(size.ws_col ?: DEFAULT_COLUMNS);
	if (session_has_batches(&top->session))
		usage_print(interval_ns, size.ws_row ? max_t(int, size.ws_row - lines, 1) : INT_MAX,
			    size.ws_col ?: INT_MAX);
	if (!terminal)
		putchar('\n');
}

static void write_json(const struct top *top, u64 interval_ns)
{
	struct json json = { .file = stdout, .one_line = true };
	double low_hz, high_hz;
	bool known = gauges_frequency(&low_hz, &high_hz);

	json_open(&json, NULL, '{');
	json_count(&json, "version", 1);
	json_text(&json, "source", !session_has_batches(&top->session) ? "counters" :
				   top->core ? "kgsl" : "module");
	json_count(&json, "interval_ns", interval_ns);
	json_text(&json, "clock", word_for(state_words, top->clock.state));
	json_text(&json, "reason",
		  top->clock.reason ? word_for(reason_words, top->clock.reason) : NULL);
	json_bool(&json, "events_lost", top->holes);
	json_integer(&json, "lowest_hz", low_hz, known);
	json_integer(&json, "highest_hz", high_hz, known);
	json_open(&json, "faults", '[');
	for (size_t i = 0; i < top->fault_count; i++)
		fault_write_json(&json, &top->faults[i], process_name(top->faults[i].pid));
	json_close(&json, ']');
	gauges_write_json(&json, "series");
	usage_write_json(&json, "processes", interval_ns);
	json_close(&json, '}');
}

static void review(void *data)
{
	struct top *top = data;

	pulses_review(&top->pulses, top->window, top->reviewed_ns);
}

static void review_if_due(struct top *top, u64 now_ns, u64 interval_ns)
{
	enum background_state state = background_poll(&top->background, false);
	u64 gap_ns = now_ns - (top->reviewed_ns ?: top->session.began_ns);

	/* Frames that were known by their markers would seem to have stopped with them. */
	if (top->has_markers && !markers_are_coming())
		top->markers_ended_ns = now_ns;
	top->has_markers = markers_are_coming();
	if (state == BACKGROUND_BUSY)
		return;
	if (state == BACKGROUND_FAILED)
		pulses_skip(&top->pulses, now_ns);
	window_advance(top->window,
		       max_t(u64, pulses_keep_ns(&top->pulses), top->markers_ended_ns));
	if (gap_ns < MOST_REVIEW_GAP_NS &&
	    (interval_ns + REVIEW_LEAD_NS < top->delay_ns ||
	     (top->reviewed_ns && gap_ns < LEAST_REVIEW_GAP_NS)))
		return;
	top->reviewed_ns = now_ns;
	background_start(&top->background);
}

static bool tick(void *data, u64 now_ns)
{
	struct top *top = data;
	u64 interval_ns = now_ns - top->since_ns;

	if (top->session.ended_ns)
		return false;
	if (top->core)
		live_core_advance(top->core, now_ns);
	review_if_due(top, now_ns, interval_ns);
	if (interval_ns < top->delay_ns)
		return true;

	for_each_in(pulse, top->pulses.all, top->pulses.count)
		usage_set_pulse(pulse);
	gauges_end_interval(now_ns);
	if (top->json)
		write_json(top, interval_ns);
	else
		draw(top, now_ns, interval_ns);
	gauges_begin_interval();
	usage_begin_interval();
	top->holes = 0;
	top->fault_count = 0;
	top->since_ns = now_ns;
	return !fflush(stdout) && (!top->iterations || --top->iterations);
}

static int top(int argc, char **argv)
{
	struct top top = {
		.session = { .yields_markers = true, .take = take, .tick = tick, .data = &top },
		.background = { review, &top, &top.pulses, sizeof(top.pulses),
				.patience_ns = REVIEW_LEAD_NS / 4 },
		.delay_ns = NSEC_PER_SEC,
		.clock.reason = ADRENO_TSYNC_REASON_NO_SAMPLES,
	};
	struct recording_options wanted = {};
	int option, result;

	while ((option = command_option(argc, argv, "d:n:", options)) != -1) {
		if (option == 'd')
			top.delay_ns = NSEC_PER_SEC * command_number("--delay", optarg, 0.1, 3600);
		else if (option == 'n')
			top.iterations = command_integer("--iterations", optarg, 1, U32_MAX);
		else if (option == OPTION_JSON)
			top.json = true;
		else if (!recording_option(&wanted, option, optarg))
			counter_option(&top.session.counters, option, argc, argv);
	}
	if (optind < argc)
		usage_error("unexpected argument '%s'", argv[optind]);
	counter_options_end(&top.session.counters);
	top.session.events = recording_events(&wanted) | EVENTS_CPU |
			     (wanted.gpu_only ? EVENTS_NO_SCHEDULER : 0);
	top.session.apps = wanted.apps;

	if (session_open(&top.session))
		return EXIT_FAILURE;
	if (!top.session.from_module)
		top.core = live_core_create(take_result, &top);
	top.window = window_create(top.session.clock);
	/* Batches come from now on, also while the markers are being set up. */
	top.since_ns = trace_clock_ns(top.session.clock);
	result = session_run(&top.session);
	background_poll(&top.background, true);
	window_free(top.window);
	live_core_free(top.core);
	free(top.faults);
	return result ? EXIT_FAILURE : EXIT_SUCCESS;
}

COMMAND(top, "show GPU use and frames by process, live, on the device", help, top)
