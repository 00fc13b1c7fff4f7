// SPDX-License-Identifier: GPL-2.0
/* The board around the GPU: its supplies, clock, crystal and interrupt lines, and its sleep */
#include <asm/arch_timer.h>
#include <linux/clk-provider.h>
#include <linux/interrupt.h>
#include <linux/module.h>
#include <linux/of_platform.h>
#include <linux/of_reserved_mem.h>
#include <linux/regulator/driver.h>
#include <linux/suspend.h>

#include "model.h"

#define COUNTER_HZ	19200000
#define SUSPEND_MS	50

static int drift_ppb;
module_param(drift_ppb, int, 0444);
MODULE_PARM_DESC(drift_ppb, "Of the always-on counter, against CLOCK_MONOTONIC_RAW");
static bool restart = true;
module_param(restart, bool, 0444);
MODULE_PARM_DESC(restart, "The counter restarts at each power-on, unless the driver has set it");

/* Guards all of the model's state, in every file */
static DEFINE_SPINLOCK(model_lock);

u64 model_ns;
bool model_powered;

/* The counter read origin_ticks at origin_ns. */
static u64 origin_ns, origin_ticks;
static bool seeded;
static int irqs[MODEL_LINES];

unsigned long model_enter(void)
__acquires(&model_lock)
{
	unsigned long flags;
	u64 before_ns;

	spin_lock_irqsave(&model_lock, flags);
	before_ns = model_ns;
	model_ns = ktime_get_raw_ns();
	model_pipe_catch_up(model_ns - before_ns);
	return flags;
}

void model_leave(unsigned long flags)
__releases(&model_lock)
{
	spin_unlock_irqrestore(&model_lock, flags);
}

static enum hrtimer_restart on_timer(struct hrtimer *hrtimer)
{
	struct model_timer *timer = container_of(hrtimer, struct model_timer, timer);
	unsigned long flags = model_enter();

	/* If it is queued, another CPU set it anew while this one waited for the lock. */
	if (timer->armed && !hrtimer_is_queued(hrtimer)) {
		timer->armed = false;
		timer->act(timer);
	}
	model_leave(flags);
	return HRTIMER_NORESTART;
}

void model_timer_init(struct model_timer *timer, void (*act)(struct model_timer *timer))
{
	hrtimer_init(&timer->timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	timer->timer.function = on_timer;
	timer->act = act;
}

void model_timer_start(struct model_timer *timer, u64 delay_ns)
{
	timer->armed = true;
	hrtimer_start(&timer->timer, delay_ns, HRTIMER_MODE_REL);
}

void model_raise(enum model_line line)
{
	WARN_ON_ONCE(irq_set_irqchip_state(irqs[line], IRQCHIP_STATE_PENDING, true));
}

u64 model_ticks_in(u64 ns)
{
	return mul_u64_u64_div_u64(ns, (u64)COUNTER_HZ * (NSEC_PER_SEC + drift_ppb),
				   (u64)NSEC_PER_SEC * NSEC_PER_SEC);
}

u64 model_ticks(void)
{
	return origin_ticks + model_ticks_in(model_ns - origin_ns);
}

static void set_counter(u64 ticks)
{
	origin_ns = model_ns;
	origin_ticks = ticks;
}

void model_seed_counter(u64 ticks)
{
	set_counter(ticks);
	seeded = true;
}

/* CX feeds everything that the model has. GX, the shaders' supply, only needs to switch. */
enum { SUPPLY_CX, SUPPLY_GX, SUPPLIES };

static bool supply_on[SUPPLIES];

static void set_power(bool on)
{
	model_powered = on;
	model_truth_event(on ? "on" : "off", 0);
	if (on) {
		if (restart && !seeded)
			set_counter(0);
		return;
	}
	model_pipe_reset();
	model_cp_reset();
	model_gmu_reset();
	model_perfcounters_reset();
	memset(model_registers, 0, MODEL_SIZE);
}

static int switch_supply(struct regulator_dev *supply, bool on)
{
	unsigned long flags = model_enter();

	supply_on[rdev_get_id(supply)] = on;
	if (model_powered != supply_on[SUPPLY_CX])
		set_power(on);
	model_leave(flags);
	return 0;
}

static int enable_supply(struct regulator_dev *supply)
{
	return switch_supply(supply, true);
}

static int disable_supply(struct regulator_dev *supply)
{
	return switch_supply(supply, false);
}

static int supply_is_enabled(struct regulator_dev *supply)
{
	return supply_on[rdev_get_id(supply)];
}

static const struct regulator_ops supply_ops = {
	.enable = enable_supply,
	.disable = disable_supply,
	.is_enabled = supply_is_enabled,
};

static const struct regulator_desc supplies[SUPPLIES] = {
	{ .id = SUPPLY_CX, .name = "cx", .of_match = "cx", .ops = &supply_ops },
	{ .id = SUPPLY_GX, .name = "gx", .of_match = "gx", .ops = &supply_ops },
};

/* The core's clock, which takes any rate. With a GMU, the votes that it gets count instead. */
static unsigned long core_hz = MODEL_TOP_MHZ * 1000000UL;

static unsigned long clock_rate(struct clk_hw *clock, unsigned long parent_hz)
{
	return core_hz;
}

static long round_clock(struct clk_hw *clock, unsigned long hz, unsigned long *parent_hz)
{
	return hz;
}

static int set_clock(struct clk_hw *clock, unsigned long hz, unsigned long parent_hz)
{
	unsigned long flags = model_enter();

	core_hz = hz;
	if (!model_chip.has_gmu)
		model_pipe_set_mhz(hz / 1000000);
	model_leave(flags);
	return 0;
}

static const struct clk_ops clock_ops = {
	.recalc_rate = clock_rate,
	.round_rate = round_clock,
	.set_rate = set_clock,
};

static struct clk_hw core_clock = { .init = CLK_HW_INIT_NO_PARENT("gpu_core", &clock_ops, 0) };

/* A "mem" state, which virt lacks. The CPU's raw clock stops in it, and the crystal does not. */
static int enter_suspend(suspend_state_t state)
{
	u64 end = read_sysreg(cntvct_el0) + arch_timer_get_cntfrq() / MSEC_PER_SEC * SUSPEND_MS;

	/* Reading the CPU's counter is slow to emulate, so do it seldom. */
	while (read_sysreg(cntvct_el0) < end)
		for (int i = 0; i < 1000; i++)
			barrier();
	/* No lock: one CPU is left, its interrupts are off, and the clock may not be read. */
	origin_ticks += model_ticks_in(SUSPEND_MS * NSEC_PER_MSEC);
	return 0;
}

static const struct platform_suspend_ops deep_suspend = {
	.valid = suspend_valid_only_mem,
	.enter = enter_suspend,
};

static int add_supplies_and_clock(struct device *device)
{
	struct regulator_config config = { .dev = device };
	struct regulator_dev *supply;

	for (int i = 0; i < SUPPLIES; i++) {
		supply = devm_regulator_register(device, &supplies[i], &config);
		if (IS_ERR(supply))
			return PTR_ERR(supply);
	}
	return devm_clk_hw_register(device, &core_clock) ?:
	       devm_of_clk_add_hw_provider(device, of_clk_hw_simple_get, &core_clock);
}

/* KGSL's snapshot needs more contiguous memory than a kernel with no CMA can allocate. */
static int give_gpu_memory(struct device_node *model)
{
	struct device_node *node = of_find_compatible_node(NULL, NULL, "qcom,kgsl-3d0");
	struct platform_device *gpu = of_find_device_by_node(node);

	of_node_put(node);
	return gpu ? of_reserved_mem_device_init_by_idx(&gpu->dev, model, 0) : -ENODEV;
}

static int probe(struct platform_device *device)
{
	u32 generation;

	if (of_property_read_u32(device->dev.of_node, "generation", &generation) ||
	    model_chip_init(generation))
		return -ENODEV;
	for (int i = 0; i < MODEL_LINES; i++) {
		irqs[i] = platform_get_irq(device, i);
		if (irqs[i] < 0)
			return irqs[i];
	}
	if (model_chip.has_gmu)
		model_gmu_init();
	else
		model_cp_init();
	suspend_set_ops(&deep_suspend);
	return model_truth_init() ?: model_trap_init() ?: add_supplies_and_clock(&device->dev) ?:
	       give_gpu_memory(device->dev.of_node) ?: model_smmu_init(device);
}

static const struct of_device_id matches[] = { { .compatible = "adreno-tsync,model" }, {} };

static struct platform_driver driver = {
	.driver = { .name = "adreno_model", .of_match_table = matches },
};

/* Hardware does not unload, so there is no exit. */
static int __init model_init(void)
{
	return platform_driver_probe(&driver, probe);
}
module_init(model_init);

MODULE_DESCRIPTION("A model of an Adreno, for a real KGSL to drive in QEMU");
MODULE_LICENSE("GPL");
