// SPDX-License-Identifier: GPL-2.0
/*
 * An engine that makes timestamp queries. Its arguments are steps, taken in order:
 *
 *	prio=N		take a new context, of that priority rather than 8
 *	open		open the clock
 *	run=US		submit a batch of that length, with a query at its end
 *	block=MS	make the next batch wait that long for a dependency
 *	finish		wait for all batches, and see their results
 *	see		pretend that those were first seen only now
 *	ask=LABEL	convert every query, and print the answers as CSV
 *	sleep=MS
 *	sh=COMMAND
 *	boost=PID	let that thread, or with 0 this one, run in spite of a hog
 *	hog=MS		keep every other from the CPU for that long
 *	uid=UID
 *
 * The simulator has no queries. A batch's last ticks stand in, from KGSL's own trace.
 */
#include <adreno-tsync.h>
#include <sched.h>

#include "../programs/common.h"

#define MAX_QUERIES	512

static const struct adreno_tsync_timetable *timetable;
/* By KGSL's timestamp, which counts from 1 */
static struct adreno_tsync_query queries[MAX_QUERIES];
static unsigned int submitted, finished;
static int gpu;

static void open_context(int prio)
{
	gpu = MUST(open("/dev/kgsl-sim", O_RDWR | O_CLOEXEC));
	MUST(ioctl(gpu, SIM_IOC_CREATE, prio));
}

static void queue(uint64_t duration_ns, uint32_t flags)
{
	struct sim_job job = {
		.duration_ns = duration_ns,
		.flags = flags,
		.sync_delay_ns = 1 * US,
		.wake_delay_ns = 1 * US,
		.submitted_delay_ns = 3 * US,
		.ring_delay_ns = 50 * US,
		.retire_delay_ns = 60 * US,
	};

	MUST(ioctl(gpu, SIM_IOC_QUEUE, &job));
}

static void run(long us)
{
	if (++submitted == MAX_QUERIES)
		errx(2, "too many queries");
	queries[submitted].submitted = adreno_tsync_now();
	queue(us * US, 0);
}

static void finish(void)
{
	FILE *trace = fopen("/tracing/trace_pipe", "r");
	struct adreno_tsync_stamp seen;
	char line[512];

	MUST(ioctl(gpu, SIM_IOC_WAIT));
	seen = adreno_tsync_now();
	while (finished < submitted) {
		if (!trace || !fgets(line, sizeof(line), trace) || !strstr(line, "retire="))
			errx(1, "no retired event");
		queries[++finished].ticks = strtoull(strstr(line, "retire=") + 7, NULL, 10);
		queries[finished].seen = seen;
	}
	fclose(trace);
}

static void see(void)
{
	for (unsigned int i = 1; i <= finished; i++)
		queries[i].seen = adreno_tsync_now();
}

static void ask(const char *label)
{
	for (unsigned int i = 1; i <= finished; i++) {
		struct adreno_tsync_time time;
		enum adreno_tsync_answer answer =
			adreno_tsync_convert(timetable, &queries[i], CLOCK_MONOTONIC_RAW, &time);

		printf("%s,%u,%s,%lu,%lu\n", label, i, adreno_tsync_answer_name(answer), time.ns,
		       time.error_ns);
	}
}

static void set_priority(pid_t pid, int priority)
{
	MUST(sched_setscheduler(pid, SCHED_FIFO, &(struct sched_param){ priority }));
}

static void hog(long ms)
{
	int64_t until_ns = now_in(CLOCK_MONOTONIC) + ms * MS;

	if (MUST(fork()))
		return;
	set_priority(0, 1);
	/* Reading the clock is slow to emulate, so do it seldom. */
	while (now_in(CLOCK_MONOTONIC) < until_ns)
		for (int i = 0; i < 10000; i++)
			asm volatile("");
	_exit(0);
}

static void take_step(const char *name, const char *value)
{
	long number = atol(value);

	if (!strcmp(name, "open"))
		timetable = adreno_tsync_clock_open() ?: (err(1, "open"), NULL);
	else if (!strcmp(name, "prio"))
		open_context(number);
	else if (!strcmp(name, "run"))
		run(number);
	else if (!strcmp(name, "block"))
		queue(number * MS, KGSL_SYNC);
	else if (!strcmp(name, "finish"))
		finish();
	else if (!strcmp(name, "see"))
		see();
	else if (!strcmp(name, "ask"))
		ask(value);
	else if (!strcmp(name, "sleep"))
		sleep_until(now_in(CLOCK_MONOTONIC) + number * MS);
	else if (!strcmp(name, "boost"))
		set_priority(number, 2);
	else if (!strcmp(name, "hog"))
		hog(number);
	else if (!strcmp(name, "uid"))
		MUST(setuid(number));
	else if (strcmp(name, "sh") || system(value))
		errx(1, "%s=%s failed", name, value);
}

int main(int argc, char **argv)
{
	open_context(8);
	puts("label,timestamp,answer,ns,error_ns");
	for (int i = 1; i < argc; i++) {
		char *value = argv[i], *name = strsep(&value, "=");

		take_step(name, value ?: "");
	}
	return fflush(stdout);
}
