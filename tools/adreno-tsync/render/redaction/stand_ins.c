// SPDX-License-Identifier: GPL-2.0
#include "formats/capture_file.h"
#include "render/redaction/redaction.h"
#include "render/redaction/stand_ins.h"
#include "util/memory.h"
#include "util/text.h"

/* The threads that a trace never names all have the same life, so the id is needed too. */
struct thread_key {
	const struct life *life;
	s64 tid;
};

/* @tid is what it is shown as, once its name has been written. */
struct shown_thread {
	struct thread_key key;
	s32 tid;
	UT_hash_handle hh;
};

static struct thread_key key_of(const struct stand_ins *stand_ins, u64 ns, s32 tid)
{
	return (struct thread_key){ input_thread_at(stand_ins->kept->input, tid, ns), tid };
}

static struct shown_thread *find(const struct stand_ins *stand_ins, struct thread_key key)
{
	struct shown_thread *thread;

	HASH_FIND(hh, stand_ins->threads, &key, sizeof(key), thread);
	return thread;
}

static struct shown_thread *single_out(struct stand_ins *stand_ins, struct thread_key key)
{
	struct shown_thread *thread = find(stand_ins, key);

	if (!thread) {
		thread = xcalloc(1, sizeof(*thread));
		thread->key = key;
		HASH_ADD(hh, stand_ins->threads, key, sizeof(key), thread);
	}
	return thread;
}

/* A thread whose process is not known may be the kept app's, and pass its work on. */
static void look_at(void *data, const struct item *item)
{
	struct stand_ins *stand_ins = data;
	const struct life *woken;

	if (item->type == ITEM_SERIES && item->series.id == SERIES_MARKER &&
	    known_marker(item->series.text, ROLES_OF_A_CALL))
		single_out(stand_ins, key_of(stand_ins, item->ns, item->series.tid));
	if (item->type != ITEM_WAKING || !stand_ins->kept->lives)
		return;
	woken = key_of(stand_ins, item->ns, item->waking.tid).life;
	if (!woken->pid || kept_has_thread(stand_ins->kept, woken, item->ns))
		single_out(stand_ins, key_of(stand_ins, item->ns, item->waking.waker_tid));
}

void stand_ins_init(struct stand_ins *stand_ins, const struct kept *kept, FILE *file)
{
	*stand_ins = (struct stand_ins){ .kept = kept, .file = file };
	input_items(kept->input, look_at, stand_ins);
}

void stand_ins_free(struct stand_ins *stand_ins)
{
	struct shown_thread *thread, *next;

	HASH_ITER(hh, stand_ins->threads, thread, next) {
		HASH_DEL(stand_ins->threads, thread);
		free(thread);
	}
}

/* The event's own name for it may be that of another owner of the tid. */
static struct item_task as_itself(struct stand_ins *stand_ins, struct thread_key key, u64 ns)
{
	struct shown_thread *thread = single_out(stand_ins, key);
	struct item_task task = { .tid = key.tid };

	if (kept_has_process(stand_ins->kept, key.life->pid, ns))
		task.pid = key.life->pid;
	text_copy(task.comm, sizeof(task.comm), key.life->name, sizeof(task.comm));
	if (!thread->tid)
		capture_write_name(stand_ins->file, task.pid, task.tid, key.life->name);
	thread->tid = task.tid;
	return task;
}

/* The analysis knows some threads by name, so their stand-ins get a name of the same kind. */
static const char *fixed_name(const char *name)
{
	return thread_is_drivers(name) ? "kgsl" : thread_sends_vsync(name) ? "EventThread" : "hidden";
}

static struct item_task as_nameless(struct stand_ins *stand_ins, struct thread_key key)
{
	struct shown_thread *thread = single_out(stand_ins, key);
	bool is_new = thread->tid < REDACTED_OWN_TID;
	struct item_task task = { .pid = key.life->pid ? REDACTED_PID : 0 };

	if (is_new)
		thread->tid = REDACTED_OWN_TID + stand_ins->own_count++;
	task.tid = thread->tid;
	strcpy(task.comm, fixed_name(key.life->name));
	if (is_new)
		capture_write_name(stand_ins->file, task.pid, task.tid, task.comm);
	return task;
}

/* The module's records have no CPU, and go to the main thread. */
static struct item_task as_its_cpu(struct stand_ins *stand_ins, s32 cpu)
{
	struct item_task task = { REDACTED_PID, REDACTED_PID, REDACTED_NAME };

	if (cpu < 0 || cpu >= MAX_CPUS)
		return task;
	task = (struct item_task){ .pid = REDACTED_PID, .tid = REDACTED_FIRST_TID + cpu };
	snprintf(task.comm, sizeof(task.comm), "cpu-%d", task.tid);
	if (!stand_ins->named[cpu])
		capture_write_name(stand_ins->file, task.pid, task.tid, task.comm);
	stand_ins->named[cpu] = true;
	return task;
}

struct item_task stand_in_for(struct stand_ins *stand_ins, u64 ns, s32 cpu, s32 pid, s32 tid)
{
	struct thread_key key = key_of(stand_ins, ns, tid);

	if (!tid && pid && !kept_has_process(stand_ins->kept, pid, ns))
		pid = REDACTED_PID;
	if (!tid)
		return (struct item_task){ .pid = pid };
	if (kept_has_thread(stand_ins->kept, key.life, ns))
		return as_itself(stand_ins, key, ns);
	if (stand_ins->kept->has_unnamed || find(stand_ins, key) ||
	    thread_is_drivers(key.life->name))
		return as_nameless(stand_ins, key);
	return as_its_cpu(stand_ins, cpu);
}
