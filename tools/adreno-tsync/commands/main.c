// SPDX-License-Identifier: GPL-2.0
/* The entry point. It stands alone so that a fuzzer can link everything else. */
#include "commands/command.h"

int main(int argc, char **argv)
{
	return command_main(argc, argv);
}
