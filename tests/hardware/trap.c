// SPDX-License-Identifier: GPL-2.0
/*
 * Gives the driver registers with no device in QEMU. Nothing is at their address, so each
 * access is an external abort. A kprobe diverts the kernel's handler for those to emulate(),
 * which does the one load or store and steps over it. The driver runs as it was built.
 */
#include <asm/kprobes.h>
#include <linux/bitfield.h>
#include <linux/delay.h>
#include <linux/kprobes.h>
#include <linux/module.h>

#include "model.h"

/* A64 loads and stores of one integer register */
#define INSN_CLASS		0x3e000000
#define INSN_LOAD_STORE		0x38000000
#define INSN_LOG2_BYTES		GENMASK(31, 30)
#define INSN_LOAD		BIT(22)
#define INSN_REGISTER		GENMASK(4, 0)

#define PAR_FAILED		BIT(0)
#define PAR_PAGE		GENMASK_ULL(47, 12)

static unsigned int read_ns;
module_param(read_ns, uint, 0644);
MODULE_PARM_DESC(read_ns, "A slow bus: each read returns so long after its value was latched");

/* MODEL_SIZE or more if @address is not one of the model's. Interrupts must be off. */
static u64 offset_of(unsigned long address)
{
	u64 saved = read_sysreg(par_el1), result;

	asm volatile("at s1e1r, %0" : : "r"(address));
	isb();
	result = read_sysreg(par_el1);
	write_sysreg(saved, par_el1);
	if (result & PAR_FAILED)
		return MODEL_SIZE;
	return (result & PAR_PAGE) + (address & ~PAR_PAGE & (SZ_4K - 1)) - MODEL_BASE;
}

/* Runs in place of do_sea(), with its arguments. */
static int emulate(unsigned long address, unsigned long syndrome, struct pt_regs *regs)
{
	u32 insn = le32_to_cpup((__le32 *)instruction_pointer(regs));
	u32 words = BIT(FIELD_GET(INSN_LOG2_BYTES, insn)) / sizeof(u32);
	int reg = FIELD_GET(INSN_REGISTER, insn);
	unsigned long flags = model_enter();
	u32 index = offset_of(address) / sizeof(u32);
	u64 value = 0;

	WARN_ONCE((insn & INSN_CLASS) != INSN_LOAD_STORE || !words,
		  "instruction %08x is not modelled\n", insn);
	if (!model_powered)
		model_truth_event("unpowered_access", index);
	for (u32 i = 0; i < words; i++) {
		if (insn & INSN_LOAD)
			value |= (u64)model_read(index + i) << 32 * i;
		else
			model_write(index + i, pt_regs_read_reg(regs, reg) >> 32 * i);
	}
	model_leave(flags);

	if (insn & INSN_LOAD) {
		pt_regs_write_reg(regs, reg, value);
		if (read_ns)
			ndelay(read_ns);
	}
	instruction_pointer_set(regs, instruction_pointer(regs) + sizeof(insn));
	return 0;
}

static int divert(struct kprobe *probe, struct pt_regs *regs)
{
	if (offset_of(regs_get_kernel_argument(regs, 0)) >= MODEL_SIZE)
		return 0;
	instruction_pointer_set(regs, (unsigned long)emulate);
	return 1;
}

int model_trap_init(void)
{
	static struct kprobe probe = { .symbol_name = "do_sea", .pre_handler = divert };

	return register_kprobe(&probe);
}
