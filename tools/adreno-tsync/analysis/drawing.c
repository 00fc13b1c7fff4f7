// SPDX-License-Identifier: GPL-2.0
#include "analysis/drawing.h"
#include "analysis/frames/presents.h"
#include "util/order.h"

static void list_surface(struct drawing *drawing, struct surface *surface)
{
	struct surfaces *list = &drawing->surfaces;

	list->all = array_grow(list->all, list->count, sizeof(*list->all));
	list->all[list->count++] = surface;
}

static void take_pauses(struct drawing *drawing, struct pauses pauses)
{
	for (size_t i = 0; i < pauses.count; i++) {
		drawing->pauses = array_grow(drawing->pauses, drawing->pause_count,
					     sizeof(*drawing->pauses));
		drawing->pauses[drawing->pause_count++] = pauses.all[i];
	}
	free(pauses.all);
}

static struct drawing *drawing_without_batches(struct drawings *drawings,
					       const struct timeline *timeline, s32 pid)
{
	struct drawing *last = drawings->all + drawings->count - 1;

	/* Surfaces come by process. */
	if (drawings->count > timeline->context_count && last->context->key.pid == pid)
		return last;
	last[1].context = context_without_batches(timeline, pid, drawings->count);
	return &drawings->all[drawings->count++];
}

static void add_hitch(struct drawing *drawing, struct hitch hitch, size_t frame)
{
	hitch.frame = frame;
	hitch.frame_ns = drawing->frames[frame].interval_ns;
	drawing->hitches = array_grow(drawing->hitches, drawing->hitch_count, sizeof(hitch));
	drawing->hitches[drawing->hitch_count++] = hitch;
}

/* A frame that is a copy of a context's goes back in the original's place. */
static void hand_back(struct drawings *drawings, struct drawing *own, struct surface *surface)
{
	size_t next = 0;

	for (size_t i = 0; i < surface->frame_count; i++) {
		const struct frame *frame = &surface->frames[i];
		struct drawing *drawing = frame->context ? &drawings->all[frame->context->row] :
							   own;
		size_t place = frame->context ? frame->present->finisher_place :
						drawing->frame_count++;

		drawing->frames[place] = *frame;
		if (next < surface->hitch_count && surface->hitches[next].frame == i)
			add_hitch(drawing, surface->hitches[next++], place);
	}
	free(surface->frames);
	free(surface->hitches);
}

static void make_room(struct drawing *drawing, size_t more)
{
	drawing->frames = xreallocarray(drawing->frames, drawing->frame_count + more,
					sizeof(*drawing->frames));
}

static int by_end(const void *first, const void *second)
{
	const struct frame *a = *(const struct frame **)first, *b = *(const struct frame **)second;

	return ORDER(a->handed_ns, b->handed_ns) ?: ORDER(a, b);
}

int hitch_by_frame(const void *a, const void *b)
{
	return ORDER(((const struct hitch *)a)->frame, ((const struct hitch *)b)->frame);
}

static void sort_frames(struct drawing *drawing)
{
	const struct frame **order = xcalloc(drawing->frame_count, sizeof(*order));
	struct frame *sorted = xcalloc(drawing->frame_count, sizeof(*sorted));
	size_t *places = xcalloc(drawing->frame_count, sizeof(*places));

	for (size_t i = 0; i < drawing->frame_count; i++)
		order[i] = &drawing->frames[i];
	SORT(order, drawing->frame_count, by_end);
	for (size_t i = 0; i < drawing->frame_count; i++) {
		sorted[i] = *order[i];
		places[order[i] - drawing->frames] = i;
	}
	for (size_t i = 0; i < drawing->hitch_count; i++)
		drawing->hitches[i].frame = places[drawing->hitches[i].frame];
	free(drawing->frames);
	drawing->frames = sorted;
	free(places);
	free(order);
}

static int by_size(const void *first, const void *second)
{
	const struct surface *a = *(struct surface **)first, *b = *(struct surface **)second;

	return ORDER(b->frame_count, a->frame_count) ?: strcmp(a->name ?: "", b->name ?: "");
}

static int by_start(const void *first, const void *second)
{
	return ORDER(((const struct pause *)first)->span.from,
		     ((const struct pause *)second)->span.from);
}

struct drawings drawings_gather(const struct surfaces *surfaces, const struct timeline *timeline)
{
	size_t contexts = timeline->context_count;
	struct drawings drawings = { xcalloc(surfaces->count, sizeof(*drawings.all)), contexts };
	struct drawing **homes = xcalloc(surfaces->count, sizeof(*homes));
	struct pauses *pauses = pauses_find(surfaces, timeline);
	size_t *room = xcalloc(surfaces->count, sizeof(*room));

	for (size_t i = 0; i < surfaces->count; i++) {
		struct surface *surface = surfaces->all[i];

		homes[i] = surface->context ? &drawings.all[surface->context->row] :
			   drawing_without_batches(&drawings, timeline, surface->pid);
		if (i >= contexts || !surface->frame_count || surface->frames->surface)
			list_surface(homes[i], surface);
		take_pauses(homes[i], pauses[i]);
		for (size_t j = 0; j < surface->frame_count; j++)
			room[homes[i] - drawings.all] += !surface->frames[j].context;
	}
	for (size_t i = 0; i < contexts; i++) {
		struct surface *surface = surfaces->all[i];
		struct drawing *drawing = &drawings.all[i];

		drawing->context = surface->context;
		drawing->frames = surface->frames;
		drawing->frame_count = surface->frame_count;
		for (size_t j = 0; j < surface->hitch_count; j++)
			add_hitch(drawing, surface->hitches[j], surface->hitches[j].frame);
		free(surface->hitches);
		if (!drawing->surfaces.count)
			list_surface(drawing, surface);
	}
	for (size_t i = 0; i < drawings.count; i++)
		if (room[i])
			make_room(&drawings.all[i], room[i]);
	for (size_t i = contexts; i < surfaces->count; i++)
		hand_back(&drawings, homes[i], surfaces->all[i]);
	for (size_t i = 0; i < drawings.count; i++) {
		struct drawing *drawing = &drawings.all[i];

		if (room[i])
			sort_frames(drawing);
		SORT(drawing->hitches, drawing->hitch_count, hitch_by_frame);
		SORT(drawing->pauses, drawing->pause_count, by_start);
		SORT(drawing->surfaces.all, drawing->surfaces.count, by_size);
	}
	free(room);
	free(pauses);
	free(homes);
	return drawings;
}

void drawings_free(struct drawings *drawings)
{
	for_each_in(drawing, drawings->all, drawings->count) {
		for_each_in(hitch, drawing->hitches, drawing->hitch_count) {
			for (size_t i = 0; i < hitch->reason_count; i++) {
				free(hitch->reasons[i].detail);
				free(hitch->reasons[i].sentence);
			}
			free(hitch->reasons);
		}
		if (!drawing->context->count)
			context_free((struct context *)drawing->context);
		free(drawing->hitches);
		free(drawing->frames);
		free(drawing->pauses);
		free(drawing->surfaces.all);
	}
	free(drawings->all);
}
