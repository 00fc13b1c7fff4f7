// SPDX-License-Identifier: GPL-2.0
/* The always-on counter: a function of time, or the live 24 MHz counter of QEMU's intel-hda. */
#include <asm/arch_timer.h>
#include <linux/delay.h>
#include <linux/math64.h>
#include <linux/pci.h>

#include "sim.h"

#define HDA_COUNTER	0x30
#define HDA_KHZ		24000
/* Harmless registers, read to mark the safe window in QEMU's trace of reads */
#define HDA_OPEN_MARK	0x03
#define HDA_CLOSE_MARK	0x02
/* Time to work out the ticks before they are due to be read */
#define LEAD_NS		(IS_ENABLED(CONFIG_KASAN) ? 5000 : 400)
#define POWER_UP_NS	(1500 * NSEC_PER_USEC)

bool sim_gen8;
module_param_named(gen8, sim_gen8, bool, 0644);
MODULE_PARM_DESC(gen8, "A gen8: its counter never restarts, and a thread reports retirement");
static unsigned int khz = 19200;
module_param(khz, uint, 0644);
static int drift_ppb;
module_param(drift_ppb, int, 0644);
static int ramp_ppb_per_s;
module_param(ramp_ppb_per_s, int, 0644);
static unsigned long first_ticks = 28800;
module_param(first_ticks, ulong, 0644);
static bool narrow;
module_param(narrow, bool, 0644);
MODULE_PARM_DESC(narrow, "The counter has 32 bits");
static char on_sleep[8] = "restart";
module_param_string(on_sleep, on_sleep, sizeof(on_sleep), 0644);
MODULE_PARM_DESC(on_sleep, "restart, ahead, pause or run");
static int reseed_ns;
module_param(reseed_ns, int, 0644);
MODULE_PARM_DESC(reseed_ns, "The error with which a gen8's counter is seeded after a suspend");
static unsigned int hda_cpu_hz;
module_param(hda_cpu_hz, uint, 0444);
MODULE_PARM_DESC(hda_cpu_hz, "Use the intel-hda's counter; the CPU's, as the device tree has it");

static void __iomem *hda;
static u64 origin_ns;
static u64 offset_ticks;
static u32 life;

u64 sim_counter_ticks_in(u64 ns)
{
	return ns * (hda ? HDA_KHZ : khz) / NSEC_PER_MSEC;
}

/* QEMU drives both counters from one clock, from 0. The kernel may be misled about the CPU's. */
static u64 hda_at(u64 ns)
{
	u32 true_hz = arch_timer_get_cntfrq();
	struct sim_instant now;
	s64 ahead_ns;

	now = sim_now();
	ahead_ns = (s64)(ns - now.raw) * hda_cpu_hz / true_hz;
	return (u32)sim_counter_ticks_in(now.cycles * (NSEC_PER_SEC / true_hz) + ahead_ns);
}

static u64 oscillations(u64 ns)
{
	s64 age_ns = ns - origin_ns, age_ms = age_ns / NSEC_PER_MSEC;
	u64 ps = age_ns * 1000 + age_ns * drift_ppb / 1000000 +
		 ramp_ppb_per_s * age_ms * age_ms / 2000;

	return ps / NSEC_PER_SEC * khz + ps % NSEC_PER_SEC * khz / NSEC_PER_SEC;
}

u64 sim_counter_at(u64 ns)
{
	u64 ticks;

	if (hda)
		return hda_at(ns);
	ticks = oscillations(ns) + offset_ticks;
	return narrow ? (u32)ticks : ticks;
}

u32 sim_counter_life(void)
{
	return life;
}

void sim_counter_step(s64 ticks)
{
	if (hda)
		return;
	offset_ticks += ticks;
	life++;
}

static void set_counter(u64 ticks)
{
	sim_counter_step(ticks - (oscillations(ktime_get_raw_ns()) + offset_ticks));
}

void sim_counter_reset(void)
{
	if (!sim_gen8)
		set_counter(sim_counter_ticks_in(POWER_UP_NS));
}

void sim_counter_wake(u64 asleep_ns)
{
	if (!life) {
		origin_ns = ktime_get_raw_ns();
		set_counter(first_ticks);
	} else if (sim_gen8 || sysfs_streq(on_sleep, "run")) {
		return;
	} else if (sysfs_streq(on_sleep, "pause")) {
		sim_counter_step(-sim_counter_ticks_in(asleep_ns));
	} else if (sysfs_streq(on_sleep, "ahead")) {
		/* A restart that lands past the last value, yet short of the prediction */
		sim_counter_step(-sim_counter_ticks_in(asleep_ns / 3));
	} else {
		sim_counter_reset();
	}
}

void sim_counter_suspended(u64 ns)
{
	if (sim_gen8)
		sim_counter_step(sim_counter_ticks_in(ns + reseed_ns));
}

static u64 sample_hda(struct sim_event *event, u32 delay_ns, bool fire)
{
	u64 before_ns = ktime_get_raw_ns(), after_ns;

	event->ticks = readl(hda + HDA_COUNTER);
	after_ns = ktime_get_raw_ns();
	ndelay(delay_ns);
	if (fire)
		sim_fire(event);
	WARN_ONCE((s32)(event->ticks - hda_at(before_ns)) < -1 ||
		  (s32)(event->ticks - hda_at(after_ns)) > 1, "the truth is not the live counter");
	return before_ns;
}

u64 sim_counter_sample(struct sim_event *event, u32 delay_ns, s64 error_ticks, bool fire)
{
	u32 cycle_ns = NSEC_PER_SEC / arch_timer_get_cntfrq();
	u64 cycles = DIV_ROUND_UP(LEAD_NS + delay_ns, cycle_ns), read_ns;
	struct sim_instant now;

	if (hda) {
		readb(hda + HDA_OPEN_MARK);
		read_ns = sample_hda(event, delay_ns, fire);
		readb(hda + HDA_CLOSE_MARK);
		return read_ns;
	}

	now = sim_now();
	read_ns = now.raw + cycles * cycle_ns - delay_ns;
	event->ticks = sim_counter_at(read_ns) + error_ticks;
	if (fire)
		sim_fire_at_cycle(event, now.cycles + cycles);
	else
		ndelay(LEAD_NS + delay_ns);
	return read_ns;
}

int sim_counter_init(void)
{
	struct pci_dev *device;

	if (!hda_cpu_hz)
		return 0;
	device = pci_get_device(PCI_VENDOR_ID_INTEL, 0x2668, NULL);
	if (device && !pci_enable_device(device))
		hda = pci_iomap(device, 0, 0);
	pci_dev_put(device);
	return hda ? 0 : -ENODEV;
}

void sim_counter_exit(void)
{
	if (hda)
		iounmap(hda);
}
