/* SPDX-License-Identifier: GPL-2.0 */
/* What top shows of the whole device: each series, summed up over an interval */
#ifndef DEVICE_GAUGES_H
#define DEVICE_GAUGES_H

#include "formats/series.h"
#include "render/json.h"

/* Passes over what has no place here: markers, waits, vsync and an app's own values. */
void gauges_add(const struct point *point);

/* Takes one of KGSL's power states. */
void gauges_take_power(u64 ns, u32 state);

/* Call at an interval's end, before printing it. */
void gauges_end_interval(u64 now_ns);

/* The GPU's lowest and highest frequency in the interval, sleep aside. False if unknown. */
bool gauges_frequency(double *low_hz, double *high_hz);

/* Prints all but the frequency, on lines of at most @max_columns. Returns how many lines. */
unsigned int gauges_print(unsigned int max_columns);
void gauges_write_json(struct json *json, const char *key);

/* Call after printing. Values that hold are kept, and the rest forgotten. */
void gauges_begin_interval(void);

#endif /* DEVICE_GAUGES_H */
