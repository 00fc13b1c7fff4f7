// SPDX-License-Identifier: GPL-2.0
#include "device/counters/counter_options.h"
#include "device/counters/plan.h"
#include "device/counters/switch.h"
#include "util/arguments.h"
#include "util/memory.h"

#define DEFAULT_PERIOD_NS	(5 * NSEC_PER_MSEC)
/* The read that follows the last batch has to come before KGSL's idle timer of 80 ms ends. */
#define MAX_PERIOD_MS		50

static void add_list(struct sampler_request *request, int argc, char **argv)
{
	const char *list = optarg;

	/* getopt takes an optional value only after '='. */
	if (!list)
		list = optind < argc && *argv[optind] != '-' ? argv[optind++] : "default";
	plan_check(list);
	request->list = request->list ? xasprintf("%s,%s", request->list, list) : list;
}

bool counter_option(struct sampler_request *request, int option, int argc, char **argv)
{
	if (option == COUNTER_OPTION_LIST)
		add_list(request, argc, argv);
	else if (option == COUNTER_OPTION_PERIOD)
		request->period_ns = NSEC_PER_MSEC *
				     command_number("--counter-period", optarg, 1, MAX_PERIOD_MS);
	else if (option == COUNTER_OPTION_SWITCH)
		request->may_switch = true;
	else
		return false;
	return true;
}

void counter_options_end(struct sampler_request *request)
{
	if (!request->list && (request->period_ns || request->may_switch))
		usage_error("%s needs --counters",
			    request->may_switch ? SWITCH_OPTION : "--counter-period");
	request->period_ns = request->period_ns ?: DEFAULT_PERIOD_NS;
}
