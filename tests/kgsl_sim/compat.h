/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between the kernels that the simulator runs on */
#ifndef KGSL_SIM_COMPAT_H
#define KGSL_SIM_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/timekeeping.h>
#include <linux/version.h>

/* For a timer of CLOCK_MONOTONIC that is started with relative times */
static inline void sim_timer_init(struct hrtimer *timer,
				  enum hrtimer_restart (*callback)(struct hrtimer *))
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 13, 0)
	hrtimer_setup(timer, callback, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
#else
	hrtimer_init(timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	timer->function = callback;
#endif
}

/* The CPU's counter and CLOCK_MONOTONIC_RAW at one instant */
struct sim_instant {
	u64 cycles;
	ktime_t raw;
};

static inline struct sim_instant sim_now(void)
{
	struct system_time_snapshot now;

#if LINUX_VERSION_CODE >= KERNEL_VERSION(7, 2, 0)
	ktime_get_snapshot_id(CLOCK_MONOTONIC_RAW, &now);
	return (struct sim_instant){ now.cycles, now.monoraw };
#else
	ktime_get_snapshot(&now);
	return (struct sim_instant){ now.cycles, now.raw };
#endif
}

#endif /* KGSL_SIM_COMPAT_H */
