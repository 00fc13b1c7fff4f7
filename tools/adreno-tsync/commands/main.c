// SPDX-License-Identifier: GPL-2.0
/* The entry point. It stands alone so that a fuzzer can link everything else. */
#include "commands/command.h"
#include "util/os.h"

int main(int argc, char **argv)
{
	os_start();
	return command_main(argc, argv);
}
