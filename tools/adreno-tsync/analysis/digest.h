/* SPDX-License-Identifier: GPL-2.0 */
/* Several traces, summed by cause. It keeps no summary, so any number fit. Texts may quote them. */
#ifndef ANALYSIS_DIGEST_H
#define ANALYSIS_DIGEST_H

#include "analysis/summary.h"

/**
 * struct cause_sum - the hitches that have one main cause
 * @cause: which
 * @hitches: how many
 * @missed: refreshes, in all
 * @traces: how many traces have any
 * @last_trace: the number of the last of those, counting from 1
 * @worst_missed: by the longest
 * @worst_trace: the index of its trace
 * @worst: its sentence
 */
struct cause_sum {
	enum cause cause;
	u64 hitches;
	u64 missed;
	size_t traces;
	size_t last_trace;
	u32 worst_missed;
	size_t worst_trace;
	char *worst;
};

/**
 * struct digest_line - one trace
 * @title: its file's name
 * @brief: what it shows, or why it is not counted
 * @verdict: VERDICTS if it is not counted
 */
struct digest_line {
	char *title;
	char *brief;
	enum verdict verdict;
};

/**
 * struct digest - all zeroes is empty
 * @lines: in the order given
 * @count: how many
 * @causes: by cause; after digest_end(), the one that missed the most refreshes is first
 * @hitches: of all causes
 * @missed: likewise
 * @doubted: how many of the hitches are not sure
 * @judged: how many traces had any frame that could be judged
 * @faults: of the GPU
 * @repeated: hitches and faults that an earlier trace has too, and that are counted once
 * @seen: those that have been counted, by time
 * @seen_count: how many
 * @sorted_count: how many of those are of earlier traces
 */
struct digest {
	struct digest_line *lines;
	size_t count;
	struct cause_sum causes[CAUSES];
	u64 hitches;
	u64 missed;
	u64 doubted;
	size_t judged;
	u64 faults;
	u64 repeated;
	struct moment *seen;
	size_t seen_count;
	size_t sorted_count;
};

void digest_add(struct digest *digest, const struct summary *summary);

/* For a trace that has nothing of what was asked for, as @why says */
void digest_add_empty(struct digest *digest, const struct summary *summary, const char *why);

void digest_end(struct digest *digest);
void digest_free(struct digest *digest);

#endif /* ANALYSIS_DIGEST_H */
