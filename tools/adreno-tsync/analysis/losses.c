// SPDX-License-Identifier: GPL-2.0
#include "analysis/losses.h"
#include "analysis/sentences.h"
#include "util/order.h"
#include "util/text.h"
#include "util/units.h"

/* A context that drew this near to a hole may have drawn in it. */
#define NEAR_NS		NSEC_PER_SEC
/* More names than this would bury the cure. */
#define NAMED_CONTEXTS	3

/* An unknown start or end may lie anywhere. */
static struct span reach_of(const struct item_hole *hole)
{
	return (struct span){ hole->lost.from_ns, hole->lost.to_ns ?: TSYNC_NEVER };
}

static int by_id(const void *a, const void *b)
{
	return ORDER(*(const u32 *)a, *(const u32 *)b);
}

static bool drew_near(const struct context *context, const struct spans *spans)
{
	return spans_touch(spans, elapsed(NEAR_NS, batch_arrival(context->batches)),
			   context->batches[context->count - 1].end + NEAR_NS);
}

/* @ids are those that the holes name, and @reaches when they may have been. */
static void find_contexts(struct loss *loss, const struct timeline *timeline, u32 *ids,
			  struct spans *reaches)
{
	SORT(ids, loss->holes, by_id);
	spans_merge(reaches);
	loss->certain = *ids;
	for (size_t i = 0; i < timeline->context_count; i++) {
		const struct context *context = timeline->contexts[i];

		if (!drew_near(context, reaches) ||
		    (loss->certain &&
		     !bsearch(&context->key.id, ids, loss->holes, sizeof(*ids), by_id)))
			continue;
		loss->contexts = array_grow(loss->contexts, loss->context_count,
					    sizeof(*loss->contexts));
		loss->contexts[loss->context_count++] = context;
	}
	if (!loss->context_count)
		loss->stranger = *ids;
}

/* @whole is the recording, with all its holes. */
static void measure(struct loss *loss, struct spans *spans, struct span whole)
{
	spans_merge(spans);
	for (size_t i = 0; i < spans->count; i++) {
		span_extend(&loss->span, spans->all[i].from);
		span_extend(&loss->span, spans->all[i].to);
		loss->ns += spans->all[i].to - spans->all[i].from;
	}
	if (loss->written)
		loss->percent = 100.0 * min_t(u64, loss->events, loss->written) / loss->written;
	else if (loss->ns)
		loss->percent = 100.0 * loss->ns / (whole.to - whole.from);
}

static void sum_up(struct loss *loss, const struct timeline *timeline,
		   const struct selection *selection, struct span whole)
{
	struct spans spans = {}, reaches = {};
	u32 *ids = NULL;

	for (size_t i = 0; i < timeline->hole_count; i++) {
		const struct item_hole *hole = &timeline->holes[i];
		const struct adreno_tsync_lost *lost = &hole->lost;
		struct span reach = reach_of(hole);

		if (hole_cause(hole) != loss->cause ||
		    (selection->partial && !spans_touch(&selection->spans, reach.from, reach.to)))
			continue;
		ids = array_grow(ids, loss->holes, sizeof(*ids));
		ids[loss->holes++] = hole->ctx;
		spans_add(&reaches, reach.from, reach.to);
		if (lost->from_ns || lost->to_ns)
			spans_add(&spans, lost->from_ns ?: lost->to_ns, lost->to_ns ?: whole.to);
		loss->endless |= lost->from_ns && !lost->to_ns;
		loss->events += lost->events;
		loss->batches += lost->batches;
		loss->written = max_t(u64, loss->written, hole->written);
	}
	if (loss->holes) {
		measure(loss, &spans, whole);
		find_contexts(loss, timeline, ids, &reaches);
	}
	free(spans.all);
	free(reaches.all);
	free(ids);
}

void losses_find(struct losses *losses, const struct timeline *timeline,
		 const struct selection *selection)
{
	struct span whole = timeline->totals.recorded;

	for (size_t i = 0; i < timeline->hole_count; i++) {
		span_extend(&whole, timeline->holes[i].lost.from_ns);
		span_extend(&whole, timeline->holes[i].lost.to_ns);
	}
	losses->count = 0;
	for (int cause = 0; cause < HOLE_CAUSES; cause++) {
		struct loss loss = { .cause = cause };

		sum_up(&loss, timeline, selection, whole);
		if (loss.holes)
			losses->all[losses->count++] = loss;
	}
}

void losses_free(struct losses *losses)
{
	for (size_t i = 0; i < losses->count; i++)
		free(losses->all[i].contexts);
}

static void say_when(char **text, const struct loss *loss)
{
	double from = to_seconds(loss->span.from), to = to_seconds(loss->span.to);

	if (!loss->span.to)
		sentence_extend(text, "The trace does not say when");
	else if (loss->holes > 1)
		sentence_extend(text, "In %llu places from %.3f to %.3f s", loss->holes, from, to);
	else if (loss->endless)
		sentence_extend(text, "From %.3f s on", from);
	else if (loss->written || !loss->ns)
		sentence_extend(text, "Before %.3f s", to);
	else
		sentence_extend(text, "From %.3f to %.3f s", from, to);
}

/* Rounded down, so that it is never 100 while something is left */
static void say_how_much(char **text, const struct loss *loss)
{
	const char *under = loss->percent < 1 ? "under " : "";
	int percent = max_t(int, loss->percent, 1);

	if (loss->written)
		sentence_extend(text, ": %llu of %llu events, %s%d%% of the recording",
				loss->events, loss->written, under, percent);
	else if (loss->ns)
		sentence_extend(text, ": %.3f s, %s%d%% of the recording", to_seconds(loss->ns),
				under, percent);
	sentence_extend(text, ".");
}

static void say_whose(char **text, const struct loss *loss)
{
	size_t named = min_t(size_t, loss->context_count, NAMED_CONTEXTS);

	if (!named && !loss->stranger)
		return;
	if (loss->certain && loss->batches)
		sentence_extend(text, " It took %llu batch%s of", loss->batches,
				plural(loss->batches, "es"));
	else
		sentence_extend(text, " It %s", loss->certain ? "touches" : "may touch");
	if (!named)
		sentence_extend(text, " ctx %u", loss->stranger);
	for (size_t i = 0; i < named; i++)
		sentence_extend(text, "%s %s", i ? "," : "", loss->contexts[i]->title);
	if (loss->context_count > named)
		sentence_extend(text, " and %zu more", loss->context_count - named);
	sentence_extend(text, ".");
}

char *loss_sentence(const struct loss *loss)
{
	const struct hole_meaning *meaning = hole_meaning(loss->cause);
	char *text = xasprintf("Hole (%s): %s. ", meaning->label, meaning->what);

	say_when(&text, loss);
	say_how_much(&text, loss);
	say_whose(&text, loss);
	sentence_extend(&text, " %s.", meaning->cure);
	return text;
}
