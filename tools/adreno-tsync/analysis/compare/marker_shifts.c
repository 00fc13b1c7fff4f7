// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/compare/marker_shifts.h"

/* A marker that changed by less than this share of a frame's time is not worth a look. */
#define LEAST_SHIFT 0.01

struct marker_shifts {
	struct marker_shift *all;
	size_t count;
};

/* How many frames, iterations or whole runs its totals are spread over */
static size_t app_units(const struct app *app)
{
	return app->laps.kind == LAPS_RUN ? 1 : app->laps.count;
}

static void add_shift(struct marker_shifts *shifts, const char *name, bool on_gpu, int side,
		      double ns)
{
	shifts->all = array_grow(shifts->all, shifts->count, sizeof(*shifts->all));
	shifts->all[shifts->count] = (struct marker_shift){ .name = name, .on_gpu = on_gpu };
	shifts->all[shifts->count++].ns[side] = ns;
}

/* Returns whether each of the side's runs has markers. */
static bool add_side(struct marker_shifts *shifts, const struct entrants *runs, int side)
{
	bool has_markers = runs->count;

	for_each_in(entrant, runs->all, runs->count) {
		struct marker_costs costs =
			marker_costs_of(entrant->run->markers, entrant->app->pid);
		double units = (double)app_units(entrant->app) * runs->count;

		has_markers &= costs.count && units;
		for_each_in(cost, costs.all, costs.count) {
			add_shift(shifts, cost->name, false, side, marker_work_ns(cost) / units);
			add_shift(shifts, cost->name, true, side, cost->gpu_ns / units);
		}
	}
	return has_markers;
}

static int by_name(const void *first, const void *second)
{
	const struct marker_shift *a = first, *b = second;

	return strcmp(a->name, b->name) ?: ORDER(a->on_gpu, b->on_gpu);
}

static double size_of(const struct marker_shift *shift)
{
	return fmax(fabs(shift->ns[1] - shift->ns[0]), 0);
}

static int by_size(const void *a, const void *b)
{
	return ORDER(size_of(b), size_of(a)) ?: by_name(a, b);
}

void marker_shifts_find(struct pair *pair)
{
	const struct app *app = pair_first(pair)->app;
	double unit_ns = pair->of[MEASURE_FRAME_TIME][0].value * app->laps.count / app_units(app);
	struct marker_shifts shifts = {};
	size_t kept = 0;

	if (!add_side(&shifts, &pair->sides[0], 0) || !add_side(&shifts, &pair->sides[1], 1))
		shifts.count = 0;
	SORT(shifts.all, shifts.count, by_name);
	for_each_in(shift, shifts.all, shifts.count) {
		if (!kept || by_name(&shifts.all[kept - 1], shift))
			shifts.all[kept++] = *shift;
		else
			for (int side = 0; side < 2; side++)
				shifts.all[kept - 1].ns[side] += shift->ns[side];
	}
	SORT(shifts.all, kept, by_size);
	for_each_in(shift, shifts.all, min_t(size_t, kept, CHANGED_MARKERS))
		if (size_of(shift) > LEAST_SHIFT * unit_ns)
			pair->markers[pair->marker_count++] = *shift;
	free(shifts.all);
}
