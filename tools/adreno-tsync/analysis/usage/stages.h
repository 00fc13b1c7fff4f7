/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The offset between a process's render stages and its batches. Nothing in a
 * trace pairs the two, but every stage runs inside a batch, so the offset is the
 * shift that puts them there. Taking the nearest batch instead would hide the
 * very fault that matters: an offset of a whole number of frames. So every offset is
 * tried, and the one that puts the most stages inside batches wins, if that is four in five.
 */
#ifndef ANALYSIS_USAGE_STAGES_H
#define ANALYSIS_USAGE_STAGES_H

#include "analysis/selection.h"

#define STAGE_SEARCH_NS	(100 * NSEC_PER_MSEC)
/* The user-space driver times stages with a clock fit of its own. */
#define STAGE_SLACK_NS	(50 * NSEC_PER_USEC)
#define STAGE_LEAST	3

/**
 * struct stage_match - the outcome. A positive offset means that the stages are later.
 * @compared: stages used, which is a sample if there are very many
 * @found: some offset within STAGE_SEARCH_NS fits; otherwise the rest is 0
 * @inside: stages that the best offset puts inside a batch
 * @agrees: an offset of 0 is in the range of offsets that fit about as well as the best
 * @ambiguous: an offset outside that range fits about as well too
 * @rival_ns: the smallest such
 * @start_ns: median, over batches, of the first stage's start less the batch's
 * @end_ns: and of the last stage's end less the batch's
 */
struct stage_match {
	size_t compared;
	bool found;
	size_t inside;
	bool agrees;
	bool ambiguous;
	s64 rival_ns;
	s64 start_ns;
	s64 end_ns;
};

/**
 * struct stage_check - the render stages of one process
 * @pid: whose, or 0 if that is unknown
 * @process: its name; NULL if it has no timed batch, so that all batches stood in for its own
 * @stages: how many it has
 * @comparable: there are enough stages, and timed batches
 * @match: the outcome
 */
struct stage_check {
	s32 pid;
	const char *process;
	size_t stages;
	bool comparable;
	struct stage_match match;
};

struct stage_checks {
	struct stage_check *all;
	size_t count;
};

/*
 * Checks the selected stages of each process. If @contexts are not all of the timeline's, only
 * their processes are checked. Free @checks->all afterwards.
 */
void stages_check(struct stage_checks *checks, const struct timeline *timeline,
		  const struct context *const *contexts, size_t count,
		  const struct selection *selection);

#endif /* ANALYSIS_USAGE_STAGES_H */
