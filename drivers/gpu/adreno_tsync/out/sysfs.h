/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Sysfs
 *
 * The module's state and totals, one value a file, and the "attach" switch.
 * Documentation/ABI/testing/sysfs-class-misc-adreno_tsync describes each.
 */
#ifndef TSYNC_SYSFS_H
#define TSYNC_SYSFS_H

#include <linux/sysfs.h>

extern const struct attribute_group *tsync_sysfs_groups[];

#endif /* TSYNC_SYSFS_H */
