// SPDX-License-Identifier: GPL-2.0
/* The GPU's two pipes, for graphics and for compute beside it. Each does one work at a time. */
#include "model.h"

struct pipe {
	struct model_timer end;
	struct model_work *work;
	bool hung;
};

struct model_totals model_totals;

static struct pipe pipes[MODEL_PIPES];
static void (*tell_ended)(int pipe, struct model_work *work);
static u32 clock_mhz = MODEL_TOP_MHZ;

void model_pipe_catch_up(u64 elapsed_ns)
{
	u64 cycles = elapsed_ns * clock_mhz;
	bool busy = false;

	for (struct pipe *pipe = pipes; pipe < pipes + MODEL_PIPES; pipe++) {
		if (!pipe->work)
			continue;
		pipe->work->left -= min(pipe->work->left, cycles);
		pipe->work->active_ns += elapsed_ns;
		busy = true;
	}
	if (busy) {
		model_totals.busy_ns += elapsed_ns;
		model_totals.busy_cycles += cycles;
	}
	if (model_powered)
		model_totals.powered_cycles += cycles;
}

/* False if the buffer at @address is not a job, as the driver's own are not */
bool model_work_load(struct model_work *work, u64 table, u64 address)
{
	u32 *words = (u32 *)&work->job;

	*work = (struct model_work){};
	if (model_load(table, address) != MODEL_JOB_HEADER)
		return false;
	for (int i = 0; i < sizeof(work->job) / sizeof(u32); i++)
		words[i] = model_load(table, address + i * sizeof(u32));
	work->left = work->job.duration_ns * MODEL_TOP_MHZ;
	return true;
}

static void time_end(struct pipe *pipe)
{
	pipe->end.armed = false;
	if (pipe->work && !pipe->hung)
		model_timer_start(&pipe->end, DIV_ROUND_UP(pipe->work->left, clock_mhz));
}

void model_pipe_run(int index, struct model_work *work)
{
	struct pipe *pipe = &pipes[index];

	if (pipe->hung || pipe->work == work)
		return;
	if (pipe->work)
		model_totals.preemptions++;
	if (work && !work->start_ns)
		work->start_ns = model_ns;
	pipe->work = work;
	time_end(pipe);
}

struct model_work *model_pipe_work(int pipe)
{
	return pipes[pipe].work;
}

bool model_pipe_hung(int pipe)
{
	return pipes[pipe].hung;
}

static void on_end(struct model_timer *timer)
{
	struct pipe *pipe = container_of(timer, struct pipe, end);
	struct model_work *work = pipe->work;

	pipe->hung = work->job.hang;
	if (!pipe->hung)
		pipe->work = NULL;
	model_truth_work(pipe->hung ? "hung" : "ran", work);
	tell_ended(pipe - pipes, work);
}

void model_pipe_set_mhz(u32 mhz)
{
	if (!mhz)
		return;
	clock_mhz = mhz;
	model_truth_event("mhz", mhz);
	for (int i = 0; i < MODEL_PIPES; i++)
		time_end(&pipes[i]);
}

void model_pipe_reset(void)
{
	for (struct pipe *pipe = pipes; pipe < pipes + MODEL_PIPES; pipe++) {
		pipe->work = NULL;
		pipe->hung = false;
		time_end(pipe);
	}
}

void model_pipe_init(void (*ended)(int pipe, struct model_work *work))
{
	tell_ended = ended;
	for (int i = 0; i < MODEL_PIPES; i++)
		model_timer_init(&pipes[i].end, on_end);
}
