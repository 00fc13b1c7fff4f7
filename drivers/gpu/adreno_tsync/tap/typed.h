/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The typed probes
 *
 * These probes are compiled against the headers in KGSL_SRC, so the compiler checks
 * their prototypes and supplies their offsets. They assume nothing of the running KGSL
 * until the audit has passed: until then, and always for rare events, they read its
 * memory through copy_from_kernel_nofault().
 */
#ifndef TSYNC_TYPED_H
#define TSYNC_TYPED_H

#include "core/event.h"

/**
 * struct tsync_typed - the probes, and the KGSL that they are for
 * @absent: why there are none, or NULL
 * @probes: by event type; NULL where the headers have no such event
 * @retire_info: the events pass their numbers as in KGSL for Linux 5.4 and later
 * @active: retired has that field
 * @address_size: bytes in the addresses that adreno_gpu_fault passes
 */
struct tsync_typed {
	const char *absent;
	void *probes[TSYNC_EVENT_TYPES];
	bool retire_info;
	bool active;
	u8 address_size;
};

extern const struct tsync_typed tsync_typed;

#endif /* TSYNC_TYPED_H */
