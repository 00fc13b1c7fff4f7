// SPDX-License-Identifier: GPL-2.0
#include "sources/replay/frequency.h"
#include "sources/replay/settled.h"

/* KGSL has at most 32. */
#define MAX_LEVELS	64
/* The governor decides no more often than this, so a frequency that it set lasts as long. */
#define POLL_NS		(10 * NSEC_PER_MSEC)
/* The events of one wake lie within this of each other. A sleep takes 80 ms of idleness. */
#define WAKE_NS		(50 * NSEC_PER_MSEC)
/* No batch starts sooner than this after the GPU has become active. */
#define DISPATCH_NS	(20 * NSEC_PER_USEC)
#define UNKNOWN		(-1)

/**
 * struct doubt - a stretch whose frequency no event has given
 * @open: there is one
 * @is_hole: it follows a hole, and not a wake
 * @from_ns: from when its frequency was steady
 * @active_ns: when the GPU could first work in it, or 0 if it cannot yet
 * @level: the power level that the GPU woke at, or 0
 * @read_khz: its first reading from sysfs, or 0
 */
struct doubt {
	bool open;
	bool is_hole;
	u64 from_ns;
	u64 active_ns;
	s64 level;
	s64 read_khz;
};

/**
 * struct frequency_pass - one pass over the evidence
 * @input: gets the settled items
 * @level_khz: the frequency of each power level, or 0. An index is as FORM_LEVEL keeps it.
 * @learning: the pass only fills in @level_khz
 * @khz: the frequency last given, 0 while the clock is off, or UNKNOWN
 * @since_ns: from when
 * @printed_ns: when the latest event was printed, which is when sysfs learnt of it
 * @patchy: that event showed that changes go unrecorded
 * @asleep: by the latest power state
 * @voted: there has been a vote for the bus
 * @bus_on: by the latest
 * @vote_level: the power level in the vote that turned the bus on, or 0
 * @vote_ns: when that was
 * @doubt: the present one
 */
struct frequency_pass {
	struct input *input;
	s64 *level_khz;
	bool learning;
	s64 khz;
	u64 since_ns;
	u64 printed_ns;
	bool patchy;
	bool asleep;
	bool voted;
	bool bus_on;
	s64 vote_level;
	u64 vote_ns;
	struct doubt doubt;
};

static void give_item(struct frequency_pass *pass, const struct item *item)
{
	pass->khz = item->series.remark == REMARK_UNKNOWN ? UNKNOWN : item->series.numbers[0];
	pass->since_ns = item->ns;
	if (!pass->learning)
		add_settled(pass->input, item);
}

static void give(struct frequency_pass *pass, u64 ns, s64 khz)
{
	give_item(pass, &(struct item){
		ns, .series = { .id = SERIES_FREQUENCY, .numbers = { khz } } });
}

static void give_unknown(struct frequency_pass *pass, u64 ns)
{
	if (pass->khz != UNKNOWN)
		give_item(pass, &(struct item){
			ns, .series = { .id = SERIES_FREQUENCY, .remark = REMARK_UNKNOWN } });
}

static bool is_level(s64 level)
{
	return level > 0 && level < MAX_LEVELS;
}

static void learn(struct frequency_pass *pass, s64 level, s64 khz)
{
	if (is_level(level) && khz > 0)
		pass->level_khz[level] = khz;
}

/* The frequency changed unseen before @ns. Returns whether that can have been after one poll. */
static bool cut_short(struct frequency_pass *pass, u64 ns)
{
	if (ns <= pass->since_ns + POLL_NS)
		return false;
	give_unknown(pass, pass->since_ns + POLL_NS);
	return true;
}

/* A wake's vote comes just before its first power state on some drivers, and after on others. */
static void match_vote(struct frequency_pass *pass)
{
	struct doubt *doubt = &pass->doubt;

	if (!doubt->is_hole && !doubt->level && pass->vote_ns + WAKE_NS > doubt->from_ns &&
	    pass->vote_ns < doubt->from_ns + WAKE_NS)
		doubt->level = pass->vote_level;
}

/* @next holds the numbers of the event that ends it, or zeroes. */
static void end_doubt(struct frequency_pass *pass, const s64 *next)
{
	s64 level = pass->doubt.level, khz = is_level(level) ? pass->level_khz[level] : 0;
	s64 level_before = next[FREQUENCY_LEVEL_BEFORE];

	if (!khz && (!level || !level_before || level == level_before))
		khz = next[FREQUENCY_BEFORE];
	khz = khz ?: pass->doubt.read_khz;
	learn(pass, level, khz);
	if (khz > 0)
		give(pass, pass->doubt.from_ns, khz);
	else
		give_unknown(pass, pass->doubt.from_ns);
	pass->doubt.open = false;
}

/* No event will confirm the frequency that is in force. */
static void end_unconfirmed(struct frequency_pass *pass, u64 ns)
{
	static const s64 none[FREQUENCY_LEVEL_BEFORE + 1];

	if (pass->doubt.open)
		end_doubt(pass, none);
	else if (pass->patchy)
		cut_short(pass, ns);
	pass->patchy = false;
}

/* One wake gives several signs. It counts from the last, when the default clock is surely set. */
static void take_wake(struct frequency_pass *pass, u64 ns, bool active)
{
	const struct doubt *doubt = &pass->doubt;
	bool same = doubt->open && !doubt->is_hole && ns < doubt->from_ns + WAKE_NS &&
		    (!doubt->active_ns || !pass->input->info.kgsl[KGSL_POWER]);

	if (doubt->open && doubt->is_hole && ns < doubt->from_ns)
		return;
	if (!same)
		end_unconfirmed(pass, ns);
	pass->doubt = (struct doubt){ .open = true, .from_ns = ns, .active_ns = active ? ns : 0 };
	match_vote(pass);
}

static void take_hole(struct frequency_pass *pass, const struct item *item)
{
	u64 to_ns = max_t(u64, item->ns, item->lost.to_ns);

	if (pass->doubt.open && pass->doubt.from_ns >= item->ns)
		to_ns = max_t(u64, to_ns, pass->doubt.from_ns);
	else
		end_unconfirmed(pass, item->ns);
	give_unknown(pass, item->ns);
	pass->doubt = (struct doubt){ .open = true, .is_hole = true, .from_ns = to_ns };
}

static void take_power(struct frequency_pass *pass, u64 ns, u32 state)
{
	bool active = state == TSYNC_KGSL_ACTIVE;

	if (state == TSYNC_KGSL_AWARE || (active && pass->asleep))
		take_wake(pass, ns, active);
	else if (active && !pass->doubt.active_ns)
		pass->doubt.active_ns = ns;
	pass->asleep = power_is_asleep(state);
}

static void take_vote(struct frequency_pass *pass, const struct item *item)
{
	bool on = item->series.numbers[0];

	if (on && !pass->bus_on) {
		/* The first vote of a trace need not be a wake's. */
		if (pass->voted && !pass->input->info.kgsl[KGSL_POWER])
			take_wake(pass, item->ns, true);
		pass->vote_level = item->series.numbers[BUS_POWER_LEVEL];
		pass->vote_ns = item->ns;
		match_vote(pass);
	}
	pass->voted = true;
	pass->bus_on = on;
}

static void take_reading(struct frequency_pass *pass, const struct item *item)
{
	s64 khz = item->series.numbers[0];
	struct doubt *doubt = &pass->doubt;

	if (item->ns < pass->printed_ns)
		return;
	/* A reading can race with a change, so the next event's prev_freq is the better word. */
	if (doubt->open && item->ns >= doubt->from_ns && !doubt->read_khz)
		doubt->read_khz = khz;
	else if (doubt->open && doubt->read_khz)
		end_unconfirmed(pass, item->ns);
	pass->patchy = false;
	give_item(pass, item);
}

/* Whether the driver itself tells the frequency at the wake, as it does without a GMU */
static bool announces_wake(const struct doubt *doubt, u64 ns)
{
	return !doubt->is_hole && ns < doubt->from_ns + WAKE_NS &&
	       (!doubt->active_ns || ns <= doubt->active_ns + DISPATCH_NS);
}

static void take_event(struct frequency_pass *pass, const struct item *item)
{
	const s64 *numbers = item->series.numbers;
	s64 before = numbers[FREQUENCY_BEFORE];
	struct doubt *doubt = &pass->doubt;

	learn(pass, numbers[FREQUENCY_LEVEL], numbers[0]);
	learn(pass, numbers[FREQUENCY_LEVEL_BEFORE], before);
	pass->printed_ns = item->series.ticks;
	if (doubt->open && item->ns < doubt->from_ns) {
		/* Another CPU's hole goes on. */
		give_item(pass, item);
		cut_short(pass, doubt->from_ns);
		return;
	}
	if (doubt->open && announces_wake(doubt, item->ns)) {
		doubt->open = false;
		pass->khz = UNKNOWN;
	} else if (doubt->open) {
		end_doubt(pass, numbers);
	}
	if (before > 0)
		pass->patchy = pass->khz > 0 && !same_level(before, pass->khz) &&
			       cut_short(pass, item->ns);
	give_item(pass, item);
}

static void take(void *data, const struct item *item)
{
	struct frequency_pass *pass = data;

	if (item->type == ITEM_LOST) {
		take_hole(pass, item);
	} else if (item->type == ITEM_CLOCK) {
		/* A restart shows only at the next batch, perhaps after the wake's own event. */
		if (pass->doubt.open || item->ns > pass->since_ns + WAKE_NS)
			take_wake(pass, item->ns, true);
	} else if (item->type == ITEM_KGSL && item->kgsl.kind == KGSL_POWER) {
		take_power(pass, item->ns, item->kgsl.power_state);
	} else if (item->type == ITEM_KGSL) {
		if (!pass->input->info.kgsl[KGSL_POWER])
			take_wake(pass, item->ns, true);
	} else if (item->series.id == SERIES_BUS) {
		take_vote(pass, item);
	} else if (is_reading(pass->input, item)) {
		take_reading(pass, item);
	} else {
		take_event(pass, item);
	}
}

/* A level's frequency may be told only long after a wake that needs it: hence two passes. */
void frequency_settle(struct input *input, struct spool *evidence)
{
	s64 level_khz[MAX_LEVELS] = {};

	for (int i = 0; i < 2; i++) {
		struct frequency_pass pass = { input, level_khz, .learning = !i, .khz = UNKNOWN };

		spool_replay(evidence, take, &pass);
		end_unconfirmed(&pass, TSYNC_NEVER);
	}
}
