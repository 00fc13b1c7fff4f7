// SPDX-License-Identifier: GPL-2.0
/* Contexts and their queues: what an application's ioctls do, and what expires unsubmitted. */
#include <linux/idr.h>
#include <linux/slab.h>

#include "sim.h"

static unsigned int queue_limit = 50;
module_param(queue_limit, uint, 0644);
static unsigned int first_timestamp = 1;
module_param(first_timestamp, uint, 0644);

DEFINE_SPINLOCK(sim_queue_lock);
static LIST_HEAD(contexts);
static DEFINE_IDA(context_ids);

struct sim_context *sim_context_create(int prio)
{
	struct sim_context *context = kzalloc(sizeof(*context), GFP_KERNEL | __GFP_NOFAIL);

	/* The lowest free id, so that ids are reused at once */
	context->id = ida_alloc_min(&context_ids, 1, GFP_KERNEL | __GFP_NOFAIL);
	context->prio = prio;
	context->queued = first_timestamp - 1;
	INIT_LIST_HEAD(&context->queue);
	init_waitqueue_head(&context->wait);
	sim_fire_simple(SIM_CONTEXT_CREATE, context->id, prio);

	spin_lock(&sim_queue_lock);
	list_add_tail(&context->node, &contexts);
	spin_unlock(&sim_queue_lock);
	return context;
}

bool sim_context_any(void)
{
	return !list_empty(&contexts);
}

static void destroy_if_unused(struct sim_context *context)
{
	if (!context->detached || context->unfinished || context->on_ring)
		return;
	sim_fire_simple(SIM_CONTEXT_DESTROY, context->id, 0);
	list_del(&context->node);
	ida_free(&context_ids, context->id);
	kfree(context);
}

void sim_context_set_on_ring(struct sim_context *context, bool on_ring)
{
	spin_lock(&sim_queue_lock);
	context->on_ring = on_ring;
	destroy_if_unused(context);
	spin_unlock(&sim_queue_lock);
}

static void discard(struct sim_batch *batch)
{
	batch->context->unfinished--;
	wake_up_all(&batch->context->wait);
	kfree(batch);
}

static void dequeue(struct sim_batch *batch)
{
	list_del(&batch->node);
	discard(batch);
}

void sim_context_detach(struct sim_context *context)
{
	struct sim_batch *batch, *next;

	spin_lock(&sim_queue_lock);
	WRITE_ONCE(context->detached, true);
	sim_fire_simple(SIM_CONTEXT_DETACH, context->id, 0);
	list_for_each_entry_safe(batch, next, &context->queue, node)
		dequeue(batch);
	destroy_if_unused(context);
	spin_unlock(&sim_queue_lock);
}

void sim_context_invalidate(struct sim_context *context)
{
	struct sim_batch *batch, *next;

	spin_lock(&sim_queue_lock);
	context->invalid = true;
	sim_fire(&(struct sim_event){ .type = SIM_INVALIDATE, .ctx = context->id,
				      .prio = context->prio });
	list_for_each_entry_safe(batch, next, &context->queue, node)
		dequeue(batch);
	spin_unlock(&sim_queue_lock);
}

/* Only the software dispatcher has an event for a marker that it need not run. */
static void expire_marker(struct sim_batch *batch)
{
	struct sim_event event = sim_event_of(SIM_RETIRED, batch);

	if (!SIM_HARDWARE_SCHEDULER) {
		event.inflight = -1;
		sim_fire(&event);
		batch->truth.fate = SIM_FATE_SKIPPED;
		sim_truth_log(&batch->truth);
	}
	dequeue(batch);
}

int sim_context_queue(struct sim_context *context, struct sim_job *job)
{
	struct sim_batch *batch;
	struct sim_event event;

	if (wait_event_interruptible(context->wait, READ_ONCE(context->unfinished) < queue_limit))
		return -ERESTARTSYS;
	batch = kzalloc(sizeof(*batch), GFP_KERNEL | __GFP_NOFAIL);

	spin_lock(&sim_queue_lock);
	if (context->invalid) {
		spin_unlock(&sim_queue_lock);
		kfree(batch);
		return -EDEADLK;
	}
	job->timestamp = job->flags & KGSL_SYNC ? 0 : ++context->queued;
	batch->job = *job;
	batch->context = context;
	batch->truth = (struct sim_truth){
		.queued_ns = ktime_get_raw_ns(),
		.ctx = context->id,
		.timestamp = job->timestamp,
		.pid = current->tgid,
		.tid = current->pid,
		.mishap = job->mishap,
	};
	list_add_tail(&batch->node, &context->queue);
	event = sim_event_of(SIM_QUEUED, batch);
	event.inflight = ++context->unfinished;
	if (job->flags & KGSL_MARKER && context->unfinished == 1)
		expire_marker(batch);
	else
		sim_fire(&event);
	spin_unlock(&sim_queue_lock);
	return 0;
}

static struct sim_batch *next_of(struct sim_context *context, u64 *retry_ns)
{
	struct sim_batch *batch, *next;

	list_for_each_entry_safe(batch, next, &context->queue, node) {
		u64 met_ns = batch->truth.queued_ns + batch->job.duration_ns;

		if (batch->job.flags & KGSL_SYNC) {
			if (met_ns > ktime_get_raw_ns()) {
				*retry_ns = min(*retry_ns, met_ns);
				return NULL;
			}
			dequeue(batch);
		} else if (!(batch->job.flags & KGSL_MARKER)) {
			return batch;
		} else if (!context->in_flight) {
			expire_marker(batch);
		} else {
			/* With work behind it, a marker goes to the GPU as an empty batch. */
			return list_is_last(&batch->node, &context->queue) ? NULL : batch;
		}
	}
	return NULL;
}

struct sim_batch *sim_context_next(const u32 *ring_load, u32 ring_limit, u64 *retry_ns)
{
	struct sim_batch *batch = NULL;
	struct sim_context *context;

	spin_lock(&sim_queue_lock);
	list_for_each_entry(context, &contexts, node) {
		batch = next_of(context, retry_ns);
		if (batch && ring_load[context->prio / 4] < ring_limit) {
			list_del(&batch->node);
			context->in_flight++;
			break;
		}
		batch = NULL;
	}
	spin_unlock(&sim_queue_lock);
	return batch;
}

void sim_context_finish(struct sim_batch *batch, enum sim_fate fate)
{
	struct sim_context *context = batch->context;

	batch->truth.fate = fate;
	spin_lock(&sim_queue_lock);
	sim_truth_log(&batch->truth);
	context->in_flight--;
	discard(batch);
	destroy_if_unused(context);
	spin_unlock(&sim_queue_lock);
}
