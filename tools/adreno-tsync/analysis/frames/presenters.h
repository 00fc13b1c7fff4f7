/* SPDX-License-Identifier: GPL-2.0 */
/* Which thread's presents are those of a context's frames */
#ifndef ANALYSIS_FRAMES_PRESENTERS_H
#define ANALYSIS_FRAMES_PRESENTERS_H

#include "analysis/frames/presents.h"

/* KGSL submits a batch that nothing holds up within this time. */
#define DISPATCH_NS	(500 * NSEC_PER_USEC)

/* A present, to be found by its thread or its time, as @key says */
struct present_key {
	u64 key;
	struct present *present;
};

/**
 * struct presenters - the presents of a trace, indexed
 * @presents: sorted by thread
 * @by_tid: the first of each thread's
 * @thread_count: how many
 * @by_time: all of them
 */
struct presenters {
	const struct presents *presents;
	struct present_key *by_tid;
	size_t thread_count;
	struct present_key *by_time;
};

void presenters_init(struct presenters *presenters, const struct presents *presents);
void presenters_free(struct presenters *presenters);

/*
 * Each of these returns a run of one thread's presents that covers most of @context's batches,
 * or else none. They look at the thread that queues the batches; at any thread of its process,
 * or only at those whose frames the display is recorded to have shown; and at who presents
 * whenever a batch arrives, which is all that there is to go by without queued events.
 */
struct present_run presenter_by_thread(const struct presenters *presenters,
				       const struct context *context);
struct present_run presenter_by_process(const struct presenters *presenters,
					const struct context *context, bool only_recorded);
struct present_run presenter_by_timing(const struct presenters *presenters,
				       const struct context *context);

static inline bool run_is_recorded(struct present_run run)
{
	return run.count && run.all[run.count / 2].layer;
}

#endif /* ANALYSIS_FRAMES_PRESENTERS_H */
