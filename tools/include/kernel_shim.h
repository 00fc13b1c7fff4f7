/* SPDX-License-Identifier: GPL-2.0 */
/* The few kernel facilities that the core uses, for user space. */
#ifndef TSYNC_KERNEL_SHIM_H
#define TSYNC_KERNEL_SHIM_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s8 s8;
typedef __s16 s16;
typedef __s32 s32;
typedef __s64 s64;

#define U32_MAX		UINT32_MAX
#define S64_MAX		INT64_MAX
#define NSEC_PER_USEC	1000LL
#define NSEC_PER_MSEC	1000000LL
#define NSEC_PER_SEC	1000000000LL

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

#define min_t(type, a, b) ({ type min_a = (a), min_b = (b); min_a < min_b ? min_a : min_b; })
#define max_t(type, a, b) ({ type max_a = (a), max_b = (b); max_a > max_b ? max_a : max_b; })
#define clamp_t(type, value, low, high) min_t(type, max_t(type, value, low), high)
#define likely(condition) __builtin_expect(!!(condition), 1)
/* The core marks rare paths with this to keep stack frames small, which only a kernel needs. */
#define noinline
#define hweight32(word) __builtin_popcount(word)

static inline u64 div64_u64(u64 dividend, u64 divisor)
{
	return dividend / divisor;
}

static inline s64 div64_s64(s64 dividend, s64 divisor)
{
	return dividend / divisor;
}

static inline u64 mul_u64_u32_shr(u64 a, u32 b, unsigned int shift)
{
	return (__uint128_t)a * b >> shift;
}

struct cyclecounter {
	u64 mask;
	u32 mult;
	u32 shift;
};

/* The core never accumulates, so this one keeps no fraction of a nanosecond. */
struct timecounter {
	const struct cyclecounter *cc;
	u64 cycle_last;
	u64 nsec;
};

static inline u64 timecounter_cyc2time(const struct timecounter *tc, u64 cycles)
{
	s64 ahead = cycles - tc->cycle_last;
	u64 ns = (ahead < 0 ? -(u64)ahead : (u64)ahead) * tc->cc->mult >> tc->cc->shift;

	return ahead < 0 ? tc->nsec - ns : tc->nsec + ns;
}

#endif /* TSYNC_KERNEL_SHIM_H */
