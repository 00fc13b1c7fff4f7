// SPDX-License-Identifier: GPL-2.0
#include "analysis/selection.h"
#include "util/units.h"

#define LATEST_SECONDS 9e9

static const enum series_id named_by_apps[] = {
	SERIES_MARKER, SERIES_APP_TASK, SERIES_APP_INSTANT
};

/* A trace keeps only the beginning of a long name. */
static bool is_named(const struct kept_point *point, const char *name)
{
	return *name && !strncmp(point->text, name, ITEM_TEXT_LEN - 1);
}

static bool parse_number(const char *text, double *value)
{
	char *end;

	*value = strtod(text, &end);
	return end != text && !*end && !text[strspn(text, "+-.0123456789")];
}

/* Adds the spans called @name. With @moments, instants count too. */
static void add_marked(struct spans *spans, const struct timeline *timeline, const char *name,
		       bool moments)
{
	for (size_t kind = 0; kind < ARRAY_SIZE(named_by_apps); kind++) {
		const struct point_list *list = &timeline->points.of[named_by_apps[kind]];

		if (named_by_apps[kind] == SERIES_APP_INSTANT && !moments)
			continue;
		for (size_t i = 0; i < list->count; i++)
			if (is_named(&list->all[i], name))
				spans_add(spans, list->all[i].span.from, list->all[i].span.to);
	}
}

static void add_counter_spans(struct spans *spans, const struct timeline *timeline,
			      const char *name, double value)
{
	const struct point_list *list = &timeline->points.of[SERIES_APP_VALUE];
	bool holds = false;

	for (size_t i = 0; i < list->count; i++) {
		const struct kept_point *point = &list->all[i];

		if (!is_named(point, name) || holds == (point->value == value))
			continue;
		holds = !holds;
		if (holds)
			spans_add(spans, point->span.from, TSYNC_NEVER);
		else
			spans->all[spans->count - 1].to = point->span.from;
	}
}

/*
 * Sets @ns if there is a @text, or returns an error. A marker is looked for from @not_before on,
 * so that "lap..lap" is the first lap.
 */
static char *find_moment(const struct timeline *timeline, const char *text, u64 not_before, u64 *ns)
{
	struct spans uses = {};
	double seconds;

	if (!text || !*text)
		return NULL;
	if (parse_number(text, &seconds)) {
		if (seconds < 0 || seconds > LATEST_SECONDS)
			return xasprintf("'%s' is no time in %s", text, timeline->info->name);
		*ns = (*text == '+' ? timeline->extent.from : 0) +
		      (u64)(seconds * NSEC_PER_SEC + 0.5);
		return NULL;
	}
	add_marked(&uses, timeline, text, true);
	*ns = TSYNC_NEVER;
	for (size_t i = 0; i < uses.count; i++)
		if (uses.all[i].from >= not_before)
			*ns = min_t(u64, *ns, uses.all[i].from);
	free(uses.all);
	if (*ns == TSYNC_NEVER)
		return xasprintf("'%s' is neither a number of seconds nor a marker in %s%s", text,
				 timeline->info->name, uses.count ? " after the range begins" : "");
	return NULL;
}

static char *select_between(struct selection *selection, const struct timeline *timeline,
			    const char *from, const char *to)
{
	u64 from_ns = 0, to_ns = TSYNC_NEVER;
	char *error = find_moment(timeline, from, 0, &from_ns) ?:
		      find_moment(timeline, to, from_ns + 1, &to_ns);

	if (error)
		return error;
	if (to_ns <= from_ns)
		return xasprintf("the range ends at %.6f s, which is not after its beginning at %.6f s",
				 to_seconds(to_ns), to_seconds(from_ns));
	spans_add(&selection->spans, from_ns, to_ns);
	return NULL;
}

/* A marker's own name may hold ".." or "=", so the whole text is tried as a name first. */
static char *select_range(struct selection *selection, const struct timeline *timeline,
			  const char *range)
{
	char *copy = xasprintf("%s", range);
	char *dots = strstr(copy, ".."), *equals = strrchr(copy, '='), *error;
	double value;

	add_marked(&selection->spans, timeline, range, false);
	if (!selection->spans.count && dots) {
		*dots = '\0';
		error = select_between(selection, timeline, copy, dots + 2);
		free(copy);
		return error;
	}
	if (!selection->spans.count && equals && parse_number(equals + 1, &value)) {
		*equals = '\0';
		add_counter_spans(&selection->spans, timeline, copy, value);
	}
	free(copy);
	if (!selection->spans.count)
		return xasprintf("%s has no span marked '%s'. %s", timeline->info->name, range,
				 "A range is FROM..TO, a marker's name, or COUNTER=VALUE");
	selection->marked = true;
	spans_merge(&selection->spans);
	return NULL;
}

char *selection_find(struct selection *selection, const struct timeline *timeline,
		     const struct selection_request *request)
{
	*selection = (struct selection){};
	selection->partial = request->range || request->from || request->to;
	if (request->range)
		return select_range(selection, timeline, request->range);
	return select_between(selection, timeline, request->from, request->to);
}

void selection_free(struct selection *selection)
{
	free(selection->spans.all);
}

bool selection_has(const struct selection *selection, u64 ns)
{
	const struct spans *spans = &selection->spans;
	size_t i;

	if (!selection->partial)
		return true;
	i = spans_first_reaching(spans, ns + 1);
	return i < spans->count && spans->all[i].from <= ns;
}

u64 selection_overlap(const struct selection *selection, struct span span)
{
	const struct spans *spans = &selection->spans;
	u64 ns = 0;

	for (size_t i = spans_first_reaching(spans, span.from);
	     i < spans->count && spans->all[i].from < span.to; i++)
		ns += span_overlap(spans->all[i], span);
	return ns;
}
