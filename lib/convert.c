// SPDX-License-Identifier: MIT OR GPL-2.0
/**
 * DOC: Converting a query
 *
 * A query is a tick value, with a CPU time from before it was written and one from
 * after. This finds the span of the module's timetable that had those ticks between
 * those times, and answers only if no other moment is possible. The module may rewrite
 * the timetable at any time, so each look-up is retried until it saw a whole one.
 * Nothing here makes a system call or calls outside this file.
 */
#include <stdbool.h>
#include <time.h>

#include "adreno-tsync.h"

/* Firmware takes a batch's own ticks, so a query may fall a little outside them. */
#define MARGIN_TICKS	512
/* Tries at a timetable that is being rewritten */
#define TRIES		16
/* MONOTONIC is assumed to be slewed by at most 1000 ppm: NTP's 500, and adjtime()'s on top. */
#define SLEW_DIVISOR	1000
/* Allows for each of the clocks being rounded down to a nanosecond separately */
#define ROUNDING_NS	4

/* The time that one span gives the query's ticks; @epoch is 0 if it gives none */
struct match {
	int64_t ns;
	int64_t error_ns;
	int64_t half_wrap_ns;
	uint32_t epoch;
};

static int64_t least(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static int64_t most(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

static int64_t distance(int64_t a, int64_t b)
{
	return most(a, b) - least(a, b);
}

static uint64_t last_ns(const struct adreno_tsync_query *query)
{
	return query->seen.raw_ns + query->seen.width_ns;
}

/* The mask only keeps a half-written span from being undefined behaviour. */
static int64_t duration_ns(const struct adreno_tsync_span *span, uint32_t ticks)
{
	return (uint64_t)ticks * span->mult >> (span->shift & 63);
}

static struct match match_span(const struct adreno_tsync_span *span,
			       const struct adreno_tsync_query *query)
{
	int64_t ticks = (int32_t)(query->ticks - span->first_ticks);
	int64_t outside = most(most(-ticks, ticks - span->ticks), 0);
	struct match match = { 0 };

	if (!span->epoch || outside > MARGIN_TICKS)
		return match;
	match.ns = ticks < 0 ? span->first_ns - duration_ns(span, -ticks) :
			       span->first_ns + duration_ns(span, ticks);
	match.error_ns = span->error_ns + duration_ns(span, outside) + 1;
	match.half_wrap_ns = duration_ns(span, INT32_MAX);
	if (match.ns + match.error_ns >= (int64_t)query->submitted.raw_ns &&
	    match.ns - match.error_ns <= (int64_t)last_ns(query))
		match.epoch = span->epoch;
	return match;
}

/* Find the tightest match, if any. Returns false if two are of different moments. */
static bool match_spans(const struct adreno_tsync_timetable *timetable,
			const struct adreno_tsync_query *query, struct match *best)
{
	*best = (struct match){ 0 };
	for (int i = 0; i < ADRENO_TSYNC_SPANS; i++) {
		struct match match = match_span(&timetable->spans[i], query);

		if (!match.epoch)
			continue;
		if (best->epoch && (best->epoch != match.epoch ||
				    distance(best->ns, match.ns) > best->error_ns + match.error_ns))
			return false;
		if (!best->epoch || match.error_ns < best->error_ns)
			*best = match;
	}
	return true;
}

static bool doubted(const struct adreno_tsync_timetable *timetable,
		    const struct adreno_tsync_query *query)
{
	for (int i = 0; i < ADRENO_TSYNC_DOUBTS; i++)
		if (timetable->doubts[i].to_ns >= query->submitted.raw_ns &&
		    timetable->doubts[i].from_ns <= last_ns(query))
			return true;
	return false;
}

/* Whether the timetable has every batch that can have written the query */
static bool settled(const struct adreno_tsync_timetable *timetable,
		    const struct adreno_tsync_query *query)
{
	return timetable->settled_ns >= last_ns(query) ||
	       (timetable->idle &&
		__atomic_load_n(&timetable->stirred_ns, __ATOMIC_RELAXED) < timetable->settled_ns);
}

/* Whether the counter can have had the value only once, whichever batch wrote it */
static bool steady(const struct adreno_tsync_timetable *timetable,
		   const struct adreno_tsync_query *query, const struct match *match)
{
	return match->epoch && match->epoch == timetable->steady_epoch &&
	       timetable->steady_from_ns <= query->submitted.raw_ns &&
	       timetable->steady_to_ns >= last_ns(query) &&
	       (int64_t)(last_ns(query) - query->submitted.raw_ns) < match->half_wrap_ns;
}

static enum adreno_tsync_answer look_up(const struct adreno_tsync_timetable *timetable,
					const struct adreno_tsync_query *query, struct match *match)
{
	if (query->submitted.raw_ns < timetable->kept_ns)
		return ADRENO_TSYNC_FORGOTTEN;
	if (doubted(timetable, query))
		return ADRENO_TSYNC_DOUBTED;
	if (!match_spans(timetable, query, match))
		return ADRENO_TSYNC_AMBIGUOUS;
	if (!settled(timetable, query) && !steady(timetable, query, match))
		return ADRENO_TSYNC_PENDING;
	return match->epoch ? ADRENO_TSYNC_KNOWN : ADRENO_TSYNC_NO_MATCH;
}

static enum adreno_tsync_answer look_up_whole(const struct adreno_tsync_timetable *timetable,
					      const struct adreno_tsync_query *query,
					      struct match *match)
{
	for (int i = 0; i < TRIES; i++) {
		/* Pairs with the release in the module's end_update(). */
		uint32_t seq = __atomic_load_n(&timetable->seq, __ATOMIC_ACQUIRE);
		enum adreno_tsync_answer answer = look_up(timetable, query, match);

		/* Pairs with the write barrier in its begin_update(). */
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (!(seq & 1) && seq == __atomic_load_n(&timetable->seq, __ATOMIC_RELAXED))
			return answer;
	}
	return ADRENO_TSYNC_PENDING;
}

/* How far @clock was ahead of RAW at @stamp, give or take half its width */
static int64_t offset_at(const struct adreno_tsync_stamp *stamp, int clock)
{
	return (clock == CLOCK_BOOTTIME ? stamp->boottime_ns : stamp->monotonic_ns) -
	       stamp->raw_ns - stamp->width_ns / 2;
}

/* The most by which the offset at @stamp can differ from that at @ns */
static int64_t slack_at(const struct adreno_tsync_stamp *stamp, int64_t ns)
{
	return (distance(ns, stamp->raw_ns) + stamp->width_ns) / SLEW_DIVISOR +
	       stamp->width_ns / 2 + ROUNDING_NS;
}

/* BOOTTIME gains on MONOTONIC only in a suspend. */
static bool suspended(const struct adreno_tsync_stamp *from, const struct adreno_tsync_stamp *to)
{
	int64_t before = from->boottime_ns - from->monotonic_ns;
	int64_t after = to->boottime_ns - to->monotonic_ns;

	return distance(before, after) > (int64_t)(from->width_ns + to->width_ns) * 2 + ROUNDING_NS;
}

/* Take @match from RAW to @clock, whose offset is known at both stamps and is slewed between. */
static bool change_clock(struct match *match, const struct adreno_tsync_query *query, int clock)
{
	const struct adreno_tsync_stamp *from = &query->submitted, *to = &query->seen;
	int64_t first = offset_at(from, clock), last = offset_at(to, clock);
	int64_t low = most(first - slack_at(from, match->ns), last - slack_at(to, match->ns));
	int64_t high = least(first + slack_at(from, match->ns), last + slack_at(to, match->ns));
	int64_t blur = most(from->width_ns, to->width_ns) / 2 + ROUNDING_NS;
	int64_t window_ns = to->raw_ns - from->raw_ns + 1, offset;
	int64_t elapsed_ns = least(most(match->ns - from->raw_ns, 0), window_ns);

	if (low > high || (clock == CLOCK_BOOTTIME && suspended(from, to)))
		return false;
	/*
	 * The offset may also have moved all at once, so allow any value between the two
	 * stamps'.
	 */
	low = least(low, least(first, last) - blur);
	high = most(high, most(first, last) + blur);

	offset = first + (int64_t)((double)elapsed_ns / window_ns * (last - first));
	match->ns += offset;
	match->error_ns += match->error_ns / SLEW_DIVISOR + 1 + most(offset - low, high - offset);
	return true;
}

enum adreno_tsync_answer adreno_tsync_convert(const struct adreno_tsync_timetable *timetable,
					      const struct adreno_tsync_query *query, int clock,
					      struct adreno_tsync_time *time)
{
	enum adreno_tsync_answer answer;
	struct match match;

	*time = (struct adreno_tsync_time){ 0 };
	if ((clock != CLOCK_MONOTONIC_RAW && clock != CLOCK_MONOTONIC && clock != CLOCK_BOOTTIME) ||
	    !query->submitted.raw_ns || query->seen.raw_ns < query->submitted.raw_ns)
		return ADRENO_TSYNC_INVALID;
	answer = look_up_whole(timetable, query, &match);
	if (answer != ADRENO_TSYNC_KNOWN)
		return answer;
	if (clock != CLOCK_MONOTONIC_RAW && !change_clock(&match, query, clock))
		return ADRENO_TSYNC_CLOCK_MOVED;
	*time = (struct adreno_tsync_time){ match.ns, match.error_ns };
	return ADRENO_TSYNC_KNOWN;
}

const char *adreno_tsync_answer_name(enum adreno_tsync_answer answer)
{
	static const char names[][12] = {
		[ADRENO_TSYNC_KNOWN] = "known",
		[ADRENO_TSYNC_PENDING] = "pending",
		[ADRENO_TSYNC_FORGOTTEN] = "forgotten",
		[ADRENO_TSYNC_DOUBTED] = "doubted",
		[ADRENO_TSYNC_AMBIGUOUS] = "ambiguous",
		[ADRENO_TSYNC_NO_MATCH] = "no_match",
		[ADRENO_TSYNC_CLOCK_MOVED] = "clock_moved",
		[ADRENO_TSYNC_INVALID] = "invalid",
	};

	return names[(unsigned int)answer < ADRENO_TSYNC_INVALID ? answer : ADRENO_TSYNC_INVALID];
}
