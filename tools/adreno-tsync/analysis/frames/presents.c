// SPDX-License-Identifier: GPL-2.0
#include "analysis/frames/presents.h"
#include "analysis/frames/rhythm.h"
#include "util/text.h"

#define PRESENT_DROPPED	4
/* A call to dequeueBuffer that takes longer than this waited for a buffer. */
#define BLOCKED_NS	(700 * NSEC_PER_USEC)

/* So many of a context's batches or frames show whose it is. */
#define SAMPLES		64
/* Calls nest, and other apps present too, so a frame's own need not be the very last. */
#define LAST_CALLS	4

/* The outermost call comes first: eglSwapBuffers calls queueBuffer. */
static const char *const present_calls[] = {
	"xrEndFrame", "vrapi_SubmitFrame", "eglSwapBuffers", "vkQueuePresent", "QueuePresent",
	"queueBuffer",
	"dequeueBuffer",
};

/* The last of those presents nothing. It shows how frames are presented. */
#define KIND_DEQUEUE ARRAY_SIZE(present_calls)

/* A FrameTimeline slice, to be found by its token */
struct token {
	u64 token;
	s32 pid;
	u64 end_ns;
};

struct tokens {
	struct token *all;
	size_t count;
};

static void add(struct presents *presents, struct present present)
{
	presents->all = array_grow(presents->all, presents->count, sizeof(present));
	presents->all[presents->count++] = present;
}

/* A marker's place in present_calls, counted from 1; or 0 */
static u32 kind_of(const char *name)
{
	for (size_t call = 0; call < ARRAY_SIZE(present_calls); call++)
		if (text_begins(name, present_calls[call]))
			return call + 1;
	return 0;
}

static bool is_present_call(u32 kind)
{
	return kind && kind != KIND_DEQUEUE;
}

bool presents_is_call(const char *name)
{
	return is_present_call(kind_of(name));
}

const char *presents_call_name(const char *name)
{
	u32 kind = kind_of(name);

	return kind ? present_calls[kind - 1] : NULL;
}

static void add_markers(struct presents *presents, const struct point_list *markers)
{
	for (size_t i = 0; i < markers->count; i++) {
		const struct kept_point *marker = &markers->all[i];
		struct present present = { .span = marker->span, .pid = marker->pid,
					   .tid = marker->tid, .kind = kind_of(marker->text) };

		if (present.kind && marker->span.to != TSYNC_NEVER)
			add(presents, present);
	}
}

static int by_token(const void *first, const void *second)
{
	const struct token *a = first, *b = second;

	return ORDER(a->token, b->token) ?: ORDER(a->pid, b->pid);
}

/* Lists the apps' frames, or else the display's, whose pid is given as 0. */
static struct tokens list_tokens(const struct point_list *slices, bool of_apps)
{
	struct tokens tokens = { xcalloc(slices->count + 1, sizeof(*tokens.all)), 0 };

	for (size_t i = 0; i < slices->count; i++) {
		const struct kept_point *slice = &slices->all[i];

		if (!!*slice->text == of_apps && slice->span.to != TSYNC_NEVER)
			tokens.all[tokens.count++] = (struct token){
				(u32)(s64)slice->value, of_apps ? slice->pid : 0, slice->span.to
			};
	}
	SORT(tokens.all, tokens.count, by_token);
	return tokens;
}

static u64 end_of(const struct tokens *tokens, u32 token, s32 pid)
{
	const struct token *found = bsearch(&(struct token){ token, pid, 0 }, tokens->all,
					    tokens->count, sizeof(*found), by_token);

	return found ? found->end_ns : 0;
}

static void add_frame_timeline(struct presents *presents, const struct points *points)
{
	const struct point_list *actual = &points->of[SERIES_FRAME_ACTUAL];
	struct tokens planned = list_tokens(&points->of[SERIES_FRAME_PLANNED], true);
	struct tokens displayed = list_tokens(actual, false);

	for (size_t i = 0; i < actual->count; i++) {
		const struct kept_point *frame = &actual->all[i];
		struct present present = { .span = frame->span, .pid = frame->pid };

		if (!*frame->text || frame->span.to == TSYNC_NEVER)
			continue;
		if ((point_number(frame, FRAME_PRESENT_TYPE) & FRAME_PRESENT_MASK) != PRESENT_DROPPED)
			present.shown_ns = end_of(&displayed,
						  point_number(frame, FRAME_DISPLAY_TOKEN), 0);
		present.late_ns = elapsed(end_of(&planned, (s64)frame->value, frame->pid) ?:
						  TSYNC_NEVER,
					  frame->span.to);
		add(presents, present);
	}
	free(planned.all);
	free(displayed.all);
}

static int by_source(const struct present *a, const struct present *b)
{
	return ORDER(a->pid, b->pid) ?: ORDER(a->kind, b->kind) ?: ORDER(a->tid, b->tid);
}

static int by_source_then_time(const void *first, const void *second)
{
	const struct present *a = first, *b = second;

	return by_source(a, b) ?: ORDER(a->span.to, b->span.to);
}

void presents_find(struct presents *presents, const struct timeline *timeline)
{
	*presents = (struct presents){};
	add_markers(presents, &timeline->points.of[SERIES_MARKER]);
	presents->calls = xcalloc(presents->count + 1, sizeof(*presents->calls));
	for (size_t i = 0; i < presents->count; i++)
		if (is_present_call(presents->all[i].kind))
			presents->calls[presents->call_count++] = presents->all[i];
	add_frame_timeline(presents, &timeline->points);
	SORT(presents->all, presents->count, by_source_then_time);
}

void presents_free(struct presents *presents)
{
	free(presents->all);
	free(presents->calls);
}

/* The index of the first that does not sort before @key */
static size_t position(const struct presents *all, struct present key)
{
	size_t low = 0, high = all->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (by_source_then_time(&all->all[middle], &key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The index of the first whose pid, kind or thread differs from that at @i */
static size_t next_source(const struct presents *all, size_t i)
{
	struct present key = all->all[i];

	key.span.to = TSYNC_NEVER;
	return position(all, key);
}

/* Those with the pid, kind and thread of @source that belong to the life of @context */
static struct presents during(const struct presents *all, struct present source,
			      const struct context *context)
{
	size_t first, last;

	source.span.to = batch_arrival(&context->batches[0]);
	first = position(all, source);
	source.span.to = context->batches[context->count - 1].end;
	last = position(all, source);
	if (last < all->count && !by_source(&all->all[last], &source))
		last++;
	/* With many more presents than batches, they are another context's. */
	if (last <= first || last - first > 2 * context->count)
		return (struct presents){};
	return (struct presents){ .all = all->all + first, .count = last - first };
}

struct presents presents_of_frame_timeline(const struct presents *all,
					   const struct context *context)
{
	struct presents frames = during(all, (struct present){ .pid = context->key.pid }, context);
	size_t inside = 0, next = 0;

	/* A game has FrameTimeline for its menus, and draws its scene on another context. */
	for (size_t i = 0; i < context->count; i++) {
		u64 ns = batch_arrival(&context->batches[i]);

		while (next < frames.count && frames.all[next].span.to < ns)
			next++;
		inside += next < frames.count && frames.all[next].span.from <= ns;
	}
	return inside >= 0.8 * context->count ? frames : (struct presents){};
}

/* Markers that began late or stopped early would make one frame of all the other batches. */
static bool cover(struct presents markers, const struct context *context)
{
	size_t outside = 0;

	for (size_t i = 0; i < context->count; i++) {
		u64 ns = batch_arrival(&context->batches[i]);

		outside += ns < markers.all[0].span.from ||
			   ns > markers.all[markers.count - 1].span.to;
	}
	return outside <= context->count / 10 + 2 * context->count / markers.count;
}

static struct presents covering(const struct presents *all, struct present source,
				const struct context *context)
{
	struct presents markers = during(all, source, context);

	if (markers.count > RHYTHM_MIN_INTERVALS && cover(markers, context))
		return markers;
	return (struct presents){};
}

static struct presents of_queuing_thread(const struct presents *all, const struct context *context)
{
	struct present source = { .pid = context->key.pid };
	struct presents markers = {};
	struct figures tids = {};

	for (size_t i = 0; i < context->count; i += context->count / SAMPLES + 1)
		if (!tids.count || tids.all[tids.count - 1] != context->batches[i].tid)
			figures_add(&tids, context->batches[i].tid);
	figures_sort(&tids);
	for (source.kind = 1; is_present_call(source.kind); source.kind++) {
		for (size_t i = 0; i < tids.count && !markers.count; i++) {
			source.tid = tids.all[i];
			markers = covering(all, source, context);
		}
	}
	figures_clear(&tids);
	return markers;
}

struct presents presents_of_markers(const struct presents *all, const struct context *context,
				    bool any_thread)
{
	size_t i = position(all, (struct present){ .pid = context->key.pid, .kind = 1 });
	struct presents markers = {};

	if (!any_thread)
		return of_queuing_thread(all, context);
	for (; !markers.count && i < all->count && all->all[i].pid == context->key.pid &&
	       is_present_call(all->all[i].kind); i = next_source(all, i))
		markers = covering(all, all->all[i], context);
	return markers;
}

/* Whether a batch of @context arrives during most of @markers, or just after */
static bool submit_for(struct presents markers, const struct context *context)
{
	size_t count = 0, next = 0;

	for (size_t i = 0; i < markers.count; i++) {
		struct span span = markers.all[i].span;

		while (next < context->count && batch_arrival(&context->batches[next]) < span.from)
			next++;
		count += next < context->count &&
			 elapsed(span.to, batch_arrival(&context->batches[next])) < DISPATCH_NS;
	}
	return count > 0.7 * markers.count;
}

/*
 * Submitted and retired events name no process, but the calls that present its frames do.
 * Those are among the last to have begun before a frame's last batch arrives.
 */
static s32 presenting_pid(const struct presents *all, const struct drawing *drawing)
{
	for (size_t i = 0; i < drawing->frame_count; i += drawing->frame_count / SAMPLES + 1) {
		size_t end = FIRST_FROM(all->calls, all->call_count,
					batch_arrival(drawing->frames[i].last) + 1);

		for (size_t j = end; j && end - j < LAST_CALLS; j--) {
			struct presents markers = during(all, all->calls[j - 1], drawing->context);

			if (about(markers.count, drawing->frame_count, 0.1) &&
			    submit_for(markers, drawing->context))
				return all->calls[j - 1].pid;
		}
	}
	return 0;
}

bool present_blocked(const struct present *dequeue)
{
	return elapsed(dequeue->span.from, dequeue->span.to) > BLOCKED_NS;
}

struct presents presents_of_dequeues(const struct presents *all, const struct drawing *drawing)
{
	s32 pid = drawing->context->key.pid ?: presenting_pid(all, drawing);
	size_t first = position(all, (struct present){ .pid = pid, .kind = KIND_DEQUEUE });

	if (first == all->count || all->all[first].pid != pid)
		return (struct presents){};
	return during(all, all->all[first], drawing->context);
}

enum showing presents_showing(const struct presents *all, const struct drawing *drawing)
{
	struct presents calls = {};
	size_t blocked = 0;

	if (drawing->hz)
		calls = presents_of_dequeues(all, drawing);
	if (!calls.count || 2 * calls.count < drawing->frame_count)
		return SHOWS_NEWEST;
	for (size_t i = 0; i < calls.count; i++)
		blocked += present_blocked(&calls.all[i]);
	return 2 * blocked > calls.count ? SHOWS_ALL_FROM_FULL_QUEUE : SHOWS_ALL;
}
