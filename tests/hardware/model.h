/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A model of the hardware under KGSL, for real drivers to run on in QEMU. It does what
 * satisfies those drivers, which need not be what silicon does.
 *
 * The model acts only inside a register access, a timer or a change of power or clock. Each
 * is one instant, model_ns, from which both the counter's ticks and the truth are taken. So
 * a late timer makes a batch longer, and never makes the truth wrong.
 *
 * It lacks page faults, warm boots, the GMU's own log of events, a gen8's hardware fences and
 * the Adreno 650's GMU. So Quest 2's driver runs as an a610, which has the same dispatcher and
 * no GMU. A marker has no buffer, and so no truth.
 *
 * A register is named by its index, in 32-bit words, from the start of the GPU's window.
 */
#ifndef MODEL_H
#define MODEL_H

#include <linux/hrtimer.h>
#include <linux/platform_device.h>

#include "job.h"

/* Empty on QEMU's virt machine. tests/rig/hardware.py puts the board's devices here. */
#define MODEL_BASE	0x0c000000
#define MODEL_SIZE	0x150000

#define MODEL_RINGS	4

/**
 * struct model_chip - a generation of GPU, and where it has the registers that move
 * @generation: 6, 7 or 8
 * @has_gmu: a GMU schedules its work, and not the driver's dispatcher
 * @always_on: the places where that counter is seen, each a low word and then a high one
 * @gx_bus_halt: a request, which the register after it answers
 * @dump_script: the pair that has a register dump's script. Its control and status follow.
 * @gating_done: clock gating has been set up
 * @shader_power: whether the shaders are on
 * @power_state: the GMU's own account of that
 * @slots: the hardware counters, each a pair. The CP's come first, and then RBBM's.
 * @rbbm_selectors: what each of RBBM's counts
 * @bus_counters: the bus's counters: four low words and then four high ones
 * @bus_words_paired: those are pairs too
 * @busy_time: in ticks. The governor goes by it.
 */
struct model_chip {
	u32 generation;
	bool has_gmu;
	u32 always_on[3];
	u32 gx_bus_halt;
	u32 dump_script;
	u32 gating_done;
	u32 shader_power;
	u32 power_state;
	u32 slots;
	u32 rbbm_selectors;
	u32 bus_counters;
	bool bus_words_paired;
	u32 busy_time;
};

extern struct model_chip model_chip;

int model_chip_init(u32 generation);

/* board.c: power, the clock, interrupts and time */

enum model_line { LINE_GPU, LINE_HFI, MODEL_LINES };

/* A timer whose @act runs as an instant of the model, unless it was stopped meanwhile */
struct model_timer {
	struct hrtimer timer;
	void (*act)(struct model_timer *timer);
	bool armed;
};

extern u64 model_ns;
extern bool model_powered;

/* Begin and end an instant. Everything below but the set-up functions is called inside one. */
unsigned long model_enter(void);
void model_leave(unsigned long flags);

void model_timer_init(struct model_timer *timer, void (*act)(struct model_timer *timer));
void model_timer_start(struct model_timer *timer, u64 delay_ns);
void model_raise(enum model_line line);
u64 model_ticks_in(u64 ns);
u64 model_ticks(void);
void model_seed_counter(u64 ticks);

/* Also starts it, but does not put off one that is armed. */
static inline void model_timer_ensure(struct model_timer *timer, u64 delay_ns)
{
	if (!timer->armed)
		model_timer_start(timer, delay_ns);
}

/* trap.c and registers.c */

extern u32 model_registers[];

int model_trap_init(void);
u32 model_read(u32 index);
void model_write(u32 index, u32 value);

static inline u64 model_pair(u32 index)
{
	return model_registers[index] | (u64)model_registers[index + 1] << 32;
}

/* smmu.c. A @table is a TTBR0 value. The driver's own buffers are found under any. */

int model_smmu_init(struct platform_device *device);
u64 model_gmu_table(void);
void *model_memory(u64 table, u64 address);
u32 model_load(u64 table, u64 address);
void model_store(u64 table, u64 address, u32 value);

static inline u64 model_load64(u64 table, u64 address)
{
	return model_load(table, address) | (u64)model_load(table, address + 4) << 32;
}

/* pipe.c: the part that works */

/* A job, from its first instant on a pipe until it ends */
struct model_work {
	struct model_job job;
	u64 left;		/* in thousandths of a cycle */
	u64 start_ns;
	u64 active_ns;
};

enum { PIPE_GRAPHICS, PIPE_COMPUTE, MODEL_PIPES };

/* Since the model was loaded. Cycles are in thousandths. */
struct model_totals {
	u64 busy_ns;
	u64 busy_cycles;
	u64 powered_cycles;
	u64 preemptions;
};

extern struct model_totals model_totals;

/* @ended is told of each work that finishes or hangs. A hung one stays on its pipe. */
void model_pipe_init(void (*ended)(int pipe, struct model_work *work));
void model_pipe_catch_up(u64 elapsed_ns);
bool model_work_load(struct model_work *work, u64 table, u64 address);
/* Runs @work, or nothing, in place of what ran. A hung pipe cannot be switched. */
void model_pipe_run(int pipe, struct model_work *work);
struct model_work *model_pipe_work(int pipe);
bool model_pipe_hung(int pipe);
void model_pipe_set_mhz(u32 mhz);
void model_pipe_reset(void);

/* cp.c, gmu.c and perfcounters.c. Each read function leaves other registers' @value alone. */

void model_cp_init(void);
void model_cp_reset(void);
void model_cp_read(u32 index, u32 *value);
void model_cp_written(u32 index, u32 value);
u32 model_cp_register_packet(u32 header, u32 *count);

void model_gmu_init(void);
void model_gmu_reset(void);
void model_gmu_read(u32 index, u32 *value);
void model_gmu_written(u32 index, u32 value);

void model_perfcounters_reset(void);
void model_perfcounters_read(u32 index, u32 *value);
void model_perfcounters_written(u32 index, u32 value);

/* truth.c */

int model_truth_init(void);
void model_truth_event(const char *what, u64 value);
void model_truth_work(const char *what, const struct model_work *work);

#endif /* MODEL_H */
