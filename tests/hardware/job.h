/* SPDX-License-Identifier: GPL-2.0 */
/* What a load program puts in a batch's buffer, for the hardware model to "draw" */
#ifndef MODEL_JOB_H
#define MODEL_JOB_H

#include <linux/types.h>

/* The CP's no-op packet with seven words, so that the buffer is well formed for any other reader */
#define MODEL_JOB_HEADER	0x70100007

#define MODEL_TOP_MHZ		690

enum model_hang {
	MODEL_NO_HANG,
	MODEL_HANG_DETECTED,	/* at the end of its work it hangs, and the hardware says so */
	MODEL_HANG_SILENT,	/* the same, but only a timeout can tell */
};

/**
 * struct model_job - one batch's work
 * @header: MODEL_JOB_HEADER
 * @hang: an enum model_hang
 * @duration_ns: how long it runs at MODEL_TOP_MHZ
 * @queued_ns: when it was queued. This is its name in the truth, as contexts' ids are reused.
 * @unused: pads it to the packet's length
 */
struct model_job {
	__u32 header;
	__u32 hang;
	__u64 duration_ns;
	__u64 queued_ns;
	__u64 unused;
};

#endif /* MODEL_JOB_H */
