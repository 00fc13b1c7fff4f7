// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/file_server.h"
#include "util/memory.h"
#include "util/os.h"

#define MAX_REQUEST_SIZE	(16 << 10)
#define REQUEST_SECONDS		30

/* Reads up to the blank line that ends a request's headers. False if that does not come. */
static bool read_request(int client, char *request)
{
	size_t size = 0;

	do {
		int got = os_receive(client, request + size, MAX_REQUEST_SIZE - 1 - size);

		if (got <= 0)
			return false;
		size += got;
		request[size] = '\0';
	} while (!strstr(request, "\r\n\r\n"));
	return true;
}

static bool asks(const char *request, const char *method, const char *path)
{
	char line[MAX_REQUEST_SIZE];

	return !strncmp(request, line, snprintf(line, sizeof(line), "%s %s HTTP/1.", method, path));
}

static bool send_all(int client, const char *bytes, int size)
{
	while (size) {
		int sent = os_send(client, bytes, size);

		if (sent < 0)
			return false;
		bytes += sent;
		size -= sent;
	}
	return true;
}

/* The private-network header is for Chrome, which asks before a public site may reach loopback. */
static void send_headers(int client, const struct file_server *server, const char *status, u64 size)
{
	char *text = xasprintf("HTTP/1.1 %s\r\n"
			       "Content-Length: %llu\r\n"
			       "Access-Control-Allow-Origin: %s\r\n"
			       "Access-Control-Allow-Private-Network: true\r\n"
			       "Content-Type: application/octet-stream\r\n"
			       "Cache-Control: no-store\r\nConnection: close\r\n\r\n",
			       status, size, server->origin);

	send_all(client, text, strlen(text));
	free(text);
}

static void send_file(int client, int file)
{
	char block[64 << 10];
	ssize_t size;

	for (off_t at = 0; (size = pread(file, block, sizeof(block), at)) > 0; at += size)
		if (!send_all(client, block, size))
			return;
}

static void answer(int client, const void *data)
{
	const struct file_server *server = data;
	char request[MAX_REQUEST_SIZE];
	struct stat status;

	if (!read_request(client, request) || fstat(server->file, &status))
		return;

	if (asks(request, "GET", server->path)) {
		send_headers(client, server, "200 OK", status.st_size);
		send_file(client, server->file);
	} else if (asks(request, "HEAD", server->path)) {
		send_headers(client, server, "200 OK", status.st_size);
	} else if (asks(request, "OPTIONS", server->path)) {
		send_headers(client, server, "200 OK", 0);
	} else {
		send_headers(client, server, "404 Not Found", 0);
	}
}

/* Browsers open connections that they never use, so none may wait for another. */
void file_server_run(const struct file_server *server)
{
	os_serve(server->listener, REQUEST_SECONDS, answer, server);
	die("cannot accept a connection: %s", ERRNO_TEXT);
}
