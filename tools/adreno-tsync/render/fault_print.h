/* SPDX-License-Identifier: GPL-2.0 */
/* A fault in words and in JSON, the same in a report and in top */
#ifndef RENDER_FAULT_PRINT_H
#define RENDER_FAULT_PRINT_H

#include "formats/fault.h"
#include "render/json.h"

/* Such as "2.007 s", "at least 312.5 ms" or "an unknown time". Free it. */
char *fault_length_text(const struct adreno_tsync_fault *fault);

/* An object in an array. @process may be "". */
void fault_write_json(struct json *json, const struct adreno_tsync_fault *fault,
		      const char *process);

#endif /* RENDER_FAULT_PRINT_H */
