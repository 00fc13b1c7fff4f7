// SPDX-License-Identifier: GPL-2.0
/*
 * The GPU: four rings, the lower preempting the higher. Its timeline is worked
 * out exactly whenever it is looked at, so no timer's latency enters the truth.
 */
#include <linux/hrtimer.h>

#include "sim.h"

#define FETCH_NS	6000
#define EMPTY_BATCH_NS	150
#define GMU_NOTICE_NS	22000
/* What the counters say that a preemption took. The model's take no time. */
#define PREEMPTION_NS	30000

static int skew_us;
module_param(skew_us, int, 0644);
MODULE_PARM_DESC(skew_us, "A broken device: the offset of the start and retire ticks");
static int skew_ns;
module_param(skew_ns, int, 0644);
MODULE_PARM_DESC(skew_ns, "The same, for a healthy one");
static unsigned int coalesce_us;
module_param(coalesce_us, uint, 0644);
MODULE_PARM_DESC(coalesce_us, "Finished batches are reported only this often");
static unsigned int timeout_ms = 2000;
module_param(timeout_ms, uint, 0644);
MODULE_PARM_DESC(timeout_ms, "How long a batch that never ends may run");
static bool ifpc;
module_param(ifpc, bool, 0644);
MODULE_PARM_DESC(ifpc, "Its clock stops between batches, as in inter-frame power collapse");

/* Guards all below, and the counter's steps while the GPU runs */
static DEFINE_RAW_SPINLOCK(gpu_lock);
static struct list_head rings[SIM_RINGS];
static LIST_HEAD(finished);
static struct sim_batch *hung, *unfinished;
static struct hrtimer timer;
static u64 clock_ns;
static u32 clock_mhz;
static struct sim_totals totals;

static u64 stamp(u64 ns)
{
	return sim_counter_at(ns + skew_ns) +
	       skew_us * (s64)sim_counter_ticks_in(NSEC_PER_MSEC) / 1000;
}

static void finish(struct sim_batch *batch)
{
	struct sim_batch *last = list_last_entry(&finished, struct sim_batch, node);

	if (batch->job.mishap == SIM_STEP)
		sim_counter_step(batch->job.ticks);
	batch->truth.end_ns = clock_ns;
	batch->truth.stepped = batch->truth.life != sim_counter_life();
	batch->retired.end = stamp(clock_ns);
	batch->retired.gmu = stamp(clock_ns + GMU_NOTICE_NS);
	batch->retired.active = sim_counter_ticks_in(batch->truth.active_ns);
	if (batch->job.mishap == SIM_ZERO_START)
		batch->retired.start = 0;
	if (batch->job.mishap == SIM_STALE_START)
		batch->retired.start -= sim_counter_ticks_in(NSEC_PER_SEC);

	batch->notify_ns = roundup(clock_ns, coalesce_us * NSEC_PER_USEC ?: 1) +
			   batch->job.retire_delay_ns;
	if (!list_empty(&finished))
		batch->notify_ns = max(batch->notify_ns, last->notify_ns);
	list_move_tail(&batch->node, &finished);
}

/* The batch that runs now. *@change_ns is when another may take over, or it ends. */
static struct sim_batch *running(u64 *change_ns)
{
	struct sim_batch *batch;
	int ring;

	*change_ns = U64_MAX;
	for (ring = 0; ring < SIM_RINGS && !hung; ring++) {
		batch = list_first_entry_or_null(&rings[ring], struct sim_batch, node);
		if (batch && batch->runnable_ns <= clock_ns) {
			*change_ns = min(*change_ns,
					 clock_ns + DIV_ROUND_UP(batch->work_left, clock_mhz));
			return batch;
		}
		if (batch)
			*change_ns = min(*change_ns, batch->runnable_ns);
	}
	return NULL;
}

static bool hangs(const struct sim_batch *batch)
{
	return !batch->truth.hang_began_ns && batch->truth.fate != SIM_FATE_EMPTIED &&
	       (batch->job.mishap == SIM_FAULT || batch->job.mishap == SIM_SILENT_FAULT ||
		batch->job.mishap == SIM_TIMEOUT);
}

static void work_on(struct sim_batch *batch, u64 ns)
{
	u64 work = min(batch->work_left, ns * clock_mhz);

	batch->work_left -= work;
	batch->truth.active_ns += ns;
	totals.busy_ns += ns;
	totals.bus_beats += work * batch->job.bus_percent;
	totals.bus_stalls += work * batch->job.stall_percent;
	totals.busy_cycles += work * 100;
	if (unfinished && unfinished != batch) {
		totals.preemptions++;
		totals.preemption_cycles += (u64)PREEMPTION_NS * clock_mhz * 100;
	}
	unfinished = batch->work_left ? batch : NULL;
}

/* Returns when the GPU next needs looking at. */
static u64 advance(void)
{
	u64 now_ns = ktime_get_raw_ns(), change_ns;
	struct sim_batch *batch;

	for (batch = running(&change_ns); clock_ns < now_ns; batch = running(&change_ns)) {
		u64 until_ns = min(change_ns, now_ns);

		if (batch && !batch->truth.start_ns) {
			batch->truth.start_ns = clock_ns;
			batch->retired.start = stamp(clock_ns);
		}
		if (batch)
			work_on(batch, until_ns - clock_ns);
		if (batch || !ifpc)
			totals.powered_cycles += (until_ns - clock_ns) * clock_mhz * 100;
		clock_ns = until_ns;
		if (!batch || batch->work_left)
			continue;
		if (hangs(batch))
			hung = batch;
		else
			finish(batch);
	}
	return change_ns;
}

static void set_timer(u64 change_ns)
{
	struct sim_batch *first = list_first_entry_or_null(&finished, struct sim_batch, node);

	if (first)
		change_ns = min(change_ns, first->notify_ns);
	if (hung)
		change_ns = min(change_ns, clock_ns);
	if (change_ns != U64_MAX)
		hrtimer_start(&timer, max_t(s64, change_ns - ktime_get_raw_ns(), 0),
			      HRTIMER_MODE_REL);
}

void sim_gpu_catch_up(void)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&gpu_lock, flags);
	advance();
	raw_spin_unlock_irqrestore(&gpu_lock, flags);
}

void sim_gpu_set_clock(u32 mhz)
{
	raw_spin_lock_irq(&gpu_lock);
	advance();
	clock_mhz = mhz;
	if (!hung)
		set_timer(advance());
	raw_spin_unlock_irq(&gpu_lock);
}

u64 sim_gpu_totals(struct sim_totals *copy)
{
	unsigned long flags;
	u64 now_ns;

	raw_spin_lock_irqsave(&gpu_lock, flags);
	advance();
	*copy = totals;
	now_ns = clock_ns;
	raw_spin_unlock_irqrestore(&gpu_lock, flags);
	return now_ns;
}

void sim_gpu_run(struct sim_batch *batch, u64 ring_ns)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&gpu_lock, flags);
	advance();
	batch->truth.start_ns = 0;
	batch->truth.active_ns = 0;
	if (batch->truth.fate == SIM_FATE_EMPTIED)
		batch->work_left = EMPTY_BATCH_NS * SIM_TOP_MHZ;
	else if (batch->job.mishap == SIM_TIMEOUT)
		batch->work_left = (u64)timeout_ms * NSEC_PER_MSEC * clock_mhz;
	else
		batch->work_left = batch->job.duration_ns * SIM_TOP_MHZ;
	batch->retired.ring = stamp(ring_ns);
	batch->runnable_ns = ring_ns + FETCH_NS;
	list_add_tail(&batch->node, &rings[batch->retired.rb]);
	set_timer(advance());
	raw_spin_unlock_irqrestore(&gpu_lock, flags);
}

struct sim_batch *sim_gpu_take_finished(bool due_only)
{
	struct sim_batch *batch;
	unsigned long flags;
	u64 change_ns;

	raw_spin_lock_irqsave(&gpu_lock, flags);
	change_ns = advance();
	batch = list_first_entry_or_null(&finished, struct sim_batch, node);
	if (batch && (!due_only || batch->notify_ns <= clock_ns)) {
		list_del(&batch->node);
	} else {
		batch = NULL;
		if (!hung)
			set_timer(change_ns);
	}
	raw_spin_unlock_irqrestore(&gpu_lock, flags);
	return batch;
}

struct sim_batch *sim_gpu_reset(struct list_head *survivors)
{
	struct sim_batch *guilty;
	int ring;

	raw_spin_lock_irq(&gpu_lock);
	guilty = hung;
	hung = NULL;
	if (guilty)
		guilty->truth.hang_began_ns = guilty->truth.start_ns;
	for (ring = 0; guilty && ring < SIM_RINGS; ring++)
		list_splice_tail_init(&rings[ring], survivors);
	raw_spin_unlock_irq(&gpu_lock);
	return guilty;
}

static enum hrtimer_restart on_timer(struct hrtimer *unused)
{
	struct sim_batch *first;
	u64 change_ns;
	bool interrupt;

	raw_spin_lock(&gpu_lock);
	change_ns = advance();
	first = list_first_entry_or_null(&finished, struct sim_batch, node);
	interrupt = hung || (first && first->notify_ns <= clock_ns);
	if (!interrupt)
		set_timer(change_ns);
	raw_spin_unlock(&gpu_lock);

	if (interrupt)
		sim_dispatch_interrupt();
	return HRTIMER_NORESTART;
}

void sim_gpu_init(void)
{
	int ring;

	for (ring = 0; ring < SIM_RINGS; ring++)
		INIT_LIST_HEAD(&rings[ring]);
	sim_timer_init(&timer, on_timer);
}

void sim_gpu_exit(void)
{
	hrtimer_cancel(&timer);
}
