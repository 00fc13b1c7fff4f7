/* SPDX-License-Identifier: GPL-2.0 */
/*
 * As much of KGSL's ioctl interface as the counters need. No distribution ships its header,
 * msm_kgsl.h, with which these numbers and structures were compared.
 */
#ifndef DEVICE_COUNTERS_KGSL_ABI_H
#define DEVICE_COUNTERS_KGSL_ABI_H

#include <kernel_shim.h>
#include <sys/ioctl.h>

#define KGSL_PROPERTY_INFO	0x01
#define KGSL_PROPERTY_MODEL	0x29
#define KGSL_MODEL_SIZE		32

/* What a query gives in place of a slot's countable */
#define KGSL_SLOT_FREE		0xffffffff
#define KGSL_SLOT_RESERVED	0xfffffffe

/* Entries in one read */
#define KGSL_MAX_READ		100

/* The groups that code refers to. gpu.c names them all. */
enum kgsl_group {
	GROUP_CP = 0x00,
	GROUP_RBBM = 0x01,
	GROUP_PC = 0x02,
	GROUP_HLSQ = 0x04,
	GROUP_TSE = 0x06,
	GROUP_UCHE = 0x08,
	GROUP_TP = 0x09,
	GROUP_SP = 0x0a,
	GROUP_VBIF = 0x0d,
	GROUP_ALWAYSON = 0x1b,
	GROUP_BV_PC = 0x2d,
	GROUP_BV_TP = 0x30,
	GROUP_BV_SP = 0x31,
	KGSL_GROUPS = 0x37
};

struct kgsl_info {
	u32 device_id;
	u32 chip_id;
	u32 mmu_enabled;
	unsigned long gmem_base;
	u32 gpu_id;
	size_t gmem_size;
};

struct kgsl_property {
	u32 type;
	void *value;
	size_t size;
};

struct kgsl_get {
	u32 group;
	u32 countable;
	u32 registers[2];
	u32 unused;
};

struct kgsl_query {
	u32 group;
	u32 *countables;
	u32 room;
	u32 slots;
	u32 unused[2];
};

struct kgsl_entry {
	u32 group;
	u32 countable;
	u64 value;
};

struct kgsl_read {
	struct kgsl_entry *entries;
	u32 count;
	u32 unused[2];
};

#define KGSL_GET_PROPERTY	_IOWR(0x09, 0x02, struct kgsl_property)
#define KGSL_COUNTER_GET	_IOWR(0x09, 0x38, struct kgsl_get)
#define KGSL_COUNTER_QUERY	_IOWR(0x09, 0x3a, struct kgsl_query)
#define KGSL_COUNTER_READ	_IOWR(0x09, 0x3b, struct kgsl_read)

#endif /* DEVICE_COUNTERS_KGSL_ABI_H */
