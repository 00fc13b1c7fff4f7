/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A thread that works on every frame is compared with itself: its time running, waiting for a CPU
 * and asleep, over one frame and over a usual one.
 */
#ifndef ANALYSIS_CAUSES_HABITS_H
#define ANALYSIS_CAUSES_HABITS_H

#include "analysis/causes/frame_path.h"
#include "analysis/causes/marker_times.h"

/* So many kinds of sleep are told apart, and one that this share of frames has is usual. */
#define MAX_SLEEPS	32
#define USUAL_SLEEP	0.3
/* How many threads a frame is followed through: a game's, a render thread's and a driver's */
#define MAX_HOPS	4

/* A kind of sleep, in how many sampled frames it came, and the last of those */
struct sleep_kind {
	struct stint example;
	size_t frames;
	size_t last_frame;
};

/**
 * struct habit - what one thread does in a usual frame
 * @tid: which
 * @thread: all that it did, or NULL if the trace does not say
 * @usual_ns: its time in each state
 * @noise_ns: how far above that each gets by jitter alone
 * @markers: its time in each marker, asleep or not
 * @running: on what CPUs it ran, over all of the samples
 * @sleeps: the kinds of sleep that it has
 * @sleep_count: how many
 * @hh: for finding it by @tid
 */
struct habit {
	s32 tid;
	const struct thread *thread;
	double usual_ns[THREAD_STATES];
	double noise_ns[THREAD_STATES];
	struct marker_times markers;
	struct running running;
	struct sleep_kind sleeps[MAX_SLEEPS];
	size_t sleep_count;
	UT_hash_handle hh;
};

/**
 * struct turn - what one thread did for one frame
 * @ns: its time in each state, but for the sleeps that are usual or that a partner ended
 * @longest: the longest stint of each of those
 * @handover: the longest sleep that a partner ended
 * @rest: the longest of the usual sleeps
 * @running: on what CPUs it ran
 * @ran: when it did
 * @waited: when it waited for one
 * @window: over which time
 */
struct turn {
	double ns[THREAD_STATES];
	struct stint longest[THREAD_STATES];
	struct stint handover;
	struct stint rest;
	struct running running;
	struct cluster ran;
	struct cluster waited;
	struct span window;
};

/**
 * struct habits - what the app's threads usually do
 * @inquiry: whose
 * @by_tid: what has been learned of each thread so far
 * @submitter: the thread to suspect for batches that name none, or 0
 * @submits_in_present_call: it usually ends a frame inside a marker such as eglSwapBuffers
 * @pid: the app's, or 0 if that is not known
 */
struct habits {
	const struct inquiry *inquiry;
	struct habit *by_tid;
	s32 submitter;
	bool submits_in_present_call;
	s32 pid;
};

void habits_init(struct habits *habits, const struct inquiry *inquiry);
void habits_free(struct habits *habits);

/* Learns it, the first time that it is asked for. */
struct habit *habit_of(struct habits *habits, s32 tid);

/* From when the app had queued the frame before @i, and had rested, until it had queued this one */
struct span frame_window(const struct inquiry *inquiry, size_t i);

/* The thread that queued frame @i, or is suspected to have; or 0 */
s32 habits_queuer(const struct habits *habits, size_t i);

/* Whether all that shows of @frame's queuing is when KGSL submitted it */
bool frame_is_seen_late(const struct frame *frame);

/*
 * Whether the app's thread had moved on by the time that frame @i was seen. It had then queued
 * the frame earlier, and what it did since is not to blame.
 */
bool habits_held_by_kgsl(struct habits *habits, size_t i);

void turn_take(struct turn *turn, struct habits *habits, struct habit *habit, struct span window);

/* By how much @turn spent longer than usual in @state; 0 if jitter explains it */
double turn_growth(const struct habit *habit, const struct turn *turn, enum thread_state state);

/* Whether @sleep is in a call in which an app waits for the display to take an earlier frame */
bool sleep_awaits_display(const struct stint *sleep);

/* Whether it is between frames, in an app that draws on demand, where that means nothing */
bool sleep_awaits_work(const struct inquiry *inquiry, const struct stint *sleep);

#endif /* ANALYSIS_CAUSES_HABITS_H */
