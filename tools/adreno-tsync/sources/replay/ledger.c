// SPDX-License-Identifier: GPL-2.0
#include <utlist.h>

#include "core/event.h"
#include "formats/quality.h"
#include "sources/replay/ledger.h"
#include "util/memory.h"

/* KGSL's ids are small. Two contexts that share an account only blur each other's holes. */
#define ACCOUNTS	4096
/* More than all of KGSL's contexts can have in flight */
#define MAX_DUE		65536
/* An app stops for a GPU that finishes nothing: KGSL queues no more than this for a context. */
#define MAX_AHEAD	50

/**
 * struct due - a batch that has had no record yet
 * @key: its context, and its timestamp
 * @seen: from the first event that told of it to the last
 * @announced: the module told of it, so it was watching
 * @retired: KGSL has seen it finish
 * @batch: what is known of it
 * @prev: in its account
 * @next: likewise
 * @hh: for finding it by @key
 */
struct due {
	u64 key;
	struct span seen;
	bool announced;
	bool retired;
	struct adreno_tsync_batch batch;
	struct due *prev;
	struct due *next;
	UT_hash_handle hh;
};

/**
 * struct account - one context
 * @dues: in the order in which they were first seen
 * @record: its latest
 * @record_ns: the stamp of that, or 0
 * @hole: the batches that have been written off since, if it counts any
 */
struct account {
	struct due *dues;
	struct adreno_tsync_batch record;
	u64 record_ns;
	struct item_hole hole;
};

/**
 * struct ledger - the batches that are due
 * @sink: the caller's
 * @dues: all of them, oldest first
 * @first_record_ns: the stamp of the module's first record, or 0 before that
 * @sees_retires: KGSL's retired events are among the items
 * @accounts: by context
 */
struct ledger {
	struct ledger_sink sink;
	struct due *dues;
	u64 first_record_ns;
	bool sees_retires;
	struct account accounts[ACCOUNTS];
};

struct ledger *ledger_new(const struct ledger_sink *sink)
{
	struct ledger *ledger = xcalloc(1, sizeof(*ledger));

	ledger->sink = *sink;
	return ledger;
}

static struct account *account_of(struct ledger *ledger, u32 ctx)
{
	return &ledger->accounts[ctx % ACCOUNTS];
}

static struct due *find(struct ledger *ledger, u32 ctx, u32 timestamp)
{
	u64 key = (u64)ctx << 32 | timestamp;
	struct due *due;

	HASH_FIND(hh, ledger->dues, &key, sizeof(key), due);
	return due;
}

static void forget(struct ledger *ledger, struct due *due)
{
	DL_DELETE(account_of(ledger, due->batch.ctx)->dues, due);
	HASH_DEL(ledger->dues, due);
	free(due);
}

/* The module may start a little after KGSL's events do. */
static bool is_excused(const struct ledger *ledger, const struct due *due)
{
	u64 early_ns = elapsed(due->seen.from, ledger->first_record_ns);

	return (!due->announced && early_ns && early_ns < LEDGER_LAG_NS) ||
	       (ledger->sink.excused && ledger->sink.excused(ledger->sink.data, due->seen));
}

static void write_off(struct ledger *ledger, struct due *due)
{
	struct item_hole *hole = &account_of(ledger, due->batch.ctx)->hole;

	if (!is_excused(ledger, due)) {
		if (!hole->lost.batches)
			*hole = hole_in_trace(HOLE_UNRECORDED, due->seen.from, 0);
		hole->ctx = due->batch.ctx;
		hole->lost.to_ns = max_t(u64, hole->lost.to_ns, due->seen.to);
		hole->lost.batches++;
	}
	forget(ledger, due);
}

static void close_hole(struct ledger *ledger, struct item_hole *hole, u64 to_ns)
{
	hole->lost.to_ns = max_t(u64, hole->lost.to_ns, to_ns);
	if (hole->lost.batches && ledger->sink.missing)
		ledger->sink.missing(ledger->sink.data, hole);
	*hole = (struct item_hole){};
}

static bool comes_after(const struct adreno_tsync_batch *batch, u32 ctx, u32 timestamp)
{
	return batch->ctx == ctx && tsync_timestamp_before(timestamp, batch->timestamp);
}

/* A context's batches run in order, so the record of one that ran follows all earlier ones'. */
static void take_record(struct ledger *ledger, u64 ns, const struct adreno_tsync_batch *record)
{
	struct account *account = account_of(ledger, record->ctx);
	struct due *own = find(ledger, record->ctx, record->timestamp);

	if (record_ran(record)) {
		for (struct due *due; (due = account->dues) &&
		     comes_after(record, due->batch.ctx, due->batch.timestamp);)
			write_off(ledger, due);
		close_hole(ledger, &account->hole, ns);
	}
	if (own)
		forget(ledger, own);
	account->record = *record;
	account->record_ns = ns;
}

/* Returns NULL if the batch has had its record, which a capture may date before this event. */
static struct due *witness(struct ledger *ledger, u64 ns, u32 ctx, u32 timestamp)
{
	struct account *account = account_of(ledger, ctx);
	const struct adreno_tsync_batch *record = &account->record;
	struct due *due = find(ledger, ctx, timestamp);

	if (due) {
		due->seen.to = ns;
		return due;
	}
	if (ns < account->record_ns + LEDGER_LAG_NS && comes_after(record, ctx, timestamp - 1))
		return NULL;
	if (HASH_COUNT(ledger->dues) == MAX_DUE)
		write_off(ledger, ledger->dues);

	due = xcalloc(1, sizeof(*due));
	due->key = (u64)ctx << 32 | timestamp;
	due->seen = (struct span){ ns, ns };
	due->batch = (struct adreno_tsync_batch){
		.ctx = ctx, .timestamp = timestamp, .prio = -1, .rb = -1,
		.boot_offset_ns = ADRENO_TSYNC_NO_OFFSET,
	};
	if (record->ctx == ctx && !comes_after(record, ctx, timestamp)) {
		due->batch.pid = record->pid;
		due->batch.boot_offset_ns = record->boot_offset_ns;
	}
	HASH_ADD(hh, ledger->dues, key, sizeof(due->key), due);
	DL_APPEND(account->dues, due);
	return due;
}

static void take_kgsl(struct ledger *ledger, u64 ns, const struct item_kgsl *kgsl)
{
	bool ran = kgsl->kind == KGSL_RETIRED && kgsl->retired.inflight >= 0;
	struct due *due;

	if (kgsl->kind != KGSL_SUBMITTED && !ran)
		return;
	due = witness(ledger, ns, kgsl->ctx, kgsl->timestamp);
	ledger->sees_retires |= ran;
	if (due)
		due->retired |= ran;
}

void ledger_take(void *data, const struct item *item)
{
	struct ledger *ledger = data;
	struct due *due;

	if (item->type == ITEM_KGSL) {
		take_kgsl(ledger, item->ns, &item->kgsl);
	} else if (item->type == ITEM_BATCH) {
		ledger->first_record_ns = ledger->first_record_ns ?: item->ns;
		take_record(ledger, item->ns, &item->batch);
	} else if (item->type == ITEM_SUBMIT) {
		due = witness(ledger, item->ns, item->batch.ctx, item->batch.timestamp);
		if (due) {
			due->batch = item->batch;
			due->announced = true;
		}
	}
}

/* Whether its records have stopped, and not its batches. Only a trace's can: a ring's cannot. */
static bool has_stopped(const struct ledger *ledger, const struct account *account, u64 end_ns)
{
	const struct due *oldest = account->dues, *newest = oldest->prev, *due;
	size_t count;

	if (!ledger->sink.missing)
		return false;
	if (ledger->sees_retires)
		return account->hole.lost.batches ||
		       (oldest->retired && elapsed(oldest->seen.to, end_ns) > LEDGER_LAG_NS);
	DL_COUNT(account->dues, due, count);
	return count > MAX_AHEAD &&
	       elapsed(max_t(u64, oldest->seen.from, account->record_ns), newest->seen.from) >
		       LEDGER_LAG_NS;
}

static void close_account(struct ledger *ledger, struct account *account, u64 end_ns)
{
	bool stopped = account->dues && has_stopped(ledger, account, end_ns);

	while (account->dues) {
		struct due *due = account->dues;

		if (stopped) {
			write_off(ledger, due);
			continue;
		}
		if (!due->retired && elapsed(due->seen.to, end_ns) >= OVERDUE_NS &&
		    !is_excused(ledger, due))
			ledger->sink.overdue(ledger->sink.data, due->seen.from, &due->batch);
		forget(ledger, due);
	}
	close_hole(ledger, &account->hole, 0);
}

void ledger_close(struct ledger *ledger, u64 end_ns)
{
	for (int i = 0; i < ACCOUNTS; i++)
		close_account(ledger, &ledger->accounts[i], end_ns);
	free(ledger);
}
