/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes one list of a replay's faults. The module's records of them come first, then KGSL's
 * events. Where a trace has neither, batches that were blamed, replayed or dropped still show
 * a reset. All times are in the timeline's clock.
 */
#ifndef SOURCES_REPLAY_FAULTS_H
#define SOURCES_REPLAY_FAULTS_H

#include "sources/input.h"

struct faults;

struct faults *faults_new(const struct input *input);

/* Each moves the fault's times by @shift_ns. The module's must all come before KGSL's. */
void faults_add_recorded(struct faults *faults, const struct adreno_tsync_fault *fault,
			 s64 shift_ns);
void faults_add_traced(struct faults *faults, const struct adreno_tsync_fault *fault, s64 shift_ns);

/* Whether a fault that was added names @batch, whose times are yet to be moved by @shift_ns */
bool faults_blame(struct faults *faults, const struct adreno_tsync_batch *batch, s64 shift_ns);

/* Give it every batch, likewise. */
void faults_notice(struct faults *faults, const struct adreno_tsync_batch *batch, s64 shift_ns);

/* And each of KGSL's power states */
void faults_notice_power(struct faults *faults, u64 ns, u32 state);

/* Gives each fault to @sink, in order of time, and frees @faults. */
void faults_finish(struct faults *faults, const struct input_sink *sink);

#endif /* SOURCES_REPLAY_FAULTS_H */
