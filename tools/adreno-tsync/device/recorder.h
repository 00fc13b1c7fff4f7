/* SPDX-License-Identifier: GPL-2.0 */
/* A session, written down as a capture */
#ifndef TOOL_RECORDER_H
#define TOOL_RECORDER_H

#include <stdio.h>

#include "device/session.h"

/**
 * struct recording - what went into a capture
 * @span_ns: the time that it covers
 * @batches: the module's records, or without the module KGSL's retired events
 * @doubtful: records whose GPU times cannot be relied on, markers aside
 * @holes: how often something was lost
 * @lost_batches: batches known to be missing
 * @lost_events: trace events known to be missing
 * @clock: the module's last fit and verdict
 */
struct recording {
	u64 span_ns;
	u64 batches;
	u64 doubtful;
	u64 holes;
	u64 lost_batches;
	u64 lost_events;
	struct adreno_tsync_clock clock;
};

/*
 * Runs an open session into @file, and stops early if that cannot be written.
 * With @last_ns, only so much of the end is kept. Returns as session_run() does.
 */
int recorder_run(struct session *session, FILE *file, u64 last_ns, struct recording *recording);

#endif /* TOOL_RECORDER_H */
