// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for adb.exe or a browser. It hands its input and arguments to wine.py, which runs a
 * script, and passes on the output. That ends with a NUL and the exit status.
 */
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <winsock2.h>

#define LOST 99

static void send_part(SOCKET server, const void *bytes, unsigned int size)
{
	send(server, (const char *)&size, sizeof(size), 0);
	send(server, bytes, size, 0);
}

int wmain(int argc, wchar_t **argv)
{
	struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_port = htons(atoi(getenv("STAND_IN_PORT"))),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	static char bytes[1 << 20];
	WSADATA winsock;
	SOCKET server;
	int size;

	setmode(0, O_BINARY);
	setmode(1, O_BINARY);
	WSAStartup(MAKEWORD(2, 2), &winsock);
	server = socket(AF_INET, SOCK_STREAM, 0);
	if (connect(server, (struct sockaddr *)&address, sizeof(address)))
		return LOST;
	send_part(server, bytes, fread(bytes, 1, sizeof(bytes), stdin));
	for (int i = 1; i < argc; i++)
		send_part(server, argv[i], wcslen(argv[i]) * sizeof(wchar_t));
	send_part(server, "", 1);

	while ((size = recv(server, bytes, sizeof(bytes), 0)) > 0) {
		const char *end = memchr(bytes, 0, size);

		write(1, bytes, end ? end - bytes : size);
		if (end)
			return end[1];
	}
	return LOST;
}
