// SPDX-License-Identifier: GPL-2.0
/*
 * The demo's story: a game at 90 Hz under a compositor, with a few troubles planted in it.
 * The last is a thermal cap that never lifts, under which the GPU cannot keep up.
 * The game prepares a frame while the GPU still draws the last. Each trouble is printed as it
 * begins: the cause that a report should name, and the time in CLOCK_MONOTONIC_RAW.
 */
#include <sched.h>

#include "app.h"

#define REFRESHES	1050
/* The headset is taken off for these, so that the GPU sleeps and its counter stops. */
#define PAUSE_FROM	400
#define PAUSE_TO	600

enum { HEAVY_AT = 90, LOADING_AT = 180, UPLOAD_AT = 270, HOT_AT = 690 };

static void plant(const char *cause)
{
	dprintf(STDOUT_FILENO, "%s,%lld\n", cause, (long long)now_in(CLOCK_MONOTONIC_RAW));
}

static void compute(const char *name, double ms)
{
	begin_marker(name);
	spin(ms);
	end_marker();
}

/* Sleeps until @phase of the first refresh after @last that can still be met, and returns that. */
static int await_refresh(int last, double phase)
{
	int next = next_refresh(last, phase);

	if (next >= PAUSE_FROM && next < PAUSE_TO)
		next = PAUSE_TO;
	return sleep_until_refresh(next, phase);
}

static void *compose(void *unused)
{
	struct client client = open_client(0, 96);

	/* As on a headset, no app's thread holds it up. */
	MUST(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 2 }));
	for (int refresh = -1; (refresh = await_refresh(refresh, 0)) < REFRESHES;)
		composite(&client, refresh);
	gpu_wait(&client.gpu);
	return unused;
}

static void *play(void *unused)
{
	struct client client = open_client(8, 740);
	bool hot = false;

	prctl(PR_SET_NAME, "RenderThread");
	for (int refresh = -1; (refresh = await_refresh(refresh, 0.65)) < REFRESHES;) {
		if (refresh == LOADING_AT) {
			plant("cpu_busy");
			compute("LoadLevel", 30);
		}
		if (!hot && refresh >= HOT_AT) {
			hot = true;
			plant("thermal");
			gpu_cap(350);
		}
		compute("Simulate", 0.4);
		gpu_wait(&client.gpu);
		if (refresh == HEAVY_AT)
			plant("gpu_load");
		queue(&client, 3.2, 0);
		queue(&client, refresh == HEAVY_AT ? 22 : 4, KGSL_END_OF_FRAME);
	}
	gpu_wait(&client.gpu);
	return unused;
}

static void *upload(void *unused)
{
	struct client client = open_client(4, 48);

	await_refresh(UPLOAD_AT - 1, 0.8);
	plant("preempted");
	queue(&client, 15, 0);
	gpu_wait(&client.gpu);
	return unused;
}

int main(int argc, char **argv)
{
	static const struct app apps[] = {
		{ "compositor", compose }, { "game", play }, { "recorder", upload }, {}
	};

	dprintf(STDOUT_FILENO, "cause,ns\n");
	return !argc || !run_apps(apps, argv);
}
