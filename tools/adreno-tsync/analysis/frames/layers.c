// SPDX-License-Identifier: GPL-2.0
#include "analysis/frames/layers.h"
#include "util/order.h"

/*
 * From Android 12 the count rises on a thread of SurfaceFlinger's, after the call has returned.
 * That takes a fraction of this on a device that is not overloaded.
 */
#define TRANSACTION_NS	(2 * NSEC_PER_MSEC)
/* So many other calls, of other apps or windows, can come between a call and its rise. */
#define CALLS_BETWEEN	4

/**
 * struct layer - a counter of SurfaceFlinger's that may be a layer's
 * @points: its values, in order
 * @count: how many
 * @is_named: its name says that it is a layer's
 * @pid: the process whose calls it rises in most often
 * @votes: how often
 * @rises: how often it rises at all
 */
struct layer {
	const struct kept_point **points;
	size_t count;
	bool is_named;
	s32 pid;
	size_t votes;
	size_t rises;
};

/* A call, by when it queued its buffer */
struct queuing {
	u64 ns;
	const struct present *present;
};

static int by_counter(const void *first, const void *second)
{
	const struct kept_point *a = *(const struct kept_point **)first;
	const struct kept_point *b = *(const struct kept_point **)second;

	return (a->text == b->text ? 0 : strcmp(a->text, b->text)) ?: ORDER(a, b);
}

static int by_queuing(const void *a, const void *b)
{
	return ORDER(((const struct queuing *)a)->ns, ((const struct queuing *)b)->ns);
}

static int by_votes(const void *first, const void *second)
{
	const struct layer *a = first, *b = second;

	return ORDER(b->votes, a->votes) ?: ORDER(a->points[0], b->points[0]);
}

/* What the first value changed from is unknown. It is taken for a rise if a call explains it. */
static bool may_rise(const struct layer *layer, size_t i)
{
	return layer->points[i]->value > (i ? layer->points[i - 1]->value : 0);
}

static bool explains_rise(const struct present *present, u64 ns, bool is_named)
{
	return ns <= present->call->span.to + (is_named ? TRANSACTION_NS : 0);
}

static void elect_owner(struct layer *layer, const struct queuing *calls, size_t call_count)
{
	struct figures pids = {};

	for (size_t i = 0; i < layer->count; i++) {
		u64 ns = layer->points[i]->span.from;
		size_t end = FIRST_FROM(calls, call_count, ns + 1);

		if (!may_rise(layer, i))
			continue;
		layer->rises++;
		for (size_t j = end; j && end - j <= CALLS_BETWEEN; j--) {
			if (explains_rise(calls[j - 1].present, ns, layer->is_named)) {
				figures_add(&pids, calls[j - 1].present->pid);
				break;
			}
		}
	}
	layer->pid = figures_commonest(&pids, &layer->votes);
	figures_clear(&pids);
}

/* The call that made the count rise at @ns, or NULL if it came before the trace or is lost */
static struct present *call_of_rise(const struct presents *presents, const struct layer *layer,
				    u64 ns, const struct present *previous)
{
	struct present *found = NULL, *present;

	/* Best is a call that is still under way, and next the latest on the usual thread. */
	for (size_t back = 0; back <= CALLS_BETWEEN; back++) {
		present = presents_latest(presents, layer->pid, ns, back);
		if (!present || present == previous)
			break;
		if (present->layer)
			continue;
		if (explains_rise(present, ns, false))
			return present;
		if (layer->is_named && (!found || (previous && previous->tid == present->tid &&
						   found->tid != present->tid)))
			found = present;
	}
	return found && (previous || explains_rise(found, ns, true)) ? found : NULL;
}

static size_t count_unclaimed(const struct presents *presents, const struct layer *layer)
{
	size_t count = 0;

	for (size_t i = 0; i < layer->count; i++)
		count += may_rise(layer, i) &&
			 call_of_rise(presents, layer, layer->points[i]->span.from, NULL);
	return count;
}

/* Plays the queue through. Buffers that the trace has no call for are NULL in it. */
static void follow(const struct presents *presents, const struct layer *layer)
{
	const char *name = layer->points[0]->text;
	struct present *queue[MAX_BUFFERS + 1] = {}, *previous = NULL;
	size_t depth = 0;

	if (layer->is_named)
		name += strlen(known_marker(name, ROLE_LAYER)->name);
	for (size_t i = 0; i < layer->count; i++) {
		size_t value = clamp_t(double, layer->points[i]->value, 0, MAX_BUFFERS);
		u64 ns = layer->points[i]->span.from;

		if (value > depth) {
			struct present *present = call_of_rise(presents, layer, ns, previous);

			while (depth < value - 1)
				queue[depth++] = NULL;
			queue[depth++] = present;
			if (!present)
				continue;
			present->layer = name;
			present->is_counted = true;
			previous = present;
		} else if (value < depth) {
			/* Of several that go at once, the newest is shown. */
			if (queue[depth - value - 1])
				queue[depth - value - 1]->latched_ns = ns;
			memmove(queue, queue + depth - value, value * sizeof(*queue));
			depth = value;
		}
	}
}

static struct layer *list_layers(const struct kept_point **points, size_t point_count,
				 size_t *count)
{
	struct layer *layers = NULL;

	*count = 0;
	for (size_t i = 0; i < point_count; i++) {
		if (!i || points[i]->text != points[i - 1]->text) {
			layers = array_grow(layers, *count, sizeof(*layers));
			layers[(*count)++] =
				(struct layer){ .points = &points[i],
						.is_named = point_roles(points[i]) & ROLE_LAYER };
		}
		layers[*count - 1].count++;
	}
	return layers;
}

/* Where any counter is named as a layer's, all are. Otherwise any that is not known may be one. */
static const struct kept_point **list_points(const struct timeline *timeline, s32 pid,
					     size_t *count)
{
	const struct point_list *values = &timeline->points.of[SERIES_APP_VALUE];
	const struct kept_point **points = NULL;
	u32 roles = 0;

	*count = 0;
	for (size_t i = 0; i < values->count; i++)
		roles |= point_roles(&values->all[i]) & ROLE_LAYER;
	for (size_t i = 0; i < values->count; i++) {
		if (values->all[i].pid == pid && point_roles(&values->all[i]) == roles) {
			points = array_grow(points, *count, sizeof(*points));
			points[(*count)++] = &values->all[i];
		}
	}
	SORT(points, *count, by_counter);
	return points;
}

void layers_add(struct presents *presents, const struct timeline *timeline)
{
	size_t point_count, count;
	const struct kept_point **points = list_points(timeline, presents->compositor_pid,
						       &point_count);
	struct layer *layers = list_layers(points, point_count, &count);
	struct queuing *calls = xcalloc(count ? presents->count : 0, sizeof(*calls));
	size_t call_count = 0;

	for (size_t i = 0; count && i < presents->count; i++)
		if (presents->all[i].pid != presents->compositor_pid)
			calls[call_count++] = (struct queuing){ presents->all[i].queued_ns,
								&presents->all[i] };
	SORT(calls, call_count, by_queuing);
	for (size_t i = 0; i < count; i++)
		elect_owner(&layers[i], calls, call_count);
	presents->has_layers = count && layers->is_named;
	/* A counter that rises in a call by chance finds that the true one has claimed it. */
	SORT(layers, count, by_votes);
	for_each_in(layer, layers, count) {
		if (!layer->votes ||
		    (!layer->is_named && 2 * count_unclaimed(presents, layer) <= layer->rises))
			continue;
		follow(presents, layer);
		presents->has_layers = true;
	}
	free(calls);
	free(layers);
	free(points);
}
