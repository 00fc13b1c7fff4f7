// SPDX-License-Identifier: GPL-2.0
/*
 * QEMU's virt machine offers only s2idle, which neither stops MONOTONIC_RAW nor
 * takes CPUs offline. This "mem" state does both, as a phone's does.
 */
#include <asm/arch_timer.h>
#include <linux/suspend.h>

#include "sim.h"

static unsigned int suspend_ms = 50;
module_param(suspend_ms, uint, 0644);

static int prepare(void)
{
	sim_dispatch_suspend();
	return 0;
}

static int enter(suspend_state_t state)
{
	u64 end =
		read_sysreg(cntvct_el0) + (u64)suspend_ms * arch_timer_get_cntfrq() / MSEC_PER_SEC;
	int i;

	/* Reading the counter is slow to emulate, so do it seldom. */
	while (read_sysreg(cntvct_el0) < end)
		for (i = 0; i < 1000; i++)
			barrier();
	sim_counter_suspended((u64)suspend_ms * NSEC_PER_MSEC);
	return 0;
}

static const struct platform_suspend_ops deep_ops = {
	.valid = suspend_valid_only_mem,
	.prepare = prepare,
	.enter = enter,
	.finish = sim_dispatch_resume,
};

void sim_suspend_init(void)
{
	suspend_set_ops(&deep_ops);
}

void sim_suspend_exit(void)
{
	suspend_set_ops(NULL);
}
