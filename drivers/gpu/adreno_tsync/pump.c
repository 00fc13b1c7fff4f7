// SPDX-License-Identifier: GPL-2.0
#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/vmalloc.h>
#include <linux/workqueue.h>
#include <trace/events/adreno_tsync.h>

#include "direct.h"
#include "latency.h"
#include "params.h"
#include "pump.h"
#include "queue.h"
#include "ring.h"

/* Either leaves a few milliseconds of the 20 in which a record must reach its reader. */
#define PERIOD_NS	(16 * NSEC_PER_MSEC)
#define HOLD_NS		(16 * NSEC_PER_MSEC)
/* HOLD_NS of batches at 8,000 a second. Beyond that, later samples are never far off. */
#define MAX_HELD	128

/**
 * struct pump - the deferred half of the module
 * @lock: guards @core, @greet_ns and @timer's setting, and makes its holder the
 *	queue's one reader and the ring's one writer
 * @core: the clock and the batches
 * @greet_ns: when a new consumer's clock record is due, or TSYNC_NEVER
 * @work: does the work
 * @timer: queues @work. A timer wheel would be too coarse at HZ=100.
 * @kick: queues @work for the tap, where waking a thread would cost KGSL too much
 */
static struct pump {
	struct mutex lock;
	struct tsync_core *core;
	u64 greet_ns;
	struct work_struct work;
	struct hrtimer timer;
	struct irq_work kick;
} pump = { .lock = __MUTEX_INITIALIZER(pump.lock), .greet_ns = TSYNC_NEVER };

static void emit_submit(void *data, const struct adreno_tsync_batch *batch)
{
	trace_adreno_tsync_submit(batch);
}

static void emit_batch(void *data, const struct adreno_tsync_batch *batch)
{
	trace_adreno_tsync_cmdbatch(batch);
	tsync_ring_write(ADRENO_TSYNC_RECORD_BATCH, batch, sizeof(*batch));
}

static void emit_clock(void *data, const struct adreno_tsync_clock *clock)
{
	trace_adreno_tsync_clock(clock);
	tsync_ring_write(ADRENO_TSYNC_RECORD_CLOCK, clock, sizeof(*clock));
}

static void emit_lost(void *data, const struct adreno_tsync_lost *lost)
{
	trace_adreno_tsync_lost(lost);
	tsync_ring_write(ADRENO_TSYNC_RECORD_LOST, lost, sizeof(*lost));
}

static bool drain(void)
{
	tsync_core_mute_submits(pump.core, !trace_adreno_tsync_submit_enabled());
	return tsync_queue_drain(pump.core);
}

static void publish(u64 now_ns)
{
	bool greet = now_ns >= pump.greet_ns;
	struct adreno_tsync_clock clock;

	if (!greet && !tsync_ring_has_readers())
		return;
	tsync_core_clock(pump.core, &clock);
	if (greet) {
		emit_clock(NULL, &clock);
		pump.greet_ns = TSYNC_NEVER;
	}
	tsync_ring_publish(&clock);
}

static void pump_events(struct work_struct *work)
{
	u64 now_ns, next_ns;
	bool busy;

	mutex_lock(&pump.lock);
	now_ns = ktime_get_raw_ns();
	busy = drain();
	next_ns = tsync_core_advance(pump.core, now_ns);
	publish(now_ns);

	next_ns = min(next_ns, pump.greet_ns);
	if (busy || !tsync_queue_rest())
		next_ns = min_t(u64, next_ns, now_ns + PERIOD_NS);
	if (tsync_queue_pressing())
		queue_work(system_highpri_wq, work);
	else if (next_ns != TSYNC_NEVER)
		hrtimer_start(&pump.timer, max_t(s64, next_ns - ktime_get_raw_ns(), 0),
			      HRTIMER_MODE_REL);
	else
		hrtimer_cancel(&pump.timer);
	mutex_unlock(&pump.lock);

	tsync_direct_report();
}

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	queue_work(system_highpri_wq, &pump.work);
	return HRTIMER_NORESTART;
}

static void on_kick(struct irq_work *kick)
{
	queue_work(system_highpri_wq, &pump.work);
}

void tsync_pump_wake(void)
{
	irq_work_queue(&pump.kick);
}

void tsync_pump_greet(void)
{
	mutex_lock(&pump.lock);
	/* Not at once: a tracepoint gets its probe only after its consumer is counted. */
	pump.greet_ns = ktime_get_raw_ns() + PERIOD_NS;
	mutex_unlock(&pump.lock);
	queue_work(system_highpri_wq, &pump.work);
}

void tsync_pump_lost(enum adreno_tsync_where where, int cpu, u64 from_ns)
{
	const struct adreno_tsync_lost lost = {
		.from_ns = from_ns,
		.to_ns = ktime_get_raw_ns(),
		.where = where,
		.cpu = cpu,
	};

	mutex_lock(&pump.lock);
	drain();
	tsync_core_lost(pump.core, &lost, NULL);
	mutex_unlock(&pump.lock);
	queue_work(system_highpri_wq, &pump.work);
}

void tsync_pump_flush(void)
{
	mutex_lock(&pump.lock);
	do {
		drain();
	} while (!tsync_queue_rest());
	tsync_core_flush(pump.core);
	publish(TSYNC_NEVER - 1);
	hrtimer_cancel(&pump.timer);
	mutex_unlock(&pump.lock);
}

void tsync_pump_status(struct adreno_tsync_clock *clock, struct tsync_stats *stats)
{
	mutex_lock(&pump.lock);
	tsync_core_clock(pump.core, clock);
	*stats = *tsync_core_stats(pump.core);
	mutex_unlock(&pump.lock);
}

int tsync_pump_init(void)
{
	static const struct tsync_sink sink = {
		.submit = emit_submit,
		.batch = emit_batch,
		.clock = emit_clock,
		.lost = emit_lost,
	};
	const struct tsync_config config = {
		.nominal_hz = tsync_direct_nominal_hz(),
		.max_batches = tsync_params.max_batches,
		.max_held = MAX_HELD,
		.hold_ns = HOLD_NS,
		.hang_ns = (u64)tsync_params.hang_ms * NSEC_PER_MSEC,
		/* A faster core than was measured makes that much of the correction too much. */
		.stamp_early_ns = tsync_latency.counter_ns,
		/* A slower or colder one makes it too little. */
		.stamp_late_ns = tsync_latency.counter_ns / 2 + tsync_latency.clock_read_ns,
	};
	void *memory = vzalloc(tsync_core_size(&config));

	if (!memory)
		return -ENOMEM;
	pump.core = tsync_core_init(memory, &config, &sink);
	INIT_WORK(&pump.work, pump_events);
	hrtimer_init(&pump.timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	pump.timer.function = on_timer;
	init_irq_work(&pump.kick, on_kick);
	return 0;
}

void tsync_pump_exit(void)
{
	/* After the flush the work has no reason left to set the timer. */
	irq_work_sync(&pump.kick);
	tsync_pump_flush();
	cancel_work_sync(&pump.work);
	vfree(pump.core);
}
