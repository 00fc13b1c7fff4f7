// SPDX-License-Identifier: GPL-2.0
/*
 * A headset's GPU load: a compositor, a game with a render thread, and a panel app.
 * With period_ms, one app that queues a burst of batches that often instead.
 */
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "gpu.h"

#define GAME_PRIO	8

static long long seed = 1, run_ms = 3000, hz = 90;
/* See struct cores. Without slow_floor_ns, all cores are alike. */
static long long floor_ns = 100, slow_floor_ns, cold_ns, stall_odds = 1000;
/* Every retired event is later by this. */
static long long retire_late_us;
/* A burst has burst_min to burst_max batches, each of batch_us or up to a fifth less. */
static long long period_ms, burst_min = 1, burst_max = 1, batch_us = 1000;
/* All three rest together for sleep_ms, after each stretch of awake_min_ms to awake_max_ms. */
static long long awake_min_ms, awake_max_ms, sleep_ms;
/* An enum sim_mishap befalls one batch in mishap_odds, or else the game's number mishap_at. */
static long long mishap, mishap_odds = 200, mishap_at, mishap_ticks;
/* The game is killed after so long, with a frame in flight. */
static long long kill_ms;
/* The panel app works beside the game, on the compute ring, which only a real KGSL has. */
static long long compute;
/* The second batch of each of the game's frames waits for a fence. */
static long long chained;
/* Dependencies, markers, bursts, heavy frames, and contexts closed with work in flight */
static long long variety = 1;
/* Each app maps memory_mb times its weight, and grow_kb more after each frame. */
static long long memory_mb, grow_kb;
/* Each frame's work is queued inside an atrace span named "frame". */
static long long markers;

static const struct setting settings[] = {
	{ "seed", &seed }, { "ms", &run_ms }, { "hz", &hz }, { "floor_ns", &floor_ns },
	{ "stall_odds", &stall_odds }, { "awake_min_ms", &awake_min_ms },
	{ "awake_max_ms", &awake_max_ms }, { "sleep_ms", &sleep_ms }, { "mishap", &mishap },
	{ "mishap_odds", &mishap_odds }, { "mishap_ticks", &mishap_ticks },
	{ "variety", &variety }, { "slow_floor_ns", &slow_floor_ns }, { "cold_ns", &cold_ns },
	{ "retire_late_us", &retire_late_us }, { "period_ms", &period_ms },
	{ "burst_min", &burst_min }, { "burst_max", &burst_max }, { "batch_us", &batch_us },
	{ "memory_mb", &memory_mb }, { "grow_kb", &grow_kb }, { "markers", &markers },
	{ "mishap_at", &mishap_at }, { "kill_ms", &kill_ms }, { "compute", &compute },
	{ "chained", &chained }, {}
};

struct app {
	const char *process;
	const char *thread;
	int prio;
	double phase;		/* within the frame */
	int weight;		/* of its memory; its bus_percent is ten times this */
	void (*draw)(struct app *app);
	struct dice dice;
	struct cores cores;
	int64_t queued_ns;	/* when it last queued anything */
	int64_t mapped;
	long long batches;
	struct gpu gpu;
};

static int64_t began_ns;
static int marker_file;

static void map_memory(struct app *app, int64_t more)
{
	app->mapped += more;
	if (app->mapped)
		gpu_map(&app->gpu, app->mapped);
}

static void open_context(struct app *app)
{
	app->gpu = gpu_open(app->prio);
	map_memory(app, 0);
}

static void replace_context(struct app *app)
{
	gpu_close(&app->gpu);
	open_context(app);
}

static void queue(struct app *app, double duration_ns, uint32_t flags)
{
	struct dice *dice = &app->dice;
	struct sim_job job = { .flags = flags, .ticks = mishap_ticks };
	int64_t now_ns = now_in(CLOCK_MONOTONIC);
	bool cold = now_ns - app->queued_ns > 40 * MS;

	app->queued_ns = now_ns;
	floor_at(&app->cores, now_ns - began_ns);
	/* The durations are those of a 90 Hz frame. */
	job.duration_ns = duration_ns * 90 / fmax(hz, 90);
	job.bus_percent = 10 * app->weight;
	job.stall_percent = 2 * app->weight;
	set_delays(&job, dice, &app->cores, cold);
	job.retire_delay_ns += retire_late_us * US;
	if (!(flags & (KGSL_MARKER | KGSL_SYNC)) &&
	    (mishap_at ? app->prio == GAME_PRIO && ++app->batches == mishap_at :
			 one_in(dice, mishap_odds)))
		job.mishap = mishap;
	if (!gpu_queue(&app->gpu, &job))
		replace_context(app);
}

static bool sometimes(struct app *app, int odds)
{
	return variety && one_in(&app->dice, odds);
}

static void compose(struct app *app)
{
	queue(app, uniform(&app->dice, 1.2 * MS, 1.6 * MS), KGSL_END_OF_FRAME);
}

static void play(struct app *app)
{
	int extra = sometimes(app, 40) ? 7 : 0;

	if (sometimes(app, 10))
		queue(app, uniform(&app->dice, 0.2 * MS, 1.5 * MS), KGSL_SYNC);
	while (extra--)
		queue(app, 100 * US, 0);
	queue(app, sometimes(app, 100) ? 9 * MS : uniform(&app->dice, 2 * MS, 3 * MS), 0);
	if (chained)
		queue(app, 2 * MS, KGSL_SYNC);
	if (sometimes(app, 20))
		queue(app, 200, KGSL_MARKER);
	queue(app, uniform(&app->dice, 2 * MS, 3 * MS), KGSL_END_OF_FRAME);
}

static void show_panel(struct app *app)
{
	if (sometimes(app, 20))
		queue(app, 200, KGSL_MARKER);
	queue(app, uniform(&app->dice, 0.5 * MS, 1 * MS), KGSL_END_OF_FRAME);
	if (sometimes(app, 20))
		queue(app, 200, KGSL_MARKER);
	if (sometimes(app, 100))
		replace_context(app);
}

static void burst(struct app *app)
{
	for (int count = uniform(&app->dice, burst_min, burst_max + 1); count; count--)
		queue(app, uniform(&app->dice, 0.8, 1) * batch_us * US, 0);
}

static void *run_frames(void *data)
{
	int64_t frame_ns = period_ms * MS ?: SECOND / hz, at_ns = 0, rest_ns = 0, busy_ns;
	struct dice shared = dice_from(seed);
	struct app *app = data;

	prctl(PR_SET_NAME, app->thread);
	app->mapped = memory_mb * app->weight << 20;
	open_context(app);
	for (busy_ns = 0; busy_ns < run_ms * MS; busy_ns += frame_ns, at_ns += frame_ns) {
		if (sleep_ms && busy_ns >= rest_ns) {
			at_ns += busy_ns ? sleep_ms * MS : 0;
			rest_ns = busy_ns + uniform(&shared, awake_min_ms, awake_max_ms) * MS;
		}
		sleep_until(began_ns + at_ns +
			    (app->phase + uniform(&app->dice, 0, 0.02)) * frame_ns);
		if (markers)
			dprintf(marker_file, "B|%d|frame", getpid());
		app->draw(app);
		if (markers)
			dprintf(marker_file, "E|%d", getpid());
		if (grow_kb)
			map_memory(app, grow_kb << 10);
		if (kill_ms && app->prio == GAME_PRIO && busy_ns >= kill_ms * MS)
			raise(SIGKILL);
	}
	gpu_wait(&app->gpu);
	gpu_close(&app->gpu);
	return NULL;
}

static void run_app(struct app *app, char **argv)
{
	pthread_t thread;

	rename_process(argv, app->process);
	if (!strcmp(app->process, app->thread))
		run_frames(app);
	else if (pthread_create(&thread, NULL, run_frames, app) || pthread_join(thread, NULL))
		errx(1, "cannot run a thread");
	exit(0);
}

int main(int argc, char **argv)
{
	struct app apps[] = {
		{ .process = "compositor", .thread = "compositor", .phase = 0.45, .weight = 2,
		  .draw = compose },
		{ .process = "game", .thread = "RenderThread", .prio = GAME_PRIO, .weight = 4,
		  .draw = play },
		{ .process = "panel", .thread = "panel", .prio = 12, .phase = 0.7, .weight = 1,
		  .draw = show_panel },
	};
	int status, failed = 0, count = sizeof(apps) / sizeof(*apps);

	parse_settings(argv + !!argc, settings);
	if (markers)
		marker_file = MUST(open("/sys/kernel/tracing/trace_marker", O_WRONLY));
	if (compute) {
		apps[2].prio = COMPUTE_RING;
		apps[2].phase = 0.1;
	}
	if (period_ms) {
		apps[0] = (struct app){ .process = "app", .thread = "app", .prio = GAME_PRIO,
					.weight = 1, .draw = burst };
		count = 1;
	}
	began_ns = now_in(CLOCK_MONOTONIC) + 10 * MS;
	for (int i = 0; i < count; i++) {
		/* They all move at once, so that no fast core's stamp gives a slow one away. */
		apps[i].cores = (struct cores){ floor_ns, slow_floor_ns ?: floor_ns, cold_ns,
						stall_odds, .dice = dice_from(seed + 500) };
		apps[i].dice = dice_from(seed * 16 + i + 1000);
		if (!MUST(fork()))
			run_app(&apps[i], argv);
	}
	while (wait(&status) > 0)
		failed |= status && !(kill_ms && WTERMSIG(status) == SIGKILL);
	/* Long enough for the last records to reach their readers */
	usleep(40000);
	return failed;
}
