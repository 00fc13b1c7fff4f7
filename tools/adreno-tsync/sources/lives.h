/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel gives a dead thread's id to a new one, so an id can have several lives in one
 * trace. This collects what the trace says of one id, and then cuts its time into lives.
 * Where the trace does not show which of two lives a moment belongs to, it belongs to neither.
 *
 * A thread's process is known from a TGID column, its atrace markers, systrace's process list,
 * Perfetto's linux.process_stats, or task_newtask.
 */
#ifndef SOURCES_LIVES_H
#define SOURCES_LIVES_H

#include "sources/input.h"

/* A thread that changes its name more often than this is a pool's, and names its tasks. */
#define MAX_RENAMES 16

enum sighting_kind {
	SEEN_NAME,
	SEEN_OWNER,	/* value is the process; for a process, what tells it from others */
	SEEN_CLAIM,	/* the same by the thread's own word, which counts if there is no better */
	SEEN_NOTHING,	/* it turned out to be of another life */
	SEEN_BIRTH,	/* value is the thread that made it, or the id itself for a new process */
	SEEN_DEATH
};

/* One thing that was said of an id, first at @from_ns and last at @until_ns */
struct sighting {
	u64 from_ns;
	u64 until_ns;
	enum sighting_kind kind;
	s32 value;
	char *name;
};

/* All zeroes is empty. There are no @lives until history_settle(), and at least one after it. */
struct history {
	struct sighting *sightings;
	size_t sighting_count;
	struct life *lives;
	size_t life_count;
};

/* Android starts each app under such a name, and then renames it. */
bool name_is_unspecialized(const char *name, size_t length);

/* Sightings may come in any order. Returns whether this one is new, and takes up room. */
bool history_add(struct history *history, u64 ns, enum sighting_kind kind, s32 value,
		 const char *name, size_t length);

/* The last moment at which it was seen alive, or 0 */
u64 history_last_seen(const struct history *history);

/*
 * ftrace's text can give every line of an id the last name and process that it had. This
 * forgets those two wherever they were seen before the birth or death that led to them.
 */
void history_doubt_last_word(struct history *history);

/* @unseen is from when @old_name was last seen to when the new one was first. */
struct rename {
	struct span unseen;
	const char *old_name;
};

/* Gives the first changes of name that no birth or death explains. Returns how many. */
size_t history_find_renames(struct history *history, struct rename renames[MAX_RENAMES]);

/* The id passes to another at @ns. What was said of its owner on both sides holds for both. */
void history_cut(struct history *history, u64 ns);

void history_settle(struct history *history);
struct life *history_life_at(const struct history *history, u64 ns);
void history_free(struct history *history);

#endif /* SOURCES_LIVES_H */
