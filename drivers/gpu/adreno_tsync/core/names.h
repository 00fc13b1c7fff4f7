/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The words for the uapi's constants, as { value, name } lists, so that
 * tracepoints, sysfs and the tool agree. The values are literals because a
 * tracepoint's format file must be readable without the header.
 */
#ifndef TSYNC_NAMES_H
#define TSYNC_NAMES_H

#define TSYNC_QUALITY_NAMES							\
	{ 0x0001, "unlocked" }, { 0x0002, "disjoint" }, { 0x0004, "clamped" },	\
	{ 0x0008, "replayed" }, { 0x0010, "faulted" },				\
	{ 0x0020, "never_retired" }, { 0x0040, "no_gpu_time" },			\
	{ 0x0080, "implausible" }, { 0x0100, "no_submit" },			\
	{ 0x0200, "skipped" }, { 0x0400, "detached" },				\
	{ 0x0800, "unreliable" }, { 0x1000, "events_lost" },			\
	{ 0x2000, "cut_short" }, { 0x4000, "retire_lost" },			\
	{ 0x8000, "few_samples" }, { 0x10000, "far_sample" },			\
	{ 0x20000, "samples_disagree" }, { 0x40000, "late_retire" },		\
	{ 0x80000, "rate_unknown" }, { 0x100000, "ticks_doubted" },		\
	{ 0x200000, "near_suspend" }

#define TSYNC_STATE_NAMES { 0, "converging" }, { 1, "locked" }, { 2, "unreliable" }

#define TSYNC_REASON_NAMES							\
	{ 0, "none" }, { 1, "no_samples" }, { 2, "few_samples" },		\
	{ 3, "rate_unknown" }, { 4, "start_before_submit" },			\
	{ 5, "end_before_start" }, { 6, "end_after_retired" },			\
	{ 7, "end_long_before_retired" }, { 8, "samples_scattered" }

#define TSYNC_CAUSE_NAMES							\
	{ 0, "snapshot" }, { 1, "first_sample" }, { 2, "step" }, { 3, "wake" },	\
	{ 4, "resync" }, { 5, "rate_change" }, { 6, "verdict" }

#define TSYNC_SOURCE_NAMES { 0, "none" }, { 1, "submitted" }, { 2, "sync" }, { 3, "direct" }

#define TSYNC_FLOOR_NAMES { 0, "unknown" }, { 1, "assumed" }, { 2, "shown" }

/* What follows "locked" in a verdict */
#define TSYNC_LOCKED_TEXT(clock) \
	((clock)->floor == ADRENO_TSYNC_FLOOR_ASSUMED ? ", bound assumed" : "")

#define TSYNC_WHERE_NAMES							\
	{ 1, "queue" }, { 2, "reader" }, { 3, "blind" }, { 4, "detached" }, { 5, "trace" }

#endif /* TSYNC_NAMES_H */
