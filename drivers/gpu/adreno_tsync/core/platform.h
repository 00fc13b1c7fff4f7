/* SPDX-License-Identifier: GPL-2.0 */
/* All that the core takes from its surroundings: it is also built into the tool. */
#ifndef TSYNC_PLATFORM_H
#define TSYNC_PLATFORM_H

#ifdef __KERNEL__
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/timecounter.h>
#include <linux/types.h>
#else
#include <kernel_shim.h>
#endif

#include <uapi/linux/adreno_tsync.h>

#endif /* TSYNC_PLATFORM_H */
