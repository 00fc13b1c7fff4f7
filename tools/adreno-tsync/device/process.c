// SPDX-License-Identifier: GPL-2.0
#include "device/process.h"
#include "device/system.h"
#include "util/memory.h"
#include "util/text.h"

/* An Android app renames itself after it starts, and pids are reused. */
#define REFRESH_NS NSEC_PER_SEC

struct process {
	s32 pid;
	u64 refresh_ns;
	char name[ITEM_NAME_LEN];
	UT_hash_handle hh;
};

static struct process *processes;

static struct process *find(s32 pid)
{
	struct process *process;

	HASH_FIND_INT(processes, &pid, process);
	return process;
}

static s32 owner(const struct item *item)
{
	if (item->type == ITEM_BATCH)
		return item->batch.pid;
	if (item->type == ITEM_KGSL &&
	    (item->kgsl.kind == KGSL_QUEUED || item->kgsl.kind == KGSL_CONTEXT_CREATE))
		return item->kgsl.task.pid;
	return 0;
}

bool process_notice(const struct item *item, struct item *name)
{
	s32 pid = owner(item);
	struct process *process = find(pid);
	char text[ITEM_NAME_LEN];

	if (!pid || (process && item->ns < process->refresh_ns))
		return false;
	if (!process) {
		process = xcalloc(1, sizeof(*process));
		process->pid = pid;
		HASH_ADD_INT(processes, pid, process);
	}
	process->refresh_ns = item->ns + REFRESH_NS;

	/* Kernel threads and exited processes have only the short name. */
	file_read(text, sizeof(text), "/proc/%d/cmdline", pid);
	if (!*text && !*process->name)
		file_read(text, sizeof(text), "/proc/%d/comm", pid);
	if (!*text || !strcmp(text, process->name))
		return false;

	text_copy(process->name, sizeof(process->name), text, strlen(text));
	*name = (struct item){ .type = ITEM_NAME, .cpu = -1 };
	name->name.pid = pid;
	memcpy(name->name.name, process->name, sizeof(process->name));
	return true;
}

const char *process_name(s32 pid)
{
	const struct process *process = find(pid);

	return process ? process->name : "";
}

s32 process_of_thread(s32 tid)
{
	static const char key[] = "\nTgid:";
	char status[256];
	const char *line;

	file_read(status, sizeof(status), "/proc/%d/status", tid);
	line = strstr(status, key);
	return line ? atoi(line + strlen(key)) : 0;
}
