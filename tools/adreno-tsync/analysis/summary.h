/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every figure that a report or a comparison shows, computed once. The text, the page and
 * the JSON only print it, so they cannot disagree. Texts here may quote the trace, and
 * must be made safe by whoever prints them.
 */
#ifndef ANALYSIS_SUMMARY_H
#define ANALYSIS_SUMMARY_H

#include "analysis/limits/apps.h"
#include "analysis/triggers.h"
#include "analysis/trust.h"
#include "analysis/usage/gpu_use.h"
#include "analysis/usage/latency.h"
#include "analysis/usage/marker_costs.h"
#include "analysis/usage/series_lines.h"
#include "analysis/usage/stages.h"

/**
 * struct context_summary - one context, or one process that draws with no recorded batches
 * @context: which
 * @name: for people, such as "game (pid 4300) ctx 7"
 * @process: its owner's bare name, or ""
 * @thread: the name of the thread that queued its work, or ""
 * @app: whose it is
 * @drawing: its selected frames and hitches
 * @use: its selected batches
 * @frames: how many frames were found; 0 if nothing shows where they end
 * @judged: how many of them could have ended a hitch. With none, its hitches are unknown.
 * @frame_time: from one frame's end to the next
 * @frame_gpu: the GPU time of each whole frame
 * @frame_cycles: the same in GPU cycles, where the frequency is known
 * @gpu_hz: the GPU's mean frequency while it ran those frames, or 0 if that is unknown
 * @hitches: the drawing's, but with steady slowness as one
 * @hitch_count: how many
 * @missed: refreshes, over all hitches
 * @hitches_by_cause: how many hitches have each cause as their largest
 * @hitch_period_ns: how often its hitches recur, or 0 if they keep no period
 * @worst_hitches: the same, the longest first
 * @latency: of its frames
 */
struct context_summary {
	const struct context *context;
	const char *name;
	const char *process;
	const char *thread;
	const struct app *app;
	const struct drawing *drawing;
	struct gpu_use use;
	u64 frames;
	u64 judged;
	struct spread frame_time;
	struct spread frame_gpu;
	struct spread frame_cycles;
	double gpu_hz;
	struct hitch *hitches;
	size_t hitch_count;
	u64 missed;
	u64 hitches_by_cause[CAUSES];
	u64 hitch_period_ns;
	const struct hitch **worst_hitches;
	struct latency latency;
};

/* A process, and its run of the summary's contexts */
struct process_summary {
	const struct context_summary *contexts;
	size_t count;
	struct gpu_use use;
};

/**
 * struct summary_options - what the user asked for; all zeroes will do
 * @pacing: how to find frames
 * @process: the name or pid of the only process to show, or NULL
 * @times: the only times to show
 * @listed: how many of each context's hitches to explain
 * @latency: which frames to explain for their latency
 */
struct summary_options {
	struct pacing_options pacing;
	const char *process;
	struct selection_request times;
	size_t listed;
	struct latency_options latency;
};

/**
 * struct summary - one trace, or the selected part of it
 * @timeline: the whole trace
 * @options: how it was summed up
 * @title: the file's name without its folder, which is private to whoever made the report
 * @selection: the times that count
 * @extent: from the first of them to the last, within the timeline's extent
 * @duration_ns: how much of that is selected
 * @trust: how far the rest can be believed
 * @faults: those in the selection, whichever process is to blame
 * @fault_count: how many
 * @pacing: the display's rate, and the frames of all contexts, selected or not
 * @apps: likewise all apps
 * @shown_apps: those of the contexts that are shown, in the same order as in @apps
 * @app_count: how many
 * @headline: whether anything hung or stuttered
 * @triggers: why the flight recorder saved it, if it did
 * @hitches: how many the shown contexts have
 * @doubted: how many of those are not sure
 * @missed: and how many refreshes those missed
 * @contexts: those shown, the busiest process's first
 * @context_count: how many
 * @processes: the owners of those with batches, in the same order
 * @process_count: how many
 * @markers: those of all processes
 * @series: frequency, memory, hardware counters and so on
 * @stages: how each process's render stages agree with its batches
 */
struct summary {
	const struct timeline *timeline;
	struct summary_options options;
	const char *title;
	struct selection selection;
	struct span extent;
	u64 duration_ns;
	struct trust trust;
	const struct fault **faults;
	size_t fault_count;
	struct pacing pacing;
	struct apps apps;
	const struct app **shown_apps;
	size_t app_count;
	char *headline;
	struct triggers triggers;
	u64 hitches;
	u64 doubted;
	u64 missed;
	struct context_summary *contexts;
	size_t context_count;
	struct process_summary *processes;
	size_t process_count;
	struct marker_costs markers;
	struct series_lines series;
	struct stage_checks stages;
};

/*
 * Returns NULL. If @options name a process or times that have no batches, returns a text that
 * says so, which is then all that there is to free.
 */
char *summary_make(struct summary *summary, const struct timeline *timeline,
		   const struct summary_options *options) MUST_CHECK;
void summary_free(struct summary *summary);

/* For a list of traces: why it was saved, what it shows, and its verdict. Free the result. */
char *summary_in_brief(const struct summary *summary);

/* Whether @frame's gpu_ns covers all of its work */
bool frame_has_gpu_time(const struct frame *frame);

#endif /* ANALYSIS_SUMMARY_H */
