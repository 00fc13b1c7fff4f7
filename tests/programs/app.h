/* SPDX-License-Identifier: GPL-2.0 */
/* What the loads that play an app share: work for the CPU and the GPU, and a display at 90 Hz */
#ifndef TEST_APP_H
#define TEST_APP_H

#include <pthread.h>
#include <sys/wait.h>

#include "gpu.h"

#define REFRESH_NS	(SECOND / 90)
#define COMPOSE_MS	1.4

static int64_t began_ns;
static int marker_file;

/* One process's use of the GPU */
struct client {
	struct dice dice;
	struct cores cores;
	struct gpu gpu;
};

struct app {
	const char *name;
	void *(*run)(void *unused);
};

static inline struct client open_client(int prio, int memory_mb)
{
	struct client client = { dice_from(prio), { 100, 100, 0, 1000, .dice = dice_from(0) },
				 gpu_open(prio) };

	/* A real KGSL's memory is real, and the guest has little. */
	gpu_map(&client.gpu, (long)memory_mb << (simulated() ? 20 : 12));
	floor_at(&client.cores, 0);
	return client;
}

/* A batch that takes @ms at the top clock, give or take 4% */
static inline void queue(struct client *client, double ms, uint32_t flags)
{
	struct dice *dice = &client->dice;
	struct sim_job job = { .flags = flags, .bus_percent = 30, .stall_percent = 5 };

	job.duration_ns = ms * MS * uniform(dice, 0.96, 1.04);
	set_delays(&job, dice, &client->cores, false);
	if (!gpu_queue(&client->gpu, &job))
		errx(1, "the context was invalidated");
}

/* Spends @ms of this thread's own time, however often it is preempted. */
static inline void spin(double ms)
{
	int64_t until_ns = now_in(CLOCK_THREAD_CPUTIME_ID) + ms * MS;

	/* Under icount each is a nanosecond that costs the host nothing, unlike reading a clock. */
	while (now_in(CLOCK_THREAD_CPUTIME_ID) < until_ns)
		for (int i = 0; i < 50; i++)
			asm volatile(".rept 400; nop; .endr");
}

static inline void begin_marker(const char *name)
{
	dprintf(marker_file, "B|%d|%s", getpid(), name);
}

static inline void end_marker(void)
{
	dprintf(marker_file, "E|%d", getpid());
}

/* The first refresh after @last whose @phase can still be met */
static inline int next_refresh(int last, double phase)
{
	double now = (double)(now_in(CLOCK_MONOTONIC) - began_ns) / REFRESH_NS;

	return fmax(last + 1, ceil(now - phase));
}

static inline int sleep_until_refresh(int refresh, double phase)
{
	sleep_until(began_ns + (refresh + phase) * REFRESH_NS);
	return refresh;
}

/* A compositor's work at each refresh */
static inline void composite(struct client *client, int refresh)
{
	dprintf(marker_file, "C|%d|VSYNC-sf|%d", getpid(), refresh & 1);
	queue(client, COMPOSE_MS, KGSL_END_OF_FRAME);
}

/* Runs each on a second thread of a process of its own. @apps ends with a null name. */
static inline bool run_apps(const struct app *apps, char **argv)
{
	int status, failed = 0;
	pthread_t thread;

	marker_file = MUST(open("/sys/kernel/tracing/trace_marker", O_WRONLY));
	began_ns = now_in(CLOCK_MONOTONIC) + 20 * MS;
	for (const struct app *app = apps; app->name; app++) {
		if (MUST(fork()))
			continue;
		rename_process(argv, app->name);
		exit(pthread_create(&thread, NULL, app->run, NULL) || pthread_join(thread, NULL));
	}
	while (wait(&status) > 0)
		failed |= status;
	return !failed;
}

#endif /* TEST_APP_H */
