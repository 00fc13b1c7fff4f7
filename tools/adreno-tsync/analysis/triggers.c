// SPDX-License-Identifier: GPL-2.0
#include "analysis/incidents.h"
#include "analysis/summary.h"
#include "util/units.h"

/* The recorder judged another stretch of frames, which can move a deadline by a few refreshes. */
#define SAME_INCIDENT_NS (100 * NSEC_PER_MSEC)

static u64 distance(u64 a, u64 b)
{
	return a > b ? a - b : b - a;
}

static const struct incident *nearest(const struct incidents *incidents,
				      const struct kept_point *mark)
{
	const struct incident *found = NULL;
	u64 least_ns = SAME_INCIDENT_NS;

	for_each_in(incident, incidents->all, incidents->count) {
		u64 ns = distance(incident->span.from, mark->span.from);

		if (ns < least_ns && (!mark->pid || incident->pid == mark->pid)) {
			found = incident;
			least_ns = ns;
		}
	}
	return found;
}

static struct trigger explain(const struct summary *summary, const struct kept_point *mark)
{
	struct trigger trigger = { .rule = mark->text, .ns = mark->span.from };
	struct incidents incidents = {};
	const struct incident *incident;
	struct rule rule;
	char *no_rule = rule_parse(&rule, mark->text);

	if (!no_rule)
		incidents = incidents_find(summary->timeline, &summary->pacing, &rule, NULL);
	incident = nearest(&incidents, mark);
	trigger.missed = incident && incident->hitch ? incident->hitch->missed : 0;
	trigger.sentence = incident ? xasprintf("%s: %s", mark->text, incident->sentence) :
			   xasprintf("%s at %.3f s%s", mark->text, to_seconds(trigger.ns),
				     no_rule ? "" : ", which this file alone does not bear out");
	incidents_free(&incidents);
	free(no_rule);
	return trigger;
}

struct triggers triggers_find(const struct summary *summary)
{
	const struct point_list *marks = &summary->timeline->points.of[SERIES_TRIGGER];
	struct triggers triggers = { xcalloc(MAX_TRIGGERS, sizeof(*triggers.all)), 0 };

	for_each_in(mark, marks->all, min_t(size_t, marks->count, MAX_TRIGGERS))
		triggers.all[triggers.count++] = explain(summary, mark);
	return triggers;
}

void triggers_free(struct triggers *triggers)
{
	for_each_in(trigger, triggers->all, triggers->count)
		free(trigger->sentence);
	free(triggers->all);
}
