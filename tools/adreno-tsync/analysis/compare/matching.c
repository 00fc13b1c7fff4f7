// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/compare/matching.h"

/* Ids and pids change from run to run, so names are tried first. */
enum rule { BY_IDENTITY, BY_BOTH_NAMES, BY_PROCESS, BY_THREAD, BY_ID, RULES };

/* Those with one key that are still unmatched, as indexes. The busiest comes first. */
struct namesakes {
	char *key;
	size_t *indexes;
	size_t count;
	size_t taken;
	UT_hash_handle hh;
};

/* Takes over @key, which may be NULL. */
static void enlist(struct namesakes **all, char *key, size_t index)
{
	struct namesakes *found;

	if (!key)
		return;
	HASH_FIND_STR(*all, key, found);
	if (found) {
		free(key);
	} else {
		found = xcalloc(1, sizeof(*found));
		found->key = key;
		HASH_ADD_STR(*all, key, found);
	}
	found->indexes = array_grow(found->indexes, found->count, sizeof(index));
	found->indexes[found->count++] = index;
}

/* Frees @key. Returns NULL if none with it is left. */
static struct namesakes *look_up(struct namesakes *all, char *key)
{
	struct namesakes *found = NULL;

	if (key)
		HASH_FIND_STR(all, key, found);
	free(key);
	return found && found->taken < found->count ? found : NULL;
}

static void forget(struct namesakes *all)
{
	struct namesakes *one, *next;

	HASH_ITER(hh, all, one, next) {
		HASH_DEL(all, one);
		free(one->key);
		free(one->indexes);
		free(one);
	}
}

static char *key_of(const struct context_summary *context, enum rule rule)
{
	const char *process = context->process, *thread = context->thread;
	const struct context_key *key = &context->context->key;

	if (rule == BY_IDENTITY)
		return xasprintf("%d %u %s/%s", key->pid, key->id, process, thread);
	if (rule == BY_BOTH_NAMES)
		return *process && *thread ? xasprintf("%s/%s", process, thread) : NULL;
	if (rule == BY_ID)
		return xasprintf("%u", key->id);
	return *(rule == BY_PROCESS ? process : thread) ?
	       xasprintf("%s", rule == BY_PROCESS ? process : thread) : NULL;
}

static bool differ(const char *a, const char *b)
{
	return *a && *b && strcmp(a, b);
}

static void match_by(struct comparison *comparison, bool *b_taken, enum rule rule)
{
	const struct summary *a = comparison->runs[0], *b = comparison->runs[1];
	struct namesakes *all = NULL;

	/* Two runs of one program can swap their ids, so those prove nothing across traces. */
	if (rule == BY_IDENTITY && a->timeline != b->timeline)
		return;
	for (size_t i = 0; i < b->context_count; i++)
		if (!b_taken[i])
			enlist(&all, key_of(&b->contexts[i], rule), i);
	for_each_in(pair, comparison->pairs, a->context_count) {
		struct namesakes *found = pair->sides[1] ?
			NULL : look_up(all, key_of(pair->sides[0], rule));
		const struct context_summary *other =
			found ? &b->contexts[found->indexes[found->taken]] : NULL;

		if (!other || differ(pair->sides[0]->process, other->process) ||
		    (rule == BY_ID && differ(pair->sides[0]->thread, other->thread)))
			continue;
		pair->sides[1] = other;
		b_taken[found->indexes[found->taken++]] = true;
	}
	forget(all);
}

static void match_contexts(struct comparison *comparison)
{
	const struct summary *a = comparison->runs[0], *b = comparison->runs[1];
	bool *b_taken = xcalloc(b->context_count, sizeof(*b_taken));

	comparison->pairs = xcalloc(a->context_count + b->context_count,
				    sizeof(*comparison->pairs));
	for (size_t i = 0; i < a->context_count; i++)
		comparison->pairs[comparison->pair_count++].sides[0] = &a->contexts[i];
	for (int rule = 0; rule < RULES; rule++)
		match_by(comparison, b_taken, rule);
	for (size_t i = 0; i < b->context_count; i++)
		if (!b_taken[i])
			comparison->pairs[comparison->pair_count++].sides[1] = &b->contexts[i];
	free(b_taken);
}

static char *line_key(const struct series_line *line)
{
	if (*line->process)
		return xasprintf("%s/%s", line->name, line->process);
	return xasprintf("%s %d", line->name, line->pid);
}

static void match_lines(struct comparison *comparison)
{
	const struct series_lines *a = &comparison->runs[0]->series,
				  *b = &comparison->runs[1]->series;
	struct namesakes *all = NULL;

	comparison->lines = xcalloc(a->count + b->count, sizeof(*comparison->lines));
	for (size_t i = 0; i < a->count; i++) {
		if (isnan(a->all[i].mean))
			continue;
		enlist(&all, line_key(&a->all[i]), comparison->line_count);
		comparison->lines[comparison->line_count++].sides[0] = &a->all[i];
	}
	for (size_t i = 0; i < b->count; i++) {
		struct namesakes *found = look_up(all, line_key(&b->all[i]));

		if (!isnan(b->all[i].mean))
			comparison->lines[found ? found->indexes[found->taken++] :
						  comparison->line_count++].sides[1] = &b->all[i];
	}
	forget(all);
}

void matching_find(struct comparison *comparison)
{
	match_contexts(comparison);
	match_lines(comparison);
}
