// SPDX-License-Identifier: GPL-2.0
#include "core/fault.h"
#include "core/place.h"
#include "formats/fault.h"
#include "sources/limits.h"
#include "sources/replay/faults.h"
#include "util/memory.h"
#include "util/order.h"

/* KGSL's events and the module's records can be out of line by this much: see clocks.c. */
#define ALIGNMENT_NS	(100 * NSEC_PER_MSEC)
/* A batch that never retired can be blamed until the module would have given up on it. */
#define LONGEST_HANG_NS	(TSYNC_DEFAULT_HANG_MS * NSEC_PER_MSEC)
/* KGSL allows a batch 2 s on the GPU, which preemption stretches, and then takes a snapshot. */
#define LONGEST_TIMEOUT_NS (5ULL * NSEC_PER_SEC)

struct fault_list {
	struct adreno_tsync_fault *all;
	size_t count;
	bool by_batch;
};

/**
 * struct sign - a batch that was blamed or replayed, or a restart that dropped some
 * @fault: the fault, as far as this batch shows it; with no ctx unless it was blamed
 * @life: when a report of that fault can have come
 */
struct sign {
	struct adreno_tsync_fault fault;
	struct span life;
};

/**
 * struct faults - what one replay has shown
 * @name: the input's
 * @recorded: by the module
 * @traced: from KGSL's events, if not in @recorded
 * @signs: of faults, which may or may not have been told of
 * @sign_count: how many
 * @dropped: when each batch was submitted that never retired, and was not blamed
 * @restarts: when the GPU was started again with no sleep before
 * @power_state: the latest
 * @restarting: it is one of a restart
 * @ended_ns: by ring, the latest end of a batch that was not replayed
 */
struct faults {
	const char *name;
	struct fault_list recorded;
	struct fault_list traced;
	struct sign *signs;
	size_t sign_count;
	struct figures dropped;
	struct figures restarts;
	u32 power_state;
	bool restarting;
	u64 ended_ns[TSYNC_RINGS];
};

struct faults *faults_new(const struct input *input)
{
	struct faults *faults = xcalloc(1, sizeof(*faults));

	faults->name = input_info(input)->name;
	return faults;
}

static void check_room(const struct faults *faults)
{
	if (faults->recorded.count + faults->traced.count + faults->sign_count >= MAX_FAULTS)
		die("%s has over %d faults and replayed batches: record for less time",
		    faults->name, MAX_FAULTS);
}

static void append(struct fault_list *list, const struct adreno_tsync_fault *fault)
{
	list->all = array_grow(list->all, list->count, sizeof(*list->all));
	list->all[list->count++] = *fault;
	list->by_batch = false;
}

static int by_batch(const void *first, const void *second)
{
	const struct adreno_tsync_fault *a = first, *b = second;

	return ORDER(a->ctx, b->ctx) ?: ORDER(a->timestamp, b->timestamp) ?:
	       ORDER(fault_time(a), fault_time(b));
}

static int by_time(const void *a, const void *b)
{
	return ORDER(fault_time(a), fault_time(b)) ?: by_batch(a, b);
}

/* The first fault of that batch within @life, or NULL. Ids are reused, so the time matters. */
static struct adreno_tsync_fault *find(struct fault_list *list, u32 ctx, u32 timestamp,
				       struct span life)
{
	struct adreno_tsync_fault key = {
		.fault_ns = elapsed(ALIGNMENT_NS, life.from), .ctx = ctx, .timestamp = timestamp
	};
	size_t low = 0, high = list->count;

	if (!list->by_batch)
		SORT(list->all, list->count, by_batch);
	list->by_batch = true;
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (by_batch(&list->all[middle], &key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	key.fault_ns = life.to + ALIGNMENT_NS;
	return low < list->count && by_batch(&list->all[low], &key) <= 0 ? &list->all[low] : NULL;
}

static struct adreno_tsync_fault *find_told(struct faults *faults, u32 ctx, u32 timestamp,
					    struct span life)
{
	return find(&faults->recorded, ctx, timestamp, life) ?:
	       find(&faults->traced, ctx, timestamp, life);
}

static u64 moved(u64 ns, s64 shift_ns)
{
	return ns ? ns + shift_ns : 0;
}

static struct adreno_tsync_fault moved_fault(struct adreno_tsync_fault fault, s64 shift_ns)
{
	fault.fault_ns = moved(fault.fault_ns, shift_ns);
	fault.began_ns = moved(fault.began_ns, shift_ns);
	fault.resumed_ns = moved(fault.resumed_ns, shift_ns);
	fault.boot_offset_ns = shift_ns;
	return fault;
}

void faults_add_recorded(struct faults *faults, const struct adreno_tsync_fault *fault,
			 s64 shift_ns)
{
	struct adreno_tsync_fault copy = moved_fault(*fault, shift_ns);

	check_room(faults);
	append(&faults->recorded, &copy);
}

void faults_add_traced(struct faults *faults, const struct adreno_tsync_fault *fault, s64 shift_ns)
{
	struct adreno_tsync_fault copy = moved_fault(*fault, shift_ns);

	check_room(faults);
	if (!find(&faults->recorded, copy.ctx, copy.timestamp,
		  (struct span){ copy.fault_ns, copy.fault_ns }))
		append(&faults->traced, &copy);
}

static struct span life_of(const struct adreno_tsync_batch *batch, s64 shift_ns)
{
	/* A replayed batch's submit_ns is that of its last run, which came after the fault. */
	u64 reset_ns = batch->quality & ADRENO_TSYNC_Q_REPLAYED ? TSYNC_RESET_WAIT_NS : 0;
	u64 from = batch->queued_ns ?: elapsed(reset_ns, batch->submit_ns);
	u64 to = batch->retired_ns ?: (from ? (batch->submit_ns ?: from) + LONGEST_HANG_NS : 0);

	return (struct span){ moved(from, shift_ns), moved(to, shift_ns) ?: MAX_NS };
}

bool faults_blame(struct faults *faults, const struct adreno_tsync_batch *batch, s64 shift_ns)
{
	return find_told(faults, batch->ctx, batch->timestamp, life_of(batch, shift_ns));
}

static void add_sign(struct faults *faults, struct sign sign)
{
	check_room(faults);
	faults->signs = array_grow(faults->signs, faults->sign_count, sizeof(sign));
	faults->signs[faults->sign_count++] = sign;
}

static bool was_dropped(const struct adreno_tsync_batch *batch)
{
	u32 others = ADRENO_TSYNC_Q_CUT_SHORT | ADRENO_TSYNC_Q_EVENTS_LOST | ADRENO_TSYNC_Q_FAULTED;

	return (batch->quality & (ADRENO_TSYNC_Q_NEVER_RETIRED | others)) ==
	       ADRENO_TSYNC_Q_NEVER_RETIRED;
}

void faults_notice(struct faults *faults, const struct adreno_tsync_batch *batch, s64 shift_ns)
{
	u64 *ring_ns = &faults->ended_ns[(u32)batch->rb % TSYNC_RINGS];
	bool replayed = batch->quality & ADRENO_TSYNC_Q_REPLAYED;
	struct adreno_tsync_fault fault = { .began_ns = batch->submit_ns };

	if (!replayed && record_ran(batch))
		*ring_ns = batch->end_ns ?: batch->retired_ns;
	if (was_dropped(batch) && faults->dropped.count < MAX_FAULTS)
		figures_add(&faults->dropped, batch->submit_ns + shift_ns);
	if (!replayed && !(batch->quality & ADRENO_TSYNC_Q_FAULTED))
		return;
	if (replayed) {
		/* Its ring finished nothing from then until the reset, while it waited. */
		fault.began_ns = batch->ready_ns ?: batch->queued_ns;
		if (fault.began_ns && *ring_ns < batch->submit_ns)
			fault.began_ns = max_t(u64, fault.began_ns, *ring_ns);
		fault.resumed_ns = batch->submit_ns;
	} else if (!batch->submit_ns) {
		fault.resumed_ns = batch->retired_ns;
	}
	if (batch->quality & ADRENO_TSYNC_Q_EVENTS_LOST && fault.resumed_ns)
		fault.began_ns = 0;
	if (batch->quality & ADRENO_TSYNC_Q_FAULTED) {
		fault.ctx = batch->ctx;
		fault.timestamp = batch->timestamp;
		fault.pid = batch->pid;
		fault.tid = batch->tid;
		memcpy(fault.thread, batch->thread, sizeof(fault.thread));
	}
	add_sign(faults, (struct sign){ moved_fault(fault, shift_ns), life_of(batch, shift_ns) });
}

void faults_notice_power(struct faults *faults, u64 ns, u32 state)
{
	if (faults->restarting && state == TSYNC_KGSL_ACTIVE && faults->restarts.count < MAX_FAULTS)
		figures_add(&faults->restarts, ns);
	faults->restarting = power_restarts(faults->power_state, state);
	faults->power_state = state;
}

/*
 * After a timeout KGSL drops the guilty context's batches, and may have none to replay. It drops
 * those of a process that exits too, but then the GPU does not restart.
 */
static void add_signs_of_restarts(struct faults *faults)
{
	const struct figures *dropped = &faults->dropped;
	u64 last_ns = 0;

	figures_sort(&faults->dropped);
	for (size_t i = 0; i < faults->restarts.count; i++) {
		u64 ns = faults->restarts.all[i];
		size_t first = FIRST_FROM(dropped->all, dropped->count,
					  max_t(u64, last_ns, elapsed(LONGEST_TIMEOUT_NS, ns)));

		if (first < dropped->count && (u64)dropped->all[first] < ns)
			add_sign(faults, (struct sign){ .fault.began_ns = dropped->all[first],
							.fault.resumed_ns = ns });
		last_ns = ns;
	}
}

/* KGSL's events of faults may have been recorded without those of its batches. */
static void complete(struct adreno_tsync_fault *told, const struct adreno_tsync_fault *seen)
{
	if (!told->began_ns && seen->began_ns < told->fault_ns)
		told->began_ns = seen->began_ns;
	if (!told->resumed_ns && seen->resumed_ns > told->fault_ns && told->fault_ns)
		told->resumed_ns = seen->resumed_ns;
	if (!told->tid && (!told->pid || told->pid == seen->pid)) {
		told->pid = seen->pid;
		told->tid = seen->tid;
		memcpy(told->thread, seen->thread, sizeof(told->thread));
	}
}

/* Adds the faults that were told of, and one for each blamed batch that none of them names. */
static void list_blamed(struct faults *faults, struct fault_list *list)
{
	for (size_t i = 0; i < faults->sign_count; i++) {
		const struct adreno_tsync_fault *seen = &faults->signs[i].fault;
		struct adreno_tsync_fault *told;

		if (!seen->ctx)
			continue;
		told = find_told(faults, seen->ctx, seen->timestamp, faults->signs[i].life);
		if (told)
			complete(told, seen);
		else if (fault_time(seen))
			append(list, seen);
	}
	for (size_t i = 0; i < faults->recorded.count; i++)
		append(list, &faults->recorded.all[i]);
	for (size_t i = 0; i < faults->traced.count; i++)
		append(list, &faults->traced.all[i]);
	SORT(list->all, list->count, by_time);
}

/* Whether @fault's reset may be the one after which the batch of @replay was submitted again */
static bool explains(const struct adreno_tsync_fault *fault, const struct sign *replay)
{
	u64 ns = fault->resumed_ns ?: fault_time(fault) + TSYNC_RESET_WAIT_NS;

	/* However long the reset took, a batch that was waiting at the fault waited for it. */
	if (!fault->resumed_ns && replay->fault.began_ns &&
	    replay->fault.began_ns <= fault->fault_ns)
		return true;
	return ns + ALIGNMENT_NS >= replay->fault.resumed_ns;
}

static int by_replay(const void *a, const void *b)
{
	return by_time(&((const struct sign *)a)->fault, &((const struct sign *)b)->fault);
}

/* KGSL submits a batch again only after a reset, and some resets have no event. */
static void list_resets(struct faults *faults, struct fault_list *list)
{
	size_t known = list->count, next = 0;

	SORT(faults->signs, faults->sign_count, by_replay);
	for (size_t i = 0; i < faults->sign_count; i++) {
		const struct sign *replay = &faults->signs[i];
		u64 ns = replay->fault.resumed_ns;

		if (replay->fault.ctx || !ns)
			continue;
		while (next < known && fault_time(&list->all[next]) <= ns + ALIGNMENT_NS)
			next++;
		if (next && explains(&list->all[next - 1], replay)) {
			struct adreno_tsync_fault *fault = &list->all[next - 1];

			if (!fault->resumed_ns && ns > fault_time(fault))
				fault->resumed_ns = ns;
		} else if (list->count == known || !explains(&list->all[list->count - 1], replay)) {
			append(list, &replay->fault);
		}
	}
	SORT(list->all, list->count, by_time);
}

void faults_finish(struct faults *faults, const struct input_sink *sink)
{
	struct fault_list list = {};

	add_signs_of_restarts(faults);
	list_blamed(faults, &list);
	list_resets(faults, &list);
	/* A record can be in a file twice, as a batch's can. */
	for (size_t i = 0; sink->fault && i < list.count; i++)
		if (!i || by_batch(&list.all[i - 1], &list.all[i]))
			sink->fault(sink->data, &list.all[i]);
	free(list.all);
	free(faults->recorded.all);
	free(faults->traced.all);
	free(faults->signs);
	figures_clear(&faults->dropped);
	figures_clear(&faults->restarts);
	free(faults);
}
