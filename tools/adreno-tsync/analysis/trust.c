// SPDX-License-Identifier: GPL-2.0
#include "analysis/trust.h"
#include "formats/words.h"
#include "util/text.h"
#include "util/units.h"

const char *const verdict_names[VERDICTS] = { "trusted", "incomplete", "untimed", "unreliable" };

/* A batch is counted under the first of its flags here, so causes come before their effects. */
static const struct word flag_meanings[] = {
	{ ADRENO_TSYNC_Q_UNRELIABLE, "the device's ticks could not be believed at the time" },
	{ ADRENO_TSYNC_Q_IMPLAUSIBLE, "the ticks break the order submit, start, end, retired" },
	{ ADRENO_TSYNC_Q_DISJOINT, "the counter stepped, or may have, in flight" },
	{ ADRENO_TSYNC_Q_NEAR_SUSPEND, "the trace does not say which side of a suspend it ran on" },
	{ ADRENO_TSYNC_Q_TICKS_DOUBTED, "its ticks may be another batch's, or the device's unsound" },
	{ ADRENO_TSYNC_Q_RATE_UNKNOWN, "the counter's frequency was in doubt" },
	{ ADRENO_TSYNC_Q_SAMPLES_DISAGREE, "a sample near it was stalled, or the counter stepped" },
	{ ADRENO_TSYNC_Q_LATE_RETIRE, "retired unusually late, with no sample to rule out a step" },
	{ ADRENO_TSYNC_Q_FEW_SAMPLES, "too few clock samples to rule out that all were late" },
	{ ADRENO_TSYNC_Q_FAR_SAMPLE, "the clocks may have drifted since the nearest sample" },
	{ ADRENO_TSYNC_Q_RETIRE_LOST, "its retired event was overwritten, or otherwise lost" },
	{ ADRENO_TSYNC_Q_FAULTED, "KGSL blamed a fault on it" },
	{ ADRENO_TSYNC_Q_DETACHED, "the context went away before it retired" },
	{ ADRENO_TSYNC_Q_NEVER_RETIRED, "submitted, but no retired event came" },
	{ ADRENO_TSYNC_Q_CUT_SHORT, "given up on early, and may have retired since" },
	{ ADRENO_TSYNC_Q_UNLOCKED, "the error bound is too wide to be of use" },
	{ ADRENO_TSYNC_Q_EVENTS_LOST, "events were lost in flight" },
	{ ADRENO_TSYNC_Q_REPLAYED, "submitted again; the times are those of the last run" },
	{ ADRENO_TSYNC_Q_NO_SUBMIT, "retired with no submitted event" },
	{ ADRENO_TSYNC_Q_CLAMPED, "moved to keep cause before effect; the bound allows for it" },
	{ ADRENO_TSYNC_Q_NO_GPU_TIME, "KGSL gave no start or end ticks" },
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

static const struct word source_meanings[] = {
	{ ADRENO_TSYNC_SOURCE_SUBMITTED, "submitted events" },
	{ ADRENO_TSYNC_SOURCE_SYNC, "sync events" },
	{ ADRENO_TSYNC_SOURCE_DIRECT, "direct reads" },
	{}
};

/**
 * struct evidence - what a verdict rests on, beside the tally of batches
 * @timeline: the trace
 * @errors: the bound of each timed batch
 * @flagged: for each of flag_meanings and each class, the batches that are counted under it
 * @unfinished: untimed batches that were in flight when the trace ended
 * @overdue: the earliest that had by then been in flight for too long, or NULL
 * @overdue_in: its context
 * @unreliable: the device failed a check
 */
struct evidence {
	const struct timeline *timeline;
	struct figures errors;
	u64 flagged[ARRAY_SIZE(flag_meanings)][BATCH_SKIPPED];
	u64 unfinished;
	const struct batch *overdue;
	const struct context *overdue_in;
	bool unreliable;
};

static u64 end_of(const struct timeline *timeline)
{
	return max_t(u64, timeline->extent.to, timeline->totals.recorded.to);
}

static bool is_unfinished(const struct batch *batch)
{
	return batch_class(batch->quality) == BATCH_UNTIMED &&
	       batch->quality & ADRENO_TSYNC_Q_CUT_SHORT &&
	       !(batch->quality & ADRENO_TSYNC_Q_FAULTED);
}

bool batch_outlived_trace(const struct batch *batch, const struct timeline *timeline)
{
	return is_unfinished(batch) &&
	       (elapsed(batch->start, end_of(timeline)) < OVERDUE_NS ||
		spans_touch(&timeline->losses, batch->start, batch->start + OVERDUE_NS));
}

static void weigh_batch(struct evidence *evidence, const struct context *context,
			const struct batch *batch)
{
	enum batch_class class = batch_class(batch->quality);

	if (class == BATCH_SKIPPED)
		return;
	if (batch_outlived_trace(batch, evidence->timeline)) {
		evidence->unfinished++;
		return;
	}
	if (is_unfinished(batch) && batch->quality & ADRENO_TSYNC_Q_NEVER_RETIRED &&
	    !(batch->quality & ADRENO_TSYNC_Q_EVENTS_LOST) &&
	    (!evidence->overdue || batch->start < evidence->overdue->start)) {
		evidence->overdue = batch;
		evidence->overdue_in = context;
	}
	if (class == BATCH_TIMED)
		figures_add(&evidence->errors, batch->error);
	evidence->unreliable |= !!(batch->quality & ADRENO_TSYNC_Q_UNRELIABLE);
	for (size_t i = 0; batch->quality && i < ARRAY_SIZE(flag_meanings); i++) {
		if (batch->quality & flag_meanings[i].value) {
			evidence->flagged[i][class]++;
			return;
		}
	}
}

/* The batches that should have had a time, and have none that can be used */
static u64 count_failed(const struct trust *trust, const struct evidence *evidence)
{
	const struct tally *batches = &trust->batches;

	return batches->total - batches->timed - batches->skipped - evidence->unfinished;
}

static enum verdict decide(const struct trust *trust, const struct evidence *evidence)
{
	const struct input_info *info = evidence->timeline->info;

	if (evidence->unreliable)
		return VERDICT_UNRELIABLE;
	if (!trust->batches.timed)
		return VERDICT_UNTIMED;
	if (count_failed(trust, evidence) || trust->losses.count || info->cut_short)
		return VERDICT_INCOMPLETE;
	return VERDICT_TRUSTED;
}

static char *explain_incomplete(const struct trust *trust, const struct evidence *evidence)
{
	const struct input_info *info = evidence->timeline->info;
	u64 failed = count_failed(trust, evidence);
	const char *joint = "";
	char *text = xasprintf("The times that are given hold, but ");

	if (failed) {
		sentence_extend(&text, "%llu batch%s no usable time", failed,
				failed == 1 ? " has" : "es have");
		joint = " and ";
	}
	if (trust->losses.count) {
		sentence_extend(&text, "%ssome of the recording was lost", joint);
		joint = " and ";
	}
	if (info->cut_short)
		sentence_extend(&text, "%sthe file ends early", joint);
	sentence_extend(&text, ", so totals may be too low and a hitch may be missing.");
	return text;
}

static char *explain(const struct trust *trust, const struct evidence *evidence)
{
	switch (trust->verdict) {
	case VERDICT_TRUSTED:
		return xasprintf("Every batch that ran to its end is timed to within %.1f us, %s",
				 to_us(trust->errors.worst), "and nothing shows a loss of data.");
	case VERDICT_INCOMPLETE:
		return explain_incomplete(trust, evidence);
	case VERDICT_UNTIMED:
		if (trust->frames_only)
			return xasprintf("%s %s %s", "The trace has none of KGSL's batches, so frames are judged by Android's own records.",
					 "A frame's GPU work is known only by when it ended.",
					 "With root, KGSL's events or the module add GPU time, waits, preemption and hangs.");
		if (evidence->timeline->info->has_intervals &&
		    !evidence->timeline->info->has_batches)
			return xasprintf("The trace has hardware counters, and none of KGSL's batches.");
		if (!trust->batches.total)
			return xasprintf("The trace has no batches: was the GPU idle?");
		return xasprintf("No batch could be placed in time. %s",
				 "GPU time is still given where a batch's duration is known.");
	default:
		return xasprintf("The device's ticks failed a check, %s",
				 "so even the times that are given may be wrong.");
	}
}

static void find_damage(struct sentences *findings, const struct timeline *timeline)
{
	for (u32 reason = 0; reason < 32; reason++)
		if (timeline->condemned_for >> reason & 1)
			sentences_add(findings, "The device failed a check (%s): %s.",
				      word_for(reason_words, reason),
				      word_for(reason_meanings, reason));
	if (timeline->info->no_ticks)
		sentences_add(findings, "This driver's events carry no GPU ticks.");
	if (timeline->info->cut_short)
		sentences_add(findings, "The file is cut short. %s %.3f s is missing: %s.",
			      "Whatever was recorded after", to_seconds(end_of(timeline)),
			      "copy it again, or let the recording finish");
}

static void find_losses(struct trust *trust)
{
	u64 holes = 0, events = 0, batches = 0;

	for (size_t i = 0; i < trust->losses.count; i++) {
		holes += trust->losses.all[i].holes;
		events += trust->losses.all[i].events;
		batches += trust->losses.all[i].batches;
	}
	if (holes)
		sentences_add(&trust->findings, "The trace has %llu hole%s, where data was lost.",
			      holes, plural(holes, "s"));
	for (size_t i = 0; i < trust->losses.count; i++) {
		char *sentence = loss_sentence(&trust->losses.all[i]);

		sentences_add(&trust->findings, "%s", sentence);
		free(sentence);
	}
	if (events && batches)
		sentences_add(&trust->findings, "Lost: at least %llu event%s and %llu batch%s.",
			      events, plural(events, "s"), batches, plural(batches, "es"));
	else if (events || batches)
		sentences_add(&trust->findings, "Lost: at least %llu %s%s.", events ?: batches,
			      events ? "event" : "batch", plural(events ?: batches, events ? "s" : "es"));
}

static void find_overdue(struct sentences *findings, const struct evidence *evidence)
{
	const struct batch *batch = evidence->overdue;

	if (batch)
		sentences_add(findings,
			      "Batch %u of %s, submitted at %.3f s, had not retired when the recording ended %.1f s later: %s.",
			      batch->timestamp, evidence->overdue_in->title,
			      to_seconds(batch->start),
			      to_seconds(end_of(evidence->timeline) - batch->start),
			      "the GPU hung, or its events stopped. Record for longer to see which");
}

static void find_flagged(struct trust *trust, const struct evidence *evidence)
{
	static const char *const classes[] = {
		[BATCH_TIMED] = "still timed", [BATCH_DOUBTFUL] = "doubtful",
		[BATCH_UNTIMED] = "untimed",
	};

	for (int class = BATCH_UNTIMED; class >= BATCH_TIMED; class--)
		for (size_t i = 0; i < ARRAY_SIZE(flag_meanings); i++)
			if (evidence->flagged[i][class])
				sentences_add(&trust->findings, "%llu %s: %s (%s).",
					      evidence->flagged[i][class],
					      word_for(quality_words, flag_meanings[i].value),
					      flag_meanings[i].name, classes[class]);
	if (evidence->unfinished)
		sentences_add(&trust->findings,
			      "%llu still in flight at the end (untimed, which is normal).",
			      evidence->unfinished);
	if (trust->batches.skipped)
		sentences_add(&trust->findings,
			      "%llu that KGSL retired without running (untimed, which is normal).",
			      trust->batches.skipped);
}

static void describe_clock(struct trust *trust, const struct timeline *timeline)
{
	const struct adreno_tsync_clock *clock = &timeline->totals.clock;
	struct sentences *lines = &trust->clock;
	size_t steps = timeline->epochs.count;

	if (trust->errors.count)
		sentences_add(lines, "Error bound: median %.1f us, p99 %.1f us, worst %.1f us.",
			      to_us(trust->errors.p50), to_us(trust->errors.p99),
			      to_us(trust->errors.worst));
	if (!timeline->totals.has_clock) {
		sentences_add(lines,
			      "The trace has no adreno_tsync_clock event, so only the batches' own flags were judged.");
		return;
	}
	if (clock->bracket_ns)
		sentences_add(lines,
			      "Proved bracket: %.1f us. The order of events alone ties the two clocks that closely.",
			      to_us(clock->bracket_ns));
	if (clock->state == ADRENO_TSYNC_STATE_LOCKED)
		sentences_add(lines,
			      "The clock ended locked, on %s, taking the rate as %.6g MHz %+.2f ppm.",
			      word_for(source_meanings, clock->source), clock->nominal_hz / 1e6,
			      clock->rate_ppb / 1e3);
	else
		sentences_add(lines, "The clock ended %s (%s): %s.",
			      word_for(state_words, clock->state),
			      word_for(reason_words, clock->reason),
			      word_for(reason_meanings, clock->reason));
	if (steps)
		sentences_add(lines, "The counter stepped %zu time%s and was fitted afresh.", steps,
			      plural(steps, "s"));
}

void trust_judge(struct trust *trust, const struct timeline *timeline,
		 const struct context *const *contexts, size_t count,
		 const struct selection *selection)
{
	struct evidence evidence = {
		.timeline = timeline,
		.unreliable = timeline->condemned_for,
	};

	*trust = (struct trust){};
	losses_find(&trust->losses, timeline, selection);
	for (size_t row = 0; row < count; row++) {
		for (size_t i = 0; i < contexts[row]->count; i++) {
			const struct batch *batch = &contexts[row]->batches[i];

			if (!selection_has_batch(selection, batch))
				continue;
			tally_add(&trust->batches, batch->quality);
			weigh_batch(&evidence, contexts[row], batch);
		}
	}
	trust->frames_only = count && !timeline->context_count;
	trust->errors = figures_spread(&evidence.errors);
	trust->verdict = decide(trust, &evidence);
	trust->sentence = explain(trust, &evidence);
	if (timeline->totals.clock.floor == ADRENO_TSYNC_FLOOR_ASSUMED && trust->batches.timed)
		sentence_extend(&trust->sentence, " The bound is assumed: %s",
				"it takes KGSL's queued and sync events to prove it.");
	find_damage(&trust->findings, timeline);
	find_losses(trust);
	find_overdue(&trust->findings, &evidence);
	find_flagged(trust, &evidence);
	if (!trust->frames_only)
		describe_clock(trust, timeline);
}

void trust_free(struct trust *trust)
{
	free(trust->sentence);
	losses_free(&trust->losses);
	sentences_free(&trust->findings);
	sentences_free(&trust->clock);
}
