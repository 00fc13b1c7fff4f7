/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The layers of kept apps. SurfaceFlinger writes their counters, and only the analysis can tell
 * whose each is. It goes by timing and may err, so a name stays only if there is more to go by.
 */
#ifndef RENDER_REDACTION_OWN_LAYERS_H
#define RENDER_REDACTION_OWN_LAYERS_H

#include "render/redaction/aliases.h"

/**
 * struct own_layers - the layers of one redaction
 * @aliases: for their names; it says who is kept
 * @by_name: those whose counters the analysis follows, and kept apps' in FrameTimeline
 * @compositor_pid: whose counters they are
 * @prefix: what a layer's counter has before its name; "" before Android 12
 * @must_mention: the trace has layers' counters, and none of them stays so far
 */
struct own_layers {
	struct aliases *aliases;
	struct own_layer *by_name;
	s32 compositor_pid;
	const char *prefix;
	bool must_mention;
};

/* If anybody is kept and the input has markers, this loads it as a report does. */
void own_layers_init(struct own_layers *layers, struct aliases *aliases);
void own_layers_free(struct own_layers *layers);

/* Takes every series' item, before any is written. @is_kept: it is a kept process's. */
void own_layers_preview(struct own_layers *layers, const struct item_series *item, u64 ns,
			bool is_kept);

/* If the counter @item is a kept app's layer's, gives @to its name and value and returns true. */
bool own_layers_copy_counter(struct own_layers *layers, struct item_series *to,
			     const struct item_series *item, u64 ns);

/* For a kept app's frame in FrameTimeline: a text that still agrees with its layer's counter */
void own_layers_name_frame(struct own_layers *layers, char to[ITEM_TEXT_LEN], const char *text);

#endif /* RENDER_REDACTION_OWN_LAYERS_H */
