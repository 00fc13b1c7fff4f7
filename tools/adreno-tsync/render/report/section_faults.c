// SPDX-License-Identifier: GPL-2.0
/* Each time that the GPU hung or was reset */
#include "model/holders.h"
#include "render/fault_print.h"
#include "render/report/sections.h"

/* Until a timeout, KGSL lets rings of higher priority preempt the batch that hangs. */
static bool others_ran(const struct timeline *timeline, const struct adreno_tsync_fault *record)
{
	struct span hang = { record->began_ns, record->fault_ns };
	struct holders holders = {};

	if (!hang.from || !hang.to)
		return false;
	holders_tally(&holders, timeline, hang, NULL);
	free(holders.all);
	return holders.count;
}

static void say_fault(const struct page *page, const struct timeline *timeline,
		      const struct fault *fault)
{
	const struct adreno_tsync_fault *record = &fault->record;
	struct hitch_card card = {
		.kind = CARD_FAULT,
		.row = fault->context ? fault->context->row : 0,
		.origin = timeline->extent.from,
		.span = fault->span,
	};
	char *length = fault_length_text(record);

	page_append(&card.text, "At %.3f s, ", to_seconds(fault_time(record)));
	if (record->ctx)
		page_append(&card.text, "batch %u of %s faulted.", record->timestamp, fault->culprit);
	else
		page_append(&card.text, "the GPU was reset, and no batch is named as the cause.");
	page_append(&card.text, " The GPU stopped for %s", length);
	if (record->began_ns)
		page_append(&card.text, ", from %.3f s", to_seconds(record->began_ns));
	if (others_ran(timeline, record))
		page_append(&card.text, ", though other rings ran before the reset");
	page_append(&card.text, ".");
	if (!record->fault_ns)
		page_append(&card.text, " This is inferred from the batches; %s.",
			    "the trace lacks KGSL's report of it");
	else if (!record->resumed_ns)
		page_append(&card.text, " The trace does not show it coming back.");
	page->hitch(page->file, &card);
	free(card.text);
	free(length);
}

void section_faults(const struct page *page, const struct summary *summary)
{
	if (summary->fault_count)
		page_say(page, STYLE_BAD_NEWS, "GPU faults: %zu", summary->fault_count);
	for (size_t i = 0; i < summary->fault_count; i++)
		say_fault(page, summary->timeline, summary->faults[i]);
}
