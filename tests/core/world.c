// SPDX-License-Identifier: GPL-2.0
#include "world.h"

#define STALL_ODDS	1000
#define SLUMBER		0x80
#define WRAP		4294967296.0

enum mishap { NONE, FAULT, TORN, WILD, STEP, ZERO, STALE, VANISH, LOSE_SYNC, LOSE_SUBMIT, MISHAPS };

struct maker {
	struct world *world;
	const struct device *device;
	struct dice *dice;
	double now_ns;
	double offset_ticks;
	double ring_free_ns[WORLD_RINGS];
	double retired_ns[WORLD_RINGS];
};

struct device random_device(struct dice *dice, bool healthy)
{
	static const double other_hz[] = { 13e6, 24e6, 38.4e6 }, frame_hz[] = { 30, 72, 90, 120 };
	struct device device = {};

	device.hz = !healthy && one_in(dice, 5) ? other_hz[(int)uniform(dice, 0, 3)] : 19.2e6;
	device.drift = one_in(dice, 4) ? 0 : uniform(dice, -200e-6, 200e-6);
	device.ramp_per_s = one_in(dice, 4) ? uniform(dice, -10e-9, 10e-9) : 0;
	device.narrow = one_in(dice, 5);
	device.first_ticks = one_in(dice, 2) ? WRAP - uniform(dice, 0, 2e7) :
					       uniform(dice, 1, 3e14);
	device.floor_ns = uniform(dice, 50, 150);
	device.frame_ns = 1e9 / frame_hz[(int)uniform(dice, healthy, 4)];
	device.awake_ns = one_in(dice, 2) ? 300 * MS : 20 * SECOND;
	device.source = uniform(dice, 0, SOURCES);
	device.on_sleep = uniform(dice, 0, SLEEP_KINDS);
	device.power_events = !one_in(dice, 3);
	device.mishap_odds = healthy ? 0 : 100;
	return device;
}

static double oscillations(const struct device *device, double ns)
{
	double seconds = ns / 1e9, ramp_seconds = fmin(seconds, 200);

	return device->hz * (seconds * (1 + device->drift) +
			     device->ramp_per_s * ramp_seconds * (seconds - ramp_seconds / 2));
}

static u64 counter(const struct maker *maker, double ns)
{
	u64 ticks = oscillations(maker->device, ns) + maker->offset_ticks;

	return maker->device->narrow ? (u32)ticks : ticks;
}

static struct tsync_event *add(struct maker *maker, u32 type, int number, double ns)
{
	struct tsync_event *event = &maker->world->events[maker->world->event_count++];

	*event = (struct tsync_event){
		.ns = ns,
		.type = type,
		.ctx = 1 + number % WORLD_CONTEXTS,
		.timestamp = maker->world->first_timestamp + number,
		.rb = number % WORLD_RINGS,
	};
	return event;
}

static void wait_for_idle(struct maker *maker)
{
	for (int ring = 0; ring < WORLD_RINGS; ring++)
		maker->now_ns = fmax(maker->now_ns, maker->retired_ns[ring] + US);
}

static void restart_counter(struct maker *maker)
{
	maker->offset_ticks = uniform(maker->dice, 1e4, 1e5) -
			      oscillations(maker->device, maker->now_ns);
}

static void sleep_and_wake(struct maker *maker)
{
	const struct device *device = maker->device;
	double asleep_ns = one_in(maker->dice, 50) ? uniform(maker->dice, 100, 5 * 3600) * SECOND :
						     uniform(maker->dice, 5 * MS, 2 * SECOND);
	double ticks = asleep_ns * device->hz / 1e9;

	wait_for_idle(maker);
	maker->now_ns += 80 * MS;
	if (device->power_events)
		add(maker, TSYNC_POWER, 0, maker->now_ns)->power_state = SLUMBER;
	maker->now_ns += asleep_ns;

	if (device->on_sleep == RESTARTS)
		restart_counter(maker);
	else if (device->on_sleep == LANDS_AHEAD)
		maker->offset_ticks -= ticks * uniform(maker->dice, 0, 1);
	else if (device->on_sleep == PAUSES)
		maker->offset_ticks -= ticks;
	else if (device->on_sleep == IS_RESEEDED)	/* after a suspend, or just a little off */
		maker->offset_ticks += uniform(maker->dice, -100, 100) +
				       (one_in(maker->dice, 2) ? uniform(maker->dice, 0, 1e11) : 0);
}

/* A read takes 200 to 1000 ns and latches anywhere within that. */
static void read_directly(struct maker *maker, struct tsync_event *sync)
{
	double before_ns = sync->ns + 100, read_ns = uniform(maker->dice, 200, 1000);

	sync->sample.sync_ticks = sync->sample.ticks;
	sync->sample.ticks = counter(maker, before_ns + uniform(maker->dice, 0, read_ns));
	sync->sample.before_ns = before_ns;
	sync->ns = before_ns + read_ns + 1;
	maker->now_ns = sync->ns;
}

static void submit(struct maker *maker, int number, enum mishap mishap)
{
	const struct device *device = maker->device;
	u64 ticks = counter(maker, maker->now_ns);
	struct tsync_event *event;

	if (mishap == TORN)
		ticks += WRAP;
	if (mishap == WILD)
		ticks +=
			(s64)(exp(uniform(maker->dice, 6, 25)) * (one_in(maker->dice, 2) ? 1 : -1));
	maker->now_ns += sync_delay(maker->dice, device->floor_ns, STALL_ODDS);
	if (device->source != FROM_SUBMITTED && mishap != LOSE_SYNC && mishap != LOSE_SUBMIT) {
		event = add(maker, TSYNC_SYNC, number, maker->now_ns);
		event->sample.ticks = ticks;
		if (device->source == FROM_DIRECT && mishap != TORN && mishap != WILD &&
		    !one_in(maker->dice, 3))
			read_directly(maker, event);
	}
	maker->now_ns += uniform(maker->dice, 3 * US, 4 * US);
	if (mishap != LOSE_SUBMIT)
		add(maker, TSYNC_SUBMITTED, number, maker->now_ns)->sample.ticks = ticks;
}

static void run_batch(struct maker *maker, int number, enum mishap mishap)
{
	struct true_batch *batch = &maker->world->batches[number];
	int ring = number % WORLD_RINGS;
	struct dice *dice = maker->dice;
	struct tsync_event *event;
	u64 start;

	if (mishap == FAULT || mishap == STEP)
		wait_for_idle(maker);
	add(maker, TSYNC_QUEUED, number, maker->now_ns)->task.pid = 100 + number % WORLD_CONTEXTS;
	maker->now_ns += uniform(dice, 5 * US, 50 * US);
	submit(maker, number, mishap);
	if (mishap == FAULT) {
		maker->now_ns += uniform(dice, 2 * MS, 100 * MS);
		restart_counter(maker);
		submit(maker, number, NONE);
	}

	*batch = (struct true_batch){
		.start_ns = fmax(maker->now_ns + uniform(dice, 6 * US, 300 * US),
				 maker->ring_free_ns[ring]),
		.retires = mishap != VANISH,
		.spans_step = mishap == STEP,
		.bad_ticks = mishap == ZERO || mishap == STALE,
	};
	batch->end_ns = batch->start_ns + uniform(dice, 0.0001, 0.6) * maker->device->frame_ns;
	maker->ring_free_ns[ring] = batch->end_ns;
	maker->retired_ns[ring] =
		fmax(batch->end_ns + retire_delay(dice), maker->retired_ns[ring] + 9);

	start = mishap == ZERO ? 0 : counter(maker, batch->start_ns - (mishap == STALE) * SECOND);
	if (mishap == STEP) {
		maker->offset_ticks += exp(uniform(dice, 11, 17)) * (one_in(dice, 2) ? 1 : -1);
		if (oscillations(maker->device, batch->end_ns) + maker->offset_ticks < 1)
			restart_counter(maker);
		wait_for_idle(maker);
	}
	if (!batch->retires)
		return;
	event = add(maker, TSYNC_RETIRED, number, maker->retired_ns[ring]);
	event->retired.start = start;
	event->retired.end = counter(maker, batch->end_ns);
}

static int by_time(const void *a, const void *b)
{
	const struct tsync_event *first = a, *second = b;

	return (first->ns > second->ns) - (first->ns < second->ns);
}

void make_world(struct world *world, const struct device *device, struct dice *dice)
{
	struct maker maker = { world, device, dice, .now_ns = 2 * SECOND };
	double sleep_ns = maker.now_ns + device->awake_ns;

	world->event_count = 0;
	world->first_timestamp = -(u32)uniform(dice, 1, 2 * WORLD_BATCHES);
	maker.offset_ticks = device->first_ticks - oscillations(device, maker.now_ns);
	for (int number = 0; number < WORLD_BATCHES; number++) {
		enum mishap mishap =
			uniform(dice, FAULT, device->hides_submits ? MISHAPS : LOSE_SUBMIT);

		run_batch(&maker, number, one_in(dice, device->mishap_odds) ? mishap : NONE);
		maker.now_ns += uniform(dice, 0, 0.5) * device->frame_ns;
		if (maker.now_ns > sleep_ns) {
			sleep_and_wake(&maker);
			sleep_ns = maker.now_ns + uniform(dice, 1, 5) / 3 * device->awake_ns;
		}
	}
	qsort(world->events, world->event_count, sizeof(*world->events), by_time);
}
