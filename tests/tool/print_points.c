// SPDX-License-Identifier: GPL-2.0
/* Prints all that the analysis is given of a trace's series and wake-ups, with tabs between. */
#include "sources/input.h"

static void print_point(void *data, const struct point *point)
{
	const struct item_series *item = point->item;

	fprintf(data, "%llu\t%s\t%c\t%d\t%d\t%u\t%.17g\t%lld\t%lld\t%s\n", point->ns,
		point->series->name, "-BE"[item->edge], item->pid, item->tid, item->key,
		point->value, item->numbers[1], item->numbers[2], item->text);
}

static void print_waking(void *data, const struct item *item)
{
	const struct item_waking *waking = &item->waking;

	if (item->type == ITEM_WAKING)
		fprintf(data, "%llu\t%s\t-\t0\t%d\t%d\t0\t%d\t%u\t%s\n", item->ns,
			waking->woken ? "woken" : "waking", waking->tid, waking->target_cpu,
			waking->waker_tid, waking->in_interrupt, waking->comm);
}

/* With no argument, lists the rows that events feed. */
int main(int argc, char **argv)
{
	const struct input_sink sink = {
		.point = print_point, .sched = print_waking, .data = stdout
	};
	struct input *input;

	if (argc < 2) {
		for (const struct series *series = series_table; series->name; series++)
			if (series->events->name || series->from)
				puts(series->name);
		return 0;
	}
	input = input_open(argv[1], &(struct input_options){ .sched = true });
	if (!input)
		return 1;
	input_replay(input, &sink, NULL);
	input_close(input);
	return 0;
}
