// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/causes/marker_times.h"
#include "analysis/frames/rhythm.h"
#include "analysis/sentences.h"
#include "util/units.h"

/* A marker explains a delay if it grew by this share of it. */
#define EXPLAINS	(1 / 3.0)

/* @top is the stem of the outermost marker that is not every frame's, or NULL above that. */
struct marker_key {
	const char *top;
	const char *stem;
};

/**
 * struct marker_time - one name, in one such outermost marker
 * @key: which
 * @name: as it was last seen
 * @ns: the time in it
 * @cluster: where that was
 * @depth: how many markers were around it
 * @counted_ns: the start of the last stretch that was added, since a name can be inside itself
 * @hh: for finding it by @key
 */
struct marker_time {
	struct marker_key key;
	const char *name;
	double ns;
	struct cluster cluster;
	size_t depth;
	u64 counted_ns;
	UT_hash_handle hh;
};

static struct marker_time *find(const struct marker_times *times, struct marker_key key)
{
	struct marker_time *time;

	HASH_FIND(hh, times->all, &key, sizeof(key), time);
	return time;
}

/* Adds @span to @marker and all around it. Returns its key's top, and sets its depth. */
static const char *add_time(struct marker_times *times, const struct kept_point *marker,
			    struct span span, double weight, size_t *depth)
{
	const struct kept_point *outer = marker_outer(marker);
	struct marker_key key = { NULL, point_stem(marker) };
	struct marker_time *time;

	if (outer)
		key.top = add_time(times, outer, span, weight, depth);
	if (!key.top && !(point_roles(marker) & ROLES_OF_A_FRAME))
		key.top = key.stem;
	time = find(times, key);
	if (!time) {
		time = xcalloc(1, sizeof(*time));
		*time = (struct marker_time){ .key = key, .depth = *depth };
		HASH_ADD(hh, times->all, key, sizeof(key), time);
	}
	if (time->counted_ns != span.from) {
		time->ns += weight * span_length(span);
		cluster_add(&time->cluster, span);
	}
	time->counted_ns = span.from;
	time->name = marker->text;
	++*depth;
	return key.top;
}

void marker_times_add(struct marker_times *times, const struct thread *thread, struct span span,
		      double weight)
{
	size_t i = FIRST_FROM(thread->markers, thread->marker_count, span.from + 1);

	for (i -= !!i; i + 1 < thread->marker_count && thread->markers[i].ns < span.to; i++) {
		const struct marker_change *change = &thread->markers[i];
		struct span part = { max_t(u64, change->ns, span.from),
				     min_t(u64, change[1].ns, span.to) };
		size_t depth = 0;

		/* A longer wait for the display follows from an earlier frame's delay. */
		if (change->marker && span_length(part) &&
		    !(point_roles(change->marker) & ROLE_AWAITS_DISPLAY))
			add_time(times, change->marker, part, weight, &depth);
	}
}

void marker_times_free(struct marker_times *times)
{
	struct marker_time *time, *next;

	HASH_ITER(hh, times->all, time, next) {
		HASH_DEL(times->all, time);
		free(time);
	}
}

static double growth(const struct marker_time *time, const struct marker_times *usual)
{
	const struct marker_time *before = time ? find(usual, time->key) : NULL;

	return time ? time->ns - (before ? before->ns : 0) : 0;
}

/*
 * Of the markers under @top, which may be NULL, the one that grew most; or one inside that, if
 * it grew nearly as much
 */
static const struct marker_time *heaviest(const struct marker_times *times,
					  const struct marker_times *usual, const char *top)
{
	const struct marker_time *most = NULL, *deepest;

	for (const struct marker_time *time = times->all; time; time = time->hh.next)
		if (time->key.top == top && time->key.stem != top &&
		    growth(time, usual) > growth(most, usual))
			most = time;
	deepest = most;
	for (const struct marker_time *time = times->all; most && time; time = time->hh.next)
		if (time->key.top == top && time->depth > deepest->depth &&
		    growth(time, usual) > MOST * growth(most, usual))
			deepest = time;
	return deepest;
}

struct grown_marker marker_times_grown(const struct marker_times *times,
				       const struct marker_times *usual, double ns)
{
	const struct marker_time *top = NULL, *child = NULL, *inner;

	for (const struct marker_time *time = times->all; time; time = time->hh.next)
		if (time->key.top == time->key.stem && growth(time, usual) > growth(top, usual))
			top = time;
	if (growth(top, usual) > EXPLAINS * ns)
		child = heaviest(times, usual, top->key.top);
	else
		top = heaviest(times, usual, NULL);
	if (!top || growth(top, usual) <= EXPLAINS * ns)
		return (struct grown_marker){};
	inner = growth(child, usual) > EXPLAINS * ns ? child : top;
	return (struct grown_marker){
		top->name, growth(top, usual), child ? child->name : NULL,
		fmin(growth(child, usual), growth(top, usual)),
		growth(inner, usual) > (1 - NEGLIGIBLE) * inner->ns, top->key.stem,
		(growth(child, usual) > MOST * growth(top, usual) ? child : top)->cluster.span
	};
}

void grown_marker_describe(char **text, const struct grown_marker *grown)
{
	sentence_extend(text, "%s", grown->name);
	if (grown->child && grown->child_ns > NEGLIGIBLE * grown->ns)
		sentence_extend(text, ", with %.1f ms in %s", to_ms(grown->child_ns), grown->child);
}
