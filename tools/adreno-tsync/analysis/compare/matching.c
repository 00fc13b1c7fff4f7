// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/compare/matching.h"

/* Ids and pids change from run to run, and can even be swapped, so they count only in one trace. */
enum rule { BY_IDENTITY, BY_BOTH_NAMES, BY_PROCESS, BY_THREAD, BY_RANK, RULES };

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

static char *key_of(const struct entrant *entrant, enum rule rule)
{
	const struct context *context = entrant->named_by;
	const char *process = context->process_name, *thread = context->thread;

	if (rule == BY_IDENTITY)
		return xasprintf("%p", context);
	if (rule == BY_BOTH_NAMES)
		return *process && *thread ? xasprintf("%s/%s", process, thread) : NULL;
	if (rule == BY_RANK)
		return xasprintf("%d", app_is_backstage(entrant->app));
	return *(rule == BY_PROCESS ? process : thread) ?
	       xasprintf("%s", rule == BY_PROCESS ? process : thread) : NULL;
}

static bool differ(const char *a, const char *b)
{
	return *a && *b && strcmp(a, b);
}

/* Sets those of @homes, one for each of @entrants, that @rule finds a free pair for. */
static void match_by(struct pair **homes, struct entrants entrants, const struct pairs *pairs,
		     bool *taken, enum rule rule)
{
	struct namesakes *all = NULL;

	for (size_t i = 0; i < pairs->count; i++)
		if (!taken[i])
			enlist(&all, key_of(pair_first(&pairs->all[i]), rule), i);
	for (size_t i = 0; i < entrants.count; i++) {
		struct namesakes *found = homes[i] ? NULL :
					  look_up(all, key_of(&entrants.all[i], rule));
		struct pair *pair = found ? &pairs->all[found->indexes[found->taken]] : NULL;
		const struct context *own = entrants.all[i].named_by;

		if (!pair || differ(own->process_name, pair_first(pair)->named_by->process_name) ||
		    (rule == BY_RANK && differ(own->thread, pair_first(pair)->named_by->thread)))
			continue;
		homes[i] = pair;
		taken[found->indexes[found->taken++]] = true;
	}
	forget(all);
}

void matching_add(struct pairs *pairs, struct entrants entrants, int side)
{
	struct pair **homes = xcalloc(entrants.count, sizeof(*homes));
	bool *taken = xcalloc(pairs->count, sizeof(*taken));

	pairs->all = xreallocarray(pairs->all, pairs->count + entrants.count + 1,
				   sizeof(*pairs->all));
	for (int rule = 0; rule < RULES; rule++)
		match_by(homes, entrants, pairs, taken, rule);
	for (size_t i = 0; i < entrants.count; i++) {
		struct entrants *runs;

		if (!homes[i]) {
			homes[i] = &pairs->all[pairs->count++];
			*homes[i] = (struct pair){};
		}
		runs = &homes[i]->sides[side];
		runs->all = array_grow(runs->all, runs->count, sizeof(*runs->all));
		runs->all[runs->count++] = entrants.all[i];
	}
	free(entrants.all);
	free(taken);
	free(homes);
}

static char *line_key(const struct series_line *line)
{
	if (*line->process)
		return xasprintf("%s/%s", line->name, line->process);
	return xasprintf("%s %d", line->name, line->pid);
}

void matching_add_lines(struct line_pairs *pairs, const struct series_lines *lines, int side)
{
	struct namesakes *all = NULL;

	for (size_t i = 0; i < pairs->count; i++)
		enlist(&all, line_key(pairs->all[i].line), i);
	for_each_in(line, lines->all, lines->count) {
		struct namesakes *found = look_up(all, line_key(line));
		struct line_pair *pair;
		size_t before;

		if (isnan(line->mean))
			continue;
		if (!found) {
			pairs->all = array_grow(pairs->all, pairs->count, sizeof(*pairs->all));
			pairs->all[pairs->count++] = (struct line_pair){ line, { NAN, NAN }, {} };
		}
		pair = &pairs->all[found ? found->indexes[found->taken++] : pairs->count - 1];
		before = pair->counts[side]++;
		pair->means[side] =
			((before ? before * pair->means[side] : 0) + line->mean) / (before + 1);
	}
	forget(all);
}
