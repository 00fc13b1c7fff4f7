/* SPDX-License-Identifier: GPL-2.0 */
/* The trace events that are worth recording, as "system/name". Each list ends with NULL. */
#ifndef TOOL_DEVICE_EVENTS_H
#define TOOL_DEVICE_EVENTS_H

/* What the core needs to time batches without the module. A driver may lack some. */
extern const char *const kgsl_batch_events[];

/* Frequency, under the names that different drivers give it, power state and busy time */
extern const char *const kgsl_counter_events[];

#endif /* TOOL_DEVICE_EVENTS_H */
