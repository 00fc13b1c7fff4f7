// SPDX-License-Identifier: GPL-2.0
#include "world.h"

#define ACTIVE		0x02
#define SLUMBER		0x80
#define DEEP_BATCHES	200

enum mishap { NONE, FAULT, TORN, WILD, STEP, ZERO, STALE, VANISH, LOSE_SYNC, LOSE_SUBMIT, MISHAPS };

struct maker {
	struct world *world;
	const struct device *device;
	struct dice *dice;
	struct cores cores;
	int number;		/* of the next batch */
	double now_ns;
	double read_ns;		/* when the counter was last read */
	double delay_ns;	/* how late that was first stamped */
	bool misread;		/* and whether it was slightly wrong */
	int cold_left;		/* stamps until the CPU is warm */
	int late_in_a_row;	/* stamps later than the floor */
	double offset_ticks;
	bool asleep;
	double ring_free_ns[WORLD_RINGS];
	double retired_ns[WORLD_RINGS];
};

static u64 counter(const struct maker *maker, double ns)
{
	u64 ticks = oscillations(maker->device, ns) + maker->offset_ticks;

	return maker->device->narrow ? (u32)ticks : ticks;
}

static struct tsync_event *add(struct maker *maker, u32 type, double ns)
{
	struct tsync_event *event = &maker->world->events[maker->world->event_count++];

	*event = (struct tsync_event){
		.ns = ns,
		.type = type,
		.ctx = 1 + maker->number % WORLD_CONTEXTS,
		.timestamp = maker->world->first_timestamp + maker->number,
		.rb = maker->number % WORLD_RINGS,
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

static void sleep_for(struct maker *maker, double asleep_ns)
{
	const struct device *device = maker->device;
	double ticks = asleep_ns * device->hz / 1e9;

	wait_for_idle(maker);
	maker->now_ns += 80 * MS;
	if (device->power_events)
		add(maker, TSYNC_POWER, maker->now_ns)->power_state = SLUMBER;
	maker->now_ns += asleep_ns;
	maker->asleep = true;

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

/* Cut a delay down to what Documentation/clock.md assumes, and no further. */
static double allowed_delay(struct maker *maker, double delay_ns, double floor_ns, bool cold)
{
	if (maker->device->unruly)
		return delay_ns;
	if (cold) {
		maker->late_in_a_row = 0;
		return fmin(delay_ns, 80 * US);
	}
	if (delay_ns > floor_ns && ++maker->late_in_a_row < 4)
		return delay_ns;
	maker->late_in_a_row = 0;
	return fmin(delay_ns, floor_ns);
}

/* Read the counter, and let time pass until sync is stamped. Returns the delay from there. */
static double read_counter(struct maker *maker, bool traces_sync)
{
	double sync_ns, further_ns;
	bool cold;

	if (maker->now_ns - maker->read_ns > 51 * MS)
		maker->cold_left = uniform(maker->dice, 1, 5);
	cold = maker->cold_left;
	maker->cold_left -= cold;
	maker->read_ns = maker->now_ns;
	floor_at(&maker->cores, maker->now_ns);
	sync_ns = sync_delay(maker->dice, &maker->cores, cold);
	if (!cold && !one_in(maker->dice, 4))
		sync_ns += uniform(maker->dice, 0.8, 1) * maker->device->often_late_ns;
	further_ns = submitted_delay(maker->dice, &maker->cores);
	if (traces_sync)
		sync_ns = allowed_delay(maker, sync_ns, 15 * US, cold);
	else
		sync_ns = allowed_delay(maker, sync_ns + further_ns, 34 * US, cold) - further_ns;
	/* Far more than is assumed, but then KGSL's own stamp gives it away. */
	if (cold && maker->device->kgsl_time && sync_ns < 45 * US && one_in(maker->dice, 30))
		further_ns += uniform(maker->dice, 0, 200 * US);

	maker->delay_ns = sync_ns + (traces_sync ? 0 : further_ns);
	maker->now_ns += sync_ns;
	return further_ns;
}

static void note_delay(struct maker *maker, double delay_ns)
{
	maker->world->least_delay_ns = fmin(maker->world->least_delay_ns, delay_ns);
}

static void wake(struct maker *maker)
{
	if (maker->device->gmu_sync_events) {
		read_counter(maker, true);
		add(maker, TSYNC_GMU_SYNC, maker->now_ns)->sample.ticks =
			counter(maker, maker->read_ns);
	}
	maker->now_ns += uniform(maker->dice, 1 * MS, 8 * MS);
	if (maker->device->power_events)
		add(maker, TSYNC_POWER, maker->now_ns)->power_state = ACTIVE;
	maker->now_ns += log_uniform(maker->dice, 2 * US, 500 * US);
	maker->asleep = false;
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
	note_delay(maker, read_ns);
}

static double either_way(struct dice *dice, double size)
{
	return one_in(dice, 2) ? size : -size;
}

static void submit(struct maker *maker, enum mishap mishap)
{
	const struct device *device = maker->device;
	struct dice *dice = maker->dice;
	struct tsync_event *event;
	bool traces_sync =
		device->source != FROM_SUBMITTED && mishap != LOSE_SYNC && mishap != LOSE_SUBMIT;
	int late_in_a_row = maker->late_in_a_row;
	double further_ns = read_counter(maker, traces_sync);
	s64 wrong = mishap == WILD ? either_way(dice, exp(uniform(dice, 6, 25))) : 0;
	u64 ticks = counter(maker, maker->read_ns) + wrong, kgsl_us = maker->now_ns / US;

	if (mishap == TORN)
		ticks += WRAP;
	maker->misread = wrong && llabs(wrong) < device->hz * 1.2e-3;
	note_delay(maker, maker->delay_ns);
	/* A stamp that the clock cannot use, or takes for another kind, is no prompt one. */
	if (mishap == TORN || mishap == WILD || mishap == LOSE_SUBMIT || mishap == LOSE_SYNC) {
		maker->late_in_a_row = late_in_a_row + 1;
		maker->delay_ns = INFINITY;
	}
	if (traces_sync) {
		event = add(maker, TSYNC_SYNC, maker->now_ns);
		event->sample.ticks = ticks;
		if (device->source == FROM_DIRECT && mishap != TORN && mishap != WILD &&
		    !one_in(dice, 3))
			read_directly(maker, event);
	}

	maker->now_ns += further_ns;
	if (mishap != LOSE_SUBMIT) {
		event = add(maker, TSYNC_SUBMITTED, maker->now_ns);
		event->sample.ticks = ticks;
		event->sample.kgsl_ns = device->kgsl_time ? kgsl_us * US : 0;
	}
	maker->now_ns += log_uniform(dice, 1 * US, 50 * US);
}

static void queue(struct maker *maker)
{
	if (maker->device->queued_events)
		add(maker, TSYNC_QUEUED, maker->now_ns)->task.pid =
			100 + maker->number % WORLD_CONTEXTS;
	maker->now_ns += uniform(maker->dice, 5 * US, 50 * US);
	if (maker->device->ready_events)
		add(maker, TSYNC_READY, maker->now_ns);
	maker->now_ns += log_uniform(maker->dice, 100, 20 * US);
	if (maker->asleep)
		wake(maker);
}

static double retired_at(struct maker *maker, double end_ns)
{
	const struct device *device = maker->device;

	if (device->retiring == LATE)
		end_ns += device->late_ns;
	else if (device->retiring == COALESCED)
		end_ns = ceil(end_ns / device->late_ns) * device->late_ns;
	return end_ns + retire_delay(maker->dice);
}

/* By anything from a tick to a second, while @batch runs alone */
static void step_counter(struct maker *maker, struct true_batch *batch)
{
	double before_ticks = maker->offset_ticks;

	maker->offset_ticks += either_way(maker->dice, exp(uniform(maker->dice, 0, 17)));
	if (oscillations(maker->device, batch->end_ns) + maker->offset_ticks < 100)
		restart_counter(maker);
	batch->step_ns = (maker->offset_ticks - before_ticks) * 1e9 / maker->device->hz;
	wait_for_idle(maker);
}

static void run_batch(struct maker *maker, double duration_ns, enum mishap mishap)
{
	struct true_batch *batch = &maker->world->batches[maker->number];
	double skew_ns = maker->device->skew_ns;
	int ring = maker->number % WORLD_RINGS;
	struct tsync_event *event;
	u64 start;

	if (mishap == FAULT || mishap == STEP)
		wait_for_idle(maker);
	queue(maker);
	submit(maker, mishap);
	if (mishap == FAULT) {
		maker->now_ns += uniform(maker->dice, 2 * MS, 100 * MS);
		restart_counter(maker);
		submit(maker, NONE);
	}

	/* The software dispatcher's GPU can start before the submitted event. */
	*batch = (struct true_batch){
		.submit_ns = maker->read_ns,
		.start_ns = fmax(maker->read_ns + log_uniform(maker->dice, 1 * US, 300 * US),
				 maker->ring_free_ns[ring]),
		.delay_ns = maker->delay_ns,
		.misread = maker->misread,
	};
	batch->end_ns = fmax(batch->start_ns + duration_ns, maker->now_ns);
	maker->ring_free_ns[ring] = batch->end_ns;
	maker->retired_ns[ring] =
		fmax(retired_at(maker, batch->end_ns), maker->retired_ns[ring] + 9);

	start = counter(maker, batch->start_ns + skew_ns - (mishap == STALE) * SECOND);
	if (mishap == STEP)
		step_counter(maker, batch);
	if (mishap == VANISH)
		return;
	batch->retired_ns = maker->retired_ns[ring];
	event = add(maker, TSYNC_RETIRED, batch->retired_ns);
	event->retired.start = mishap == ZERO ? 0 : start;
	event->retired.end = counter(maker, batch->end_ns + skew_ns);
}

/* @count batches of up to @longest_ns each, up to @apart_ns apart */
static void run_batches(struct maker *maker, int count, double longest_ns, double apart_ns)
{
	const struct device *device = maker->device;

	for (; count-- && maker->number < WORLD_BATCHES; maker->number++) {
		enum mishap mishap =
			uniform(maker->dice, FAULT, device->hides_submits ? MISHAPS : LOSE_SUBMIT);

		run_batch(maker, uniform(maker->dice, 0.01, 1) * longest_ns,
			  one_in(maker->dice, device->mishap_odds) ? mishap : NONE);
		maker->now_ns += uniform(maker->dice, 0, apart_ns);
	}
}

static void run_frames(struct maker *maker)
{
	const struct device *device = maker->device;
	double sleep_ns = maker->now_ns + uniform(maker->dice, 1, 5) / 3 * device->awake_ns;

	while (maker->now_ns < sleep_ns && maker->number < WORLD_BATCHES) {
		double share_ns = device->frame_ns / device->per_frame, began_ns = maker->now_ns;

		run_batches(maker, device->per_frame, 0.9 * share_ns, 0.5 * share_ns);
		maker->now_ns = fmax(maker->now_ns, began_ns + device->frame_ns);
	}
}

static void run_wake(struct maker *maker)
{
	struct dice *dice = maker->dice;

	if (maker->device->load == FRAMES)
		run_frames(maker);
	else if (maker->device->load == SPARSE)
		run_batches(maker, uniform(dice, 1, 4), 4 * MS, 2 * MS);
	else if (maker->device->load == COMPUTE)
		run_batches(maker, 1, one_in(dice, 2) ? 2 * SECOND : 9 * SECOND, 0);
	else
		run_batches(maker, DEEP_BATCHES, 6 * MS, 0);
}

static int by_time(const void *a, const void *b)
{
	const struct tsync_event *first = a, *second = b;

	return (first->ns > second->ns) - (first->ns < second->ns);
}

void make_world(struct world *world, const struct device *device, struct dice *dice)
{
	struct maker maker = { world, device, dice, device->cores, .now_ns = 2 * SECOND };

	world->event_count = 0;
	world->first_timestamp = -(u32)uniform(dice, WORLD_CONTEXTS, 2 * WORLD_BATCHES);
	world->least_delay_ns = INFINITY;
	maker.offset_ticks = device->first_ticks - oscillations(device, maker.now_ns);
	maker.asleep = one_in(dice, 2);
	for (run_wake(&maker); maker.number < WORLD_BATCHES; run_wake(&maker))
		sleep_for(&maker, one_in(dice, 100) ? uniform(dice, 100, 5 * 3600) * SECOND :
						      uniform(dice, 5 * MS, 2 * SECOND));

	qsort(world->events, world->event_count, sizeof(*world->events), by_time);
	for (struct tsync_event *event = world->events; event < world->events + world->event_count;
	     event++)
		event->ns = round(event->ns / device->rounding_ns) * device->rounding_ns;
}
