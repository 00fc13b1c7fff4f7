/* SPDX-License-Identifier: GPL-2.0 */
/* A session, written down as a capture */
#ifndef DEVICE_RECORDER_H
#define DEVICE_RECORDER_H

#include <stdio.h>

#include "device/session.h"
#include "device/watch.h"
#include "formats/quality.h"

/**
 * struct recording - what went into a capture, or with no capture what was watched
 * @span_ns: the time that it covers
 * @batches: the module's records, or without the module KGSL's retired events
 * @records: the module's records, by class
 * @holes: how often something was lost
 * @lost_batches: batches known to be missing
 * @lost_events: trace events known to be missing
 * @clock: the module's last fit and verdict
 * @write_error: the errno of a write that failed, after which the file ends; or 0
 */
struct recording {
	u64 span_ns;
	u64 batches;
	struct tally records;
	u64 holes;
	u64 lost_batches;
	u64 lost_events;
	struct adreno_tsync_clock clock;
	int write_error;
};

/*
 * Runs an open session into @file, and stops early if that cannot be written.
 * With a @watch it is a flight recorder: only the end goes into @file, which may then be NULL,
 * and numbered files are saved meanwhile. Returns as session_run() does.
 */
int recorder_run(struct session *session, FILE *file, const struct watch *watch,
		 struct recording *recording);

#endif /* DEVICE_RECORDER_H */
