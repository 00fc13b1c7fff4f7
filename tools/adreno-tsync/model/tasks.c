// SPDX-License-Identifier: GPL-2.0
#include "model/tasks.h"
#include "util/memory.h"
#include "util/order.h"

/* The lives of one id come together, the earliest first. */
static void take_life(void *data, s32 id, const struct life *life)
{
	struct tasks *tasks = data;

	if (!life->pid && !*life->name)
		return;
	if (tasks->count && tasks->all[tasks->count - 1].id == (u64)id)
		free(tasks->all[tasks->count - 1].name);
	else
		tasks->all = array_grow(tasks->all, tasks->count++, sizeof(*tasks->all));
	tasks->all[tasks->count - 1] = (struct task){ id, life->pid, xasprintf("%s", life->name) };
}

static int by_id(const void *a, const void *b)
{
	return ORDER(((const struct task *)a)->id, ((const struct task *)b)->id);
}

void tasks_copy(struct tasks *tasks, const struct input *input, bool threads)
{
	*tasks = (struct tasks){};
	input_lives(input, threads, take_life, tasks);
	SORT(tasks->all, tasks->count, by_id);
}

void tasks_free(struct tasks *tasks)
{
	for (size_t i = 0; i < tasks->count; i++)
		free(tasks->all[i].name);
	free(tasks->all);
}

const struct task *tasks_find(const struct tasks *tasks, s32 id)
{
	static const struct task nobody = { .name = (char *)"" };
	size_t i = FIRST_FROM(tasks->all, tasks->count, id);

	return i < tasks->count && tasks->all[i].id == (u64)id ? &tasks->all[i] : &nobody;
}
