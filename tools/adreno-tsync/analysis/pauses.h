/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Long times with no new frame that are no hitches, and what the trace shows of each.
 *
 * Besides a gap between two frames, that can be a slow first frame, or a last gap in which a frame
 * is still wanted. The last runs to the trace's end, or to the app's next surface.
 */
#ifndef ANALYSIS_PAUSES_H
#define ANALYSIS_PAUSES_H

#include "analysis/frames/surfaces.h"

/**
 * struct pause - one of at least PAUSE_NS
 * @span: when
 * @surface: whose
 * @marker: the name of the one that its thread was in for most of it, or NULL
 * @has_fault: the GPU stopped during it
 * @is_rest: the trace shows that no frame was wanted
 */
struct pause {
	struct span span;
	const struct surface *surface;
	const char *marker;
	bool has_fault;
	bool is_rest;
};

struct pauses {
	struct pause *all;
	size_t count;
};

/* Returns a list for each of @surfaces, which have been judged. Free it, and each one's all. */
struct pauses *pauses_find(const struct surfaces *surfaces, const struct timeline *timeline);

/* Such as "the app asked for none". Free it afterwards. */
char *pause_why(const struct pause *pause);

#endif /* ANALYSIS_PAUSES_H */
