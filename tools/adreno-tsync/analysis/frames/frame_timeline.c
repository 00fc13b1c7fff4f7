// SPDX-License-Identifier: GPL-2.0
#include "analysis/frames/frame_timeline.h"
#include "util/order.h"
#include "util/text.h"

#define PRESENT_DROPPED	4
/* So many calls, of later frames or other windows, can come between a frame's own and its end. */
#define CALLS_BEFORE_END	6

/* The slices of one series that have ended, to be found by their token */
struct tokens {
	const struct kept_point **all;
	size_t count;
};

/*
 * A layer, the thread that last presented a frame of it, and the name of its counter if it has one
 */
struct layer_thread {
	const char *layer;
	const char *name;
	s32 tid;
	UT_hash_handle hh;
};

/* A display's frame has no text. An app's plan is the same for all its windows. */
static int by_token(const void *first, const void *second)
{
	const struct kept_point *a = *(const struct kept_point **)first;
	const struct kept_point *b = *(const struct kept_point **)second;

	return ORDER((u32)(s64)a->value, (u32)(s64)b->value) ?: ORDER(!*a->text, !*b->text);
}

static struct tokens list_tokens(const struct point_list *slices)
{
	struct tokens tokens = { xcalloc(slices->count + 1, sizeof(*tokens.all)), 0 };

	for (size_t i = 0; i < slices->count; i++)
		if (slices->all[i].span.to != TSYNC_NEVER)
			tokens.all[tokens.count++] = &slices->all[i];
	SORT(tokens.all, tokens.count, by_token);
	return tokens;
}

static const struct kept_point *slice_of(const struct tokens *tokens, u32 token, const char *text)
{
	const struct kept_point *key = &(struct kept_point){ .value = token, .text = text };
	const struct kept_point **found = bsearch(&key, tokens->all, tokens->count, sizeof(key),
						  by_token);

	return found ? *found : NULL;
}

/* The vsync id that ends the name of the marker that drew @present, or 0 */
static u32 token_of(const struct present *present)
{
	const struct kept_point *draw = marker_within(present->call, ROLE_DRAWS_ON_DEMAND);
	const char *space = draw ? strrchr(draw->text, ' ') : NULL;

	return space ? strtoull(space, NULL, 10) : 0;
}

static struct present *call_of(const struct presents *presents, const struct kept_point *frame,
			       const char *layer)
{
	struct present *found = NULL, *present;

	for (size_t back = 0; back <= CALLS_BEFORE_END; back++) {
		/* The frame's end is stamped in the call, just before the marker that queues it. */
		present =
			presents_latest(presents, frame->pid, frame->span.to + NSEC_PER_MSEC, back);
		if (!present || present->queued_ns < frame->span.from)
			break;
		if (present->in_timeline || (present->layer && strcmp(present->layer, layer)))
			continue;
		if (token_of(present) == (u32)(s64)frame->value)
			return present;
		if (!found || (token_of(found) && !token_of(present)))
			found = present;
	}
	return found;
}

static void fill_in(struct present *present, const struct kept_point *frame,
		    const struct tokens *planned, const struct tokens *actual)
{
	u32 display_token = point_number(frame, FRAME_DISPLAY_TOKEN);
	u32 type = point_number(frame, FRAME_PRESENT_TYPE);
	const struct kept_point *plan = slice_of(planned, (s64)frame->value, frame->text);
	const struct kept_point *display = slice_of(actual, display_token, "");
	const struct kept_point *display_plan = slice_of(planned, display_token, "") ?: display;

	present->in_timeline = true;
	present->began_ns = min_t(u64, present->began_ns ?: TSYNC_NEVER, frame->span.from);
	present->jank = point_number(frame, FRAME_JANK_TYPE);
	if (!present->gpu_end) {
		present->gpu_end = GPU_END_FRAME_TIMELINE;
		present->gpu_end_ns = frame->span.to;
	}
	if (plan && !(type & FRAME_PLAN_EXPIRED))
		present->plan = plan->span;
	if (!display || (type & FRAME_PRESENT_MASK) == PRESENT_DROPPED)
		return;
	present->shown_ns = display->span.to;
	present->composing_ns = min_t(u64, span_length(display_plan->span), U32_MAX);
	present->display_jank = point_number(display, FRAME_JANK_TYPE);
}

static struct layer_thread *thread_of(struct layer_thread **threads, const char *layer)
{
	struct layer_thread *found;

	HASH_FIND_PTR(*threads, &layer, found);
	if (!found) {
		found = xcalloc(1, sizeof(*found));
		found->layer = layer;
		found->name = layer;
		HASH_ADD_PTR(*threads, layer, found);
	}
	return found;
}

void frame_timeline_add(struct presents *presents, const struct timeline *timeline)
{
	const struct point_list *frames = &timeline->points.of[SERIES_FRAME_ACTUAL];
	struct tokens planned = list_tokens(&timeline->points.of[SERIES_FRAME_PLANNED]);
	struct tokens actual = list_tokens(frames);
	struct layer_thread *threads = NULL, *thread, *next;
	struct presents calls = *presents;

	calls.all = xreallocarray(calls.all, calls.count + frames->count + 1, sizeof(*calls.all));
	presents->all = calls.all;
	for_each_in(frame, frames->all, frames->count) {
		const char *layer = frame->text;
		struct present *present;

		if (!*layer || !frame->span.to || frame->span.to == TSYNC_NEVER ||
		    point_number(frame, FRAME_PRESENT_TYPE) & FRAME_NO_BUFFER)
			continue;
		layer += text_begins(layer, LAYER_PREFIX) ? strlen(LAYER_PREFIX) : 0;
		thread = thread_of(&threads, layer);
		present = call_of(&calls, frame, layer);
		if (!present) {
			present = &presents->all[presents->count++];
			*present = (struct present){ frame->span.to, .pid = frame->pid,
						     .tid = thread->tid };
		}
		thread->tid = present->tid;
		thread->name = present->layer ?: thread->name;
		present->layer = thread->name;
		fill_in(present, frame, &planned, &actual);
	}
	HASH_ITER(hh, threads, thread, next) {
		HASH_DEL(threads, thread);
		free(thread);
	}
	free(planned.all);
	free(actual.all);
}
