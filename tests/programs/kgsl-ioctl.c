// SPDX-License-Identifier: GPL-2.0
/*
 * Another user of /dev/kgsl-3d0. It does what each argument says, and prints it with the answer:
 * get:GROUP:COUNTABLE, put:GROUP:COUNTABLE, read:GROUP:COUNTABLE[:TIMES], query:GROUP,
 * property:TYPE or sleep:MS. Numbers and offsets are spelt out, so as to share no declaration
 * with the simulator or the tool.
 */
#include <errno.h>

#include "common.h"

static int gpu;

static bool call(unsigned long command, uint64_t *words)
{
	if (!ioctl(gpu, command, words))
		return true;
	printf(" %s", strerrorname_np(errno));
	return false;
}

static uint64_t pair(uint32_t low, uint32_t high)
{
	return (uint64_t)high << 32 | low;
}

static void query(uint32_t group)
{
	uint32_t countables[64];
	uint64_t words[4] = { group, (uintptr_t)countables, 64 };

	if (call(0xc020093a, words))
		for (uint32_t i = 0; i < words[2] >> 32; i++)
			printf(" %d", (int)countables[i]);
}

static void read_counter(uint32_t group, uint32_t countable, uint32_t times)
{
	uint64_t entries[128][2], words[3] = { (uintptr_t)entries, times };

	for (int i = 0; i < 128; i++)
		entries[i][0] = pair(group, countable);
	if (call(0xc018093b, words))
		printf(" %llu", (unsigned long long)entries[0][1]);
}

static void get_property(uint32_t type)
{
	uint32_t value[10];
	uint64_t words[3] = { type, (uintptr_t)value, type == 1 ? 40 : 32 };

	if (!call(0xc0180902, words))
		return;
	if (type == 1)
		printf(" %#x", value[1]);
	else
		printf(" %s", (char *)value);
}

int main(int argc, char **argv)
{
	gpu = MUST(open("/dev/kgsl-3d0", O_RDWR));
	setlinebuf(stdout);
	for (int i = 1; i < argc; i++) {
		int first = 0, second = 0, times = 1;
		char verb[16];

		if (sscanf(argv[i], "%15[a-z]:%i:%i:%i", verb, &first, &second, &times) < 2)
			errx(2, "unknown argument %s", argv[i]);
		printf("%s", argv[i]);
		if (!strcmp(verb, "get"))
			call(0xc0140938, (uint64_t[3]) { pair(first, second) });
		else if (!strcmp(verb, "put"))
			call(0x40100939, (uint64_t[2]) { pair(first, second) });
		else if (!strcmp(verb, "read"))
			read_counter(first, second, times);
		else if (!strcmp(verb, "query"))
			query(first);
		else if (!strcmp(verb, "property"))
			get_property(first);
		else
			usleep(first * 1000);
		putchar('\n');
	}
	return 0;
}
