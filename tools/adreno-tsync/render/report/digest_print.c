// SPDX-License-Identifier: GPL-2.0
#include "render/json.h"
#include "render/report/digest_print.h"

#define DIGEST_JSON_VERSION 1

/* The causes that some hitch has, which come first */
static size_t count_causes(const struct digest *digest)
{
	size_t count = 0;

	while (count < CAUSES && digest->causes[count].missed)
		count++;
	return count;
}

static void say_causes(const struct page *page, const struct digest *digest)
{
	static const char *const titles[] = { "main cause", "hitches", "missed", "traces", NULL };
	struct table table = {};

	table_header(&table, titles);
	for_each_in(sum, digest->causes, count_causes(digest)) {
		table_row(&table, ROW_PLAIN);
		table_cell(&table, "%s", cause_table[sum->cause].name);
		table_cell(&table, "%llu", sum->hitches);
		table_cell(&table, "%llu", sum->missed);
		table_cell(&table, "%zu", sum->traces);
	}
	page_table(page, &table);
	if (digest->doubted)
		page_say(page, STYLE_NOTE, "Batches alone cannot tell whether %llu of those %s seen.",
			 digest->doubted, digest->doubted == 1 ? "was" : "were");
	page_say(page, STYLE_HEADING, "The worst of each cause, and what to do");
	for_each_in(sum, digest->causes, count_causes(digest))
		page_say(page, STYLE_ITEM, "%s: %s: %s. %s", cause_table[sum->cause].name,
			 digest->lines[sum->worst_trace].title, sum->worst,
			 cause_table[sum->cause].advice);
}

void digest_print(const struct page *page, const struct digest *digest)
{
	size_t trusted = 0;

	for_each_in(line, digest->lines, digest->count)
		trusted += line->verdict == VERDICT_TRUSTED;
	page_say(page, STYLE_TITLE, "GPU report for %zu traces", digest->count);
	page_say(page, STYLE_NOTE, "Trusted: %zu. With frames that could be judged: %zu.", trusted,
		 digest->judged);
	if (digest->repeated)
		page_say(page, STYLE_NOTE, "The traces overlap: what is in several is counted once.");
	if (digest->faults)
		page_say(page, STYLE_BAD_NEWS, "GPU faults: %llu", digest->faults);
	if (digest->judged)
		page_say(page, STYLE_HEADING, "Hitches: %llu, with %llu refresh%s missed",
			 digest->hitches, digest->missed, plural(digest->missed, "es"));
	if (digest->missed)
		say_causes(page, digest);
	page_say(page, STYLE_HEADING, "Each trace");
	for_each_in(line, digest->lines, digest->count)
		page_say(page, STYLE_ITEM, "%s: %s", line->title, line->brief);
}

void digest_write_json(FILE *file, const struct digest *digest)
{
	struct json document = { .file = file }, *json = &document;

	json_open(json, NULL, '{');
	json_count(json, "version", DIGEST_JSON_VERSION);
	json_count(json, "faults", digest->faults);
	json_integer(json, "hitches", digest->hitches, digest->judged);
	json_integer(json, "missed", digest->missed, digest->judged);
	json_count(json, "cannot_tell", digest->doubted);
	json_count(json, "repeated", digest->repeated);
	json_open(json, "causes", '[');
	for_each_in(sum, digest->causes, count_causes(digest)) {
		json_open(json, NULL, '{');
		json_text(json, "cause", cause_table[sum->cause].name);
		json_count(json, "hitches", sum->hitches);
		json_count(json, "missed", sum->missed);
		json_count(json, "traces", sum->traces);
		json_text(json, "worst", sum->worst);
		json_text(json, "worst_trace", digest->lines[sum->worst_trace].title);
		json_text(json, "advice", cause_table[sum->cause].advice);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_open(json, "traces", '[');
	for_each_in(line, digest->lines, digest->count) {
		json_open(json, NULL, '{');
		json_text(json, "trace", line->title);
		json_text(json, "verdict",
			  line->verdict < VERDICTS ? verdict_names[line->verdict] : NULL);
		json_text(json, "sentence", line->brief);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
}
