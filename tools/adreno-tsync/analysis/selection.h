/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The part of a trace that the user asked about. The whole trace is still analysed, so that a
 * hitch in a short range is judged against the app's usual frame, and not against that range's.
 */
#ifndef ANALYSIS_SELECTION_H
#define ANALYSIS_SELECTION_H

#include "model/timeline.h"

/**
 * struct selection_request - the user's words. Any may be NULL.
 * @from: a moment: seconds on the trace's clock, "+SECONDS" after its first batch, or the
 *	name of an app's marker, for its first use
 * @to: likewise
 * @range: in place of those: "FROM..TO"; a marker's name, for every span of that name; or
 *	"NAME=VALUE", for whenever an app's counter had that value
 */
struct selection_request {
	const char *from;
	const char *to;
	const char *range;
};

/**
 * struct selection - some stretches of time
 * @spans: merged, and at least one
 * @partial: the user asked for less than the whole trace
 * @marked: they are an app's own spans, which stand for the work that it queued in them
 */
struct selection {
	struct spans spans;
	bool partial;
	bool marked;
};

/*
 * Returns NULL. If @request names a marker that the trace lacks, or ends before it begins,
 * returns a text that says so, which is then all that there is to free.
 */
char *selection_find(struct selection *selection, const struct timeline *timeline,
		     const struct selection_request *request) MUST_CHECK;
void selection_free(struct selection *selection);

/* Each span includes its beginning and not its end. A selection of all zeroes has every moment. */
bool selection_has(const struct selection *selection, u64 ns);

/* How much of @span is selected */
u64 selection_overlap(const struct selection *selection, struct span span);

/* A batch or a frame belongs to the moment at which the app handed it over. */
static inline bool selection_has_batch(const struct selection *selection, const struct batch *batch)
{
	return selection_has(selection, batch_arrival(batch));
}

#endif /* ANALYSIS_SELECTION_H */
