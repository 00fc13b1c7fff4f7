/* SPDX-License-Identifier: GPL-2.0 */
/*
 * /dev/kgsl-3d0: which GPU it is, and its counters. Each block of the GPU has a group of a few
 * slots, and a slot counts whichever countable it was asked for.
 */
#ifndef DEVICE_COUNTERS_GPU_H
#define DEVICE_COUNTERS_GPU_H

#include "device/counters/kgsl_abi.h"

#define GPU_DEVICE	"/dev/kgsl-3d0"
#define GPU_SYSFS	"/sys/class/kgsl/kgsl-3d0"
#define GPU_MAX_SLOTS	64

enum generation { A6XX, A7XX, A8XX, GENERATIONS };

/**
 * struct gpu - the open device
 * @fd: closing it, as any exit does, gives back every slot that was taken
 * @chip_id: as KGSL gives it
 * @generation: GENERATIONS for one whose countables are not known
 * @cores: its shader cores, or 0 if that is not known
 * @beat_bytes: the width of its bus
 * @model: its name, or ""
 */
struct gpu {
	int fd;
	u32 chip_id;
	enum generation generation;
	u32 cores;
	u32 beat_bytes;
	char model[KGSL_MODEL_SIZE + 1];
};

/* This boots the GPU if nothing else has it open. Returns 0, or -1 after reporting why not. */
int gpu_open(struct gpu *gpu);

/* "a6xx" and so on */
const char *generation_name(enum generation generation);

/* For a group below KGSL_GROUPS; NULL if no GPU from a6xx on has it */
const char *group_name(u32 group);

/* Returns how many slots @group has, if any, and gives what each counts. The GPU sleeps on. */
u32 gpu_slots(const struct gpu *gpu, u32 group, u32 countables[GPU_MAX_SLOTS]);

/*
 * Take a slot, or share the one that counts @countable already; and fill in the values of
 * @entries. Both wake the GPU, and return 0, or -1 with errno set.
 */
int gpu_take_slot(const struct gpu *gpu, u32 group, u32 countable);
int gpu_read(const struct gpu *gpu, struct kgsl_entry *entries, u32 count);

/* The core clock that KGSL has set, or 0 */
u64 gpu_frequency_hz(void);

#endif /* DEVICE_COUNTERS_GPU_H */
