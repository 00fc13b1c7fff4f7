/* SPDX-License-Identifier: GPL-2.0 */
/*
 * When a read of the counters took place. It lies between the CPU's clock before the ioctl and
 * after it, which can be far apart. The read also returns ALWAYSON, whose ticks are those of the
 * batches, so the timed batches on either side of it give a second and mostly narrower answer.
 */
#ifndef DEVICE_COUNTERS_DATING_H
#define DEVICE_COUNTERS_DATING_H

#include "device/counters/activity.h"

/* The start or end of a timed batch. @ns is 0 for none. */
struct anchor {
	u64 ns;
	u64 ticks;
	u32 error_ns;
};

/**
 * struct dating - what is known of the time of one read
 * @call: the CPU's clock around the ioctl
 * @first_ticks: ALWAYSON before the other counters
 * @last_ticks: ALWAYSON after them
 * @before: the latest anchor before the call returned
 * @after: the earliest after that
 */
struct dating {
	struct span call;
	u64 first_ticks;
	u64 last_ticks;
	struct anchor before;
	struct anchor after;
};

/* Keeps @anchor if it is nearer than the one on its side. */
void dating_offer(struct dating *dating, const struct anchor *anchor);

/* The time within which all of the read's counters were read */
struct span dating_span(const struct dating *dating, const struct activity *activity,
			double ns_per_tick);

/* The time between two reads by ALWAYSON, or 0 if the CPU's clock shows that ALWAYSON stepped */
double dating_between(const struct dating *from, const struct dating *to, double ns_per_tick);

#endif /* DEVICE_COUNTERS_DATING_H */
