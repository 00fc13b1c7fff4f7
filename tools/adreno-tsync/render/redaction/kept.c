// SPDX-License-Identifier: GPL-2.0
#include "analysis/sentences.h"
#include "core/event.h"
#include "render/redaction/kept.h"
#include "util/text.h"

/* An error lists no more than this many. */
#define MAX_CHOICES 12

struct kept_life {
	const struct life *life;
	UT_hash_handle hh;
};

/* A process, or a thread. Those of one process that have the same name are one choice. */
struct keep_choice {
	s32 id;
	s32 owner;
	const char *name;
};

/**
 * struct search - for one of the user's words
 * @kept: where to add what it names
 * @word: the user's
 * @found: it names something
 * @threads: threads are being searched, and not processes
 * @choices: the different ones that it names
 * @choice_count: how many; one more than MAX_CHOICES if there are more
 * @ctx: the context that it may name
 * @pid: that context's owner so far, or 0
 * @timestamp: of its latest batch to be queued
 * @has_user: some thread is known to use the context
 * @reused: the context's id has had a second owner
 */
struct search {
	struct kept *kept;
	const char *word;
	bool found;
	bool threads;
	struct keep_choice choices[MAX_CHOICES];
	size_t choice_count;
	u32 ctx;
	s32 pid;
	u32 timestamp;
	bool has_user;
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

static void add_choice(struct search *search, struct keep_choice choice)
{
	for (size_t i = 0; i < min_t(size_t, search->choice_count, MAX_CHOICES); i++)
		if (search->choices[i].owner == choice.owner &&
		    !strcmp(search->choices[i].name, choice.name))
			return;
	if (search->choice_count < MAX_CHOICES)
		search->choices[search->choice_count] = choice;
	search->choice_count += search->choice_count <= MAX_CHOICES;
}

/* Whether @word is "ID:NAME". A name may be given as it is printed. */
static bool word_names_both(const char *word, s32 id, const char *name)
{
	char printed[ITEM_NAME_LEN], *rest;

	return id > 0 && strtoll(word, &rest, 10) == id && *rest == ':' &&
	       (!strcmp(rest + 1, name) ||
		!strcmp(rest + 1, text_quotable(printed, sizeof(printed), name)));
}

/* A life with no name is a stretch between two owners, unless the id never had a better one. */
static void match_life(void *data, s32 id, const struct life *life)
{
	struct search *search = data;
	const struct input *input = search->kept->input;
	const char *last_name = search->threads ? input_thread_name(input, id) :
						  input_process_name(input, id);

	if ((!*life->name && life->name != last_name) ||
	    !(word_names(search->word, id, life->name) ||
	      word_names_both(search->word, id, life->name)))
		return;
	kept_add(search->kept, life);
	search->found = true;
	add_choice(search, (struct keep_choice){
		id, search->threads ? life->pid ?: id : id, life->name
	});
}

static void refuse_choices(const struct search *search)
{
	const struct input *input = search->kept->input;
	char *list = NULL;

	for (size_t i = 0; i < min_t(size_t, search->choice_count, MAX_CHOICES); i++) {
		const struct keep_choice *choice = &search->choices[i];
		const char *process = input_process_name(input, choice->owner);
		char name[ITEM_NAME_LEN];

		sentence_extend(&list, "%s\"%d:%s\"", i ? ", " : "", choice->id,
				text_quotable(name, sizeof(name), choice->name));
		if (search->threads && choice->owner != choice->id)
			sentence_extend(&list, " of pid %d%s%s", choice->owner, *process ? " " : "",
					text_quotable(name, sizeof(name), process));
	}
	die("in %s, '%s' is more than one %s. Keep one or more of %s%s", input_info(input)->name,
	    search->word, search->threads ? "process's thread" : "process", list,
	    search->choice_count > MAX_CHOICES ? ", and others" : "");
}

static void take_user(struct search *search, u64 ns, s32 pid, s32 tid, u32 timestamp)
{
	const struct life *thread = input_thread_at(search->kept->input, tid, ns);

	pid = thread->pid ?: pid;
	search->reused |= (pid && search->pid && pid != search->pid) ||
			  (timestamp && search->timestamp &&
			   tsync_timestamp_before(timestamp, search->timestamp));
	search->pid = pid ?: search->pid;
	search->timestamp = timestamp ?: search->timestamp;
	search->has_user |= tid > 0;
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
		kept->has_unnamed |= !search.has_user;
	} else {
		input_lives(kept->input, false, match_life, &search);
		search.threads = !search.found;
		if (search.threads)
			input_lives(kept->input, true, match_life, &search);
	}
	if (search.choice_count > 1)
		refuse_choices(&search);
	if (search.reused)
		die("in %s, %s has more than one owner: keep a process or a thread instead", name, word);
	if (!search.found)
		die("%s has no process '%s', nor such a thread or ctx:ID. Its report lists those that draw",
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
