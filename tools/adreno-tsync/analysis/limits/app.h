/* SPDX-License-Identifier: GPL-2.0 */
/* An app is a process with all of its contexts. If that is unknown, it is a thread or a context. */
#ifndef ANALYSIS_LIMITS_APP_H
#define ANALYSIS_LIMITS_APP_H

#include "analysis/limits/gaps.h"
#include "analysis/limits/phases.h"

/**
 * struct app - within the selection. Its texts may quote the trace.
 * @name: for people, such as "game (pid 4300)"
 * @pid: 0 if that is unknown
 * @drawings: all of its own, whole. That of the context with the most GPU time is first.
 * @drawing_count: how many
 * @surface: the one whose frames are its laps
 * @context: the one that this is listed under
 * @laps: those that are selected
 * @phases: the same laps
 * @leading: the longest of the phases with the limit that most laps have
 * @gpu_ns: the GPU time of its selected batches
 * @batches: how many those are
 * @gaps: empty for an app that draws
 * @sentence: what limits it, and how much room it has
 */
struct app {
	const char *name;
	s32 pid;
	const struct drawing **drawings;
	size_t drawing_count;
	const struct surface *surface;
	const struct context *context;
	struct laps laps;
	struct phases phases;
	const struct phase *leading;
	u64 gpu_ns;
	u64 batches;
	struct gaps gaps;
	char *sentence;
};

static inline bool app_is_backstage(const struct app *app)
{
	return surface_is_backstage(app->surface);
}

#endif /* ANALYSIS_LIMITS_APP_H */
