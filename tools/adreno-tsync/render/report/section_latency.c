// SPDX-License-Identifier: GPL-2.0
/* How long frames took from queuing to their end, and where the time of the slowest went */
#include "render/report/sections.h"

/* A shorter hold explains nothing, and may be only the error of the two batches' times. */
#define LEAST_HOLD_NS (10 * NSEC_PER_USEC)

static const char *const leg_names[LEGS] = {
	[LEG_APP] = "not queued yet",
	[LEG_DEPENDENCY] = "dependency",
	[LEG_DISPATCH] = "dispatch",
	[LEG_QUEUED] = "dependency or dispatch",
	[LEG_RING] = "ring wait",
	[LEG_ACTIVE] = "active",
	[LEG_PREEMPTED] = "preempted",
};

static const char *name_of(const struct context_summary *context, enum leg leg)
{
	return leg == LEG_APP && !context->use.has_queued ? "not submitted yet" :
								leg_names[leg];
}

static void describe_holders(char **lines, const struct holders *holders, const struct context *own)
{
	u64 others_ns = 0;

	for (size_t i = 0; i < holders->count && holders->all[i].ns >= LEAST_HOLD_NS; i++) {
		const struct context *context = holders->all[i].context;

		if (i >= NAMED_HOLDERS) {
			others_ns += holders->all[i].ns;
			continue;
		}
		page_append(&lines[i], i ? "and by " : "GPU held by ");
		if (context == own)
			page_append(&lines[i], "its own earlier batches");
		else
			page_append(&lines[i], "%s", context->title);
		page_append(&lines[i], " for %.3f ms", to_ms(holders->all[i].ns));
	}
	if (others_ns)
		page_append(&lines[NAMED_HOLDERS], "and by others for %.3f ms", to_ms(others_ns));
}

static char *title_of(const struct frame *frame, u64 period_ns)
{
	u64 ns = frame->span.to - frame->span.from;
	char *title = NULL;

	page_append(&title, "At %.6f s, ", to_seconds(frame->span.from));
	if (frame->first == frame->last)
		page_append(&title, "batch %u", frame->first->timestamp);
	else
		page_append(&title, "batches %u to %u", frame->first->timestamp,
			    frame->last->timestamp);
	page_append(&title, ": %.3f ms, %.3f ms over", to_ms(ns), to_ms(ns - period_ns));
	return title;
}

static void explain_frame(const struct page *page, const struct context_summary *context,
			  const struct slow_frame *slow, u64 origin)
{
	const struct frame_split *split = &slow->split;
	struct frame_card card = {
		.title = title_of(slow->frame, context->latency.period_ns),
		.caveat = slow->caveat,
		.row = context->context->row,
		.span = { slow->frame->span.from - origin, slow->frame->span.to - origin },
		.budget_ns = context->latency.period_ns,
	};

	for (int leg = 0; leg < LEGS; leg++) {
		if (!split->known[leg] || (leg == LEG_APP && !split->ns[leg]))
			continue;
		card.parts[leg].name = name_of(context, leg);
		card.parts[leg].ns = split->ns[leg];
		if (split->ns[leg] >= LEAST_HOLD_NS)
			describe_holders(card.parts[leg].holders, &split->holders[leg],
					 context->context);
	}
	page->frame(page->file, &card);

	for (int leg = 0; leg < LEGS; leg++)
		for (char **line = card.parts[leg].holders; *line; line++)
			free(*line);
	free(card.title);
}

static void say_shares(const struct page *page, const struct context_summary *context)
{
	const struct latency *latency = &context->latency;
	double total_ns = latency->spread.mean * latency->spread.count;
	char *shares = NULL;

	for (int leg = 0; leg < LEGS; leg++)
		if (latency->split.ns[leg] >= total_ns / 200)
			page_append(&shares, "%s%s %.0f%%", shares ? ", " : "",
				    name_of(context, leg),
				    100 * (latency->split.ns[leg] / total_ns));
	page_say(page, STYLE_PLAIN, "Over all of its frames: %s.", shares ?: "unknown");
	free(shares);
}

static void explain_context(const struct page *page, const struct context_summary *context,
			    u64 origin)
{
	const struct latency *latency = &context->latency;
	size_t listed = min_t(size_t, latency->slowest_count,
			      page->plot ? MOST_FRAME_CARDS : SIZE_MAX);

	page_say(page, STYLE_SUBHEADING, "%s %s: %zu frame%s with a long latency",
		 context->context->process, context->context->label, latency->slow_count,
		 plural(latency->slow_count, "s"));
	say_shares(page, context);
	page_say_cut(page, "worst", listed, latency->slow_count);
	for_each_in(slow, latency->slowest, listed)
		explain_frame(page, context, slow, origin);
}

/* Where nothing shows a context's frames, its batches stand in if the user asked for latency. */
static bool has_row(const struct summary *summary, const struct context_summary *context)
{
	return context->latency.spread.count &&
	       (context->frames || summary->options.latency.listed);
}

static void add_row(struct table *table, const struct context_summary *context)
{
	const struct latency *latency = &context->latency;

	table_row(table, ROW_PLAIN);
	table_cell(table, "%s%s", context->name, context->use.has_queued ? "" : " *");
	table_cell(table, "%llu", latency->spread.count);
	table_ms(table, latency->spread.p50, true);
	table_ms(table, latency->spread.p90, true);
	table_ms(table, latency->spread.p99, true);
	table_ms(table, latency->spread.worst, true);
	table_real(table, 0, latency->over_period, latency->period_ns);
}

void section_latency(const struct page *page, const struct summary *summary)
{
	static const char *const titles[] = {
		"", "measured", "p50", "p90", "p99", "worst", "over a refresh", NULL
	};
	bool from_submission = false;
	struct table table = {};

	table_header(&table, titles);
	for (size_t i = 0; i < summary->context_count; i++) {
		if (has_row(summary, &summary->contexts[i])) {
			add_row(&table, &summary->contexts[i]);
			from_submission |= !summary->contexts[i].use.has_queued;
		}
	}
	if (table.count == 1) {
		table_free(&table);
		return;
	}
	page_say(page, STYLE_HEADING, "Latency of frames, in ms");
	page_table(page, &table);
	page_say(page, STYLE_NOTE,
		 "From a frame's first queuing to its end on the GPU. Over a refresh is normal for an app that keeps two frames in flight, and is no hitch.");
	if (from_submission)
		page_say(page, STYLE_NOTE,
			 "* No queued events: frames run from submission. Dependency and dispatch wait are unknown.");
	for (size_t i = 0; i < summary->context_count; i++)
		if (summary->contexts[i].latency.slowest_count)
			explain_context(page, &summary->contexts[i],
					summary->timeline->extent.from);
}
