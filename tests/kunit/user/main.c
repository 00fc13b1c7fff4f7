// SPDX-License-Identifier: GPL-2.0
/* Runs the KUnit cases of one name. The status is 0 only if there is one and it passes. */
#include <kunit/test.h>
#include <stdio.h>

#define MAX_SUITES	32
#define MAX_BLOCKS	256

static const struct kunit_suite *suites[MAX_SUITES];
static size_t suite_count;
/* What kunit_kzalloc() has given to the running case */
static void *blocks[MAX_BLOCKS];
static size_t block_count;
static bool failed;

static void give_up(const char *why)
{
	fprintf(stderr, "%s\n", why);
	exit(EXIT_FAILURE);
}

void kunit_offer(const struct kunit_suite *suite)
{
	if (suite_count == MAX_SUITES)
		give_up("too many suites");
	suites[suite_count++] = suite;
}

void *kunit_kzalloc(struct kunit *test, size_t size, int flags)
{
	if (block_count == MAX_BLOCKS)
		give_up("too many allocations");
	blocks[block_count] = calloc(1, size);
	return blocks[block_count++];
}

void kunit_fail(struct kunit *test, bool fatal, const char *file, int line, const char *claim,
		long long left, long long right)
{
	fprintf(stderr, "%s:%d: expected %s, but they are %lld and %lld\n", file, line, claim, left,
		right);
	failed = true;
	if (fatal)
		give_up("the case cannot go on");
}

static void run(const struct kunit_suite *suite, const struct kunit_case *each)
{
	struct kunit test = {};

	if (suite->init && suite->init(&test))
		give_up("the suite's init failed");
	each->run_case(&test);
	if (suite->exit)
		suite->exit(&test);
	while (block_count)
		free(blocks[--block_count]);
}

int main(int argc, char **argv)
{
	bool found = false;

	if (argc != 2)
		give_up("name one case");
	for (size_t i = 0; i < suite_count; i++) {
		for (const struct kunit_case *each = suites[i]->test_cases; each->name; each++) {
			if (!strcmp(each->name, argv[1])) {
				run(suites[i], each);
				found = true;
			}
		}
	}
	if (!found)
		give_up("no suite has that case");
	return failed;
}
