/* SPDX-License-Identifier: GPL-2.0 */
/* The lengths that adreno_tsync_cmdbatch adds to a record, since an event filter cannot subtract */
#ifndef TSYNC_DURATIONS_H
#define TSYNC_DURATIONS_H

#include <uapi/linux/adreno_tsync.h>

/**
 * struct tsync_durations - each is 0 if it is unknown or in doubt, and else at least 1
 * @gpu_ns: start to end, less preemption
 * @wait_ns: queued to start
 * @latency_ns: queued to end
 *
 * Where KGSL gives no active time, as on Quest 2, @gpu_ns is the span less the batches that ran
 * inside it. It is unknown if one of those may have had no sure times, if events were lost, or
 * beyond TSYNC_RECENT_RUNS of them. The time to switch rings stays in it; the tool's report
 * takes that off too, if the trace has KGSL's preemption events.
 */
struct tsync_durations {
	u64 gpu_ns;
	u64 wait_ns;
	u64 latency_ns;
};

/* For the worker, which must give it every finished batch in turn */
struct tsync_durations tsync_durations_of(const struct adreno_tsync_batch *batch);

#endif /* TSYNC_DURATIONS_H */
