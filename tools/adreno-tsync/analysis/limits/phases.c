// SPDX-License-Identifier: GPL-2.0
/*
 * Laps are summed up in short blocks, and a new phase begins where the blocks differ from the phase
 * so far for long enough. Neighbours that turn out alike as wholes are then joined again.
 */
#include <math.h>

#include "analysis/frames/rhythm.h"
#include "analysis/limits/phases.h"

#define BLOCK_NS	(NSEC_PER_SEC / 2)
#define BLOCK_LAPS	8
#define EDGE_BLOCKS	(SHORTEST_PHASE_NS / BLOCK_NS)
/* A change that lasts for this many blocks is for good; a shorter one is a run of hitches. */
#define LASTING_BLOCKS	5
/* With more phases than this, only larger changes count, up to this many times the least. */
#define FEW_PHASES	16
#define COARSEST	8
/* Frame times that differ by this share are felt to. A scene's own load wanders by less. */
#define OTHER_TIME	0.15
/* An app on the edge of two limits flips between them by chance, on less of a change. */
#define OTHER_LIMIT	0.08
/* At one rate, work that changes by this share of the frame time changes the headroom that much. */
#define OTHER_WORK	0.25

/**
 * struct phase_search - one app's laps, in blocks
 * @laps: all of them
 * @coarseness: how many times the least change counts
 * @top_hz: the GPU's highest frequency, or 0
 * @blocks: each as if it were a phase
 */
struct phase_search {
	struct laps laps;
	double coarseness;
	double top_hz;
	struct phases blocks;
};

static struct phase phase_of(const struct phase_search *search, struct lap *first, struct lap *end)
{
	struct laps laps = search->laps;

	laps.all = first;
	laps.count = end - first;
	return (struct phase){ .laps = laps, .standing = standing_of(laps) };
}

static struct lap *end_of(const struct phase *phase)
{
	return phase->laps.all + phase->laps.count;
}

static void add_phase(struct phases *phases, struct phase phase)
{
	phases->all = array_grow(phases->all, phases->count, sizeof(phase));
	phases->all[phases->count++] = phase;
}

static void cut_blocks(struct phase_search *search)
{
	struct lap *first = search->laps.all, *end = first + search->laps.count;

	for (struct lap *lap = first; end - lap >= BLOCK_LAPS; lap++) {
		if (lap - first >= BLOCK_LAPS &&
		    elapsed(first->span.from, lap->span.from) >= BLOCK_NS) {
			add_phase(&search->blocks, phase_of(search, first, lap));
			first = lap;
		}
	}
	add_phase(&search->blocks, phase_of(search, first, end));
}

/* Whether one is more than @share above the other. False if either is unknown. */
static bool is_apart(double a, double b, double share)
{
	return a > (1 + share) * b || b > (1 + share) * a;
}

static bool caps_differ(const struct phase_search *search, const double *a, const double *b)
{
	/* The first event may only repeat a cap that was there before. */
	if (isnan(a[LAP_CAP] + b[LAP_CAP]) && isinf(search->top_hz))
		return !isnan(fmin(a[LAP_CAP], b[LAP_CAP])) &&
		       is_apart(a[LAP_GPU], b[LAP_GPU], OTHER_TIME);
	return is_apart(fmin(a[LAP_CAP], search->top_hz), fmin(b[LAP_CAP], search->top_hz),
			search->coarseness * (AT_CAP - 1));
}

/* Hitches move the mean alone, and a few missed refreshes can make the usual time jump alone. */
static bool times_differ(const struct standing *a, const struct standing *b, double share)
{
	return is_apart(a->usual[LAP_TIME], b->usual[LAP_TIME], share) &&
	       is_apart(a->mean_ns, b->mean_ns, share);
}

/* Whether either side's time differs by more than @ns. A governor changes no cycles. */
static bool sides_differ(const double *a, const double *b, double ns)
{
	return fabs(a[LAP_CPU] - b[LAP_CPU]) > ns ||
	       (fabs(a[LAP_GPU] - b[LAP_GPU]) > ns &&
		!about(a[LAP_CYCLES], b[LAP_CYCLES], SAME_RATE));
}

static bool differ(const struct phase_search *search, const struct standing *first,
		   const struct standing *second)
{
	const double *a = first->usual, *b = second->usual;

	if (is_apart(a[LAP_REFRESH], b[LAP_REFRESH], SAME_RATE) || caps_differ(search, a, b))
		return true;
	if (first->limit && second->limit && first->limit != second->limit &&
	    (is_apart(a[LAP_GPU], b[LAP_GPU], OTHER_LIMIT) ||
	     sides_differ(a, b, OTHER_LIMIT * a[LAP_TIME])))
		return true;
	if (first->limit == LIMIT_PACED && second->limit == LIMIT_PACED &&
	    is_apart(first->budget_ns, second->budget_ns, SAME_RATE) &&
	    times_differ(first, second, SAME_RATE))
		return true;
	return search->laps.kind != LAPS_RUN &&
	       (times_differ(first, second, search->coarseness * OTHER_TIME) ||
		sides_differ(a, b, search->coarseness * OTHER_WORK * a[LAP_TIME]));
}

/* Whether block @first differs from @so_far, and nearly all of the next few do, to the last */
static bool changes_for_good(const struct phase_search *search, const struct standing *so_far,
			     size_t first)
{
	const struct phase *blocks = search->blocks.all + first;
	size_t count = min_t(size_t, LASTING_BLOCKS, search->blocks.count - first), others = 0;

	if (count < EDGE_BLOCKS || !differ(search, so_far, &blocks->standing) ||
	    !differ(search, so_far, &blocks[count - 1].standing))
		return false;
	for (size_t i = 0; i < count; i++)
		others += differ(search, so_far, &blocks[i].standing);
	return others >= MOST * count;
}

/* How unlike two laps are. No one figure counts for more than 1, so a hitch decides nothing. */
static double distance(const struct phase_search *search, const double *a, const double *b,
		       double unit_ns)
{
	static const enum lap_figure figures[] = { LAP_TIME, LAP_GPU, LAP_CPU, LAP_REFRESH };
	double sum = caps_differ(search, a, b);

	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		sum += fmin(fmax(pow((a[figures[i]] - b[figures[i]]) / unit_ns, 2), 0), 1);
	return sum;
}

/* Moves the cut between @before and the next, by up to a second, to where the laps change. */
static void place_cut(const struct phase_search *search, struct phase *before)
{
	struct phase *after = before + 1;
	struct lap *first = after->laps.all, *best, *lap;
	u64 ns = first->span.from;
	double unit_ns = fmax(before->standing.usual[LAP_TIME], after->standing.usual[LAP_TIME]);
	double sum = 0, least = 0;

	while (first > before->laps.all + 1 && elapsed(first->span.from, ns) < SHORTEST_PHASE_NS)
		first--;
	for (best = lap = first;
	     lap + 1 < end_of(after) && elapsed(ns, lap->span.from) < SHORTEST_PHASE_NS; lap++) {
		sum += distance(search, lap->of, before->standing.usual, unit_ns) -
		       distance(search, lap->of, after->standing.usual, unit_ns);
		if (sum < least) {
			least = sum;
			best = lap + 1;
		}
	}
	*after = phase_of(search, best, end_of(after));
	*before = phase_of(search, before->laps.all, best);
}

static bool is_brief(const struct phase *phase)
{
	return elapsed(phase->laps.all->span.from, end_of(phase)[-1].span.to) < SHORTEST_PHASE_NS;
}

/* Adds @phase, or joins it to those before it while it is like them, or either is brief. */
static void add_or_join(const struct phase_search *search, struct phases *phases,
			struct phase phase)
{
	for (; phases->count; phases->count--) {
		const struct phase *last = &phases->all[phases->count - 1];

		if (differ(search, &last->standing, &phase.standing) && !is_brief(last) &&
		    !is_brief(&phase))
			break;
		phase = phase_of(search, last->laps.all, end_of(&phase));
	}
	phases->all[phases->count++] = phase;
}

static struct phases cut_phases(const struct phase_search *search)
{
	const struct phase *blocks = search->blocks.all;
	size_t count = search->blocks.count;
	struct phases phases = { xcalloc(count, sizeof(*phases.all)), 0 };

	for (size_t first = 0, end; first < count; first = end) {
		size_t summed = 0;
		struct phase so_far;

		end = min_t(size_t, first + (first ? LASTING_BLOCKS : EDGE_BLOCKS), count);
		for (; end < count; end++) {
			/* Summing up anew only when it has doubled keeps this linear. */
			if (end - first >= 2 * summed) {
				summed = end - first;
				so_far = phase_of(search, blocks[first].laps.all,
						  blocks[end].laps.all);
			}
			if (changes_for_good(search, &so_far.standing, end))
				break;
		}
		phases.all[phases.count++] =
			phase_of(search, blocks[first].laps.all, end_of(&blocks[end - 1]));
	}
	count = phases.count;
	for (size_t i = 0; i + 1 < count; i++)
		place_cut(search, &phases.all[i]);
	phases.count = 0;
	for (size_t i = 0; i < count; i++)
		add_or_join(search, &phases, phases.all[i]);
	return phases;
}

struct phases phases_find(struct laps laps, const struct gpu_levels *levels)
{
	struct phase_search search = { .laps = laps, .top_hz = levels->top_hz };
	struct phases phases = {};

	cut_blocks(&search);
	for (search.coarseness = 1;
	     search.coarseness <= COARSEST && (!phases.count || phases.count > FEW_PHASES);
	     search.coarseness *= 2) {
		free(phases.all);
		phases = cut_phases(&search);
	}
	for_each_in(phase, phases.all, phases.count) {
		struct lap *end = end_of(phase);

		phase->room = room_of(phase->laps, &phase->standing, levels);
		if (!laps.count)
			break;
		phase->span.from = phase->laps.all->span.from;
		phase->span.to = end < laps.all + laps.count ? end->span.from : end[-1].span.to;
	}
	free(search.blocks.all);
	return phases;
}

static bool shows_choice(const struct phase *paced, const struct phase *phase)
{
	return paced->standing.limit == LIMIT_PACED &&
	       !is_apart(paced->standing.usual[LAP_REFRESH], phase->standing.usual[LAP_REFRESH],
			 SAME_RATE);
}

void phases_note_choices(const struct phases *phases)
{
	for_each_in(phase, phases->all, phases->count) {
		const struct phase *nearest = NULL;

		/* The last by then, or else the first after */
		for_each_in(other, phases->all, phases->count)
			if (shows_choice(other, phase) && (other <= phase || !nearest))
				nearest = other;
		for_each_in(lap, phase->laps.all, phase->laps.count)
			if (nearest && isnan(lap->of[LAP_CHOSEN]))
				lap->of[LAP_CHOSEN] = nearest->standing.budget_ns;
	}
}
