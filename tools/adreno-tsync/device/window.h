/* SPDX-License-Identifier: GPL-2.0 */
/* The flight recorder's memory: the newest items, and the state that older ones left behind */
#ifndef DEVICE_WINDOW_H
#define DEVICE_WINDOW_H

#include "formats/item.h"
#include "util/spans.h"

/* About a million batches, or two million scheduler events */
#define WINDOW_MAX_MIB 200

struct window;

/* @clock is that of the items' times. */
struct window *window_create(enum trace_clock clock);
void window_free(struct window *window);
enum trace_clock window_clock(const struct window *window);

void window_add(struct window *window, const struct item *item);

/* Forgets what is older than @start_ns. */
void window_advance(struct window *window, u64 start_ns);

/* Nothing is missing from this time on. It is later than was asked for if it has been full. */
u64 window_start(const struct window *window);

/* Hands over what a recording of @span alone would hold, with the state in force at its start. */
void window_read(const struct window *window, struct span span,
		 void (*take)(void *data, const struct item *item), void *data);

#endif /* DEVICE_WINDOW_H */
