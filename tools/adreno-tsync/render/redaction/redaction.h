/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a capture with all of a trace's timing, and the identity of only some processes. */
#ifndef RENDER_REDACTION_REDACTION_H
#define RENDER_REDACTION_REDACTION_H

#include "sources/input.h"

#define REDACTED_NAME "Other-Processes"

/* @keep is as for kept_find(). @input must have been opened with the sched option. */
void redact_write(struct input *input, FILE *file, const char *const *keep, size_t count);

#endif /* RENDER_REDACTION_REDACTION_H */
