/* SPDX-License-Identifier: GPL-2.0 */
/* The names of the kinds of evidence, by the enums of surface.h */
#ifndef ANALYSIS_FRAMES_EVIDENCE_H
#define ANALYSIS_FRAMES_EVIDENCE_H

#include "analysis/frames/surface.h"

/* @key is for JSON, and NULL where there is no evidence. @phrase is for people. */
struct evidence_name {
	const char *key;
	const char *phrase;
};

extern const struct evidence_name ends_names[ENDS_KINDS], due_names[DUE_KINDS],
	wanted_names[WANTED_KINDS], gpu_end_names[GPU_END_KINDS], unjudged_names[UNJUDGED_KINDS],
	doubt_names[DOUBT_KINDS];

#endif /* ANALYSIS_FRAMES_EVIDENCE_H */
