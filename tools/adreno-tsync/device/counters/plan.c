// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "device/counters/plan.h"
#include "util/arguments.h"
#include "util/memory.h"
#include "util/text.h"

/* No group has as many. KGSL would take its own marks for free and reserved slots as countables. */
#define MAX_COUNTABLE	0xffff
#define SEE_LIST	"'adreno-tsync counters' lists"

/* One word of the list: a metric, a set of them, or else a countable */
struct wish {
	const struct series *metric;
	enum { SET_NONE, SET_DEFAULT, SET_ALL } set;
	u32 group;
	u32 countable;
};

static struct wish parse_countable(const char *word, const char *colon)
{
	size_t length = colon - word;
	int base = strncasecmp(colon + 1, "0x", 2) ? 10 : 16;
	char *end;
	u64 number = strtoull(colon + 1, &end, base);

	if (!isdigit((u8)colon[1]) || *end || number > MAX_COUNTABLE)
		usage_error("--counters: '%s' needs a number from 0 to %d after its colon", word,
			    MAX_COUNTABLE);
	for (u32 group = 0; group < KGSL_GROUPS; group++)
		if (group_name(group) && strlen(group_name(group)) == length &&
		    !strncasecmp(group_name(group), word, length))
			return (struct wish){ .group = group, .countable = number };
	usage_error("--counters: '%.*s' is not a group; " SEE_LIST " them", (int)length, word);
}

static struct wish parse_word(const char *word)
{
	if (strchr(word, ':'))
		return parse_countable(word, strchr(word, ':'));
	if (!strcasecmp(word, "default"))
		return (struct wish){ .set = SET_DEFAULT };
	if (!strcasecmp(word, "all"))
		return (struct wish){ .set = SET_ALL };
	for (const struct series *series = series_table; series->name; series++)
		if (is_metric(series) && !strcasecmp(series->name, word))
			return (struct wish){ .metric = series };
	usage_error("--counters: '%s' is neither GROUP:NUMBER nor a metric; " SEE_LIST " them", word);
}

/* The caller frees the result. */
static struct wish *parse_list(const char *list, size_t *count)
{
	char *words = xasprintf("%s", list), *rest = words, *word;
	struct wish *wishes = NULL;

	*count = 0;
	while ((word = strsep(&rest, ", "))) {
		if (!*word)
			continue;
		wishes = array_grow(wishes, *count, sizeof(*wishes));
		wishes[(*count)++] = parse_word(word);
	}
	if (!*count)
		usage_error("--counters: the list is empty");
	free(words);
	return wishes;
}

void plan_check(const char *list)
{
	size_t count;

	free(parse_list(list, &count));
}

static u32 entry_for(struct plan *plan, u32 group, u32 countable, const char *wanted_by)
{
	u32 i;

	for (i = 0; i < plan->entry_count; i++)
		if (plan->entries[i].group == group &&
		    plan->entries[i].countable == countable)
			return i;
	if (i == KGSL_MAX_READ - 1)
		usage_error("--counters: KGSL reads at most %d countables at once, and %s",
			    KGSL_MAX_READ, "three of them are the sampler's own");
	plan->entries[i] = (struct kgsl_entry){ .group = group, .countable = countable };
	plan->wanted_by[i] = wanted_by;
	return plan->entry_count++;
}

static u32 entry_of(struct plan *plan, const struct countable *countable, u32 group,
		    const char *wanted_by)
{
	return entry_for(plan, group, countable->numbers[plan->gpu->generation], wanted_by);
}

static bool has_group(const struct gpu *gpu, u32 group)
{
	u32 countables[GPU_MAX_SLOTS];

	return gpu_slots(gpu, group, countables);
}

static void add_parts(struct plan *plan, struct summand *parts, const struct term *terms,
		      const char *metric)
{
	for (int i = 0; i < FORMULA_TERMS && terms[i].countable; i++) {
		const struct countable *countable = terms[i].countable;
		u32 binning = countable->binning_group;

		*parts++ = (struct summand){ entry_of(plan, countable, countable->group, metric),
					  terms[i].factor };
		if (binning && has_group(plan->gpu, binning))
			*parts++ = (struct summand){ entry_of(plan, countable, binning, metric),
						  terms[i].factor };
	}
}

static void add_choice(struct plan *plan, const struct choice *choice)
{
	for (size_t i = 0; i < plan->choice_count; i++)
		if (plan->choices[i].series == choice->series &&
		    !strcmp(plan->choices[i].text, choice->text))
			return;
	plan->choices = array_grow(plan->choices, plan->choice_count,
					sizeof(*choice));
	plan->choices[plan->choice_count++] = *choice;
}

static int add_metric(struct plan *plan, const struct series *metric)
{
	const struct gpu *gpu = plan->gpu;
	const struct formula *formula = formula_for(metric, gpu->generation);
	const char *obstacle = metric_obstacle(metric, gpu);
	struct choice choice = { .series = metric };

	if (obstacle)
		return failure("this GPU cannot give %s: %s", metric->name, obstacle);
	choice.kind = formula->kind;
	if (formula_doubt(formula, gpu->generation))
		strcpy(choice.text, COUNTER_DOUBTED);
	add_parts(plan, choice.over, formula->over, metric->name);
	add_parts(plan, choice.under, formula->under, metric->name);
	if (choice.kind == FORMULA_OF_ALL_CYCLES || choice.kind == FORMULA_CYCLES_AS_NS)
		plan->clock_entry = entry_of(plan, &clock_cycles, clock_cycles.group,
						  metric->name);
	add_choice(plan, &choice);
	return 0;
}

static int add_countable(struct plan *plan, u32 group, u32 countable)
{
	struct choice choice = { .series = series_by_id(SERIES_RAW_COUNTER),
				 .kind = FORMULA_PER_SECOND };

	snprintf(choice.text, sizeof(choice.text), "%s:%u", group_name(group), countable);
	if (!has_group(plan->gpu, group))
		return failure("this GPU cannot give %s: it has no such group", choice.text);
	choice.over[0] = (struct summand){ entry_for(plan, group, countable, NULL), 1 };
	add_choice(plan, &choice);
	return 0;
}

static int add_wish(struct plan *plan, const struct wish *wish)
{
	const struct gpu *gpu = plan->gpu;

	if (wish->metric)
		return add_metric(plan, wish->metric);
	if (!wish->set)
		return add_countable(plan, wish->group, wish->countable);
	for (const struct series *series = series_table; series->name; series++) {
		const struct formula *formula = formula_for(series, gpu->generation);
		const char *obstacle;

		if (!formula || (wish->set == SET_DEFAULT && !formula->by_default))
			continue;
		obstacle = metric_obstacle(series, gpu);
		if (obstacle)
			warning("going without %s on this GPU: %s", series->name, obstacle);
		else
			add_metric(plan, series);
	}
	return 0;
}

int plan_make(struct plan *plan, const char *list, const struct gpu *gpu)
{
	struct wish *wishes;
	size_t count;
	int result = 0;

	if (gpu->generation == GENERATIONS)
		return failure("counters are known for a6xx, a7xx and a8xx, and chip %#010x is none",
			       gpu->chip_id);
	*plan = (struct plan){ .gpu = gpu };
	entry_for(plan, GROUP_ALWAYSON, 0, "the sampler itself");
	entry_of(plan, &busy_cycles, busy_cycles.group, "the sampler itself");
	wishes = parse_list(list, &count);
	for (size_t i = 0; i < count; i++)
		result |= add_wish(plan, &wishes[i]);
	free(wishes);
	plan->entries[plan->entry_count++] = plan->entries[0];
	return result;
}

/* Whether a slot of the group counts it; and how many slots are free */
static bool is_counted(const struct gpu *gpu, const struct kgsl_entry *entry, u32 *slots,
		       u32 *spare)
{
	u32 countables[GPU_MAX_SLOTS];
	bool counted = false;

	*slots = gpu_slots(gpu, entry->group, countables);
	*spare = 0;
	for (u32 i = 0; i < *slots; i++) {
		counted |= countables[i] == entry->countable;
		*spare += countables[i] == KGSL_SLOT_FREE;
	}
	return counted;
}

/* By queries alone, so that a list that cannot work neither wakes the GPU nor disturbs others. */
static int check_room(const struct plan *plan, u32 group)
{
	u32 needed = 0, slots = 0, spare = 0;
	char *left_out = NULL;

	for (u32 i = 0; i < plan->entry_count - 1; i++) {
		const struct kgsl_entry *entry = &plan->entries[i];
		const char *wanted_by = plan->wanted_by[i];
		char *so_far = left_out;

		if (entry->group != group || is_counted(plan->gpu, entry, &slots, &spare) ||
		    ++needed <= spare)
			continue;
		left_out = xasprintf("%s%s%s:%u%s%s", so_far ?: "", so_far ? ", " : "",
				     group_name(group), entry->countable, wanted_by ? " for " : "",
				     wanted_by ?: "");
		free(so_far);
	}
	if (!left_out)
		return 0;
	failure("group %s is full: it has %u slot%s, %u free, and this needs %u. No room for %s",
		group_name(group), slots, plural(slots, "s"), spare, needed, left_out);
	free(left_out);
	return -1;
}

static int take_slot(const struct gpu *gpu, const struct kgsl_entry *entry)
{
	const char *name = group_name(entry->group);
	u32 slots, spare;

	if (gpu_take_slot(gpu, entry->group, entry->countable))
		return failure("KGSL refuses %s:%u: %s", name, entry->countable,
			       errno == EBUSY ? "the group has just become full" :
			       errno == EINVAL ? "the group has no such countable" : ERRNO_TEXT);
	if (!is_counted(gpu, entry, &slots, &spare))
		return failure("KGSL granted %s:%u but no slot counts it, so it would read 0", name,
			       entry->countable);
	return 0;
}

int plan_take_slots(const struct plan *plan)
{
	int result = 0;

	for (u32 group = 0; group < KGSL_GROUPS; group++)
		result |= check_room(plan, group);
	if (result)
		note("ask for less, or stop the other profiler; " SEE_LIST " what holds the slots");
	for (u32 i = 0; i < plan->entry_count - 1 && !result; i++)
		result = take_slot(plan->gpu, &plan->entries[i]);
	return result;
}

static double sum(const struct summand *parts, const struct growth *growth)
{
	double total = 0;

	for (; parts->factor; parts++)
		total += parts->factor * growth->counts[parts->entry];
	return total;
}

/* The cycles that @growth had room for: more than were counted, if the clock stopped when idle */
static double plan_cycles(const struct plan *plan, const struct growth *growth)
{
	u64 counted = plan->clock_entry ? growth->counts[plan->clock_entry] : 0;

	return fmax(counted, growth->ns * growth->hz / NSEC_PER_SEC);
}

double plan_value(const struct plan *plan, const struct choice *choice,
		       const struct growth *growth, u32 *weight)
{
	double over = sum(choice->over, growth), under = sum(choice->under, growth);

	/* Without the formula's factor, a divisor is a count, and fits. */
	*weight = choice->under[0].factor ? fmin(under / choice->under[0].factor, U32_MAX) : 0;
	if (choice->kind == FORMULA_PER_CORE)
		under *= plan->gpu->cores;
	else if (choice->kind == FORMULA_PER_SECOND)
		under = growth->ns / NSEC_PER_SEC;
	else if (choice->kind == FORMULA_BEATS_AS_BYTES)
		under = growth->ns / NSEC_PER_SEC / plan->gpu->beat_bytes;
	else if (choice->kind == FORMULA_OF_ALL_CYCLES)
		under = plan_cycles(plan, growth);
	else if (choice->kind == FORMULA_CYCLES_AS_NS)
		under *= plan_cycles(plan, growth) / growth->ns;
	if (!(under > 0))
		return NAN;
	/* A read is not one instant, so a difference of two countables can dip below 0. */
	return fmax(over, 0) / under * (strcmp(choice->series->unit, "%") ? 1 : 100);
}
