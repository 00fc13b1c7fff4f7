// SPDX-License-Identifier: GPL-2.0
#include "sources/bytes/spool.h"
#include "sources/reader.h"
#include "sources/replay/ledger.h"
#include "sources/replay/reconcile.h"

/* @found holds what is to be added, as the input's spool takes nothing while it is replayed. */
struct reconciling {
	struct input *input;
	struct spool *found;
};

/* A hole with no times stands where its item does. One with a start alone has no end. */
static void note_hole(void *data, const struct item *item)
{
	const struct adreno_tsync_lost *lost = &item->lost;
	struct input *input = data;
	u64 ns = input_on_timeline(input, item->ns);

	if (item->type == ITEM_UNLOAD)
		spans_add(&input->holes, 0, MAX_NS);
	else if (item->type == ITEM_LOST && !lost->from_ns)
		spans_add(&input->holes, item->ns ? ns : 0, item->ns ? ns : MAX_NS);
	else if (item->type == ITEM_LOST)
		spans_add(&input->holes,
			  lost->from_ns + clocks_loss_shift(input, lost, lost->from_ns),
			  lost->to_ns ? lost->to_ns + clocks_loss_shift(input, lost, lost->to_ns) :
					MAX_NS);
}

bool reconcile_has_hole(const struct input *input, struct span span)
{
	return spans_touch(&input->holes,
			   elapsed(LEDGER_LAG_NS, input_on_timeline(input, span.from)),
			   input_on_timeline(input, span.to) + LEDGER_LAG_NS);
}

static bool is_excused(void *data, struct span span)
{
	return reconcile_has_hole(((struct reconciling *)data)->input, span);
}

static void take_missing(void *data, const struct item_hole *hole)
{
	spool_add(((struct reconciling *)data)->found,
		  &(struct item){ hole->lost.from_ns, ITEM_LOST, -1, .hole = *hole });
}

/* The record that the core would have made of it, had it been told that the input ends */
static void take_overdue(void *data, u64 ns, const struct adreno_tsync_batch *batch)
{
	struct reconciling *reconciling = data;
	const struct input *input = reconciling->input;
	struct item item = { input->info.recorded.to, ITEM_OVERDUE, -1, .batch = *batch };

	ns = input_on_timeline(input, ns);
	if (!batch->submit_ns)
		item.batch.submit_ns = ns - clocks_record_shift(input, ns, batch->boot_offset_ns);
	item.batch.quality |= ADRENO_TSYNC_Q_NEVER_RETIRED | ADRENO_TSYNC_Q_NO_GPU_TIME |
			      ADRENO_TSYNC_Q_CUT_SHORT;
	spool_add(reconciling->found, &item);
}

static void add_found(void *data, const struct item *item)
{
	struct input *input = data;
	struct item made = *item;

	note_hole(input, item);
	if (item->type == ITEM_LOST)
		made.type = ITEM_UNRECORDED;
	spool_add(input->spool, &made);
}

void reconcile_records(struct input *input)
{
	const struct input_info *info = &input->info;
	struct reconciling reconciling = { .input = input };
	struct ledger *ledger;

	if (!info->from_module || info->from_timeline)
		return;
	if (info->items[ITEM_LOST] || info->items[ITEM_UNLOAD])
		spool_replay(input->spool, note_hole, input);
	spans_merge(&input->holes);
	if (!info->items[ITEM_BATCH] ||
	    !(info->items[ITEM_SUBMIT] || info->kgsl[KGSL_SUBMITTED] || info->kgsl[KGSL_RETIRED]))
		return;

	reconciling.found = spool_new();
	ledger = ledger_new(&(struct ledger_sink){ take_missing, take_overdue, is_excused,
						   &reconciling });
	spool_replay(input->spool, ledger_take, ledger);
	ledger_close(ledger, info->recorded.to);
	spool_replay(reconciling.found, add_found, input);
	spool_free(reconciling.found);
	spans_merge(&input->holes);
}
