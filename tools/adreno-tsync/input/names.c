// SPDX-License-Identifier: GPL-2.0
/* Who each thread and process is. A trace's last word on an id is taken for all of it. */
#include <sched.h>

#include "input/reader.h"
#include "util/text.h"

/* Reused ids can make a thread seem its own ancestor. */
#define MAX_GENERATIONS 64

static struct task_name *find(struct task_name *table, s32 id)
{
	struct task_name *entry;

	HASH_FIND_BYHASHVALUE(hh, table, &id, sizeof(id), id * 2654435761U >> 8, entry);
	return entry;
}

static struct task_name *set_name(struct input *input, struct task_name **table, s32 id,
				  const char *name, size_t length)
{
	struct task_name *entry;

	if (id <= 0)
		return NULL;
	entry = find(*table, id);
	if (!entry) {
		if (HASH_COUNT(input->threads) + HASH_COUNT(input->processes) == MAX_NAMES) {
			input_fail(input, "it names over %d threads and processes", MAX_NAMES);
			return NULL;
		}
		entry = xcalloc(1, sizeof(*entry));
		entry->id = id;
		HASH_ADD_BYHASHVALUE(hh, *table, id, sizeof(id), id * 2654435761U >> 8, entry);
	}
	length = length ? strnlen(name, min_t(size_t, length, ITEM_NAME_LEN - 1)) : 0;
	if (length && (!entry->name || strncmp(entry->name, name, length) || entry->name[length])) {
		free(entry->name);
		entry->name = memcpy(xcalloc(length + 1, 1), name, length);
	}
	return entry;
}

void input_name_thread(struct input *input, s32 tid, s32 pid, const char *name, size_t length)
{
	struct task_name *thread = set_name(input, &input->threads, tid, name, length);

	if (thread && pid > 0)
		thread->pid = pid;
}

void input_name_process(struct input *input, s32 pid, const char *name, size_t length)
{
	set_name(input, &input->processes, pid, name, length);
	input_name_thread(input, pid, pid, "", 0);
}

/* CPUs are read in turn, so a birth can be told after the thread's own name. */
static void add_birth(struct input *input, const struct item_name *birth)
{
	size_t length = *input_thread_name(input, birth->tid) ? 0 : ITEM_NAME_LEN;
	struct task_name *thread;

	thread = set_name(input, &input->threads, birth->tid, birth->name, length);
	if (thread && birth->clone_flags & CLONE_THREAD)
		thread->sibling = birth->parent_tid;
	else if (thread)
		thread->pid = birth->tid;
}

void input_add_name(struct input *input, const struct item_name *name)
{
	if (name->parent_tid)
		add_birth(input, name);
	else if (name->tid)
		input_name_thread(input, name->tid, name->pid, name->name, ITEM_NAME_LEN);
	else
		input_name_process(input, name->pid, name->name, ITEM_NAME_LEN);
}

void input_settle_names(struct input *input)
{
	for (struct task_name *thread = input->threads; thread; thread = thread->hh.next) {
		const struct task_name *elder = thread;

		for (int i = 0; i < MAX_GENERATIONS && elder && !elder->pid; i++)
			elder = find(input->threads, elder->sibling);
		thread->pid = elder ? elder->pid : 0;
	}
}

const char *input_thread_name(const struct input *input, s32 tid)
{
	const struct task_name *thread = find(input->threads, tid);

	return thread && thread->name ? thread->name : "";
}

const char *input_process_name(const struct input *input, s32 pid)
{
	const struct task_name *process = find(input->processes, pid);

	return process && process->name ? process->name : input_thread_name(input, pid);
}

s32 input_thread_pid(const struct input *input, s32 tid)
{
	const struct task_name *thread = find(input->threads, tid);

	return thread ? thread->pid : 0;
}

void input_set_task_track(struct input *input, s32 id, bool thread, struct perfetto_track track)
{
	struct task_name *entry = set_name(input, thread ? &input->threads : &input->processes, id,
					   "", 0);

	if (entry)
		entry->track = track;
}

struct perfetto_track input_task_track(const struct input *input, s32 id, bool thread)
{
	const struct task_name *entry = find(thread ? input->threads : input->processes, id);

	return entry ? entry->track : (struct perfetto_track){};
}

static void give_names(const struct task_name *entry, bool threads,
		       void (*take)(void *data, const struct item *item), void *data)
{
	for (; entry; entry = entry->hh.next) {
		struct item item = { .type = ITEM_NAME, .cpu = -1 };

		item.name.pid = threads ? entry->pid : entry->id;
		item.name.tid = threads ? entry->id : 0;
		if (entry->name)
			text_copy(item.name.name, ITEM_NAME_LEN, entry->name, ITEM_NAME_LEN);
		take(data, &item);
	}
}

void input_names(const struct input *input, void (*take)(void *data, const struct item *item),
		 void *data)
{
	give_names(input->processes, false, take, data);
	give_names(input->threads, true, take, data);
}

static void free_table(struct task_name **table)
{
	struct task_name *entry, *next;

	HASH_ITER(hh, *table, entry, next) {
		HASH_DEL(*table, entry);
		free(entry->name);
		free(entry);
	}
}

void input_free_names(struct input *input)
{
	free_table(&input->threads);
	free_table(&input->processes);
}
