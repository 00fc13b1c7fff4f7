// SPDX-License-Identifier: GPL-2.0
#include "analysis/frames/evidence.h"
#include "analysis/frames/rhythm.h"
#include "analysis/headline.h"
#include "util/text.h"
#include "util/units.h"

char *hitch_sentence(const struct hitch *hitch)
{
	if (hitch->parts)
		return xasprintf("%u refreshes missed steadily from %.3f to %.3f s: %s", hitch->missed,
				 to_seconds(hitch->span.from), to_seconds(hitch->span.to),
				 hitch->reasons->sentence);
	return xasprintf("%u refresh%s missed at %.3f s: %s", hitch->missed,
			 plural(hitch->missed, "es"), to_seconds(hitch->span.from),
			 hitch->reasons->sentence);
}

int hitch_by_length(const void *first, const void *second)
{
	const struct hitch *a = *(const struct hitch **)first, *b = *(const struct hitch **)second;

	return ORDER(b->missed, a->missed) ?: ORDER(b->frame_ns, a->frame_ns) ?:
	       ORDER(a->span.from, b->span.from);
}

/* A trace that lacks KGSL's report, or ends before it, shows a hang only by such batches. */
static bool never_finished(const struct summary *summary, const struct context *context)
{
	u32 excuses = ADRENO_TSYNC_Q_EVENTS_LOST | ADRENO_TSYNC_Q_RETIRE_LOST;

	/* A process that exits leaves such batches too. With power states, a reset would show. */
	if (summary->timeline->info->kgsl[KGSL_POWER])
		excuses |= ADRENO_TSYNC_Q_DETACHED;
	for (size_t i = 0; i < context->count; i++) {
		const struct batch *batch = &context->batches[i];

		if (batch->quality & ADRENO_TSYNC_Q_NEVER_RETIRED && !(batch->quality & excuses) &&
		    !batch_outlived_trace(batch, summary->timeline) &&
		    selection_has_batch(&summary->selection, batch))
			return true;
	}
	return false;
}

static void say_faults(char **text, const struct summary *summary)
{
	if (summary->fault_count) {
		sentence_extend(text, " %zu GPU fault%s.", summary->fault_count,
				plural(summary->fault_count, "s"));
		return;
	}
	for (size_t i = 0; i < summary->context_count && !*text; i++)
		if (never_finished(summary, summary->contexts[i].context))
			sentence_extend(text, " Work of %s never finished: %s.", summary->contexts[i].name,
					"it was abandoned, or the GPU hung");
}

static void say_hitches(char **text, const struct summary *summary)
{
	const struct context_summary *victim = NULL;
	char *worst;

	for_each_in(context, summary->contexts, summary->context_count)
		if (context->missed &&
		    (!victim || hitch_by_length(context->worst_hitches, victim->worst_hitches) < 0))
			victim = context;
	worst = hitch_sentence(*victim->worst_hitches);
	if (summary->hitches == 1 && victim->hitches->parts)
		sentence_extend(text, " In %s, %s.", victim->name, worst);
	else if (summary->hitches == 1)
		sentence_extend(text, " 1 hitch, in %s. %s.", victim->name, worst);
	else
		sentence_extend(text, " %llu hitches. The worst was in %s. %s.", summary->hitches,
				victim->name, worst);
	if (victim->hitch_period_ns)
		sentence_extend(text, " They come every %.2f s.", to_seconds(victim->hitch_period_ns));
	free(worst);
}

static bool is_app(const struct context_summary *context)
{
	return !surface_is_backstage(drawing_main(context->drawing));
}

/* A low rate that is kept is no hitch, but "no hitches" would pass for a clean bill. */
static void say_smooth(char **text, const struct context_summary *context)
{
	const struct phase *phase = context->app->leading;
	const struct standing *standing = &phase->standing;
	double display_hz = NSEC_PER_SEC / standing->usual[LAP_REFRESH];
	bool is_slow = phase->room.hz < (1 - SAME_RATE) * display_hz;

	if (is_slow && (limit_binds(standing->limit) || standing->judders))
		sentence_extend(text, " %s %s, at %.0f Hz on a display of %.0f. Beyond that, no hitch in its %llu frames",
				context->name, standing->judders ? "judders" : "is steadily too slow",
				phase->room.hz, display_hz, context->judged);
	else if (is_slow)
		sentence_extend(text, " No hitches in %llu frames of %s, which draws at %.0f Hz on a display of %.0f",
				context->judged, context->name, phase->room.hz, display_hz);
	else
		sentence_extend(text, " No hitches in %llu frame%s of %s", context->judged,
				plural(context->judged, "s"), context->name);
}

/* It speaks of the app with the most judged frames, and of the busiest if that has none. */
static void say_no_hitches(char **text, const struct summary *summary)
{
	const struct context_summary *app = NULL, *busiest = NULL;
	const struct surface *surface;
	size_t others = 0;

	for_each_in(context, summary->contexts, summary->context_count) {
		if (!is_app(context) && summary->context_count > 1)
			continue;
		busiest = busiest ?: context;
		others += app && context->judged;
		if (context->judged > (app ? app->judged : 0))
			app = context;
	}
	busiest = busiest ?: summary->contexts;
	if (app) {
		say_smooth(text, app);
		if (others)
			sentence_extend(text, ", nor in %zu other%s", others, plural(others, "s"));
		sentence_extend(text, ".");
	}
	if (busiest->judged || (app && app->context->key.pid == busiest->context->key.pid))
		return;
	surface = drawing_main(busiest->drawing);
	sentence_extend(text, " No hitches could be looked for in %s: %s.", busiest->name,
			unjudged_names[surface->unjudged ?: UNJUDGED_TOO_FEW].phrase);
}

/* The longest that is not known to be a rest, if its app was in a marker or draws steadily */
static void say_pause(char **text, const struct summary *summary)
{
	const struct context_summary *owner = NULL;
	const struct pause *longest = NULL;
	char *why;

	for_each_in(context, summary->contexts, summary->context_count) {
		for (size_t i = 0; is_app(context) && i < context->drawing->pause_count; i++) {
			const struct pause *pause = &context->drawing->pauses[i];

			if (!pause->is_rest && (pause->surface->hz || pause->marker) &&
			    (!longest || span_length(pause->span) > span_length(longest->span))) {
				longest = pause;
				owner = context;
			}
		}
	}
	if (!owner)
		return;
	why = pause_why(longest);
	sentence_extend(text, " A pause: %s drew nothing for %.1f s from %.3f s; %s.", owner->name,
			to_seconds(span_length(longest->span)), to_seconds(longest->span.from),
			why);
	free(why);
}

static void say_doubts(char **text, const struct summary *summary)
{
	bool has_owners = false;
	u64 gaps = 0;

	for (size_t i = 0; i < summary->context_count; i++) {
		const struct context *context = summary->contexts[i].context;

		gaps += drawing_main(summary->contexts[i].drawing)->untold_gaps;
		has_owners |= context->count && context->key.pid;
	}
	if (!summary->doubted && !gaps)
		return;
	sentence_extend(text, " Batches alone cannot tell whether ");
	if (summary->doubted)
		sentence_extend(text, "%llu of those %s seen%s", summary->doubted,
				summary->doubted == 1 ? "was" : "were", gaps ? ", nor whether " : "");
	if (gaps)
		sentence_extend(text, "%llu gap%s, taken for a rest, %s a stall", gaps, plural(gaps, "s"),
				gaps == 1 ? "was" : "were each");
	sentence_extend(text, ": record the app's markers of when it presents%s.", has_owners ? "" :
			", and adreno_cmdbatch_queued to tie its batches to them");
}

char *headline_make(const struct summary *summary)
{
	char *text = NULL;

	say_faults(&text, summary);
	if (summary->hitches)
		say_hitches(&text, summary);
	else if (!text && summary->context_count)
		say_no_hitches(&text, summary);
	else if (!text)
		return xasprintf("No hitches could be looked for: the trace has no frames.");
	say_doubts(&text, summary);
	say_pause(&text, summary);
	/* Each sentence has a space before it. */
	return memmove(text, text + 1, strlen(text));
}
