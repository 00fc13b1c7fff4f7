// SPDX-License-Identifier: GPL-2.0
/* Fires the tracepoints, and can count the instructions spent inside them. */
#include <asm/sysreg.h>
#include <linux/timex.h>

#define CREATE_TRACE_POINTS
#include "kgsl_trace.h"

#define PMU_INSTRUCTIONS	0x08
#define BATCH_EVENTS		(BIT(SIM_QUEUED) | BIT(SIM_READY) | BIT(SIM_SYNC) | \
				 BIT(SIM_SUBMITTED) | BIT(SIM_RETIRED))

/* For a guest with one CPU under -icount, where the PMU counts exactly. Writing resets it. */
static struct {
	bool on;
	u64 batch_events;
	u64 in_events;
	u32 worst;
} meter;

static int meter_set(const char *text, const struct kernel_param *param)
{
	memset(&meter, 0, sizeof(meter));
	meter.on = true;
	write_sysreg(PMU_INSTRUCTIONS, pmevtyper0_el0);
	write_sysreg(1, pmcntenset_el0);
	write_sysreg(1, pmcr_el0);
	write_sysreg(0, pmevcntr0_el0);
	return 0;
}

static int meter_get(char *text, const struct kernel_param *param)
{
	return sprintf(text, "all=%u in_events=%llu batch_events=%llu worst=%u\n",
		       meter.on ? (u32)read_sysreg(pmevcntr0_el0) : 0, meter.in_events,
		       meter.batch_events, meter.worst);
}

static const struct kernel_param_ops meter_ops = { .set = meter_set, .get = meter_get };
module_param_cb(meter, &meter_ops, NULL, 0644);

static __always_inline void trace(const struct sim_event *e, u64 now_us)
{
	if (e->type == SIM_SYNC) {
#if SIM_HARDWARE_SCHEDULER
		trace_adreno_cmdbatch_sync(e->ctx, e->prio, e->timestamp, e->ticks);
#else
		trace_adreno_cmdbatch_sync(e, e->ticks);
#endif
		return;
	}

	switch (e->type) {
	case SIM_QUEUED:
		return trace_adreno_cmdbatch_queued(e);
	case SIM_SUBMITTED:
		return trace_adreno_cmdbatch_submitted(e, now_us / USEC_PER_SEC,
						       now_us % USEC_PER_SEC);
	case SIM_RETIRED:
		return trace_adreno_cmdbatch_retired(e);
#if SIM_HARDWARE_SCHEDULER
	case SIM_READY:
		return trace_adreno_cmdbatch_ready(e->ctx, e->prio, e->timestamp, 0);
	case SIM_DONE:
		return trace_adreno_cmdbatch_done(e->ctx, e->prio, e->timestamp);
	case SIM_GMU_SYNC:
		return trace_gmu_ao_sync(e->ticks);
#endif
	case SIM_FAULTED:
		return trace_adreno_cmdbatch_fault(e);
	case SIM_RECOVERY:
		return trace_adreno_cmdbatch_recovery(e);
	case SIM_SET_STATE:
		return trace_kgsl_pwr_set_state(e);
	case SIM_REQUEST_STATE:
		return trace_kgsl_pwr_request_state(e);
	case SIM_CONTEXT_CREATE:
		return trace_kgsl_context_create(e);
	case SIM_CONTEXT_DETACH:
		return trace_kgsl_context_detach(e);
	case SIM_CONTEXT_DESTROY:
		return trace_kgsl_context_destroy(e);
	case SIM_PWRLEVEL:
		return trace_kgsl_pwrlevel(e);
	case SIM_GPUBUSY:
		return trace_kgsl_gpubusy(e);
	}
}

static noinline void trace_metered(const struct sim_event *event, u64 now_us)
{
	unsigned long flags;
	u32 spent;

	local_irq_save(flags);
	spent = read_sysreg(pmevcntr0_el0);
	trace(event, now_us);
	spent = read_sysreg(pmevcntr0_el0) - spent;
	local_irq_restore(flags);

	meter.worst = max(meter.worst, spent);
	meter.in_events += spent;
	if (BIT(event->type) & BATCH_EVENTS)
		meter.batch_events++;
}

void sim_fire_at_cycle(const struct sim_event *event, u64 cycle)
{
	u64 now_us = event->type == SIM_SUBMITTED ? ktime_to_us(ktime_get()) : 0;

	while (cycle && read_sysreg(cntvct_el0) < cycle)
		barrier();
	if (unlikely(meter.on))
		trace_metered(event, now_us);
	else
		trace(event, now_us);
}

void sim_fire(const struct sim_event *event)
{
	sim_fire_at_cycle(event, 0);
}

void sim_fire_simple(enum sim_event_type type, u32 ctx, u32 value)
{
	sim_fire(&(struct sim_event){ .type = type, .ctx = ctx, .value = value });
}

struct sim_event sim_event_of(enum sim_event_type type, const struct sim_batch *batch)
{
	return (struct sim_event){
		.type = type,
		.ctx = batch->context->id,
		.timestamp = batch->job.timestamp,
		/* KGSL never copies a sync object's flags. */
		.flags = batch->job.flags & ~KGSL_SYNC,
		.prio = batch->context->prio,
		.rb = batch->context->prio / 4,
		.inflight = 1,
	};
}
