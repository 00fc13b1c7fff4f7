/* SPDX-License-Identifier: GPL-2.0 */
/* The same as kgsl_device.h, for the Adreno half of KGSL. */
#ifndef KGSL_SIM_ADRENO_H
#define KGSL_SIM_ADRENO_H

#include "kgsl_device.h"

struct adreno_context {
	struct kgsl_context base;
	unsigned int timestamp;
};

struct adreno_ringbuffer {
	struct adreno_context *drawctxt_active;
	int id;
};

#endif /* KGSL_SIM_ADRENO_H */
