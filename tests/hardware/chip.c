// SPDX-License-Identifier: GPL-2.0
/* The registers that move between generations. The rest are named where they are used. */
#include "model.h"

static const struct model_chip chips[] = {
	{
		.generation = 6,
		.always_on = { 0x980, 0x1f888 },
		.gx_bus_halt = 0x16,
		.dump_script = 0x900,
		.slots = 0x400,
		.rbbm_selectors = 0x507,
		.bus_counters = 0x3cc4,
		.busy_time = 0x1f844,
	}, {
		.generation = 7,
		.has_gmu = true,
		.always_on = { 0x980, 0x1f888, 0x1f880 },
		.gx_bus_halt = 0x16,
		.dump_script = 0x900,
		.gating_done = 0x122,
		.shader_power = 0x1f8d0,
		.power_state = 0x1f8ec,
		.slots = 0x300,
		.rbbm_selectors = 0x507,
		.bus_counters = 0x3cc4,
		.busy_time = 0x1f844,
	}, {
		.generation = 8,
		.has_gmu = true,
		.always_on = { 0x8e7, 0x1f840 },
		.gx_bus_halt = 0xa,
		.dump_script = 0x842,
		.gating_done = 0x9f,
		.shader_power = 0x1f7e8,
		.power_state = 0x1f7e9,
		.slots = 0x1b0,
		.rbbm_selectors = 0x441,
		.bus_counters = 0x3cc6,
		.bus_words_paired = true,
		.busy_time = 0x1fca0,
	},
};

struct model_chip model_chip;

int model_chip_init(u32 generation)
{
	for (int i = 0; i < ARRAY_SIZE(chips); i++) {
		if (chips[i].generation == generation) {
			model_chip = chips[i];
			return 0;
		}
	}
	return -ENODEV;
}
