// SPDX-License-Identifier: GPL-2.0
#include "device/lookout.h"
#include "device/session.h"

/* A review may cause a hitch once it competes for a CPU, but it must end before the next is due. */
#define PATIENCE_NS (2 * NSEC_PER_SEC)

void lookout_notice(struct lookout *lookout, const struct item *item)
{
	if (item->type == ITEM_FAULT ||
	    (item->type == ITEM_KGSL && kgsl_tells_of_fault(item->kgsl.kind)))
		lookout->fault_ns = lookout->fault_ns ?: item->ns;
}

void lookout_ask(struct lookout *lookout, u64 now_ns)
{
	span_extend(&lookout->asked, now_ns);
}

static bool request_is_ripe(const struct lookout *lookout)
{
	return lookout->asked.to &&
	       (lookout->is_last || lookout->now_ns >= lookout->asked.to + SESSION_SETTLE_NS);
}

static bool review_is_due(const struct lookout *lookout)
{
	u64 due_ns = watch_due_ns(&lookout->watch);

	return lookout->is_last ? due_ns != TSYNC_NEVER : lookout->now_ns >= due_ns;
}

static void work(void *data)
{
	struct lookout *lookout = data;

	if (lookout->ledger)
		ledger_close(lookout->ledger, lookout->now_ns);
	if (request_is_ripe(lookout))
		watch_save_now(&lookout->watch, lookout->window, lookout->asked);
	if (review_is_due(lookout))
		watch_review(&lookout->watch, lookout->window, lookout->now_ns, lookout->is_last);
}

/* Returns whether the watch is free, and so may be changed. */
static bool collect(struct lookout *lookout, bool wait)
{
	enum background_state state = background_poll(&lookout->background, wait);

	if (state == BACKGROUND_FAILED) {
		warning("the analysis of the last few seconds failed, so any event in them is lost");
		watch_skip(&lookout->watch, lookout->now_ns);
	}
	return state != BACKGROUND_BUSY;
}

static void start_if_due(struct lookout *lookout, u64 now_ns)
{
	struct background *background = &lookout->background;

	lookout->now_ns = now_ns;
	if (lookout->fault_ns)
		watch_expect_fault(&lookout->watch, lookout->fault_ns);
	lookout->fault_ns = 0;
	if (!request_is_ripe(lookout) && !review_is_due(lookout))
		return;
	background->work = work;
	background->data = lookout;
	background->result = &lookout->watch;
	background->size = sizeof(lookout->watch);
	background->patience_ns = PATIENCE_NS;
	background_start(background);
	if (request_is_ripe(lookout))
		lookout->asked = (struct span){};
}

void lookout_tick(struct lookout *lookout, u64 now_ns)
{
	if (collect(lookout, false))
		start_if_due(lookout, now_ns);
	window_advance(lookout->window,
		       watch_keep_ns(&lookout->watch, lookout->asked.from ?: now_ns));
}

int lookout_end(struct lookout *lookout, u64 end_ns)
{
	collect(lookout, true);
	lookout->is_last = true;
	start_if_due(lookout, end_ns);
	collect(lookout, true);
	return watch_sum_up(&lookout->watch);
}
