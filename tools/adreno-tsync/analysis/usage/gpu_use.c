// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/usage/gpu_use.h"

enum batch_figure { FIGURE_ACTIVE, FIGURE_WAIT, FIGURE_LATENCY };

static void add_batch(struct gpu_use *use, const struct batch *batch)
{
	tally_add(&use->batches, batch->quality);
	if (!batch_has_duration(batch))
		return;
	use->gpu_ns += batch->active;
	use->inferred |= batch->active_inferred && batch->end > batch->start;
	if (batch_timed(batch)) {
		use->preempted_ns += elapsed(batch->active, batch->end - batch->start);
		use->has_queued |= !!batch->queued;
	}
}

static void add_figure(struct figures *ns, const struct batch *batch, enum batch_figure figure,
		       bool from_queued)
{
	u64 from = from_queued ? batch->queued : batch->submit;

	if (figure == FIGURE_ACTIVE && batch_has_duration(batch))
		figures_add(ns, batch->active);
	else if (figure != FIGURE_ACTIVE && batch_timed(batch) && from)
		figures_add(ns, elapsed(from, figure == FIGURE_WAIT ? batch->start : batch->end));
}

void gpu_use_measure(struct gpu_use *use, const struct context *const *contexts, size_t count,
		     const struct selection *selection, u64 duration_ns)
{
	struct spread *const spreads[] = { &use->active, &use->wait, &use->latency };

	*use = (struct gpu_use){};
	for (size_t row = 0; row < count; row++)
		for (size_t i = 0; i < contexts[row]->count; i++)
			if (selection_has_batch(selection, &contexts[row]->batches[i]))
				add_batch(use, &contexts[row]->batches[i]);
	use->percent = duration_ns ? 100.0 * use->gpu_ns / duration_ns : NAN;

	/* One figure at a time, since each takes eight bytes a batch until it is sorted */
	for (enum batch_figure figure = 0; figure < ARRAY_SIZE(spreads); figure++) {
		struct figures ns = {};

		for (size_t row = 0; row < count; row++)
			for (size_t i = 0; i < contexts[row]->count; i++)
				if (selection_has_batch(selection, &contexts[row]->batches[i]))
					add_figure(&ns, &contexts[row]->batches[i], figure,
						   use->has_queued);
		*spreads[figure] = figures_spread(&ns);
	}
}
