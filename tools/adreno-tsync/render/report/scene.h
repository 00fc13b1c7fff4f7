/* SPDX-License-Identifier: GPL-2.0 */
/* What the page must draw to bear out a hitch: a stretch of time, and the threads in it */
#ifndef RENDER_REPORT_SCENE_H
#define RENDER_REPORT_SCENE_H

#include "analysis/drawing.h"
#include "util/order.h"

/* From when its frame or causes began until it ended. One frame stands for steady slowness. */
struct span scene_span(const struct drawing *drawing, const struct hitch *hitch);

/* Adds those that its causes name, and then those that made its frame. Some may be added twice. */
void scene_add_threads(struct figures *tids, const struct drawing *drawing,
		       const struct hitch *hitch);

#endif /* RENDER_REPORT_SCENE_H */
