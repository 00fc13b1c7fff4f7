// SPDX-License-Identifier: GPL-2.0
/*
 * Drives the core through random worlds, and prints a line of NAME=NUMBER for each.
 * What must hold for every single batch, other than its bound, ends the program.
 */
#include "core/core.h"
#include "core/hole.h"
#include "corners.h"
#include "world.h"

#define MODULE_HOLD_NS	(16 * MS)

/* With traced=1 the core is set up as in the tool, and otherwise as in the module. */
static long long seed = 1, worlds = 10, healthy, traced, unruly, hole_odds, corners, verbose;
/* A floor for all cores, and one for the slower ones, in place of the random ones */
static long long floor_ns, slow_floor_ns;
static const struct setting settings[] = {
	{ "seed", &seed }, { "worlds", &worlds }, { "healthy", &healthy },
	{ "traced", &traced }, { "unruly", &unruly }, { "hole_odds", &hole_odds },
	{ "corners", &corners }, { "verbose", &verbose }, { "floor_ns", &floor_ns },
	{ "slow_floor_ns", &slow_floor_ns }, {}
};

/**
 * struct run - one world, and what the core made of it
 * @world: the truth
 * @device: and its properties
 * @seen: which batches have had their record
 * @last_on_ring: the latest with a time
 * @bounds_ns: of the @timed batches
 * @records: batches that had one
 * @lost: batches reported lost
 * @timed: batches with a time
 * @unlocked: those of them that are flagged, but were in flight for under a second
 * @steps: batches that the counter stepped in
 * @violations: batches outside their bound, other than @blind ones
 * @blind: those that the manual says can be
 * @condemned: clock records that say "unreliable"
 * @bracket_ns: the last that a clock record gave
 * @assumed: whether the last said that the floor is assumed
 */
struct run {
	struct world world;
	struct device device;
	bool seen[WORLD_BATCHES];
	struct adreno_tsync_batch last_on_ring[WORLD_RINGS];
	u32 bounds_ns[WORLD_BATCHES];
	long long records;
	long long lost;
	long long timed;
	long long unlocked;
	long long steps;
	long long violations;
	long long blind;
	long long condemned;
	u32 bracket_ns;
	u32 assumed;
};

#define REQUIRE(condition, batch) do { \
	if (!(condition)) \
		errx(1, "seed %lld, timestamp %u, quality %#x: %s", seed, (batch)->timestamp, \
		     (batch)->quality, #condition); \
} while (0)

/* The cases that Documentation/clock.md lists as unseen, judged by the truth alone */
static bool in_blind_zone(const struct run *run, const struct true_batch *truth, u32 bound_ns)
{
	const struct true_batch *first = run->world.batches, *end = first + WORLD_BATCHES;
	const struct true_batch *next = truth + 1;
	double wait_ns = (traced ? 50 * MS : MODULE_HOLD_NS) - 200 * US;
	double step_ns = truth->step_ns;
	bool hidden = false;

	for (const struct true_batch *near = truth - first > 16 ? truth - 16 : first;
	     near < end && near < truth + 16; near++)
		if (near->misread)
			return true;
	/* A step just before it counts too, as the samples around that are kept as one. */
	for (const struct true_batch *past = truth; !step_ns && past > first &&
	     truth->submit_ns < past[-1].submit_ns + 4 * MS; past--)
		step_ns = past[-1].step_ns;
	if (!step_ns || fabs(step_ns) > MS)
		return false;
	/* Samples under 4 ms apart are kept as one. */
	for (; next < end; next++) {
		hidden |= next->delay_ns > (step_ns > 0 ? 15 * US : SECOND);
		if (next->submit_ns >= truth->end_ns + 4 * MS)
			break;
	}
	if (next < end && next->submit_ns < truth->retired_ns + wait_ns &&
	    next->submit_ns < next[-1].submit_ns + 50 * MS && !hole_odds)
		return hidden;
	return step_ns < truth->retired_ns - truth->end_ns + bound_ns;
}

static void check_times(struct run *run, const struct adreno_tsync_batch *batch,
			const struct true_batch *truth)
{
	struct adreno_tsync_batch *last = &run->last_on_ring[batch->rb];
	double error_ns = fmax(fabs(batch->start_ns - truth->start_ns),
			       fabs(batch->end_ns - truth->end_ns));
	long long before = run->violations;

	REQUIRE(truth->retired_ns && batch->error_ns, batch);
	REQUIRE(batch->submit_ns <= batch->start_ns && batch->start_ns <= batch->end_ns, batch);
	if (last->epoch == batch->epoch && (s32)(batch->start_ticks - last->end_ticks) >= 0 &&
	    batch->start_ns - last->end_ns + SECOND < 2 * SECOND)
		REQUIRE(batch->start_ns >= last->end_ns, batch);
	*last = *batch;

	run->bounds_ns[run->timed++] = batch->error_ns;
	run->unlocked += batch->quality & ADRENO_TSYNC_Q_UNLOCKED &&
			 truth->retired_ns - truth->submit_ns < SECOND;
	if (error_ns > batch->error_ns && in_blind_zone(run, truth, batch->error_ns))
		run->blind++;
	else if (error_ns > batch->error_ns)
		run->violations++;
	if (verbose || run->violations > before)
		printf("# seed %lld batch %u at %.6f: off by %.0f and %.0f, bound %u, quality %#x, epoch %u, step %.0f\n",
		       seed, batch->timestamp - run->world.first_timestamp, truth->submit_ns / 1e9,
		       batch->start_ns - truth->start_ns, batch->end_ns - truth->end_ns,
		       batch->error_ns, batch->quality, batch->epoch, truth->step_ns);
}

static void on_batch(void *data, const struct adreno_tsync_batch *batch)
{
	struct run *run = data;
	u32 number = batch->timestamp - run->world.first_timestamp;
	const struct true_batch *truth = &run->world.batches[number];
	bool named = run->device.queued_events && !hole_odds;

	REQUIRE(number < WORLD_BATCHES && !run->seen[number], batch);
	REQUIRE(!truth->retired_ns == !!(batch->quality & ADRENO_TSYNC_Q_NEVER_RETIRED), batch);
	REQUIRE(batch->pid == 100 + (int)number % WORLD_CONTEXTS || (!named && !batch->pid), batch);
	REQUIRE(!batch->start_ns == !!(batch->quality & ADRENO_TSYNC_Q_NO_GPU_TIME), batch);
	/* Unlocked comes with one reason, and a reason only with it. */
	REQUIRE(hweight32(batch->quality & -ADRENO_TSYNC_Q_FEW_SAMPLES) ==
		!!(batch->quality & ADRENO_TSYNC_Q_UNLOCKED), batch);
	run->seen[number] = true;
	run->records++;
	run->steps += !!truth->step_ns;
	if (batch->start_ns)
		check_times(run, batch, truth);
	else if (verbose)
		printf("# seed %lld batch %u: quality %#x\n", seed, number, batch->quality);
}

static void on_clock(void *data, const struct adreno_tsync_clock *clock)
{
	struct run *run = data;

	run->bracket_ns = clock->bracket_ns;
	run->assumed = clock->floor == ADRENO_TSYNC_FLOOR_ASSUMED;
	run->condemned += clock->state == ADRENO_TSYNC_STATE_UNRELIABLE;
}

static void on_lost(void *data, const struct adreno_tsync_lost *report)
{
	((struct run *)data)->lost += report->batches;
}

/* Drop a run of events, as a full queue would. Returns how many. */
static size_t drop(struct tsync_core *core, const struct tsync_event *events, size_t count)
{
	static struct tsync_hole hole;

	memset(&hole, 0, sizeof(hole));
	for (size_t i = 0; i < count; i++)
		tsync_hole_add(&hole, &events[i]);
	tsync_core_lost(core, &(struct adreno_tsync_lost){ .to_ns = hole.to_ns }, &hole);
	return count;
}

static void feed(struct run *run, struct dice *dice)
{
	const struct tsync_config config = {
		.nominal_hz = TSYNC_DEFAULT_HZ, .max_batches = 1024, .max_held = 1024,
		.hold_ns = traced ? SECOND : MODULE_HOLD_NS, .look_ahead = traced,
		.hang_ns = traced ? 0 : TSYNC_DEFAULT_HANG_MS * MS,
		.stamp_error_ns = (run->device.rounding_ns + 1) / 2,
		.steered_ppb = traced ? TSYNC_STEERED_PPB : 0,
	};
	const struct tsync_sink sink = {
		.batch = on_batch, .clock = on_clock, .lost = on_lost, .data = run,
	};
	struct tsync_core *core =
		tsync_core_init(calloc(1, tsync_core_size(&config)), &config, &sink);
	const struct world *world = &run->world;

	for (size_t i = 0; i < world->event_count;) {
		tsync_core_advance(core, world->events[i].ns);
		if (one_in(dice, hole_odds))
			i += drop(core, &world->events[i],
				  fmin(exp(uniform(dice, 0, 7)), world->event_count - i));
		else
			tsync_core_event(core, &world->events[i++]);
	}
	tsync_core_flush(core);
	free(core);
}

static int ascending(const void *a, const void *b)
{
	return (*(const u32 *)a > *(const u32 *)b) - (*(const u32 *)a < *(const u32 *)b);
}

static void print_run(struct run *run)
{
	const struct device *device = &run->device;

	qsort(run->bounds_ns, run->timed, sizeof(u32), ascending);
	printf("seed=%lld load=%d source=%d cores_change=%d slewed=%d frame_hz=%.0f per_frame=%d ",
	       seed, device->load, device->source, device->cores.fast_ns != device->cores.slow_ns,
	       device->slews[1].lost_ns != 0, 1e9 / device->frame_ns, device->per_frame);
	printf("batches=%lld lost=%lld timed=%lld unlocked=%lld steps=%lld violations=%lld blind=%lld ",
	       run->records, run->lost, run->timed, run->unlocked, run->steps, run->violations,
	       run->blind);
	printf("assumed=%u queued=%d ready=%d ", run->assumed, device->queued_events,
	       device->ready_events);
	printf("condemned=%lld median_bound_ns=%u bracket_ns=%u least_delay_ns=%.0f\n",
	       run->condemned, run->bounds_ns[run->timed / 2], run->bracket_ns,
	       floor(run->world.least_delay_ns));
}

int main(int argc, char **argv)
{
	static struct run run;

	parse_settings(argv + !!argc, settings);
	if (corners)
		return printf("violations=%d\n", violated_corners()) < 0;
	for (; worlds--; seed++) {
		struct dice dice = dice_from(seed);

		memset(&run, 0, sizeof(run));
		run.device = random_device(&dice, healthy, traced);
		run.device.unruly = unruly;
		if (floor_ns) {
			run.device.cores.fast_ns = floor_ns;
			run.device.cores.slow_ns = slow_floor_ns ?: floor_ns;
		}
		run.device.hides_submits = !hole_odds;
		make_world(&run.world, &run.device, &dice);
		feed(&run, &dice);
		if (run.records + run.lost != WORLD_BATCHES)
			errx(1, "seed %lld: %lld records and %lld lost", seed, run.records, run.lost);
		print_run(&run);
	}
	return 0;
}
