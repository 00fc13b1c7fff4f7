// SPDX-License-Identifier: GPL-2.0
#include "core/core.h"
#include "core/event.h"
#include "device/counters/activity.h"
#include "formats/words.h"
#include "util/memory.h"

/* A batch can start before its submitted event. Where there is no sync event, allow this. */
#define SUBMITTED_LATE_NS	NSEC_PER_MSEC

struct context_owner {
	u32 ctx;
	s32 pid;
	u64 sync_ns;	/* of the batch that is being sent, or 0 */
	UT_hash_handle hh;
};

/* From before a batch was sent until after it ended, or until TSYNC_NEVER */
struct stay {
	struct span span;
	u32 ctx;
	u32 timestamp;
	s32 pid;
};

struct upset_span {
	struct span span;
	enum upset upset;
};

static struct context_owner *owner_of(struct activity *activity, u32 ctx)
{
	struct context_owner *owner;

	HASH_FIND(hh, activity->owners, &ctx, sizeof(ctx), owner);
	if (!owner) {
		owner = xcalloc(1, sizeof(*owner));
		owner->ctx = ctx;
		HASH_ADD(hh, activity->owners, ctx, sizeof(ctx), owner);
	}
	return owner;
}

static void add_stay(struct activity *activity, const struct item_kgsl *event, struct span span)
{
	activity->stays = array_grow(activity->stays, activity->stay_count, sizeof(struct stay));
	activity->stays[activity->stay_count++] = (struct stay){
		span, event->ctx, event->timestamp, owner_of(activity, event->ctx)->pid
	};
	activity->in_flight += span.to == TSYNC_NEVER;
}

static void add_upset(struct activity *activity, struct span span, enum upset upset)
{
	activity->upsets = array_grow(activity->upsets, activity->upset_count,
				      sizeof(struct upset_span));
	activity->upsets[activity->upset_count++] = (struct upset_span){ span, upset };
}

/* A context's batches end in order, so a retired event also ends any before it that had none. */
static bool ends(const struct item_kgsl *event, const struct stay *stay)
{
	if (event->kind == KGSL_POWER)
		return true;
	return stay->ctx == event->ctx &&
	       (event->kind == KGSL_CONTEXT_DESTROY ||
		!tsync_timestamp_before(event->timestamp, stay->timestamp));
}

/* Returns whether the event's own batch was among them. */
static bool end_stays(struct activity *activity, const struct item *item)
{
	size_t unseen = activity->in_flight;
	bool found = false;

	for (size_t i = activity->stay_count; unseen; i--) {
		struct stay *stay = &activity->stays[i - 1];

		if (stay->span.to != TSYNC_NEVER)
			continue;
		unseen--;
		if (!ends(&item->kgsl, stay))
			continue;
		stay->span.to = item->ns;
		activity->in_flight--;
		activity->stirred_ns = item->ns;
		found |= stay->timestamp == item->kgsl.timestamp;
	}
	return found;
}

static void notice_submitted(struct activity *activity, const struct item *item)
{
	struct context_owner *owner = owner_of(activity, item->kgsl.ctx);
	u64 from_ns = owner->sync_ns ?: elapsed(SUBMITTED_LATE_NS, item->ns);

	add_stay(activity, &item->kgsl, (struct span){ from_ns, TSYNC_NEVER });
	owner->sync_ns = 0;
	/* If KGSL counts no more batches on the GPU than were seen, none is unseen. */
	if (item->kgsl.inflight > 0 && (size_t)item->kgsl.inflight <= activity->in_flight)
		activity->blind = false;
	activity->stirred_ns = item->ns;
	activity->power = POWER_AWAKE;
}

static void notice_retired(struct activity *activity, const struct item *item)
{
	/* A marker retires with no ticks, and never ran. */
	if (!item->kgsl.retired.start && !item->kgsl.retired.end &&
	    item->kgsl.retired.inflight < 0)
		return;
	if (!end_stays(activity, item))
		add_stay(activity, &item->kgsl, (struct span){ 0, item->ns });
	activity->stirred_ns = item->ns;
}

static void notice_power(struct activity *activity, const struct item *item)
{
	u32 state = item->kgsl.power_state;
	struct span moment = { item->ns, item->ns };

	if (state == TSYNC_KGSL_ACTIVE || state == TSYNC_KGSL_NAP ||
	    state == POWER_RESET_OR_MINBW) {
		activity->power = POWER_AWAKE;
	} else if (state == POWER_RESET) {
		add_upset(activity, moment, UPSET_FAULT);
		activity->power = POWER_UNKNOWN;
	} else if (state == TSYNC_KGSL_AWARE) {
		/* The firmware boots: at a wake, or else to recover. */
		if (activity->power == POWER_AWAKE)
			add_upset(activity, moment, UPSET_FAULT);
		activity->stirred_ns = item->ns;
	} else {
		add_upset(activity, moment, UPSET_SLEEP);
		end_stays(activity, item);
		activity->power = POWER_ASLEEP;
		activity->blind = false;
	}
}

void activity_notice(struct activity *activity, const struct item *item)
{
	const struct item_kgsl *event = &item->kgsl;

	if (item->type == ITEM_LOST && item->lost.where == ADRENO_TSYNC_LOST_TRACE) {
		add_upset(activity, (struct span){ item->lost.from_ns, item->lost.to_ns },
			  UPSET_LOST);
		activity->blind = true;
		activity->power = POWER_UNKNOWN;
	}
	if (item->type != ITEM_KGSL)
		return;

	switch (event->kind) {
	case KGSL_QUEUED:
		owner_of(activity, event->ctx)->pid = event->task.pid;
		break;
	case KGSL_SYNC:
		owner_of(activity, event->ctx)->sync_ns = item->ns;
		break;
	case KGSL_SUBMITTED:
		notice_submitted(activity, item);
		break;
	case KGSL_RETIRED:
		notice_retired(activity, item);
		break;
	case KGSL_CONTEXT_DESTROY:
		end_stays(activity, item);
		owner_of(activity, event->ctx)->pid = 0;
		break;
	case KGSL_FAULT:
	case KGSL_GPU_FAULT:
		add_upset(activity, (struct span){ item->ns, item->ns }, UPSET_FAULT);
		break;
	case KGSL_POWER:
		notice_power(activity, item);
		break;
	}
}

static bool touch(struct span one, struct span other)
{
	return one.from <= other.to && other.from <= one.to;
}

enum upset activity_upset(const struct activity *activity, struct span span)
{
	for (size_t i = 0; i < activity->upset_count; i++)
		if (touch(activity->upsets[i].span, span))
			return activity->upsets[i].upset;
	return UPSET_NONE;
}

s32 activity_sole_process(const struct activity *activity, struct span span)
{
	s32 pid = 0;

	for (size_t i = 0; i < activity->stay_count && !activity->blind; i++) {
		const struct stay *stay = &activity->stays[i];

		if (!touch(stay->span, span))
			continue;
		if (!stay->pid || (pid && pid != stay->pid))
			return 0;
		pid = stay->pid;
	}
	return pid;
}

void activity_forget(struct activity *activity, u64 stays_ns, u64 upsets_ns)
{
	size_t kept = 0;

	for (size_t i = 0; i < activity->stay_count; i++)
		if (activity->stays[i].span.to >= stays_ns)
			activity->stays[kept++] = activity->stays[i];
	activity->stay_count = kept;

	kept = 0;
	for (size_t i = 0; i < activity->upset_count; i++)
		if (activity->upsets[i].span.to >= upsets_ns)
			activity->upsets[kept++] = activity->upsets[i];
	activity->upset_count = kept;
}

void activity_free(struct activity *activity)
{
	struct context_owner *owner, *next;

	HASH_ITER(hh, activity->owners, owner, next) {
		HASH_DEL(activity->owners, owner);
		free(owner);
	}
	free(activity->stays);
	free(activity->upsets);
}
