// SPDX-License-Identifier: GPL-2.0
/* Fires the tracepoints, and can count the instructions spent inside them. */
#include <asm/sysreg.h>
#include <linux/timex.h>

#include "kgsl_trace.h"
#include "sim.h"

#define CREATE_TRACE_POINTS
#include "adreno_trace.h"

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

/* An event as KGSL holds it. It is filled in before the wait, and outside the meter. */
struct arguments {
	struct adreno_context context;
	struct adreno_context previous;
	struct kgsl_drawobj_cmd command;
	struct adreno_ringbuffer rb;
#if SIM_HARDWARE_SCHEDULER
	struct submission_info submission;
	struct retire_info retirement;
#endif
	unsigned long secs;
	unsigned long usecs;
};

struct kgsl_device sim_kgsl_device = { SIM_DEVICE };

static noinline void prepare(struct arguments *a, const struct sim_event *e)
{
	u64 now_us = e->type == SIM_SUBMITTED ? ktime_to_us(ktime_get()) : 0;
	u32 prio = e->type == SIM_CONTEXT_CREATE ? e->value : e->prio;

	a->context = (struct adreno_context){ { 1, e->ctx, prio }, e->timestamp };
	a->previous.base.id = e->value;
	a->command.base = (struct kgsl_drawobj){ &sim_kgsl_device, &a->context.base, 1,
						 e->timestamp, e->flags };
	a->rb = (struct adreno_ringbuffer){ &a->previous, e->rb };
#if SIM_HARDWARE_SCHEDULER
	a->submission = (struct submission_info){ e->inflight, e->rb };
	if (e->type == SIM_RETIRED)
		a->retirement = (struct retire_info){ e->inflight, e->rb, e->timestamp, e->ring,
						      e->start, e->end, e->gmu, e->active };
#endif
	a->secs = now_us / USEC_PER_SEC;
	a->usecs = now_us % USEC_PER_SEC;
}

static __always_inline void trace(const struct sim_event *e, struct arguments *a)
{
	struct kgsl_context *context = &a->context.base;
	struct kgsl_drawobj *drawobj = &a->command.base;

	if (e->type == SIM_SYNC) {
#if SIM_HARDWARE_SCHEDULER
		trace_adreno_cmdbatch_sync(e->ctx, e->prio, e->timestamp, e->ticks);
#else
		trace_adreno_cmdbatch_sync(&a->context, e->ticks);
#endif
		return;
	}

	switch (e->type) {
	case SIM_QUEUED:
		return trace_adreno_cmdbatch_queued(drawobj, e->inflight);
#if SIM_HARDWARE_SCHEDULER
	case SIM_SUBMITTED:
		return trace_adreno_cmdbatch_submitted(drawobj, &a->submission, e->ticks, a->secs,
						       a->usecs, 0);
	case SIM_RETIRED:
		return trace_adreno_cmdbatch_retired(context, &a->retirement, e->flags, 0,
						     e->value);
	case SIM_READY:
		return trace_adreno_cmdbatch_ready(e->ctx, e->prio, e->timestamp, 0);
	case SIM_DONE:
		return trace_adreno_cmdbatch_done(e->ctx, e->prio, e->timestamp);
	case SIM_GMU_SYNC:
		return trace_gmu_ao_sync(e->ticks);
#else
	case SIM_SUBMITTED:
		return trace_adreno_cmdbatch_submitted(drawobj, e->inflight, e->ticks, a->secs,
						       a->usecs, &a->rb, 0);
	case SIM_RETIRED:
		return trace_adreno_cmdbatch_retired(drawobj, e->inflight, e->start, e->end, &a->rb,
						     0, e->value);
#endif
	case SIM_FAULTED:
		return trace_adreno_cmdbatch_fault(&a->command, e->value);
	case SIM_RECOVERY:
		return trace_adreno_cmdbatch_recovery(&a->command, e->value);
	case SIM_GPU_FAULT:
		return trace_adreno_gpu_fault(e->ctx, e->timestamp, e->value, 0, 0, 0, 0, 0, 0,
					      e->rb);
	case SIM_INVALIDATE:
		return trace_adreno_drawctxt_invalidate(&a->context);
	case SIM_SET_STATE:
		return trace_kgsl_pwr_set_state(&sim_kgsl_device, e->value);
	case SIM_REQUEST_STATE:
		return trace_kgsl_pwr_request_state(&sim_kgsl_device, e->value);
	case SIM_CONTEXT_CREATE:
		return trace_kgsl_context_create(&sim_kgsl_device, context, KGSL_USUAL_CONTEXT);
	case SIM_CONTEXT_DETACH:
		return trace_kgsl_context_detach(&sim_kgsl_device, context);
	case SIM_CONTEXT_DESTROY:
		return trace_kgsl_context_destroy(&sim_kgsl_device, context);
	case SIM_CONTEXT_SWITCH:
		return trace_adreno_drawctxt_switch(&a->rb, &a->context);
	case SIM_PWRLEVEL:
		return trace_kgsl_pwrlevel(&sim_kgsl_device, e->ctx, e->value, 0, 0);
	case SIM_GPUBUSY:
		return trace_kgsl_gpubusy(&sim_kgsl_device, e->value, e->ctx);
	}
}

static noinline void trace_metered(const struct sim_event *event, struct arguments *arguments)
{
	unsigned long flags;
	u32 spent;

	local_irq_save(flags);
	spent = read_sysreg(pmevcntr0_el0);
	trace(event, arguments);
	spent = read_sysreg(pmevcntr0_el0) - spent;
	local_irq_restore(flags);

	meter.worst = max(meter.worst, spent);
	meter.in_events += spent;
	if (BIT(event->type) & BATCH_EVENTS)
		meter.batch_events++;
}

void sim_fire_at_cycle(const struct sim_event *event, u64 cycle)
{
	struct arguments arguments;

	prepare(&arguments, event);
	while (cycle && read_sysreg(cntvct_el0) < cycle)
		barrier();
	if (unlikely(meter.on))
		trace_metered(event, &arguments);
	else
		trace(event, &arguments);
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
