// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <unistd.h>

#include "device/counters/gpu.h"
#include "device/system.h"

/* For all its number, it is an a6xx, and the only GPU from those on whose bus is 16 bytes wide. */
#define ADRENO_702 0x070002

static const char *const group_names[KGSL_GROUPS] = {
	[0x00] = "CP", "RBBM", "PC", "VFD", "HLSQ", "VPC", "TSE", "RAS", "UCHE", "TP", "SP", "RB",
	[0x0d] = "VBIF", "VBIF_PWR",
	[0x17] = "VSC", "CCU", "LRZ", "CMP", "ALWAYSON",
	[0x27] = "GMU_XOCLK", "GMU_GMUCLK", "GMU_PERF",
	[0x2b] = "UFC", "BV_CP", "BV_PC", "BV_VFD", "BV_VPC", "BV_TP", "BV_SP", "BV_UFC", "BV_TSE",
	"BV_RAS", "BV_LRZ", "BV_HLSQ",
};

/* No ioctl gives the number of cores. These are the ones that Mesa lists. */
static const struct {
	u32 chip_id;	/* without its last byte, which is the revision */
	u32 cores;
} chips[] = {
	{ 0x060100, 1 }, { 0x060102, 1 }, { 0x060105, 1 }, { 0x060106, 1 }, { 0x060108, 1 },
	{ 0x060109, 1 }, { 0x060200, 1 }, { 0x060201, 2 }, { 0x060300, 2 }, { 0x060305, 2 },
	{ 0x060400, 2 }, { 0x060500, 3 }, { 0x060600, 3 }, { 0x060602, 3 }, { 0x060603, 3 },
	{ 0x060800, 4 }, { 0x060900, 8 },
	{ ADRENO_702, 1 },
	{ 0x070300, 4 },	/* Adreno 730 */
	{ 0x43050a, 6 },	/* 740 */
	{ 0x43050b, 6 },	/* 740 v3, in the Quest 3 */
	{ 0x430514, 6 },	/* 750 */
	{ 0x440500, 6 },	/* 830 */
	{ 0x44050a, 6 },	/* 840 */
};

static enum generation generation_of(u32 chip_id)
{
	if (chip_id >> 8 == ADRENO_702)
		return A6XX;
	switch (chip_id >> 24) {
	case 0x06:
		return A6XX;
	case 0x07:
	case 0x43:
		return A7XX;
	case 0x44:
		return A8XX;
	}
	return GENERATIONS;
}

static int get_property(const struct gpu *gpu, u32 type, void *value, size_t size)
{
	return ioctl(gpu->fd, KGSL_GET_PROPERTY, &(struct kgsl_property){ type, value, size });
}

int gpu_open(struct gpu *gpu)
{
	struct kgsl_info info;

	*gpu = (struct gpu){ .fd = open(GPU_DEVICE, O_RDWR | O_CLOEXEC) };
	if (gpu->fd < 0)
		return failure("cannot open " GPU_DEVICE ": %m; counters need %s", errno == ENOENT ?
			       "Qualcomm's KGSL driver" : "leave to open it, also from SELinux");
	if (get_property(gpu, KGSL_PROPERTY_INFO, &info, sizeof(info))) {
		failure(GPU_DEVICE " does not say which GPU it is: %m");
		close(gpu->fd);
		return -1;
	}
	gpu->chip_id = info.chip_id;
	gpu->generation = generation_of(info.chip_id);
	gpu->beat_bytes = info.chip_id >> 8 == ADRENO_702 ? 16 : 32;
	for (size_t i = 0; i < ARRAY_SIZE(chips); i++)
		if (chips[i].chip_id == info.chip_id >> 8)
			gpu->cores = chips[i].cores;
	/* The Quest 2's driver has only the file. */
	if (get_property(gpu, KGSL_PROPERTY_MODEL, gpu->model, KGSL_MODEL_SIZE))
		file_read(gpu->model, sizeof(gpu->model), GPU_SYSFS "/gpu_model");
	return 0;
}

const char *generation_name(enum generation generation)
{
	static const char *const names[] = { "a6xx", "a7xx", "a8xx", "an unknown generation" };

	return names[generation];
}

const char *group_name(u32 group)
{
	return group_names[group];
}

u32 gpu_slots(const struct gpu *gpu, u32 group, u32 countables[GPU_MAX_SLOTS])
{
	struct kgsl_query query = { .group = group,
				    .countables = countables,
				    .room = GPU_MAX_SLOTS };

	return ioctl(gpu->fd, KGSL_COUNTER_QUERY, &query) ? 0 :
							    min_t(u32, query.slots, GPU_MAX_SLOTS);
}

int gpu_take_slot(const struct gpu *gpu, u32 group, u32 countable)
{
	return ioctl(gpu->fd, KGSL_COUNTER_GET,
		     &(struct kgsl_get){ .group = group, .countable = countable });
}

int gpu_read(const struct gpu *gpu, struct kgsl_entry *entries, u32 count)
{
	return ioctl(gpu->fd, KGSL_COUNTER_READ,
		     &(struct kgsl_read){ .entries = entries, .count = count });
}

u64 gpu_frequency_hz(void)
{
	char text[32];

	file_read(text, sizeof(text), GPU_SYSFS "/gpuclk");
	return strtoull(text, NULL, 10);
}
