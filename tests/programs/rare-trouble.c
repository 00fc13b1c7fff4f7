// SPDX-License-Identifier: GPL-2.0
/*
 * A game at 90 Hz under a compositor, which is smooth but for the troubles that it is given.
 * Usage: rare-trouble SECONDS [SECOND:TROUBLE]..., in order of time. Each trouble is printed as it
 * begins, with its time in CLOCK_MONOTONIC_RAW and in CLOCK_BOOTTIME.
 */
#include <sched.h>

#include "app.h"

#define HZ		90
#define MAX_TROUBLES	256
#define REST_S		3
#define FREEZE_S	7

static struct trouble {
	int refresh;
	char kind[16];
} troubles[MAX_TROUBLES + 1];
static int refreshes;

/* In a rest the headset is off, so that nothing draws and the GPU sleeps. */
static int await_refresh(int last, double phase)
{
	int next = next_refresh(last, phase);

	for (const struct trouble *at = troubles; at->refresh && at->refresh < next; at++)
		if (!strcmp(at->kind, "rest") && next < at->refresh + REST_S * HZ)
			next = at->refresh + REST_S * HZ;
	return sleep_until_refresh(next, phase);
}

static void *compose(void *unused)
{
	struct client client = open_client(0, 8);

	MUST(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 2 }));
	for (int refresh = -1; (refresh = await_refresh(refresh, 0)) < refreshes;)
		composite(&client, refresh);
	gpu_wait(&client.gpu);
	return unused;
}

static void spend_in(const char *marker, double busy_ms, int asleep_s)
{
	begin_marker(marker);
	spin(busy_ms);
	if (asleep_s)
		sleep(asleep_s);
	end_marker();
}

/* Returns the GPU time of the frame's second batch. */
static double cause(const char *kind, struct client *other)
{
	dprintf(STDOUT_FILENO, "%s,%lld,%lld\n", kind, (long long)now_in(CLOCK_MONOTONIC_RAW),
		(long long)now_in(CLOCK_BOOTTIME));
	if (!strcmp(kind, "gpu_load"))
		return 30;
	if (!strcmp(kind, "cpu_busy"))
		spend_in("LoadLevel", 30, 0);
	else if (!strcmp(kind, "freeze"))
		spend_in("AwaitServer", 0, FREEZE_S);
	else if (!strcmp(kind, "marker"))
		spend_in("Checkpoint", 0, 0);
	else if (!strcmp(kind, "preempted"))
		queue(other, 25, 0);
	else if (!strcmp(kind, "fault"))
		gpu_queue(&other->gpu, &(struct sim_job){ .duration_ns = MS, .mishap = SIM_FAULT });
	else if (!strncmp(kind, "cap", 3))
		gpu_cap(atoi(kind + 3));
	else if (strcmp(kind, "rest"))
		errx(2, "no such trouble: %s", kind);
	return 4;
}

static void *play(void *unused)
{
	struct client client = open_client(8, 8), other = open_client(4, 1);
	const struct trouble *next = troubles;

	prctl(PR_SET_NAME, "RenderThread");
	for (int refresh = -1; (refresh = await_refresh(refresh, 0.65)) < refreshes;) {
		double ms = 4;

		if (next->refresh && refresh >= next->refresh)
			ms = cause(next++->kind, &other);
		spend_in("Simulate", 0, 0);
		gpu_wait(&client.gpu);
		queue(&client, 3.2, 0);
		queue(&client, ms, KGSL_END_OF_FRAME);
	}
	gpu_wait(&client.gpu);
	return unused;
}

static void *end_at_once(void *unused)
{
	return unused;
}

/* Threads come and go, and a recorder must not remember them all. */
static void *churn(void *unused)
{
	pthread_t thread;

	for (int refresh = 0; refresh < refreshes; refresh += HZ / 5) {
		sleep_until_refresh(refresh, 0.3);
		if (pthread_create(&thread, NULL, end_at_once, NULL) || pthread_join(thread, NULL))
			errx(1, "cannot make a thread");
	}
	return unused;
}

int main(int argc, char **argv)
{
	static const struct app apps[] = {
		{ "compositor", compose }, { "game", play }, { "service", churn }, {}
	};
	double second;

	if (argc < 2 || argc - 2 > MAX_TROUBLES)
		errx(2, "usage: rare-trouble SECONDS [SECOND:TROUBLE]...");
	refreshes = atof(argv[1]) * HZ;
	for (int i = 2; i < argc; i++) {
		if (sscanf(argv[i], "%lf:%15s", &second, troubles[i - 2].kind) != 2)
			errx(2, "not SECOND:TROUBLE: %s", argv[i]);
		troubles[i - 2].refresh = second * HZ;
	}
	dprintf(STDOUT_FILENO, "kind,ns,boot_ns\n");
	return !run_apps(apps, argv);
}
