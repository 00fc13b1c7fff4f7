/* SPDX-License-Identifier: GPL-2.0 */
/* The loaded module: its state in sysfs, and its ring, which is read through lib/ */
#ifndef DEVICE_MODULE_H
#define DEVICE_MODULE_H

#include "adreno-tsync.h"
#include "formats/item.h"

#define MODULE_SYSFS		"/sys/class/misc/adreno_tsync"
#define MODULE_DEVICE		"/dev/adreno_tsync"
#define MODULE_TEXT_SIZE	256

/**
 * struct module_state - whether the module can give records
 * @loaded: it is in the kernel
 * @attached: it watches KGSL
 * @text: its own word for its state, or why that cannot be read
 * @advice: what to do if it is not attached
 */
struct module_state {
	bool loaded;
	bool attached;
	char text[MODULE_TEXT_SIZE];
	const char *advice;
};

void module_state(struct module_state *state);

/* What a verdict other than "locked" means, and what to do about it */
const char *module_verdict_advice(const struct adreno_tsync_clock *clock);

/* "locked", or the state and its reason, as in sysfs. Returns @to. */
char *module_verdict_text(char to[MODULE_TEXT_SIZE], const struct adreno_tsync_clock *clock);

/* The module times batches while this is open. Returns NULL after reporting why it cannot be. */
struct adreno_tsync_reader *module_open(void);

/*
 * Waits up to @wait_ms for records, or until a signal, and hands over those that there are.
 * Returns 0, or -1 after reporting an error.
 */
int module_read(struct adreno_tsync_reader *ring, int wait_ms,
		void (*take)(void *data, const struct item *item), void *data);

#endif /* DEVICE_MODULE_H */
