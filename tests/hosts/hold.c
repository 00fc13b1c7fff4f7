// SPDX-License-Identifier: GPL-2.0
/* hold FILE: keeps a file open as a spreadsheet does, until its own input ends */
#include <stdio.h>
#include <windows.h>

int wmain(int argc, wchar_t **argv)
{
	if (CreateFileW(argv[1], GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL) ==
	    INVALID_HANDLE_VALUE)
		return 1;
	puts("held");
	fflush(stdout);
	getchar();
	return 0;
}
