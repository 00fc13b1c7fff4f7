// SPDX-License-Identifier: GPL-2.0
/*
 * Which GPU this is, and what its countables count. The numbers that select them are real.
 * The amounts are invented: so much for each busy cycle, and so much more for each beat of the
 * bus, which makes apps with different bus_percent look different. Any other countable stays 0.
 */
#include "kgsl_3d0.h"
#include "sim.h"

static unsigned int chip_id;
module_param(chip_id, uint, 0444);
MODULE_PARM_DESC(chip_id, "Instead of the Quest 2's, the Quest 3's or, for gen8, an Adreno 830's");

#define ABSENT		(-1)
#define ALL(number)	{ number, number, number }
#define A6XX(number)	{ number, ABSENT, ABSENT }
#define LATER(a7xx, a8xx) { ABSENT, a7xx, a8xx }

/* An a6xx has three shader cores. The later ones have six, each of two halves that count. */
static const struct countable {
	u32 group;
	int number[3];		/* on a6xx, a7xx and a8xx */
	u32 per_1000_cycles;
	u32 per_1000_beats;
} countables[] = {
	{ GROUP_CP, { 2, 2, 3 }, 1000 },		/* BUSY_CYCLES */
	{ GROUP_RBBM, { 6, 6, 3 }, 1000 },		/* STATUS_MASKED */
	{ GROUP_SP, A6XX(0), 1800, 1500 },		/* BUSY_CYCLES */
	{ GROUP_SP, LATER(0, 1), 7200, 6000 },
	{ GROUP_SP, LATER(7, 7), 600, 2400 },		/* NON_EXECUTION_CYCLES */
	{ GROUP_SP, A6XX(1), 1800 },			/* ALU_WORKING_CYCLES */
	{ GROUP_SP, LATER(1, 2), 7200 },
	{ GROUP_SP, A6XX(35), 7680 },			/* VS_STAGE_FULL_ALU_INSTRUCTIONS */
	{ GROUP_SP, LATER(35, 35), 40960 },
	{ GROUP_BV_SP, LATER(35, 35), 20480 },
	{ GROUP_SP, A6XX(40), 19200 },			/* FS_STAGE_FULL_ALU_INSTRUCTIONS */
	{ GROUP_SP, LATER(40, 40), 153600 },
	{ GROUP_SP, A6XX(41), 23040 },			/* FS_STAGE_HALF_ALU_INSTRUCTIONS */
	{ GROUP_SP, LATER(41, 41), 184320 },
	{ GROUP_SP, A6XX(76), 450 },			/* ANY_EU_WORKING_VS_STAGE */
	{ GROUP_SP, LATER(76, 76), 1200 },
	{ GROUP_BV_SP, LATER(76, 76), 600 },
	{ GROUP_SP, A6XX(74), 900, 900 },		/* ANY_EU_WORKING_FS_STAGE */
	{ GROUP_SP, LATER(74, 74), 4200, 3600 },	/* with the compute stage's */
	{ GROUP_SP, A6XX(78), 150 },			/* ANY_EU_WORKING_CS_STAGE */
	{ GROUP_SP, LATER(78, 78), 600 },
	{ GROUP_SP, A6XX(4), 60, 750 },			/* STALL_CYCLES_TP */
	{ GROUP_SP, LATER(4, 4), 120, 3000 },
	{ GROUP_BV_SP, LATER(4, 4), 120 },
	{ GROUP_HLSQ, A6XX(8), 500, 250 },		/* QUADS */
	{ GROUP_SP, LATER(101, 101), 2000, 1000 },	/* PIXELS */
	{ GROUP_PC, A6XX(2), 90, 150 },			/* STALL_CYCLES_VFD */
	{ GROUP_PC, LATER(2, 62), 20, 50 },
	{ GROUP_BV_PC, LATER(2, 62), 10 },
	{ GROUP_PC, A6XX(26), 90 },			/* VS_INVOCATIONS */
	{ GROUP_PC, LATER(25, 73), 60 },
	{ GROUP_BV_PC, LATER(25, 73), 30 },
	{ GROUP_UCHE, A6XX(1), 0, 600 },		/* STALL_CYCLES_ARBITER */
	{ GROUP_UCHE, LATER(1, 2), 0, 800 },
	{ GROUP_UCHE, { 4, 4, 26 }, 0, 400 },		/* VBIF_READ_BEATS_TP */
	{ GROUP_UCHE, A6XX(9), 200 },			/* READ_REQUESTS_TP */
	{ GROUP_UCHE, LATER(9, 12), 800 },
	{ GROUP_UCHE, { 5, 5, 27 }, 0, 100 },		/* VBIF_READ_BEATS_VFD */
	{ GROUP_TP, A6XX(6), 1500 },			/* L1_CACHELINE_REQUESTS */
	{ GROUP_TP, LATER(6, 7), 1400 },
	{ GROUP_BV_TP, LATER(6, 7), 100 },
	{ GROUP_TP, A6XX(7), 50, 600 },			/* L1_CACHELINE_MISSES */
	{ GROUP_TP, LATER(7, 8), 30, 600 },
	{ GROUP_BV_TP, LATER(7, 8), 20 },
	{ GROUP_TSE, { 6, 6, 7 }, 40, 20 },		/* INPUT_PRIM */
	{ GROUP_TSE, { 8, 8, 9 }, 12 },			/* TRIVAL_REJ_PRIM */
	{ GROUP_VBIF, ALL(34), 0, 400 },		/* read beats, on two channels */
	{ GROUP_VBIF, ALL(35), 0, 300 },
	{ GROUP_VBIF, ALL(46), 0, 200 },		/* written beats */
	{ GROUP_VBIF, ALL(47), 0, 100 },
};

u32 sim_chip_id(void)
{
	if (chip_id)
		return chip_id;
	if (sim_gen8)
		return 0x44050001;
	return SIM_HARDWARE_SCHEDULER ? 0x43050b00 : 0x06050002;
}

int sim_generation(void)
{
	u32 core = sim_chip_id() >> 24;

	if (core >= 0x44)
		return 8;
	/* The Adreno 702 is an a6xx. */
	return core > 6 && sim_chip_id() >> 8 != 0x070002 ? 7 : 6;
}

u64 sim_count(u32 group, u32 countable, const struct sim_totals *totals)
{
	int generation = sim_generation(), shift = generation == 8;
	const struct countable *row;

	if (group == GROUP_CP && countable == 0 + shift)	/* ALWAYS_COUNT */
		return totals->powered_cycles / SIM_PARTS;
	if (group == GROUP_CP && countable == 3 + shift)	/* NUM_PREEMPTIONS */
		return totals->preemptions * (generation == 6 ? 1 : 2);
	if (group == GROUP_CP && countable == 4 + shift)	/* PREEMPTION_REACTION_DELAY */
		return totals->preemption_cycles / SIM_PARTS;
	if (group == GROUP_VBIF_PWR && countable < 2)		/* starved cycles, by channel */
		return totals->bus_stalls / SIM_PARTS / 2;

	for (row = countables; row < countables + ARRAY_SIZE(countables); row++)
		if (row->group == group && row->number[generation - 6] == countable)
			return (totals->busy_cycles / SIM_PARTS * row->per_1000_cycles +
				totals->bus_beats / SIM_PARTS * row->per_1000_beats) / 1000;
	return 0;
}
