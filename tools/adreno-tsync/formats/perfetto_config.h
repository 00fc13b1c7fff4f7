/* SPDX-License-Identifier: GPL-2.0 */
/* What to ask of Perfetto, as a text config. The files in tools/perfetto come from here too. */
#ifndef FORMATS_PERFETTO_CONFIG_H
#define FORMATS_PERFETTO_CONFIG_H

#include <kernel_shim.h>
#include <stdio.h>

#include "formats/user_config.h"

/**
 * struct perfetto_request - a recording
 * @duration_ms: how long; 0 to leave that to @theirs
 * @events: the groups of trace events: see event_lists.h
 * @has_waking: the device is known to allow sched_waking, so sched_wakeup is not needed
 * @before_android_11: its Perfetto does not know track_event_config
 * @apps: Android apps whose own markers are wanted, joined by commas, or NULL
 * @sources: names of further data sources
 * @source_count: how many
 * @theirs: the user's config, or all zeroes. Where both set something, it wins.
 *
 * Names are written as they are, so they must hold no quote, backslash or line end.
 */
struct perfetto_request {
	u64 duration_ms;
	u32 events;
	bool has_waking;
	bool before_android_11;
	const char *apps;
	char **sources;
	size_t source_count;
	struct user_config theirs;
};

/* Perfetto refuses a config with a field that it does not know, so this keeps to old fields. */
void config_write(FILE *file, const struct perfetto_request *request);

#endif /* FORMATS_PERFETTO_CONFIG_H */
