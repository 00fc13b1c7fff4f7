// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/frames/rhythm.h"
#include "analysis/limits/limit_words.h"
#include "analysis/sentences.h"
#include "model/stints.h"
#include "util/units.h"

/* What others cost an app is worth saying from this share of a lap. */
#define WORTH_SAYING 0.05

const struct evidence_name limit_names[LIMITS] = {
	[LIMIT_UNKNOWN] = { NULL, "running" },
	[LIMIT_PACED] = { "paced", "paced" },
	[LIMIT_GPU] = { "gpu_bound", "GPU-bound" },
	[LIMIT_CPU] = { "cpu_bound", "CPU-bound" },
};

const struct evidence_name doing_names[DOINGS] = {
	[DOING_RUNNING] = { "running", "ran" },
	[DOING_RUNNABLE] = { "runnable", "waited for a CPU" },
	[DOING_ASLEEP] = { "asleep", "slept" },
	[DOING_UNKNOWN] = { "unknown", "queued nothing" },
	[DOING_QUEUED] = { "queued", "work was queued, and waited for KGSL, a fence or a wake" },
	[DOING_OTHERS] = { "others", "work was queued, and other apps had the GPU" },
};

const struct lap_name lap_names[LAP_KINDS] = {
	[LAPS_FRAMES] = { "frames", "a frame", "frames", "fps" },
	[LAPS_ITERATIONS] = { "iterations", "an iteration", "iterations", "iterations a second" },
	[LAPS_RUN] = { "run", "a batch", "batches", "batches a second" },
};

char *phase_pace(const struct app *app, const struct phase *phase)
{
	char *text = xasprintf("%s", limit_names[phase->standing.limit].phrase);
	double chosen_hz = NSEC_PER_SEC / phase->standing.budget_ns;

	if (phase->standing.limit == LIMIT_PACED && phase->room.hz < (1 - NEGLIGIBLE) * chosen_hz)
		sentence_extend(&text, " at %.1f fps (%.1f with its hitches)", chosen_hz, phase->room.hz);
	else if (!isnan(phase->room.hz))
		sentence_extend(&text, " at %.1f %s", phase->room.hz,
				lap_names[app->laps.kind].rate);
	return text;
}

char *phase_range(const struct phase *phase)
{
	return xasprintf("%.6f..%.6f", floor(to_us(phase->span.from)) / 1e6,
			 floor(to_us(phase->span.to)) / 1e6);
}

/* Short laps need more digits. */
static int decimals(const struct phase *phase)
{
	return phase->standing.usual[LAP_TIME] < 4 * NSEC_PER_MSEC ? 2 : 1;
}

static void say_headroom(char **text, const struct room *room)
{
	if (!isnan(room->median_ns))
		sentence_extend(text, ". Its headroom is %.1f ms at the median, and %.1f at p99",
				to_ms(room->median_ns), to_ms(room->p99_ns));
}

static void say_sides(char **text, const struct app *app, const struct timeline *timeline)
{
	const struct phase *phase = app->leading;
	const double *usual = phase->standing.usual;
	char *thread = thread_title(timeline, phase->room.tid);
	bool has_cpu = !isnan(usual[LAP_CPU]), has_gpu = !isnan(usual[LAP_GPU]);

	if (has_cpu || has_gpu)
		sentence_extend(text, ": %s takes ", lap_names[app->laps.kind].one);
	if (has_gpu)
		sentence_extend(text, "%s%.*f ms of GPU time%s", app->batches ? "" : "roughly ",
				decimals(phase), to_ms(usual[LAP_GPU]), has_cpu ? " and " : "");
	if (has_cpu)
		sentence_extend(text, "%.*f ms of CPU time on %s", decimals(phase),
				to_ms(usual[LAP_CPU]), thread);
	if ((has_cpu || has_gpu) && !isnan(phase->standing.budget_ns))
		sentence_extend(text, ", in a budget of %.1f", to_ms(phase->standing.budget_ns));
	free(thread);
}

static void say_hindrances(char **text, const struct phase *phase)
{
	const double *usual = phase->standing.usual;
	double least_ns = WORTH_SAYING * usual[LAP_TIME];

	if (usual[LAP_HELD] - usual[LAP_GPU] > least_ns)
		sentence_extend(text, " Other apps hold the GPU for a further %.*f ms of each%s.",
				decimals(phase), to_ms(usual[LAP_HELD] - usual[LAP_GPU]),
				phase->room.median_ns > 0 ? ", which comes out of that" : "");
	if (usual[LAP_STARVED] > least_ns)
		sentence_extend(text, " That thread waits for a CPU for a further %.*f ms.",
				decimals(phase), to_ms(usual[LAP_STARVED]));
	if (phase->standing.takes_turns)
		sentence_extend(text, " Each side alone would fit a faster rate, but %s.",
				"one after the other they do not: overlap them");
}

static void say_clock(char **text, const struct phase *phase)
{
	const struct room *room = &phase->room;
	double gpu_ns = phase->standing.usual[LAP_GPU];

	if (isnan(room->gpu_hz)) {
		if (!isnan(gpu_ns))
			sentence_extend(text, " The GPU's frequency is unknown, %s.",
					"and so is whether it could have gone higher");
		return;
	}
	sentence_extend(text, " The GPU ran at %.0f MHz", room->gpu_hz / MHZ);
	if (!isnan(room->higher_hz))
		sentence_extend(text, " and could have gone to %.0f, where that work may take %.*f ms.",
				room->higher_hz / MHZ, decimals(phase),
				to_ms(gpu_ns * room->gpu_hz / room->higher_hz));
	else if (room->higher == HIGHER_YES)
		sentence_extend(text, " and has a higher level, which the trace never shows in use.");
	else if (room->higher == HIGHER_UNKNOWN)
		sentence_extend(text, "; the trace does not say whether it could have gone higher.");
	else
		sentence_extend(text, isnan(room->cap_hz) ? ", with no higher clock to go to." :
							    ", and was capped there.");
}

static void say_judder(char **text, const struct phase *phase)
{
	double refresh_ns = phase->standing.usual[LAP_REFRESH];
	double refreshes = NSEC_PER_SEC / phase->room.hz / refresh_ns;

	if (phase->standing.judders)
		sentence_extend(text, " It judders: that rate does not divide the display's %.0f Hz, so some frames stay for %.0f of its refreshes and some for %.0f.",
				NSEC_PER_SEC / refresh_ns, floor(refreshes), ceil(refreshes));
}

static void say_what_is_missing(char **text, const struct app *app, const struct timeline *timeline)
{
	const struct standing *standing = &app->leading->standing;
	const char *need = NULL;

	if (app->leading->laps.count < RHYTHM_MIN_INTERVALS || isnan(standing->usual[LAP_TIME])) {
		sentence_extend(text, " It has too few timed %s to say what limits it.",
				lap_names[app->laps.kind].many);
		return;
	}
	if (standing->may_be_governed) {
		sentence_extend(text, " Either it chose that rate and the governor followed, or %s.",
				"the low clock holds it there: fix the frequency to see which");
		return;
	}
	if (isnan(standing->usual[LAP_CPU]))
		need = timeline->threads.cpu_count ? "adreno_cmdbatch_queued, which names its thread" :
						     "sched_switch and sched_waking";
	else if (isnan(standing->usual[LAP_GPU]))
		need = "KGSL's events or its fences";
	else if (!standing->limit && app->laps.kind == LAPS_FRAMES &&
		 isnan(standing->usual[LAP_REFRESH]))
		need = "drm_vblank_event or atrace's gfx, which show the display";
	if (need && (!standing->limit ||
		     (!isnan(standing->budget_ns) && isnan(app->leading->room.median_ns))))
		sentence_extend(text, " To learn %s, record %s.",
				standing->limit ? "its headroom" : "what limits it", need);
	else if (!standing->limit)
		sentence_extend(text, " It waits for something else, and the trace does not say why.");
}

static char *app_sentence(const struct app *app, const struct timeline *timeline)
{
	const struct phase *phase = app->leading;
	char *pace = phase_pace(app, phase), *text = xasprintf("%s is %s", app->name, pace);

	if (app->phases.count > 1)
		sentence_extend(&text, " in its main phase, which has %.0f%% of its %s",
				100.0 * phase->laps.count / app->laps.count,
				lap_names[app->laps.kind].many);
	say_sides(&text, app, timeline);
	say_headroom(&text, &phase->room);
	sentence_extend(&text, ".");
	if (app->laps.are_guessed && app->laps.kind != LAPS_RUN)
		sentence_extend(&text, " Where its %s end is a guess.", lap_names[app->laps.kind].many);
	say_hindrances(&text, phase);
	say_judder(&text, phase);
	say_clock(&text, phase);
	say_what_is_missing(&text, app, timeline);
	free(pace);
	return text;
}

static char *phase_sentence(const struct app *app, const struct phase *phase, u64 origin_ns)
{
	const struct phase *before = phase - (phase > app->phases.all);
	double refresh_ns = phase->standing.usual[LAP_REFRESH];
	u64 tenths = round(10 * to_seconds(elapsed(origin_ns, phase->span.from)));
	char *text = xasprintf("From %llu:%04.1f ", tenths / 600, tenths % 600 / 10.0);
	char *pace = phase_pace(app, phase);

	if (refresh_ns > 0 && !about(refresh_ns, before->standing.usual[LAP_REFRESH], SAME_RATE))
		sentence_extend(&text, "the display runs at %.0f Hz, and ", NSEC_PER_SEC / refresh_ns);
	if (!isnan(phase->room.cap_hz))
		sentence_extend(&text, "the GPU is capped at %.0f MHz, and ", phase->room.cap_hz / MHZ);
	else if (!isnan(before->room.cap_hz))
		sentence_extend(&text, "the GPU's cap is lifted, and ");
	sentence_extend(&text, "%s is %s", app->name, pace);
	if (!isnan(phase->room.median_ns))
		sentence_extend(&text, ", with %.1f ms of headroom", to_ms(phase->room.median_ns));
	sentence_extend(&text, ".");
	say_judder(&text, phase);
	free(pace);
	return text;
}

void limit_words_add(struct app *app, const struct timeline *timeline)
{
	app->sentence = app_sentence(app, timeline);
	for_each_in(phase, app->phases.all, app->phases.count)
		phase->sentence = phase_sentence(app, phase, timeline->extent.from);
}
