// SPDX-License-Identifier: GPL-2.0
#include "analysis/frames/frame_timeline.h"
#include "analysis/frames/layers.h"
#include "formats/atrace.h"
#include "render/redaction/own_layers.h"
#include "util/text.h"

/**
 * struct own_layer - one that may be a kept app's
 * @pid: the process whose buffers its counter counts, or 0
 * @tid: a thread that queues them, or 0
 * @shown: what it is called in the result, or "" until that is settled
 * @hh: for finding it by @name
 * @name: as much as its counter has room for
 */
struct own_layer {
	s32 pid;
	s32 tid;
	char shown[ITEM_TEXT_LEN];
	UT_hash_handle hh;
	char name[];
};

/* For a name, in both a counter and a frame */
static size_t name_size(const struct own_layers *layers)
{
	return ITEM_TEXT_LEN - max_t(size_t, strlen(layers->prefix), strlen(LAYER_PREFIX));
}

static struct own_layer *find(const struct own_layers *layers, const char *name)
{
	struct own_layer *layer;

	HASH_FIND(hh, layers->by_name, name, strnlen(name, name_size(layers) - 1), layer);
	return layer;
}

static struct own_layer *add(struct own_layers *layers, const char *name)
{
	size_t length = strnlen(name, name_size(layers) - 1);
	struct own_layer *layer = find(layers, name);

	if (!layer) {
		layer = xcalloc(1, sizeof(*layer) + length + 1);
		memcpy(layer->name, name, length);
		HASH_ADD(hh, layers->by_name, name, length, layer);
	}
	return layer;
}

static void ask_analysis(struct own_layers *layers, const struct timeline *timeline)
{
	const struct point_list *counters = &timeline->points.of[SERIES_APP_VALUE];
	struct presents presents = presents_of_calls(timeline);

	for (size_t i = 0; i < counters->count && !*layers->prefix; i++)
		if (point_roles(&counters->all[i]) & ROLE_LAYER)
			layers->prefix = known_marker(counters->all[i].text, ROLE_LAYER)->name;
	layers_add(&presents, timeline);
	layers->compositor_pid = presents.compositor_pid;
	layers->must_mention = presents.has_layers;
	for (size_t i = 0; i < presents.count; i++) {
		if (presents.all[i].is_counted) {
			struct own_layer *layer = add(layers, presents.all[i].layer);

			layer->pid = presents.all[i].pid;
			layer->tid = presents.all[i].tid;
		}
	}
	free(presents.all);
}

void own_layers_init(struct own_layers *layers, struct aliases *aliases)
{
	struct input *input = aliases->whom->input;
	struct timeline timeline;
	char *error;

	*layers = (struct own_layers){ .aliases = aliases, .prefix = "" };
	if (!aliases->whom->lives || !input_info(input)->has_markers)
		return;
	error = timeline_load(&timeline, input, &(struct timeline_request){});
	if (error) {
		warning("no layer's counter is kept, since %s", error);
		free(error);
		return;
	}
	ask_analysis(layers, &timeline);
	timeline_free(&timeline);
}

void own_layers_free(struct own_layers *layers)
{
	struct own_layer *layer, *next;

	HASH_ITER(hh, layers->by_name, layer, next) {
		HASH_DEL(layers->by_name, layer);
		free(layer);
	}
}

static bool may_be_layers(const struct own_layers *layers, const struct item_series *item)
{
	return item->id == SERIES_APP_VALUE && item->pid == layers->compositor_pid &&
	       text_begins(item->text, layers->prefix) && !known_marker(item->text, ~ROLE_LAYER);
}

/* The layer that @item counts, if that is a kept app's at @ns; or NULL */
static struct own_layer *counted_by(const struct own_layers *layers,
				    const struct item_series *item, u64 ns)
{
	const struct kept *kept = layers->aliases->whom;
	struct own_layer *layer = may_be_layers(layers, item) ?
				  find(layers, item->text + strlen(layers->prefix)) : NULL;

	if (layer && (kept_has_process(kept, layer->pid, ns) ||
		      kept_has(kept, input_thread_at(kept->input, layer->tid, ns))))
		return layer;
	return NULL;
}

static const char *name_in_frame(const char *text)
{
	return text + (text_begins(text, LAYER_PREFIX) ? strlen(LAYER_PREFIX) : 0);
}

void own_layers_preview(struct own_layers *layers, const struct item_series *item, u64 ns,
			bool is_kept)
{
	const char *name = name_in_frame(item->text);
	struct own_layer *layer;

	if (counted_by(layers, item, ns) || (is_kept && may_be_layers(layers, item)))
		layers->must_mention = false;
	if (!is_kept || (item->id != SERIES_FRAME_PLANNED && item->id != SERIES_FRAME_ACTUAL))
		return;
	layer = add(layers, name);
	if (!*layer->shown)
		alias_others(layers->aliases, layer->shown, name_size(layers), name, item->pid, ns);
}

/* An activity's window is "PACKAGE/CLASS". A main thread has the last 15 bytes of the package. */
static bool names_owner(const struct own_layer *layer, const struct input *input, u64 ns)
{
	const char *owner = input_process_at(input, layer->pid, ns)->name;
	size_t package = strcspn(layer->name, "/"), length = strlen(owner);

	return layer->name[package] &&
	       (package == length || (length == COMM_MAX && package > length)) &&
	       !memcmp(layer->name + package - length, owner, length);
}

static void settle_name(struct own_layers *layers, struct own_layer *layer, u64 ns)
{
	const struct kept *kept = layers->aliases->whom;

	if (kept_has_process(kept, layer->pid, ns) && names_owner(layer, kept->input, ns))
		alias_others(layers->aliases, layer->shown, name_size(layers), layer->name,
			     layer->pid, ns);
	else
		alias_rest(layers->aliases, layer->shown, name_size(layers), layer->name, 0);
}

bool own_layers_copy_counter(struct own_layers *layers, struct item_series *to,
			     const struct item_series *item, u64 ns)
{
	struct own_layer *layer = counted_by(layers, item, ns);

	/* That others have layers shows that a kept app with none does not draw on the screen. */
	if (!layer && layers->must_mention && may_be_layers(layers, item)) {
		layers->must_mention = false;
		strcpy(to->text, LAYER_COUNTER "[hidden]");
		return true;
	}
	if (!layer)
		return false;
	if (!*layer->shown)
		settle_name(layers, layer, ns);
	strcpy(stpcpy(to->text, layers->prefix), layer->shown);
	to->numbers[ATRACE_NUMBER] = clamp_t(s64, item->numbers[ATRACE_NUMBER], 0, MAX_BUFFERS);
	return true;
}

void own_layers_name_frame(struct own_layers *layers, char to[ITEM_TEXT_LEN], const char *text)
{
	const char *name = name_in_frame(text);

	memcpy(to, text, name - text);
	strcpy(to + (name - text), add(layers, name)->shown);
}
