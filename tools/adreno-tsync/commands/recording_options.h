/* SPDX-License-Identifier: GPL-2.0 */
/* The options that record and capture share, which say how much to record */
#ifndef COMMANDS_RECORDING_OPTIONS_H
#define COMMANDS_RECORDING_OPTIONS_H

#include <getopt.h>
#include <kernel_shim.h>

#include "util/macros.h"

/**
 * struct recording_options - all zeroes is the default
 * @apps: each --app, joined by commas, or NULL. It has only the characters of package names.
 * @gpu_only: --gpu-only
 */
struct recording_options {
	char *apps;
	bool gpu_only;
};

/* For a command's struct option list, its switch and its --help */
enum { RECORDING_OPTION_APP = 0x2000, RECORDING_OPTION_GPU_ONLY };
#define RECORDING_LONG_OPTIONS							\
	SEVERAL({ "app", required_argument, NULL, RECORDING_OPTION_APP },	\
		{ "gpu-only", no_argument, NULL, RECORDING_OPTION_GPU_ONLY })
#define RECORDING_OPTIONS_HELP								\
	"      --app PACKAGE       also record this Android app's own markers; may be\n"	\
	"                          repeated\n"						\
	"      --gpu-only          leave out scheduling, CPU states and markers, which\n"	\
	"                          are most of a recording\n"

/* Returns false for an @option that is not one of these. Exits on a bad @value. */
bool recording_option(struct recording_options *options, int option, const char *value);

/* The groups of events to record beside the batches. Exits if the options conflict. */
u32 recording_events(const struct recording_options *options);

#endif /* COMMANDS_RECORDING_OPTIONS_H */
