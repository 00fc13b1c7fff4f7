/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A load's context on the GPU: the simulator's if that is loaded, or else a real KGSL's over
 * the hardware model. There a job's delays are whatever they turn out to be, and of the
 * mishaps only the hangs can be had.
 */
#ifndef TEST_GPU_H
#define TEST_GPU_H

#include <errno.h>
#include <sys/mman.h>

#include "../hardware/job.h"
#include "common.h"
#include "kgsl.h"

/* A real KGSL keeps no truth, so loads list here what they queue. tests/rig/real.py reads it. */
#define QUEUED_LOG	"/tmp/queued.csv"
/* More than KGSL lets one context have queued and in flight, so that none is overwritten early */
#define JOB_SLOTS	1024
/* Longer than any of KGSL's timeouts */
#define WAIT_MS		60000

/* In place of a priority: the ring that runs beside the others, on a GPU that has one */
#define COMPUTE_RING	16

/* @jobs is NULL on the simulator, which uses only @file. */
struct gpu {
	int file;
	struct model_job *jobs;
	uint64_t jobs_address;
	uint32_t context;
	uint32_t timestamp;	/* of the latest batch */
	int64_t mapped;
	int log;
};

static inline bool simulated(void)
{
	return !access("/dev/kgsl-sim", F_OK);
}

static inline uint32_t kgsl_alloc(const struct gpu *gpu, uint64_t size)
{
	struct object_alloc alloc = { .size = size };

	MUST(ioctl(gpu->file, KGSL_ALLOC, &alloc));
	return alloc.id;
}

static inline struct gpu gpu_open(int prio)
{
	/* To KGSL a priority of 0 means none, and 1 is the highest. */
	struct context_create create = { .flags = KGSL_USUAL_CONTEXT | (prio == COMPUTE_RING ?
		CONTEXT_COMPUTE_RING : (prio ?: 1) << CONTEXT_PRIORITY_SHIFT) };
	size_t size = JOB_SLOTS * sizeof(struct model_job);
	struct object_info info = {};
	struct gpu gpu = {};

	if (simulated()) {
		gpu.file = MUST(open("/dev/kgsl-sim", O_RDWR));
		MUST(ioctl(gpu.file, SIM_IOC_CREATE, prio));
		return gpu;
	}
	gpu.file = MUST(open("/dev/kgsl-3d0", O_RDWR));
	gpu.log = MUST(open(QUEUED_LOG, O_WRONLY | O_CREAT | O_APPEND, 0644));
	MUST(ioctl(gpu.file, KGSL_CREATE_CONTEXT, &create));
	gpu.context = create.id;
	info.id = kgsl_alloc(&gpu, size);
	MUST(ioctl(gpu.file, KGSL_OBJECT_INFO, &info));
	gpu.jobs_address = info.gpu_address;
	gpu.jobs = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, gpu.file,
			(off_t)info.id * getpagesize());
	if (gpu.jobs == MAP_FAILED)
		err(1, "cannot map GPU memory");
	return gpu;
}

/* Work that is in flight is left so. */
static inline void gpu_close(struct gpu *gpu)
{
	if (gpu->jobs) {
		munmap(gpu->jobs, JOB_SLOTS * sizeof(*gpu->jobs));
		close(gpu->log);
	}
	close(gpu->file);
}

/* Grows the context's GPU memory to @bytes. */
static inline void gpu_map(struct gpu *gpu, int64_t bytes)
{
	if (!gpu->jobs)
		MUST(ioctl(gpu->file, SIM_IOC_MAP, bytes));
	else if (bytes > gpu->mapped)
		kgsl_alloc(gpu, bytes - gpu->mapped);
	gpu->mapped = bytes;
}

/* KGSL invalidates a context whose batch timed out, and then refuses it with EDEADLK. */
static inline bool gpu_call(const struct gpu *gpu, unsigned long request, void *argument)
{
	int result = ioctl(gpu->file, request, argument);

	/* A real KGSL says EPROTO once after a fault that the context survived. */
	if (result < 0 && errno != EDEADLK && errno != EPROTO)
		err(1, "ioctl %#lx", request);
	return result >= 0 || errno == EPROTO;
}

/* The context's later batches wait for a fence: that of its latest batch. */
static inline bool kgsl_depend(const struct gpu *gpu)
{
	int fence;
	struct timestamp_event event = { EVENT_IS_FENCE, gpu->timestamp, gpu->context, &fence,
					 sizeof(fence) };
	struct command_sync sync = { &fence, sizeof(fence), SYNC_IS_FENCE };
	struct command command = { KGSL_SYNC, .syncs = { &sync, sizeof(sync), 1 },
				   .context = gpu->context };
	bool valid = gpu_call(gpu, KGSL_TIMESTAMP_EVENT, &event);

	if (valid) {
		valid = gpu_call(gpu, KGSL_COMMAND, &command);
		close(fence);
	}
	return valid;
}

static inline bool kgsl_queue(struct gpu *gpu, const struct sim_job *job)
{
	uint32_t slot = gpu->timestamp % JOB_SLOTS;
	struct model_job *work = &gpu->jobs[slot];
	struct command_buffer buffer = { .gpu_address = gpu->jobs_address + slot * sizeof(*work),
					 .size = sizeof(*work), .flags = BUFFER_IS_COMMANDS };
	struct command_list buffers = { &buffer, sizeof(buffer), !(job->flags & KGSL_MARKER) };
	struct command command = { job->flags, buffers, .context = gpu->context };

	*work = (struct model_job){
		.header = MODEL_JOB_HEADER,
		.hang = job->mishap == SIM_FAULT ? MODEL_HANG_DETECTED :
			job->mishap == SIM_TIMEOUT ? MODEL_HANG_SILENT : MODEL_NO_HANG,
		.duration_ns = job->duration_ns,
		.queued_ns = now_in(CLOCK_MONOTONIC_RAW),
	};
	if (job->mishap && !work->hang)
		errx(2, "mishap %u needs the simulator", job->mishap);
	if (!gpu_call(gpu, KGSL_COMMAND, &command))
		return false;
	/* KGSL counts them. With EPROTO, Quest 2's does not say how far it has got. */
	gpu->timestamp = command.timestamp ?: gpu->timestamp + 1;
	dprintf(gpu->log, "%u,%u,%llu,%d,%d,%u\n", gpu->context, gpu->timestamp, work->queued_ns,
		getpid(), gettid(), job->flags);
	return true;
}

/* False if the context has been invalidated */
static inline bool gpu_queue(struct gpu *gpu, struct sim_job *job)
{
	if (!gpu->jobs)
		return gpu_call(gpu, SIM_IOC_QUEUE, job);
	return job->flags & KGSL_SYNC ? kgsl_depend(gpu) : kgsl_queue(gpu, job);
}

/* Until all that the context has queued has finished */
static inline void gpu_wait(const struct gpu *gpu)
{
	struct timestamp_wait wait = { gpu->context, gpu->timestamp, WAIT_MS };

	gpu_call(gpu, gpu->jobs ? KGSL_WAIT : SIM_IOC_WAIT, &wait);
}

static inline void kgsl_set_mhz(const char *path, int mhz)
{
	int file = MUST(open(path, O_WRONLY));

	MUST(dprintf(file, "%d000000", mhz));
	close(file);
}

/* As a thermal daemon would. Quest 2's governor never moves the clock, so this sets that too. */
static inline void gpu_cap(int mhz)
{
	if (simulated())
		return sim_set("cap_mhz", mhz);
	kgsl_set_mhz("/sys/class/kgsl/kgsl-3d0/max_gpuclk", mhz);
	kgsl_set_mhz("/sys/class/kgsl/kgsl-3d0/gpuclk", mhz);
}

#endif /* TEST_GPU_H */
