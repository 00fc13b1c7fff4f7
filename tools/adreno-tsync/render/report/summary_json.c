// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/frames/evidence.h"
#include "analysis/headline.h"
#include "render/fault_print.h"
#include "render/report/limits_json.h"
#include "render/report/summary_json.h"

#define SUMMARY_JSON_VERSION 1

static void put_tally(struct json *json, const struct tally *tally)
{
	json_open(json, "batches", '{');
	json_count(json, "total", tally->total);
	json_count(json, "timed", tally->timed);
	json_count(json, "doubtful", tally->doubtful);
	json_count(json, "untimed", tally->untimed);
	json_count(json, "skipped", tally->skipped);
	json_close(json, '}');
}

static void put_use(struct json *json, const struct gpu_use *use)
{
	put_tally(json, &use->batches);
	json_integer(json, "gpu_ns", use->gpu_ns, use->active.count);
	json_real(json, "gpu_percent", use->active.count ? use->percent : NAN);
	json_integer(json, "preempted_ns", use->preempted_ns, use->batches.timed);
	json_bool(json, "preemption_inferred", use->inferred);
	json_bool(json, "from_queued", use->has_queued);
	json_spread(json, "batch_gpu_ns", &use->active);
	json_spread(json, "batch_wait_ns", &use->wait);
	json_spread(json, "batch_latency_ns", &use->latency);
}

static void put_witness(struct json *json, const struct witness *witness)
{
	json_integer(json, "start_ns", witness->span.from, witness->span.to);
	json_integer(json, "end_ns", witness->span.to, witness->span.to);
	json_integer(json, "tid", witness->tid, witness->tid);
	json_integer(json, "holder_tid", witness->holder_tid, witness->holder_tid);
	json_integer(json, "holder_ctx", witness->holder ? witness->holder->key.id : 0,
		     witness->holder);
}

static void put_hitch(struct json *json, const struct drawing *drawing, const struct hitch *hitch)
{
	char *sentence = hitch_sentence(hitch);

	json_open(json, NULL, '{');
	json_count(json, "start_ns", hitch->span.from);
	json_count(json, "end_ns", hitch->span.to);
	json_count(json, "missed", hitch->missed);
	json_bool(json, "steady", hitch->parts);
	json_text(json, "surface", drawing->frames[hitch->frame].surface->name);
	json_text(json, "cannot_tell", doubt_names[hitch->doubt].key);
	json_text(json, "sentence", sentence);
	json_open(json, "causes", '[');
	for (size_t i = 0; i < hitch->reason_count; i++) {
		const struct reason *reason = &hitch->reasons[i];

		json_open(json, NULL, '{');
		json_text(json, "cause", cause_table[reason->cause].name);
		json_count(json, "ns", reason->ns);
		json_text(json, "detail", *reason->detail ? reason->detail : reason->sentence);
		json_text(json, "advice", cause_table[reason->cause].advice);
		put_witness(json, &reason->witness);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_open(json, "parts", '[');
	for_each_in(part, hitch->parts, hitch->part_count)
		put_hitch(json, drawing, part);
	json_close(json, ']');
	json_close(json, '}');
	free(sentence);
}

static void put_split(struct json *json, const struct frame_split *split)
{
	json_open(json, "split_ns", '{');
	for (int leg = 0; leg < LEGS; leg++)
		json_integer(json, leg_keys[leg], split->ns[leg], split->known[leg]);
	json_close(json, '}');
}

static void put_latency(struct json *json, const struct latency *latency)
{
	json_open(json, "latency", '{');
	json_spread(json, "ns", &latency->spread);
	json_integer(json, "over_one_refresh", latency->over_period,
		     latency->period_ns && latency->spread.count);
	put_split(json, &latency->split);
	json_open(json, "slowest", '[');
	for (size_t i = 0; i < latency->slowest_count; i++) {
		const struct slow_frame *slow = &latency->slowest[i];

		json_open(json, NULL, '{');
		json_count(json, "start_ns", slow->frame->span.from);
		json_count(json, "end_ns", slow->frame->span.to);
		put_split(json, &slow->split);
		json_text(json, "caveat", slow->caveat);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
}

static void put_owner(struct json *json, const struct context_summary *context)
{
	json_integer(json, "pid", context->context->key.pid, context->context->key.pid);
	json_text(json, "process", context->process);
}

void summary_json_context_name(struct json *json, const struct context_summary *context)
{
	json_integer(json, "ctx", context->context->key.id, context->context->count);
	put_owner(json, context);
	json_text(json, "thread", context->thread);
}

static void put_evidence(struct json *json, const struct surface *surface)
{
	json_text(json, "frame_ends", ends_names[surface->ends].key);
	json_text(json, "due", due_names[surface->due].key);
	json_text(json, "wanted", wanted_names[surface->wanted].key);
	json_text(json, "gpu_end", gpu_end_names[surface->gpu_end].key);
	json_text(json, "unjudged", unjudged_names[surface->unjudged].key);
	json_real(json, "hz", surface->hz ?: NAN);
}

static void put_surfaces(struct json *json, const struct drawing *drawing)
{
	json_open(json, "surfaces", '[');
	for (size_t i = 0; drawing_main(drawing)->ends && i < drawing->surfaces.count; i++) {
		json_open(json, NULL, '{');
		json_text(json, "name", drawing->surfaces.all[i]->name);
		json_count(json, "frames", drawing->surfaces.all[i]->frame_count);
		put_evidence(json, drawing->surfaces.all[i]);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void put_pauses(struct json *json, const struct drawing *drawing)
{
	json_open(json, "pauses", '[');
	for (size_t i = 0; i < drawing->pause_count; i++) {
		json_open(json, NULL, '{');
		json_count(json, "start_ns", drawing->pauses[i].span.from);
		json_count(json, "end_ns", drawing->pauses[i].span.to);
		json_text(json, "surface", drawing->pauses[i].surface->name);
		json_bool(json, "rest", drawing->pauses[i].is_rest);
		json_text(json, "marker", drawing->pauses[i].marker);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void put_context(struct json *json, const struct context_summary *context)
{
	const struct drawing *drawing = context->drawing;

	json_open(json, NULL, '{');
	summary_json_context_name(json, context);
	json_bool(json, "compositor", drawing_main(drawing)->is_compositor);
	put_use(json, &context->use);
	json_count(json, "frames", context->frames);
	json_count(json, "judged", context->judged);
	put_evidence(json, drawing_main(drawing));
	json_bool(json, "ambiguous", drawing_main(drawing)->unjudged == UNJUDGED_AMBIGUOUS ||
				     drawing_main(drawing)->untold_gaps);
	json_spread(json, "frame_time_ns", &context->frame_time);
	json_spread(json, "frame_gpu_ns",
		    context->frames ? &context->frame_gpu : &(struct spread){});
	json_spread(json, "frame_cycles",
		    context->frames ? &context->frame_cycles : &(struct spread){});
	json_real(json, "gpu_hz", round(context->gpu_hz) ?: NAN);
	limits_json_of_context(json, context->app);
	put_latency(json, &context->latency);
	json_integer(json, "missed", context->missed, context->judged);
	json_integer(json, "hitch_period_ns", context->hitch_period_ns, context->hitch_period_ns);
	json_open(json, "hitches", '[');
	for_each_in(hitch, context->hitches, context->hitch_count)
		put_hitch(json, drawing, hitch);
	json_close(json, ']');
	put_pauses(json, drawing);
	put_surfaces(json, drawing);
	json_close(json, '}');
}

static void put_line(struct json *json, const struct series_line *line)
{
	json_open(json, NULL, '{');
	json_text(json, "name", line->name);
	json_integer(json, "pid", line->pid, line->pid || line->series->keys & KEY_PID);
	json_text(json, "process", line->process);
	json_text(json, "unit", line->unit);
	json_bool(json, "inferred", line->series->inferred);
	json_bool(json, "doubted", line->doubted);
	json_bool(json, "alone", line->alone);
	json_count(json, "count", line->count);
	json_integer(json, "known_ns", line->known_ns, line->series->shape != SHAPE_MARK);
	json_real(json, "mean", line->mean);
	json_real(json, "min", line->least);
	json_real(json, "max", line->most);
	json_real(json, "last", line->last);
	json_close(json, '}');
}

static void put_stage_check(struct json *json, const struct stage_check *check)
{
	const struct stage_match *match = &check->match;
	const char *outcome = match->ambiguous ? "undecided" : match->agrees ? "agree" : "disagree";

	json_open(json, NULL, '{');
	json_integer(json, "pid", check->pid, check->pid);
	json_count(json, "stages", check->stages);
	json_text(json, "outcome", match->found ? outcome : check->comparable ? "no_offset" : NULL);
	json_integer(json, "start_offset_ns", match->start_ns, match->found);
	json_integer(json, "end_offset_ns", match->end_ns, match->found);
	json_close(json, '}');
}

static void put_loss(struct json *json, const struct loss *loss)
{
	const struct hole_meaning *meaning = hole_meaning(loss->cause);

	json_open(json, NULL, '{');
	json_text(json, "cause", meaning->name);
	json_count(json, "holes", loss->holes);
	json_integer(json, "start_ns", loss->span.from, loss->span.to);
	json_integer(json, "end_ns", loss->span.to, loss->span.to && !loss->endless);
	json_real(json, "percent", loss->percent ?: NAN);
	json_integer(json, "events", loss->events, loss->events);
	json_integer(json, "batches", loss->batches, loss->batches);
	json_open(json, "contexts", '[');
	for (size_t i = 0; i < loss->context_count; i++)
		json_count(json, NULL, loss->contexts[i]->key.id);
	json_close(json, ']');
	json_text(json, "cure", meaning->cure);
	json_close(json, '}');
}

void summary_json_source(struct json *json, const struct summary *summary)
{
	const struct timeline *timeline = summary->timeline;
	const struct trust *trust = &summary->trust;

	json_text(json, "trace", summary->title);
	json_text(json, "source", trust->frames_only ? "android" :
				  timeline->info->from_module ? "module" : "kgsl");
	json_text(json, "clock",
		  timeline->info->timeline_clock ? timeline_clock_name(timeline) : NULL);
	json_integer(json, "start_ns", summary->extent.from, summary->extent.to);
	json_integer(json, "end_ns", summary->extent.to, summary->extent.to);
	json_text(json, "verdict", verdict_names[trust->verdict]);
	json_text(json, "explanation", trust->sentence);
	json_texts(json, "findings", trust->findings.all, trust->findings.count);
	put_tally(json, &trust->batches);
	json_real(json, "refresh_hz", summary->pacing.refresh_hz ?: NAN);
	json_open(json, "triggers", '[');
	for_each_in(trigger, summary->triggers.all, summary->triggers.count) {
		json_open(json, NULL, '{');
		json_text(json, "on", trigger->rule);
		json_count(json, "ns", trigger->ns);
		json_text(json, "sentence", trigger->sentence);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void put_rates(struct json *json, const struct summary *summary)
{
	const struct rates *rates = &summary->pacing.display.rates;

	json_text(json, "refresh_from",
		  summary->options.pacing.hz ? "option" : due_names[rates->from].key);
	json_open(json, "refresh_rates", '[');
	for (size_t i = 0; summary->pacing.refresh_hz && i < rates->count; i++) {
		json_open(json, NULL, '{');
		json_integer(json, "start_ns", rates->all[i].from_ns, i);
		json_real(json, "hz", NSEC_PER_SEC / rates->all[i].period_ns);
		json_close(json, '}');
	}
	json_close(json, ']');
}

void summary_json_write(FILE *file, const struct summary *summary)
{
	const struct input_totals *totals = &summary->timeline->totals;
	struct json document = { .file = file }, *json = &document;

	json_open(json, NULL, '{');
	json_count(json, "version", SUMMARY_JSON_VERSION);
	summary_json_source(json, summary);
	put_rates(json, summary);
	json_text(json, "headline", summary->headline);
	json_text(json, "advice", summary->pacing.advice);
	json_spread(json, "error_ns", &summary->trust.errors);
	json_integer(json, "bracket_ns", totals->clock.bracket_ns, totals->clock.bracket_ns);
	json_text(json, "floor", word_for(floor_words, totals->clock.floor));

	json_open(json, "losses", '[');
	for (size_t i = 0; i < summary->trust.losses.count; i++)
		put_loss(json, &summary->trust.losses.all[i]);
	json_close(json, ']');
	json_open(json, "faults", '[');
	for (size_t i = 0; i < summary->fault_count; i++)
		fault_write_json(json, &summary->faults[i]->record, summary->faults[i]->process);
	json_close(json, ']');
	json_open(json, "processes", '[');
	for (size_t i = 0; i < summary->process_count; i++) {
		json_open(json, NULL, '{');
		put_owner(json, summary->processes[i].contexts);
		put_use(json, &summary->processes[i].use);
		json_close(json, '}');
	}
	json_close(json, ']');
	limits_json_apps(json, summary);
	json_open(json, "contexts", '[');
	for (size_t i = 0; i < summary->context_count; i++)
		put_context(json, &summary->contexts[i]);
	json_close(json, ']');
	json_open(json, "series", '[');
	for (size_t i = 0; i < summary->series.count; i++)
		put_line(json, &summary->series.all[i]);
	json_close(json, ']');
	json_open(json, "render_stages", '[');
	for (size_t i = 0; i < summary->stages.count; i++)
		put_stage_check(json, &summary->stages.all[i]);
	json_close(json, ']');
	json_close(json, '}');
}
