// SPDX-License-Identifier: GPL-2.0
#include "commands/recording_options.h"
#include "formats/event_lists.h"
#include "util/arguments.h"
#include "util/memory.h"

/* atrace matches these against a process's name, which can be a path, with '*' as a wildcard. */
static const char app_characters[] =
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._:/@*-";

static void add_app(struct recording_options *options, const char *app)
{
	char *earlier = options->apps;

	if (!*app || *app == '-' || app[strspn(app, app_characters)])
		usage_error("--app takes one package name, such as com.example.game, not '%s'", app);
	options->apps = xasprintf("%s%s%s", earlier ?: "", earlier ? "," : "", app);
	free(earlier);
}

bool recording_option(struct recording_options *options, int option, const char *value)
{
	if (option == RECORDING_OPTION_APP)
		add_app(options, value);
	else if (option == RECORDING_OPTION_GPU_ONLY)
		options->gpu_only = true;
	else
		return false;
	return true;
}

u32 recording_events(const struct recording_options *options)
{
	if (options->gpu_only && options->apps)
		usage_error("--gpu-only leaves out the markers that --app asks for");
	return EVENTS_GPU_SIDE | (options->gpu_only ? 0 : EVENTS_CPU_SIDE);
}
