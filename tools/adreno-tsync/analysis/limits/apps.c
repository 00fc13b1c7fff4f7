// SPDX-License-Identifier: GPL-2.0
#include "analysis/limits/apps.h"
#include "analysis/limits/limit_words.h"

/* A run has a lap for each batch, and measuring more would double the cost of converting it. */
#define LONGEST_DRAWN_RUN 100000

static s32 pid_of(const struct drawing *drawing)
{
	return drawing->context->key.pid ?: drawing_main(drawing)->pid;
}

/* What the drawings of one app share: its pid, or else the queuing thread, or else nothing */
static u64 owner_of(const struct drawing *drawing)
{
	const struct context *context = drawing->context;
	u32 tid = context->count ? context->batches[context->count / 2].tid : 0;

	return (u32)pid_of(drawing) ?: tid ? 1ULL << 32 | tid : 2ULL << 32 | context->row;
}

/* Frames that were judged, or at least recorded, say the most about an app's pace. */
static int rank_of(const struct surface *surface)
{
	if (!surface->ends || !surface->frame_count)
		return 0;
	if (surface->unjudged == UNJUDGED_OFF_SCREEN)
		return 1;
	return 2 + (surface->ends != ENDS_PATTERN) + !!surface->judged;
}

static int by_claim(const struct drawing *a, const struct drawing *b)
{
	return ORDER(rank_of(drawing_main(b)), rank_of(drawing_main(a))) ?:
	       ORDER(b->context->gpu_ns, a->context->gpu_ns);
}

static void gather(struct app *app, const struct keyed *members, size_t count,
		   const struct selection *selection)
{
	const struct drawing *best = members->data;

	app->drawings = xcalloc(count, sizeof(*app->drawings));
	for (; app->drawing_count < count; members++) {
		const struct drawing *drawing = members->data;

		app->drawings[app->drawing_count++] = drawing;
		if (by_claim(drawing, best) < 0)
			best = drawing;
		for_each_in(batch, drawing->context->batches, drawing->context->count) {
			if (batch_skipped(batch) || !selection_has_batch(selection, batch))
				continue;
			app->gpu_ns += batch->active;
			app->batches++;
		}
	}
	app->pid = pid_of(best);
	app->context = best->context;
	app->surface = drawing_main(best);
	app->name = app->context->key.pid ? app->context->process : app->context->title;
}

static const struct phase *leading_phase(const struct phases *phases)
{
	const struct phase *leading = phases->all;
	size_t laps[LIMITS] = {};

	for_each_in(phase, phases->all, phases->count)
		laps[phase->standing.limit] += phase->laps.count;
	for_each_in(phase, phases->all, phases->count)
		if ((ORDER(laps[phase->standing.limit], laps[leading->standing.limit]) ?:
		     ORDER(phase->laps.count, leading->laps.count)) > 0)
			leading = phase;
	return leading;
}

/* What the app chooses is learned from the whole trace, before any part of it is judged. */
static void find_phases(struct app *app, const struct gpu_levels *levels,
			const struct selection *selection)
{
	size_t kept = 0;

	app->phases = phases_find(app->laps, levels);
	if (selection->partial || app->phases.count > 1) {
		phases_note_choices(&app->phases);
		free(app->phases.all);
		for_each_in(lap, app->laps.all, app->laps.count)
			if (selection_has(selection, lap->span.from))
				app->laps.all[kept++] = *lap;
		app->laps.count = kept;
		app->phases = phases_find(app->laps, levels);
	}
	app->leading = leading_phase(&app->phases);
}

static int by_importance(const void *first, const void *second)
{
	const struct app *a = first, *b = second;

	return ORDER(app_is_backstage(a), app_is_backstage(b)) ?: ORDER(b->gpu_ns, a->gpu_ns) ?:
	       ORDER(b->laps.count, a->laps.count) ?: ORDER(a->context->row, b->context->row);
}

void apps_find(struct apps *apps, const struct timeline *timeline, const struct pacing *pacing,
	       const struct selection *selection, bool phases_only)
{
	struct lap_evidence evidence = lap_evidence_gather(timeline, &pacing->display.rates);
	size_t count = pacing->drawings.count;
	struct keyed *members = xcalloc(count, sizeof(*members));

	*apps = (struct apps){ xcalloc(count, sizeof(*apps->all)), 0,
			       xcalloc(count, sizeof(*apps->by_row)) };
	for (size_t row = 0; row < count; row++) {
		const struct drawing *drawing = &pacing->drawings.all[row];

		members[row] = (struct keyed){ owner_of(drawing), drawing };
	}
	sort_keyed(members, count);
	for (size_t first = 0, end; first < count; first = end) {
		struct app *app = &apps->all[apps->count++];

		end = FIRST_FROM(members, count, members[first].key + 1);
		gather(app, members + first, end - first, selection);
		if (!phases_only || app->surface->ends || app->batches <= LONGEST_DRAWN_RUN)
			app->laps = laps_measure(&evidence, app->surface, app->drawings,
						 app->drawing_count);
		find_phases(app, &evidence.levels, selection);
		if (!phases_only && app->laps.kind != LAPS_FRAMES)
			app->gaps = gaps_charge(&evidence, app->drawings, app->drawing_count,
						selection);
		limit_words_add(app, timeline);
	}
	SORT(apps->all, apps->count, by_importance);
	for_each_in(app, apps->all, apps->count)
		for (size_t i = 0; i < app->drawing_count; i++)
			apps->by_row[app->drawings[i]->context->row] = app;
	free(members);
	lap_evidence_free(&evidence);
}

void apps_free(struct apps *apps)
{
	for_each_in(app, apps->all, apps->count) {
		for_each_in(phase, app->phases.all, app->phases.count)
			free(phase->sentence);
		free(app->phases.all);
		free(app->laps.all);
		free(app->gaps.all);
		free(app->drawings);
		free(app->sentence);
	}
	free(apps->all);
	free(apps->by_row);
}
