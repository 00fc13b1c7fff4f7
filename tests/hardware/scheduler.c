// SPDX-License-Identifier: GPL-2.0
/*
 * The GMU's scheduler. A batch arrives from a queue, waits on the ring of its context's
 * priority, runs while no higher ring has work, and is then reported to the host. A wait for
 * hardware fences holds up its context's queue until the batches that they stand for have ended.
 */
#include <linux/slab.h>

#include "hfi.h"
#include "model.h"

/* Messages, with the words after the header */
enum {
	REGISTER = 128,		/* context, flags, page table (2) */
	UNREGISTER = 129,	/* context */
	ISSUE = 130,		/* context, flags, timestamp, unused (2), count, unused, buffers */
	RETIRED = 133,		/* context, timestamp, unused, then five pairs of ticks */
	SET_POINTERS = 134,	/* context, started (2), ended (2), unused (3), queue */
	CONTEXT_BAD = 150,	/* unused, then context, unused, timestamp for each pipe; error */
	MAKE_FENCE = 151,	/* unused, context */
	WAIT = 152,		/* unused (2), the wait's own timestamp, count, fences */
};

/* Words into a fence of a WAIT, as a gen7 has it. Each field is a pair. */
enum { FENCE_CONTEXT = 0, FENCE_TIMESTAMP = 2, FENCE_FLAGS = 4, FENCE_WORDS = 6 };

#define FENCE_SIGNALLED		BIT(1)

#define CONTEXT_PRIORITY	GENMASK(15, 12)
#define PRIORITIES_A_RING	4
#define CONTEXT_COMPUTE		BIT(29)
#define COMPUTE_RING		MODEL_RINGS
#define MAX_CONTEXTS		1024

#define ERROR_HANG		601
#define ERROR_TIMEOUT		603
#define ERROR_COMPUTE_TIMEOUT	620
#define TIMEOUT_NS		(2 * NSEC_PER_SEC)

/* As on a real Adreno 840: the least from a doorbell to a ring, and from an end to its message */
#define ARRIVE_NS		47000
#define REPORT_NS		22000

/**
 * struct context - one that the driver has registered
 * @node: in the list of those
 * @id: KGSL's
 * @ring: by its priority, or COMPUTE_RING
 * @table: its process's page table
 * @started: where the timestamp of the latest batch to start goes
 * @ended: and that of the latest to end
 * @queue: the address of its own, if contexts have them
 * @batches: how many of its batches have yet to be reported
 * @unregistering: the header of a request to unregister it, which waits for those
 */
struct context {
	struct list_head node;
	u32 id;
	u32 ring;
	u64 table;
	u64 started;
	u64 ended;
	u32 queue;
	u32 batches;
	u32 unregistering;
};

/* The ticks that a RETIRED message has, in its order */
enum { ON_RING, START, END, REPORTED, ACTIVE, TICKS };

struct batch {
	struct list_head node;
	struct context *context;
	u32 timestamp;
	u64 ticks[TICKS];
	struct model_work work;
};

static struct context contexts[MAX_CONTEXTS];
static LIST_HEAD(registered);
/* Each batch is on one of these, in this order. */
static LIST_HEAD(arriving);
static struct list_head rings[MODEL_RINGS + 1];
static LIST_HEAD(finished);
static struct model_timer arrive_timer, report_timer, timeout_timer;

static u64 pair(const u32 *words)
{
	return words[0] | (u64)words[1] << 32;
}

static struct context *context_of(u32 id)
{
	return &contexts[id % MAX_CONTEXTS];
}

static void signal_fences(const struct context *context)
{
	hfi_tell_progress(context->queue, HFI_SIGNALLED, model_load(0, context->ended));
}

static void run_first(int pipe, struct list_head *ring, struct list_head *end)
{
	struct batch *batch;

	while (ring < end && list_empty(ring))
		ring++;
	if (ring == end || model_pipe_hung(pipe))
		return;
	batch = list_first_entry(ring, struct batch, node);
	if (!batch->work.start_ns) {
		batch->ticks[START] = model_ticks();
		model_store(0, batch->context->started, batch->timestamp);
	}
	model_pipe_run(pipe, &batch->work);
}

static void run_rings(void)
{
	run_first(PIPE_GRAPHICS, rings, rings + MODEL_RINGS);
	run_first(PIPE_COMPUTE, rings + COMPUTE_RING, rings + COMPUTE_RING + 1);
}

static void on_arrive(struct model_timer *timer)
{
	struct batch *batch, *next;

	list_for_each_entry_safe(batch, next, &arriving, node) {
		batch->ticks[ON_RING] = model_ticks();
		list_move_tail(&batch->node, &rings[batch->context->ring]);
	}
	run_rings();
}

static void report_hang(int pipe, u32 error)
{
	struct batch *batch = container_of(model_pipe_work(pipe), struct batch, work);
	u32 message[9] = { CONTEXT_BAD, [8] = error };

	message[2 + 3 * pipe] = batch->context->id;
	message[4 + 3 * pipe] = batch->timestamp;
	hfi_send(message, ARRAY_SIZE(message));
}

static void on_timeout(struct model_timer *timer)
{
	if (model_pipe_hung(PIPE_GRAPHICS))
		report_hang(PIPE_GRAPHICS, ERROR_TIMEOUT);
	else
		report_hang(PIPE_COMPUTE, ERROR_COMPUTE_TIMEOUT);
}

static void on_ended(int pipe, struct model_work *work)
{
	struct batch *batch = container_of(work, struct batch, work);

	if (work->job.hang == MODEL_HANG_DETECTED) {
		report_hang(pipe, ERROR_HANG);
	} else if (work->job.hang) {
		model_timer_ensure(&timeout_timer, TIMEOUT_NS);
	} else {
		batch->ticks[END] = model_ticks();
		batch->ticks[ACTIVE] = model_ticks_in(work->active_ns);
		model_store(0, batch->context->ended, batch->timestamp);
		signal_fences(batch->context);
		list_move_tail(&batch->node, &finished);
		model_timer_ensure(&report_timer, REPORT_NS);
		run_rings();
		scheduler_dispatch();
	}
}

static void unregister_if_idle(struct context *context)
{
	if (context->batches || !context->unregistering)
		return;
	hfi_acknowledge(context->unregistering, 0);
	context->unregistering = 0;
	list_del_init(&context->node);
}

static void on_report(struct model_timer *timer)
{
	struct batch *batch, *next;

	list_for_each_entry_safe(batch, next, &finished, node) {
		u32 message[4 + 2 * TICKS + 1] = { RETIRED, batch->context->id, batch->timestamp };

		batch->ticks[REPORTED] = model_ticks();
		memcpy(&message[4], batch->ticks, sizeof(batch->ticks));
		hfi_send(message, ARRAY_SIZE(message));
		batch->context->batches--;
		unregister_if_idle(batch->context);
		list_del(&batch->node);
		kfree(batch);
	}
}

static bool take_batch(const u32 *message)
{
	struct batch *batch = kzalloc(sizeof(*batch), GFP_ATOMIC);

	if (!batch)
		return false;
	batch->context = context_of(message[1]);
	batch->context->batches++;
	batch->timestamp = message[3];
	/* One with no buffer still takes its turn, and no time. */
	if (message[6])
		model_work_load(&batch->work, batch->context->table, pair(&message[8]));
	list_add_tail(&batch->node, &arriving);
	model_timer_ensure(&arrive_timer, ARRIVE_NS);
	return true;
}

/* False while a fence is pending. Only KGSL's own fences are modelled. */
static bool take_wait(const u32 *message, u32 queue)
{
	for (u32 i = 0; i < message[4]; i++) {
		const u32 *fence = &message[5 + i * FENCE_WORDS];
		u64 ended = context_of(fence[FENCE_CONTEXT])->ended;

		if (!(fence[FENCE_FLAGS] & FENCE_SIGNALLED) &&
		    (s32)(model_load(0, ended) - fence[FENCE_TIMESTAMP]) < 0)
			return false;
	}
	hfi_tell_progress(queue, HFI_WAITED, message[3]);
	return true;
}

/* @address is that of a context's own queue, or 0 for a shared one. */
static void take_messages(struct hfi_queue queue, u32 address)
{
	static u32 message[HFI_MAX_WORDS];

	for (; hfi_peek(&queue, message); hfi_consume(&queue, message)) {
		u32 id = FIELD_GET(HFI_ID, message[0]);

		if (WARN_ONCE(id != ISSUE && id != WAIT, "message %u is not modelled\n", id))
			continue;
		if (!(id == ISSUE ? take_batch(message) : take_wait(message, address)))
			return;
	}
}

void scheduler_dispatch(void)
{
	struct context *context;

	for (u32 i = HFI_FIRST_DISPATCH; hfi_table_queue(i).words; i++)
		take_messages(hfi_table_queue(i), 0);
	list_for_each_entry(context, &registered, node)
		take_messages(hfi_context_queue(context->queue), context->queue);
}

bool scheduler_command(const u32 *message)
{
	struct context *context = context_of(message[1]);

	switch (FIELD_GET(HFI_ID, message[0])) {
	case REGISTER:
		context->id = message[1];
		context->ring = message[2] & CONTEXT_COMPUTE ? COMPUTE_RING :
				FIELD_GET(CONTEXT_PRIORITY, message[2]) / PRIORITIES_A_RING;
		context->table = pair(&message[3]);
		context->queue = 0;
		list_move_tail(&context->node, &registered);
		break;
	case SET_POINTERS:
		context->started = pair(&message[2]);
		context->ended = pair(&message[4]);
		context->queue = message[9];
		break;
	case MAKE_FENCE:
		signal_fences(context_of(message[2]));
		break;
	case UNREGISTER:
		context->unregistering = message[0];
		unregister_if_idle(context);
		return true;
	default:
		return false;
	}
	hfi_acknowledge(message[0], 0);
	return true;
}

bool scheduler_busy(void)
{
	return !list_empty(&arriving) || model_pipe_work(PIPE_GRAPHICS) ||
	       model_pipe_work(PIPE_COMPUTE);
}

void scheduler_reset(void)
{
	struct context *context, *next_context;
	struct batch *batch, *next;

	model_pipe_reset();
	for (int i = 0; i < ARRAY_SIZE(rings); i++)
		list_splice_init(&rings[i], &finished);
	list_splice_init(&arriving, &finished);
	list_for_each_entry_safe(batch, next, &finished, node)
		kfree(batch);
	INIT_LIST_HEAD(&finished);
	list_for_each_entry_safe(context, next_context, &registered, node) {
		list_del_init(&context->node);
		context->batches = 0;
		context->unregistering = 0;
	}
	arrive_timer.armed = false;
	report_timer.armed = false;
	timeout_timer.armed = false;
}

void scheduler_init(void)
{
	for (int i = 0; i < MAX_CONTEXTS; i++)
		INIT_LIST_HEAD(&contexts[i].node);
	for (int i = 0; i < ARRAY_SIZE(rings); i++)
		INIT_LIST_HEAD(&rings[i]);
	model_timer_init(&arrive_timer, on_arrive);
	model_timer_init(&report_timer, on_report);
	model_timer_init(&timeout_timer, on_timeout);
	model_pipe_init(on_ended);
}
