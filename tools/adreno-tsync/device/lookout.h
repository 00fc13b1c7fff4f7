/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a watch beside a live recording: in the background, when it is due or the user asks */
#ifndef DEVICE_LOOKOUT_H
#define DEVICE_LOOKOUT_H

#include "device/background.h"
#include "device/watch.h"
#include "sources/replay/ledger.h"

/**
 * struct lookout - set the first three and zero the rest. It must not move.
 * @watch: what it runs
 * @window: what that looks into
 * @ledger: puts the overdue batches into @window as it is closed; NULL once it has been
 * @background: where @watch runs
 * @now_ns: when the latest run began
 * @is_last: the recording has ended
 * @asked: from the first request for a file that has not been met to the last; or all zeroes
 * @fault_ns: the earliest fault that @watch has not been told of, or 0
 */
struct lookout {
	struct watch watch;
	struct window *window;
	struct ledger *ledger;
	struct background background;
	u64 now_ns;
	bool is_last;
	struct span asked;
	u64 fault_ns;
};

/* Call with each item. */
void lookout_notice(struct lookout *lookout, const struct item *item);

/* The user wants a file of what led up to @now_ns. */
void lookout_ask(struct lookout *lookout, u64 now_ns);

/* Call often. It also has the window forget what is no longer needed. */
void lookout_tick(struct lookout *lookout, u64 now_ns);

/* Saves all that is left, and sums up. Returns 0, or -1 after reporting what it failed to do. */
int lookout_end(struct lookout *lookout, u64 end_ns);

#endif /* DEVICE_LOOKOUT_H */
