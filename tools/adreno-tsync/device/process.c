// SPDX-License-Identifier: GPL-2.0
#include "device/process.h"
#include "device/system.h"
#include "util/memory.h"
#include "util/text.h"

/* An Android app renames itself after it starts, and ids are reused. */
#define REFRESH_NS NSEC_PER_SEC

struct live_process {
	s32 pid;
	u64 refresh_ns;
	bool is_shown;
	char name[ITEM_NAME_LEN];
	UT_hash_handle hh;
};

/**
 * struct live_thread - one that has shown in the trace
 * @tid: its id
 * @pid: its process, or 0
 * @traced_pid: the process that the trace last gave for it, which can be a dead namesake's
 * @seen_ns: the time of its last event
 * @hh: keyed by @tid
 */
struct live_thread {
	s32 tid;
	s32 pid;
	s32 traced_pid;
	u64 seen_ns;
	UT_hash_handle hh;
};

static struct live_process *processes;
static struct live_thread *threads;

static struct live_process *find_process(s32 pid)
{
	struct live_process *process;

	HASH_FIND_INT(processes, &pid, process);
	return process;
}

static struct live_thread *find_thread(s32 tid)
{
	struct live_thread *thread;

	HASH_FIND_INT(threads, &tid, thread);
	return thread;
}

static s32 owner(const struct item *item)
{
	switch (item->type) {
	case ITEM_BATCH:
		return item->batch.pid;
	case ITEM_FAULT:
		return item->fault.pid;
	case ITEM_KGSL:
		return item->kgsl.kind == KGSL_QUEUED || item->kgsl.kind == KGSL_CONTEXT_CREATE ?
		       item->kgsl.task.pid : 0;
	case ITEM_SERIES:
		return item->series.pid;
	case ITEM_NAME:
		return item->name.pid;
	}
	return 0;
}

bool process_notice(const struct item *item, struct item *name)
{
	s32 pid = owner(item);
	struct live_process *process = pid > 0 ? find_process(pid) : NULL;
	char text[ITEM_NAME_LEN];

	if (pid <= 0)
		return false;
	if (!process) {
		process = xcalloc(1, sizeof(*process));
		process->pid = pid;
		HASH_ADD_INT(processes, pid, process);
	}
	process->is_shown |= item->type != ITEM_NAME;
	if (item->ns < process->refresh_ns)
		return false;
	process->refresh_ns = item->ns + REFRESH_NS;

	/* Kernel threads and exited processes have only the short name. */
	file_read(text, sizeof(text), "/proc/%d/cmdline", pid);
	if (!*text && !*process->name)
		file_read(text, sizeof(text), "/proc/%d/comm", pid);
	if (!*text || !strcmp(text, process->name))
		return false;

	text_copy(process->name, sizeof(process->name), text, strlen(text));
	*name = (struct item){ .ns = item->ns, .type = ITEM_NAME, .cpu = -1 };
	name->name.pid = pid;
	memcpy(name->name.name, process->name, sizeof(process->name));
	return true;
}

static s32 read_process_of(s32 tid)
{
	static const char key[] = "\nTgid:";
	char status[256];
	const char *line;

	file_read(status, sizeof(status), "/proc/%d/status", tid);
	line = strstr(status, key);
	return line ? atoi(line + strlen(key)) : 0;
}

bool thread_notice(const struct item_task *task, u64 ns, struct item *name)
{
	struct live_thread *thread = find_thread(task->tid);
	bool same;
	s32 pid;

	if (task->tid <= 0)
		return false;
	if (!thread) {
		thread = xcalloc(1, sizeof(*thread));
		thread->tid = task->tid;
		HASH_ADD_INT(threads, tid, thread);
	}
	/* After a long silence the id may have gone to another thread. */
	same = thread->seen_ns && ns < thread->seen_ns + REFRESH_NS &&
	       (!task->pid || task->pid == thread->traced_pid);
	thread->seen_ns = ns;
	if (same)
		return false;

	thread->traced_pid = task->pid;
	pid = read_process_of(task->tid) ?: task->pid;
	if (!pid || pid == thread->pid)
		return false;
	thread->pid = pid;
	*name = (struct item){ .ns = ns, .type = ITEM_NAME, .cpu = -1 };
	name->name.pid = pid;
	name->name.tid = task->tid;
	if (file_read(name->name.name, sizeof(name->name.name), "/proc/%d/comm", task->tid))
		memcpy(name->name.name, task->comm, sizeof(task->comm));
	return true;
}

/* top may still have to name a process that used the GPU or wrote markers. Few ever do. */
void thread_forget(s32 tid)
{
	struct live_process *process = find_process(tid);
	struct live_thread *thread = find_thread(tid);

	if (thread) {
		HASH_DEL(threads, thread);
		free(thread);
	}
	if (process && !process->is_shown) {
		HASH_DEL(processes, process);
		free(process);
	}
}

const char *process_name(s32 pid)
{
	const struct live_process *process = find_process(pid);

	return process ? process->name : "";
}

s32 process_of_thread(s32 tid)
{
	const struct live_thread *thread = find_thread(tid);

	return thread ? thread->pid : 0;
}
