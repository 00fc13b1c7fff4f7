/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Holds the module to "every batch, once". A batch that the module's submit event or one of
 * KGSL's own events has shown going to the GPU is due a record. The ledger follows those that
 * are due, and tells which never got one, and which were still on the GPU long before the end.
 */
#ifndef SOURCES_REPLAY_LEDGER_H
#define SOURCES_REPLAY_LEDGER_H

#include "formats/hole.h"
#include "util/spans.h"

/*
 * The module holds a record back for 16 ms, and events are turned on and off one by one. So
 * a record may lie this far outside a recording that shows its batch.
 */
#define LEDGER_LAG_NS (200 * NSEC_PER_MSEC)

/**
 * struct ledger_sink - what the ledger finds. All times are the items' own stamps.
 * @missing: a run of one context's batches has no records; NULL if that cannot happen
 * @overdue: a batch was submitted at @ns and has not retired. If only KGSL's event told of
 *	it, @batch has no times, and the owner of its context's last record.
 * @excused: whether a loss that is known already explains one from @span; may be NULL
 * @data: the first argument of each
 */
struct ledger_sink {
	void (*missing)(void *data, const struct item_hole *hole);
	void (*overdue)(void *data, u64 ns, const struct adreno_tsync_batch *batch);
	bool (*excused)(void *data, struct span span);
	void *data;
};

struct ledger;

struct ledger *ledger_new(const struct ledger_sink *sink);

/* Give it every item, about in order of time. */
void ledger_take(void *ledger, const struct item *item);

/* The recording ended at @end_ns. Tells of what is still due, and frees the ledger. */
void ledger_close(struct ledger *ledger, u64 end_ns);

#endif /* SOURCES_REPLAY_LEDGER_H */
