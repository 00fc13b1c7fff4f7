// SPDX-License-Identifier: GPL-2.0
/*
 * The hardware counters. The clock, busy cycles and preemptions follow what truly ran. Every
 * other countable gets an invented share of the busy cycles.
 */
#include "model.h"

#define SLOTS			128
#define CP_SLOTS		14
#define RBBM_SLOTS		4
#define CP_SELECTORS		0x8d0
#define CP_CLOCK		0
#define CP_PREEMPTIONS		(model_chip.generation < 8 ? 3 : 4)
#define RBBM_BUSY		(model_chip.generation < 8 ? 6 : 3)

/* Setting a slot's bit in these four registers gives it the value in the pair after them. */
#define LOAD_BITS		0x501
#define LOAD_VALUE		0x505

#define BUS_SLOTS		4
#define INVENTED_SHARE		4

/* Counters begin again when the power has been off. */
static struct model_totals at_reset;
static u64 loaded[SLOTS];

static u64 busy_cycles(void)
{
	return (model_totals.busy_cycles - at_reset.busy_cycles) / 1000;
}

static u64 counted(u32 slot)
{
	if (slot < CP_SLOTS && model_registers[CP_SELECTORS + slot] == CP_CLOCK)
		return (model_totals.powered_cycles - at_reset.powered_cycles) / 1000;
	/* From gen7 the GPU counts each preemption twice. */
	if (slot < CP_SLOTS && model_registers[CP_SELECTORS + slot] == CP_PREEMPTIONS)
		return (model_totals.preemptions - at_reset.preemptions) << model_chip.has_gmu;
	if (slot - CP_SLOTS < RBBM_SLOTS &&
	    model_registers[model_chip.rbbm_selectors + slot - CP_SLOTS] == RBBM_BUSY)
		return busy_cycles();
	return busy_cycles() / INVENTED_SHARE;
}

void model_perfcounters_read(u32 index, u32 *value)
{
	u32 slot = (index - model_chip.slots) / 2, bus_word = index - model_chip.bus_counters;
	bool bus_high = model_chip.bus_words_paired ? bus_word & 1 : bus_word >= BUS_SLOTS;

	if (slot < SLOTS)
		*value = (counted(slot) + loaded[slot]) >> 32 * (index & 1);
	else if (bus_word < 2 * BUS_SLOTS)
		*value = busy_cycles() / INVENTED_SHARE >> 32 * bus_high;
	else if (index == model_chip.busy_time)
		*value = model_ticks_in(model_totals.busy_ns - at_reset.busy_ns);
}

void model_perfcounters_written(u32 index, u32 value)
{
	unsigned long bits = value, bit;

	if (model_chip.has_gmu || index - LOAD_BITS >= SLOTS / 32)
		return;
	for_each_set_bit(bit, &bits, 32) {
		u32 slot = (index - LOAD_BITS) * 32 + bit;

		loaded[slot] = model_pair(LOAD_VALUE) - counted(slot);
	}
}

void model_perfcounters_reset(void)
{
	at_reset = model_totals;
	memset(loaded, 0, sizeof(loaded));
}
