// SPDX-License-Identifier: GPL-2.0
#include "analysis/causes/thread_time.h"
#include "util/text.h"

size_t marker_stem(const char *name)
{
	size_t length = strlen(name);

	while (length && strchr("0123456789", name[length - 1]))
		length--;
	return length;
}

bool marker_same(const char *a, const char *b)
{
	return a == b || (marker_stem(a) == marker_stem(b) && !memcmp(a, b, marker_stem(a)));
}

bool thread_is_drivers(const char *name)
{
	return text_begins(name, "kgsl") || text_begins(name, "gmu");
}

static const char *marker_at(const struct thread *thread, u64 ns)
{
	size_t after = FIRST_FROM(thread->markers, thread->marker_count, ns + 1);

	return after && thread->markers[after - 1].marker ?
		       thread->markers[after - 1].marker->text :
		       "";
}

bool thread_next_stint(const struct thread *thread, struct span span, size_t *next,
		       struct stint *stint)
{
	const struct state_change *change;

	if (!*next)
		*next = FIRST_FROM(thread->states, thread->state_count, span.from + 1) ?: 1;
	if (*next >= thread->state_count || thread->states[*next - 1].ns >= span.to)
		return false;
	change = &thread->states[(*next)++ - 1];
	*stint = (struct stint){
		.span = { max_t(u64, change->ns, span.from), min_t(u64, change[1].ns, span.to) },
		.state = change->state,
		.marker = marker_at(thread, change->ns + (change[1].ns - change->ns) / 2),
		.in_io = change->in_io,
		.waker = change[1].waker,
		.cpu = change[1].cpu,
	};
	return true;
}

bool thread_known_during(const struct timeline *timeline, const struct thread *thread,
			 struct span span)
{
	return thread && thread->state_count && thread->states[0].ns < span.to &&
	       thread->states[thread->state_count - 1].ns > span.from &&
	       !spans_touch(&timeline->losses, span.from, span.to);
}

s32 thread_on_cpu(const struct timeline *timeline, size_t cpu, u64 ns)
{
	const struct cpu_turns *turns = &timeline->threads.cpus[cpu];
	size_t after = FIRST_FROM(turns->all, turns->count, ns + 1);

	return after ? turns->all[after - 1].tid : 0;
}

s32 thread_in_the_way(const struct timeline *timeline, const struct stint *stint)
{
	const struct cpu_turns *turns;
	u64 longest_ns = 0;
	s32 tid = 0;
	size_t i;

	if (stint->cpu >= timeline->threads.cpu_count)
		return 0;
	turns = &timeline->threads.cpus[stint->cpu];
	i = FIRST_FROM(turns->all, turns->count, stint->span.from + 1);
	for (i -= !!i; i + 1 < turns->count && turns->all[i].ns < stint->span.to; i++) {
		u64 ns = span_overlap(stint->span,
				      (struct span){ turns->all[i].ns, turns->all[i + 1].ns });

		if (ns > longest_ns) {
			longest_ns = ns;
			tid = turns->all[i].tid;
		}
	}
	return tid;
}

static size_t place_of(const struct marker_times *times, const char *name)
{
	size_t place = 0;

	while (place < times->count && !marker_same(times->names[place], name))
		place++;
	return place;
}

static void add_time(struct marker_times *times, const char *name, double ns)
{
	size_t place = place_of(times, name);

	if (place == MAX_MARKER_TIMES) {
		place = 0;
		for (size_t i = 1; i < times->count; i++)
			place = times->ns[i] < times->ns[place] ? i : place;
		times->ns[place] = 0;
		times->names[place] = name;
	} else if (place == times->count) {
		times->names[times->count++] = name;
	}
	times->ns[place] += ns;
}

void marker_times_add(struct marker_times *times, const struct thread *thread, struct span span,
		      double weight)
{
	size_t i = FIRST_FROM(thread->markers, thread->marker_count, span.from + 1);

	for (i -= !!i; i + 1 < thread->marker_count && thread->markers[i].ns < span.to; i++) {
		const struct marker_change *change = &thread->markers[i];
		u64 ns = span_overlap(span, (struct span){ change->ns, change[1].ns });

		if (change->marker)
			add_time(times, change->marker->text, weight * ns);
	}
}

const char *marker_times_grown(const struct marker_times *times, const struct marker_times *usual,
			       double *ns)
{
	const char *name = NULL;

	*ns = 0;
	for (size_t i = 0; i < times->count; i++) {
		size_t place = place_of(usual, times->names[i]);
		double grown_ns = times->ns[i] - (place < usual->count ? usual->ns[place] : 0);

		if (grown_ns > *ns) {
			*ns = grown_ns;
			name = times->names[i];
		}
	}
	return name;
}
