// SPDX-License-Identifier: GPL-2.0
/* A module that keeps each CPU from ordinary work for a while after it comes online. */
#include <linux/cpuhotplug.h>
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/module.h>

#define BUSY_MS 100

static int spin(void *unused)
{
	mdelay(BUSY_MS);
	return 0;
}

static int on_online(unsigned int cpu)
{
	struct task_struct *thread = kthread_create(spin, NULL, "busy/%u", cpu);

	if (IS_ERR(thread))
		return PTR_ERR(thread);
	/* This is the hotplug thread. It outranks the spinner, so the CPU still comes up. */
	sched_set_fifo(current);
	sched_set_fifo_low(thread);
	kthread_bind(thread, cpu);
	wake_up_process(thread);
	return 0;
}

static int __init busy_init(void)
{
	int state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "busy:online", on_online, NULL);

	return min(state, 0);
}
module_init(busy_init);

MODULE_DESCRIPTION("Keeps a returning CPU busy, for a test");
MODULE_LICENSE("GPL");
