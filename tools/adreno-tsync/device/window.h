/* SPDX-License-Identifier: GPL-2.0 */
/* The flight recorder's memory: the newest items, and the state that older ones left behind */
#ifndef DEVICE_WINDOW_H
#define DEVICE_WINDOW_H

#include "formats/item.h"

/* About a million batches, or two million scheduler events */
#define WINDOW_MAX_MIB 200

struct window;

struct window *window_create(void);
void window_add(struct window *window, const struct item *item);

/* Forgets what is older than @start_ns. */
void window_advance(struct window *window, u64 start_ns);

/*
 * Hands everything over and frees the window. Returns when it starts, which is
 * later than was asked for if it has been full.
 */
u64 window_drain(struct window *window, void (*take)(void *data, const struct item *item),
		 void *data);

#endif /* DEVICE_WINDOW_H */
