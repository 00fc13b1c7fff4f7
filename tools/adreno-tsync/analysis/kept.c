// SPDX-License-Identifier: GPL-2.0
#include "analysis/kept.h"
#include "util/memory.h"

struct kept_life {
	const struct life *life;
	UT_hash_handle hh;
};

/**
 * struct search - for one of the user's words
 * @kept: where to add what it names
 * @word: the user's
 * @found: it names something
 * @ctx: the context that it may name
 * @pid: that context's owner so far, or 0
 * @timestamp: of its latest batch to be queued
 * @reused: the context's id has had a second owner
 */
struct search {
	struct kept *kept;
	const char *word;
	bool found;
	u32 ctx;
	s32 pid;
	u32 timestamp;
	bool reused;
};

bool word_names(const char *word, s32 id, const char *name)
{
	const char *slash = strrchr(name, '/');
	char number[16];

	snprintf(number, sizeof(number), "%d", id);
	return id > 0 && *word &&
	       (!strcmp(word, number) || !strcmp(word, name) ||
		(slash && !strcmp(word, slash + 1)));
}

bool kept_has(const struct kept *kept, const struct life *life)
{
	struct kept_life *found;

	HASH_FIND_PTR(kept->lives, &life, found);
	return found;
}

void kept_add(struct kept *kept, const struct life *life)
{
	struct kept_life *entry;

	if (kept_has(kept, life))
		return;
	entry = xcalloc(1, sizeof(*entry));
	entry->life = life;
	HASH_ADD_PTR(kept->lives, life, entry);
}

/* An id means the last to have had it, which is the one that the user can have seen running. */
static void match_life(struct search *search, s32 id, const struct life *life,
		       const char *last_name)
{
	if (word_names(search->word, id, life->name) &&
	    (!word_names(search->word, id, "") || life->name == last_name)) {
		kept_add(search->kept, life);
		search->found = true;
	}
}

static void match_process(void *data, s32 pid, const struct life *life)
{
	struct search *search = data;

	match_life(search, pid, life, input_process_name(search->kept->input, pid));
}

static void match_thread(void *data, s32 tid, const struct life *life)
{
	struct search *search = data;

	match_life(search, tid, life, input_thread_name(search->kept->input, tid));
}

static void take_user(struct search *search, u64 ns, s32 pid, s32 tid, u32 timestamp)
{
	const struct life *thread = input_thread_at(search->kept->input, tid, ns);

	pid = thread->pid ?: pid;
	search->reused |= (pid && search->pid && pid != search->pid) ||
			  (timestamp && search->timestamp &&
			   (s32)(timestamp - search->timestamp) < 0);
	search->pid = pid ?: search->pid;
	search->timestamp = timestamp ?: search->timestamp;
	if (tid > 0)
		kept_add(search->kept, thread);
}

static void match_context(void *data, const struct item *item)
{
	const struct item_kgsl *kgsl = &item->kgsl;
	struct search *search = data;

	if (item->type == ITEM_BATCH && item->batch.ctx == search->ctx) {
		take_user(search, item_queued_ns(item), item->batch.pid, item->batch.tid, 0);
		search->found = true;
	} else if (item->type == ITEM_KGSL && kgsl->ctx == search->ctx) {
		if (kgsl->kind == KGSL_QUEUED)
			take_user(search, item->ns, 0, kgsl->task.tid, kgsl->timestamp);
		search->reused |= kgsl->kind == KGSL_CONTEXT_CREATE && search->found;
		search->found |= kgsl->kind <= KGSL_RETIRED;
	}
}

static void find_one(struct kept *kept, const char *word)
{
	struct search search = { .kept = kept, .word = word };
	const char *name = input_info(kept->input)->name;
	int end = 0;

	if (sscanf(word, "ctx:%9u%n", &search.ctx, &end) == 1 && !word[end]) {
		input_items(kept->input, match_context, &search);
	} else {
		input_lives(kept->input, false, match_process, &search);
		if (!search.found)
			input_lives(kept->input, true, match_thread, &search);
	}
	if (search.reused)
		die("in %s, %s has more than one owner: keep a process or a thread instead", name, word);
	if (!search.found)
		die("%s has no process '%s', nor such a thread or ctx:ID. See the columns of its CSV",
		    name, word);
}

void kept_find(struct kept *kept, struct input *input, const char *const *words, size_t count)
{
	*kept = (struct kept){ .input = input };
	for (size_t i = 0; i < count; i++)
		find_one(kept, words[i]);
}

void kept_free(struct kept *kept)
{
	struct kept_life *entry, *next;

	HASH_ITER(hh, kept->lives, entry, next) {
		HASH_DEL(kept->lives, entry);
		free(entry);
	}
}
