// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/display/display.h"
#include "analysis/frames/frame_timeline.h"
#include "analysis/frames/rhythm.h"

/* In refreshes, what SurfaceFlinger allows itself from a latch to the screen, on phones seen */
#define SHORTEST_COMPOSING	0.5
#define LONGEST_COMPOSING	1.7
/* A plan and a record of one refresh are this close, and two refreshes of a phone never are. */
#define SAME_REFRESH_NS		(3 * NSEC_PER_MSEC)

/* What tells one display's or one timeline's events from another's */
static s64 line_of(const struct kept_point *point)
{
	return (intptr_t)point->text + point->key;
}

static bool is_tick(const struct kept_point *point, enum series_id series, u32 role)
{
	if (series == SERIES_FENCE_SIGNAL)
		return point_number(point, FENCE_DRIVER) == FENCE_OF_DISPLAY;
	return !role || point_roles(point) & role;
}

/* Of the lines of @series that have @role, if that is not 0, the one with the most events */
static struct figures times_of(const struct timeline *timeline, enum series_id series, u32 role)
{
	const struct point_list *list = &timeline->points.of[series];
	struct figures lines = {}, times = {};
	size_t most, count;
	s64 line;

	for (size_t i = 0; i < list->count; i++)
		if (is_tick(&list->all[i], series, role))
			figures_add(&lines, line_of(&list->all[i]));
	line = figures_commonest(&lines, &most);
	/* Of two with as many, the first to be seen is taken, wherever its name is in memory. */
	for (size_t i = 0; i < list->count && most < lines.count; i++) {
		s64 other = line_of(&list->all[i]);

		count = FIRST_FROM(lines.all, lines.count, other + 1) -
			FIRST_FROM(lines.all, lines.count, other);
		if (count == most && is_tick(&list->all[i], series, role)) {
			line = other;
			break;
		}
	}
	for (size_t i = 0; i < list->count; i++)
		if (line_of(&list->all[i]) == line && is_tick(&list->all[i], series, role))
			figures_add(&times, list->all[i].span.from);
	figures_clear(&lines);
	return times;
}

static struct figures panel_times(const struct timeline *timeline)
{
	static const struct { enum series_id series; u32 role; } sources[] = {
		{ SERIES_VSYNC, 0 }, { SERIES_VSYNC_PANEL, 0 }, { SERIES_APP_VALUE, ROLE_PANEL }
	};
	struct figures times = {};

	for (size_t i = 0; i < ARRAY_SIZE(sources) && times.count <= RHYTHM_MIN_INTERVALS; i++) {
		figures_clear(&times);
		times = times_of(timeline, sources[i].series, sources[i].role);
	}
	return times;
}

/*
 * When the display showed something new, and when the frames of an app that keeps missing its
 * deadline were to have been shown. Without those, it would pass for a slower display.
 */
static struct figures frame_timeline_times(const struct timeline *timeline,
					   const struct presents *presents)
{
	const struct point_list *frames = &timeline->points.of[SERIES_FRAME_ACTUAL];
	struct figures times = {};
	size_t kept = 0, late = 0;

	for (size_t i = 0; i < frames->count; i++)
		if (!*frames->all[i].text && frames->all[i].span.to != TSYNC_NEVER)
			figures_add(&times, frames->all[i].span.to);
	for (size_t i = 0; i < presents->count; i++) {
		const struct present *present = &presents->all[i];
		u64 planned_ns = present->plan.to + present->composing_ns;

		late = present->jank & JANK_APP_DEADLINE ? late + 1 : 0;
		if (late > RHYTHM_MIN_INTERVALS && present->plan.to && present->shown_ns)
			figures_add(&times, planned_ns);
	}
	figures_sort(&times);
	for (size_t i = 0; i < times.count; i++)
		if (!kept || elapsed(times.all[kept - 1], times.all[i]) > SAME_REFRESH_NS)
			times.all[kept++] = times.all[i];
	times.count = kept;
	return times;
}

u64 display_last_tick(const struct display *display, enum tick_kind kind, u64 ns)
{
	const struct figures *times = &display->ticks[kind].times;
	size_t after = FIRST_FROM(times->all, times->count, ns + 1);

	return after ? times->all[after - 1] : 0;
}

/* From SurfaceFlinger's tick to the panel's next, in refreshes; or NAN */
static double tick_lead(const struct display *display)
{
	const struct figures *panel = &display->ticks[TICKS_PANEL].times;
	struct figures thousandths = {};

	for (size_t i = 0; display->rates.count && i < panel->count; i++) {
		double lead =
			(panel->all[i] - display_last_tick(display, TICKS_LATCH, panel->all[i])) /
			rates_period_at(&display->rates, panel->all[i]);

		if (lead < 1)
			figures_add(&thousandths, 1000 * lead);
	}
	return thousandths.count ? take_median(&thousandths) / 1000.0 : NAN;
}

/* FrameTimeline's plans say. The panel's events say, but for a whole refresh. */
static double longest_composing(const struct display *display, const struct timeline *timeline)
{
	const struct point_list *plans = &timeline->points.of[SERIES_FRAME_PLANNED];
	struct figures thousandths = {};
	double lead = tick_lead(display);

	for_each_in(plan, plans->all, plans->count)
		if (display->rates.count && !*plan->text && plan->span.to != TSYNC_NEVER)
			figures_add(&thousandths,
				    1000 * (span_length(plan->span) /
					    rates_period_at(&display->rates, plan->span.from)));
	if (thousandths.count)
		return take_median(&thousandths) / 1000.0;
	return isnan(lead) ? LONGEST_COMPOSING : lead + (lead + 1 <= LONGEST_COMPOSING);
}

void display_find(struct display *display, const struct timeline *timeline,
		  const struct presents *presents, double hz)
{
	struct figures latch = times_of(timeline, SERIES_VSYNC_SIGNAL, ROLE_LATCH_TICK);
	struct figures app = times_of(timeline, SERIES_VSYNC_SIGNAL, ROLE_APP_TICK);

	*display = (struct display){ .ticks = {
		[TICKS_LATCH] = { latch, DUE_VSYNC, false },
		[TICKS_PANEL] = { panel_times(timeline), DUE_VSYNC, true },
		[TICKS_PRESENT_FENCE] = { times_of(timeline, SERIES_FENCE_SIGNAL, 0), DUE_VSYNC,
					  false },
		[TICKS_APP] = { app, DUE_VSYNC, false },
		[TICKS_FRAME_TIMELINE] = { frame_timeline_times(timeline, presents),
					   DUE_FRAME_TIMELINE, false },
		[TICKS_COMPOSITOR] = { .from = DUE_COMPOSITOR },
	} };
	display->rates = hz ? rates_fixed(NSEC_PER_SEC / hz) :
			      rates_find(display->ticks, TICK_KINDS);
	for (int kind = 0; kind < TICKS_COMPOSITOR && !display->vsync.count; kind++) {
		/* The composer's counter is on for a moment at a time, and the others go on. */
		if (kind == TICKS_PANEL &&
		    2 * display->ticks[kind].times.count < display->ticks[TICKS_APP].times.count)
			continue;
		display->vsync = refreshes_of(&display->ticks[kind], &display->rates);
		display->vsync.from = DUE_VSYNC;
		if (kind == TICKS_LATCH)
			display->vsync.gpu_grace_ns = fmax(tick_lead(display), SHORTEST_COMPOSING) *
						      display->rates.usual_ns;
	}
	display->longest_composing = longest_composing(display, timeline);
}

bool display_add_compositor(struct display *display, const struct surface *compositor)
{
	struct ticks *ticks = &display->ticks[TICKS_COMPOSITOR];
	bool is_first = !display->rates.count;

	for (size_t i = 0; i < compositor->frame_count; i++)
		if (compositor->frames[i].first->submit)
			figures_add(&ticks->times, compositor->frames[i].span.from);
	figures_sort(&ticks->times);
	if (is_first)
		display->rates = rates_find(ticks, 1);
	display->compositor = refreshes_of(ticks, &display->rates);
	return is_first;
}

void display_free(struct display *display)
{
	for (int kind = 0; kind < TICK_KINDS; kind++)
		figures_clear(&display->ticks[kind].times);
	free(display->rates.all);
	free(display->vsync.seen);
	free(display->compositor.seen);
}
