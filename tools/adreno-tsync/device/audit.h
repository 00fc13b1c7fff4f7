/* SPDX-License-Identifier: GPL-2.0 */
/* What a short recording says about whether this device's GPU times can be trusted */
#ifndef DEVICE_AUDIT_H
#define DEVICE_AUDIT_H

#include "device/recorder.h"
#include "sources/input.h"
#include "util/message.h"

/**
 * struct audit - the findings so far
 * @file: gets a line for each
 * @failed: how many were bad
 */
struct audit {
	FILE *file;
	unsigned int failed;
};

void audit_finding(struct audit *audit, bool good, const char *name, const char *format, ...)
	PRINTF_LIKE(4, 5);

/* Judges the load, the clock, causality and loss. @input is NULL if it has no batches. */
void audit_batches(struct audit *audit, struct input *input);

/* Judges the module's records against what KGSL's own events give for the same session. */
void audit_agreement(struct audit *audit, const struct session *session,
		     struct input *from_module, struct input *from_kgsl);

#endif /* DEVICE_AUDIT_H */
