// SPDX-License-Identifier: GPL-2.0
/* insmod that tries once. Busybox's tries again by another system call, which hides a failure. */
#include <sys/syscall.h>

#include "common.h"

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "name one module");
	MUST(syscall(SYS_finit_module, MUST(open(argv[1], O_RDONLY)), "", 0));
	return 0;
}
