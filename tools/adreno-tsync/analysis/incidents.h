/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The things that a flight recorder can wait for. A rule, such as "hitch=2", picks them out of a
 * trace: for the recorder as it watches, and for the report on each file that it saved.
 */
#ifndef ANALYSIS_INCIDENTS_H
#define ANALYSIS_INCIDENTS_H

#include "analysis/pacing.h"

/* A freeze that has lasted this long is an incident already, since it may never end. */
#define LONGEST_FREEZE_NS (20 * NSEC_PER_SEC)

/**
 * struct rule - what to look for
 * @text: as the user wrote it. A capture keeps this, so the words never change.
 * @kind: its row in incidents.c
 * @least: for a kind that has a size: in refreshes, or in milliseconds
 * @name: for a marker, or else NULL; it points into @text
 */
struct rule {
	const char *text;
	const struct rule_kind *kind;
	double least;
	const char *name;
};

/**
 * struct incident - one thing that a rule picked out
 * @span: when
 * @pid: whose, or 0
 * @size: in the unit of the rule's least, or 0 for a kind that has none
 * @is_judged: it was judged against the frames before it, so it needs some to be right
 * @hitch: the hitch that it is, or NULL
 * @sentence: what happened, with no full stop. It may quote the trace.
 */
struct incident {
	struct span span;
	s32 pid;
	double size;
	bool is_judged;
	const struct hitch *hitch;
	char *sentence;
};

/* All zeroes is empty. */
struct incidents {
	struct incident *all;
	size_t count;
};

/* Returns NULL, or what is wrong with @text, which must outlive @rule. Free that. */
char *rule_parse(struct rule *rule, const char *text) MUST_CHECK;

/* With @process, which is a name or a pid, only its own and the whole device's */
struct incidents incidents_find(const struct timeline *timeline, const struct pacing *pacing,
				const struct rule *rule, const char *process);
void incidents_free(struct incidents *incidents);

#endif /* ANALYSIS_INCIDENTS_H */
