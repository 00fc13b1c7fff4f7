// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <unistd.h>

#include "commands/command.h"
#include "device/counters/metrics.h"
#include "device/counters/switch.h"
#include "util/text.h"

static const char help[] =
	"Usage: adreno-tsync counters\n"
	"Name the GPU, and list its hardware counters: each group's slots, what they count\n"
	"now, and the metrics that 'record --counters' and 'top --counters' can give. Run it\n"
	"on the device. It reads no counter.\n"
	"\n"
	"Counters cover the whole GPU, never one process. The formulas are those that Mesa\n"
	"has worked out. None of this has been run on a device.\n";

static void print_gpu(const struct gpu *gpu)
{
	static const char *const switch_texts[] = {
		[SWITCH_ABSENT] = "none; this KGSL lets anyone read the counters",
		[SWITCH_OFF] = "off; sampling needs " SWITCH_OPTION,
		[SWITCH_ON] = "on; any app can read the counters",
		[SWITCH_UNREADABLE] = "cannot be read",
	};
	char model[sizeof(gpu->model)];

	text_printable(model, sizeof(model), gpu->model);
	printf("GPU:     %s (%s, chip %#010x", *model ? model : "unnamed",
	       generation_name(gpu->generation), gpu->chip_id);
	if (gpu->cores)
		printf(", %u shader core%s", gpu->cores, plural(gpu->cores, "s"));
	printf(")\nSwitch:  %s\n", switch_texts[switch_state()]);
}

static void print_group(const struct gpu *gpu, u32 group)
{
	u32 countables[GPU_MAX_SLOTS], slots = gpu_slots(gpu, group, countables), spare = 0;
	const char *separator = "  ";

	if (!slots)
		return;
	for (u32 i = 0; i < slots; i++)
		spare += countables[i] == KGSL_SLOT_FREE;
	printf("%-11s%6u%6u", group_name(group), slots, spare);
	for (u32 i = 0; i < slots; i++) {
		if (countables[i] == KGSL_SLOT_FREE)
			continue;
		if (countables[i] == KGSL_SLOT_RESERVED)
			printf("%sreserved", separator);
		else
			printf("%s%u", separator, countables[i]);
		separator = " ";
	}
	putchar('\n');
}

static void print_metric(const struct gpu *gpu, const struct series *metric)
{
	const struct formula *formula = formula_for(metric, gpu->generation);
	const char *obstacle = metric_obstacle(metric, gpu);
	const char *doubt = obstacle ? NULL : formula_doubt(formula, gpu->generation);

	printf("%c %-21s%-9s%s\n", obstacle ? '-' : formula->by_default ? '*' : ' ', metric->name,
	       metric->unit, metric->description);
	if (obstacle || doubt)
		printf("%32s%s: %s\n", "", obstacle ? "Not on this GPU" : "Doubted",
		       obstacle ?: doubt);
}

static int counters(int argc, char **argv)
{
	struct gpu gpu;

	command_option(argc, argv, "", NULL);
	if (optind < argc)
		usage_error("unexpected argument '%s'", argv[optind]);
	switch_clean_up();
	if (gpu_open(&gpu))
		return EXIT_FAILURE;

	print_gpu(&gpu);
	printf("\n%-11s%6s%6s  %s\n", "GROUP", "SLOTS", "FREE", "COUNTING (can be shared)");
	for (u32 group = 0; group < KGSL_GROUPS; group++)
		if (group_name(group))
			print_group(&gpu, group);
	puts("\nMetrics, each of the whole GPU. Those with * are the default set.");
	for (const struct series *series = series_table; series->name; series++)
		if (is_metric(series))
			print_metric(&gpu, series);
	close(gpu.fd);
	return EXIT_SUCCESS;
}

COMMAND(counters, "list the GPU's hardware counters and metrics, on the device", help, counters)
