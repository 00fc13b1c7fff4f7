/* SPDX-License-Identifier: GPL-2.0 */
/* The loaded module: its state in sysfs, and its ring */
#ifndef TOOL_MODULE_H
#define TOOL_MODULE_H

#include "trace/item.h"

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

/* Becomes a consumer. Returns a descriptor that does not block, or -1 after reporting why. */
int module_open(void);

/* Hands over the records that are waiting. Returns 0, or -1 after reporting an error. */
int module_read(int fd, void (*take)(void *data, const struct item *item), void *data);

#endif /* TOOL_MODULE_H */
