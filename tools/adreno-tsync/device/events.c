// SPDX-License-Identifier: GPL-2.0
#include <stddef.h>

#include "device/events.h"

const char *const kgsl_batch_events[] = {
	"kgsl/adreno_cmdbatch_queued",
	"kgsl/adreno_cmdbatch_ready",
	"kgsl/adreno_cmdbatch_sync",
	"kgsl/adreno_cmdbatch_submitted",
	"kgsl/adreno_cmdbatch_retired",
	"kgsl/adreno_cmdbatch_fault",
	"kgsl/gmu_ao_sync",
	"kgsl/kgsl_context_create",
	"kgsl/kgsl_context_detach",
	"kgsl/kgsl_context_destroy",
	NULL
};

const char *const kgsl_counter_events[] = {
	"power/gpu_frequency",
	"kgsl/gpu_frequency",
	"kgsl/kgsl_pwrlevel",
	"kgsl/kgsl_gpubusy",
	"kgsl/kgsl_pwr_set_state",
	NULL
};
