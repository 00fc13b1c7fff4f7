// SPDX-License-Identifier: GPL-2.0
/*
 * Counts instructions around a real KGSL, as the simulator does around itself. It is for a guest
 * with one CPU under -icount, where the PMU counts exactly. Load it after KGSL.
 */
#include <asm/sysreg.h>
#include <linux/module.h>
#include <linux/tracepoint.h>

#define PMU_INSTRUCTIONS	0x08

static bool events;
module_param(events, bool, 0444);
MODULE_PARM_DESC(events, "Also count inside KGSL's batch events, which turns those on");

static u64 in_events, batches;
/* Of the event in progress. Interrupts are off in it, so that there is only one. */
static unsigned long saved_flags;
static u32 entered_at;

static int reset(const char *text, const struct kernel_param *param)
{
	in_events = 0;
	batches = 0;
	write_sysreg(PMU_INSTRUCTIONS, pmevtyper0_el0);
	write_sysreg(1, pmcntenset_el0);
	write_sysreg(1, pmcr_el0);
	write_sysreg(0, pmevcntr0_el0);
	return 0;
}

static int show(char *text, const struct kernel_param *param)
{
	return sprintf(text, "all=%u in_events=%llu batches=%llu\n",
		       (u32)read_sysreg(pmevcntr0_el0), in_events, batches);
}

static const struct kernel_param_ops meter_ops = { .set = reset, .get = show };
module_param_cb(meter, &meter_ops, NULL, 0644);

/* The first and the last of an event's probes. They ignore its arguments, so CFI must be off. */
static void enter(void *unused)
{
	local_irq_save(saved_flags);
	entered_at = read_sysreg(pmevcntr0_el0);
}

static void leave(void *ends_batch)
{
	in_events += (u32)(read_sysreg(pmevcntr0_el0) - entered_at);
	batches += !!ends_batch;
	local_irq_restore(saved_flags);
}

static int surround_events(struct notifier_block *block, unsigned long action, void *data)
{
	const struct module *module = ((struct tp_module *)data)->mod;

	for (int i = 0; action == MODULE_STATE_COMING && i < module->num_tracepoints; i++) {
		struct tracepoint *event = tracepoint_ptr_deref(&module->tracepoints_ptrs[i]);
		void *ends_batch = strstr(event->name, "_retired");

		if (strstarts(event->name, "adreno_cmdbatch_"))
			WARN_ON(tracepoint_probe_register_prio(event, enter, NULL, INT_MAX) ?:
				tracepoint_probe_register_prio(event, leave, ends_batch, INT_MIN));
	}
	return NOTIFY_OK;
}

/* There is no exit, as the probes stay. */
static int __init meter_init(void)
{
	static struct notifier_block block = { .notifier_call = surround_events };

	return events ? register_tracepoint_module_notifier(&block) : 0;
}
module_init(meter_init);

MODULE_DESCRIPTION("Counts the instructions that tracing a real KGSL costs");
MODULE_LICENSE("GPL");
