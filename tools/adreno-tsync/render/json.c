// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "render/json.h"
#include "util/memory.h"
#include "util/text.h"

static void begin_member(struct json *json, const char *key)
{
	if (json->depth && json->needs_comma)
		fputc(',', json->file);
	if (json->depth && !json->one_line)
		fprintf(json->file, "\n%*s", json->depth, "");
	if (key)
		fprintf(json->file, "\"%s\": ", key);
	json->needs_comma = true;
}

void json_open(struct json *json, const char *key, char bracket)
{
	begin_member(json, key);
	fputc(bracket, json->file);
	json->depth++;
	json->needs_comma = false;
}

void json_close(struct json *json, char bracket)
{
	json->depth--;
	if (json->needs_comma && !json->one_line)
		fprintf(json->file, "\n%*s", json->depth, "");
	fprintf(json->file, "%c%s", bracket, json->depth ? "" : "\n");
	json->needs_comma = true;
}

void json_null(struct json *json, const char *key)
{
	begin_member(json, key);
	fputs("null", json->file);
}

void json_bool(struct json *json, const char *key, bool value)
{
	begin_member(json, key);
	fputs(value ? "true" : "false", json->file);
}

void json_count(struct json *json, const char *key, u64 value)
{
	begin_member(json, key);
	fprintf(json->file, "%llu", value);
}

void json_integer(struct json *json, const char *key, s64 value, bool known)
{
	begin_member(json, key);
	if (known)
		fprintf(json->file, "%lld", value);
	else
		fputs("null", json->file);
}

void json_real(struct json *json, const char *key, double value)
{
	begin_member(json, key);
	if (isfinite(value))
		fprintf(json->file, "%.12g", value);
	else
		fputs("null", json->file);
}

void json_text(struct json *json, const char *key, const char *text)
{
	size_t size = text ? strlen(text) + 1 : 1;
	char *safe;

	if (size == 1) {
		json_null(json, key);
		return;
	}
	safe = text_printable(xcalloc(size, 1), size, text);
	begin_member(json, key);
	fputc('"', json->file);
	for (const char *next = safe; *next; next++) {
		if (*next == '"' || *next == '\\')
			fputc('\\', json->file);
		fputc(*next, json->file);
	}
	fputc('"', json->file);
	free(safe);
}

void json_texts(struct json *json, const char *key, char *const *texts, size_t count)
{
	json_open(json, key, '[');
	for (size_t i = 0; i < count; i++)
		json_text(json, NULL, texts[i]);
	json_close(json, ']');
}

void json_spread(struct json *json, const char *key, const struct spread *spread)
{
	if (!spread->count) {
		json_null(json, key);
		return;
	}
	json_open(json, key, '{');
	json_count(json, "count", spread->count);
	json_real(json, "mean", round(spread->mean));
	json_integer(json, "p50", spread->p50, true);
	json_integer(json, "p90", spread->p90, true);
	json_integer(json, "p99", spread->p99, true);
	json_integer(json, "worst", spread->worst, true);
	json_close(json, '}');
}
