// SPDX-License-Identifier: GPL-2.0
/* One file can define only one header's events. events.c has those of adreno_trace.h. */
#define CREATE_TRACE_POINTS
#include "kgsl_trace.h"
