/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Draws any series from its row alone. Values become a counter, or one of Perfetto's GPU
 * counters if each sums up a stretch of time. Marks become instants, and spans slices.
 */
#ifndef RENDER_PERFETTO_SERIES_TRACKS_H
#define RENDER_PERFETTO_SERIES_TRACKS_H

#include "render/perfetto/gpu_group.h"
#include "render/perfetto/tracks.h"

struct series_tracks {
	struct tracks *tracks;
	struct gpu_group *group;
	struct series_track *table;
};

void series_tracks_draw(struct series_tracks *all, const struct point *point);

/* Draws the spans that never ended, and frees everything. */
void series_tracks_finish(struct series_tracks *all);

#endif /* RENDER_PERFETTO_SERIES_TRACKS_H */
