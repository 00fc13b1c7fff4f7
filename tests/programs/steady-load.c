// SPDX-License-Identifier: GPL-2.0
/*
 * An app whose work never changes, so that what limits it is known: a game at 90 Hz under a
 * compositor. With tokens, a language model instead, and no display.
 */
#include <sched.h>

#include "app.h"

#define APP_PRIO	8
#define TOKEN_BATCHES	12
/* The prompt is as many batches as a token, each so many times as long. */
#define PROMPT_WEIGHT	15

/* For each frame or token. The GPU's time is that at its top clock. */
static long long cpu_us = 3000, gpu_us = 7000;
static long long refreshes = 270, tokens;
/* Each step of the app's loop is inside an atrace span. */
static long long markers;

static const struct setting settings[] = {
	{ "cpu_us", &cpu_us }, { "gpu_us", &gpu_us }, { "refreshes", &refreshes },
	{ "tokens", &tokens }, { "markers", &markers }, {}
};

static void think(const char *name)
{
	if (markers)
		begin_marker(name);
	spin(cpu_us / 1e3);
	if (markers)
		end_marker();
}

static void *compose(void *unused)
{
	struct client client = open_client(0, 96);

	/* As on a headset, no app's thread holds it up. */
	MUST(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 2 }));
	for (int refresh = -1; (refresh = next_refresh(refresh, 0)) < refreshes;)
		composite(&client, sleep_until_refresh(refresh, 0));
	gpu_wait(&client.gpu);
	return unused;
}

/* It starts a frame only at a refresh, and prepares it while the GPU still draws the last. */
static void *play(void *unused)
{
	struct client client = open_client(APP_PRIO, 740);

	prctl(PR_SET_NAME, "RenderThread");
	for (int refresh = -1; (refresh = next_refresh(refresh, 0.3)) < refreshes;) {
		sleep_until_refresh(refresh, 0.3);
		think("Simulate");
		gpu_wait(&client.gpu);
		queue(&client, 0.4 * gpu_us / 1e3, 0);
		queue(&client, 0.6 * gpu_us / 1e3, KGSL_END_OF_FRAME);
	}
	gpu_wait(&client.gpu);
	return unused;
}

static void evaluate(struct client *client, const char *name, double ms)
{
	if (markers)
		begin_marker(name);
	for (int i = 0; i < TOKEN_BATCHES; i++)
		queue(client, ms / TOKEN_BATCHES, 0);
	gpu_wait(&client->gpu);
	if (markers)
		end_marker();
}

/* Each token needs the last, so the CPU and the GPU take turns. */
static void *generate(void *unused)
{
	struct client client = open_client(APP_PRIO, 900);

	prctl(PR_SET_NAME, "Inference");
	evaluate(&client, "Prompt", PROMPT_WEIGHT * gpu_us / 1e3);
	for (int token = 0; token < tokens; token++) {
		think("Sample");
		evaluate(&client, "Decode", gpu_us / 1e3);
	}
	return unused;
}

int main(int argc, char **argv)
{
	static const struct app game[] = { { "compositor", compose }, { "game", play }, {} };
	static const struct app model[] = { { "llm", generate }, {} };

	parse_settings(argv + !!argc, settings);
	return !run_apps(tokens ? model : game, argv);
}
