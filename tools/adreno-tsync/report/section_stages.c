// SPDX-License-Identifier: GPL-2.0
/* Whether gpu.renderstages, the one independent witness that a trace can hold, agrees */
#include "report/sections.h"
#include "report/stages.h"

/* Returns the name of @pid, or NULL if it has no timed batch. A @pid of 0 stands for everyone. */
static const char *gather_batches(struct spans *batches, const struct timeline *timeline, s32 pid)
{
	const char *name = NULL;

	for (size_t row = 0; row < timeline->context_count; row++) {
		const struct context *context = timeline->contexts[row];

		for (size_t i = 0; (!pid || context->key.pid == pid) && i < context->count; i++) {
			const struct batch *batch = &context->batches[i];

			if (batch_timed(batch)) {
				spans_add(batches, batch->start, batch->end);
				name = context->process;
			}
		}
	}
	spans_merge(batches);
	return name;
}

static void say_match(const struct page *page, const char *who, const struct stage_match *match)
{
	double offset_ms = (to_ms(match->start_ns) + to_ms(match->end_ns)) / 2;

	if (match->ambiguous)
		page_say(page, STYLE_PLAIN,
			 "%s: undecided. An offset of %+.3f ms fits best, but the work is so regular that %+.1f ms fits too.",
			 who, offset_ms, to_ms(match->rival_ns));
	else if (match->agrees)
		page_say(page, STYLE_PLAIN, "%s: the stages agree with the batches.", who);
	else
		page_say(page, STYLE_PLAIN,
			 "%s: the stages disagree with the batches, by %+.3f ms. One of the two is wrong.",
			 who, offset_ms);
	page_say(page, STYLE_ITEM, "At the best offset, %zu of %zu stages lie inside a batch.",
		 match->inside, match->compared);
	page_say(page, STYLE_ITEM,
		 "Median, stage less batch: %+.3f ms at the start, %+.3f ms at the end.",
		 to_ms(match->start_ns), to_ms(match->end_ns));
}

static void compare_process(const struct page *page, const struct timeline *timeline,
			    const struct stage *stages, size_t count)
{
	struct stage_match match = {};
	struct spans batches = {};
	const char *name = stages->pid ? gather_batches(&batches, timeline, stages->pid) : NULL;
	char *who;

	if (name)
		who = xasprintf("%s", name);
	else if (stages->pid)
		who = xasprintf("pid %d, against all batches", stages->pid);
	else
		who = xasprintf("Unknown process, against all batches");
	if (!name)
		gather_batches(&batches, timeline, 0);

	if (batches.count)
		stages_match(&match, stages, count, &batches);
	if (match.found)
		say_match(page, who, &match);
	else if (!batches.count || count < STAGE_LEAST)
		page_say(page, STYLE_PLAIN, "%s: too few stages or timed batches to compare.", who);
	else
		page_say(page, STYLE_PLAIN,
			 "%s: no offset within %.0f ms puts its %zu stages inside timed batches.",
			 who, to_ms(STAGE_SEARCH_NS), count);
	free(batches.all);
	free(who);
}

void section_stages(const struct page *page, const struct timeline *timeline)
{
	const struct stage *stages = timeline->stages;
	size_t count = timeline->stage_count;

	page_say(page, STYLE_HEADING, "Render stages");
	if (!count)
		page_say(page, STYLE_PLAIN,
			 "Not compared: they are on the boot clock, and nothing ties the batches to it.");
	for (size_t first = 0, last = 0; first < count; first = last) {
		while (last < count && stages[last].pid == stages[first].pid)
			last++;
		compare_process(page, timeline, stages + first, last - first);
	}
}
