// SPDX-License-Identifier: GPL-2.0
/*
 * The demo's story: a game at 90 Hz under a compositor, with a few troubles planted in it.
 * The game prepares a frame while the GPU still draws the last. Each trouble is printed as it
 * begins: the cause that a report should name, and the time in CLOCK_MONOTONIC_RAW.
 */
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "gpu.h"

#define REFRESH_NS	(SECOND / 90)
#define REFRESHES	720
/* The headset is taken off for these, so that the GPU sleeps and its counter stops. */
#define PAUSE_FROM	400
#define PAUSE_TO	600

enum { HEAVY_AT = 90, LOADING_AT = 180, UPLOAD_AT = 270, HOT_AT = 650, COOL_AT = 660 };

static int64_t began_ns;
static int marker_file;

/* One process's use of the GPU */
struct client {
	struct dice dice;
	struct cores cores;
	struct gpu gpu;
};

static struct client open_client(int prio, int memory_mb)
{
	struct client client = { dice_from(prio), { 100, 100, 0, 1000, .dice = dice_from(0) },
				 gpu_open(prio) };

	/* A real KGSL's memory is real, and the guest has little. */
	gpu_map(&client.gpu, (long)memory_mb << (simulated() ? 20 : 12));
	floor_at(&client.cores, 0);
	return client;
}

static void queue(struct client *client, double ms, uint32_t flags)
{
	struct dice *dice = &client->dice;
	struct sim_job job = { .flags = flags, .bus_percent = 30, .stall_percent = 5 };

	job.duration_ns = ms * MS * uniform(dice, 0.96, 1.04);
	set_delays(&job, dice, &client->cores, false);
	if (!gpu_queue(&client->gpu, &job))
		errx(1, "the context was invalidated");
}

static void plant(const char *cause)
{
	dprintf(STDOUT_FILENO, "%s,%lld\n", cause, (long long)now_in(CLOCK_MONOTONIC_RAW));
}

static void compute(const char *name, double ms)
{
	int64_t until_ns = now_in(CLOCK_MONOTONIC) + ms * MS;

	dprintf(marker_file, "B|%d|%s", getpid(), name);
	while (now_in(CLOCK_MONOTONIC) < until_ns)
		;
	dprintf(marker_file, "E|%d", getpid());
}

/* Sleeps until @phase of the first refresh after @last that can still be met, and returns that. */
static int await_refresh(int last, double phase)
{
	double now = (double)(now_in(CLOCK_MONOTONIC) - began_ns) / REFRESH_NS;
	int next = fmax(last + 1, ceil(now - phase));

	if (next >= PAUSE_FROM && next < PAUSE_TO)
		next = PAUSE_TO;
	sleep_until(began_ns + (next + phase) * REFRESH_NS);
	return next;
}

static void *compose(void *unused)
{
	struct client client = open_client(0, 96);

	for (int refresh = -1; (refresh = await_refresh(refresh, 0)) < REFRESHES;) {
		dprintf(marker_file, "C|%d|VSYNC-sf|%d", getpid(), refresh & 1);
		queue(&client, 1.4, KGSL_END_OF_FRAME);
	}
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
		if (hot != (refresh >= HOT_AT && refresh < COOL_AT)) {
			hot = !hot;
			if (hot)
				plant("thermal");
			gpu_cap(hot ? 350 : SIM_TOP_MHZ);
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
	static const struct {
		const char *name;
		void *(*run)(void *unused);
	} apps[] = { { "compositor", compose }, { "game", play }, { "recorder", upload } };
	int status, failed = !argc;
	pthread_t thread;

	marker_file = MUST(open("/sys/kernel/tracing/trace_marker", O_WRONLY));
	dprintf(STDOUT_FILENO, "cause,ns\n");
	began_ns = now_in(CLOCK_MONOTONIC) + 20 * MS;
	for (size_t i = 0; i < sizeof(apps) / sizeof(*apps); i++) {
		if (MUST(fork()))
			continue;
		rename_process(argv, apps[i].name);
		exit(pthread_create(&thread, NULL, apps[i].run, NULL) ||
		     pthread_join(thread, NULL));
	}
	while (wait(&status) > 0)
		failed |= status;
	return !!failed;
}
