/* SPDX-License-Identifier: GPL-2.0 */
/* A thread's time in each marker, with its children, and which marker explains a longer frame */
#ifndef ANALYSIS_CAUSES_MARKER_TIMES_H
#define ANALYSIS_CAUSES_MARKER_TIMES_H

#include "model/threads.h"

/* All zeroes is empty. Names that differ only in their digits count as one. */
struct marker_times {
	struct marker_time *all;
};

/**
 * struct grown_marker - all zeroes if none explains the growth
 * @name: the outermost that does. Those that any frame has count only if no other will do.
 * @ns: by how much it grew
 * @child: the one inside it that grew most, or NULL
 * @child_ns: by how much
 * @is_new: a usual frame hardly has it, or that child
 * @stem: of @name; see point_stem()
 * @span: where the time in it was thickest; or in @child, if that is most of @ns
 */
struct grown_marker {
	const char *name;
	double ns;
	const char *child;
	double child_ns;
	bool is_new;
	const char *stem;
	struct span span;
};

void marker_times_add(struct marker_times *times, const struct thread *thread, struct span span,
		      double weight);
void marker_times_free(struct marker_times *times);

/* Which marker explains that @times exceed the @usual ones by @ns */
struct grown_marker marker_times_grown(const struct marker_times *times,
				       const struct marker_times *usual, double ns);

/* Adds such as "inflate, with 12.0 ms in LoadFont" to *@text. */
void grown_marker_describe(char **text, const struct grown_marker *grown);

#endif /* ANALYSIS_CAUSES_MARKER_TIMES_H */
