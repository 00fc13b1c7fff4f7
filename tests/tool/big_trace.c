// SPDX-License-Identifier: GPL-2.0
/* big_trace text|protobuf EVENTS: a long stock KGSL trace for the benchmarks, on standard output */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CPUS		4
#define CONTEXTS	3
#define PERIOD_NS	1000000ULL
/* Perfetto drains one CPU after another, so its files are out of order by about this many. */
#define BUNDLE_BATCHES	100
#define ARRAY_SIZE(a)	(sizeof(a) / sizeof(*(a)))

#define BATCH_TEXT(name) "adreno_cmdbatch_" #name ": ctx=%u ctx_prio=8 ts=%u "
#define QUEUED_TEXT	BATCH_TEXT(queued) "queued=1 flags=CTX_SWITCH\n"
#define SYNC_TEXT	BATCH_TEXT(sync) "ticks=%llu\n"
#define SUBMITTED_TEXT	BATCH_TEXT(submitted) "inflight=1 flags=CTX_SWITCH ticks=%llu "	\
			"time=%llu.%llu rb_id=2 r/w=0/0, q_inflight=0 dq_id=-1\n"
#define RETIRED_TEXT	BATCH_TEXT(retired) "inflight=0 recovery=none flags=none start=%llu "	\
			"retire=%llu rb_id=2, r/w=0/0, q_inflight=0, dq_id=4294967295, "	\
			"submitted_to_rb=%llu retired_on_gmu=%llu active=%llu\n"

struct buffer {
	size_t size;
	unsigned char bytes[BUNDLE_BATCHES * 256];
};

static struct buffer bundles[CPUS];
static int as_text;

static unsigned long long ticks(unsigned long long ns)
{
	return ns * 12 / 625;
}

static void put_varint(struct buffer *to, unsigned long long value)
{
	for (; value > 127; value >>= 7)
		to->bytes[to->size++] = value | 128;
	to->bytes[to->size++] = value;
}

static void put_number(struct buffer *to, int field, unsigned long long value)
{
	put_varint(to, field << 3);
	put_varint(to, value);
}

static void move_message(struct buffer *to, int field, struct buffer *from)
{
	put_varint(to, field << 3 | 2);
	put_varint(to, from->size);
	memcpy(to->bytes + to->size, from->bytes, from->size);
	to->size += from->size;
	from->size = 0;
}

static void flush_bundles(void)
{
	static struct buffer packet, trace;

	for (int cpu = 0; cpu < CPUS; cpu++) {
		put_number(&bundles[cpu], 1, cpu);
		move_message(&packet, 1, &bundles[cpu]);
		put_number(&packet, 10, 2);
		move_message(&trace, 1, &packet);
		fwrite(trace.bytes, 1, trace.size, stdout);
		trace.size = 0;
	}
}

static void emit(unsigned long long ns, int cpu, int field, const unsigned long long *values,
		 size_t count)
{
	static struct buffer body, event;

	if (as_text) {
		ns = (ns + 500) / 1000;
		printf("    RenderThread-1010    (   1000) [%03d] d..1. %llu.%06llu: ", cpu,
		       ns / 1000000, ns % 1000000);
		return;
	}
	for (size_t i = 0; i < count; i++)
		put_number(&body, i + 1, values[i]);
	put_number(&event, 1, ns);
	put_number(&event, 2, 1010);
	move_message(&event, field, &body);
	move_message(&bundles[cpu], 2, &event);
}

#define EMIT(ns, cpu, field, ...)						\
	emit(ns, cpu, field, (unsigned long long[]){ __VA_ARGS__ },		\
	     ARRAY_SIZE(((unsigned long long[]){ __VA_ARGS__ })))

static void write_batch(unsigned long long number)
{
	unsigned long long ns = 5000000000000 + number * PERIOD_NS, at = ticks(ns + 50000);
	unsigned long long start = ticks(ns + 300000), end = ticks(ns + 800000);
	unsigned int ctx = 1 + number % CONTEXTS, ts = 1 + number / CONTEXTS;
	unsigned long long sync_ns = ns + 50300 + number * 7919 % 1500;

	EMIT(ns, 0, 534, ctx, ts, 1, 8, 8);
	if (as_text)
		printf(QUEUED_TEXT, ctx, ts);
	EMIT(sync_ns, 2 + number % 2, 536, ctx, ts, at, 8);
	if (as_text)
		printf(SYNC_TEXT, ctx, ts, at);
	EMIT(sync_ns + 3000, 2 + number % 2, 535, ctx, ts, 1, 8, at, ns / 1000000000,
	     ns / 1000 % 1000000, 8, 2, 0, 0, 0, -1);
	if (as_text)
		printf(SUBMITTED_TEXT, ctx, ts, at, ns / 1000000000, ns / 1000 % 1000000);
	EMIT(ns + 860000, 1, 537, ctx, ts, 0, 0, 0, start, end, 8, 2, 0, 0, 0, 0, 0xffffffff,
	     start - 130, end + 470, end - start);
	if (as_text)
		printf(RETIRED_TEXT, ctx, ts, start, end, start - 130, end + 470, end - start);
}

int main(int argc, char **argv)
{
	unsigned long long batches;

	if (argc != 3)
		return EXIT_FAILURE;
	as_text = !strcmp(argv[1], "text");
	batches = strtoull(argv[2], NULL, 10) / 4;
	for (unsigned long long number = 1; number <= batches; number++) {
		write_batch(number);
		if (!as_text && (number % BUNDLE_BATCHES == 0 || number == batches))
			flush_bundles();
	}
	return fclose(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
