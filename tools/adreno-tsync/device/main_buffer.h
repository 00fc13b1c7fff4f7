/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Borrowing ftrace's main buffer, which is everybody's. Setting its clock empties it and reading
 * it consumes it, so it is taken only when it holds nothing and nobody uses it.
 *
 * Each change is first written to a journal, whose lock keeps out a second run of ours. So if
 * a run is killed, the next one knows which settings are not the user's, and puts those back.
 */
#ifndef DEVICE_MAIN_BUFFER_H
#define DEVICE_MAIN_BUFFER_H

#include "formats/item.h"

/* Undoes what an earlier run left changed, if it can be done with no loss, and says so. */
void main_buffer_clean_up(void);

/*
 * Turns it on in @clock, and on Android has the graphics stack and @apps write their markers.
 * Returns NULL, or why it cannot and the cure; nothing is then changed.
 */
const char *main_buffer_borrow(enum trace_clock clock, const char *apps, bool yields);

/* For a borrower that @yields: whether another run is waiting for it to give the buffer back */
bool main_buffer_is_claimed(void);

/* False once another tracer has turned an event on in it, or changed a setting */
bool main_buffer_is_ours(void);

/* Leaves the settings to that tracer. A later run puts them back, once the buffer is empty. */
void main_buffer_abandon(void);
void main_buffer_give_back(void);

#endif /* DEVICE_MAIN_BUFFER_H */
