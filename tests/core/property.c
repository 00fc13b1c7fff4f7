// SPDX-License-Identifier: GPL-2.0
/*
 * Drives the core through random worlds and prints totals as NAME=NUMBER. What
 * must hold for every single batch is checked here, and ends the program.
 */
#include "core/core.h"
#include "core/gap.h"
#include "world.h"

#define MODULE_HOLD_NS	(16 * MS)

static long long seed = 1, worlds = 10, healthy, look_ahead, gap_odds, verbose;
static const struct setting settings[] = {
	{ "seed", &seed }, { "worlds", &worlds }, { "healthy", &healthy },
	{ "look_ahead", &look_ahead }, { "gap_odds", &gap_odds }, { "verbose", &verbose }, {}
};

static long long batches, timed, doubtful, violations, misplaced, condemned, lost, direct_timed;
static long long unflagged_steps, steps;

struct run {
	struct world world;
	struct device device;
	bool seen[WORLD_BATCHES];
	struct adreno_tsync_batch last_on_ring[WORLD_RINGS];
	long long records;
	long long lost;
};

#define REQUIRE(condition, batch) do { \
	if (!(condition)) \
		errx(1, "seed %lld, timestamp %u, quality %#x: %s", seed, (batch)->timestamp, \
		     (batch)->quality, #condition); \
} while (0)

static void check_times(struct run *run, const struct adreno_tsync_batch *batch,
			const struct true_batch *truth)
{
	struct adreno_tsync_batch *last = &run->last_on_ring[batch->rb];
	double error_ns = fmax(fabs(batch->start_ns - truth->start_ns),
			       fabs(batch->end_ns - truth->end_ns));
	bool sure = !(batch->quality & ADRENO_TSYNC_Q_DOUBTFUL);

	REQUIRE(truth->retires && batch->error_ns, batch);
	REQUIRE(batch->submit_ns <= batch->start_ns && batch->start_ns <= batch->end_ns, batch);
	if (last->epoch == batch->epoch && (s32)(batch->start_ticks - last->end_ticks) >= 0 &&
	    batch->start_ns - last->end_ns + SECOND < 2 * SECOND)
		REQUIRE(batch->start_ns >= last->end_ns, batch);
	*last = *batch;

	timed++;
	direct_timed += run->device.source == FROM_DIRECT;
	violations += error_ns > batch->error_ns;
	misplaced += sure && error_ns > 100 * US;
	if (verbose && error_ns > batch->error_ns)
		printf("# seed %lld batch %u source %d sleep %d hz %g: off by %.0f, bound %u, quality %#x%s\n",
		       seed, batch->timestamp - run->world.first_timestamp, run->device.source,
		       run->device.on_sleep, run->device.hz, error_ns, batch->error_ns,
		       batch->quality, truth->spans_step ? " step" : truth->bad_ticks ? " bad" : "");
}

static void on_batch(void *data, const struct adreno_tsync_batch *batch)
{
	struct run *run = data;
	u32 number = batch->timestamp - run->world.first_timestamp;
	const struct true_batch *truth = &run->world.batches[number];

	REQUIRE(number < WORLD_BATCHES && !run->seen[number], batch);
	REQUIRE(truth->retires == !(batch->quality & ADRENO_TSYNC_Q_NEVER_RETIRED), batch);
	REQUIRE(batch->pid == 100 + (int)number % WORLD_CONTEXTS || (gap_odds && !batch->pid),
		batch);
	REQUIRE(!batch->start_ns == !!(batch->quality & ADRENO_TSYNC_Q_NO_GPU_TIME), batch);
	run->seen[number] = true;
	run->records++;
	doubtful += !!(batch->quality & ADRENO_TSYNC_Q_DOUBTFUL);
	steps += truth->spans_step;
	unflagged_steps += (truth->spans_step || truth->bad_ticks) &&
			   !(batch->quality & ADRENO_TSYNC_Q_DOUBTFUL);
	if (batch->start_ns)
		check_times(run, batch, truth);
}

static void on_clock(void *data, const struct adreno_tsync_clock *clock)
{
	(void)data;
	if (clock->state != ADRENO_TSYNC_STATE_UNRELIABLE)
		return;
	condemned++;
	if (verbose)
		printf("# seed %lld: unreliable for reason %u at %llu\n", seed, clock->reason,
		       clock->sample_ns);
}

static void on_lost(void *data, const struct adreno_tsync_lost *report)
{
	((struct run *)data)->lost += report->batches;
}

/* Drop a run of events, as a full queue would. Returns how many. */
static size_t drop(struct tsync_core *core, const struct tsync_event *events, size_t count)
{
	static struct tsync_gap gap;

	memset(&gap, 0, sizeof(gap));
	for (size_t i = 0; i < count; i++)
		tsync_gap_add(&gap, &events[i]);
	tsync_core_lost(core, &(struct adreno_tsync_lost){ .to_ns = gap.to_ns }, &gap);
	return count;
}

static void feed(struct run *run, struct dice *dice)
{
	const struct tsync_config config = {
		.nominal_hz = TSYNC_DEFAULT_HZ, .max_batches = 1024, .max_held = 1024,
		.hold_ns = look_ahead ? SECOND : MODULE_HOLD_NS, .always_hold = look_ahead,
	};
	const struct tsync_sink sink = {
		.batch = on_batch, .clock = on_clock, .lost = on_lost, .data = run,
	};
	struct tsync_core *core =
		tsync_core_init(calloc(1, tsync_core_size(&config)), &config, &sink);
	const struct world *world = &run->world;

	for (size_t i = 0; i < world->event_count;) {
		tsync_core_advance(core, world->events[i].ns);
		if (one_in(dice, gap_odds))
			i += drop(core, &world->events[i],
				  fmin(exp(uniform(dice, 0, 7)), world->event_count - i));
		else
			tsync_core_event(core, &world->events[i++]);
	}
	tsync_core_flush(core);
	free(core);
}

int main(int argc, char **argv)
{
	static struct run run;

	parse_settings(argv + !!argc, settings);
	for (; worlds--; seed++) {
		struct dice dice = dice_from(seed);

		memset(&run, 0, sizeof(run));
		run.device = random_device(&dice, healthy);
		run.device.hides_submits = !gap_odds;
		make_world(&run.world, &run.device, &dice);
		feed(&run, &dice);
		if (run.records + run.lost != WORLD_BATCHES)
			errx(1, "seed %lld: %lld records and %lld lost", seed, run.records, run.lost);
		batches += run.records;
		lost += run.lost;
	}
	printf("batches=%lld timed=%lld direct_timed=%lld doubtful=%lld violations=%lld\n", batches,
	       timed, direct_timed, doubtful, violations);
	printf("misplaced=%lld condemned=%lld lost=%lld steps=%lld unflagged_steps=%lld\n", misplaced,
	       condemned, lost, steps, unflagged_steps);
	return 0;
}
