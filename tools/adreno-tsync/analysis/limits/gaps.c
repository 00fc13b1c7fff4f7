// SPDX-License-Identifier: GPL-2.0
#include "analysis/limits/gaps.h"
#include "model/stints.h"

/* @charge is the key too, with the marker's stem for its name and no time. */
struct gap_sum {
	struct gap_charge charge;
	const char *name;
	u64 ns;
	UT_hash_handle hh;
};

static void charge(struct gap_sum **sums, enum doing doing, s32 tid,
		   const struct kept_point *marker, u64 ns)
{
	struct gap_charge key = { doing, tid, marker ? point_stem(marker) : NULL, 0 };
	struct gap_sum *sum;

	if (!ns)
		return;
	HASH_FIND(hh, *sums, &key, sizeof(key), sum);
	if (!sum) {
		sum = xcalloc(1, sizeof(*sum));
		*sum = (struct gap_sum){ .charge = key, .name = marker ? marker->text : NULL };
		HASH_ADD(hh, *sums, charge, sizeof(key), sum);
	}
	sum->ns += ns;
}

/* @next is the batch that ended @gap. */
static void charge_gap(struct gap_sum **sums, const struct lap_evidence *evidence, struct span gap,
		       const struct batch *next)
{
	const struct timeline *timeline = evidence->timeline;
	const struct thread *thread = threads_find(&timeline->threads, next->tid);
	u64 queued_ns = clamp_t(u64, batch_arrival(next), gap.from, gap.to);
	struct span rest = { gap.from, queued_ns }, queued = { queued_ns, gap.to }, piece;
	bool is_known = next->tid && scheduling_known_during(timeline, rest);
	u64 others_ns = lap_evidence_held_ns(evidence, queued);

	while (span_length(rest)) {
		const struct kept_point *marker = thread_take_marker(thread, &rest, &piece);

		for (int state = 0; is_known && state < THREAD_STATES; state++)
			charge(sums, state, next->tid, marker,
			       thread_time_in(thread, piece, state));
		if (!is_known)
			charge(sums, DOING_UNKNOWN, next->tid, marker, span_length(piece));
	}
	charge(sums, DOING_OTHERS, 0, NULL, others_ns);
	charge(sums, DOING_QUEUED, 0, NULL, elapsed(others_ns, span_length(queued)));
}

static int by_length(const struct gap_sum *a, const struct gap_sum *b)
{
	return ORDER(b->ns, a->ns);
}

struct gaps gaps_charge(const struct lap_evidence *evidence, const struct drawing *const *drawings,
			size_t count, const struct selection *selection)
{
	struct gap_sum *sums = NULL, *sum, *next;
	struct keyed *runs = NULL;
	struct gaps gaps = {};
	size_t run_count = 0;
	u64 end_ns = 0;

	for (size_t i = 0; i < count; i++) {
		for_each_in(batch, drawings[i]->context->batches, drawings[i]->context->count) {
			runs = array_grow(runs, run_count, sizeof(*runs));
			runs[run_count++] = (struct keyed){ batch->start, batch };
		}
	}
	sort_keyed(runs, run_count);
	for_each_in(run, runs, run_count) {
		const struct batch *batch = run->data;
		struct span gap = { end_ns, batch->start };

		if (batch_skipped(batch))
			continue;
		/* Nothing is known of the gaps beside a batch that has no place, or is missing. */
		end_ns = batch_class(batch->quality) == BATCH_UNTIMED ? 0 :
			 max_t(u64, end_ns, batch->end);
		if (!gap.from || !end_ns || !selection_has_batch(selection, batch) ||
		    spans_touch(&evidence->timeline->losses, gap.from, end_ns))
			continue;
		gaps.known_ns += elapsed(gap.from, end_ns);
		gaps.ns += span_length(gap);
		if (span_length(gap))
			charge_gap(&sums, evidence, gap, batch);
	}
	HASH_SORT(sums, by_length);
	gaps.all = xcalloc(HASH_COUNT(sums), sizeof(*gaps.all));
	HASH_ITER(hh, sums, sum, next) {
		gaps.all[gaps.count++] = (struct gap_charge){ sum->charge.doing, sum->charge.tid,
							      sum->name, sum->ns };
		HASH_DEL(sums, sum);
		free(sum);
	}
	free(runs);
	return gaps;
}
