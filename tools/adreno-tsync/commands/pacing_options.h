/* SPDX-License-Identifier: GPL-2.0 */
/* The options that say how to find frames, which report, compare and convert share */
#ifndef COMMANDS_PACING_OPTIONS_H
#define COMMANDS_PACING_OPTIONS_H

#include "analysis/pacing.h"
#include "util/arguments.h"

/* For a command's struct option list, its switch and its --help */
enum { PACING_OPTION_HZ = 0x800, PACING_OPTION_GAP };
#define PACING_LONG_OPTIONS							\
	SEVERAL({ "hz", required_argument, NULL, PACING_OPTION_HZ },		\
		{ "frame-gap", required_argument, NULL, PACING_OPTION_GAP })
#define PACING_OPTIONS_HELP								\
	"      --hz RATE           the display's refresh rate (default: measured)\n"	\
	"      --frame-gap MS      in a context with no EOF flag, a frame ends when no\n"	\
	"                          batch arrives for this long; 0 makes each batch a frame\n"

/* Returns whether @option was one of these. */
static inline bool pacing_option(struct pacing_options *options, int option, const char *value)
{
	if (option == PACING_OPTION_HZ) {
		options->hz = command_number("--hz", value, 1, 1000);
	} else if (option == PACING_OPTION_GAP) {
		options->gap_ns = command_number("--frame-gap", value, 0, 1000) * NSEC_PER_MSEC +
				  0.5;
		options->has_gap = true;
	}
	return option == PACING_OPTION_HZ || option == PACING_OPTION_GAP;
}

#endif /* COMMANDS_PACING_OPTIONS_H */
