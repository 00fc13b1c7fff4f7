/* SPDX-License-Identifier: GPL-2.0 */
/* The names of a trace's threads, or of its processes. Each is of the last to have had the id. */
#ifndef MODEL_TASKS_H
#define MODEL_TASKS_H

#include "sources/input.h"

/**
 * struct task - a thread or a process
 * @id: its own
 * @pid: a thread's process, or 0
 * @name: as the trace gave it, or ""
 */
struct task {
	u64 id;
	s32 pid;
	char *name;
};

/* In order of id */
struct tasks {
	struct task *all;
	size_t count;
};

void tasks_copy(struct tasks *tasks, const struct input *input, bool threads);
void tasks_free(struct tasks *tasks);

/* Never NULL: an unknown id has no name and no process. */
const struct task *tasks_find(const struct tasks *tasks, s32 id);

#endif /* MODEL_TASKS_H */
