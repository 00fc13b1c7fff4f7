// SPDX-License-Identifier: GPL-2.0
/* How far the rest of the report can be believed, and why */
#include "report/sections.h"
#include "util/words.h"

/* A batch that was submitted this near the end was merely unfinished, not stuck. */
#define UNFINISHED_NS NSEC_PER_SEC

static const struct word flag_meanings[] = {
	{ ADRENO_TSYNC_Q_UNRELIABLE, "the device's ticks could not be believed at the time" },
	{ ADRENO_TSYNC_Q_IMPLAUSIBLE, "the ticks break the order submit, start, end, retired" },
	{ ADRENO_TSYNC_Q_DISJOINT, "the counter stepped, or may have, in flight" },
	{ ADRENO_TSYNC_Q_UNLOCKED, "too few clock samples for a useful error bound" },
	{ ADRENO_TSYNC_Q_NEVER_RETIRED, "submitted, but no retired event came" },
	{ ADRENO_TSYNC_Q_CUT_SHORT, "given up on early, and may have retired since" },
	{ ADRENO_TSYNC_Q_DETACHED, "the context went away first" },
	{ ADRENO_TSYNC_Q_FAULTED, "KGSL blamed a fault on it, or applied a recovery" },
	{ ADRENO_TSYNC_Q_REPLAYED, "submitted again; the times are those of the last run" },
	{ ADRENO_TSYNC_Q_EVENTS_LOST, "events were lost in flight" },
	{ ADRENO_TSYNC_Q_NO_SUBMIT, "retired with no submitted event" },
	{ ADRENO_TSYNC_Q_CLAMPED, "moved to keep cause before effect; the bound allows for it" },
};

static const struct word reason_meanings[] = {
	{ ADRENO_TSYNC_REASON_NO_SAMPLES, "no event gave a reading of the GPU's counter" },
	{ ADRENO_TSYNC_REASON_FEW_SAMPLES, "it had few samples since the counter last stepped" },
	{ ADRENO_TSYNC_REASON_RATE_UNKNOWN, "the counter's frequency was not yet confirmed" },
	{ ADRENO_TSYNC_REASON_START_BEFORE_SUBMIT, "batches start before they were submitted" },
	{ ADRENO_TSYNC_REASON_END_BEFORE_START, "batches end before they start" },
	{ ADRENO_TSYNC_REASON_END_AFTER_RETIRED, "batches end after KGSL saw them finish" },
	{ ADRENO_TSYNC_REASON_END_LONG_BEFORE_RETIRED, "batches end long before KGSL sees it" },
	{ ADRENO_TSYNC_REASON_SAMPLES_SCATTERED, "the counter's readings fit no steady clock" },
	{}
};

static const struct word where_meanings[] = {
	{ ADRENO_TSYNC_LOST_QUEUE, "KGSL's events outran the module" },
	{ ADRENO_TSYNC_LOST_READER, "the recorder fell behind the module's ring" },
	{ ADRENO_TSYNC_LOST_BLIND, "a CPU was briefly unwatched, as after a resume" },
	{ ADRENO_TSYNC_LOST_DETACHED, "the module was detached from KGSL" },
	{ ADRENO_TSYNC_LOST_TRACE, "the trace buffer overflowed" },
	{}
};

static const struct word source_meanings[] = {
	{ ADRENO_TSYNC_SOURCE_SUBMITTED, "submitted events" },
	{ ADRENO_TSYNC_SOURCE_SYNC, "sync events" },
	{ ADRENO_TSYNC_SOURCE_DIRECT, "direct reads" },
	{}
};

/**
 * struct census - the batches, by how much is known of them
 * @errors: the bound of each timed one
 * @doubtful: with times that are only a best effort
 * @untimed: with none
 * @without_ticks: untimed with no other flag to say why
 * @unfinished: in flight at the end; not among @untimed
 * @skipped: never meant for the GPU
 * @flagged: for each of flag_meanings
 * @flags: all that were seen
 */
struct census {
	struct figures errors;
	u64 doubtful;
	u64 untimed;
	u64 without_ticks;
	u64 unfinished;
	u64 skipped;
	u64 flagged[ARRAY_SIZE(flag_meanings)];
	u32 flags;
};

static void count_batch(struct census *census, const struct batch *batch, u64 end_ns)
{
	if (batch_skipped(batch)) {
		census->skipped++;
		return;
	}
	if (batch->quality & ADRENO_TSYNC_Q_CUT_SHORT && !batch_timed(batch) &&
	    elapsed(batch->start, end_ns) < UNFINISHED_NS) {
		census->unfinished++;
		return;
	}

	if (batch_timed(batch))
		figures_add(&census->errors, batch->error);
	else if (batch->quality & ADRENO_TSYNC_Q_NO_GPU_TIME)
		census->untimed++;
	else
		census->doubtful++;
	census->without_ticks += batch->quality == ADRENO_TSYNC_Q_NO_GPU_TIME;
	census->flags |= batch->quality;
	for (size_t i = 0; batch->quality && i < ARRAY_SIZE(flag_meanings); i++)
		census->flagged[i] += !!(batch->quality & flag_meanings[i].value);
}

static void say_headline(const struct page *page, const struct timeline *timeline,
			 const struct census *census)
{
	u64 timed = census->errors.count, all = timed + census->doubtful + census->untimed;

	if (timeline->condemned_for || census->flags & ADRENO_TSYNC_Q_UNRELIABLE)
		page_say(page, STYLE_BAD_NEWS, "Verdict: unreliable");
	else if (!timed)
		page_say(page, STYLE_BAD_NEWS, "Verdict: untimed");
	else if (timed < all || timeline->totals.holes || timeline->info->cut_short ||
		 timeline->info->unrecorded)
		page_say(page, STYLE_MIXED_NEWS, "Verdict: incomplete");
	else
		page_say(page, STYLE_GOOD_NEWS, "Verdict: trusted");

	page_say(page, STYLE_ITEM, "Timed: %llu of %llu batch%s.", timed, all, plural(all, "es"));
	if (timed < all)
		page_say(page, STYLE_ITEM, "Left out of every figure: %llu doubtful, %llu untimed.",
			 census->doubtful, census->untimed);
}

static void say_damage(const struct page *page, const struct timeline *timeline)
{
	for (u32 reason = 0; reason < 32; reason++)
		if (timeline->condemned_for >> reason & 1)
			page_say(page, STYLE_ITEM,
				 "The device failed a check (%s): %s. Treat even the timed batches with care.",
				 word_for(reason_words, reason), word_for(reason_meanings, reason));
	if (timeline->info->no_ticks)
		page_say(page, STYLE_ITEM, "This driver's events carry no GPU ticks.");
	if (timeline->info->cut_short)
		page_say(page, STYLE_ITEM, "The file is cut short.");
	if (timeline->info->unrecorded)
		page_say(page, STYLE_ITEM,
			 "KGSL retired %llu more batches than the module recorded; try --from-kgsl.",
			 timeline->info->unrecorded);
}

static void say_losses(const struct page *page, const struct timeline *timeline)
{
	const struct tsync_stats *stats = &timeline->totals.stats;
	u64 holes = timeline->totals.holes;

	page_say(page, STYLE_ITEM, "The trace has %llu hole%s, so totals may be too low.", holes,
		 plural(holes, "s"));
	for (u32 where = 0; where < 32; where++)
		if (timeline->lost_where >> where & 1)
			page_say(page, STYLE_ITEM, "Hole (%s): %s.", word_for(where_words, where),
				 word_for(where_meanings, where));
	if (stats->lost_events || stats->lost_batches)
		page_say(page, STYLE_ITEM, "Lost: at least %llu event%s and %llu batch%s.",
			 stats->lost_events, plural(stats->lost_events, "s"), stats->lost_batches,
			 plural(stats->lost_batches, "es"));
}

static void say_flags(const struct page *page, const struct census *census)
{
	for (size_t i = 0; i < ARRAY_SIZE(flag_meanings); i++)
		if (census->flagged[i])
			page_say(page, STYLE_ITEM, "%llu %s: %s.", census->flagged[i],
				 word_for(quality_words, flag_meanings[i].value),
				 flag_meanings[i].name);
	if (census->without_ticks)
		page_say(page, STYLE_ITEM, "%llu no_gpu_time: KGSL gave no start or end ticks.",
			 census->without_ticks);
	if (census->unfinished)
		page_say(page, STYLE_ITEM, "Not counted: %llu still in flight at the end.",
			 census->unfinished);
	if (census->skipped)
		page_say(page, STYLE_ITEM, "Not counted: %llu that KGSL retired without running.",
			 census->skipped);
}

static void say_clock(const struct page *page, const struct timeline *timeline)
{
	const struct adreno_tsync_clock *clock = &timeline->totals.clock;
	size_t steps = timeline->epochs.count;

	if (!timeline->totals.has_clock) {
		page_say(page, STYLE_ITEM,
			 "The trace has no adreno_tsync_clock event, so only the batches' own flags were judged.");
		return;
	}
	if (clock->state == ADRENO_TSYNC_STATE_LOCKED)
		page_say(page, STYLE_ITEM,
			 "The clock ended locked, on %s, taking the rate as %.6g MHz %+.2f ppm.",
			 word_for(source_meanings, clock->source), clock->nominal_hz / 1e6,
			 clock->rate_ppb / 1e3);
	else
		page_say(page, STYLE_ITEM, "The clock ended %s (%s): %s.",
			 word_for(state_words, clock->state), word_for(reason_words, clock->reason),
			 word_for(reason_meanings, clock->reason));
	if (steps)
		page_say(page, STYLE_ITEM, "The counter stepped %zu time%s and was fitted afresh.",
			 steps, plural(steps, "s"));
}

void section_verdict(const struct page *page, const struct timeline *timeline)
{
	struct census census = {};

	for (size_t row = 0; row < timeline->context_count; row++)
		for (size_t i = 0; i < timeline->contexts[row]->count; i++)
			count_batch(&census, &timeline->contexts[row]->batches[i],
				    timeline->extent.to);

	say_headline(page, timeline, &census);
	say_damage(page, timeline);
	if (timeline->totals.holes)
		say_losses(page, timeline);
	say_flags(page, &census);
	if (census.errors.count)
		page_say(page, STYLE_ITEM,
			 "Error bound: median %.1f us, p99 %.1f us, worst %.1f us.",
			 to_us(figures_percentile(&census.errors, 50)),
			 to_us(figures_percentile(&census.errors, 99)),
			 to_us(figures_percentile(&census.errors, 100)));
	say_clock(page, timeline);
	figures_clear(&census.errors);
}
