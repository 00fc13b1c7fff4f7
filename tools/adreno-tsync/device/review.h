/* SPDX-License-Identifier: GPL-2.0 */
/* A stretch of a window, loaded as a report loads a file. It can exit, so use a background. */
#ifndef DEVICE_REVIEW_H
#define DEVICE_REVIEW_H

#include "analysis/pacing.h"
#include "device/window.h"

/* Frames are judged against those before them, and a rate is believed after this long. */
#define REVIEW_CONTEXT_NS	(3 * NSEC_PER_SEC)
/* Two reviews can date one hitch this far apart. */
#define REVIEW_JITTER_NS	(100 * NSEC_PER_MSEC)

/**
 * struct review - it must not move
 * @span: what was read, in the window's clock
 * @input: its items
 * @timeline: in a clock of its own, which with the module is not the window's
 */
struct review {
	struct span span;
	struct input *input;
	struct timeline timeline;
};

/* @notes are added to what the window has of @span. Exits if that is more than a report takes. */
void review_open(struct review *review, const struct window *window, struct span span,
		 const struct item *notes, size_t note_count);
void review_close(struct review *review);

/* From the timeline's clock to the window's */
struct span review_in_window(const struct review *review, struct span span);

/*
 * All that had ended by @horizon_ns has been dealt with. Returns where the next review must take
 * up: there, or earlier if an app had by then been without a frame for a while.
 */
u64 review_resume_ns(const struct review *review, const struct pacing *pacing, u64 horizon_ns);

#endif /* DEVICE_REVIEW_H */
