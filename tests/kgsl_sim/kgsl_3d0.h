/* SPDX-License-Identifier: GPL-2.0 */
/* The part of /dev/kgsl-3d0's interface that is simulated. The tool declares its own. */
#ifndef KGSL_SIM_3D0_H
#define KGSL_SIM_3D0_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define KGSL_PROP_DEVICE_INFO	0x01
#define KGSL_PROP_GPU_MODEL	0x29

#define SLOT_FREE		0xffffffff
#define SLOT_RESERVED		0xfffffffe

enum kgsl_group {
	GROUP_CP, GROUP_RBBM, GROUP_PC, GROUP_VFD, GROUP_HLSQ, GROUP_VPC, GROUP_TSE, GROUP_RAS,
	GROUP_UCHE, GROUP_TP, GROUP_SP, GROUP_RB,
	GROUP_VBIF = 0x0d, GROUP_VBIF_PWR,
	GROUP_VSC = 0x17, GROUP_CCU, GROUP_LRZ, GROUP_CMP, GROUP_ALWAYSON,
	GROUP_GMU_XOCLK = 0x27, GROUP_GMU_GMUCLK, GROUP_GMU_PERF,
	GROUP_UFC = 0x2b, GROUP_BV_CP, GROUP_BV_PC, GROUP_BV_VFD, GROUP_BV_VPC, GROUP_BV_TP,
	GROUP_BV_SP, GROUP_BV_UFC, GROUP_BV_TSE, GROUP_BV_RAS, GROUP_BV_LRZ, GROUP_BV_HLSQ,
	GROUPS
};

struct kgsl_devinfo {
	__u32 device_id;
	__u32 chip_id;
	__u32 mmu_enabled;
	__u64 gmem_base;
	__u32 gpu_id;
	__u64 gmem_bytes;
};

struct kgsl_device_getproperty {
	__u32 type;
	void __user *value;
	__u64 size;
};

struct kgsl_perfcounter_get {
	__u32 group;
	__u32 countable;
	__u32 offset;
	__u32 offset_hi;
	__u32 pad;
};

struct kgsl_perfcounter_put {
	__u32 group;
	__u32 countable;
	__u32 pad[2];
};

struct kgsl_perfcounter_query {
	__u32 group;
	__u32 __user *countables;
	__u32 count;
	__u32 slots;
	__u32 pad[2];
};

struct kgsl_perfcounter_read_group {
	__u32 group;
	__u32 countable;
	__u64 value;
};

struct kgsl_perfcounter_read {
	struct kgsl_perfcounter_read_group __user *entries;
	__u32 count;
	__u32 pad[2];
};

#define IOCTL_KGSL_DEVICE_GETPROPERTY	_IOWR(0x09, 0x02, struct kgsl_device_getproperty)
#define IOCTL_KGSL_PERFCOUNTER_GET	_IOWR(0x09, 0x38, struct kgsl_perfcounter_get)
#define IOCTL_KGSL_PERFCOUNTER_PUT	_IOW(0x09, 0x39, struct kgsl_perfcounter_put)
#define IOCTL_KGSL_PERFCOUNTER_QUERY	_IOWR(0x09, 0x3a, struct kgsl_perfcounter_query)
#define IOCTL_KGSL_PERFCOUNTER_READ	_IOWR(0x09, 0x3b, struct kgsl_perfcounter_read)

#endif /* KGSL_SIM_3D0_H */
