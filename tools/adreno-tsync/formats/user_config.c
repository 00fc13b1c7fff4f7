// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdio.h>

#include "formats/user_config.h"
#include "util/memory.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A word, a quoted string with its quotes, or one other character */
struct lexeme {
	char *text;
	int length;
};

static bool is_word_character(char c)
{
	return isalnum((u8)c) || c == '_' || c == '.' || c == '-';
}

/* Colons, commas and semicolons are optional in this format, so they count as space. */
static struct lexeme token_after(struct lexeme last)
{
	char *at = last.text + last.length, *end;

	while (*(at += strspn(at, " \t\r\n:,;")) == '#')
		at += strcspn(at, "\n");
	end = at + !!*at;
	if (*at == '"') {
		while (*end && *end != '"')
			end += 1 + (*end == '\\' && end[1]);
		end += !!*end;
	} else if (is_word_character(*at)) {
		while (is_word_character(*end))
			end++;
	}
	return (struct lexeme){ at, end - at };
}

static bool token_is(struct lexeme token, const char *word)
{
	return !strncmp(token.text, word, token.length) && !word[token.length];
}

static void add_name(char **names, const char *name, int length)
{
	char *earlier = *names;

	*names = xasprintf("%s%.*s\n", earlier ?: "", length, name);
	free(earlier);
}

static void note_field(struct user_config *config, int depth, struct lexeme name,
		       struct lexeme value)
{
	/* That is data_sources { config { ... } }. */
	if (depth == 2 && token_is(name, "name") && value.length > 2)
		add_name(&config->sources, value.text + 1, value.length - 2);
	if (depth == 2 && token_is(name, "ftrace_config") && !config->ftrace_at)
		config->ftrace_at = value.text + 1 - config->text;
	if (depth)
		return;
	config->buffers += token_is(name, "buffers");
	if (token_is(name, "duration_ms")) {
		config->duration_ms = strtoull(value.text, NULL, 10);
		memset(name.text, ' ', value.text + value.length - name.text);
	} else {
		add_name(&config->fields, name.text, name.length);
	}
}

static int line_of(const char *text, const char *at)
{
	int line = 1;

	for (; text < at; text++)
		line += *text == '\n';
	return line;
}

static void scan_fields(struct user_config *config, const char *path)
{
	struct lexeme token = { config->text, 0 }, name;
	int depth = 0;

	while ((token = token_after(token)).length) {
		if (depth && token_is(token, "}")) {
			depth--;
			continue;
		}
		name = token;
		token = token_after(name);
		if (!isalpha((u8)*name.text) || !token.length || token_is(token, "}"))
			die("%s:%d: a field and its value were expected; is it a Perfetto text config?",
			    path, line_of(config->text, name.text));
		note_field(config, depth, name, token);
		depth += token_is(token, "{");
	}
	if (depth)
		die("%s ends inside a '{'", path);
}

void user_config_read(struct user_config *config, const char *path)
{
	FILE *file = fopen(path, "re");
	size_t length;

	*config = (struct user_config){ .text = xcalloc(USER_CONFIG_MAX_BYTES + 1, 1) };
	length = file ? fread(config->text, 1, USER_CONFIG_MAX_BYTES, file) : 0;
	if (!file || ferror(file))
		die("cannot read %s: %s", path, ERRNO_TEXT);
	fclose(file);
	if (length == USER_CONFIG_MAX_BYTES || strlen(config->text) < length)
		die("%s is not a Perfetto config in UTF-8 text of under a megabyte", path);
	if (!strncmp(config->text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		memset(config->text, ' ', strlen(BYTE_ORDER_MARK));
	scan_fields(config, path);
}

bool user_config_lists(const char *names, const char *name)
{
	for (; names && *names; names = strchr(names, '\n') + 1)
		if (!strncmp(names, name, strlen(name)) && names[strlen(name)] == '\n')
			return true;
	return false;
}
