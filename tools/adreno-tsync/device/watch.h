/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides what a flight recorder saves. Every few seconds it reviews what is new in the window,
 * and gathers the incidents that come close together into one clip. Times are the window's.
 */
#ifndef DEVICE_WATCH_H
#define DEVICE_WATCH_H

#include "analysis/incidents.h"
#include "device/clips.h"

/**
 * struct watch_request - what the user asked for
 * @last_ns: how much to keep before an incident, or before the end
 * @rules: each --on
 * @rule_count: how many
 * @process: the name or pid of the only one whose incidents count, or NULL
 */
struct watch_request {
	u64 last_ns;
	struct rule rules[MAX_TRIGGERS];
	size_t rule_count;
	const char *process;
};

/**
 * struct burst - the latest run of one rule's incidents, with no long gap between any two
 * @span: from the first to the last
 * @worst: the size of the largest of late: in this round, and in the one before
 * @round_ns: when this round began
 */
struct burst {
	struct span span;
	double worst[2];
	u64 round_ns;
};

/**
 * struct watch - set the first three and zero the rest. It points to nothing that a review makes.
 * @request: what to look for
 * @began_ns: when the recording began
 * @clips: where to save
 * @horizon_ns: each incident that had ended by then has been dealt with
 * @resume_ns: where the next review takes up, which is no later
 * @reviewed_ns: when the last review was made
 * @pending: a clip whose end has not come yet
 * @pending_since_ns: when its first incident ended
 * @bursts: by rule
 * @passed_over: incidents that came in a burst after its file was full
 * @unreviewed_ns: time in which incidents were not looked for
 */
struct watch {
	const struct watch_request *request;
	u64 began_ns;
	struct clips clips;
	u64 horizon_ns;
	u64 resume_ns;
	u64 reviewed_ns;
	struct clip pending;
	u64 pending_since_ns;
	struct burst bursts[MAX_TRIGGERS];
	u64 passed_over;
	u64 unreviewed_ns;
};

/* When the next review is due, or TSYNC_NEVER */
u64 watch_due_ns(const struct watch *watch);

/* What is older than this will not be reviewed or saved. */
u64 watch_keep_ns(const struct watch *watch, u64 now_ns);

/* Has the next review come soon, and go back to a fault at @ns, which may be told of late. */
void watch_expect_fault(struct watch *watch, u64 ns);

/* Reviews up to @now_ns, and saves each clip that is complete. If it @is_last, all are. */
void watch_review(struct watch *watch, const struct window *window, u64 now_ns, bool is_last);

/* In place of a review that could not be made */
void watch_skip(struct watch *watch, u64 now_ns);

/* Saves @span and what led up to it, because the user asked. */
void watch_save_now(struct watch *watch, const struct window *window, struct span span);

/* Says what was saved, and what was not. Returns -1 if any of that is an error. */
int watch_sum_up(const struct watch *watch);

#endif /* DEVICE_WATCH_H */
