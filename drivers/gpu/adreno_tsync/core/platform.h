/* SPDX-License-Identifier: GPL-2.0 */
/* The core's only kernel includes. In the tool, kernel_shim.h stands in for them. */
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
