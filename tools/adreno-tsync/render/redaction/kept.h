/* SPDX-License-Identifier: GPL-2.0 */
/* Whom a redaction keeps: lives, not ids, since an id can pass to somebody else. */
#ifndef RENDER_REDACTION_KEPT_H
#define RENDER_REDACTION_KEPT_H

#include "sources/input.h"

struct kept {
	struct input *input;
	struct kept_life *lives;
	/* A context was asked for whose threads the trace does not name. */
	bool has_unnamed;
};

/*
 * Each of @words is a process's id, name or "ID:NAME"; failing that, a thread's; or "ctx:ID",
 * for the threads that queue work on a context. Exits if one is nobody's, or fits several.
 */
void kept_find(struct kept *kept, struct input *input, const char *const *words, size_t count);
void kept_add(struct kept *kept, const struct life *life);
void kept_free(struct kept *kept);

/* Whether that life of a process or a thread was asked for itself */
bool kept_has(const struct kept *kept, const struct life *life);

static inline bool kept_has_process(const struct kept *kept, s32 pid, u64 ns)
{
	return kept_has(kept, input_process_at(kept->input, pid, ns));
}

static inline bool kept_has_thread(const struct kept *kept, const struct life *thread, u64 ns)
{
	return kept_has(kept, thread) || kept_has_process(kept, thread->pid, ns);
}

/* Whether @word is @id, @name, or the last part of a @name that is a path */
bool word_names(const char *word, s32 id, const char *name);

#endif /* RENDER_REDACTION_KEPT_H */
