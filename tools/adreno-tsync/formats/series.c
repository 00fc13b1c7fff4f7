// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdio.h>

#include "core/event.h"
#include "formats/atrace.h"
#include "formats/known_markers.h"
#include "formats/series.h"
#include "util/macros.h"
#include "util/text.h"

/* KGSL counts memory traffic in beats of the bus, which is this wide on all but a few GPUs. */
#define BUS_WIDTH_BYTES 32

#define FIELDS(...) ((const struct event_field[]){ __VA_ARGS__ })
#define EVENT(group_name, system_name, event_name, which_edge, perfetto_number, ...)		\
	{											\
		.system = system_name, .name = event_name, .name_length = sizeof(event_name) - 1, \
		.fields = FIELDS(__VA_ARGS__), .field_count = ARRAY_SIZE(FIELDS(__VA_ARGS__)),	\
		.type = ITEM_SERIES, .edge = which_edge, .group = EVENTS_##group_name,		\
		.number = perfetto_number							\
	}
#define KGSL(group, name, edge, ...)	EVENT(group, "kgsl", name, edge, 0, __VA_ARGS__)

/* Where a field goes. Each takes its name in the kernel's record, then its key in text. */
#define NUMBER(n, name, key, ...)	FIELD(name, key, series.numbers[n], __VA_ARGS__)
#define VALUE(name, key, ...)		NUMBER(0, name, key, .required = true, __VA_ARGS__)
#define KEY(name, word, ...)		FIELD(name, word, series.key, __VA_ARGS__)
#define PID(name, key, ...)		FIELD(name, key, series.pid, __VA_ARGS__)
#define LEVEL(n, name)			NUMBER(n, name, name, .form = FORM_LEVEL)
#define NANOSECONDS(n, name, field)	NUMBER(n, name, name, .required = true, .number = field)
/* An event that KGSL copies from the GMU's log is printed up to 10 ms after these. */
#define TICKS				FIELD("ticks", "ticks", series.ticks)
#define TEXT(name, key, ...) \
	FIELD(name, key, series.text, .form = FORM_NAME, __VA_ARGS__)

/* The first is its name before 4.4. */
#define WAITING_CONTEXT \
	SEVERAL(KEY("cmdbatch_context_id", ""), KEY("syncobj_context_id", "ctx"))
#define FENCE				SEVERAL(WAITING_CONTEXT, TEXT("fence_name", "fence"))
#define AWAITED_BATCH \
	SEVERAL(WAITING_CONTEXT, NUMBER(1, "context_id", "ctx"), NUMBER(0, "timestamp", "ts"))
#define SYNC_OBJECT			SEVERAL(KEY("id", "ctx"), NUMBER(0, "timestamp", "ts"))
#define MARKER \
	FIELD("buf", "", series.text, .form = FORM_MARKER, .number = 2)

/* A metric of the hardware counters. device/counters/metrics.c has its formulas, by this name. */
#define COUNTER(number, name, title, unit, description)					\
	{										\
		name, title, unit, description, .id = number, .shape = SHAPE_INTERVAL,	\
		.keys = KEY_TEXT, .shared = SHARED_WITH_TEXT, .scale = 0.001		\
	}
#define RING(n, name)			NUMBER(n, name, "id", .form = FORM_RING)
#define DMA_FENCE									\
	SEVERAL(NUMBER(FENCE_DRIVER, "driver", "driver", .form = FORM_DRIVER, .number = 2),	\
		TEXT("timeline", "timeline", .number = 4),				\
		NUMBER(FENCE_CONTEXT, "context", "context", .number = 1),		\
		NUMBER(FENCE_SEQNO, "seqno", "seqno", .number = 3))
/* Qualcomm's display drivers print theirs as an app's, but record the parts as fields. */
#define DRIVER_MARKER(begin_number)						\
	SEVERAL(FIELD("buf", "", series.text, .form = FORM_MARKER),		\
		PID("pid", "pid", .number = 1),					\
		TEXT("trace_name", "trace_name", .number = 2),			\
		IGNORED("trace_begin", .form = FORM_MARKER_BEGIN, .number = begin_number))

static double busy_percent(const s64 *numbers)
{
	return numbers[TOTAL_US] ? 100.0 * numbers[BUSY_US] / numbers[TOTAL_US] : NAN;
}

/* Android allows a period a second. One that the model's 32 bits cannot hold is damaged. */
static double work_percent(const s64 *numbers)
{
	u64 period_ns = (u64)numbers[WORK_END_NS] - numbers[WORK_START_NS];

	if (!period_ns || period_ns > U32_MAX || (u64)numbers[WORK_ACTIVE_NS] > period_ns)
		return NAN;
	return 100.0 * numbers[WORK_ACTIVE_NS] / period_ns;
}

static double traffic_per_second(const s64 *numbers)
{
	if (!numbers[TOTAL_US] || !numbers[BUS_BEATS])
		return NAN;
	return 1e6 * BUS_WIDTH_BYTES * numbers[BUS_BEATS] / numbers[TOTAL_US];
}

static double stall_percent(const s64 *numbers)
{
	if (!numbers[BUS_BEATS])
		return NAN;
	return 100.0 * numbers[BUS_STALLS] / ((double)numbers[BUS_BEATS] + numbers[BUS_STALLS]);
}

/* Some GPUs report every poll, and others only those with throttling. Keep the latter alone. */
static double throttled_cycles(const s64 *numbers)
{
	double cycles = (double)numbers[0] + numbers[1] + numbers[2];

	return cycles ? cycles : NAN;
}

static double with_fraction(const s64 *numbers)
{
	return numbers[ATRACE_NUMBER] + numbers[ATRACE_BILLIONTHS] / 1e9;
}

static double one(const s64 *numbers)
{
	(void)numbers;
	return 1;
}

static double constraint_if_on(const s64 *numbers)
{
	return numbers[1] ? numbers[0] : 0;
}

bool power_is_asleep(u32 state)
{
	const char *name = word_for(power_words, state);

	return !strcmp(name, "SLUMBER") || !strcmp(name, "SUSPEND") || !strcmp(name, "SLEEP");
}

static double power_level(const s64 *numbers)
{
	if (numbers[0] == TSYNC_KGSL_ACTIVE)
		return 3;
	if (numbers[0] == TSYNC_KGSL_NAP)
		return 2;
	return !power_is_asleep(numbers[0]);
}

/* The kernel says "not idle" with an unsigned -1. */
static double idle_state(const s64 *numbers)
{
	return (s32)numbers[0];
}

static const struct word on_words[] = { { 1, "ON" }, { 0, "OFF" }, {} };
static const struct word constraint_words[] = {
	{ 0, "None" }, { 1, "Pwrlevel" }, { 2, "L3_none" }, { 3, "L3_pwrlevel" }, {}
};

const struct series series_table[] = {
	{
		"marker", "App markers", "", "Spans that a thread named for atrace",
		.id = SERIES_MARKER, .shape = SHAPE_SPAN, .keys = KEY_PID | KEY_TID,
		.shared = SHARED_IF_KEPT,
		.events = {
			EVENT(MARKERS, NULL, "print", EDGE_NONE, 3, MARKER),
			EVENT(DISPLAY, "sde", "tracing_mark_write", EDGE_END, 333, DRIVER_MARKER(5),
			      IGNORED("trace_type", .form = FORM_MARKER_LETTER, .number = 3),
			      NUMBER(ATRACE_NUMBER, "value", "value", .number = 4)),
			EVENT(MARKERS, NULL, "tracing_mark_write", EDGE_END, 80, DRIVER_MARKER(3)),
		}
	}, {
		"app_value", "App value", "", "A value that a process reported for atrace",
		.id = SERIES_APP_VALUE, .keys = KEY_PID | KEY_TEXT, .compute = with_fraction,
		.shared = SHARED_IF_KEPT,
	}, {
		"app_instant", "App instant", "", "A moment that a thread named for atrace",
		.id = SERIES_APP_INSTANT, .shape = SHAPE_MARK, .keys = KEY_PID | KEY_TID,
		.shared = SHARED_IF_KEPT,
	}, {
		"app_task", "App task", "", "A span that a process named for atrace, on no thread",
		"task", .id = SERIES_APP_TASK, .shape = SHAPE_SPAN, .keys = KEY_PID | KEY_NUMBER,
		.shared = SHARED_IF_KEPT,
	}, {
		"gpu_frequency", "GPU frequency", "Hz",
		"The core clock that KGSL asked for. Where it is off or unknown, 0 is drawn",
		.id = SERIES_FREQUENCY, .settled = true, .scale = 1000,
		.shared = SHARED_NUMBERS,
		.events = {
			EVENT(GPU, "kgsl", "gpu_frequency", EDGE_NONE, 509,
			      NUMBER(0, "gpu_freq", "gpu_freq", .number = 1),
			      NUMBER(0, "state", "state"), TICKS),
			EVENT(GPU, "power", "gpu_frequency", EDGE_NONE, 332,
			      NUMBER(0, "state", "state", .number = 2), TICKS),
			KGSL(GPU, "kgsl_pwrlevel", EDGE_NONE, LEVEL(FREQUENCY_LEVEL, "pwrlevel"),
			     VALUE("freq", "freq", .form = FORM_HZ),
			     LEVEL(FREQUENCY_LEVEL_BEFORE, "prev_pwrlevel"),
			     NUMBER(FREQUENCY_BEFORE, "prev_freq", "prev_freq", .form = FORM_HZ),
			     TICKS),
		}
	}, {
		/* The clock needs kgsl_pwr_set_state too, so that is among events.c's. */
		"gpu_power_state", "GPU power state", "",
		"3 active, 2 napping, 1 between states, 0 asleep or suspended",
		.id = SERIES_POWER, .compute = power_level,
		.shared = SHARED_NUMBERS,
	}, {
		"gpu_busy", "GPU busy", "%", "By KGSL's own sampling",
		.id = SERIES_BUSY, .settled = true, .compute = busy_percent,
		.shared = SHARED_NUMBERS,
		.events = {
			KGSL(GPU, "kgsl_gpubusy", EDGE_NONE, VALUE("busy", "busy"),
			     NUMBER(TOTAL_US, "elapsed", "elapsed", .required = true), TICKS),
			KGSL(GPU, "kgsl_pwrstats", EDGE_NONE,
			     NUMBER(TOTAL_US, "total_time", "total", .required = true),
			     VALUE("busy_time", "busy"), NUMBER(BUS_BEATS, "ram_time", "ram_time"),
			     NUMBER(BUS_STALLS, "ram_wait", "ram_wait"), TICKS),
		}
	}, {
		"gpu_work", "GPU work", "%",
		"The share of the last period, of up to a second, in which the GPU worked for one uid",
		"uid", .id = SERIES_GPU_WORK, .keys = KEY_NUMBER | KEY_PID | KEY_TEXT,
		.compute = work_percent, .shared = SHARED_IF_KEPT,
		.events = {
			EVENT(GPU, "power", "gpu_work_period", EDGE_NONE, 488,
			      KEY("uid", "uid", .number = 2, .required = true),
			      NANOSECONDS(WORK_START_NS, "start_time_ns", 3),
			      NANOSECONDS(WORK_END_NS, "end_time_ns", 4),
			      NANOSECONDS(WORK_ACTIVE_NS, "total_active_duration_ns", 5)),
		}
	}, {
		"gpu_memory", "GPU memory", "bytes",
		"All that a process has mapped on the GPU; pid 0 is the whole device",
		.id = SERIES_MEMORY, .keys = KEY_PID,
		.shared = SHARED_IF_KEPT_OR_DEVICE,
		.events = {
			EVENT(GPU, "gpu_mem", "gpu_mem_total", EDGE_NONE, 340,
			      PID("pid", "pid", .number = 2), VALUE("size", "size", .number = 3)),
		}
	}, {
		"gpu_frequency_cap", "GPU frequency cap", "Hz",
		"The highest clock that heat, or any other limiter, allows",
		.id = SERIES_FREQUENCY_CAP, .settled = true,
		.shared = SHARED_NUMBERS,
		.events = {
			KGSL(GPU, "kgsl_thermal_constraint", EDGE_NONE, VALUE("max_freq", "freq")),
			KGSL(GPU, "kgsl_opp_notify", EDGE_NONE, NUMBER(1, "min_freq", "freq"),
			     VALUE("max_freq", "freq")),
		}
	}, {
		"bus_level", "GPU bus level", "", "The memory bandwidth that KGSL asked for; 0 is off",
		.id = SERIES_BUS, .settled = true,
		.shared = SHARED_NUMBERS,
		.events = {
			KGSL(GPU, "kgsl_buslevel", EDGE_NONE, LEVEL(BUS_POWER_LEVEL, "pwrlevel"),
			     VALUE("bus", "bus"), TICKS),
		}
	}, {
		"memory_traffic", "GPU memory traffic", "bytes/s",
		"Read and written since the governor's last poll",
		.id = 7, .from = SERIES_BUSY, .inferred = true, .compute = traffic_per_second,
	}, {
		"memory_stall", "GPU memory stalls", "%",
		"The share of bus cycles spent waiting, since the governor's last poll",
		.id = 8, .from = SERIES_BUSY, .inferred = true, .compute = stall_percent,
	}, {
		"gpu_throttling", "GPU throttling", "cycles",
		"Slowed by current limiting since the governor's last poll",
		.id = SERIES_THROTTLING, .shape = SHAPE_MARK, .inferred = true,
		.shared = SHARED_NUMBERS,
		.compute = throttled_cycles,
		.events = {
			KGSL(GPU, "kgsl_bcl_clock_throttling", EDGE_NONE,
			     NUMBER(0, "crc_25pct", "crc_25"), NUMBER(1, "crc_58pct", "crc_58"),
			     NUMBER(2, "crc_75pct", "crc_75")),
			KGSL(GPU, "kgsl_clock_throttling", EDGE_NONE,
			     NUMBER(0, "crc_50pct", "crc_50"), NUMBER(1, "crc_more50pct", "crc_more50"),
			     NUMBER(2, "crc_less50pct", "crc_less50")),
		}
	}, {
		"gpu_constraint", "GPU constraint", "",
		"What an app asked to fix: 0 nothing, 1 the power level, 3 the L3 cache's level",
		.id = 10, .settled = true, .compute = constraint_if_on,
		.shared = SHARED_NUMBERS,
		.events = {
			KGSL(GPU, "kgsl_constraint", EDGE_NONE,
			     VALUE("type", "constraint_type", WORDS(constraint_words)),
			     NUMBER(1, "on", "status", WORDS(on_words)), TICKS),
		}
	}, {
		"temperature", "Temperature", "C", "Of one thermal zone",
		.id = SERIES_TEMPERATURE, .keys = KEY_TEXT, .scale = 0.001,
		.shared = SHARED_WITH_TEXT,
		.events = {
			EVENT(GPU, "thermal", "thermal_temperature", EDGE_NONE, 341,
			      TEXT("thermal_zone", "thermal_zone", .number = 4),
			      NUMBER(1, "id", "id", .number = 1), VALUE("temp", "temp", .number = 2)),
		}
	}, {
		"cooling", "Cooling", "", "The step of one cooling device; 0 holds nothing back",
		.id = 15, .keys = KEY_TEXT, .shared = SHARED_WITH_TEXT,
		.events = {
			EVENT(GPU, "thermal", "cdev_update", EDGE_NONE, 342,
			      TEXT("type", "type", .number = 2), VALUE("target", "target", .number = 1)),
		}
	}, {
		"gpu_page_fault", "GPU page faults", "", "The GPU touched memory that was not mapped",
		.id = 12, .shape = SHAPE_MARK, .keys = KEY_PID, .compute = one,
		.shared = SHARED_IF_KEPT_OR_DEVICE,
		.events = { KGSL(GPU, "kgsl_mmu_pagefault", EDGE_NONE, PID("pt", "pt")) }
	}, {
		"cpu_frequency", "CPU frequency", "Hz", "The clock of one CPU", "cpu",
		.id = SERIES_CPU_FREQUENCY, .keys = KEY_NUMBER, .scale = 1000,
		.shared = SHARED_NUMBERS,
		.events = {
			EVENT(CPU, "power", "cpu_frequency", EDGE_NONE, 11,
			      VALUE("state", "state", .number = 1),
			      KEY("cpu_id", "cpu_id", .number = 2)),
		}
	}, {
		"cpu_idle", "CPU idle state", "", "How deeply one CPU sleeps; -1 is awake", "cpu",
		.id = SERIES_CPU_IDLE, .keys = KEY_NUMBER, .compute = idle_state,
		.shared = SHARED_NUMBERS,
		.events = {
			EVENT(CPU, "power", "cpu_idle", EDGE_NONE, 13,
			      VALUE("state", "state", .number = 1),
			      KEY("cpu_id", "cpu_id", .number = 2)),
		}
	}, {
		"cpu_capacity", "CPU capacity", "", "Larger for a faster kind of core", "cpu",
		.id = SERIES_CPU_CAPACITY, .keys = KEY_NUMBER,
		.shared = SHARED_NUMBERS,
		/* No kernel has this event. It is how a timeline of ours keeps the series. */
		.events = {
			EVENT(CPU, NULL, "cpu_kind", EDGE_NONE, 0, VALUE("capacity", "capacity"),
			      KEY("cpu_id", "cpu_id")),
		}
	}, {
		"vsync", "Vsync", "", "A refresh of one display; the value counts them", "crtc",
		.id = SERIES_VSYNC, .shape = SHAPE_MARK, .keys = KEY_NUMBER,
		.shared = SHARED_NUMBERS,
		.events = {
			EVENT(DISPLAY, "drm", "drm_vblank_event", EDGE_NONE, 409,
			      KEY("crtc", "crtc", .number = 1), NUMBER(0, "seq", "seq", .number = 3)),
		}
	}, {
		"vsync_signal", "Vsync signals", "", "SurfaceFlinger wakes apps, or itself, for a frame",
		.id = SERIES_VSYNC_SIGNAL, .shape = SHAPE_MARK, .keys = KEY_TEXT,
		.from = SERIES_APP_VALUE, .roles = ROLE_LATCH_TICK | ROLE_APP_TICK,
		.compute = one,
	}, {
		"vsync_panel", "Panel interrupts", "", "The display's driver handles a refresh",
		.id = SERIES_VSYNC_PANEL, .shape = SHAPE_MARK, .keys = KEY_TEXT,
		.from = SERIES_MARKER, .roles = ROLE_PANEL, .compute = one,
	}, {
		"frame_planned", "Planned frames", "", "FrameTimeline's plan; it ends at the deadline",
		"cookie", .id = SERIES_FRAME_PLANNED, .shape = SHAPE_SPAN,
		.shared = SHARED_IF_KEPT,
		.keys = KEY_PID | KEY_NUMBER,
	}, {
		"frame_actual", "Actual frames", "", "What FrameTimeline saw of a frame",
		"cookie", .id = SERIES_FRAME_ACTUAL, .shape = SHAPE_SPAN,
		.shared = SHARED_IF_KEPT,
		.keys = KEY_PID | KEY_NUMBER,
	}, {
		"fence_wait", "Fence waits", "", "A context's next batches wait for the named fence",
		"ctx", .id = SERIES_FENCE_WAIT, .shape = SHAPE_SPAN, .keys = KEY_NUMBER | KEY_TEXT,
		.shared = SHARED_WITH_ALIAS,
		.events = {
			KGSL(WAITS, "syncpoint_fence", EDGE_BEGIN, FENCE),
			KGSL(WAITS, "syncpoint_fence_expire", EDGE_END, FENCE),
		}
	}, {
		"batch_wait", "Batch waits", "", "A context's next batches wait for another's batch",
		"ctx", .id = SERIES_BATCH_WAIT, .shape = SHAPE_SPAN, .keys = KEY_NUMBER,
		.shared = SHARED_NUMBERS,
		.events = {
			KGSL(WAITS, "syncpoint_timestamp", EDGE_BEGIN, AWAITED_BATCH),
			KGSL(WAITS, "syncpoint_timestamp_expire", EDGE_END, AWAITED_BATCH),
		}
	}, {
		"thread_wait", "Waits for the GPU", "", "A thread sleeps until a batch has retired",
		.id = SERIES_THREAD_WAIT, .shape = SHAPE_SPAN, .keys = KEY_TID,
		.shared = SHARED_IF_KEPT,
		.events = {
			KGSL(WAITS, "kgsl_waittimestamp_entry", EDGE_BEGIN,
			     NUMBER(1, "context_id", "ctx"), NUMBER(0, "wait_ts", "ts")),
			KGSL(WAITS, "kgsl_waittimestamp_exit", EDGE_END, NUMBER(0, "curr_ts", "curr_ts")),
		}
	}, {
		"queue_full", "Full queues", "", "A thread sleeps until its context's queue has room",
		"ctx", .id = SERIES_QUEUE_FULL, .shape = SHAPE_SPAN, .keys = KEY_NUMBER,
		.shared = SHARED_NUMBERS,
		.events = {
			KGSL(WAITS, "adreno_drawctxt_sleep", EDGE_BEGIN, KEY("id", "ctx")),
			KGSL(WAITS, "adreno_drawctxt_wake", EDGE_END, KEY("id", "ctx")),
		}
	}, {
		"hardware_fence", "Hardware fences", "", "The GPU's firmware waits for a fence",
		"ctx", .id = SERIES_HARDWARE_FENCE, .shape = SHAPE_SPAN, .keys = KEY_NUMBER,
		.shared = SHARED_NUMBERS,
		.settled = true,
		.events = {
			KGSL(WAITS, "adreno_syncobj_submitted", EDGE_BEGIN, SYNC_OBJECT),
			KGSL(WAITS, "adreno_syncobj_retired", EDGE_END, SYNC_OBJECT, TICKS),
		}
	}, {
		"preemption", "Ring switches", "", "The GPU changes to the ring that the value names",
		.id = SERIES_PREEMPTION, .shape = SHAPE_SPAN, .settled = true,
		.shared = SHARED_NUMBERS,
		.events = {
			KGSL(WAITS, "adreno_preempt_trigger", EDGE_BEGIN, RING(1, "cur"), RING(0, "next"),
			     TICKS),
			KGSL(WAITS, "adreno_preempt_done", EDGE_END, RING(0, "next"), RING(1, "cur"),
			     TICKS),
		}
	}, {
		"fence_signal", "Fence signals", "", "A fence on the named timeline was signalled",
		.id = SERIES_FENCE_SIGNAL, .shape = SHAPE_MARK, .keys = KEY_TEXT,
		.shared = SHARED_WITH_ALIAS,
		.events = {
			EVENT(WAITS, "dma_fence", "dma_fence_signaled", EDGE_NONE, 416, DMA_FENCE),
			EVENT(WAITS, "fence", "fence_signaled", EDGE_NONE, 319, DMA_FENCE),
		}
	}, {
		"fence_made", "GPU fences made", "",
		"A thread asked KGSL for a fence that its work so far will signal",
		.id = SERIES_FENCE_MADE, .shape = SHAPE_MARK, .keys = KEY_TID | KEY_TEXT,
		.shared = SHARED_WITH_ALIAS,
		.events = {
			EVENT(WAITS, "dma_fence", "dma_fence_init", EDGE_NONE, 414, DMA_FENCE),
			EVENT(WAITS, "fence", "fence_init", EDGE_NONE, 316, DMA_FENCE),
		}
	}, {
		"trigger", "Flight recorder", "", "The event that the text names made it save this file",
		.id = SERIES_TRIGGER, .shape = SHAPE_MARK, .keys = KEY_PID | KEY_TEXT,
		.compute = one, .shared = SHARED_IF_KEPT,
	}, {
		"counter_gap", "Discarded counter intervals", "",
		"The hardware counters cannot be trusted across what the text names",
		.id = SERIES_COUNTER_GAP, .shape = SHAPE_SPAN, .keys = KEY_TEXT,
		.shared = SHARED_WITH_TEXT,
	},
	COUNTER(SERIES_RAW_COUNTER, "gpu_counter", "GPU counter", "1/s",
		"The rate of one countable, named as GROUP:NUMBER"),
	COUNTER(64, "gpu_clock", "GPU clock", "Hz",
		"Cycles counted; below the frequency if the GPU powered down"),
	COUNTER(65, "gpu_utilization", "GPU utilization", "%",
		"Cycles in which any part of the GPU worked"),
	COUNTER(66, "shaders_busy", "Shaders busy", "%",
		"The share of the GPU's busy time in which shader cores had work"),
	COUNTER(67, "shaders_stalled", "Shaders stalled", "%",
		"The share of busy time in which they could run nothing"),
	COUNTER(68, "alu_working", "ALUs working", "%",
		"The share of the shaders' busy time spent on arithmetic"),
	COUNTER(69, "alu_capacity", "ALU capacity used", "%",
		"Arithmetic done, of what busy shaders could have done"),
	COUNTER(70, "vertex_share", "Vertex shading", "%", "Its share of all shading time"),
	COUNTER(71, "fragment_share", "Fragment shading", "%", "Its share of all shading time"),
	COUNTER(72, "compute_share", "Compute shading", "%", "Its share of all shading time"),
	COUNTER(73, "texture_fetch_stall", "Texture fetch stall", "%",
		"The share of busy time in which shaders waited for textures"),
	COUNTER(74, "vertex_fetch_stall", "Vertex fetch stall", "%",
		"The share of busy time spent waiting for vertices"),
	COUNTER(75, "stalled_on_memory", "Stalled on memory", "%",
		"The share of busy time in which the L2 cache waited for memory"),
	COUNTER(76, "texture_l1_miss", "Texture L1 misses", "%", "Of all requests to that cache"),
	COUNTER(77, "texture_l2_miss", "Texture L2 misses", "%",
		"Of all texture requests to that cache"),
	COUNTER(78, "bytes_read", "GPU memory read", "bytes/s",
		"All that the GPU read over the bus"),
	COUNTER(79, "bytes_written", "GPU memory written", "bytes/s",
		"All that the GPU wrote over the bus"),
	COUNTER(80, "vertex_bytes_read", "Vertex memory read", "bytes/s",
		"Vertex data that the GPU read over the bus"),
	COUNTER(81, "vertices", "Vertices shaded", "1/s", "Runs of a vertex shader"),
	COUNTER(82, "fragments", "Fragments shaded", "1/s", "Runs of a fragment shader"),
	COUNTER(83, "primitives", "Primitives", "1/s",
		"Triangles, lines and points, before clipping"),
	COUNTER(84, "primitives_rejected", "Primitives rejected", "%",
		"Those that were dropped without being drawn"),
	COUNTER(85, "preemptions", "Preemptions", "1/s",
		"How often work was put aside for a higher ring"),
	COUNTER(86, "preemption_delay", "Preemption delay", "ns",
		"The mean time from asking for one to getting it"),
	{}
};

static const struct series *by_id[SERIES_IDS];
/* By id: a chain that leads from a series through those that are worked out from it */
static u8 next_derived[SERIES_IDS];

static void ATTRIBUTE(__constructor__) index_series(void)
{
	for (size_t i = ARRAY_SIZE(series_table) - 1; i--;) {
		const struct series *series = &series_table[i];

		by_id[series->id] = series;
		if (series->from) {
			next_derived[series->id] = next_derived[series->from];
			next_derived[series->from] = series->id;
		}
	}
}

const struct series *series_by_id(u32 id)
{
	return id < SERIES_IDS ? by_id[id] : NULL;
}

bool series_is_of_hardware(const struct series *series)
{
	if (series->shape == SHAPE_SPAN || series->id == SERIES_APP_VALUE ||
	    series->id == SERIES_APP_INSTANT || series->id == SERIES_CPU_CAPACITY ||
	    series->id == SERIES_TRIGGER)
		return false;
	return !(series->events[0].group & (EVENTS_WAITS | EVENTS_DISPLAY));
}

static void give_point(const struct series *series, u64 ns, s32 cpu, const struct item_series *item,
		       void (*take)(void *data, const struct point *point), void *data)
{
	struct point point = { series, ns, 0, item, cpu };

	point.value = series->compute ? series->compute(item->numbers) :
					item->numbers[0] * (series->scale ?: 1);
	if (item->remark == REMARK_UNKNOWN)
		point.value = NAN;
	else if (isnan(point.value))
		return;
	take(data, &point);
}

const char *series_pick_text(const struct series *series, const struct item_series *item)
{
	const struct known_marker *known;

	if (item->id != series->from || item->edge == EDGE_END)
		return NULL;
	known = known_marker(item->text, series->roles);
	return known ? known->name : NULL;
}

/* The display's driver puts the fence's own name after this. */
static const struct word fence_drivers[] = {
	{ FENCE_OF_KGSL, "kgsl-timeline" }, { FENCE_OF_DISPLAY, "sde_fence" }, {}
};

enum fence_driver fence_driver_named(const char *name, size_t length)
{
	for (const struct word *driver = fence_drivers; driver->name; driver++)
		if (length >= strlen(driver->name) &&
		    !memcmp(name, driver->name, strlen(driver->name)))
			return driver->value;
	return FENCE_OF_OTHER;
}

const char *fence_driver_name(u64 driver)
{
	for (const struct word *word = fence_drivers; word->name; word++)
		if (word->value == driver)
			return word->name;
	return "";
}

bool fence_is_batch(const char *name, u32 *ctx, u32 *timestamp)
{
	const char *own = strstr(name, KGSL_FENCE_PREFIX), *colon = strrchr(name, ':');
	int end = 0;

	return own && colon && colon[1] == ' ' && sscanf(own, KGSL_FENCE_PREFIX "%u", ctx) == 1 &&
	       sscanf(colon, ": %u%n", timestamp, &end) == 1 && !colon[end];
}

u64 point_looks_back_ns(const struct point *point)
{
	const s64 *numbers = point->item->numbers;

	if (point->series->id == SERIES_GPU_WORK)
		return (u64)numbers[WORK_END_NS] - numbers[WORK_START_NS];
	return series_looks_back(point->series) ? numbers[TOTAL_US] * 1000ULL : 0;
}

void series_points(u64 ns, s32 cpu, const struct item_series *item,
		   void (*take)(void *data, const struct point *point), void *data)
{
	const struct series *own = series_by_id(item->id);
	struct item_series copy;

	if (!own)
		return;
	/* Only redaction cares which thread wrote a marker that is its whole process's. */
	if (item->tid && !(own->keys & KEY_TID)) {
		copy = *item;
		copy.tid = 0;
		item = &copy;
	}
	give_point(own, ns, cpu, item, take, data);
	for (u8 id = own->from ? 0 : next_derived[own->id]; id; id = next_derived[id]) {
		const char *text = by_id[id]->roles ? series_pick_text(by_id[id], item) : NULL;

		if (text) {
			struct item_series picked = { .id = id };

			strcpy(picked.text, text);
			give_point(by_id[id], ns, cpu, &picked, take, data);
		} else if (!by_id[id]->roles) {
			give_point(by_id[id], ns, cpu, item, take, data);
		}
	}
}
