// SPDX-License-Identifier: GPL-2.0
/* The registers. Each reads as it was written, unless a part of the model knows better. */
#include <linux/mm.h>

#include "model.h"

/* Writing this pair sets the always-on counter. */
#define CX_COUNTER_SEED		0x27880

/* A request, which the register after it answers at once */
#define CX_BUS_HALT		0x3c45

#define DUMP_CONTROL		(model_chip.dump_script + 2)
#define DUMP_STATUS		(model_chip.dump_script + 3)
#define DUMP_DONE		BIT(1)
/* A step of the script is an address, then a word with these fields. All zeros ends it. */
#define STEP_BYTES		16
#define STEP_WORDS		GENMASK_ULL(20, 0)
#define STEP_WRITES_REGISTER	BIT_ULL(21)

u32 model_registers[MODEL_SIZE / sizeof(u32)];

/* The snapshot after a fault has the GPU copy its registers to memory. Zeros will do. */
static void dump_registers(void)
{
	for (u64 script = model_pair(model_chip.dump_script);; script += STEP_BYTES) {
		u64 address = model_load64(0, script), step = model_load64(0, script + 8);
		u64 end = address + (step & STEP_WORDS) * sizeof(u32);

		if (!step)
			break;
		while (!(step & STEP_WRITES_REGISTER) && address < end) {
			u64 bytes = min_t(u64, end - address, PAGE_SIZE - offset_in_page(address));
			void *memory = model_memory(0, address);

			if (memory)
				memset(memory, 0, bytes);
			address += bytes;
		}
	}
	model_registers[DUMP_STATUS] = DUMP_DONE;
}

u32 model_read(u32 index)
{
	u32 value = model_registers[index];

	for (int i = 0; i < ARRAY_SIZE(model_chip.always_on) && model_chip.always_on[i]; i++)
		if (index - model_chip.always_on[i] < 2)
			return model_ticks() >> 32 * (index - model_chip.always_on[i]);
	if (index == model_chip.gx_bus_halt + 1 || index == CX_BUS_HALT + 1)
		return model_registers[index - 1];
	model_perfcounters_read(index, &value);
	if (model_chip.has_gmu)
		model_gmu_read(index, &value);
	else
		model_cp_read(index, &value);
	return value;
}

void model_write(u32 index, u32 value)
{
	model_registers[index] = value;
	if (index == CX_COUNTER_SEED + 1)
		model_seed_counter(model_pair(CX_COUNTER_SEED));
	if (index == DUMP_CONTROL && value)
		dump_registers();
	model_perfcounters_written(index, value);
	if (model_chip.has_gmu)
		model_gmu_written(index, value);
	else
		model_cp_written(index, value);
}
