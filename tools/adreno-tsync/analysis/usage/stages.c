// SPDX-License-Identifier: GPL-2.0
#include "analysis/usage/stages.h"
#include "util/order.h"

#define MOST_COMPARED	4096
#define STEP_NS		(10 * NSEC_PER_USEC)
#define ZERO_STEP	(STAGE_SEARCH_NS / STEP_NS)
#define STEPS		(2 * ZERO_STEP + 1)

/**
 * struct votes - what the stages say of each offset, from the most negative
 * @inside: how many it puts inside a batch
 * @beyond: how many it puts where no batches were recorded, which says nothing
 * @voters: how many there are
 */
struct votes {
	s32 inside[STEPS + 1];
	s32 beyond[STEPS + 1];
	s32 voters;
};

static s64 offset_of(s64 step)
{
	return (step - ZERO_STEP) * STEP_NS;
}

/* The last step whose offset is at most @a - @b; -1 or the last of all if that is out of range */
static s64 step_at(u64 a, u64 b)
{
	s64 ns = clamp_t(s64, a - b, -STAGE_SEARCH_NS - STEP_NS, STAGE_SEARCH_NS);

	return (ns + STAGE_SEARCH_NS + STEP_NS) / STEP_NS - 1;
}

/*
 * Adds one to the steps from @first to @last. Only the two edges are marked here, and a running
 * sum later turns them into counts. Returns the lowest step voted for.
 */
static s64 vote(s32 *counts, s64 first, s64 last)
{
	if (first > last)
		return last + 1;
	counts[first]++;
	counts[last + 1]--;
	return first;
}

/*
 * Votes for each offset that puts @stage inside a batch. A later batch needs a smaller offset,
 * so the steps are taken from the top down, and none gets two votes from one stage.
 */
static void cast_votes(struct votes *votes, struct span stage, const struct spans *batches)
{
	u64 from = stage.from + STAGE_SLACK_NS, to = stage.to - STAGE_SLACK_NS;
	s64 taken = vote(votes->beyond, step_at(from, batches->all->from) + 1, STEPS - 1);

	for (size_t i = spans_first_reaching(batches, elapsed(STAGE_SEARCH_NS, to));
	     i < batches->count && batches->all[i].from <= from + STAGE_SEARCH_NS; i++)
		taken = vote(votes->inside, step_at(to, batches->all[i].to) + 1,
			     min_t(s64, step_at(from, batches->all[i].from), taken - 1));
	vote(votes->beyond, 0,
	     min_t(s64, step_at(to, batches->all[batches->count - 1].to), taken - 1));
	votes->voters++;
}

static s32 misses(const struct votes *votes, s64 step)
{
	return votes->voters - votes->inside[step] - votes->beyond[step];
}

static bool fits(const struct votes *votes, s64 step, s32 allowed_misses)
{
	return step >= 0 && step < STEPS && misses(votes, step) <= allowed_misses &&
	       votes->inside[step] >= max_t(s32, STAGE_LEAST, votes->voters / 4);
}

/* Negative if over a fifth of the stages fall between batches */
static s32 score(const struct votes *votes, s64 step)
{
	return votes->inside[step] - 4 * misses(votes, step);
}

/* Returns -1 if no offset will do. */
static s64 best_step(const struct votes *votes)
{
	s64 best = -1;

	for (s64 step = 0; step < STEPS; step++) {
		if (score(votes, step) < 0 || !fits(votes, step, votes->voters))
			continue;
		if (best < 0 || (ORDER(score(votes, best), score(votes, step)) ?:
				 ORDER(llabs(step - ZERO_STEP), llabs(best - ZERO_STEP))) < 0)
			best = step;
	}
	return best;
}

/* Frames that are all alike fit equally well a whole number of frames away. */
static void weigh_rivals(struct stage_match *match, const struct votes *votes, s64 best)
{
	s32 allowed = 2 * misses(votes, best) + votes->voters / 100;
	s64 first = best, last = best;

	while (fits(votes, first - 1, allowed))
		first--;
	while (fits(votes, last + 1, allowed))
		last++;
	match->agrees = first <= ZERO_STEP && ZERO_STEP <= last;

	for (s64 step = 0; step < STEPS; step++) {
		/* Counts are ragged at the edge of the best offset's own range. */
		if (!fits(votes, step, allowed) ||
		    (step >= first - STAGE_SLACK_NS / STEP_NS &&
		     step <= last + STAGE_SLACK_NS / STEP_NS))
			continue;
		if (!match->ambiguous || llabs(offset_of(step)) < llabs(match->rival_ns))
			match->rival_ns = offset_of(step);
		match->ambiguous = true;
	}
}

/* A stage, and the index of the batch that it lies in */
struct placed_stage {
	size_t batch;
	struct span span;
};

static int by_batch(const void *a, const void *b)
{
	return ORDER(((const struct placed_stage *)a)->batch,
		     ((const struct placed_stage *)b)->batch);
}

/* Pairs each stage with its batch by @offset_ns, then compares their unshifted times. */
static void measure(struct stage_match *match, const struct spans *stages,
		    const struct spans *batches, s64 offset_ns)
{
	struct placed_stage *placed = xcalloc(stages->count, sizeof(*placed));
	struct figures starts = {}, ends = {};
	size_t count = 0;

	for (size_t i = 0; i < stages->count; i++) {
		struct span stage = stages->all[i];
		u64 middle = stage.from + (stage.to - stage.from) / 2 - offset_ns;
		size_t batch = spans_first_reaching(batches, middle);

		if (batch < batches->count && batches->all[batch].from <= middle)
			placed[count++] = (struct placed_stage){ batch, stage };
	}
	SORT(placed, count, by_batch);
	for (size_t i = 0; i < count;) {
		size_t batch = placed[i].batch;
		struct span filled = placed[i].span;

		for (; i < count && placed[i].batch == batch; i++) {
			filled.from = min_t(u64, filled.from, placed[i].span.from);
			filled.to = max_t(u64, filled.to, placed[i].span.to);
		}
		figures_add(&starts, filled.from - batches->all[batch].from);
		figures_add(&ends, filled.to - batches->all[batch].to);
	}
	match->found = count;
	match->start_ns = figures_spread(&starts).p50;
	match->end_ns = figures_spread(&ends).p50;
	free(placed);
}

/* The slack widens the best range on both sides, so its middle pairs short stages correctly. */
static s64 middle_of_best(const struct votes *votes, s64 best)
{
	s64 first = best, last = best;

	while (first && votes->inside[first - 1] == votes->inside[best])
		first--;
	while (last < STEPS - 1 && votes->inside[last + 1] == votes->inside[best])
		last++;
	return (first + last) / 2;
}

/* Knuth's MMIX generator. Each C library's rand() would pick other stages. */
static u32 next_random(u64 *state)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return *state >> 32;
}

/* @batches is merged and not empty. */
static void match_stages(struct stage_match *match, const struct spans *stages,
			 const struct spans *batches)
{
	struct votes *votes = xcalloc(1, sizeof(*votes));
	size_t count = stages->count;
	u64 seed = 1;
	s64 best;

	*match = (struct stage_match){ .compared = min_t(size_t, count, MOST_COMPARED) };
	/* An even stride could fall on the same stage of every frame. */
	for (size_t i = 0; i < match->compared; i++)
		cast_votes(votes,
			   stages->all[count > MOST_COMPARED ? next_random(&seed) % count : i],
			   batches);
	for (s64 step = 1; step < STEPS; step++) {
		votes->inside[step] += votes->inside[step - 1];
		votes->beyond[step] += votes->beyond[step - 1];
	}

	best = best_step(votes);
	if (best >= 0) {
		match->inside = votes->inside[best];
		weigh_rivals(match, votes, best);
		measure(match, stages, batches, offset_of(middle_of_best(votes, best)));
	}
	free(votes);
}

static void add_timed_batches(struct spans *batches, const struct context *context)
{
	for (size_t i = 0; i < context->count; i++)
		if (batch_timed(&context->batches[i]))
			spans_add(batches, context->batches[i].start, context->batches[i].end);
}

/* @own has the timed batches of @check's process, and @everyone's stand in if there are none. */
static void check_process(struct stage_check *check, const struct spans *stages, struct spans *own,
			  const struct spans *everyone)
{
	const struct spans *batches = own->count ? own : everyone;

	spans_merge(own);
	if (!own->count)
		check->process = NULL;
	check->stages = stages->count;
	check->comparable = batches->count && stages->count >= STAGE_LEAST;
	if (check->comparable)
		match_stages(&check->match, stages, batches);
}

static int by_pid(const void *a, const void *b)
{
	return ORDER((*(const struct context **)a)->key.pid,
		     (*(const struct context **)b)->key.pid);
}

void stages_check(struct stage_checks *checks, const struct timeline *timeline,
		  const struct context *const *contexts, size_t count,
		  const struct selection *selection)
{
	const struct stage *stage = timeline->stages;
	const struct context **owners;
	struct spans everyone = {};
	size_t owner = 0;

	*checks = (struct stage_checks){};
	if (!timeline->stage_count)
		return;
	owners = xcalloc(count, sizeof(*owners));
	for (size_t i = 0; i < count; i++) {
		owners[i] = contexts[i];
		add_timed_batches(&everyone, contexts[i]);
	}
	spans_merge(&everyone);
	SORT(owners, count, by_pid);

	/* The stages and the owners are both in order of pid, so one pass pairs them. */
	while (stage < timeline->stages + timeline->stage_count) {
		struct stage_check check = { .pid = stage->pid };
		struct spans stages = {}, own = {};

		for (; stage < timeline->stages + timeline->stage_count && stage->pid == check.pid;
		     stage++)
			if (selection_has(selection, stage->span.from))
				spans_add(&stages, stage->span.from, stage->span.to);
		for (; owner < count && owners[owner]->key.pid <= check.pid; owner++) {
			if (check.pid && owners[owner]->key.pid == check.pid) {
				add_timed_batches(&own, owners[owner]);
				check.process = owners[owner]->process;
			}
		}
		if (stages.count && (check.process || count == timeline->context_count)) {
			check_process(&check, &stages, &own, &everyone);
			checks->all = array_grow(checks->all, checks->count, sizeof(check));
			checks->all[checks->count++] = check;
		}
		free(stages.all);
		free(own.all);
	}
	free(everyone.all);
	free(owners);
}
