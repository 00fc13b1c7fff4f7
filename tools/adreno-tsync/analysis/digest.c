// SPDX-License-Identifier: GPL-2.0
#include "analysis/digest.h"
#include "analysis/headline.h"

/* Two files of one recording have the same events, but each moves them to BOOTTIME by itself. */
#define SAME_MOMENT_NS (2 * NSEC_PER_USEC)

/* When a late frame was handed over or a fault came, and whose it was */
struct moment {
	u64 ns;
	s32 pid;
};

/* Returns false if an earlier trace has it too. */
static bool is_new(struct digest *digest, struct moment moment)
{
	u64 from_ns = elapsed(SAME_MOMENT_NS, moment.ns);
	size_t i = FIRST_FROM(digest->seen, digest->sorted_count, from_ns);

	for (; i < digest->sorted_count && digest->seen[i].ns <= moment.ns + SAME_MOMENT_NS; i++)
		if (digest->seen[i].pid == moment.pid)
			return false;
	digest->seen = array_grow(digest->seen, digest->seen_count, sizeof(moment));
	digest->seen[digest->seen_count++] = moment;
	return true;
}

/* A steady slowness that runs from one file into the next is still one hitch. */
static void add_hitch(struct digest *digest, const struct context_summary *context,
		      const struct hitch *hitch)
{
	struct cause_sum *sum = &digest->causes[hitch->reasons->cause];
	const struct hitch *parts = hitch->parts ?: hitch;
	bool is_repeat = false;
	u32 missed = 0;

	for_each_in(part, parts, hitch->part_count ?: 1) {
		const struct frame *frame = &context->drawing->frames[part->frame];

		if (is_new(digest, (struct moment){ frame->handed_ns ?: frame->ready_ns,
						    context->context->key.pid }))
			missed += part->missed;
		else
			is_repeat = true;
	}
	digest->repeated += is_repeat;
	if (!missed)
		return;
	digest->hitches += !is_repeat;
	digest->doubted += !is_repeat && hitch->doubt;
	digest->missed += missed;
	sum->hitches += !is_repeat;
	sum->missed += missed;
	sum->traces += sum->last_trace != digest->count;
	sum->last_trace = digest->count;
	if (hitch->missed > sum->worst_missed) {
		char *sentence = hitch_sentence(hitch);

		free(sum->worst);
		sum->worst = xasprintf("in %s, %s", context->name, sentence);
		sum->worst_missed = hitch->missed;
		sum->worst_trace = digest->count - 1;
		free(sentence);
	}
}

static void add_line(struct digest *digest, const char *title, char *brief, enum verdict verdict)
{
	digest->lines = array_grow(digest->lines, digest->count, sizeof(*digest->lines));
	digest->lines[digest->count++] =
		(struct digest_line){ xasprintf("%s", title), brief, verdict };
}

static int by_time(const void *a, const void *b)
{
	return ORDER(((const struct moment *)a)->ns, ((const struct moment *)b)->ns);
}

void digest_add(struct digest *digest, const struct summary *summary)
{
	bool judged = false;

	add_line(digest, summary->title, summary_in_brief(summary), summary->trust.verdict);
	for_each_in(context, summary->contexts, summary->context_count) {
		judged |= context->judged;
		for_each_in(hitch, context->hitches, context->hitch_count)
			add_hitch(digest, context, hitch);
	}
	digest->judged += judged;
	for_each_in(fault, summary->faults, summary->fault_count) {
		if (is_new(digest, (struct moment){ fault_time(&(*fault)->record), 0 }))
			digest->faults++;
		else
			digest->repeated++;
	}
	SORT(digest->seen, digest->seen_count, by_time);
	digest->sorted_count = digest->seen_count;
}

void digest_add_empty(struct digest *digest, const struct summary *summary, const char *why)
{
	add_line(digest, summary->title, xasprintf("Not counted: %s.", why), VERDICTS);
}

static int by_missed(const void *first, const void *second)
{
	const struct cause_sum *a = first, *b = second;

	return ORDER(b->missed, a->missed) ?: ORDER(a->cause, b->cause);
}

void digest_end(struct digest *digest)
{
	for (int cause = 0; cause < CAUSES; cause++)
		digest->causes[cause].cause = cause;
	SORT(digest->causes, CAUSES, by_missed);
}

void digest_free(struct digest *digest)
{
	for_each_in(line, digest->lines, digest->count) {
		free(line->title);
		free(line->brief);
	}
	for (int cause = 0; cause < CAUSES; cause++)
		free(digest->causes[cause].worst);
	free(digest->lines);
	free(digest->seen);
}
