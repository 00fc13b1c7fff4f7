// SPDX-License-Identifier: GPL-2.0
#include <linux/io.h>
#include <linux/timekeeping.h>

#include "core/fit.h"
#include "params.h"
#include "tap/direct.h"
#include "tap/direct_address.h"
#include "tap/latency.h"

/* The least time between reads: five in the rate's first period, and at least one a frame */
#define INTERVAL_NS	(4 * NSEC_PER_MSEC)
#define BRACKETS	2
/* How far ahead of the event's ticks a read may be while being checked, and afterwards */
#define CHECKING_NS	(10 * NSEC_PER_USEC)
#define TRUSTED_NS	(50 * NSEC_PER_USEC)
/* This many reads that agree earn trust, and this many in a row that disagree lose it. */
#define VERDICT_READS	8

enum direct_state { DIRECT_OFF, DIRECT_CHECKING, DIRECT_ON, DIRECT_REFUSED };

/**
 * struct direct - the register, and how far it is trusted. The queue's lock guards it.
 * @low: the mapping. The region is KGSL's, so it is not claimed.
 * @hz: the nominal frequency
 * @slope: the same
 * @state: enum direct_state
 * @refusal: why, if refused
 * @unreported: the refusal has yet to be logged
 * @read_ns: when it was last read
 * @agreed: reads that agreed with their event
 * @disagreed: reads in a row that did not
 */
static struct direct {
	void __iomem *low;
	u32 hz;
	struct tsync_slope slope;
	int state;
	const char *refusal;
	int unreported;
	u64 read_ns;
	u32 agreed;
	u32 disagreed;
} direct;

static void refuse(const char *refusal)
{
	direct.refusal = refusal;
	/* Pairs with the acquire in tsync_direct_show(). */
	smp_store_release(&direct.state, DIRECT_REFUSED);
	/* Pairs with the xchg() in tsync_direct_report(). */
	smp_store_release(&direct.unreported, true);
}

/*
 * Reads the low word BRACKETS times, each between two clock reads, and keeps the narrowest pair.
 * That holds the truth wherever in the read the value was latched. Returns false if the low word
 * carried meanwhile.
 */
static bool read_bracketed(struct tsync_point *after, u64 *before_ns)
{
	u32 high = readl(direct.low + sizeof(u32)), low;
	u64 from_ns = ktime_get_raw_ns(), to_ns;
	int i;

	for (i = 0; i < BRACKETS; i++, from_ns = to_ns) {
		/* Keeps the read after the clock's; readl() itself keeps it before the next. */
		rmb();
		low = readl(direct.low);
		to_ns = ktime_get_raw_ns();
		if (!i || to_ns - from_ns < after->ns - *before_ns) {
			*after = (struct tsync_point){ (u64)high << 32 | low, to_ns };
			*before_ns = from_ns;
		}
	}
	return readl(direct.low + sizeof(u32)) == high;
}

/* Whether the read shows the event's counter, a moment later */
static bool agrees(const struct tsync_event *event, struct tsync_point *read)
{
	s64 limit_ns = direct.state == DIRECT_ON ? TRUSTED_NS : CHECKING_NS;
	s64 ahead;

	limit_ns += read->ns - event->ns + tsync_latency.clock_read_ns;
	/* Where KGSL keeps only 32 bits, so must we. */
	if (event->sample.ticks <= U32_MAX)
		read->ticks = (u32)read->ticks;
	ahead = read->ticks - event->sample.ticks;
	return ahead >= 0 && tsync_ticks_to_ns(ahead, direct.slope) <= limit_ns;
}

static noinline void take_sample(struct tsync_event *event)
{
	struct tsync_point read;
	u64 before_ns;

	direct.read_ns = event->ns;
	if (!read_bracketed(&read, &before_ns))
		return;
	if (!agrees(event, &read)) {
		if (++direct.disagreed == VERDICT_READS)
			refuse("the register disagrees with KGSL's ticks");
		return;
	}

	direct.disagreed = 0;
	if (direct.state == DIRECT_CHECKING) {
		if (++direct.agreed == VERDICT_READS)
			WRITE_ONCE(direct.state, DIRECT_ON);
		return;
	}
	event->sample.sync_ticks = event->sample.ticks;
	event->sample.ticks = read.ticks;
	event->sample.before_ns = before_ns;
	event->ns = read.ns;
}

void tsync_direct_sample(struct tsync_event *event)
{
	/* A GPU with no such counter reports 0. */
	if ((direct.state == DIRECT_CHECKING || direct.state == DIRECT_ON) && event->sample.ticks &&
	    (s64)(event->ns - direct.read_ns) >= INTERVAL_NS)
		take_sample(event);
}

void tsync_direct_report(void)
{
	if (READ_ONCE(direct.unreported) && xchg(&direct.unreported, false))
		pr_warn("no direct reads, staying passive: %s\n", direct.refusal);
}

ssize_t tsync_direct_show(char *page)
{
	static const char *const words[] = { "off", "checking", "on", "refused: " };
	/* Pairs with the release in refuse(). */
	int state = smp_load_acquire(&direct.state);

	return sysfs_emit(page, "%s%s\n", words[state],
			  state == DIRECT_REFUSED ? direct.refusal : "");
}

u32 tsync_direct_nominal_hz(void)
{
	return direct.hz;
}

void tsync_direct_init(void)
{
	struct tsync_register counter = tsync_direct_address();

	direct.hz = counter.hz ?: tsync_params.nominal_hz;
	direct.slope = tsync_slope_of_hz(direct.hz);
	if (counter.address)
		direct.low = ioremap(counter.address, TSYNC_REGISTER_SIZE);

	if (direct.low)
		direct.state = DIRECT_CHECKING;
	else if (counter.address)
		refuse("the register cannot be mapped");
	else if (counter.refusal)
		refuse(counter.refusal);
	tsync_direct_report();
}

void tsync_direct_exit(void)
{
	if (direct.low)
		iounmap(direct.low);
}
