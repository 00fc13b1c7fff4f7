/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Faults
 *
 * KGSL tells of one fault with up to three events. The software dispatcher fires
 * adreno_cmdbatch_fault and adreno_gpu_fault before the reset, and adreno_cmdbatch_recovery
 * after it. GMU scheduling fires adreno_gpu_fault, which may name no context. A trace may
 * hold any of them. This makes one record of each fault, once the GPU is back.
 */
#ifndef TSYNC_FAULT_H
#define TSYNC_FAULT_H

#include "core.h"

/* One reset can have two culprits: one on a graphics ring, and one on the compute ring. */
#define TSYNC_FAULTS		2
/* A reset that takes a snapshot lasts some tenths of a second. After this long it has failed. */
#define TSYNC_RESET_WAIT_NS	(5ULL * NSEC_PER_SEC)

/**
 * struct tsync_faults - the faults of the latest reset
 * @sink: the core's
 * @count: entries in @records
 * @waiting: they have not been sent, as the GPU is not known to be back
 * @records: kept once sent, to be matched with a recovery event
 */
struct tsync_faults {
	const struct tsync_sink *sink;
	u32 count;
	bool waiting;
	struct adreno_tsync_fault records[TSYNC_FAULTS];
};

/* Take what a fault event says, which comes before the reset. */
void tsync_faults_begin(struct tsync_faults *faults, const struct adreno_tsync_fault *fault);

/* The same for a recovery event, which comes after it. */
void tsync_faults_recovered(struct tsync_faults *faults, const struct adreno_tsync_fault *fault);

/* The GPU was back by @ns, unless an earlier time is known. */
void tsync_faults_back_by(struct tsync_faults *faults, u64 ns);

/* Send the records that are waiting. If @ns is not 0, the GPU came back just then. */
void tsync_faults_send(struct tsync_faults *faults, u64 ns);

/* When to stop waiting for the GPU, or TSYNC_NEVER */
static inline u64 tsync_faults_deadline(const struct tsync_faults *faults)
{
	return faults->waiting ? faults->records[0].fault_ns + TSYNC_RESET_WAIT_NS : TSYNC_NEVER;
}

#endif /* TSYNC_FAULT_H */
