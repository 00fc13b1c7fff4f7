/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The register's address
 *
 * This finds the counter's register from the device tree: from an overlay that names
 * it, or else from the GPU's model. A wrong address can reboot the board, so any
 * outside the GPU's and the GMU's main regions is refused. Nothing here touches the
 * register.
 */
#ifndef TSYNC_DIRECT_ADDRESS_H
#define TSYNC_DIRECT_ADDRESS_H

#include <linux/types.h>

/* The low word, then the high */
#define TSYNC_REGISTER_SIZE	8

/**
 * struct tsync_register - the answer
 * @address: the low word's; 0 if direct reads were not asked for, or are refused
 * @hz: the frequency that an overlay gives, or 0
 * @refusal: why they are refused, or NULL
 */
struct tsync_register {
	phys_addr_t address;
	u32 hz;
	const char *refusal;
};

struct tsync_register tsync_direct_address(void);

#endif /* TSYNC_DIRECT_ADDRESS_H */
