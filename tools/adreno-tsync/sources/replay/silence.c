// SPDX-License-Identifier: GPL-2.0
#include "core/event.h"
#include "formats/series.h"
#include "sources/replay/ledger.h"
#include "sources/replay/silence.h"

/* An app waits for its frames, so it does not go on adding to more unfinished batches than this. */
#define MOST_WAITING	16
/* KGSL itself makes it wait with this many: 50 in its queue, and 15 on the GPU. */
#define FULL_QUEUE	65
/* The module holds a record for 16 ms. This leaves room for a worker that is starved. */
#define SILENCE_NS	NSEC_PER_SEC
/* Waking the GPU for nothing takes less of a period than this; one long batch takes more. */
#define LEAST_BUSY	1
#define MOST_BUSY	90

void backlog_add(struct backlog *backlog, u64 ns, u32 timestamp)
{
	if (backlog->count && !tsync_timestamp_before(backlog->last, timestamp))
		return;
	if (!backlog->count++)
		backlog->first = timestamp;
	backlog->last = timestamp;
	span_extend(&backlog->seen, ns);
}

struct span backlog_left(const struct backlog *backlog, bool hung)
{
	if (backlog->count > (hung ? FULL_QUEUE : MOST_WAITING) &&
	    backlog->seen.to - backlog->seen.from > LEDGER_LAG_NS)
		return backlog->seen;
	return (struct span){};
}

struct span backlog_finish(struct backlog *backlog, u32 timestamp)
{
	struct span skipped = {};

	if (tsync_timestamp_before(backlog->first, timestamp))
		skipped = backlog_left(backlog, false);
	*backlog = (struct backlog){};
	return skipped;
}

void silence_take_busy(struct silence *silence, u64 ns, const struct item_series *busy)
{
	double busy_us = busy->numbers[BUSY_US], period_us = busy->numbers[TOTAL_US];

	if (period_us <= 0 || period_us * NSEC_PER_USEC >= elapsed(silence->from_ns, ns) ||
	    100 * busy_us <= LEAST_BUSY * period_us)
		return;
	silence->busy_ns = silence->busy_ns ?: ns;
	if (100 * busy_us < MOST_BUSY * period_us)
		silence->worked_ns = silence->worked_ns ?: ns;
}

struct span silence_end(struct silence *silence, u64 ns, bool explained)
{
	u64 worked_ns = explained ? silence->worked_ns : silence->busy_ns;
	struct span span = { silence->from_ns, ns };

	*silence = (struct silence){ .from_ns = ns };
	return worked_ns && ns > worked_ns + SILENCE_NS ? span : (struct span){};
}
