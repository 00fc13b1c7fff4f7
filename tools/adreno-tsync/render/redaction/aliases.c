// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "analysis/thread_time.h"
#include "render/redaction/aliases.h"
#include "util/text.h"

/* Every fence has a name of its own, but is long over by the time that this many more came. */
#define MAX_GIVEN	65536
/* A shorter name, such as "sh", is found in innocent text and gives little away. */
#define SHORTEST_NAME	4
/* "com", "org" or a country's letters begin a package's name. "android" and "java" do not. */
#define LONGEST_DOMAIN	3
#define COMM_LENGTH	(ADRENO_TSYNC_COMM_LEN - 1)
#define ALIAS_SIZE	sizeof("[hidden 4294967295]")

#define LETTERS		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define DIGITS		"0123456789"

struct known_text {
	u32 number;
	UT_hash_handle hh;
	char text[];
};

static struct known_text *find(struct known_text *table, const char *text, size_t length)
{
	struct known_text *found;

	HASH_FIND(hh, table, text, length, found);
	return found;
}

static struct known_text *add(struct known_text **table, const char *text, size_t length)
{
	struct known_text *entry = find(*table, text, length);

	if (!entry) {
		entry = xcalloc(1, sizeof(*entry) + length + 1);
		memcpy(entry->text, text, length);
		HASH_ADD(hh, *table, text, length, entry);
	}
	return entry;
}

static void drop_oldest(struct known_text **table)
{
	struct known_text *oldest = *table;

	HASH_DEL(*table, oldest);
	free(oldest);
}

/* A program is known by the last part of its path, and an app by what precedes a colon. */
static const char *bare_name(const char *name, size_t *length)
{
	const char *slash = strrchr(name, '/');

	name = slash ? slash + 1 : name;
	*length = strcspn(name, ":");
	return name;
}

struct listing {
	struct aliases *aliases;
	const struct kept *kept;
};

static void list_process(void *data, s32 pid, const struct life *process)
{
	struct listing *listing = data;
	size_t length;
	const char *name = bare_name(process->name, &length);

	if (length >= SHORTEST_NAME && pid < REDACTED_PID)
		add(kept_has(listing->kept, process) ? &listing->aliases->kept :
						       &listing->aliases->hidden, name, length);
}

void aliases_init(struct aliases *aliases, const struct kept *kept)
{
	*aliases = (struct aliases){};
	input_lives(kept->input, false, list_process, &(struct listing){ aliases, kept });
}

void aliases_free(struct aliases *aliases)
{
	while (aliases->hidden)
		drop_oldest(&aliases->hidden);
	while (aliases->kept)
		drop_oldest(&aliases->kept);
	while (aliases->given)
		drop_oldest(&aliases->given);
}

u32 alias_number(struct aliases *aliases, const void *bytes, size_t size)
{
	struct known_text *entry = add(&aliases->given, bytes, size);

	entry->number = entry->number ?: ++aliases->count;
	if (HASH_COUNT(aliases->given) > MAX_GIVEN)
		drop_oldest(&aliases->given);
	return entry->number;
}

static void put_alias(struct aliases *aliases, char *to, const char *text, size_t length)
{
	snprintf(to, ALIAS_SIZE, "[hidden %u]", alias_number(aliases, text, length));
}

void alias_fence(struct aliases *aliases, char to[ITEM_TEXT_LEN], const char *name)
{
	u32 ctx, timestamp;

	if (fence_is_batch(name, &ctx, &timestamp))
		snprintf(to, ITEM_TEXT_LEN, KGSL_FENCE_PREFIX "%u: %u", ctx, timestamp);
	else if (*name)
		put_alias(aliases, to, name, strlen(name));
}

/* A name that comes from a thread's is cut to 15 bytes, at either end. */
static bool has_name(struct known_text *table, const char *word, size_t length)
{
	return find(table, word, length) ||
	       (length > COMM_LENGTH && (find(table, word, COMM_LENGTH) ||
					 find(table, word + length - COMM_LENGTH, COMM_LENGTH)));
}

/* Whether the dotted @word begins with a name in @table, as a class's name does with its app's */
static bool begins_with_name(struct known_text *table, const char *word, size_t length)
{
	for (size_t end = 1; end <= length; end++)
		if ((end == length || !isalnum((u8)word[end])) && has_name(table, word, end))
			return true;
	return false;
}

/* An app need not have run during the trace to be named in it. */
static bool looks_like_package(const char *word, size_t length)
{
	const char *first = memchr(word, '.', length);

	return first && first - word > 1 && first - word <= LONGEST_DOMAIN && islower((u8)*word) &&
	       islower((u8)first[1]) && memchr(first + 1, '.', word + length - first - 1);
}

/* The length of @text before the first word that names a hidden process */
static size_t own_length(const struct aliases *aliases, const char *text)
{
	const char *at = text;

	while (*at) {
		size_t length = strspn(at, LETTERS ".-@");

		if (begins_with_name(aliases->kept, at, length))
			at += length;
		else if (begins_with_name(aliases->hidden, at, length) ||
			 looks_like_package(at, length))
			break;
		else
			at += strspn(at, LETTERS) ?: 1;
	}
	return at - text;
}

/* These two work for every app, and name its windows, whose titles can be anything. */
static bool is_broker(const char *process)
{
	return word_names("surfaceflinger", 1, process) || word_names("system_server", 1, process);
}

/* Of a broker's text, the function's name that begins it may stay, and numbers after that. */
static size_t broker_length(const char *text)
{
	size_t length = strspn(text, LETTERS ":-");
	const char *rest = text + length;

	if (!rest[strspn(rest, DIGITS " ")])
		return strlen(text);
	if (!strncmp(rest, " - ", strlen(" - ")))
		return length + strlen(" - ");
	return *rest == ' ' && !strpbrk(rest, "#/") ? length + 1 : 0;
}

void alias_others(struct aliases *aliases, char *to, size_t size, const char *text,
		  const char *process)
{
	size_t length = own_length(aliases, text);

	if (is_broker(process))
		length = min_t(size_t, length, broker_length(text));
	if (!text[length]) {
		text_copy(to, size, text, length);
		return;
	}
	length = min_t(size_t, length, size - ALIAS_SIZE);
	memcpy(to, text, length);
	put_alias(aliases, to + length, text + length, marker_stem(text + length));
}
