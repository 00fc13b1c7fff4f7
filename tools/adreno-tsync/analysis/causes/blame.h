/* SPDX-License-Identifier: GPL-2.0 */
/* Lost time, added up by cause while a hitch is being explained */
#ifndef ANALYSIS_CAUSES_BLAME_H
#define ANALYSIS_CAUSES_BLAME_H

#include "analysis/frames/surface.h"

/**
 * struct charge - all that one cause is blamed for
 * @ns: in total
 * @largest_ns: the largest single addition, which the texts and the witness describe
 * @detail: as in struct reason
 * @sentence: likewise
 * @witness: likewise
 */
struct charge {
	double ns;
	double largest_ns;
	char *detail;
	char *sentence;
	struct witness witness;
};

/* All zeroes is empty. */
struct blame {
	struct charge of[CAUSES];
};

/*
 * The cause's sentence gets @subject, and the particulars that @format makes. Those are also the
 * detail, if @detail is NULL. An @ns of 0 or less adds nothing.
 */
void blame_add(struct blame *blame, enum cause cause, double ns, struct witness witness,
	       const char *subject, const char *detail, const char *format, ...) PRINTF_LIKE(7, 8);
double blame_total(const struct blame *blame);

/* Empties @from into @to, scaled so that it adds @total_ns. */
void blame_move(struct blame *to, struct blame *from, double total_ns);

/* Empties @blame into the reasons of @hitch, leaving out causes that hardly count. */
void blame_settle(struct blame *blame, struct hitch *hitch, double refresh_ns);

#endif /* ANALYSIS_CAUSES_BLAME_H */
