/* SPDX-License-Identifier: GPL-2.0 */
/* The properties of a random device, its load, and how it is traced. */
#ifndef DEVICE_H
#define DEVICE_H

#include "../programs/common.h"

#define WRAP	4294967296.0
#define SLEWS	64

enum source { FROM_SYNC, FROM_SUBMITTED, FROM_DIRECT, SOURCES };
enum on_sleep { RESTARTS, LANDS_AHEAD, PAUSES, RUNS_ON, IS_RESEEDED, SLEEP_KINDS };
/* A steady stream; wakes of 1 to 3 batches; batches of seconds; 200 at a time */
enum load { FRAMES, SPARSE, COMPUTE, DEEP, LOADS };
enum retiring { PROMPTLY, LATE, COALESCED, RETIRING_KINDS };

/* From @from_ns the CPU's clock is slewed by @rate. Until then it had lost @lost_ns. */
struct slew {
	double from_ns;
	double rate;
	double lost_ns;
};

struct device {
	double hz;
	double drift;
	double ramp_per_s;
	double first_ticks;
	double skew_ns;		/* of the counter that the GPU writes */
	bool narrow;
	enum on_sleep on_sleep;
	struct cores cores;
	double often_late_ns;	/* three stamps in four are later by about this */

	enum load load;
	double frame_ns;
	int per_frame;		/* batches */
	double awake_ns;	/* the mean stretch between sleeps */
	enum retiring retiring;
	double late_ns;		/* by how much, or how often, events are late or coalesced */

	enum source source;
	bool queued_events;
	bool ready_events;
	bool power_events;
	bool gmu_sync_events;
	bool kgsl_time;		/* submitted says when the counter was read, in the same clock */
	double rounding_ns;	/* stamps are rounded to a multiple of this */
	struct slew slews[SLEWS + 1];	/* repeated for ever; the last marks their end */

	bool unruly;		/* its stamps may break what the manual assumes of them */
	bool hides_submits;	/* some never reach the tap, so no tally can count them */
	long long mishap_odds;	/* 0 on a healthy device */
};

/* A trace, unlike the module, may be in a slewed clock, rounded, and short of some events. */
struct device random_device(struct dice *dice, bool healthy, bool traced);

/* How often its crystal has swung by time @ns of the CPU's clock */
double oscillations(const struct device *device, double ns);

#endif /* DEVICE_H */
