// SPDX-License-Identifier: GPL-2.0
#include <limits.h>

#include "render/report/html.h"
#include "render/report/plot_data.h"
#include "render/report/sections.h"
#include "util/text.h"

EMBED_TEXT(report_css, "tools/adreno-tsync/render/report/page.css");
EMBED_TEXT(data_js, "tools/adreno-tsync/render/report/page_data.js");
EMBED_TEXT(draw_js, "tools/adreno-tsync/render/report/page_draw.js");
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

static void write_element(FILE *file, const char *tag, const char *class, const char *text)
{
	fprintf(file, class ? "<%s class=\"%s\">" : "<%s>", tag, class);
	for (; *text; text++) {
		if (strchr("<>&", *text))
			fprintf(file, "&#%d;", *text);
		else
			fputc(*text, file);
	}
	fprintf(file, "</%s>", tag);
}

static void html_begin(FILE *file, const struct summary *summary)
{
	char name[PATH_MAX];

	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
	      "<link rel=\"icon\" href=\"data:,\">\n", file);
	text_printable(name, sizeof(name), summary->title);
	write_element(file, "title", NULL, name);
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

	write_element(file, elements[style].tag, elements[style].class, text);
	fputc('\n', file);
}

static void html_table(FILE *file, const struct table *table)
{
	static const char *const classes[] = {
		[ROW_HEADER] = "header", [ROW_PLAIN] = "plain", [ROW_OUTER] = "outer",
		[ROW_INNER] = "inner",
	};

	fputs("<div class=\"table\"><table>\n", file);
	if (table->groups) {
		fputs("<tr><th></th>", file);
		for (size_t i = 0; i < (table->rows->count - 1) / table->group_size; i++)
			fprintf(file, "<th colspan=\"%zu\">%s</th>", table->group_size,
				table->groups[i]);
		fputs("</tr>\n", file);
	}
	for_each_in(row, table->rows, table->count) {
		fprintf(file, "<tr class=\"%s\">", classes[row->kind]);
		for (size_t i = 0; i < row->count; i++)
			write_element(file, row->kind == ROW_HEADER ? "th" : "td", NULL,
				      row->cells[i]);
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
			write_element(file, "div", NULL, *line);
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

static void html_frame_plot(FILE *file)
{
	fputs("<section id=\"frame-plot\" hidden>\n<div class=\"controls\">\n"
	      "<label>Frame times of <select id=\"whose\"></select></label>\n"
	      "<span class=\"note hint\">Click a frame to see it on the timeline.</span></div>\n"
	      "<canvas id=\"frames\" role=\"img\" aria-label=\"Frame times\"></canvas>\n"
	      "<div class=\"legend\">\n", file);
	write_key(file, "active", "frame");
	write_key(file, "bad", "frame that ended a hitch");
	fputs("</div>\n</section>\n", file);
}

static void html_timeline(FILE *file)
{
	fputs("<section id=\"plots\">\n<h2>Timeline</h2>\n"
	      "<noscript>The plots need JavaScript.</noscript>\n<div class=\"controls\">\n"
	      "<button id=\"back\" hidden>Back</button>\n"
	      "<button id=\"zoom-in\">Zoom in</button> <button id=\"zoom-out\">Zoom out</button>\n"
	      "<button id=\"zoom-all\">Show all</button>\n"
	      "<button id=\"measure\" aria-pressed=\"false\">Measure</button>\n"
	      "<span id=\"range\"></span> <b id=\"measured\" aria-live=\"polite\"></b></div>\n"
	      "<p class=\"note hint\">Drag, or press A, D or an arrow, to pan. Ctrl+wheel, W, S, + and - zoom. Shift+drag measures. Tap a batch for its record, or step through them with N, P, up and down.</p>\n"
	      "<canvas id=\"axis\"></canvas>\n<canvas id=\"system\"></canvas>\n"
	      "<div id=\"rows\"><div>\n"
	      "<canvas id=\"timeline\" tabindex=\"0\" role=\"img\" aria-label=\"Batches by context\"></canvas>\n"
	      "</div></div>\n<p id=\"more\" class=\"note\"></p>\n<div class=\"legend\">\n", file);
	write_key(file, "active", "running (zoomed out, height is load)");
	write_key(file, "preempted", "preempted");
	write_key(file, "queued", "queued");
	write_key(file, "ring", "ring wait");
	fputs("<span class=\"key hatched\">doubtful</span>\n"
	      "<span><b class=\"warn\">?</b> untimed</span>\n", file);
	write_key(file, "bad", "hitch; across all rows, GPU fault");
	write_key(file, "latency", "long latency");
	write_key(file, "dispatch", "app marker");
	write_key(file, "epoch", "counter stepped");
	write_key(file, "app", "data lost");
	fputs("</div>\n<pre id=\"record\" aria-live=\"polite\" hidden></pre>\n"
	      "<div id=\"tip\" hidden></div>\n</section>\n", file);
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

static void html_end(FILE *file, const struct summary *summary)
{
	fputs("<script type=\"application/json\" id=\"data\">", file);
	plot_data_write(file, summary);
	fprintf(file, "</script>\n<script>\n%s%s%s</script>\n</html>\n", data_js, draw_js, input_js);
}

static void html_hitch(FILE *file, const struct hitch_card *card)
{
	fputs("<div class=\"frame hitch\">", file);
	write_show_button(file, card->row, card->span.from, card->span.to);
	html_say(file, STYLE_PLAIN, card->text);
	fputs("</div>\n", file);
}

static void html_plot(FILE *file, enum plot plot, const struct summary *summary)
{
	switch (plot) {
	case PLOT_FRAMES:
		html_frame_plot(file);
		break;
	case PLOT_TIMELINE:
		html_timeline(file);
		break;
	case PLOT_CLOCK:
		html_clock_plot(file, summary->timeline);
		break;
	}
}

void html_write(FILE *file, const struct summary *summary)
{
	const struct page page = { file, html_say, html_table, html_frame, html_hitch, html_plot };

	html_begin(file, summary);
	sections_write(&page, summary);
	html_end(file, summary);
}
