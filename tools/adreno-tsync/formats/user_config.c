// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>

#include "formats/user_config.h"
#include "util/memory.h"
#include "util/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define DIGITS		"0123456789"
/* Perfetto refuses more than a week. */
#define MAX_DURATION_MS	604800000

/* A word, a quoted string with its quotes, or one other character */
struct lexeme {
	char *text;
	int length;
};

static bool is_word_character(char c)
{
	return isalnum((u8)c) || (c && strchr("_.-[]", c));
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

static int line_of(const char *text, const char *at)
{
	int line = 1;

	for (; text < at; text++)
		line += *text == '\n';
	return line;
}

static void add_name(char **names, const char *name, int length)
{
	char *earlier = *names;

	*names = xasprintf("%s%.*s\n", earlier ?: "", length, name);
	free(earlier);
}

/* Perfetto reads decimal digits, and drops a fraction. It cannot object to what is blanked. */
static void take_duration(struct user_config *config, struct lexeme name, struct lexeme value)
{
	size_t whole = strspn(value.text, DIGITS);
	size_t length = whole + (value.text[whole] == '.');
	char *end = value.text + value.length;
	int line = line_of(config->text, name.text);

	if (config->duration_line)
		die("%s:%d: duration_ms was already set on line %d", config->path, line,
		    config->duration_line);
	length += strspn(value.text + length, DIGITS);
	config->duration_line = line;
	config->duration_ms = strtoull(value.text, NULL, 10);
	if (!whole || length != (size_t)value.length || config->duration_ms > MAX_DURATION_MS)
		die("%s:%d: duration_ms is %.*s, but Perfetto takes only decimal digits, up to %d",
		    config->path, line, value.length, value.text, MAX_DURATION_MS);
	end += strspn(end, " \t\r\n");
	end += *end == ',' || *end == ';';
	/* Line ends stay, so that Perfetto's messages name the right lines. */
	for (char *at = name.text; at < end; at++)
		*at = *at == '\n' ? '\n' : ' ';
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
	if (token_is(name, "duration_ms"))
		take_duration(config, name, value);
	else
		add_name(&config->fields, name.text, name.length);
}

static void scan_fields(struct user_config *config)
{
	const char *path = config->path;
	struct lexeme token = { config->text, 0 }, value = token, name;
	int depth = 0;

	while ((token = token_after(token)).length) {
		if (depth && token_is(token, "}")) {
			depth--;
			continue;
		}
		/* A string may go on in further pairs of quotes. */
		if (*token.text == '"' && *value.text == '"')
			continue;
		name = token;
		token = token_after(name);
		value = token;
		if ((!isalpha((u8)*name.text) && *name.text != '[') || !token.length ||
		    token_is(token, "}"))
			die("%s:%d: a field and its value were expected; is it a Perfetto text config?",
			    path, line_of(config->text, name.text));
		note_field(config, depth, name, token);
		depth += token_is(token, "{");
	}
	if (depth)
		die("%s ends inside a '{'", path);
	if (config->duration_ms && user_config_lists(config->fields, "trigger_config"))
		die("%s:%d: Perfetto takes no duration_ms beside a trigger_config", path,
		    config->duration_line);
}

void user_config_read(struct user_config *config, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	size_t length;

	*config = (struct user_config){ .path = path };
	config->text = xcalloc(USER_CONFIG_MAX_BYTES + 1, 1);
	length = file ? fread(config->text, 1, USER_CONFIG_MAX_BYTES, file) : 0;
	if (!file || ferror(file))
		die("cannot read %s: %s", path, ERRNO_TEXT);
	fclose(file);
	if (text_begins(config->text, "\xff\xfe"))
		die("%s is UTF-16, as PowerShell's '>' saves it: save it as UTF-8", path);
	if (length == USER_CONFIG_MAX_BYTES || strlen(config->text) < length)
		die("%s is not a Perfetto config in UTF-8 text of under a megabyte", path);
	if (text_begins(config->text, BYTE_ORDER_MARK))
		memset(config->text, ' ', strlen(BYTE_ORDER_MARK));
	scan_fields(config);
}

bool user_config_lists(const char *names, const char *name)
{
	for (; names && *names; names = strchr(names, '\n') + 1)
		if (text_begins(names, name) && names[strlen(name)] == '\n')
			return true;
	return false;
}
