// SPDX-License-Identifier: GPL-2.0
#include "device/main_buffer.h"
#include "device/markers.h"
#include "device/system.h"
#include "device/trace_pipe.h"
#include "device/tracefs.h"

/* This many take a megabyte, which is far more than comes between two ticks. */
#define LAST_READS 8

static struct trace_pipe main_pipe = { .fd = -1, .markers_only = true };

void markers_start(enum trace_clock clock, const char *apps, bool yields)
{
	const char *root = tracefs_root(), *problem;

	if (!root)
		return;
	main_pipe.began_ns = trace_clock_ns(clock);
	problem = main_buffer_borrow(clock, apps, yields);
	if (!problem && trace_pipe_open(&main_pipe, root)) {
		problem = tracefs_reason("cannot open %s/trace_pipe: %m", root);
		main_buffer_give_back();
	}
	if (problem)
		warning("going without app markers: %s", problem);
}

bool markers_are_coming(void)
{
	return main_pipe.fd >= 0;
}

int markers_read(void (*take)(void *data, const struct item *item), void *data)
{
	/* Reading consumes events, so it must stop as soon as they may be someone else's. */
	if (main_pipe.fd >= 0 && (main_pipe.met_other || !main_buffer_is_ours())) {
		warning("app markers end here: another tracer has taken the buffer in %s",
			main_pipe.folder);
		trace_pipe_close(&main_pipe);
		main_buffer_abandon();
	}
	if (main_pipe.fd >= 0 && main_buffer_is_claimed()) {
		trace_pipe_close(&main_pipe);
		main_buffer_give_back();
	}
	return trace_pipe_read(&main_pipe, take, data);
}

int markers_stop(void (*take)(void *data, const struct item *item), void *data)
{
	int result = 1;

	/* An app can write them as fast as they are read. */
	for (int i = 0; i < LAST_READS && result > 0; i++)
		result = markers_read(take, data);
	trace_pipe_close(&main_pipe);
	main_buffer_give_back();
	return result < 0 ? -1 : 0;
}
