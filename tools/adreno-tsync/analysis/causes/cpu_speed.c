// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/causes/cpu_speed.h"
#include "analysis/sentences.h"

/* In one real trace, a frame took over four times the cycles on a little core as on a big one. */
#define LITTLE_CYCLES	4.5

/*
 * Without capacities, a cluster shows in its CPUs having the same frequencies. Android's devices
 * number the little cores first.
 */
static void mark_little(struct core_speeds *cores, const struct timeline *timeline)
{
	const struct point_list *capacities = &timeline->points.of[SERIES_CPU_CAPACITY];
	double *sizes = xcalloc(cores->count, sizeof(*sizes));
	size_t little = 0;

	for (size_t i = 0; i < capacities->count; i++)
		if (capacities->all[i].key < cores->count)
			sizes[capacities->all[i].key] = capacities->all[i].value;
	for (size_t cpu = 0; !capacities->count && cpu < cores->count; cpu++)
		for (size_t i = 0; i < cores->all[cpu].frequencies.count; i++)
			sizes[cpu] = fmax(sizes[cpu], cores->all[cpu].frequencies.all[i].value);
	while (little < cores->count && sizes[little] == sizes[0])
		little++;
	for (size_t cpu = 0; little < cores->count && cpu < little; cpu++)
		cores->all[cpu].is_little = !capacities->count || sizes[0] < sizes[little];
	free(sizes);
}

struct core_speeds core_speeds_find(const struct timeline *timeline)
{
	const struct point_list *all = &timeline->points.of[SERIES_CPU_FREQUENCY];
	size_t count = timeline->threads.cpu_count;
	struct core_speeds cores = { xcalloc(count, sizeof(*cores.all)), count };

	for (size_t i = 0; i < all->count; i++) {
		struct point_list *list;

		if (all->all[i].key >= count)
			continue;
		list = &cores.all[all->all[i].key].frequencies;
		list->all = array_grow(list->all, list->count, sizeof(*list->all));
		list->all[list->count++] = all->all[i];
	}
	mark_little(&cores, timeline);
	return cores;
}

void core_speeds_free(struct core_speeds *cores)
{
	for (size_t cpu = 0; cpu < cores->count; cpu++)
		free(cores->all[cpu].frequencies.all);
	free(cores->all);
}

void running_add(struct running *running, const struct core_speeds *cores,
		 const struct stint *stint)
{
	double ns = span_length(stint->span), hz;
	bool whole;

	running->ns += ns;
	if (stint->cpu >= cores->count)
		return;
	hz = points_mean(&cores->all[stint->cpu].frequencies, stint->span, &whole);
	running->little_ns += cores->all[stint->cpu].is_little ? ns : 0;
	running->clocked_ns += whole ? ns : 0;
	running->cycles += whole ? hz * ns / NSEC_PER_SEC : 0;
	if (ns > running->longest_ns) {
		running->longest_ns = ns;
		running->cpu = stint->cpu;
	}
}

/* 0 unless it is known for most of the time */
static double mean_hz(const struct running *running)
{
	return 2 * running->clocked_ns > running->ns ?
	       NSEC_PER_SEC * running->cycles / running->clocked_ns : 0;
}

static double work_a_cycle(const struct running *running)
{
	return 1 - running->little_ns / running->ns * (1 - 1 / LITTLE_CYCLES);
}

double running_slowdown(const struct running *now, const struct running *usual)
{
	if (!now->ns || !usual->ns)
		return 1;
	return work_a_cycle(usual) / work_a_cycle(now) *
	       (mean_hz(now) && mean_hz(usual) ? mean_hz(usual) / mean_hz(now) : 1);
}

char *running_describe(const struct running *now, const struct running *usual)
{
	bool moved = 2 * now->little_ns > now->ns && 2 * usual->little_ns < usual->ns;
	char *text = xasprintf("on %sCPU %u", moved ? "little " : "", now->cpu);

	if (mean_hz(now))
		sentence_extend(&text, " at %.0f MHz", mean_hz(now) / 1e6);
	if (moved)
		sentence_extend(&text, ", usually on a bigger core");
	else if (mean_hz(now) && mean_hz(usual))
		sentence_extend(&text, ", usually %.0f", mean_hz(usual) / 1e6);
	return text;
}
