// SPDX-License-Identifier: GPL-2.0
/* The hardware counters' slots: who holds them, what they read, and what clears them. */
#include "kgsl_3d0.h"
#include "sim.h"

/* The Quest 2's driver knows no group from this on. */
#define OLD_GROUPS	0x24

static bool retain;
module_param(retain, bool, 0644);
MODULE_PARM_DESC(retain, "Every counter keeps its value through a sleep");

/* On a6xx, a7xx and a8xx */
static const u8 group_sizes[GROUPS][3] = {
	[GROUP_CP] = { 14, 14, 14 },		[GROUP_RBBM] = { 4, 4, 4 },
	[GROUP_PC] = { 8, 8, 8 },		[GROUP_VFD] = { 8, 8, 8 },
	[GROUP_HLSQ] = { 6, 6, 6 },		[GROUP_VPC] = { 6, 6, 6 },
	[GROUP_TSE] = { 4, 4, 4 },		[GROUP_RAS] = { 4, 4, 4 },
	[GROUP_UCHE] = { 12, 24, 24 },		[GROUP_TP] = { 12, 12, 12 },
	[GROUP_SP] = { 24, 24, 24 },		[GROUP_RB] = { 8, 8, 8 },
	[GROUP_VBIF] = { 4, 4, 8 },		[GROUP_VBIF_PWR] = { 3, 3, 3 },
	[GROUP_VSC] = { 2, 2, 2 },		[GROUP_CCU] = { 5, 5, 5 },
	[GROUP_LRZ] = { 4, 4, 4 },		[GROUP_CMP] = { 4, 4, 4 },
	[GROUP_ALWAYSON] = { 1, 1, 1 },		[GROUP_GMU_XOCLK] = { 10, 11, 40 },
	[GROUP_GMU_GMUCLK] = { 2, 2, 16 },	[GROUP_GMU_PERF] = { 6, 6, 6 },
	[GROUP_UFC] = { 0, 4, 4 },		[GROUP_BV_CP] = { 0, 7, 7 },
	[GROUP_BV_PC] = { 0, 8, 8 },		[GROUP_BV_VFD] = { 0, 8, 8 },
	[GROUP_BV_VPC] = { 0, 6, 6 },		[GROUP_BV_TP] = { 0, 6, 8 },
	[GROUP_BV_SP] = { 0, 12, 12 },		[GROUP_BV_UFC] = { 0, 2, 2 },
	[GROUP_BV_TSE] = { 0, 4, 4 },		[GROUP_BV_RAS] = { 0, 4, 4 },
	[GROUP_BV_LRZ] = { 0, 4, 4 },		[GROUP_BV_HLSQ] = { 0, 6, 6 },
};

struct slot {
	u32 countable;
	u32 holds;
	u64 zero;	/* sim_count() when it was last cleared */
};

/* Guards the two below. Nests inside the scheduler's lock. */
static DEFINE_MUTEX(slots_lock);
static struct slot slots[GROUPS][SIM_MAX_SLOTS];
static u64 alwayson_total;

static int size_of(u32 group)
{
	if (group >= (SIM_HARDWARE_SCHEDULER ? GROUPS : OLD_GROUPS))
		return -EINVAL;
	/* An Adreno 730 does not bin concurrently. */
	if (group >= GROUP_BV_CP && sim_chip_id() >> 24 == 7)
		return 0;
	return group_sizes[group][sim_generation() - 6];
}

static bool is_fixed(u32 group)
{
	return group == GROUP_VBIF_PWR || group == GROUP_ALWAYSON;
}

static bool has_narrow_selector(u32 group)
{
	return group == GROUP_VBIF || (group >= GROUP_GMU_XOCLK && group <= GROUP_GMU_PERF);
}

static struct slot *find(u32 group, u32 countable)
{
	int i;

	for (i = 0; i < size_of(group); i++)
		if (slots[group][i].countable == countable)
			return &slots[group][i];
	return NULL;
}

/* KGSL takes the last that is free. */
static struct slot *find_free(u32 group)
{
	int i = size_of(group);

	while (i--)
		if (slots[group][i].countable == SLOT_FREE)
			return &slots[group][i];
	return NULL;
}

static void clear(u32 group, struct slot *slot)
{
	struct sim_totals totals;

	sim_gpu_totals(&totals);
	slot->zero = sim_count(group, slot->countable, &totals);
}

static int get(u32 group, u32 countable, u32 *offset)
{
	struct slot *slot;

	if (size_of(group) < 0 || (is_fixed(group) && countable >= size_of(group)))
		return -EINVAL;
	slot = is_fixed(group) ? &slots[group][countable] :
				 find(group, countable) ?: find_free(group);
	if (!slot)
		return -EBUSY;
	if (slot->countable != countable) {
		if (has_narrow_selector(group) && countable > 255)
			return -EINVAL;
		slot->countable = countable;
		clear(group, slot);
	}
	slot->holds++;
	/* Not the real register's address */
	*offset = 0x400 + 2 * (group * SIM_MAX_SLOTS + (slot - slots[group]));
	return 0;
}

int sim_perfcounter_get(u32 group, u32 countable, u32 *offset)
{
	int err;

	mutex_lock(&slots_lock);
	err = get(group, countable, offset);
	mutex_unlock(&slots_lock);
	return err;
}

void sim_perfcounter_put(u32 group, u32 countable)
{
	struct slot *slot;

	mutex_lock(&slots_lock);
	slot = find(group, countable);
	if (slot && slot->holds && !--slot->holds)
		slot->countable = SLOT_FREE;
	mutex_unlock(&slots_lock);
}

int sim_perfcounter_query(u32 group, u32 countables[SIM_MAX_SLOTS])
{
	int i;

	mutex_lock(&slots_lock);
	for (i = 0; i < size_of(group); i++)
		countables[i] = slots[group][i].countable;
	mutex_unlock(&slots_lock);
	return size_of(group);
}

int sim_perfcounter_read(struct kgsl_perfcounter_read_group *entry, struct sim_read_truth *truth)
{
	struct sim_totals totals;
	struct slot *slot;

	if (size_of(entry->group) < 0)
		return -EINVAL;
	mutex_lock(&slots_lock);
	slot = find(entry->group, entry->countable);
	truth->last_ns = sim_gpu_totals(&totals);
	if (!slot)
		entry->value = 0;
	else if (entry->group == GROUP_ALWAYSON)
		entry->value = sim_counter_at(truth->last_ns) + alwayson_total;
	else
		entry->value = sim_count(entry->group, entry->countable, &totals) - slot->zero;
	mutex_unlock(&slots_lock);

	if (!truth->first_ns) {
		truth->first_ns = truth->last_ns;
		truth->totals = totals;
	}
	return 0;
}

static void clear_groups(u32 first, u32 last)
{
	u32 group;
	int i;

	for (group = first; group <= last; group++)
		for (i = 0; i < size_of(group); i++)
			if (slots[group][i].holds)
				clear(group, &slots[group][i]);
}

void sim_perfcounter_sleep(void)
{
	mutex_lock(&slots_lock);
	/* An a6xx's driver saves and reloads all but the bus's counters. */
	if (!retain && sim_generation() == 6)
		clear_groups(GROUP_VBIF, GROUP_VBIF_PWR);
	else if (!retain)
		clear_groups(0, GROUPS - 1);
	/* Later drivers also "save" its ALWAYSON, by adding a reading that has the total in it. */
	if (SIM_HARDWARE_SCHEDULER && sim_generation() == 6 && slots[GROUP_ALWAYSON][0].holds)
		alwayson_total += sim_counter_at(ktime_get_raw_ns()) + alwayson_total;
	mutex_unlock(&slots_lock);
}

void sim_perfcounter_reset(void)
{
	mutex_lock(&slots_lock);
	clear_groups(0, GROUPS - 1);
	mutex_unlock(&slots_lock);
}

void sim_perfcounter_init(void)
{
	static const u32 bus_beats[] = { 34, 35, 46, 47 };
	u32 group, offset;
	int i;

	for (group = 0; group < GROUPS; group++)
		for (i = 0; i < SIM_MAX_SLOTS; i++)
			slots[group][i].countable = SLOT_FREE;
	/* The GMU's own, and what bus scaling holds */
	slots[GROUP_GMU_XOCLK][0].countable = SLOT_RESERVED;
	slots[GROUP_GMU_XOCLK][4].countable = SLOT_RESERVED;
	for (i = 0; i < ARRAY_SIZE(bus_beats); i++)
		sim_perfcounter_get(GROUP_VBIF, bus_beats[i], &offset);
	sim_perfcounter_get(GROUP_VBIF_PWR, 0, &offset);
	sim_perfcounter_get(GROUP_VBIF_PWR, 1, &offset);
}
