/* SPDX-License-Identifier: GPL-2.0 */
/* Each context's frames and hitches, as the report finds them, under its process */
#ifndef RENDER_PERFETTO_FRAME_TRACKS_H
#define RENDER_PERFETTO_FRAME_TRACKS_H

#include "analysis/limits/apps.h"
#include "render/perfetto/tracks.h"

void frame_tracks_draw(struct tracks *tracks, const struct threads *threads,
		       const struct drawings *drawings, const struct apps *apps);

#endif /* RENDER_PERFETTO_FRAME_TRACKS_H */
