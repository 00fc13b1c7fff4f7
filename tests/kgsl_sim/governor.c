// SPDX-License-Identifier: GPL-2.0
/*
 * The GPU's frequency, the cap on it, and the statistics that KGSL's governor polls.
 * Nothing here decides anything: a test sets the parameters gpu_mhz and cap_mhz.
 * Each wake and reset goes back to default_mhz, and fires no kgsl_pwrlevel.
 */
#include <linux/device.h>

#include "kgsl_trace.h"
#include "sim.h"

#if !SIM_HARDWARE_SCHEDULER
#define CREATE_TRACE_POINTS
#include "power_trace.h"
#endif

#define POLL_NS		(10 * NSEC_PER_MSEC)
#define LEVEL_HZ(level) (level_mhz[level] * 1000000)

/* Level 0 is the fastest. */
static const u32 level_mhz[] = { SIM_TOP_MHZ, 640, 599, 545, 492, 456, 421, 350, 285 };

static bool governor;
module_param(governor, bool, 0644);
MODULE_PARM_DESC(governor, "Fire kgsl_pwrstats and kgsl_buslevel");

/* Guards all below */
static DEFINE_MUTEX(governor_lock);
static u32 default_level, wanted_level, cap_level, qos_level, level;
static bool powered;
static u64 polled_ns;
static struct sim_totals polled;

static void announce_frequency(u32 mhz)
{
#if SIM_HARDWARE_SCHEDULER
	if (sim_gen8) {
		trace_kgsl_gpu_frequency(mhz * 1000, 0);
		return;
	}
#endif
	trace_gpu_frequency(mhz * 1000, 0);
}

/* The bus follows the core: its levels count up from 1, and 0 is off. */
static void vote_for_bus(void)
{
	if (governor)
		trace_kgsl_buslevel(&sim_kgsl_device, level,
				    powered ? ARRAY_SIZE(level_mhz) - level : 0);
}

static u32 lowest_cap(void)
{
	return max(READ_ONCE(cap_level), READ_ONCE(qos_level));
}

static void apply_level(void)
{
	u32 previous = level;

	WRITE_ONCE(level, max(wanted_level, lowest_cap()));
	if (level == previous)
		return;
	if (powered) {
		vote_for_bus();
		sim_gpu_set_clock(level_mhz[level]);
	}
	trace_kgsl_pwrlevel(&sim_kgsl_device, level, LEVEL_HZ(level), previous,
			    LEVEL_HZ(previous));
	announce_frequency(level_mhz[level]);
}

/* Each limiter reports its own cap, whichever is the lower. */
static void announce_cap(u32 cap)
{
#if SIM_HARDWARE_SCHEDULER
	trace_kgsl_thermal_constraint(LEVEL_HZ(cap));
#else
	trace_kgsl_opp_notify(LEVEL_HZ(ARRAY_SIZE(level_mhz) - 1), LEVEL_HZ(cap));
#endif
}

/* Takes the fastest level that is no faster than the MHz in @text, or else the slowest. */
static int set_level(const char *text, const struct kernel_param *param)
{
	u32 *setting = param->arg, chosen = 0, mhz;
	int err = kstrtou32(text, 10, &mhz);

	if (err)
		return err;
	while (chosen < ARRAY_SIZE(level_mhz) - 1 && level_mhz[chosen] > mhz)
		chosen++;
	mutex_lock(&governor_lock);
	if (*setting != chosen) {
		WRITE_ONCE(*setting, chosen);
		if (setting == &cap_level || (setting == &qos_level && sim_gen8))
			announce_cap(chosen);
		apply_level();
	}
	mutex_unlock(&governor_lock);
	return 0;
}

static int get_level(char *text, const struct kernel_param *param)
{
	return sprintf(text, "%u\n", level_mhz[READ_ONCE(*(u32 *)param->arg)]);
}

static const struct kernel_param_ops level_ops = { .set = set_level, .get = get_level };
module_param_cb(gpu_mhz, &level_ops, &wanted_level, 0644);
MODULE_PARM_DESC(gpu_mhz, "The frequency that the governor wants");
module_param_cb(cap_mhz, &level_ops, &cap_level, 0644);
MODULE_PARM_DESC(cap_mhz, "The most that heat allows");
module_param_cb(qos_mhz, &level_ops, &qos_level, 0644);
MODULE_PARM_DESC(qos_mhz, "A second cap: PM QoS on gen8, and else one by sysfs, which has no event");
module_param_cb(default_mhz, &level_ops, &default_level, 0644);
MODULE_PARM_DESC(default_mhz, "The frequency after a wake or a reset");

void sim_governor_power(bool on)
{
	mutex_lock(&governor_lock);
	powered = on;
	if (on) {
		WRITE_ONCE(wanted_level, default_level);
		WRITE_ONCE(level, max(wanted_level, lowest_cap()));
	}
	sim_gpu_set_clock(on ? level_mhz[level] : 0);
	polled_ns = sim_gpu_totals(&polled);
	vote_for_bus();
	mutex_unlock(&governor_lock);
}

/* Only the software dispatcher's driver tells the frequency at a wake or a sleep. */
void sim_governor_announce(void)
{
	mutex_lock(&governor_lock);
	if (governor && !SIM_HARDWARE_SCHEDULER)
		announce_frequency(powered ? level_mhz[level] : 0);
	mutex_unlock(&governor_lock);
}

void sim_governor_poll(void)
{
	struct kgsl_power_stats stats;
	struct sim_totals totals;
	u64 now_ns;

	if (!governor)
		return;
	mutex_lock(&governor_lock);
	now_ns = sim_gpu_totals(&totals);
	if (now_ns - polled_ns >= POLL_NS) {
		stats.busy_time = (totals.busy_ns - polled.busy_ns) / NSEC_PER_USEC;
		stats.ram_time = (totals.bus_beats - polled.bus_beats) / SIM_PARTS;
		stats.ram_wait = (totals.bus_stalls - polled.bus_stalls) / SIM_PARTS;
		trace_kgsl_pwrstats(&sim_kgsl_device, (now_ns - polled_ns) / NSEC_PER_USEC, &stats,
				    1);
		polled = totals;
		polled_ns = now_ns;
	}
	mutex_unlock(&governor_lock);
}

static ssize_t gpuclk_show(struct device *device, struct device_attribute *attribute, char *text)
{
	return sprintf(text, "%u\n", LEVEL_HZ(READ_ONCE(level)));
}

static ssize_t max_gpuclk_show(struct device *device, struct device_attribute *attribute,
			       char *text)
{
	return sprintf(text, "%u\n", LEVEL_HZ(lowest_cap()));
}

static ssize_t thermal_pwrlevel_show(struct device *device, struct device_attribute *attribute,
				     char *text)
{
	return sprintf(text, "%u\n", READ_ONCE(cap_level));
}

static ssize_t gpu_available_frequencies_show(struct device *device,
					      struct device_attribute *attribute, char *text)
{
	int length = 0, i;

	for (i = 0; i < ARRAY_SIZE(level_mhz); i++)
		length += sprintf(text + length, "%u ", LEVEL_HZ(i));
	return length + sprintf(text + length, "\n");
}

static DEVICE_ATTR_RO(gpuclk);
static DEVICE_ATTR_RO(max_gpuclk);
static DEVICE_ATTR_RO(thermal_pwrlevel);
static DEVICE_ATTR_RO(gpu_available_frequencies);

static struct attribute *attributes[] = {
	&dev_attr_gpuclk.attr,
	&dev_attr_max_gpuclk.attr,
	&dev_attr_thermal_pwrlevel.attr,
	&dev_attr_gpu_available_frequencies.attr,
	NULL
};

const struct attribute_group sim_governor_files = { .attrs = attributes };
