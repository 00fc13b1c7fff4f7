/* SPDX-License-Identifier: GPL-2.0 */
/* Nanoseconds in the units that people read */
#ifndef UTIL_UNITS_H
#define UTIL_UNITS_H

#include <kernel_shim.h>

#define MHZ 1e6

static inline double to_us(double ns)
{
	return ns / NSEC_PER_USEC;
}

static inline double to_ms(double ns)
{
	return ns / NSEC_PER_MSEC;
}

static inline double to_seconds(double ns)
{
	return ns / NSEC_PER_SEC;
}

#endif /* UTIL_UNITS_H */
