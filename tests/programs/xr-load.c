// SPDX-License-Identifier: GPL-2.0
/* A headset's GPU load: a compositor, a game with a render thread, and a panel app. */
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "common.h"

static long long seed = 1, run_ms = 3000, hz = 90, floor_ns = 100, stall_odds = 1000;
/* All three rest together for sleep_ms, after each stretch of awake_min_ms to awake_max_ms. */
static long long awake_min_ms, awake_max_ms, sleep_ms;
/* One batch in mishap_odds suffers an enum sim_mishap. */
static long long mishap, mishap_odds = 200, mishap_ticks;
/* Dependencies, markers, bursts, heavy frames, and contexts closed with work in flight */
static long long variety = 1;

static const struct setting settings[] = {
	{ "seed", &seed }, { "ms", &run_ms }, { "hz", &hz }, { "floor_ns", &floor_ns },
	{ "stall_odds", &stall_odds }, { "awake_min_ms", &awake_min_ms },
	{ "awake_max_ms", &awake_max_ms }, { "sleep_ms", &sleep_ms }, { "mishap", &mishap },
	{ "mishap_odds", &mishap_odds }, { "mishap_ticks", &mishap_ticks },
	{ "variety", &variety }, {}
};

struct app {
	const char *process;
	const char *thread;
	int prio;
	double phase;		/* within the frame */
	void (*draw)(struct app *app);
	struct dice dice;
	int gpu;
};

static int64_t began_ns;

static void open_context(struct app *app)
{
	app->gpu = MUST(open("/dev/kgsl-sim", O_RDWR));
	MUST(ioctl(app->gpu, SIM_IOC_CREATE, app->prio));
}

static void queue(struct app *app, double duration_ns, uint32_t flags)
{
	struct dice *dice = &app->dice;
	struct sim_job job = { .flags = flags, .ticks = mishap_ticks };

	/* The durations are those of a 90 Hz frame. */
	job.duration_ns = duration_ns * 90 / fmax(hz, 90);
	job.sync_delay_ns = sync_delay(dice, floor_ns, stall_odds);
	job.wake_delay_ns = sync_delay(dice, floor_ns, stall_odds);
	job.submitted_delay_ns = uniform(dice, 3 * US, 4 * US);
	job.ring_delay_ns = uniform(dice, 47 * US, 329 * US);
	job.retire_delay_ns = retire_delay(dice);
	if (!(flags & (KGSL_MARKER | KGSL_SYNC)) && one_in(dice, mishap_odds))
		job.mishap = mishap;
	MUST(ioctl(app->gpu, SIM_IOC_QUEUE, &job));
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
	int burst = sometimes(app, 40) ? 7 : 0;

	if (sometimes(app, 10))
		queue(app, uniform(&app->dice, 0.2 * MS, 1.5 * MS), KGSL_SYNC);
	while (burst--)
		queue(app, 100 * US, 0);
	queue(app, sometimes(app, 100) ? 9 * MS : uniform(&app->dice, 2 * MS, 3 * MS), 0);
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
	if (sometimes(app, 100)) {
		close(app->gpu);
		open_context(app);
	}
}

static void *run_frames(void *data)
{
	int64_t frame_ns = SECOND / hz, at_ns = 0, rest_ns = 0, busy_ns;
	struct dice shared = dice_from(seed);
	struct app *app = data;

	prctl(PR_SET_NAME, app->thread);
	open_context(app);
	for (busy_ns = 0; busy_ns < run_ms * MS; busy_ns += frame_ns, at_ns += frame_ns) {
		if (sleep_ms && busy_ns >= rest_ns) {
			at_ns += busy_ns ? sleep_ms * MS : 0;
			rest_ns = busy_ns + uniform(&shared, awake_min_ms, awake_max_ms) * MS;
		}
		sleep_until(began_ns + at_ns +
			    (app->phase + uniform(&app->dice, 0, 0.02)) * frame_ns);
		app->draw(app);
	}
	MUST(ioctl(app->gpu, SIM_IOC_WAIT));
	close(app->gpu);
	return NULL;
}

/* Android's apps are known by their command line, which they write over their parent's. */
static void rename_process(char **argv, const char *name)
{
	size_t room = 0;

	for (char **argument = argv; *argument; argument++)
		room += strlen(*argument) + 1;
	memset(argv[0], 0, room);
	snprintf(argv[0], room, "%s", name);
	prctl(PR_SET_NAME, name);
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
		{ .process = "compositor", .thread = "compositor", .phase = 0.45, .draw = compose },
		{ .process = "game", .thread = "RenderThread", .prio = 8, .draw = play },
		{ .process = "panel", .thread = "panel", .prio = 12, .phase = 0.7,
		  .draw = show_panel },
	};
	int status, failed = 0;

	parse_settings(argv + !!argc, settings);
	began_ns = now_in(CLOCK_MONOTONIC) + 10 * MS;
	for (size_t i = 0; i < sizeof(apps) / sizeof(*apps); i++) {
		apps[i].dice = dice_from(seed * 16 + i + 1000);
		if (!MUST(fork()))
			run_app(&apps[i], argv);
	}
	while (wait(&status) > 0)
		failed |= status;
	/* Long enough for the last records to reach their readers */
	usleep(40000);
	return !!failed;
}
