/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The offset between a process's render stages and its batches. Nothing in a
 * trace pairs the two, but every stage runs inside a batch, so the offset is the
 * shift that puts them there. Taking the nearest batch instead would hide the
 * very fault that matters: an offset of a whole number of frames.
 */
#ifndef REPORT_STAGES_H
#define REPORT_STAGES_H

#include "report/timeline.h"

#define STAGE_SEARCH_NS	(100 * NSEC_PER_MSEC)
/* The user-space driver times stages with a clock fit of its own. */
#define STAGE_SLACK_NS	(50 * NSEC_PER_USEC)
#define STAGE_LEAST	3

/**
 * struct stage_match - the outcome. A positive offset means that the stages are later.
 * @compared: stages used, which is a sample if there are very many
 * @found: some offset within STAGE_SEARCH_NS fits; otherwise the rest is 0
 * @inside: stages that the best offset puts inside a batch
 * @agrees: no offset at all fits about as well, and is next to the best
 * @ambiguous: so does a quite different offset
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

/* @batches is merged and not empty. */
void stages_match(struct stage_match *match, const struct stage *stages, size_t count,
		  const struct spans *batches);

#endif /* REPORT_STAGES_H */
