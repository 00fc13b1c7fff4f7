// SPDX-License-Identifier: GPL-2.0
#include "fit.h"
#include "tracker.h"

#define for_each_context(each, tracker) \
	for (each = (tracker)->contexts; each < (tracker)->contexts + (tracker)->slots; each++)

/* A full pool gives up this share of its batches at once, as finding the victim is a full scan. */
#define EVICT_SHARE	64

/* Remove the batch after @previous, or the head if that is 0. */
static inline void remove_after(struct tsync_tracker *tracker, struct tsync_context *context,
				u32 previous)
{
	u32 *link = previous ? &tracker->pool[previous].next : &context->head;
	u32 index = *link;
	struct tsync_batch *batch = &tracker->pool[index];

	*link = batch->next;
	if (context->tail == index)
		context->tail = previous;
	if (context->cursor == index)
		context->cursor = previous;
	context->count--;
	if (batch->submitted_ns) {
		context->in_flight--;
		tracker->in_flight--;
	}
	batch->next = tracker->free;
	tracker->free = index;
}

static void abandon_head(struct tsync_tracker *tracker, struct tsync_context *context, u16 quality)
{
	struct tsync_batch *batch = &tracker->pool[context->head];

	if (batch->submitted_ns) {
		batch->quality |= quality | (context->detached ? ADRENO_TSYNC_Q_DETACHED : 0);
		tracker->finished(tracker, context->id, batch, NULL);
	} else {
		tracker->stats->never_submitted++;
	}
	remove_after(tracker, context, 0);
}

/* Abandon a batch that may yet retire. */
static void give_up_head(struct tsync_tracker *tracker, struct tsync_context *context, u16 quality)
{
	const struct tsync_batch *batch = &tracker->pool[context->head];

	if (batch->submitted_ns) {
		/* After a flush, start a new range: batches in between have had no record. */
		if (!context->has_given_up ||
		    (context->flushed && batch->timestamp != context->given_up_last + 1))
			context->given_up_first = batch->timestamp;
		context->given_up_last = batch->timestamp;
		context->has_given_up = true;
		context->flushed = false;
	}
	abandon_head(tracker, context, quality);
}

static bool was_given_up(const struct tsync_context *context, u32 timestamp)
{
	return context->has_given_up && timestamp - context->given_up_first <=
					context->given_up_last - context->given_up_first;
}

static bool precedes_given_up(const struct tsync_context *context, u32 timestamp)
{
	return context->has_given_up && tsync_timestamp_before(timestamp, context->given_up_first);
}

static void write_off_unseen(struct tsync_tracker *tracker, struct tsync_context *context)
{
	tracker->written_off += context->unseen;
	context->unseen = 0;
}

static void end_lifetime(struct tsync_tracker *tracker, struct tsync_context *context, u32 next_id)
{
	while (context->head)
		abandon_head(tracker, context, 0);
	write_off_unseen(tracker, context);
	*context = (struct tsync_context){ .id = next_id };
}

/* Whether forgetting @context could lose a batch, or give one a second record */
static bool is_needed(const struct tsync_context *context)
{
	return context->head || context->unseen || context->has_given_up;
}

/*
 * KGSL's ids are small. A larger one with nothing in flight probably came from a garbled event.
 * No event will ever free its slot, so it must not keep a real context out for good.
 */
static bool gives_way(const struct tsync_tracker *tracker, const struct tsync_context *context,
		      u32 id)
{
	return id < tracker->slots && context->id >= tracker->slots && !context->in_flight &&
	       !context->unseen;
}

/* Find @id's slot, or else give it an unused one, or else that of an idle context. */
static struct tsync_context *search_slots(struct tsync_tracker *tracker, u32 id)
{
	struct tsync_context *context, *vacant = NULL, *stray = NULL;
	u32 attempt;

	for (attempt = 0; attempt < TSYNC_SLOT_TRIES; attempt++) {
		context = &tracker->contexts[tsync_context_slot(id, attempt, tracker->slots)];
		if (context->id == id)
			return context;
		if (!is_needed(context) && (!vacant || (vacant->id && !context->id)))
			vacant = context;
		if (gives_way(tracker, context, id))
			stray = context;
	}
	context = vacant ?: stray;
	if (context)
		end_lifetime(tracker, context, id);
	return context;
}

/*
 * Returns NULL if the table is too full. The context's batches are then not
 * followed, and each gets its one record from its retired event alone.
 */
static inline struct tsync_context *context_of(struct tsync_tracker *tracker, u32 id)
{
	struct tsync_context *context = &tracker->contexts[id & (tracker->slots - 1)];

	return context->id == id ? context : search_slots(tracker, id);
}

/* When @context's oldest batch was first heard of */
static u64 first_heard_ns(const struct tsync_tracker *tracker, const struct tsync_context *context)
{
	const struct tsync_batch *head = &tracker->pool[context->head];

	return head->queued_ns ?: head->ready_ns ?: head->submitted_ns;
}

/* How much @context deserves eviction: its number of batches, times the age of the oldest */
static u64 eviction_score(const struct tsync_tracker *tracker, const struct tsync_context *context,
			  u64 now_ns)
{
	u64 since_ns = first_heard_ns(tracker, context);

	return (u64)context->count * min_t(u64, (tsync_abs(now_ns - since_ns) >> 10) + 1, U32_MAX);
}

/* Take from a context that has run away or gone stale, rather than from a healthy one. */
static void make_room(struct tsync_tracker *tracker, u64 now_ns)
{
	u32 wanted = tracker->config->max_batches / EVICT_SHARE + 1;
	struct tsync_context *context, *worst = tracker->contexts;
	u64 most = 0;

	for_each_context(context, tracker) {
		if (context->count && eviction_score(tracker, context, now_ns) > most) {
			most = eviction_score(tracker, context, now_ns);
			worst = context;
		}
	}
	for (; wanted && worst->head; wanted--)
		give_up_head(tracker, worst, ADRENO_TSYNC_Q_CUT_SHORT);
}

/* Returns the batch, or NULL. Either way *@previous is the one before its place, or 0. */
static inline struct tsync_batch *find_batch(struct tsync_tracker *tracker,
					     struct tsync_context *context, u32 timestamp,
					     u32 *previous)
{
	struct tsync_batch *pool = tracker->pool;
	u32 before = 0, index;

	if (context->tail && tsync_timestamp_before(pool[context->tail].timestamp, timestamp))
		before = context->tail;
	else if (context->cursor &&
		 tsync_timestamp_before(pool[context->cursor].timestamp, timestamp))
		before = context->cursor;

	index = before ? pool[before].next : context->head;
	while (index && tsync_timestamp_before(pool[index].timestamp, timestamp)) {
		before = index;
		index = pool[index].next;
	}
	*previous = before;
	return index && pool[index].timestamp == timestamp ? &pool[index] : NULL;
}

static void init_batch(struct tsync_batch *batch, const struct tsync_context *context,
		       const struct tsync_event *event)
{
	/* A copy of this is cheaper than the memset() that an initialiser becomes. */
	static const struct tsync_batch blank = {
		.boot_offset_ns = ADRENO_TSYNC_NO_OFFSET,
		.rb = -1,
	};

	*batch = blank;
	batch->task.pid = context->pid;
	batch->timestamp = event->timestamp;
	batch->prio = event->prio;
}

static struct tsync_batch *search_or_add(struct tsync_tracker *tracker,
					 struct tsync_context *context,
					 const struct tsync_event *event)
{
	struct tsync_batch *batch;
	u32 previous, index, *link;

	batch = find_batch(tracker, context, event->timestamp, &previous);
	if (batch) {
		context->cursor = previous;
		return batch;
	}
	if (!tracker->free && tracker->touched == tracker->config->max_batches) {
		make_room(tracker, event->ns);
		find_batch(tracker, context, event->timestamp, &previous);
	}

	index = tracker->free ?: ++tracker->touched;
	batch = &tracker->pool[index];
	tracker->free = batch->next;
	init_batch(batch, context, event);

	link = previous ? &tracker->pool[previous].next : &context->head;
	batch->next = *link;
	*link = index;
	if (!batch->next)
		context->tail = index;
	context->count++;
	return batch;
}

/* A batch is usually ready and submitted before its context queues another. */
static inline struct tsync_batch *find_or_add(struct tsync_tracker *tracker,
					      struct tsync_context *context,
					      const struct tsync_event *event)
{
	struct tsync_batch *tail = &tracker->pool[context->tail];

	if (context->tail && tail->timestamp == event->timestamp)
		return tail;
	return search_or_add(tracker, context, event);
}

static bool already_retired(const struct tsync_context *context, u32 timestamp)
{
	return context->has_retired && !tsync_timestamp_before(context->retired, timestamp);
}

void tsync_tracker_queued(struct tsync_tracker *tracker, const struct tsync_event *event)
{
	struct tsync_context *context = context_of(tracker, event->ctx);
	const struct tsync_batch *tail;
	struct tsync_batch *batch;

	if (!context)
		return;
	tail = &tracker->pool[context->tail];

	/*
	 * Skip sync objects, which are waits. They have timestamp 0, as a batch does only at a
	 * wrap.
	 */
	if (!event->timestamp && (context->tail ? tail->timestamp : context->retired) != U32_MAX)
		return;

	/* Timestamps only rise, so the id has changed hands unseen. */
	if (already_retired(context, event->timestamp) || was_given_up(context, event->timestamp) ||
	    precedes_given_up(context, event->timestamp) ||
	    (context->tail && tsync_timestamp_before(event->timestamp, tail->timestamp)) ||
	    (context->tail && event->timestamp == tail->timestamp && tail->submitted_ns))
		end_lifetime(tracker, context, event->ctx);

	context->pid = event->task.pid;
	batch = find_or_add(tracker, context, event);
	batch->queued_ns = event->ns;
	batch->task = event->task;
	batch->flags = event->flags;
}

void tsync_tracker_ready(struct tsync_tracker *tracker, const struct tsync_event *event)
{
	struct tsync_context *context = context_of(tracker, event->ctx);
	struct tsync_batch *batch;

	if (!context || already_retired(context, event->timestamp) ||
	    was_given_up(context, event->timestamp))
		return;
	batch = find_or_add(tracker, context, event);
	if (!batch->ready_ns && !batch->submitted_ns)
		batch->ready_ns = event->ns;
}

/*
 * A second submit of one timestamp is a replay, unless the id has changed hands.
 * Retired and queued events would have shown that. With neither to go by, it is
 * a replay only if something suggests a reset.
 */
static bool reused_unseen(const struct tsync_tracker *tracker, const struct tsync_context *context,
			  const struct tsync_event *event, u64 reset_ns)
{
	const struct tsync_batch *head = &tracker->pool[context->head];

	return !context->has_retired && context->head && head->timestamp == event->timestamp &&
	       !head->queued_ns && head->submitted_ns >= max_t(u64, reset_ns, 1) &&
	       head->submit_ticks != event->sample.ticks;
}

const struct tsync_batch *tsync_tracker_submitted(struct tsync_tracker *tracker,
						  const struct tsync_event *event, u64 now_ns,
						  u64 reset_ns)
{
	struct tsync_context *context = context_of(tracker, event->ctx);
	struct tsync_batch *batch;

	if (!context) {
		tracker->ignored++;
		return NULL;
	}
	if (already_retired(context, event->timestamp) ||
	    reused_unseen(tracker, context, event, reset_ns))
		end_lifetime(tracker, context, event->ctx);
	if (was_given_up(context, event->timestamp))
		return NULL;

	batch = find_or_add(tracker, context, event);
	if (batch->submit_ticks && batch->submit_ticks == event->sample.ticks)
		return NULL;
	if (!batch->submitted_ns) {
		/* It replays a batch whose first submit was dropped. */
		if (context->unseen &&
		    !tsync_timestamp_before(context->unseen_last, event->timestamp))
			context->unseen--;
		if (!context->in_flight++)
			context->progress_ns = now_ns;
		tracker->in_flight++;
	} else {
		batch->quality |= ADRENO_TSYNC_Q_REPLAYED;
		context->progress_ns = now_ns;
	}
	batch->submitted_ns = now_ns ?: 1;
	batch->submit_ticks = event->sample.ticks;
	batch->boot_offset_ns = event->sample.boot_offset_ns;
	batch->flags |= event->flags;
	batch->rb = event->rb;
	if (event->prio >= 0)
		batch->prio = event->prio;
	return batch;
}

/* A batch has retired. Earlier ones of its context never will, so abandon them. */
static void overtake(struct tsync_tracker *tracker, struct tsync_context *context,
		     const struct tsync_event *event, bool seen_submit)
{
	while (context->head &&
	       tsync_timestamp_before(tracker->pool[context->head].timestamp, event->timestamp))
		abandon_head(tracker, context, 0);

	if (context->unseen && !seen_submit)
		context->unseen--;
	if (context->unseen && !tsync_timestamp_before(event->timestamp, context->unseen_last))
		write_off_unseen(tracker, context);

	/* Forget the given-up range, unless this batch is older and those may yet retire. */
	if (!precedes_given_up(context, event->timestamp) || (context->flushed && seen_submit))
		context->has_given_up = false;
	context->has_retired = true;
	context->retired = event->timestamp;
	context->retired_end = event->retired.end;
	context->progress_ns = event->ns;
}

static bool has_had_record(const struct tsync_context *context, const struct tsync_event *event)
{
	return was_given_up(context, event->timestamp) ||
	       (context->has_retired && context->retired == event->timestamp &&
		context->retired_end == event->retired.end);
}

/* The ticks of a run from which KGSL has taken the work would be mistaken for that work's. */
static void follow_recovery(struct tsync_context *context, struct tsync_batch *batch, u32 own)
{
	/* KGSL reports this one on the batch after the guilty one, which runs as usual. */
	own &= ~TSYNC_KGSL_SKIPCMD;
	if (own)
		batch->quality |= ADRENO_TSYNC_Q_FAULTED;
	own |= context->recovery;

	if (batch->quality & ADRENO_TSYNC_Q_FAULTED) {
		if (own & (TSYNC_KGSL_SKIPIB | TSYNC_KGSL_SKIPFRAME | TSYNC_KGSL_SKIPCMD))
			batch->quality |= ADRENO_TSYNC_Q_NO_GPU_TIME;
	} else if (own & TSYNC_KGSL_SKIPFRAME) {
		batch->quality |= ADRENO_TSYNC_Q_SKIPPED | ADRENO_TSYNC_Q_NO_GPU_TIME;
	}
	context->recovery = batch->flags & TSYNC_KGSL_END_OF_FRAME ? 0 : own & TSYNC_KGSL_SKIPFRAME;
}

void tsync_tracker_retired(struct tsync_tracker *tracker, const struct tsync_event *event)
{
	struct tsync_context *context = context_of(tracker, event->ctx);
	bool skipped = event->retired.inflight < 0;
	struct tsync_batch *batch;
	u32 previous;

	if (!context) {
		context = &tracker->unfollowed;
		*context = (struct tsync_context){ .id = event->ctx };
	}
	batch = find_batch(tracker, context, event->timestamp, &previous);
	if (!batch) {
		if (!skipped && has_had_record(context, event)) {
			tracker->stats->repeated++;
			return;
		}
		batch = &tracker->untracked;
		init_batch(batch, context, event);
	}

	/*
	 * KGSL may retire a skipped marker ahead of earlier batches, so it implies nothing of
	 * them.
	 */
	if (skipped) {
		batch->quality |= ADRENO_TSYNC_Q_SKIPPED;
	} else {
		if (!batch->submitted_ns)
			batch->quality |= ADRENO_TSYNC_Q_NO_SUBMIT;
		overtake(tracker, context, event, batch->submitted_ns);
		previous = 0;
	}
	if (batch->rb < 0)
		batch->rb = event->rb;
	batch->flags |= event->flags;
	if ((event->retired.recovery || context->recovery) && !skipped)
		follow_recovery(context, batch, event->retired.recovery);

	tracker->finished(tracker, context->id, batch, event);
	if (batch != &tracker->untracked)
		remove_after(tracker, context, previous);
}

const struct tsync_batch *tsync_tracker_fault(struct tsync_tracker *tracker,
					      const struct tsync_event *event)
{
	/* KGSL's ids begin at 1. */
	struct tsync_context *context = event->ctx ? context_of(tracker, event->ctx) : NULL;
	struct tsync_batch *batch;

	if (!context || already_retired(context, event->timestamp) ||
	    was_given_up(context, event->timestamp))
		return NULL;
	batch = find_or_add(tracker, context, event);
	batch->quality |= ADRENO_TSYNC_Q_FAULTED;
	if (batch->rb < 0)
		batch->rb = event->rb;
	if (event->type == TSYNC_RECOVERY)
		context->recovery = event->action;
	return batch;
}

void tsync_tracker_context(struct tsync_tracker *tracker, const struct tsync_event *event)
{
	struct tsync_context *context = context_of(tracker, event->ctx);

	if (!context)
		return;
	/* The software dispatcher still retires a detached context's batches. */
	context->detached = true;
	if (event->type == TSYNC_CONTEXT_DETACH)
		return;
	end_lifetime(tracker, context, event->ctx);
	if (event->type == TSYNC_CONTEXT_CREATE)
		context->pid = event->task.pid;
}

/* How many of the dropped retired events were of batches that already had their record */
static u32 dropped_repeats(const struct tsync_context *context,
			   const struct tsync_hole_lifetime *dropped)
{
	s64 end = (s32)(dropped->last_retired - context->given_up_first) + 1LL;
	s64 count = context->given_up_last - context->given_up_first + 1LL;

	if (!context->has_given_up)
		return 0;
	return clamp_t(s64, end, 0, count) - clamp_t(s64, end - dropped->retires, 0, count);
}

/* How many of the dropped submitted events were of batches that had been submitted before */
static u32 dropped_replays(const struct tsync_tracker *tracker, const struct tsync_context *context,
			   const struct tsync_hole_lifetime *dropped)
{
	const struct tsync_batch *pool = tracker->pool;
	u32 replays = context->unseen && dropped->first_submitted == context->unseen_last;
	u32 index;

	for (index = context->head; index && replays < dropped->submits; index = pool[index].next)
		if (pool[index].submitted_ns &&
		    !tsync_timestamp_before(pool[index].timestamp, dropped->first_submitted))
			replays++;
	return min_t(u32, replays, dropped->submits);
}

/* Bring @context up to date with @dropped. Returns the number of dropped_repeats(). */
static u32 cross_hole(struct tsync_tracker *tracker, struct tsync_context *context,
		      const struct tsync_hole_lifetime *dropped)
{
	const struct tsync_batch *pool = tracker->pool;
	u32 repeats = dropped_repeats(context, dropped);
	s64 unseen = (s64)context->unseen + dropped->submits - dropped->retires + repeats -
		     dropped_replays(tracker, context, dropped);

	while (context->head && dropped->retires &&
	       !tsync_timestamp_before(dropped->last_retired, pool[context->head].timestamp)) {
		unseen += !!pool[context->head].submitted_ns;
		remove_after(tracker, context, 0);
	}
	if (dropped->submits)
		context->unseen_last = dropped->last_submitted;
	context->unseen = clamp_t(s64, unseen, 0, U32_MAX);
	return repeats;
}

/* @context ended in a hole. What it still had in flight is counted as lost. */
static void end_in_hole(struct tsync_tracker *tracker, struct tsync_context *context)
{
	tracker->written_off += context->in_flight;
	while (context->head)
		remove_after(tracker, context, 0);
	end_lifetime(tracker, context, context->id);
}

u64 tsync_tracker_hole(struct tsync_tracker *tracker, const struct tsync_hole *hole)
{
	const struct tsync_hole_context *dropped;
	struct tsync_context *context;
	u64 repeats = 0;

	for (dropped = hole->contexts; dropped < hole->contexts + TSYNC_CONTEXTS; dropped++) {
		if (!dropped->first.submits && !dropped->first.retires && !dropped->renewed)
			continue;
		context = context_of(tracker, dropped->id);
		if (!context)
			continue;
		repeats += cross_hole(tracker, context, &dropped->first);
		if (dropped->renewed) {
			end_in_hole(tracker, context);
			cross_hole(tracker, context, &dropped->last);
		}
	}
	tracker->stats->repeated += repeats;
	return hole->retires - repeats + hole->unretired;
}

/* Returns the time from which what is left of @context has been waiting. */
static u64 expire_context(struct tsync_tracker *tracker, struct tsync_context *context,
			  u64 cutoff_ns)
{
	if (context->progress_ns > cutoff_ns)
		return context->progress_ns;
	while (context->in_flight) {
		u64 submitted_ns = tracker->pool[context->head].submitted_ns;

		if (submitted_ns > cutoff_ns)
			return submitted_ns;
		give_up_head(tracker, context, 0);
	}
	return TSYNC_NEVER;
}

u64 tsync_tracker_expire(struct tsync_tracker *tracker, u64 now_ns)
{
	u64 hang_ns = tracker->config->hang_ns, waiting_since_ns = now_ns;
	struct tsync_context *context;

	if (!hang_ns || !tracker->in_flight)
		return TSYNC_NEVER;
	if (now_ns < max_t(u64, tracker->check_ns, hang_ns))
		return max_t(u64, tracker->check_ns, hang_ns);

	for_each_context(context, tracker)
		if (context->in_flight)
			waiting_since_ns =
				min_t(u64, waiting_since_ns,
				      expire_context(tracker, context, now_ns - hang_ns));
	tracker->check_ns = waiting_since_ns + hang_ns;
	return tracker->in_flight ? tracker->check_ns : TSYNC_NEVER;
}

u64 tsync_tracker_oldest_ns(const struct tsync_tracker *tracker)
{
	const struct tsync_context *context;
	u32 left = tracker->in_flight;
	u64 oldest_ns = TSYNC_NEVER;

	for_each_context(context, tracker) {
		if (!left)
			break;
		if (!context->in_flight)
			continue;
		left -= context->in_flight;
		oldest_ns = min_t(u64, oldest_ns, first_heard_ns(tracker, context));
	}
	return oldest_ns;
}

void tsync_tracker_flush(struct tsync_tracker *tracker)
{
	struct tsync_context *context;

	for_each_context(context, tracker) {
		/* Writing to an unused slot would only cost a page of memory. */
		if (!context->id && !is_needed(context))
			continue;
		while (context->head)
			give_up_head(tracker, context, ADRENO_TSYNC_Q_CUT_SHORT);
		write_off_unseen(tracker, context);
		/* The id may change hands before the next event. */
		context->pid = 0;
		context->has_retired = false;
		context->detached = false;
		context->recovery = 0;
		context->flushed = true;
	}
}
