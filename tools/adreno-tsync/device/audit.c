// SPDX-License-Identifier: GPL-2.0
#include "device/audit.h"
#include "device/module.h"
#include "util/memory.h"
#include "util/text.h"

/* A second of frames: enough for the clock to lock and for the shares below to mean something */
#define MIN_BATCHES		100
/* The first batches of a recording, and some after each sleep, precede a lock. */
#define MIN_TIMED_PERCENT	90
/* A healthy KGSL reports the odd stale slot. */
#define MAX_IMPLAUSIBLE_PERCENT	1
/* What the error bound promises */
#define MAX_APART_PER_MILLE	1

struct tally {
	u64 batches;
	u64 timed;
	u64 implausible;
	u64 out_of_order;
	u64 *errors_ns;
	u64 *lags_ns;
	bool locked;
	struct adreno_tsync_clock worst;
};

struct known_batch {
	struct batch_key {
		u64 start_ticks;
		u32 ctx;
		u32 timestamp;
	} key;
	struct adreno_tsync_batch batch;
	UT_hash_handle hh;
};

struct comparison {
	const struct session *session;
	struct known_batch *known;
	u64 compared;
	u64 missing;
	u64 apart;
	u64 widest_ns;
};

void audit_finding(struct audit *audit, bool good, const char *name, const char *format, ...)
{
	va_list arguments;

	audit->failed += !good;
	fprintf(audit->file, "%-6s%-12s", good ? "ok" : "FAIL", name);
	va_start(arguments, format);
	vfprintf(audit->file, format, arguments);
	va_end(arguments);
	fputc('\n', audit->file);
}

static bool in_order(const struct adreno_tsync_batch *batch)
{
	u64 latest_start_ns = batch->start_ns + batch->error_ns;

	return batch->queued_ns <= latest_start_ns && batch->submit_ns <= latest_start_ns &&
	       batch->start_ns <= batch->end_ns &&
	       batch->end_ns <= batch->retired_ns + batch->error_ns;
}

static void tally_batch(void *data, const struct adreno_tsync_batch *batch)
{
	struct tally *tally = data;

	/* Markers never ran, and the end of the recording is no fault of the device's. */
	if (batch->quality & (ADRENO_TSYNC_Q_SKIPPED | ADRENO_TSYNC_Q_CUT_SHORT))
		return;
	tally->batches++;
	tally->implausible += !!(batch->quality & ADRENO_TSYNC_Q_IMPLAUSIBLE);
	if (batch->quality & ADRENO_TSYNC_Q_DOUBTFUL)
		return;

	tally->out_of_order += !in_order(batch);
	tally->errors_ns = array_grow(tally->errors_ns, tally->timed, sizeof(u64));
	tally->lags_ns = array_grow(tally->lags_ns, tally->timed, sizeof(u64));
	tally->errors_ns[tally->timed] = batch->error_ns;
	tally->lags_ns[tally->timed++] = max_t(s64, batch->retired_ns - batch->end_ns, 0);
}

static void tally_clock(void *data, const struct adreno_tsync_clock *clock)
{
	struct tally *tally = data;

	tally->locked |= clock->state == ADRENO_TSYNC_STATE_LOCKED;
	if (tally->worst.state != ADRENO_TSYNC_STATE_UNRELIABLE)
		tally->worst = *clock;
}

static int ascending(const void *a, const void *b)
{
	return (*(const u64 *)a > *(const u64 *)b) - (*(const u64 *)a < *(const u64 *)b);
}

static double median_us(u64 *values_ns, size_t count)
{
	qsort(values_ns, count, sizeof(*values_ns), ascending);
	return values_ns[count / 2] / 1e3;
}

static void judge_clock(struct audit *audit, struct tally *tally)
{
	char verdict[MODULE_TEXT_SIZE];

	if (!tally->locked || tally->worst.state == ADRENO_TSYNC_STATE_UNRELIABLE || !tally->timed)
		audit_finding(audit, false, "clock", "%s; %llu of %llu batches timed",
			      module_verdict_text(verdict, &tally->worst), tally->timed,
			      tally->batches);
	else
		audit_finding(audit, 100 * tally->timed >= MIN_TIMED_PERCENT * tally->batches,
			      "clock", "locked; %llu of %llu batches timed, median bound %.1f us",
			      tally->timed, tally->batches,
			      median_us(tally->errors_ns, tally->timed));
}

static void judge_causality(struct audit *audit, struct tally *tally)
{
	bool good = tally->timed && !tally->out_of_order &&
		    100 * tally->implausible <= MAX_IMPLAUSIBLE_PERCENT * tally->batches;
	char lag[64] = "no timed batch to judge by";

	if (tally->timed)
		snprintf(lag, sizeof(lag), "median %.0f us from end to retired event",
			 median_us(tally->lags_ns, tally->timed));
	audit_finding(audit, good, "causality", "%llu with impossible ticks, %llu out of order; %s",
		      tally->implausible, tally->out_of_order, lag);
}

void audit_batches(struct audit *audit, struct input *input)
{
	struct tally tally = { .worst.reason = ADRENO_TSYNC_REASON_NO_SAMPLES };
	struct input_sink sink = {
		.batch = tally_batch, .clock = tally_clock, .as_recorded = true, .data = &tally
	};
	struct input_totals totals = {};

	if (input)
		input_replay(input, &sink, &totals);
	if (tally.batches >= MIN_BATCHES)
		audit_finding(audit, true, "load", "%llu batches", tally.batches);
	else
		audit_finding(audit, false, "load",
			      "%llu batches, and %d are needed: keep the GPU busy during the check",
			      tally.batches, MIN_BATCHES);
	if (!tally.batches)
		return;

	judge_clock(audit, &tally);
	judge_causality(audit, &tally);
	audit_finding(audit, !totals.holes, "loss", "%llu hole%s, %llu batches known to be lost",
		      totals.holes, plural(totals.holes, "s"), totals.stats.lost_batches);
	free(tally.errors_ns);
	free(tally.lags_ns);
}

static struct batch_key key_of(const struct adreno_tsync_batch *batch)
{
	return (struct batch_key){ batch->start_ticks, batch->ctx, batch->timestamp };
}

static void remember(void *data, const struct adreno_tsync_batch *batch)
{
	struct known_batch *known = xcalloc(1, sizeof(*known));
	struct comparison *comparison = data;

	known->key = key_of(batch);
	known->batch = *batch;
	HASH_ADD(hh, comparison->known, key, sizeof(known->key), known);
}

static void compare(void *data, const struct adreno_tsync_batch *batch)
{
	struct comparison *comparison = data;
	struct batch_key key = key_of(batch);
	struct known_batch *known;
	u64 gap_ns;

	/* The two were not started or stopped at the same instant. */
	if (batch->retired_ns < comparison->session->began_ns ||
	    batch->retired_ns > comparison->session->ended_ns)
		return;
	HASH_FIND(hh, comparison->known, &key, sizeof(key), known);
	comparison->missing += !known;
	if (!known || ((batch->quality | known->batch.quality) & ADRENO_TSYNC_Q_DOUBTFUL))
		return;

	gap_ns = max_t(u64, llabs((s64)(batch->start_ns - known->batch.start_ns)),
		       llabs((s64)(batch->end_ns - known->batch.end_ns)));
	comparison->compared++;
	comparison->apart += gap_ns > (u64)batch->error_ns + known->batch.error_ns;
	comparison->widest_ns = max_t(u64, comparison->widest_ns, gap_ns);
}

void audit_agreement(struct audit *audit, const struct session *session,
		     struct input *from_module, struct input *from_kgsl)
{
	struct comparison found = { .session = session };
	struct input_sink sink = { .batch = remember, .as_recorded = true, .data = &found };
	struct known_batch *known, *next;

	input_replay(from_module, &sink, NULL);
	sink.batch = compare;
	input_replay(from_kgsl, &sink, NULL);
	HASH_ITER(hh, found.known, known, next) {
		HASH_DEL(found.known, known);
		free(known);
	}

	audit_finding(audit, found.compared && !found.missing &&
		      1000 * found.apart <= MAX_APART_PER_MILLE * found.compared, "agreement",
		      "%llu compared with KGSL's trace, within %.1f us; %llu %s, %llu missed",
		      found.compared, found.widest_ns / 1e3, found.apart, "beyond their bounds",
		      found.missing);
}
