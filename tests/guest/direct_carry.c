// SPDX-License-Identifier: GPL-2.0
/*
 * Runs tap/direct.c on the host, against a register whose low word is about to
 * carry. For each distance from the carry it prints that, what became of the
 * sample, and the state of direct reads.
 */
#include <stdio.h>
#include <sys/types.h>

#include "core/fit.h"

/* One tick a nanosecond keeps the sums simple. */
#define HZ		NSEC_PER_SEC
#define READ_NS		100
#define CARRY		(1ULL << 32)
/* More than it takes for direct reads to be trusted, or to be refused */
#define REPEATS		20

static u32 words[2];
static u64 now_ns;

/* The counter equals the time. */
static u32 readl(const void *address)
{
	now_ns += READ_NS;
	return address == &words[0] ? now_ns : now_ns >> 32;
}

/* All else that direct.c takes from the kernel and from the rest of the module */
#define __iomem
#define READ_ONCE(variable)		(variable)
#define WRITE_ONCE(variable, value)	((variable) = (value))
#define rmb()				/* one thread needs no barriers */
#define smp_load_acquire(pointer)	(*(pointer))		/* nor this */
#define smp_store_release(pointer, to)	(*(pointer) = (to))	/* nor this */
#define xchg(pointer, value)		__atomic_exchange_n(pointer, value, __ATOMIC_RELAXED)
#define pr_warn				printf
#define sysfs_emit			sprintf
#define ioremap(address, size)		words
#define iounmap(address)
#define ktime_get_raw_ns()		now_ns
#define phys_addr_t			u64

#define TSYNC_LATENCY_H
static const struct {
	u32 clock_read_ns;
} tsync_latency;

#include "tap/direct.c"

struct tsync_params tsync_params;

struct tsync_register tsync_direct_address(void)
{
	return (struct tsync_register){ .address = 1, .hz = HZ };
}

/* A sync event, @lead_ns before the next carry */
static const char *sample(u64 lead_ns)
{
	struct tsync_event event;

	now_ns = (now_ns / CARRY + 2) * CARRY - lead_ns;
	tsync_event_init(&event, TSYNC_SYNC, now_ns);
	event.sample.ticks = now_ns;
	tsync_direct_sample(&event);
	if (event.sample.ticks != event.ns)
		return "wrong";
	return event.sample.before_ns ? "right" : "dropped";
}

int main(void)
{
	const char *outcome;
	char state[128];

	tsync_direct_init();
	for (u64 lead_ns = 8 * READ_NS; lead_ns; lead_ns -= READ_NS / 2) {
		for (int i = 0; i < REPEATS; i++)
			outcome = sample(lead_ns);
		tsync_direct_show(state);
		printf("%llu %s %s", lead_ns, outcome, state);
	}
	return 0;
}
