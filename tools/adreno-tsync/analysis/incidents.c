// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/headline.h"
#include "analysis/incidents.h"
#include "model/gpu_clock.h"
#include "model/holders.h"
#include "util/text.h"
#include "util/units.h"

/* In refreshes or milliseconds. KGSL resets a GPU long before. */
#define LARGEST_LEAST 100000

/* One call of incidents_find(): its arguments, and what it has found */
struct hunt {
	const struct timeline *timeline;
	const struct pacing *pacing;
	const struct rule *rule;
	const char *process;
	struct incidents found;
};

/**
 * struct rule_kind - one word of --on
 * @word: which
 * @takes: what may follow it, after an equals sign
 * @find: adds each incident
 */
struct rule_kind {
	const char *word;
	enum { TAKES_NOTHING, TAKES_REFRESHES, TAKES_MS, TAKES_NAME } takes;
	void (*find)(struct hunt *hunt);
};

/* Takes over its sentence. */
static void add(struct hunt *hunt, struct incident incident)
{
	struct incidents *found = &hunt->found;

	found->all = array_grow(found->all, found->count, sizeof(incident));
	found->all[found->count++] = incident;
}

static bool wants(const struct hunt *hunt, s32 pid)
{
	return timeline_process_is(hunt->timeline, pid, hunt->process);
}

/* The report calls so long a gap a pause. It was a freeze if the app was stuck in a marker. */
static void add_freeze(struct hunt *hunt, const struct drawing *drawing,
		       const struct pause *pause)
{
	const struct surface *surface = pause->surface;
	struct span span = { pause->span.from,
			     min_t(u64, pause->span.to, pause->span.from + LONGEST_FREEZE_NS) };
	double refreshes = span_length(span) / (double)drawing->frames->refresh_ns;

	if (pause->is_rest || !pause->marker || !surface->judged ||
	    surface->wanted == WANTED_WHILE_BUSY || refreshes < hunt->rule->least)
		return;
	add(hunt, (struct incident){
		span, drawing->context->key.pid, refreshes, .is_judged = true,
		.sentence = xasprintf("%s drew nothing for %.1f s from %.3f s: it was in %s",
				      drawing->context->title, to_seconds(span_length(pause->span)),
				      to_seconds(span.from), pause->marker) });
}

static void add_hitch(struct hunt *hunt, const struct context *context,
		      const struct hitch *hitch)
{
	char *sentence;

	if (hitch->missed < hunt->rule->least)
		return;
	sentence = hitch_sentence(hitch);
	add(hunt, (struct incident){
		hitch->span, context->key.pid, hitch->missed, .is_judged = true, .hitch = hitch,
		.sentence = xasprintf("in %s, %s (%s)%s", context->title, sentence,
				      cause_table[hitch->reasons->cause].name,
				      hitch->doubt ? ", though batches alone cannot tell" : "") });
	free(sentence);
}

/* A drawing has each late frame by itself, also of a steady slowness. */
static void find_hitches(struct hunt *hunt)
{
	const struct drawings *drawings = &hunt->pacing->drawings;

	for_each_in(drawing, drawings->all, drawings->count) {
		if (!wants(hunt, drawing->context->key.pid))
			continue;
		for_each_in(hitch, drawing->hitches, drawing->hitch_count)
			add_hitch(hunt, drawing->context, hitch);
		for (size_t i = 0; drawing->frame_count && i < drawing->pause_count; i++)
			add_freeze(hunt, drawing, &drawing->pauses[i]);
	}
}

static void check_gpu_time(struct hunt *hunt, const struct context *context,
			   const struct batch *batch)
{
	if (!batch_has_duration(batch) || to_ms(batch->active) <= hunt->rule->least)
		return;
	add(hunt, (struct incident){
		{ batch->start, batch->end }, context->key.pid, to_ms(batch->active),
		.sentence = xasprintf("batch %u of %s took %.1f ms of GPU time at %.3f s",
				      batch->timestamp, context->title, to_ms(batch->active),
				      to_seconds(batch->start)) });
}

static void check_wait(struct hunt *hunt, const struct context *context,
		       const struct batch *batch)
{
	struct span wait = { batch_arrival(batch), batch->start };
	struct holders holders = {};
	char *sentence;

	if (!batch_timed(batch) || to_ms(span_length(wait)) <= hunt->rule->least)
		return;
	sentence = xasprintf("batch %u of %s waited %.1f ms to start, from %.3f s", batch->timestamp,
			     context->title, to_ms(span_length(wait)), to_seconds(wait.from));
	holders_tally(&holders, hunt->timeline, wait, NULL);
	if (holders.count)
		sentence_extend(&sentence, "; %s had the GPU for %.1f ms of that",
				holders.all->context->title, to_ms(holders.all->ns));
	free(holders.all);
	/* Its record comes only once it has ended. */
	add(hunt, (struct incident){ { wait.from, batch->end }, context->key.pid,
				     to_ms(span_length(wait)), .sentence = sentence });
}

static void check_batches(struct hunt *hunt,
			  void (*check)(struct hunt *hunt, const struct context *context,
					const struct batch *batch))
{
	const struct timeline *timeline = hunt->timeline;

	for_each_in(context, timeline->contexts, timeline->context_count)
		if (wants(hunt, (*context)->key.pid))
			for_each_in(batch, (*context)->batches, (*context)->count)
				check(hunt, *context, batch);
}

static void find_long_batches(struct hunt *hunt)
{
	check_batches(hunt, check_gpu_time);
}

static void find_long_waits(struct hunt *hunt)
{
	check_batches(hunt, check_wait);
}

/* A reset stops every process, whichever is to blame. */
static void find_faults(struct hunt *hunt)
{
	const struct timeline *timeline = hunt->timeline;

	for_each_in(fault, timeline->faults, timeline->fault_count) {
		char *sentence = xasprintf("the GPU faulted at %.3f s",
					   to_seconds(fault_time(&fault->record)));

		if (fault->culprit)
			sentence_extend(&sentence, ", in batch %u of %s", fault->record.timestamp,
					fault->culprit);
		add(hunt, (struct incident){ fault->span, fault->record.pid,
					     .sentence = sentence });
	}
}

/* A recording begins with the cap that is in force, which is news only if the GPU ran faster. */
static void find_caps(struct hunt *hunt)
{
	const struct points *points = &hunt->timeline->points;
	const struct point_list *caps = &points->of[SERIES_FREQUENCY_CAP];

	for_each_in(cap, caps->all, caps->count) {
		const struct kept_point *before = cap > caps->all ? cap - 1 :
			points_value_at(&points->of[SERIES_FREQUENCY], cap->span.from - 1);

		if (!before || !(cap->value > 0 && before->value > AT_CAP * cap->value))
			continue;
		add(hunt, (struct incident){
			cap->span,
			.sentence = xasprintf("the GPU was capped at %.0f MHz at %.3f s, down from %.0f",
					      cap->value / MHZ, to_seconds(cap->span.from),
					      before->value / MHZ) });
	}
}

static void find_markers(struct hunt *hunt)
{
	static const enum series_id ids[] = { SERIES_MARKER, SERIES_APP_INSTANT, SERIES_APP_TASK };
	const struct timeline *timeline = hunt->timeline;

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		const struct point_list *markers = &timeline->points.of[ids[i]];

		for_each_in(marker, markers->all, markers->count) {
			s32 pid = marker->pid ?: timeline_thread_pid(timeline, marker->tid);
			u64 ns = marker->span.from;

			if (strcmp(marker->text, hunt->rule->name) || !wants(hunt, pid))
				continue;
			add(hunt, (struct incident){
				{ ns, ns }, pid,
				.sentence = xasprintf("pid %d wrote the marker %s at %.3f s", pid,
						      marker->text, to_seconds(ns)) });
		}
	}
}

static const struct rule_kind rule_kinds[] = {
	{ "hitch", TAKES_REFRESHES, find_hitches },
	{ "batch", TAKES_MS, find_long_batches },
	{ "wait", TAKES_MS, find_long_waits },
	{ "fault", TAKES_NOTHING, find_faults },
	{ "cap", TAKES_NOTHING, find_caps },
	{ "marker", TAKES_NAME, find_markers },
};

static char *parse_value(struct rule *rule, const char *value)
{
	const char *word = rule->kind->word;
	char *end = NULL;

	rule->name = rule->kind->takes == TAKES_NAME ? value : NULL;
	rule->least = value ? strtod(value, &end) : 1;
	if (end && (*end || !(rule->least > 0 && rule->least <= LARGEST_LEAST)))
		rule->least = NAN;
	switch (rule->kind->takes) {
	case TAKES_REFRESHES:
		return rule->least == floor(rule->least) ? NULL :
		       xasprintf("%s takes a whole number of refreshes, as in %s=2", word, word);
	case TAKES_MS:
		return value && !isnan(rule->least) ? NULL :
		       xasprintf("%s takes milliseconds, as in %s=20", word, word);
	case TAKES_NAME:
		return value && *value ? NULL :
		       xasprintf("%s takes a name, as in %s=LoadLevel", word, word);
	default:
		return value ? xasprintf("%s takes no value", word) : NULL;
	}
}

char *rule_parse(struct rule *rule, const char *text)
{
	size_t length = strcspn(text, "=");

	if (strlen(text) >= ITEM_TEXT_LEN)
		return xasprintf("it is over %d bytes long", ITEM_TEXT_LEN - 1);
	for (size_t i = 0; i < ARRAY_SIZE(rule_kinds); i++) {
		const struct rule_kind *kind = &rule_kinds[i];

		if (strlen(kind->word) != length || !text_begins(text, kind->word))
			continue;
		*rule = (struct rule){ .text = text, .kind = kind };
		return parse_value(rule, text[length] ? text + length + 1 : NULL);
	}
	return xasprintf("the events are hitch[=N], batch=MS, wait=MS, fault, cap and marker=NAME");
}

struct incidents incidents_find(const struct timeline *timeline, const struct pacing *pacing,
				const struct rule *rule, const char *process)
{
	struct hunt hunt = { timeline, pacing, rule, .process = process };

	rule->kind->find(&hunt);
	return hunt.found;
}

void incidents_free(struct incidents *incidents)
{
	for_each_in(incident, incidents->all, incidents->count)
		free(incident->sentence);
	free(incidents->all);
}
