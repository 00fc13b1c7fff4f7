// SPDX-License-Identifier: GPL-2.0
#include "core/names.h"
#include "device/audit.h"
#include "device/module.h"
#include "util/memory.h"
#include "util/order.h"
#include "util/text.h"

/* A second of frames: enough for the clock to lock and for the shares below to mean something */
#define MIN_BATCHES		100
/* The first batches of a recording, and some after each sleep, precede a lock. */
#define MIN_TIMED_PERCENT	90
/* Even a healthy KGSL now and then reports an earlier batch's ticks. */
#define MAX_IMPLAUSIBLE_PERCENT	1
/* The error bound promises to hold for all but this many in a thousand. */
#define MAX_APART_PER_MILLE	1

/**
 * struct audit_counts - what a recording's batches and clock records showed
 * @batches: those that ran and retired within it, by class
 * @implausible: those whose ticks cannot be true
 * @out_of_order: timed ones that seem to run before they were sent or after they retired
 * @errors_ns: each timed batch's error bound
 * @lags_ns: each timed batch's time from its end to its retired event
 * @faults: times that the GPU was reset
 * @locked: the clock was locked at some point
 * @worst: the first unreliable verdict, or else the last verdict
 */
struct audit_counts {
	struct tally batches;
	u64 implausible;
	u64 out_of_order;
	u64 *errors_ns;
	u64 *lags_ns;
	u64 faults;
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

struct agreement {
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

static void count_batch(void *data, const struct adreno_tsync_batch *batch)
{
	enum batch_class class = batch_class(batch->quality);
	struct audit_counts *counts = data;
	size_t earlier = counts->batches.timed;

	/* A batch that never ran, hung or outlasted the recording says nothing of the clock. */
	if (class == BATCH_SKIPPED ||
	    batch->quality & (ADRENO_TSYNC_Q_CUT_SHORT | ADRENO_TSYNC_Q_FAULTED))
		return;
	tally_add(&counts->batches, batch->quality);
	counts->implausible += !!(batch->quality & ADRENO_TSYNC_Q_IMPLAUSIBLE);
	if (class != BATCH_TIMED)
		return;

	counts->out_of_order += !in_order(batch);
	counts->errors_ns = array_grow(counts->errors_ns, earlier, sizeof(u64));
	counts->lags_ns = array_grow(counts->lags_ns, earlier, sizeof(u64));
	counts->errors_ns[earlier] = batch->error_ns;
	counts->lags_ns[earlier] = max_t(s64, batch->retired_ns - batch->end_ns, 0);
}

static void note_clock(void *data, const struct adreno_tsync_clock *clock)
{
	struct audit_counts *counts = data;

	counts->locked |= clock->state == ADRENO_TSYNC_STATE_LOCKED;
	if (counts->worst.state != ADRENO_TSYNC_STATE_UNRELIABLE)
		counts->worst = *clock;
}

static void count_fault(void *data, const struct adreno_tsync_fault *fault)
{
	(void)fault;
	((struct audit_counts *)data)->faults++;
}

static int ascending(const void *a, const void *b)
{
	return ORDER(*(const u64 *)a, *(const u64 *)b);
}

static double median_us(u64 *values_ns, size_t count)
{
	qsort(values_ns, count, sizeof(*values_ns), ascending);
	return values_ns[count / 2] / 1e3;
}

static void judge_clock(struct audit *audit, struct audit_counts *counts)
{
	u64 timed = counts->batches.timed, total = counts->batches.total;
	char verdict[MODULE_TEXT_SIZE];

	if (!counts->locked || counts->worst.state == ADRENO_TSYNC_STATE_UNRELIABLE || !timed)
		audit_finding(audit, false, "clock", "%s; %llu of %llu batches timed",
			      module_verdict_text(verdict, &counts->worst), timed, total);
	else
		audit_finding(audit, 100 * timed >= MIN_TIMED_PERCENT * total, "clock",
			      "locked%s; %llu of %llu batches timed, median bound %.1f us",
			      TSYNC_LOCKED_TEXT(&counts->worst), timed, total,
			      median_us(counts->errors_ns, timed));
}

static void judge_causality(struct audit *audit, struct audit_counts *counts)
{
	bool good = counts->batches.timed && !counts->out_of_order &&
		    100 * counts->implausible <= MAX_IMPLAUSIBLE_PERCENT * counts->batches.total;
	char lag[64] = "no timed batch to judge by";

	if (counts->batches.timed)
		snprintf(lag, sizeof(lag), "median %.0f us from end to retired event",
			 median_us(counts->lags_ns, counts->batches.timed));
	audit_finding(audit, good, "causality", "%llu with impossible ticks, %llu out of order; %s",
		      counts->implausible, counts->out_of_order, lag);
}

void audit_batches(struct audit *audit, struct input *input)
{
	struct audit_counts counts = { .worst.reason = ADRENO_TSYNC_REASON_NO_SAMPLES };
	struct input_sink sink = {
		.batch = count_batch, .clock = note_clock, .as_recorded = true, .data = &counts
	};
	struct input_totals totals = {};

	if (input) {
		input_replay(input, &sink, &totals);
		sink = (struct input_sink){ .fault = count_fault, .data = &counts };
		input_replay(input, &sink, NULL);
	}
	if (counts.faults)
		fprintf(audit->file, "info  faults      the GPU was reset %llu time%s\n", counts.faults,
			plural(counts.faults, "s"));
	if (counts.batches.total >= MIN_BATCHES)
		audit_finding(audit, true, "load", "%llu batches", counts.batches.total);
	else
		audit_finding(audit, false, "load",
			      "%llu batches, and %d are needed: keep the GPU busy during the check",
			      counts.batches.total, MIN_BATCHES);
	if (!counts.batches.total)
		return;

	judge_clock(audit, &counts);
	if (totals.clock.bracket_ns)
		fprintf(audit->file, "info  bracket     %.1f us, proved by the order of events alone\n",
			totals.clock.bracket_ns / 1e3);
	judge_causality(audit, &counts);
	audit_finding(audit, !totals.holes, "loss", "%llu hole%s, %llu batches known to be lost",
		      totals.holes, plural(totals.holes, "s"), totals.stats.lost_batches);
	free(counts.errors_ns);
	free(counts.lags_ns);
}

static struct batch_key key_of(const struct adreno_tsync_batch *batch)
{
	return (struct batch_key){ batch->start_ticks, batch->ctx, batch->timestamp };
}

static void remember(void *data, const struct adreno_tsync_batch *batch)
{
	struct known_batch *known = xcalloc(1, sizeof(*known));
	struct agreement *comparison = data;

	known->key = key_of(batch);
	known->batch = *batch;
	HASH_ADD(hh, comparison->known, key, sizeof(known->key), known);
}

static void compare(void *data, const struct adreno_tsync_batch *batch)
{
	struct agreement *comparison = data;
	struct batch_key key = key_of(batch);
	struct known_batch *known;
	u64 apart_ns;

	/* The module's ring and KGSL's trace did not start or stop at the same instant. */
	if (batch->retired_ns < comparison->session->began_ns ||
	    batch->retired_ns > comparison->session->ended_ns)
		return;
	HASH_FIND(hh, comparison->known, &key, sizeof(key), known);
	comparison->missing += !known;
	if (!known || batch_class(batch->quality) != BATCH_TIMED ||
	    batch_class(known->batch.quality) != BATCH_TIMED)
		return;

	apart_ns = max_t(u64, llabs((s64)(batch->start_ns - known->batch.start_ns)),
		       llabs((s64)(batch->end_ns - known->batch.end_ns)));
	comparison->compared++;
	comparison->apart += apart_ns > (u64)batch->error_ns + known->batch.error_ns;
	comparison->widest_ns = max_t(u64, comparison->widest_ns, apart_ns);
}

void audit_agreement(struct audit *audit, const struct session *session,
		     struct input *from_module, struct input *from_kgsl)
{
	struct agreement found = { .session = session };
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
