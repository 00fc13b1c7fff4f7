/* SPDX-License-Identifier: GPL-2.0 */
/* As much of KUnit as the core's cases use, so that they also run in user space. */
#ifndef TSYNC_USER_KUNIT_H
#define TSYNC_USER_KUNIT_H

#include <errno.h>
#include <kernel_shim.h>
#include <stdlib.h>

#define GFP_KERNEL 0
#ifndef U64_MAX
#define U64_MAX UINT64_MAX
#endif
/* libc's would cut its argument to an int. */
#define abs(value) llabs(value)
#define vzalloc(size) calloc(1, size)
#define vfree(memory) free(memory)
#define MODULE_DESCRIPTION(text)
#define MODULE_LICENSE(text)

struct kunit {
	void *priv;
};

struct kunit_case {
	void (*run_case)(struct kunit *test);
	const char *name;
};

struct kunit_suite {
	const char *name;
	int (*init)(struct kunit *test);
	void (*exit)(struct kunit *test);
	struct kunit_case *test_cases;
};

void kunit_offer(const struct kunit_suite *suite);
void *kunit_kzalloc(struct kunit *test, size_t size, int flags);
void kunit_fail(struct kunit *test, bool fatal, const char *file, int line, const char *claim,
		long long left, long long right);

#define KUNIT_CASE(function) { function, #function }
#define kunit_test_suite(suite) \
	static void __attribute__((constructor)) offer_##suite(void) { kunit_offer(&(suite)); }

/* As in the kernel, each side keeps its own type and is evaluated once. */
#define KUNIT_COMPARE(test, fatal, left, op, right) do { \
	const typeof(left) kunit_left = (left); \
	const typeof(right) kunit_right = (right); \
	if (!(kunit_left op kunit_right)) \
		kunit_fail(test, fatal, __FILE__, __LINE__, #left " " #op " " #right, \
			   kunit_left, kunit_right); \
} while (0)

#define KUNIT_EXPECT_EQ(test, left, right) KUNIT_COMPARE(test, false, left, ==, right)
#define KUNIT_EXPECT_NE(test, left, right) KUNIT_COMPARE(test, false, left, !=, right)
#define KUNIT_EXPECT_LT(test, left, right) KUNIT_COMPARE(test, false, left, <, right)
#define KUNIT_EXPECT_LE(test, left, right) KUNIT_COMPARE(test, false, left, <=, right)
#define KUNIT_EXPECT_GT(test, left, right) KUNIT_COMPARE(test, false, left, >, right)
#define KUNIT_EXPECT_GE(test, left, right) KUNIT_COMPARE(test, false, left, >=, right)
#define KUNIT_EXPECT_TRUE(test, claim) KUNIT_EXPECT_EQ(test, !!(claim), true)
#define KUNIT_EXPECT_FALSE(test, claim) KUNIT_EXPECT_EQ(test, !!(claim), false)
#define KUNIT_EXPECT_NOT_NULL(test, pointer) KUNIT_EXPECT_TRUE(test, pointer)

#define KUNIT_ASSERT_EQ(test, left, right) KUNIT_COMPARE(test, true, left, ==, right)
#define KUNIT_ASSERT_NE(test, left, right) KUNIT_COMPARE(test, true, left, !=, right)
#define KUNIT_ASSERT_LT(test, left, right) KUNIT_COMPARE(test, true, left, <, right)
#define KUNIT_ASSERT_LE(test, left, right) KUNIT_COMPARE(test, true, left, <=, right)
#define KUNIT_ASSERT_GT(test, left, right) KUNIT_COMPARE(test, true, left, >, right)
#define KUNIT_ASSERT_GE(test, left, right) KUNIT_COMPARE(test, true, left, >=, right)
#define KUNIT_ASSERT_TRUE(test, claim) KUNIT_ASSERT_EQ(test, !!(claim), true)
#define KUNIT_ASSERT_FALSE(test, claim) KUNIT_ASSERT_EQ(test, !!(claim), false)
#define KUNIT_ASSERT_NOT_NULL(test, pointer) KUNIT_ASSERT_TRUE(test, pointer)

#endif /* TSYNC_USER_KUNIT_H */
