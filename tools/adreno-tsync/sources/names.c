// SPDX-License-Identifier: GPL-2.0
/* Who each thread and process is, and was */
#include <zlib.h>

#include "sources/reader.h"
#include "util/text.h"

/* Linux's, whichever system this is */
#define LINUX_CLONE_THREAD	0x10000
/* A damaged trace can make a thread seem its own ancestor. */
#define MAX_GENERATIONS		64

static const struct life nobody = { .name = "" };

static struct task_name *find(struct task_name *table, s32 id)
{
	struct task_name *entry;

	HASH_FIND_BYHASHVALUE(hh, table, &id, sizeof(id), id * 2654435761U >> 8, entry);
	return entry;
}

static struct task_name *find_or_add(struct input *input, struct task_name **table, s32 id)
{
	struct task_name *entry = id > 0 ? find(*table, id) : NULL;

	if (entry || id <= 0)
		return entry;
	if (HASH_COUNT(*table) == MAX_NAMES) {
		input_fail(input, "it names over %d threads or processes", MAX_NAMES);
		return NULL;
	}
	entry = xcalloc(1, sizeof(*entry));
	entry->id = id;
	HASH_ADD_BYHASHVALUE(hh, *table, id, sizeof(id), id * 2654435761U >> 8, entry);
	return entry;
}

static bool count_sighting(struct input *input, bool is_news)
{
	input->sightings += is_news;
	if (input->sightings > MAX_SIGHTINGS)
		input_fail(input, "its threads are born, renamed or die over %d times", MAX_SIGHTINGS);
	return is_news;
}

/* Returns whether this was news. */
static bool see(struct input *input, struct task_name *entry, u64 ns, enum sighting_kind kind,
		s32 value)
{
	return entry &&
	       count_sighting(input, history_add(&entry->history, ns, kind, value, NULL, 0));
}

static void see_name(struct input *input, struct task_name *entry, u64 ns, const char *name,
		     size_t length)
{
	length = length ? strnlen(name, min_t(size_t, length, ITEM_NAME_LEN - 1)) : 0;
	if (entry && length)
		count_sighting(input, history_add(&entry->history, ns, SEEN_NAME, 0, name, length));
}

static void name_thread_at(struct input *input, u64 ns, s32 tid, s32 pid, const char *name,
			   size_t length)
{
	struct task_name *thread = find_or_add(input, &input->threads, tid);

	see_name(input, thread, ns, name, length);
	if (pid > 0 && see(input, thread, ns, SEEN_OWNER, pid))
		find_or_add(input, &input->processes, pid);
}

void input_name_thread(struct input *input, s32 tid, s32 pid, const char *name, size_t length)
{
	name_thread_at(input, input->now_ns, tid, pid, name, length);
}

static void name_process_at(struct input *input, u64 ns, s32 pid, const char *name, size_t length)
{
	see_name(input, find_or_add(input, &input->processes, pid), ns, name, length);
	name_thread_at(input, ns, pid, pid, "", 0);
}

void input_name_process(struct input *input, s32 pid, const char *name, size_t length)
{
	name_process_at(input, input->now_ns, pid, name, length);
	/* A pid that is listed under another name may be another process. */
	if (length && !name_is_unspecialized(name, length))
		see(input, find(input->processes, pid), input->now_ns, SEEN_OWNER,
		    crc32(0, (const u8 *)name, length) | 1);
}

void input_thread_claims(struct input *input, s32 tid, s32 pid)
{
	if (pid > 0 &&
	    see(input, find_or_add(input, &input->threads, tid), input->now_ns, SEEN_CLAIM, pid))
		find_or_add(input, &input->processes, pid);
}

void input_thread_died(struct input *input, s32 tid)
{
	/* Each of a redacted trace's threads stands for many. */
	if (tid >= REDACTED_PID)
		return;
	see(input, find(input->threads, tid), input->now_ns + 1, SEEN_DEATH, 0);
	see(input, find(input->processes, tid), input->now_ns + 1, SEEN_DEATH, 0);
}

static void add_birth(struct input *input, u64 ns, const struct item_name *birth)
{
	bool is_thread = birth->clone_flags & LINUX_CLONE_THREAD;

	input->has_births = true;
	see(input, find_or_add(input, &input->threads, birth->tid), ns, SEEN_BIRTH,
	    is_thread ? birth->parent_tid : birth->tid);
	if (!is_thread)
		see(input, find_or_add(input, &input->processes, birth->tid), ns, SEEN_BIRTH, 0);
	name_thread_at(input, ns, birth->tid, 0, birth->name, ITEM_NAME_LEN);
}

void input_add_name(struct input *input, const struct item *item)
{
	const struct item_name *name = &item->name;
	const struct task_name *known = find(input->threads, name->tid ?: name->pid);
	/*
	 * A capture's names have no time. Each is of the thread as it was last seen, or just
	 * after.
	 */
	u64 ns = item->ns ?:
		 (known ? history_last_seen(&known->history) : 0) + ++input->untimed_names;

	if (name->parent_tid)
		add_birth(input, ns, name);
	else if (name->tid)
		name_thread_at(input, ns, name->tid, name->pid, name->name, ITEM_NAME_LEN);
	else
		name_process_at(input, ns, name->pid, name->name, ITEM_NAME_LEN);
}

const struct life *input_thread_at(const struct input *input, s32 tid, u64 ns)
{
	const struct task_name *thread = find(input->threads, tid);

	return thread ? history_life_at(&thread->history, ns) : &nobody;
}

const struct life *input_process_at(const struct input *input, s32 pid, u64 ns)
{
	const struct task_name *process = find(input->processes, pid);

	return process ? history_life_at(&process->history, ns) : &nobody;
}

/* The last life of which anything is known */
static const struct life *last_life(const struct task_name *entry)
{
	for (size_t i = entry ? entry->history.life_count : 0; i; i--)
		if (entry->history.lives[i - 1].pid || *entry->history.lives[i - 1].name)
			return &entry->history.lives[i - 1];
	return &nobody;
}

static void find_process(const struct input *input, s32 tid, struct life *life)
{
	const struct life *elder = life;

	for (int i = 0;
	     i < MAX_GENERATIONS && !elder->pid && elder->sibling && elder->sibling != tid; i++) {
		tid = elder->sibling;
		elder = input_thread_at(input, tid, elder->from_ns);
	}
	life->pid = elder->pid ?: elder->sibling == tid ? tid : 0;
}

/* A thread does not outlive its process, though a later one may have the same two ids. */
static void end_with_process(const struct input *input, struct history *thread)
{
	for (size_t i = 0, count = thread->sighting_count; i < count; i++) {
		struct sighting owner = thread->sightings[i];
		const struct life *life = input_process_at(input, owner.value, owner.until_ns);

		if (owner.kind == SEEN_OWNER && life->from_ns > owner.from_ns)
			history_add(thread, life->from_ns, SEEN_DEATH, 0, NULL, 0);
	}
}

/* A process that nothing else names has the name that its main thread had in the end. */
static void name_by_main_thread(const struct input *input, struct task_name *process)
{
	struct history *history = &process->history;

	for (size_t i = 0; i < history->life_count; i++) {
		struct life *life = &history->lives[i];
		bool is_last = i + 1 == history->life_count;
		const struct life *main = input_thread_at(input, process->id,
							  is_last ? MAX_NS : life[1].from_ns - 1);
		bool between_owners = i && !is_last && life[-1].pid && life[1].pid;

		/* An id that passed to another process's thread has outlived its own. */
		while (main->from_ns > life->from_ns && main->pid != process->id &&
		       (main->pid || !*main->name))
			main--;
		if (!*life->name && !between_owners && (!main->pid || main->pid == process->id))
			life->name = main->name;
	}
}

static void note_company(const struct input *input, const struct task_name *thread)
{
	for (size_t i = 0; i < thread->history.sighting_count; i++) {
		const struct sighting *at = &thread->history.sightings[i];
		struct task_name *process = at->kind == SEEN_OWNER || at->kind == SEEN_CLAIM ?
			find(input->processes, at->value) : NULL;

		if (process && process->id != thread->id)
			spans_add(&process->company, at->from_ns, at->until_ns);
	}
}

/* Whether a list of processes has named it, which tells its lives apart better */
static bool is_listed(const struct task_name *process)
{
	for (size_t i = 0; i < process->history.sighting_count; i++)
		if (process->history.sightings[i].kind == SEEN_NAME)
			return true;
	return false;
}

/*
 * In a trace that has no births, a main thread with a new name may be a new process. It is
 * taken for one, unless another of its threads was seen on both sides of the change. That
 * proves nothing after an app, whose name has dots: the next one numbers its threads alike.
 */
static void cut_at_renames(const struct input *input, struct task_name *process)
{
	struct task_name *main = find(input->threads, process->id);
	struct spans *company = &process->company;
	struct rename renames[MAX_RENAMES];
	size_t count = main ? history_find_renames(&main->history, renames) : 0;

	spans_merge(company);
	for (size_t i = 0; i < count; i++) {
		struct span *unseen = &renames[i].unseen;
		size_t old = spans_first_reaching(company, unseen->from);
		size_t new = spans_first_reaching(company, unseen->to);

		if (old != new || !strchr(renames[i].old_name, '.')) {
			if (old < company->count && company->all[old].from <= unseen->from)
				unseen->from = company->all[old].to;
			if (new < company->count)
				unseen->to = min_t(u64, unseen->to, company->all[new].from);
		}
		if (unseen->from >= unseen->to)
			continue;
		history_cut(&process->history, unseen->from + 1);
		history_cut(&process->history, unseen->to);
		history_cut(&main->history, unseen->from + 1);
		history_cut(&main->history, unseen->to);
	}
}

void input_settle_names(struct input *input)
{
	struct task_name *entry;

	for (entry = input->threads; entry; entry = entry->hh.next) {
		if (input->info.format == INPUT_TEXT)
			history_doubt_last_word(&entry->history);
		if (!input->has_births)
			note_company(input, entry);
	}
	for (entry = input->processes; entry; entry = entry->hh.next) {
		if (!input->has_births && !is_listed(entry))
			cut_at_renames(input, entry);
		history_settle(&entry->history);
	}
	for (entry = input->threads; entry; entry = entry->hh.next) {
		end_with_process(input, &entry->history);
		history_settle(&entry->history);
	}
	for (entry = input->threads; entry; entry = entry->hh.next)
		for (size_t i = 0; i < entry->history.life_count; i++)
			find_process(input, entry->id, &entry->history.lives[i]);
	for (entry = input->processes; entry; entry = entry->hh.next)
		name_by_main_thread(input, entry);
}

const char *input_thread_name(const struct input *input, s32 tid)
{
	return last_life(find(input->threads, tid))->name;
}

const char *input_process_name(const struct input *input, s32 pid)
{
	return last_life(find(input->processes, pid))->name;
}

s32 input_thread_pid(const struct input *input, s32 tid)
{
	return last_life(find(input->threads, tid))->pid;
}

const char *input_batch_process(const struct input *input, const struct adreno_tsync_batch *batch,
				s64 shift_ns)
{
	u64 ns = (batch->queued_ns ?: batch->submit_ns ?: batch->retired_ns) - shift_ns;

	/* The module's times are in a clock of their own. */
	if (input->info.from_module)
		ns += input->clocks.raw_lag_ns;
	return input_process_at(input, batch->pid, ns)->name;
}

void input_set_task_track(struct input *input, s32 id, bool thread, struct perfetto_track track)
{
	struct task_name *entry = find_or_add(input, thread ? &input->threads : &input->processes,
					      id);

	if (entry)
		entry->track = track;
}

struct perfetto_track input_task_track(const struct input *input, s32 id, bool thread)
{
	const struct task_name *entry = find(thread ? input->threads : input->processes, id);

	return entry ? entry->track : (struct perfetto_track){};
}

void input_lives(const struct input *input, bool threads,
		 void (*take)(void *data, s32 id, const struct life *life), void *data)
{
	for (const struct task_name *entry = threads ? input->threads : input->processes; entry;
	     entry = entry->hh.next)
		for (size_t i = 0; i < entry->history.life_count; i++)
			take(data, entry->id, &entry->history.lives[i]);
}

static void free_table(struct task_name **table)
{
	struct task_name *entry, *next;

	HASH_ITER(hh, *table, entry, next) {
		HASH_DEL(*table, entry);
		history_free(&entry->history);
		free(entry->company.all);
		free(entry);
	}
}

void input_free_names(struct input *input)
{
	free_table(&input->threads);
	free_table(&input->processes);
}
