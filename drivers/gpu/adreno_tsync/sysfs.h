/* SPDX-License-Identifier: GPL-2.0 */
/* The files of Documentation/ABI/testing/sysfs-class-misc-adreno_tsync */
#ifndef TSYNC_SYSFS_H
#define TSYNC_SYSFS_H

#include <linux/sysfs.h>

extern const struct attribute_group *tsync_sysfs_groups[];

#endif /* TSYNC_SYSFS_H */
