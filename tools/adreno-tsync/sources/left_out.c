// SPDX-License-Identifier: GPL-2.0
/* Counts the events that nothing reads, by kind, so that a conversion can own up to them. */
#include "sources/reader.h"
#include "util/order.h"
#include "util/text.h"

#define NAME_SIZE	64
/* A kernel has about 2,000 kinds of event. Any beyond this many are counted together. */
#define MAX_KINDS	4096
#define NAMED_KINDS	8

struct left_out {
	char name[NAME_SIZE];
	u64 count;
	UT_hash_handle hh;
};

void input_left_out(struct input *input, const char *name, size_t length, u64 count)
{
	struct left_out *kind;

	length = min_t(size_t, length, NAME_SIZE - 1);
	HASH_FIND(hh, input->left_out, name, length, kind);
	if (!kind && HASH_COUNT(input->left_out) == MAX_KINDS) {
		input->left_out_unnamed += count;
		return;
	}
	if (!kind) {
		kind = xcalloc(1, sizeof(*kind));
		memcpy(kind->name, name, length);
		HASH_ADD(hh, input->left_out, name, length, kind);
	}
	kind->count += count;
}

bool input_left_out_any(const struct input *input, const char *part)
{
	for (const struct left_out *kind = input->left_out; kind; kind = kind->hh.next)
		if (strstr(kind->name, part))
			return true;
	return false;
}

static int commonest_first(const struct left_out *a, const struct left_out *b)
{
	return ORDER(b->count, a->count) ?: strcmp(a->name, b->name);
}

void input_say_left_out(struct input *input)
{
	char names[NAMED_KINDS * (NAME_SIZE + 32)], *end = names;
	u64 total = input->left_out_unnamed;
	u32 kinds = 0;

	if (!input->left_out)
		return;
	HASH_SORT(input->left_out, commonest_first);
	for (const struct left_out *kind = input->left_out; kind; kind = kind->hh.next) {
		if (kinds < NAMED_KINDS)
			end += sprintf(end, "%s%s (%llu)", kinds ? ", " : "", kind->name, kind->count);
		total += kind->count;
		kinds++;
	}
	if (kinds > NAMED_KINDS)
		sprintf(end, " and %u more", kinds - NAMED_KINDS);
	note("left out %llu event%s of %u kind%s that this tool does not read: %s", total,
	     plural(total, "s"), kinds, plural(kinds, "s"), names);
}

void input_free_left_out(struct input *input)
{
	struct left_out *kind, *next;

	HASH_ITER(hh, input->left_out, kind, next) {
		HASH_DEL(input->left_out, kind);
		free(kind);
	}
}
