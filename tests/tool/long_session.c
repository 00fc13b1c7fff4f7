// SPDX-License-Identifier: GPL-2.0
/*
 * long_session SECONDS FRAMES CALLS: a long trace of a headset's game, as text on standard output.
 * It runs at 90 Hz beside a compositor that keeps two frames in flight. Once in FRAMES frames,
 * camera_hal takes the game's CPU for two refreshes. Each frame also has CALLS short markers, each
 * with a name of its own.
 */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define REFRESH_US	11111
#define START_US	5000000000LL

struct task {
	const char *name;
	int tid;
	int pid;
	int cpu;
};

static const struct task game = { "game", 100, 100, 4 }, render = { "RenderThread", 101, 100, 5 },
			 compositor = { "compositor", 200, 200, 3 },
			 camera = { "camera_hal", 300, 300, 4 }, gmu = { "gmu_f2h", 50, 50, 0 };

static void say(const struct task *task, long long us, const char *format, ...)
{
	va_list arguments;

	printf("%s-%d (%d) [%03d] ..... %lld.%06lld: ", task->name, task->tid, task->pid, task->cpu,
	       us / 1000000, us % 1000000);
	va_start(arguments, format);
	vprintf(format, arguments);
	va_end(arguments);
	putchar('\n');
}

static void switch_to(const struct task *from, const struct task *to, long long us, char state)
{
	say(from, us, "sched_switch: prev_comm=%s prev_pid=%d prev_prio=120 prev_state=%c ==> next_comm=%s next_pid=%d next_prio=120",
	    from->name, from->tid, state, to->name, to->tid);
}

static void wake(const struct task *task, long long us)
{
	struct task idle = { "swapper", 0, 0, task->cpu };

	say(&idle, us, "sched_waking: comm=%s pid=%d prio=120 target_cpu=%03d", task->name, task->tid,
	    task->cpu);
	switch_to(&idle, task, us + 20, 'R');
}

static void doze(const struct task *task, long long us)
{
	switch_to(task, &(struct task){ "swapper", 0, 0, task->cpu }, us, 'S');
}

static long long ticks(long long us)
{
	return us * 96 / 5;
}

static void submit(const struct task *task, long long us, int ring, int number, const char *flags)
{
	say(task, us, "adreno_cmdbatch_queued: ctx=%d ctx_prio=%d ts=%d queued=1 flags=%s", ring + 1,
	    4 * ring, number, flags);
	say(task, us + 20, "adreno_cmdbatch_submitted: ctx=%d ctx_prio=%d ts=%d inflight=1 flags=%s ticks=%lld time=0.0 rb_id=%d r/w=0/0, q_inflight=0",
	    ring + 1, 4 * ring, number, flags, ticks(us + 20), ring);
}

static void run_on_gpu(long long from, long long to, int ring, int number)
{
	say(&gmu, to + 50, "adreno_cmdbatch_retired: ctx=%d ctx_prio=%d ts=%d inflight=0 recovery=none flags=none start=%lld retire=%lld rb_id=%d, r/w=0/0, q_inflight=0",
	    ring + 1, 4 * ring, number, ticks(from), ticks(to), ring);
}

static void begin_frame(long long us)
{
	wake(&game, us + 100);
	say(&game, us + 130, "tracing_mark_write: B|100|Update");
}

static void finish_frame(long long us, int calls)
{
	static int batches, names;
	long long end = us + 7000 + rand() % 500;

	for (int i = 0; i < calls; i++) {
		say(&game, us + 600 + 4 * i, "tracing_mark_write: B|100|Animate entity %d", names++);
		say(&game, us + 602 + 4 * i, "tracing_mark_write: E|100");
	}
	say(&game, us + 2000, "tracing_mark_write: E|100");
	doze(&game, us + 2010);
	wake(&render, us + 2020);
	submit(&render, us + 2500, 2, ++batches, "none");
	say(&render, us + 3000, "tracing_mark_write: B|100|xrEndFrame");
	submit(&render, us + 3010, 2, ++batches, "END_OF_FRAME");
	say(&render, us + 3100, "tracing_mark_write: E|100");
	doze(&render, us + 3110);
	run_on_gpu(us + 2600, us + 5000, 2, batches - 1);
	run_on_gpu(us + 5000, end, 2, batches);
}

int main(int argc, char **argv)
{
	if (argc != 4)
		return EXIT_FAILURE;
	for (int n = 1, every = atoi(argv[2]); n <= 90 * atoi(argv[1]); n++) {
		long long us = START_US + (long long)n * REFRESH_US;
		/* 0 in the refresh in which a hitch begins */
		int stage = (n + every / 2) % every;

		say(&gmu, us, "drm_vblank_event: crtc=0, seq=%d", n);
		if (stage != 1 && stage != 2)
			begin_frame(us);
		if (stage == 0)
			switch_to(&game, &camera, us + 500, 'R');
		if (stage == 2)
			switch_to(&camera, &game, us + 500, 'S');
		if (stage > 1)
			finish_frame(us, atoi(argv[3]));
		submit(&compositor, us + 9000, 0, n + 1, "END_OF_FRAME");
		if (n > 1)
			run_on_gpu(us + 9100, us + 10200, 0, n);
	}
	return fclose(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
