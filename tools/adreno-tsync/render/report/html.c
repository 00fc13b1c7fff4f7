// SPDX-License-Identifier: GPL-2.0

#include "render/report/digest_print.h"
#include "render/report/html.h"
#include "render/report/html_overview.h"
#include "render/report/html_text.h"
#include "render/report/plot_budget.h"
#include "render/report/scene.h"
#include "render/report/sections.h"

/* With its scripts, a page is then under the 10 MB that mail and bug trackers take. */
#define PAGE_ROOM 8000000

EMBED_TEXT(report_css, "tools/adreno-tsync/render/report/page.css");
EMBED_TEXT(frames_html, "tools/adreno-tsync/render/report/page_frames.html");
EMBED_TEXT(timeline_html, "tools/adreno-tsync/render/report/page_timeline.html");
EMBED_TEXT(data_js, "tools/adreno-tsync/render/report/page_data.js");
EMBED_TEXT(words_js, "tools/adreno-tsync/render/report/page_words.js");
EMBED_TEXT(draw_js, "tools/adreno-tsync/render/report/page_draw.js");
EMBED_TEXT(lanes_js, "tools/adreno-tsync/render/report/page_lanes.js");
EMBED_TEXT(frames_js, "tools/adreno-tsync/render/report/page_frames.js");
EMBED_TEXT(cards_js, "tools/adreno-tsync/render/report/page_cards.js");
EMBED_TEXT(input_js, "tools/adreno-tsync/render/report/page_input.js");

static const char *const leg_colors[LEGS] = {
	[LEG_APP] = "app",
	[LEG_DEPENDENCY] = "dependency",
	[LEG_DISPATCH] = "dispatch",
	[LEG_QUEUED] = "queued",
	[LEG_RING] = "ring",
	[LEG_ACTIVE] = "active",
	[LEG_PREEMPTED] = "preempted",
};

static void html_begin(FILE *file, const char *title)
{
	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
	      "<link rel=\"icon\" href=\"data:,\">\n", file);
	html_element(file, "title", NULL, title);
	fprintf(file, "\n<style>\n%s</style>\n<body>\n", report_css);
}

static void html_say(FILE *file, enum style style, const char *text)
{
	static const struct {
		const char *tag;
		const char *class;
	} elements[] = {
		[STYLE_TITLE] = { "h1", NULL },
		[STYLE_HEADING] = { "h2", NULL },
		[STYLE_GOOD_NEWS] = { "h2", "good" },
		[STYLE_MIXED_NEWS] = { "h2", "warn" },
		[STYLE_BAD_NEWS] = { "h2", "bad" },
		[STYLE_SUBHEADING] = { "h3", NULL },
		[STYLE_PLAIN] = { "p", NULL },
		[STYLE_ITEM] = { "p", "item" },
		[STYLE_NOTE] = { "p", "note" },
	};

	html_element(file, elements[style].tag, elements[style].class, text);
	fputc('\n', file);
}

/* On a narrow screen a row wraps, and each figure then stands under its own title. */
static void write_cell(FILE *file, const struct table *table, const struct table_line *row,
		       size_t column)
{
	if (row->kind == ROW_HEADER || !column) {
		html_element(file, row->kind == ROW_HEADER ? "th" : "td", NULL, row->cells[column]);
		return;
	}
	fputs("<td data-title=\"", file);
	if (table->groups)
		fprintf(file, "%s ", table->groups[(column - 1) / table->group_size]);
	html_text(file, table->rows->cells[column]);
	fputs("\">", file);
	html_text(file, row->cells[column]);
	fputs("</td>", file);
}

static void html_table(FILE *file, const struct table *table)
{
	static const char *const classes[] = {
		[ROW_HEADER] = "header", [ROW_PLAIN] = "plain", [ROW_OUTER] = "outer",
		[ROW_INNER] = "inner",
	};

	fputs("<div class=\"table\"><table>\n", file);
	if (table->groups) {
		fputs("<tr class=\"header\"><th></th>", file);
		for (size_t i = 0; i < (table->rows->count - 1) / table->group_size; i++)
			fprintf(file, "<th colspan=\"%zu\">%s</th>", table->group_size,
				table->groups[i]);
		fputs("</tr>\n", file);
	}
	for_each_in(row, table->rows, table->count) {
		fprintf(file, "<tr class=\"%s\">", classes[row->kind]);
		for (size_t i = 0; i < row->count; i++)
			write_cell(file, table, row, i);
		fputs("</tr>\n", file);
	}
	fputs("</table></div>\n", file);
}

static void write_bar(FILE *file, const struct frame_card *card)
{
	double percent_per_ns = 100.0 / (card->span.to - card->span.from);

	fputs("<div class=\"bar\">", file);
	for (int leg = 0; leg < LEGS; leg++)
		if (card->parts[leg].ns)
			fprintf(file, "<span style=\"--color:var(--%s);width:%.2f%%\"></span>",
				leg_colors[leg], card->parts[leg].ns * percent_per_ns);
	fprintf(file,
		"<span class=\"budget\" title=\"Budget\" style=\"left:%.2f%%\"></span></div>\n",
		card->budget_ns * percent_per_ns);
}

static void write_show_button(FILE *file, size_t row, u64 from, u64 to)
{
	fprintf(file,
		"<button class=\"show\" data-row=\"%zu\" data-from=\"%llu\" data-to=\"%llu\">Show</button>",
		row, from, to);
}

static void html_frame(FILE *file, const struct frame_card *card)
{
	fputs("<div class=\"frame\">", file);
	write_show_button(file, card->row, card->span.from, card->span.to);
	html_say(file, STYLE_PLAIN, card->title);
	write_bar(file, card);
	fputs("<table>\n", file);
	for (int leg = 0; leg < LEGS; leg++) {
		if (!card->parts[leg].name)
			continue;
		fprintf(file, "<tr><td class=\"key\" style=\"--color:var(--%s)\">%s</td>",
			leg_colors[leg], card->parts[leg].name);
		fprintf(file, "<td>%.3f ms</td><td>", to_ms(card->parts[leg].ns));
		for (char *const *line = card->parts[leg].holders; *line; line++)
			html_element(file, "div", NULL, *line);
		fputs("</td></tr>\n", file);
	}
	fputs("</table>", file);
	if (card->caveat)
		html_say(file, STYLE_NOTE, card->caveat);
	fputs("</div>\n", file);
}

static void write_key(FILE *file, const char *color, const char *meaning)
{
	fprintf(file, "<span class=\"key\" style=\"--color:var(--%s)\">%s</span>\n", color,
		meaning);
}

static void html_clock_plot(FILE *file, const struct timeline *timeline)
{
	if (!timeline->residual_count && !timeline->batches.timed && !timeline->batches.doubtful) {
		html_say(file, STYLE_NOTE, "There is no clock plot, as no batch has GPU times.");
		return;
	}
	fputs("<section>\n<h3>Clock residuals, over the timeline's range</h3>\n"
	      "<canvas id=\"clock\" role=\"img\" aria-label=\"Clock residuals\"></canvas>\n"
	      "<div class=\"legend\">\n", file);
	write_key(file, "dispatch", timeline->info->from_module ?
		  "each batch, less the module's last published fit" :
		  "how late each clock sample was against the fit");
	write_key(file, "ring", "error bound of each batch");
	fputs("</div>\n</section>\n", file);
}

static void write_span(FILE *file, struct span span, u64 origin)
{
	fprintf(file, "[%llu,%llu]", elapsed(origin, span.from), elapsed(origin, span.to));
}

/* More members for a card's JSON. None may quote the trace. */
static void write_evidence(FILE *file, const struct hitch_card *card)
{
	const struct hitch *hitch = card->hitch;
	struct figures tids = {};

	fprintf(file, ",\"missed\":%u,\"parts\":%zu,\"end\":%llu,\"scene\":", hitch->missed,
		hitch->part_count,
		elapsed(card->origin, card->drawing->frames[hitch->frame].span.to));
	write_span(file, scene_span(card->drawing, hitch), card->origin);
	fputs(",\"tids\":[", file);
	scene_add_threads(&tids, card->drawing, hitch);
	for_each_in(tid, tids.all, tids.count)
		fprintf(file, "%s%lld", tid == tids.all ? "" : ",", *tid);
	figures_clear(&tids);
	fputs("],\"reasons\":[", file);
	for_each_in(reason, hitch->reasons, hitch->reason_count) {
		const struct witness *witness = &reason->witness;

		fprintf(file, "%s[\"%s\",", reason == hitch->reasons ? "" : ",",
			cause_table[reason->cause].name);
		write_span(file, witness->span, card->origin);
		fprintf(file, ",%d,%d,%lld]", witness->tid, witness->holder_tid,
			witness->holder ? (s64)witness->holder->row : -1);
	}
	fputc(']', file);
}

/* Its button has the span to shade: the one that the first sentence speaks of. */
static void html_hitch(FILE *file, const struct hitch_card *card)
{
	static const char *const classes[] = {
		[CARD_HITCH] = "hitch", [CARD_PAUSE] = "pause", [CARD_FAULT] = "fault",
	};
	struct span shaded = card->span;

	fprintf(file, "<div class=\"frame %s\" data-card='{\"span\":", classes[card->kind]);
	write_span(file, card->span, card->origin);
	if (card->hitch) {
		write_evidence(file, card);
		shaded = card->hitch->reasons->witness.span;
		if (!shaded.to)
			shaded = scene_span(card->drawing, card->hitch);
	}
	fputs("}'>", file);
	write_show_button(file, card->row, elapsed(card->origin, shaded.from),
			  elapsed(card->origin, shaded.to));
	html_say(file, STYLE_PLAIN, card->text);
	fputs("</div>\n", file);
}

/* Its first line is its licence, which the page has already. */
static void write_fragment(FILE *file, const char *html)
{
	fputs(strchr(html, '\n') + 1, file);
}

static void html_plot(FILE *file, enum plot plot, const struct summary *summary)
{
	switch (plot) {
	case PLOT_OVERVIEW:
		html_overview(file, summary);
		break;
	case PLOT_FRAMES:
		write_fragment(file, frames_html);
		break;
	case PLOT_TIMELINE:
		write_fragment(file, timeline_html);
		break;
	case PLOT_CLOCK:
		html_clock_plot(file, summary->timeline);
		break;
	}
}

void html_write(FILE *file, const struct summary *summary)
{
	struct page page = { NULL, html_say, html_table, html_frame, html_hitch, html_plot };
	char *words, *data;
	size_t size;

	/* The plots get the room that the words leave. */
	page.file = xopen_memstream(&words, &size);
	html_begin(page.file, summary->title);
	sections_write(&page, summary);
	xclose_memstream(page.file);
	data = plot_data_within(summary, elapsed(size, PAGE_ROOM));
	fprintf(file, "%s<script type=\"application/json\" id=\"data\">%s</script>\n", words, data);
	fprintf(file, "<script>\n%s%s%s%s%s%s%s</script>\n</html>\n", data_js, words_js, draw_js,
		lanes_js, frames_js, cards_js, input_js);
	free(words);
	free(data);
}

void html_write_digest(FILE *file, const struct digest *digest)
{
	html_begin(file, "GPU report for several traces");
	digest_print(&(struct page){ .file = file, .say = html_say, .table = html_table }, digest);
	fputs("</html>\n", file);
}
