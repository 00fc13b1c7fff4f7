// SPDX-License-Identifier: GPL-2.0
#include "adb/config.h"
#include "device/events.h"

static const char *const module_events[] = {
	"adreno_tsync/adreno_tsync_submit",
	"adreno_tsync/adreno_tsync_cmdbatch",
	"adreno_tsync/adreno_tsync_clock",
	"adreno_tsync/adreno_tsync_lost",
	NULL
};

static const char *const system_events[] = {
	"sched/sched_switch",
	"sched/sched_waking",
	"sched/sched_process_free",
	"task/task_newtask",
	"task/task_rename",
	"power/suspend_resume",
	NULL
};

static void write_events(FILE *file, const char *const *events)
{
	for (; *events; events++)
		fprintf(file, "      ftrace_events: \"%s\"\n", *events);
}

/*
 * Perfetto passes over events that it cannot have, without a word. So ask for
 * KGSL's beside the module's: they serve if the module is absent, has been
 * reloaded or is barred by SELinux, none of which a plain adb shell can tell.
 */
void config_write(FILE *file, u64 duration_ms)
{
	fprintf(file,
		"duration_ms: %llu\n"
		"write_into_file: true\n"
		"file_write_period_ms: 2500\n"
		"flush_period_ms: 10000\n"
		"buffers {\n"
		"  size_kb: 65536\n"
		"}\n"
		"data_sources {\n"
		"  config {\n"
		"    name: \"linux.ftrace\"\n"
		"    ftrace_config {\n", duration_ms);
	write_events(file, module_events);
	write_events(file, kgsl_batch_events);
	write_events(file, kgsl_counter_events);
	write_events(file, system_events);
	fputs("    }\n"
	      "  }\n"
	      "}\n"
	      "data_sources {\n"
	      "  config {\n"
	      "    name: \"linux.process_stats\"\n"
	      "    process_stats_config {\n"
	      "      scan_all_processes_on_start: true\n"
	      "    }\n"
	      "  }\n"
	      "}\n", file);
}
