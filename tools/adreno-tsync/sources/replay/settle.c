// SPDX-License-Identifier: GPL-2.0
#include "sources/replay/caps.h"
#include "sources/replay/frequency.h"
#include "sources/replay/landmarks.h"
#include "sources/replay/settle.h"
#include "sources/replay/settled.h"

/* KGSL reports a change of frequency by two events, which are at most this far apart. */
#define TWINS_NS NSEC_PER_MSEC

/**
 * struct settling - the pass over what was set aside, in the order in which it was printed
 * @input: whose it is
 * @landmarks: for events that carry ticks
 * @evidence: for frequency_settle()
 * @caps: the cap on the frequency
 * @frequency: the latest item of the frequency, as it was printed
 * @late_ns: how late that was
 * @busy: the latest sample of the governor's, which has yet to be added, if it has a type
 */
struct settling {
	struct input *input;
	struct landmarks landmarks;
	struct spool *evidence;
	struct caps caps;
	struct item frequency;
	u64 late_ns;
	struct item busy;
};

static void place_frequency(struct settling *settling, const struct item *printed, u64 late_ns)
{
	const struct item *last = &settling->frequency;
	struct item item = *printed;

	/* Perfetto's own message for the second of the two has no ticks. */
	if (!item.series.ticks && item.ns - last->ns <= TWINS_NS &&
	    item.series.numbers[0] == last->series.numbers[0])
		late_ns = settling->late_ns;
	settling->frequency = item;
	settling->late_ns = late_ns;
	item.series.ticks = item.ns;
	item.ns -= late_ns;
	spool_add(settling->evidence, &item);
}

/* Whether the middle of @inner's interval lies in the far longer one of @outer */
static bool sums_up(const struct item *outer, const struct item *inner)
{
	double outer_ns = 1e3 * outer->series.numbers[TOTAL_US];
	double inner_ns = 1e3 * inner->series.numbers[TOTAL_US];
	double back_ns = (s64)(outer->ns - inner->ns) + inner_ns / 2;

	return outer_ns >= BUSY_SUM_NS && inner_ns > 0 && inner_ns < outer_ns &&
	       back_ns > 0 && back_ns < outer_ns;
}

/* kgsl_gpubusy adds up the polls of a second, which kgsl_pwrstats gives one by one. */
static void take_busy(struct settling *settling, struct item *item)
{
	struct item *last = &settling->busy;

	if (last->type) {
		if (sums_up(item, last))
			item->series.remark = REMARK_REPEAT;
		else if (sums_up(last, item))
			last->series.remark = REMARK_REPEAT;
		add_settled(settling->input, last);
	}
	*last = *item;
}

static void take(void *data, const struct item *printed)
{
	struct settling *settling = data;
	struct item item = *printed;
	u64 late_ns = 0;

	if (item.type != ITEM_SERIES) {
		spool_add(settling->evidence, &item);
		return;
	}
	if (item.series.ticks)
		late_ns = landmarks_lateness(&settling->landmarks, item.ns, item.series.ticks);
	item.ns -= late_ns;
	if (item.series.id == SERIES_BUS)
		spool_add(settling->evidence, &item);

	if (item.series.id == SERIES_FREQUENCY) {
		caps_take_frequency(&settling->caps, printed);
		place_frequency(settling, printed, late_ns);
	} else if (item.series.id == SERIES_FREQUENCY_CAP) {
		caps_take_cap(&settling->caps, printed);
	} else if (item.series.id == SERIES_BUSY) {
		take_busy(settling, &item);
	} else {
		add_settled(settling->input, &item);
	}
}

void settle_series(struct input *input)
{
	struct settling settling = { input, .evidence = spool_new(), .caps.input = input };
	/* Without power states, a restart of the counter may be the only sign of a wake. */
	bool needs_restarts = input->has_frequency && !input->info.kgsl[KGSL_POWER];

	if (input->has_logged || needs_restarts)
		landmarks_find(&settling.landmarks, input);
	for (size_t i = 0; needs_restarts && i < settling.landmarks.restart_count; i++)
		spool_add(settling.evidence,
			  &(struct item){ settling.landmarks.restarts[i], .type = ITEM_CLOCK });
	spool_replay(input->unsettled, take, &settling);
	caps_end(&settling.caps);
	if (settling.busy.type)
		add_settled(input, &settling.busy);
	frequency_settle(input, settling.evidence);

	landmarks_free(&settling.landmarks);
	spool_free(settling.evidence);
	spool_free(input->unsettled);
	input->unsettled = NULL;
}
