/* SPDX-License-Identifier: GPL-2.0 */
/* The integer types of Linux's header of this name, for a build with DEVICE=0 */
#ifndef TSYNC_POSIX_LINUX_TYPES_H
#define TSYNC_POSIX_LINUX_TYPES_H

typedef unsigned char __u8;
typedef unsigned short __u16;
typedef unsigned int __u32;
typedef unsigned long long __u64;
typedef signed char __s8;
typedef short __s16;
typedef int __s32;
typedef long long __s64;

#endif /* TSYNC_POSIX_LINUX_TYPES_H */
