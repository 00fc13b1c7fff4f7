/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stand-in for KGSL: its tracepoints, fired in its order and calling contexts,
 * around a model GPU that knows when each batch truly ran. It shares no code
 * with the module under test. Times are CLOCK_MONOTONIC_RAW.
 */
#ifndef KGSL_SIM_H
#define KGSL_SIM_H

#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/timekeeping.h>
#include <linux/wait.h>

#include "compat.h"
#include "ioctl.h"
#include "kgsl_device.h"

#define SIM_RINGS		4
#define SIM_MAX_SLOTS		40

#define KGSL_STATE_NONE		0x000
#define KGSL_STATE_INIT		0x001
#define KGSL_STATE_ACTIVE	0x002
#define KGSL_STATE_SUSPEND	0x010
#define KGSL_STATE_AWARE	0x020
#define KGSL_STATE_SLUMBER	0x080

struct sim_context {
	struct list_head node;
	struct list_head queue;
	wait_queue_head_t wait;
	u32 id;
	int prio;
	u32 queued;		/* the newest timestamp */
	u32 unfinished;		/* jobs */
	u32 in_flight;
	bool on_ring;		/* the software dispatcher's ring last ran it, and so keeps it */
	bool detached;
	bool invalid;		/* it was blamed for a fault, and takes no more work */
	bool skip_frame;	/* its batches go out empty, up to the next that ends a frame */
	bool after_skipcmd;	/* its next batch retires with that recovery */
	struct sim_pagetable *pagetable;
	u64 mapped;		/* bytes */
};

enum sim_fate { SIM_FATE_RETIRED, SIM_FATE_ABANDONED, SIM_FATE_SKIPPED, SIM_FATE_EMPTIED };

/* What truly happened to a batch */
struct sim_truth {
	u64 queued_ns;
	u64 submit_ns;
	u64 start_ns;
	u64 end_ns;
	u64 active_ns;
	u64 hang_began_ns;	/* the start of its run that hung */
	u64 hang_ended_ns;	/* the GPU was back */
	u32 ctx;
	u32 timestamp;
	pid_t pid;
	pid_t tid;
	u32 life;		/* of the counter, at its last submission */
	u8 fate;
	u8 mishap;
	u8 submissions;
	bool stepped;		/* the counter did, before its end */
};

struct sim_batch {
	struct list_head node;
	struct sim_context *context;
	struct sim_job job;
	struct sim_truth truth;
	struct sim_event retired;
	u64 runnable_ns;
	u64 notify_ns;
	u64 work_left;		/* in thousandths of a cycle */
};

/* The totals count in parts of a cycle: a nanosecond at 1 MHz, times one per cent. */
#define SIM_PARTS		100000

/* What the GPU has done since the simulator was loaded */
struct sim_totals {
	u64 busy_ns;
	u64 bus_beats;
	u64 bus_stalls;
	u64 busy_cycles;
	u64 powered_cycles;
	u64 preemptions;
	u64 preemption_cycles;
};

/* What truly lay behind one PERFCOUNTER_READ */
struct sim_read_truth {
	u64 first_ns;		/* when its first entry was read */
	u64 last_ns;
	struct sim_totals totals;	/* at first_ns */
	pid_t pid;
	bool woke;		/* the GPU was asleep before it */
};

struct device;

/* class.c */
int sim_class_init(void);
void sim_class_exit(void);

/* countables.c */
u32 sim_chip_id(void);
/* 6, 7 or 8 */
int sim_generation(void);
/* What a counter would hold that had counted @countable all through @totals */
u64 sim_count(u32 group, u32 countable, const struct sim_totals *totals);

/* counter.c */
extern bool sim_gen8;
int sim_counter_init(void);
void sim_counter_exit(void);
u64 sim_counter_at(u64 ns);
u64 sim_counter_ticks_in(u64 ns);
u32 sim_counter_life(void);
void sim_counter_step(s64 ticks);
void sim_counter_wake(u64 asleep_ns);
void sim_counter_reset(void);
void sim_counter_suspended(u64 ns);
/* With IRQs off: read it, and fire @event @delay_ns later. Returns the time of the read. */
u64 sim_counter_sample(struct sim_event *event, u32 delay_ns, s64 error_ticks, bool fire);

/* events.c */
extern struct kgsl_device sim_kgsl_device;
void sim_fire(const struct sim_event *event);
void sim_fire_at_cycle(const struct sim_event *event, u64 cycle);
void sim_fire_simple(enum sim_event_type type, u32 ctx, u32 value);
struct sim_event sim_event_of(enum sim_event_type type, const struct sim_batch *batch);

/* governor.c */
extern const struct attribute_group sim_governor_files;
void sim_governor_power(bool on);
void sim_governor_announce(void);
void sim_governor_poll(void);

/* gpu.c */
void sim_gpu_init(void);
void sim_gpu_exit(void);
void sim_gpu_catch_up(void);
/* 0 while it sleeps */
void sim_gpu_set_clock(u32 mhz);
/* Returns the time up to which they count, which is now. */
u64 sim_gpu_totals(struct sim_totals *copy);
void sim_gpu_run(struct sim_batch *batch, u64 ring_ns);
struct sim_batch *sim_gpu_take_finished(bool due_only);
/* If it has hung: move all unfinished batches to @survivors and return the guilty one. */
struct sim_batch *sim_gpu_reset(struct list_head *survivors);

/* context.c: sim_queue_lock guards the contexts and their queues. */
extern spinlock_t sim_queue_lock;
struct sim_context *sim_context_create(int prio);
bool sim_context_any(void);
void sim_context_set_on_ring(struct sim_context *context, bool on_ring);
void sim_context_detach(struct sim_context *context);
void sim_context_invalidate(struct sim_context *context);
int sim_context_queue(struct sim_context *context, struct sim_job *job);
/* The next batch that can be submitted to a ring with room. Lowers *@retry_ns to a wait's end. */
struct sim_batch *sim_context_next(const u32 *ring_load, u32 ring_limit, u64 *retry_ns);
void sim_context_finish(struct sim_batch *batch, enum sim_fate fate);

/* dispatch.c */
int sim_dispatch_init(void);
void sim_dispatch_exit(void);
void sim_dispatch(void);
void sim_dispatch_interrupt(void);
void sim_dispatch_suspend(void);
void sim_dispatch_resume(void);
/*
 * What KGSL does around a counter ioctl: keep submissions out and wake the GPU, then restart
 * its idle timer. Returns whether it was asleep, or -EINVAL if it is being suspended.
 */
int sim_dispatch_hold(void);
void sim_dispatch_release(void);

/* kgsl_3d0.c */
extern const struct attribute_group sim_3d0_files;
int sim_3d0_init(void);
void sim_3d0_exit(void);

/* memory.c */
int sim_memory_init(struct device *driver);
void sim_memory_exit(void);
void sim_memory_map(struct sim_context *context, u64 bytes);
void sim_memory_release(struct sim_context *context);

/* perfcounter.c */
struct kgsl_perfcounter_read_group;
void sim_perfcounter_init(void);
int sim_perfcounter_get(u32 group, u32 countable, u32 *offset);
void sim_perfcounter_put(u32 group, u32 countable);
/* Returns how many slots the group has, or -EINVAL. */
int sim_perfcounter_query(u32 group, u32 countables[SIM_MAX_SLOTS]);
int sim_perfcounter_read(struct kgsl_perfcounter_read_group *entry, struct sim_read_truth *truth);
void sim_perfcounter_sleep(void);
void sim_perfcounter_reset(void);

/* script.c */
u64 sim_script_fire(const struct sim_event *event);
int sim_script_flood(const struct sim_flood *flood);

/* suspend.c */
void sim_suspend_init(void);
void sim_suspend_exit(void);

/* truth.c */
int sim_truth_init(void);
void sim_truth_exit(void);
void sim_truth_log(const struct sim_truth *truth);
void sim_truth_log_read(const struct sim_read_truth *truth);

#endif /* KGSL_SIM_H */
