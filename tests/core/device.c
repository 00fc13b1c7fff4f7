// SPDX-License-Identifier: GPL-2.0
#include "device.h"

/* Half of the time one of the extremes, which is where a bound fails */
static double harsh(struct dice *dice, double low, double high)
{
	return fmin(fmax(uniform(dice, 1.5 * low - 0.5 * high, 1.5 * high - 0.5 * low), low), high);
}

static void choose_counter(struct device *device, struct dice *dice, bool healthy, bool slewed)
{
	static const double other_hz[] = { 13e6, 24e6, 38.4e6 };
	double most_drift = slewed ? 22e-6 : 245e-6;

	device->hz = !healthy && one_in(dice, 5) ? other_hz[(int)uniform(dice, 0, 3)] : 19.2e6;
	device->drift = one_in(dice, 4) ? 0 : harsh(dice, -most_drift, most_drift);
	device->ramp_per_s = one_in(dice, 4) ? harsh(dice, -19e-9, 19e-9) : 0;
	device->narrow = one_in(dice, 5);
	device->first_ticks = one_in(dice, 2) ? WRAP - uniform(dice, 0, 2e7) :
						uniform(dice, 1, 3e14);
	device->skew_ns = harsh(dice, -2 * US, 2 * US);
	device->on_sleep = uniform(dice, 0, SLEEP_KINDS);
}

static void choose_load(struct device *device, struct dice *dice, bool healthy)
{
	static const double frame_hz[] = { 30, 60, 72, 90, 120 };

	device->load = healthy && one_in(dice, 2) ? uniform(dice, SPARSE, LOADS) : FRAMES;
	device->frame_ns = 1e9 / frame_hz[(int)uniform(dice, 0, 5)];
	device->per_frame = uniform(dice, 1, 5);
	device->awake_ns = one_in(dice, 2) ? 500 * MS : 20 * SECOND;
	device->retiring = healthy ? uniform(dice, 0, RETIRING_KINDS) : PROMPTLY;
	device->late_ns = harsh(dice, 6 * MS, 50 * MS);
}

static void choose_slews(struct device *device, struct dice *dice, bool slewed)
{
	for (struct slew *slew = device->slews; slew < device->slews + SLEWS; slew++) {
		double span_ns = log_uniform(dice, 0.3 * SECOND, 20 * SECOND);

		slew->rate = slewed ? harsh(dice, -500e-6, 500e-6) : 0;
		slew[1].from_ns = slew->from_ns + span_ns;
		slew[1].lost_ns = slew->lost_ns + slew->rate * span_ns;
	}
}

struct device random_device(struct dice *dice, bool healthy, bool traced)
{
	struct device device = { .mishap_odds = healthy ? 0 : 100 };
	bool slewed = traced && one_in(dice, 2), bare;

	choose_counter(&device, dice, healthy, slewed);
	choose_load(&device, dice, healthy);
	choose_slews(&device, dice, slewed);

	device.cores.fast_ns = one_in(dice, 4) ? 10 * US : log_uniform(dice, 100, 10 * US);
	device.cores.slow_ns = one_in(dice, 2) ? device.cores.fast_ns : 10 * US;
	device.cores.cold_ns = one_in(dice, 2) ? 0 : harsh(dice, 30 * US, 70 * US);
	device.often_late_ns = healthy && one_in(dice, 8) ? 30 * US : 0;
	device.cores.stall_odds = 1000;
	device.cores.dice = dice_from(uniform(dice, 0, 1e9));

	device.source = uniform(dice, 0, traced ? FROM_DIRECT : SOURCES);
	bare = device.source == FROM_SUBMITTED && one_in(dice, 2);
	device.queued_events = !bare;
	device.ready_events = !bare && one_in(dice, 2);
	device.power_events = !bare && !one_in(dice, 3);
	device.gmu_sync_events = device.source != FROM_SUBMITTED && one_in(dice, 2);
	device.kgsl_time = traced && !slewed && one_in(dice, 2);
	device.rounding_ns = traced && one_in(dice, 2) ? US : 1;
	return device;
}

static double lost_to_slew_ns(const struct device *device, double ns)
{
	const struct slew *slew = device->slews, *end = slew + SLEWS;
	double laps = floor(ns / end->from_ns);

	ns -= laps * end->from_ns;
	while (slew + 1 < end && slew[1].from_ns <= ns)
		slew++;
	return laps * end->lost_ns + slew->lost_ns + slew->rate * (ns - slew->from_ns);
}

double oscillations(const struct device *device, double ns)
{
	double seconds = (ns + lost_to_slew_ns(device, ns)) / 1e9;
	double ramp_seconds = fmin(seconds, 200);

	return device->hz * (seconds * (1 + device->drift) +
			     device->ramp_per_s * ramp_seconds * (seconds - ramp_seconds / 2));
}
