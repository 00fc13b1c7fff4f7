/* SPDX-License-Identifier: GPL-2.0 */
/* Why the flight recorder saved a file: its note of that, and what the file itself shows there */
#ifndef ANALYSIS_TRIGGERS_H
#define ANALYSIS_TRIGGERS_H

#include "util/spans.h"

/* In place of a rule, where the user asked */
#define TRIGGER_SIGNAL "SIGUSR1"

/* A file has one for each --on at most, and there can be this many of those. */
#define MAX_TRIGGERS 16

struct summary;

/**
 * struct trigger - one reason. Its texts may quote the trace.
 * @rule: as it was given to --on, or TRIGGER_SIGNAL
 * @ns: when its incident began
 * @missed: if that was a hitch, by how many refreshes
 * @sentence: the rule and what happened, with no full stop
 */
struct trigger {
	const char *rule;
	u64 ns;
	u32 missed;
	char *sentence;
};

struct triggers {
	struct trigger *all;
	size_t count;
};

/* @summary has its pacing. */
struct triggers triggers_find(const struct summary *summary);
void triggers_free(struct triggers *triggers);

#endif /* ANALYSIS_TRIGGERS_H */
