/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs slow work in a forked copy of this process. It sees all memory as it was at that moment,
 * starts on idle CPU time, and cannot keep the session from reading its events.
 */
#ifndef DEVICE_BACKGROUND_H
#define DEVICE_BACKGROUND_H

#include <kernel_shim.h>
#include <sys/types.h>

/**
 * struct background - one piece of work at a time. Set the first five and zero the rest.
 * @work: runs in the copy, where warnings are not printed
 * @data: its argument
 * @result: what it changes here is copied back; all else is lost. Leave it alone meanwhile.
 * @size: of @result
 * @patience_ns: after this long with too little idle time, the work gets a fair share instead
 * @shared: the memory by which @result comes back
 * @pid: the copy, or 0 while there is none
 * @began_ns: when it was started
 */
struct background {
	void (*work)(void *data);
	void *data;
	void *result;
	size_t size;
	u64 patience_ns;
	void *shared;
	pid_t pid;
	u64 began_ns;
};

enum background_state { BACKGROUND_IDLE, BACKGROUND_BUSY, BACKGROUND_DONE, BACKGROUND_FAILED };

void background_start(struct background *background);

/* Call often. It gives each outcome once. With @wait it is never BACKGROUND_BUSY. */
enum background_state background_poll(struct background *background, bool wait);

#endif /* DEVICE_BACKGROUND_H */
