// SPDX-License-Identifier: GPL-2.0
/* The scheduler: submission, retirement, power and recovery, each in KGSL's own context. */
#include <linux/delay.h>
#include <linux/hrtimer.h>

#include "sim.h"

#define RING_LIMIT	(SIM_HARDWARE_SCHEDULER ? 256 : 4)
#define FAULT_SOFT	1
#define FAULT_HARD	2
#define FAULT_TIMEOUT	4
#define STATUS_BUSY	0x800002
#define RECOVERY_REPLAY		0x02
#define RECOVERY_SKIPIB		0x04
#define RECOVERY_SKIPFRAME	0x08
#define RECOVERY_SKIPCMD	0x80
/* From the counter's latch to gmu_ao_sync, at a wake that no job asked for */
#define WAKE_SYNC_NS	2000

static unsigned int idle_ms = 80;
module_param(idle_ms, uint, 0644);
static bool no_sync;
module_param(no_sync, bool, 0644);
MODULE_PARM_DESC(no_sync, "Fire neither sync event");
static bool no_gmu_sync;
module_param(no_gmu_sync, bool, 0644);
static char on_fault[12] = "skipcmd";
module_param_string(on_fault, on_fault, sizeof(on_fault), 0644);
MODULE_PARM_DESC(on_fault, "invalidate; or, without GMU scheduling, skipcmd, skipframe, skipib or replay");
static unsigned int snapshot_ms;
module_param(snapshot_ms, uint, 0644);
MODULE_PARM_DESC(snapshot_ms, "The next fault takes a snapshot, for this long");

/* Guards the variables from here to @reported */
static DEFINE_MUTEX(scheduler_lock);
static u32 ring_load[SIM_RINGS];
static struct sim_context *ring_context[SIM_RINGS];
static u32 in_flight;
static bool awake, suspended;
static u64 booted_ns, slept_ns, busy_ns, busy_since_ns;

/* Batches whose retired event is behind them; has its own lock */
static LIST_HEAD(reported);
static DEFINE_RAW_SPINLOCK(reported_lock);

static struct kthread_worker *scheduler, *messenger;
static struct kthread_work dispatch_work, message_work;
static struct kthread_delayed_work idle_work;
static struct hrtimer dependency_timer;
static DECLARE_WAIT_QUEUE_HEAD(idle_wait);

static void power(enum sim_event_type type, u32 state)
{
	sim_fire_simple(type, 0, state);
}

/* @context may be NULL. */
static void give_ring(int ring, struct sim_context *context)
{
	if (context)
		sim_context_set_on_ring(context, true);
	if (ring_context[ring])
		sim_context_set_on_ring(ring_context[ring], false);
	ring_context[ring] = context;
}

static void clear_rings(void)
{
	int ring;

	for (ring = 0; ring < SIM_RINGS; ring++)
		give_ring(ring, NULL);
}

/* Only in a reset does the software dispatcher ask for ACTIVE last, in boot_gmu(). */
static void request_boot(void)
{
	if (SIM_HARDWARE_SCHEDULER || !awake)
		power(SIM_REQUEST_STATE, KGSL_STATE_ACTIVE);
	power(SIM_REQUEST_STATE, KGSL_STATE_AWARE);
}

static void boot_gmu(u32 sync_delay_ns)
{
	struct sim_event event = { .type = SIM_GMU_SYNC };

	if (SIM_HARDWARE_SCHEDULER) {
		local_irq_disable();
		sim_counter_sample(&event, sync_delay_ns, 0, !no_sync && !no_gmu_sync);
		local_irq_enable();
	}
	sim_governor_power(true);
	power(SIM_SET_STATE, KGSL_STATE_AWARE);
	usleep_range(1500, 1600);
	if (!SIM_HARDWARE_SCHEDULER && awake)
		power(SIM_REQUEST_STATE, KGSL_STATE_ACTIVE);
	if (!awake)
		sim_governor_announce();
	/* Before the event, which may wake a reader that takes this CPU */
	booted_ns = ktime_get_raw_ns();
	power(SIM_SET_STATE, KGSL_STATE_ACTIVE);
}

static void wake(u32 sync_delay_ns)
{
	request_boot();
	sim_counter_wake(ktime_get_raw_ns() - slept_ns);
	boot_gmu(sync_delay_ns);
	awake = true;
	busy_ns = 0;
	busy_since_ns = ktime_get_raw_ns();
}

static void slumber(void)
{
	if (!awake)
		return;
	power(SIM_REQUEST_STATE, KGSL_STATE_SLUMBER);
	clear_rings();
	slept_ns = ktime_get_raw_ns();
	sim_governor_power(false);
	sim_governor_announce();
	sim_perfcounter_sleep();
	if (SIM_HARDWARE_SCHEDULER)
		power(SIM_SET_STATE, KGSL_STATE_NONE);
	power(SIM_SET_STATE, KGSL_STATE_SLUMBER);
	awake = false;
}

/* What an earlier fault of its context does to a batch */
static void follow_recovery(struct sim_batch *batch)
{
	struct sim_context *context = batch->context;

	if (context->skip_frame) {
		batch->truth.fate = SIM_FATE_EMPTIED;
		context->skip_frame = !(batch->job.flags & KGSL_END_OF_FRAME);
	} else if (context->after_skipcmd && batch->truth.fate != SIM_FATE_EMPTIED) {
		batch->retired.value |= RECOVERY_SKIPCMD;
		context->after_skipcmd = false;
	}
}

static void submit(struct sim_batch *batch)
{
	struct sim_event event = sim_event_of(SIM_SYNC, batch);
	u32 mishap = batch->truth.submissions++ ? SIM_NONE : batch->job.mishap;
	u32 recovery;
	u64 due_ns;

	follow_recovery(batch);
	recovery = batch->retired.value;
	/* The software dispatcher's sync names the newest queued batch, not this one. */
	if (!SIM_HARDWARE_SCHEDULER)
		event.timestamp = READ_ONCE(batch->context->queued);
	if (!SIM_HARDWARE_SCHEDULER && ring_context[event.rb] != batch->context) {
		struct sim_event change = sim_event_of(SIM_CONTEXT_SWITCH, batch);

		change.value = ring_context[event.rb] ? ring_context[event.rb]->id : 0;
		sim_fire(&change);
		give_ring(event.rb, batch->context);
	}
	batch->retired = sim_event_of(SIM_RETIRED, batch);
	batch->retired.value = recovery;

	local_irq_disable();
	sim_gpu_catch_up();
	batch->truth.life = sim_counter_life();
	batch->truth.submit_ns = sim_counter_sample(&event, batch->job.sync_delay_ns,
		mishap == SIM_BAD_SAMPLE ? batch->job.ticks : 0,
		!no_sync && mishap != SIM_LOSE_SYNC && mishap != SIM_LOSE_SUBMIT);

	due_ns = ktime_get_raw_ns() + batch->job.submitted_delay_ns;

	/* Only the Quest 3 keeps IRQs off, and only the software dispatcher's GPU starts early. */
	if (!SIM_HARDWARE_SCHEDULER || sim_gen8)
		local_irq_enable();
	event.type = SIM_SUBMITTED;
	event.timestamp = batch->job.timestamp;
	event.inflight = in_flight;
	if (!SIM_HARDWARE_SCHEDULER)
		sim_gpu_run(batch, ktime_get_raw_ns());
	while (ktime_get_raw_ns() < due_ns)
		cpu_relax();
	if (mishap != SIM_LOSE_SUBMIT)
		sim_fire(&event);
	if (SIM_HARDWARE_SCHEDULER && !sim_gen8)
		local_irq_enable();
	if (SIM_HARDWARE_SCHEDULER)
		sim_gpu_run(batch, ktime_get_raw_ns() + batch->job.ring_delay_ns);
}

static void submit_ready(void)
{
	u64 retry_ns = U64_MAX;
	struct sim_batch *batch;
	struct sim_event event;

	while (!suspended && (batch = sim_context_next(ring_load, RING_LIMIT, &retry_ns))) {
		event = sim_event_of(SIM_READY, batch);
		sim_fire(&event);
		if (!awake)
			wake(batch->job.wake_delay_ns);
		ring_load[event.rb]++;
		in_flight++;
		submit(batch);
	}
	if (retry_ns != U64_MAX)
		hrtimer_start(&dependency_timer, max_t(s64, retry_ns - ktime_get_raw_ns(), 0),
			      HRTIMER_MODE_REL);
}

static void report_retired(bool due_only)
{
	struct sim_batch *batch;
	unsigned long flags;

	while ((batch = sim_gpu_take_finished(due_only))) {
		/* The GMU's message has none of these, and is dropped for a detached context. */
		if (SIM_HARDWARE_SCHEDULER)
			batch->retired.flags = batch->retired.inflight = batch->retired.value = 0;
		if (batch->job.mishap == SIM_VANISH ||
		    (SIM_HARDWARE_SCHEDULER && READ_ONCE(batch->context->detached)))
			batch->truth.fate = SIM_FATE_ABANDONED;
		else
			sim_fire(&batch->retired);

		raw_spin_lock_irqsave(&reported_lock, flags);
		list_add_tail(&batch->node, &reported);
		raw_spin_unlock_irqrestore(&reported_lock, flags);
	}
}

static void complete_batch(struct sim_batch *batch, enum sim_fate fate)
{
	struct sim_event event = sim_event_of(SIM_DONE, batch);
	u64 elapsed_ns = ktime_get_raw_ns() - busy_since_ns;

	sim_fire(&event);
	busy_ns += batch->truth.active_ns;
	if (elapsed_ns >= NSEC_PER_SEC) {
		sim_fire_simple(SIM_GPUBUSY, elapsed_ns / NSEC_PER_USEC, busy_ns / NSEC_PER_USEC);
		busy_since_ns += elapsed_ns;
		busy_ns = 0;
	}
	sim_governor_poll();
	ring_load[event.rb]--;
	sim_context_finish(batch, fate);
	if (--in_flight)
		return;
	kthread_mod_delayed_work(scheduler, &idle_work, msecs_to_jiffies(idle_ms));
	wake_up_all(&idle_wait);
}

static void complete_reported(void)
{
	struct sim_batch *batch, *next;
	LIST_HEAD(done);

	raw_spin_lock_irq(&reported_lock);
	list_splice_init(&reported, &done);
	raw_spin_unlock_irq(&reported_lock);
	list_for_each_entry_safe(batch, next, &done, node)
		complete_batch(batch, batch->truth.fate);
}

/* What KGSL does with the guilty batch: a RECOVERY_*, or 0 to invalidate its context */
static u32 recovery_for(const struct sim_batch *guilty)
{
	if (guilty->job.mishap == SIM_TIMEOUT || sysfs_streq(on_fault, "invalidate") ||
	    (!SIM_HARDWARE_SCHEDULER && READ_ONCE(guilty->context->detached)))
		return 0;
	return sysfs_streq(on_fault, "replay") ? RECOVERY_REPLAY :
	       sysfs_streq(on_fault, "skipib") ? RECOVERY_SKIPIB :
	       sysfs_streq(on_fault, "skipframe") ? RECOVERY_SKIPFRAME : RECOVERY_SKIPCMD;
}

static void fire_about(enum sim_event_type type, const struct sim_batch *batch, u32 value)
{
	struct sim_event event = sim_event_of(type, batch);

	event.value = value;
	sim_fire(&event);
}

static void take_snapshot(void)
{
	if (snapshot_ms)
		msleep(snapshot_ms);
	snapshot_ms = 0;
}

/* The GMU drops the guilty batch, whatever the policy. Only a gen8 announces the power's loss. */
static void reset_with_gmu(struct sim_batch *guilty)
{
	fire_about(SIM_GPU_FAULT, guilty, STATUS_BUSY);
	take_snapshot();
	if (!recovery_for(guilty))
		sim_context_invalidate(guilty->context);
	sim_governor_power(false);
	if (sim_gen8)
		power(SIM_SET_STATE, KGSL_STATE_NONE);
	request_boot();
	sim_counter_reset();
	boot_gmu(guilty->job.wake_delay_ns);
}

static void reset_with_dispatcher(struct sim_batch *guilty)
{
	bool timed_out = guilty->job.mishap == SIM_TIMEOUT;
	u32 recovery = recovery_for(guilty);

	/* KGSL replays a batch only after a soft fault. */
	fire_about(SIM_FAULTED, guilty, timed_out ? FAULT_TIMEOUT :
		   recovery == RECOVERY_REPLAY ? FAULT_SOFT : FAULT_HARD);
	fire_about(SIM_GPU_FAULT, guilty, timed_out ? 0 : STATUS_BUSY);
	take_snapshot();
	power(SIM_REQUEST_STATE, KGSL_STATE_INIT);
	sim_governor_power(false);
	power(SIM_SET_STATE, KGSL_STATE_INIT);
	request_boot();
	sim_counter_reset();
	boot_gmu(guilty->job.wake_delay_ns);
	clear_rings();

	if (!recovery)
		return sim_context_invalidate(guilty->context);
	fire_about(SIM_RECOVERY, guilty, recovery);
	if (recovery == RECOVERY_SKIPCMD) {
		/* It retires with no recovery, and the context's next batch with this one. */
		guilty->truth.fate = SIM_FATE_EMPTIED;
		guilty->retired.value = 0;
		guilty->context->after_skipcmd = true;
		return;
	}
	guilty->retired.value |= recovery;
	guilty->context->skip_frame = recovery == RECOVERY_SKIPFRAME;
	if (recovery == RECOVERY_SKIPIB)
		guilty->truth.fate = SIM_FATE_EMPTIED;
}

static void recover(void)
{
	struct sim_batch *batch, *next, *guilty;
	LIST_HEAD(survivors);

	guilty = sim_gpu_reset(&survivors);
	if (!guilty)
		return;
	/* Let what had finished retire, each in its usual context. */
	usleep_range(3000, 3100);
	if (!SIM_HARDWARE_SCHEDULER)
		report_retired(false);
	sim_perfcounter_reset();
	if (guilty->job.mishap == SIM_SILENT_FAULT)
		sim_counter_reset();
	else if (SIM_HARDWARE_SCHEDULER)
		reset_with_gmu(guilty);
	else
		reset_with_dispatcher(guilty);
	guilty->truth.hang_ended_ns =
		guilty->job.mishap == SIM_SILENT_FAULT ? ktime_get_raw_ns() : booted_ns;

	list_for_each_entry_safe(batch, next, &survivors, node) {
		if (batch->context->invalid || (SIM_HARDWARE_SCHEDULER && batch == guilty)) {
			list_del(&batch->node);
			complete_batch(batch, SIM_FATE_ABANDONED);
		}
	}
	list_for_each_entry_safe(batch, next, &survivors, node) {
		list_del(&batch->node);
		submit(batch);
	}
}

static void on_schedule(struct kthread_work *work)
{
	mutex_lock(&scheduler_lock);
	if (!SIM_HARDWARE_SCHEDULER)
		report_retired(true);
	complete_reported();
	recover();
	submit_ready();
	mutex_unlock(&scheduler_lock);
}

static void on_message(struct kthread_work *work)
{
	report_retired(true);
	kthread_queue_work(scheduler, &dispatch_work);
}

static void on_idle(struct kthread_work *work)
{
	mutex_lock(&scheduler_lock);
	if (!in_flight)
		slumber();
	mutex_unlock(&scheduler_lock);
}

static enum hrtimer_restart on_dependency(struct hrtimer *timer)
{
	kthread_queue_work(scheduler, &dispatch_work);
	return HRTIMER_NORESTART;
}

void sim_dispatch_interrupt(void)
{
	if (!SIM_HARDWARE_SCHEDULER)
		kthread_queue_work(scheduler, &dispatch_work);
	else if (sim_gen8)
		kthread_queue_work(messenger, &message_work);
	else
		on_message(NULL);
}

/* An application that wins the lock sends everyone's batches; the worker wakes the GPU. */
void sim_dispatch(void)
{
	if (READ_ONCE(awake) && mutex_trylock(&scheduler_lock)) {
		submit_ready();
		mutex_unlock(&scheduler_lock);
	} else {
		kthread_queue_work(scheduler, &dispatch_work);
	}
}

void sim_dispatch_suspend(void)
{
	mutex_lock(&scheduler_lock);
	suspended = true;
	mutex_unlock(&scheduler_lock);
	wait_event(idle_wait, !READ_ONCE(in_flight));

	mutex_lock(&scheduler_lock);
	power(SIM_REQUEST_STATE, KGSL_STATE_SUSPEND);
	slumber();
	power(SIM_SET_STATE, KGSL_STATE_SUSPEND);
	mutex_unlock(&scheduler_lock);
}

void sim_dispatch_resume(void)
{
	mutex_lock(&scheduler_lock);
	suspended = false;
	if (!SIM_HARDWARE_SCHEDULER) {
		power(SIM_REQUEST_STATE, KGSL_STATE_SLUMBER);
		power(SIM_SET_STATE, KGSL_STATE_SLUMBER);
	}
	mutex_unlock(&scheduler_lock);
	kthread_queue_work(scheduler, &dispatch_work);
}

int sim_dispatch_hold(void)
{
	mutex_lock(&scheduler_lock);
	if (suspended) {
		mutex_unlock(&scheduler_lock);
		return -EINVAL;
	}
	if (awake)
		return 0;
	wake(WAKE_SYNC_NS);
	return 1;
}

void sim_dispatch_release(void)
{
	sim_governor_poll();
	if (!in_flight)
		kthread_mod_delayed_work(scheduler, &idle_work, msecs_to_jiffies(idle_ms));
	mutex_unlock(&scheduler_lock);
}

int sim_dispatch_init(void)
{
	kthread_init_work(&dispatch_work, on_schedule);
	kthread_init_work(&message_work, on_message);
	kthread_init_delayed_work(&idle_work, on_idle);
	sim_timer_init(&dependency_timer, on_dependency);

	scheduler = kthread_create_worker(0, SIM_HARDWARE_SCHEDULER ? "kgsl_hwsched" :
								      "kgsl_dispatcher");
	if (IS_ERR(scheduler))
		return PTR_ERR(scheduler);
	messenger = kthread_create_worker(0, "gmu_f2h");
	if (IS_ERR(messenger))
		kthread_destroy_worker(scheduler);
	return PTR_ERR_OR_ZERO(messenger);
}

void sim_dispatch_exit(void)
{
	sim_dispatch_suspend();
	hrtimer_cancel(&dependency_timer);
	kthread_flush_worker(messenger);
	kthread_flush_worker(scheduler);
	sim_gpu_exit();
	kthread_cancel_delayed_work_sync(&idle_work);
	kthread_destroy_worker(messenger);
	kthread_destroy_worker(scheduler);
}
