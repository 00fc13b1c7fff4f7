// SPDX-License-Identifier: GPL-2.0
/* Whether gpu.renderstages, which the user-space driver times by itself, agrees with our times */
#include "render/report/sections.h"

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

static void say_check(const struct page *page, const struct stage_check *check)
{
	char *who;

	if (check->process)
		who = xasprintf("%s", check->process);
	else if (check->pid)
		who = xasprintf("pid %d, against all batches", check->pid);
	else
		who = xasprintf("Unknown process, against all batches");

	if (check->match.found)
		say_match(page, who, &check->match);
	else if (!check->comparable)
		page_say(page, STYLE_PLAIN, "%s: too few stages or timed batches to compare.", who);
	else
		page_say(page, STYLE_PLAIN,
			 "%s: no offset within %.0f ms puts its %zu stages inside timed batches.",
			 who, to_ms(STAGE_SEARCH_NS), check->stages);
	free(who);
}

void section_stages(const struct page *page, const struct summary *summary)
{
	const struct timeline *timeline = summary->timeline;
	bool unaligned = timeline->info->items[ITEM_STAGE] && !timeline->stage_count;

	if (!unaligned && !summary->stages.count)
		return;
	page_say(page, STYLE_HEADING, "Render stages");
	if (unaligned)
		page_say(page, STYLE_PLAIN,
			 "Not compared: they are on the boot clock, and nothing ties the batches to it.");
	for (size_t i = 0; i < summary->stages.count; i++)
		say_check(page, &summary->stages.all[i]);
}
