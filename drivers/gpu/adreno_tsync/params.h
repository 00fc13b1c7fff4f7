/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TSYNC_PARAMS_H
#define TSYNC_PARAMS_H

#include <linux/types.h>

enum tsync_direct_mode {
	TSYNC_DIRECT_IF_NAMED = -1,
	TSYNC_DIRECT_NEVER = 0,
	TSYNC_DIRECT_DERIVED = 1,
};

/* Fixed once the module has loaded. params.c describes each. */
struct tsync_params {
	unsigned int nominal_hz;
	unsigned int max_batches;
	unsigned int queue_events;
	unsigned int ring_records;
	unsigned int hang_ms;
	int direct;
	bool scalar_probes;
};

extern struct tsync_params tsync_params;

int tsync_params_check(void);

#endif /* TSYNC_PARAMS_H */
