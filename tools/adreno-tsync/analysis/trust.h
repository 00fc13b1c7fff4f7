/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How far the figures of a trace can be believed, and why.
 *
 * Markers that KGSL never ran do not count against the verdict, nor do batches that were submitted
 * in the recording's last second and are still in flight. The recording ends with its last event
 * of any kind, or when Perfetto or 'record' says that it stopped.
 */
#ifndef ANALYSIS_TRUST_H
#define ANALYSIS_TRUST_H

#include "analysis/losses.h"
#include "analysis/sentences.h"
#include "util/order.h"

enum verdict {
	VERDICT_TRUSTED,	/* every batch that ran to its end is timed; nothing is lost */
	VERDICT_INCOMPLETE,	/* the timed batches hold, but something is missing */
	VERDICT_UNTIMED,	/* no batch is timed */
	VERDICT_UNRELIABLE,	/* the device's ticks broke cause and effect */
	VERDICTS
};

extern const char *const verdict_names[VERDICTS];

/**
 * struct trust - the verdict and its grounds
 * @verdict: in a word
 * @sentence: what that means for this trace, in plain words
 * @frames_only: the trace has frames and no batches, as from a device with no root
 * @batches: of the contexts that were judged
 * @errors: the error bounds of the timed ones
 * @losses: the holes that may touch them
 * @findings: what is missing or doubtful. A batch is counted in one of them at most.
 * @clock: the state of the fit between the always-on counter and the CPU's clock
 */
struct trust {
	enum verdict verdict;
	char *sentence;
	bool frames_only;
	struct tally batches;
	struct spread errors;
	struct losses losses;
	struct sentences findings;
	struct sentences clock;
};

/* Judges the selected batches of @count @contexts, and the losses that may touch them. */
void trust_judge(struct trust *trust, const struct timeline *timeline,
		 const struct context *const *contexts, size_t count,
		 const struct selection *selection);
void trust_free(struct trust *trust);

/* Whether it was submitted so near the end, or a hole, that it need not be seen to retire */
bool batch_outlived_trace(const struct batch *batch, const struct timeline *timeline);

#endif /* ANALYSIS_TRUST_H */
