/* SPDX-License-Identifier: GPL-2.0 */
/* The options that record and top share, which ask for hardware counters */
#ifndef DEVICE_COUNTERS_COUNTER_OPTIONS_H
#define DEVICE_COUNTERS_COUNTER_OPTIONS_H

#include <getopt.h>

#include "device/counters/sampler.h"
#include "util/macros.h"

/* For a command's struct option list, its switch and its --help */
enum { COUNTER_OPTION_LIST = 0x3000, COUNTER_OPTION_PERIOD, COUNTER_OPTION_SWITCH };
#define COUNTER_LONG_OPTIONS								\
	SEVERAL({ "counters", optional_argument, NULL, COUNTER_OPTION_LIST },		\
		{ "counter-period", required_argument, NULL, COUNTER_OPTION_PERIOD },	\
		{ "enable-perfcounter", no_argument, NULL, COUNTER_OPTION_SWITCH })
#define COUNTER_OPTIONS_HELP									\
	"      --counters [LIST]   sample hardware counters: metrics, 'default', 'all' or\n"	\
	"                          GROUP:NUMBER, joined by commas. See 'counters'.\n"		\
	"      --counter-period MS the time between samples, 1 to 50 (5)\n"			\
	"      --enable-perfcounter\n"								\
	"                          turn KGSL's perfcounter switch on until the end\n"

/* Returns false for an @option that is not one of these. Exits on a bad value. */
bool counter_option(struct sampler_request *request, int option, int argc, char **argv);

/* Call after the last option. Exits if they make no sense together. */
void counter_options_end(struct sampler_request *request);

#endif /* DEVICE_COUNTERS_COUNTER_OPTIONS_H */
