// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <strings.h>

#include "formats/known_markers.h"
#include "render/redaction/aliases.h"
#include "util/memory.h"
#include "util/text.h"

/* Every fence has a name of its own, but is long over by the time that this many more came. */
#define MAX_GIVEN	65536
/* A shorter name, such as "sh", is found in innocent text and gives little away. */
#define SHORTEST_NAME	4
/* "com", "org" or a country's letters begin a package's name. "android" and "java" do not. */
#define LONGEST_DOMAIN	3
/* The kernel's ids are below 2^22. */
#define ID_DIGITS	7
#define ALIAS_SIZE	sizeof("[hidden 4294967295]")

#define LETTERS		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS		"0123456789"
#define ALPHABET	26

/* @shown is for a stem: how much of it may stay. */
struct known_text {
	u32 number;
	u32 shown;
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
	bool threads;
};

static void list_life(void *data, s32 id, const struct life *life)
{
	const struct listing *listing = data;
	struct aliases *aliases = listing->aliases;
	bool kept = listing->threads ? kept_has_thread(aliases->whom, life, life->from_ns) :
				       kept_has(aliases->whom, life);
	size_t length;
	const char *name = bare_name(life->name, &length);

	if (length >= SHORTEST_NAME && id < REDACTED_PID)
		add(kept ? &aliases->kept : &aliases->hidden, name, length);
}

void aliases_init(struct aliases *aliases, const struct kept *kept)
{
	*aliases = (struct aliases){ .whom = kept };
	input_lives(kept->input, false, list_life, &(struct listing){ aliases, false });
	input_lives(kept->input, true, list_life, &(struct listing){ aliases, true });
}

void aliases_free(struct aliases *aliases)
{
	while (aliases->hidden)
		drop_oldest(&aliases->hidden);
	while (aliases->kept)
		drop_oldest(&aliases->kept);
	while (aliases->given)
		drop_oldest(&aliases->given);
	while (aliases->stems)
		drop_oldest(&aliases->stems);
}

u32 alias_number(struct aliases *aliases, const void *bytes, size_t size)
{
	struct known_text *entry = add(&aliases->given, bytes, size);

	entry->number = entry->number ?: ++aliases->count;
	/* A name that is in use throughout, as a display's timeline is, must keep its number. */
	HASH_DEL(aliases->given, entry);
	HASH_ADD(hh, aliases->given, text, size, entry);
	if (HASH_COUNT(aliases->given) > MAX_GIVEN)
		drop_oldest(&aliases->given);
	return entry->number;
}

void alias_rest(struct aliases *aliases, char *to, size_t size, const char *text, size_t length)
{
	if (!text[length]) {
		text_copy(to, size, text, length);
		return;
	}
	length = min_t(size_t, length, size - ALIAS_SIZE);
	snprintf(to, size, "%.*s[hidden %u]", (int)length, text,
		 alias_number(aliases, text + length, strlen(text + length)));
}

void alias_fence(struct aliases *aliases, char to[ITEM_TEXT_LEN], const char *name)
{
	u32 ctx, timestamp;

	if (fence_is_batch(name, &ctx, &timestamp))
		snprintf(to, ITEM_TEXT_LEN, KGSL_FENCE_PREFIX "%u: %u", ctx, timestamp);
	else
		alias_rest(aliases, to, ITEM_TEXT_LEN, name, 0);
}

/*
 * The length of the longest name in @table that begins the dotted @word, as an app's begins its
 * classes'; or 0. A name that comes from a thread's is cut to 15 bytes, at either end.
 */
static size_t name_length(struct known_text *table, const char *word, size_t length)
{
	for (size_t end = length; end; end--)
		if ((end == length || end == COMM_MAX || !isalnum((u8)word[end])) &&
		    (find(table, word, end) ||
		     (end > COMM_MAX && find(table, word + end - COMM_MAX, COMM_MAX))))
			return end;
	return 0;
}

/* An app need not have run during the trace to be named in it. */
static bool looks_like_package(const char *word, size_t length)
{
	const char *first = memchr(word, '.', length);

	if (text_begins(word, "com.") || text_begins(word, "org."))
		return isalpha((u8)first[1]);
	return first && first - word > 1 && first - word <= LONGEST_DOMAIN && islower((u8)*word) &&
	       islower((u8)first[1]) && memchr(first + 1, '.', word + length - first - 1);
}

/* As in "pid 12", "tid: 12" and "owner (12)". Any other number may be a frame's. */
static bool is_called_id(const char *text, const char *number)
{
	if (number - text >= 2 && text_begins(number - 2, " ("))
		return true;
	while (number > text && strchr(" :=", number[-1]))
		number--;
	return number - text >= 3 &&
	       (!strncasecmp(number - 3, "pid", 3) || !strncasecmp(number - 3, "tid", 3));
}

static bool is_hidden_id(const struct aliases *aliases, const char *word, u64 ns)
{
	const struct life *thread;
	size_t digits = strspn(word, DIGITS);

	if (!digits || digits > ID_DIGITS)
		return false;
	thread = input_thread_at(aliases->whom->input, atoi(word), ns);
	return (thread->pid || *thread->name) && !kept_has_thread(aliases->whom, thread, ns);
}

/* The length of @text before the first word that names somebody who is hidden */
static size_t own_length(const struct aliases *aliases, const char *text, size_t size, bool broker,
			 u64 ns)
{
	const char *at = text;

	while (*at) {
		size_t length = strspn(at, LETTERS DIGITS "_.-@");
		size_t own = name_length(aliases->kept, at, length);
		/* A package's name that has lost its end cannot be looked up. */
		bool cut = (size_t)(at - text) + length >= size - 1 && memchr(at, '.', length);

		if (name_length(aliases->hidden, at, length) > own ||
		    (!own && (cut || looks_like_package(at, length))) ||
		    ((broker || is_called_id(text, at)) && is_hidden_id(aliases, at, ns)))
			break;
		at += memchr(at, '.', own) ? length : own ?: strspn(at, LETTERS DIGITS) ?: 1;
	}
	return at - text;
}

/* These two work for every app, and name its windows, whose titles can be anything. */
static bool is_brokers(const struct aliases *aliases, const char *text, s32 pid, u64 ns)
{
	const char *process = input_process_at(aliases->whom->input, pid, ns)->name;

	/* A layer's counter shows SurfaceFlinger up if it has no name. */
	return known_marker(text, ROLE_LAYER) || word_names("surfaceflinger", 1, process) ||
	       word_names("system_server", 1, process);
}

/*
 * Of a broker's text, the function's name that begins it may stay, and numbers after that. A
 * word with a capital may be a title, unless it is a class's.
 */
static size_t broker_length(const char *text)
{
	size_t length = strspn(text, LETTERS DIGITS "_:-");
	const char *rest = text + length;

	if (!islower((u8)*text) && !memmem(text, length, "::", 2))
		return 0;
	if (!rest[strspn(rest, DIGITS " ")])
		return strlen(text);
	if (text_begins(rest, " - "))
		return length + strlen(" - ");
	return *rest == ' ' && !strpbrk(rest, "#/") ? length + 1 : 0;
}

/* A known name stays whatever a hidden thread is called, so that its role does. */
static size_t shown_length(const struct aliases *aliases, const char *text, size_t size,
			   bool broker, u64 ns)
{
	const struct known_marker *known = known_marker(text, ~ROLE_NO_LAYER);
	size_t length = own_length(aliases, text, size, broker, ns);

	if (broker)
		length = min_t(size_t, length, broker_length(text));
	return max_t(size_t, length, known ? strlen(known->name) : 0);
}

void alias_others(struct aliases *aliases, char *to, size_t size, const char *text,
		  s32 pid, u64 ns)
{
	alias_rest(aliases, to, size, text,
		   shown_length(aliases, text, size, is_brokers(aliases, text, pid, ns), ns));
}

/* What a broker may not say must not silence an app, so each kind has stems of its own. */
static size_t stem_key(char key[1 + ITEM_TEXT_LEN], const char *text, bool broker)
{
	*key = broker;
	return 1 + marker_stem(key + 1, text, ITEM_TEXT_LEN - 1);
}

void alias_preview_marker(struct aliases *aliases, const char *text, s32 pid, u64 ns)
{
	bool broker = is_brokers(aliases, text, pid, ns);
	size_t length = shown_length(aliases, text, ITEM_TEXT_LEN, broker, ns);
	char key[1 + ITEM_TEXT_LEN];
	struct known_text *stem;

	if (!text[length])
		return;
	stem = add(&aliases->stems, key, stem_key(key, text, broker));
	length = marker_stem(key, text, min_t(size_t, length, ITEM_TEXT_LEN - ALIAS_SIZE));
	stem->shown = stem->number ? min_t(u32, stem->shown, length) : length;
	stem->number = stem->number ?: HASH_COUNT(aliases->stems);
}

/* Counts as a spreadsheet does its columns: A to Z, then AA. Returns the end. */
static char *put_letters(char *to, u32 number)
{
	if (!number--)
		return to;
	to = put_letters(to, number / ALPHABET);
	*to = 'A' + number % ALPHABET;
	return to + 1;
}

void alias_marker(struct aliases *aliases, char to[ITEM_TEXT_LEN], const char *text,
		  s32 pid, u64 ns)
{
	char key[1 + ITEM_TEXT_LEN];
	const struct known_text *stem =
		find(aliases->stems, key, stem_key(key, text, is_brokers(aliases, text, pid, ns)));

	if (!stem) {
		text_copy(to, ITEM_TEXT_LEN, text, strlen(text));
		return;
	}
	/* Digits go too, as with them the part that stays might not fit. */
	memcpy(to, key + 1, stem->shown);
	strcpy(put_letters(stpcpy(to + stem->shown, "[hidden "), stem->number), "]");
}
