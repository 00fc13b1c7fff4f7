/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOL_REDACT_H
#define TOOL_REDACT_H

#include "input/input.h"

/* Writes a capture that names only the @count processes in @keep. Exits if one is not there. */
void redact_write(struct input *input, FILE *file, const char *const *keep, size_t count);

#endif /* TOOL_REDACT_H */
