/* SPDX-License-Identifier: GPL-2.0 */
/* What KGSL's events point to: its names, but only the members that the events read. */
#ifndef KGSL_SIM_DEVICE_H
#define KGSL_SIM_DEVICE_H

#include <linux/types.h>

struct kgsl_device {
	const char *name;
};

struct kgsl_power_stats {
	u64 busy_time;
	u64 ram_time;
	u64 ram_wait;
};

struct kgsl_context {
	u32 refcount;
	u32 id;
	u32 priority;
};

struct kgsl_drawobj {
	struct kgsl_device *device;
	struct kgsl_context *context;
	u32 type;
	u32 timestamp;
	unsigned long flags;
};

struct kgsl_drawobj_cmd {
	struct kgsl_drawobj base;
};

#if SIM_HARDWARE_SCHEDULER
struct submission_info {
	int inflight;
	u32 rb_id;
};

struct retire_info {
	int inflight;
	int rb_id;
	u32 timestamp;
	u64 submitted_to_rb;
	u64 sop;
	u64 eop;
	u64 retired_on_gmu;
	u64 active;
};
#endif

#endif /* KGSL_SIM_DEVICE_H */
