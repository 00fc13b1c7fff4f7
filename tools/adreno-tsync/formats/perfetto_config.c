// SPDX-License-Identifier: GPL-2.0
#include "formats/atrace.h"
#include "formats/event_lists.h"
#include "formats/perfetto_config.h"

/* Events that the tool does not read, but Perfetto's UI uses */
static const struct {
	u32 group;
	const char *name;
} ui_events[] = {
	{ EVENTS_SYSTEM, "power/suspend_resume" },
	{ EVENTS_CPU, "sched/sched_process_free" },
};

static const struct {
	u32 group;
	const char *comment;
} sections[] = {
	{ EVENTS_MODULE, "The module's records" },
	{ EVENTS_BATCHES, "KGSL's own events, from which the tool can time batches" },
	{ EVENTS_GPU, "The GPU's frequency, power, memory, heat and faults" },
	{ EVENTS_WAITS, "What held a batch or a thread back" },
	{ EVENTS_DISPLAY, "The display" },
	{ EVENTS_CPU, "Scheduling, CPU frequency and idle: by far the most events" },
	{ EVENTS_SYSTEM, "Threads' names, suspends, and unloading, which can empty the buffer" },
	{ EVENTS_MARKERS, "Markers. An app's own also need atrace_apps." },
};

static const char xr_frames[] =
	"    # A headset's frames. Before Android 11, Perfetto refuses this source: delete it.\n"
	"    track_event_config {\n"
	"      disabled_categories: \"*\"\n"
	"      enabled_categories: \"xr_runtime_client\"\n"
	"      enabled_categories: \"xr_runtime_server\"\n"
	"    }\n";

static void write_marker_request(FILE *file, const char *apps)
{
	static const char *const categories[] = { ATRACE_CATEGORIES };

	fputs("      ftrace_events: \"ftrace/print\"\n", file);
	for (size_t i = 0; i < ARRAY_SIZE(categories); i++)
		fprintf(file, "      atrace_categories: \"%s\"\n", categories[i]);
	while (apps && *apps) {
		int length = strcspn(apps, ",");

		fprintf(file, "      atrace_apps: \"%.*s\"\n", length, apps);
		apps += length + !!apps[length];
	}
}

static void write_group(FILE *file, const struct perfetto_request *request, u32 group)
{
	const struct event *event;

	for_each_event_in(event, group)
		if (!request->has_waking || !event_is_spare_wakeup(event))
			fprintf(file, "      ftrace_events: \"%s/%s\"\n", event->system, event->name);
	for (size_t i = 0; i < ARRAY_SIZE(ui_events); i++)
		if (ui_events[i].group == group)
			fprintf(file, "      ftrace_events: \"%s\"\n", ui_events[i].name);
	if (group == EVENTS_MARKERS)
		write_marker_request(file, request->apps);
}

static void write_events(FILE *file, const struct perfetto_request *request)
{
	const char *separator = "";

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		if (!(request->events & sections[i].group))
			continue;
		fprintf(file, "%s      # %s\n", separator, sections[i].comment);
		write_group(file, request, sections[i].group);
		separator = "\n";
	}
}

/* Returns false if the user's config has the source. Two of a kind would give events twice. */
static bool open_source(FILE *file, const struct user_config *theirs, const char *name)
{
	if (user_config_lists(theirs->sources, name))
		return false;
	fprintf(file, "\ndata_sources {\n  config {\n    name: \"%s\"\n", name);
	if (theirs->buffers)
		fprintf(file, "    target_buffer: %u\n", theirs->buffers);
	return true;
}

static void write_source(FILE *file, const struct user_config *theirs, const char *name,
			 const char *settings)
{
	if (open_source(file, theirs, name))
		fprintf(file, "%s  }\n}\n", settings);
}

static void write_ftrace_source(FILE *file, const struct perfetto_request *request)
{
	struct user_config without_sources = { .buffers = request->theirs.buffers };

	open_source(file, &without_sources, "linux.ftrace");
	fputs("    ftrace_config {\n", file);
	write_events(file, request);
	fputs("    }\n  }\n}\n", file);
}

/* Perfetto refuses a config that sets one of these twice. */
static void write_settings(FILE *file, const struct perfetto_request *request)
{
	static const char *const draining[][2] = {
		{ "write_into_file", "true" },
		{ "file_write_period_ms", "2500" },
		{ "flush_period_ms", "10000" },
	};
	const char *fields = request->theirs.fields;

	if (request->duration_ms)
		fprintf(file, "duration_ms: %llu\n", request->duration_ms);
	/* A config with triggers keeps what leads up to one, so its buffers must not be drained. */
	if (user_config_lists(fields, "trigger_config"))
		return;
	fputs("\n# Drain the buffer as the trace goes, so that any duration fits.\n", file);
	for (size_t i = 0; i < ARRAY_SIZE(draining); i++)
		if (!user_config_lists(fields, draining[i][0]))
			fprintf(file, "%s: %s\n", draining[i][0], draining[i][1]);
}

/* It goes first, so that its buffers keep their numbers. */
static void write_theirs(FILE *file, const struct perfetto_request *request)
{
	const struct user_config *theirs = &request->theirs;

	fwrite(theirs->text, 1, theirs->ftrace_at, file);
	if (theirs->ftrace_at) {
		fputc('\n', file);
		write_events(file, request);
	}
	fprintf(file, "%s\n", theirs->text + theirs->ftrace_at);
}

void config_write(FILE *file, const struct perfetto_request *request)
{
	const struct user_config *theirs = &request->theirs;

	if (theirs->text)
		write_theirs(file, request);
	write_settings(file, request);
	fputs("\nbuffers {\n  size_kb: 65536\n}\n", file);
	if (!theirs->ftrace_at)
		write_ftrace_source(file, request);
	write_source(file, theirs, "linux.process_stats",
		     "    process_stats_config {\n      scan_all_processes_on_start: true\n    }\n");
	if (request->events & EVENTS_GPU)
		write_source(file, theirs, "android.gpu.memory", "");
	if (request->events & EVENTS_DISPLAY)
		write_source(file, theirs, "android.surfaceflinger.frametimeline", "");
	if (request->events & EVENTS_CPU)
		write_source(file, theirs, "linux.system_info", "");
	for (size_t i = 0; i < request->source_count; i++)
		write_source(file, theirs, request->sources[i], "");
	if (request->events & EVENTS_MARKERS && !request->before_android_11)
		write_source(file, theirs, "track_event", xr_frames);
}
