// SPDX-License-Identifier: GPL-2.0
#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/log2.h>
#include <linux/mutex.h>
#include <linux/vmalloc.h>
#include <linux/workqueue.h>
#include <trace/events/adreno_tsync.h>

#include "out/durations.h"
#include "out/ring.h"
#include "out/timetable.h"
#include "params.h"
#include "worker.h"
#include "tap/direct.h"
#include "tap/latency.h"
#include "tap/queue.h"

/*
 * A record must reach its reader within 20 ms of the retired event. The worker runs
 * every PERIOD_NS, and holds a batch for later samples until HOLD_NS after that event.
 * The two waits overlap, so each can be nearly the whole 20 ms.
 */
#define PERIOD_NS	(16 * NSEC_PER_MSEC)
#define HOLD_NS		(16 * NSEC_PER_MSEC)
/* Batches held at once. It fills only above 8,000 a second, when the next sample is very near. */
#define MAX_HELD	128
/* The pool's first size, enough for most devices. It grows up to the max_batches parameter. */
#define FIRST_BATCHES	512U

/**
 * struct tsync_worker - the deferred half of the module
 * @lock: guards the members up to @snapshot_due_ns and @timer's setting. Its holder is the
 *	queue's one reader and the ring's one writer.
 * @core: the clock and the batches
 * @pool: the core's batches, once they have outgrown its own memory
 * @room: how many batches it can hold
 * @snapshot_due_ns: when a new consumer's clock record is due, or TSYNC_NEVER
 * @work: does the work
 * @timer: queues @work. A timer wheel would be too coarse at HZ=100.
 * @kick: queues @work for the tap, where waking a thread would cost KGSL too much
 */
static struct tsync_worker {
	struct mutex lock;
	struct tsync_core *core;
	void *pool;
	u32 room;
	u64 snapshot_due_ns;
	struct work_struct work;
	struct hrtimer timer;
	struct irq_work kick;
} worker = { .lock = __MUTEX_INITIALIZER(worker.lock), .snapshot_due_ns = TSYNC_NEVER };

static void emit_submit(void *data, const struct adreno_tsync_batch *batch)
{
	trace_adreno_tsync_submit(batch);
}

static void emit_batch(void *data, const struct adreno_tsync_batch *batch)
{
	const struct tsync_durations durations = tsync_durations_of(batch);

	trace_adreno_tsync_cmdbatch(batch, &durations);
	tsync_ring_write(ADRENO_TSYNC_RECORD_BATCH, batch, sizeof(*batch));
	tsync_timetable_batch(batch);
}

static void emit_clock(void *data, const struct adreno_tsync_clock *clock)
{
	trace_adreno_tsync_clock(clock);
	tsync_ring_write(ADRENO_TSYNC_RECORD_CLOCK, clock, sizeof(*clock));
	tsync_timetable_clock(clock);
}

static void emit_lost(void *data, const struct adreno_tsync_lost *lost)
{
	trace_adreno_tsync_lost(lost);
	tsync_ring_write(ADRENO_TSYNC_RECORD_LOST, lost, sizeof(*lost));
	tsync_timetable_lost(lost);
}

static void emit_fault(void *data, const struct adreno_tsync_fault *fault)
{
	trace_adreno_tsync_fault(fault);
	tsync_ring_write(ADRENO_TSYNC_RECORD_FAULT, fault, sizeof(*fault));
}

/* If memory is short the core cuts batches short, and says so. The next drain tries again. */
static void make_room(u32 batches)
{
	u32 room = min_t(u32, roundup_pow_of_two(batches), tsync_params.max_batches);
	void *pool = vzalloc(tsync_core_pool_size(room));

	if (!pool)
		return;
	tsync_core_move_pool(worker.core, pool, room);
	vfree(worker.pool);
	worker.pool = pool;
	worker.room = room;
}

/* Returns whether there was any event. */
static bool drain(void)
{
	u32 events = tsync_queue_length(), batches = tsync_core_most_batches(worker.core) + events;

	if (batches > worker.room && worker.room < tsync_params.max_batches)
		make_room(batches);
	tsync_core_mute_submits(worker.core, !trace_adreno_tsync_submit_enabled());
	tsync_queue_drain(worker.core, events);
	return events;
}

static void publish(u64 now_ns)
{
	bool snapshot_due = now_ns >= worker.snapshot_due_ns;
	struct adreno_tsync_clock clock;

	if (!snapshot_due && !tsync_ring_has_readers())
		return;
	tsync_core_clock(worker.core, &clock);
	if (snapshot_due) {
		emit_clock(NULL, &clock);
		worker.snapshot_due_ns = TSYNC_NEVER;
	}
	tsync_ring_publish(&clock);
}

static void tsync_worker_run(struct work_struct *work)
{
	u64 now_ns, next_ns;
	bool busy;

	mutex_lock(&worker.lock);
	now_ns = ktime_get_raw_ns();
	busy = drain();
	next_ns = tsync_core_advance(worker.core, now_ns);
	publish(now_ns);

	next_ns = min(next_ns, worker.snapshot_due_ns);
	busy = busy || !tsync_queue_try_sleep();
	tsync_timetable_settle(worker.core, now_ns, !busy);
	if (busy)
		next_ns = min_t(u64, next_ns, now_ns + PERIOD_NS);
	if (tsync_queue_backlogged())
		queue_work(system_highpri_wq, work);
	else if (next_ns != TSYNC_NEVER)
		hrtimer_start(&worker.timer, max_t(s64, next_ns - ktime_get_raw_ns(), 0),
			      HRTIMER_MODE_REL);
	else
		hrtimer_cancel(&worker.timer);
	mutex_unlock(&worker.lock);

	tsync_direct_report();
}

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	queue_work(system_highpri_wq, &worker.work);
	return HRTIMER_NORESTART;
}

static void on_kick(struct irq_work *kick)
{
	queue_work(system_highpri_wq, &worker.work);
}

/* From inside KGSL's tracepoints */
static void wake(void)
{
	tsync_timetable_note_activity();
	irq_work_queue(&worker.kick);
}

void tsync_worker_request_snapshot(void)
{
	mutex_lock(&worker.lock);
	/* Not at once: a tracepoint gets its probe only after its consumer is counted. */
	worker.snapshot_due_ns = ktime_get_raw_ns() + PERIOD_NS;
	mutex_unlock(&worker.lock);
	queue_work(system_highpri_wq, &worker.work);
}

void tsync_worker_lost(enum adreno_tsync_where where, int cpu, u64 from_ns)
{
	const struct adreno_tsync_lost lost = {
		.from_ns = from_ns,
		.to_ns = ktime_get_raw_ns(),
		.where = where,
		.cpu = cpu,
	};

	mutex_lock(&worker.lock);
	drain();
	tsync_core_lost(worker.core, &lost, NULL);
	mutex_unlock(&worker.lock);
	queue_work(system_highpri_wq, &worker.work);
}

void tsync_worker_flush(void)
{
	mutex_lock(&worker.lock);
	do {
		drain();
	} while (!tsync_queue_try_sleep());
	tsync_core_flush(worker.core);
	publish(TSYNC_NEVER - 1);
	hrtimer_cancel(&worker.timer);
	mutex_unlock(&worker.lock);
}

void tsync_worker_status(struct adreno_tsync_clock *clock, struct tsync_stats *stats)
{
	mutex_lock(&worker.lock);
	tsync_core_clock(worker.core, clock);
	*stats = *tsync_core_stats(worker.core);
	mutex_unlock(&worker.lock);
}

int tsync_worker_init(void)
{
	static const struct tsync_sink sink = {
		.submit = emit_submit,
		.batch = emit_batch,
		.clock = emit_clock,
		.lost = emit_lost,
		.fault = emit_fault,
	};
	const struct tsync_config config = {
		.nominal_hz = tsync_direct_nominal_hz(),
		.max_batches = min(tsync_params.max_batches, FIRST_BATCHES),
		.max_held = MAX_HELD,
		.hold_ns = HOLD_NS,
		.hang_ns = (u64)tsync_params.hang_ms * NSEC_PER_MSEC,
		/* A faster core than was measured makes that much of the correction too much. */
		.stamp_error_ns = tsync_latency.perf_hook_ns + tsync_latency.clock_read_ns,
	};
	void *memory = vzalloc(tsync_core_size(&config));

	if (!memory || tsync_queue_init(wake)) {
		vfree(memory);
		return -ENOMEM;
	}
	worker.core = tsync_core_init(memory, &config, &sink);
	worker.room = config.max_batches;
	INIT_WORK(&worker.work, tsync_worker_run);
	hrtimer_setup(&worker.timer, on_timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	init_irq_work(&worker.kick, on_kick);
	return 0;
}

void tsync_worker_exit(void)
{
	/* After the flush the work has no reason left to set the timer. */
	irq_work_sync(&worker.kick);
	tsync_worker_flush();
	cancel_work_sync(&worker.work);
	tsync_queue_exit();
	vfree(worker.pool);
	vfree(worker.core);
}
