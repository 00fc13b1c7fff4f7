// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <netinet/in.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/file_server.h"

#define MAX_REQUEST_SIZE	(16 << 10)
#define REQUEST_SECONDS		30

int file_server_listen(struct file_server *server, u16 port)
{
	struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_port = htons(port),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	socklen_t size = sizeof(address);
	int fd = socket(AF_INET, SOCK_STREAM, 0), on = 1;

	if (fd < 0 || fcntl(fd, F_SETFD, FD_CLOEXEC) ||
	    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) ||
	    bind(fd, (struct sockaddr *)&address, size) || listen(fd, SOMAXCONN) ||
	    getsockname(fd, (struct sockaddr *)&address, &size))
		return -1;
	server->listener = fd;
	server->port = ntohs(address.sin_port);
	return 0;
}

/* Reads up to the blank line that ends a request's headers. False if that does not come. */
static bool read_request(int client, char *request)
{
	size_t size = 0;

	do {
		ssize_t got = read(client, request + size, MAX_REQUEST_SIZE - 1 - size);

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

/* The private-network header is for Chrome, which asks before a public site may reach loopback. */
static void write_headers(FILE *client, const struct file_server *server, const char *status,
			  u64 size)
{
	fprintf(client, "HTTP/1.1 %s\r\n", status);
	fprintf(client, "Content-Length: %llu\r\n", size);
	fprintf(client, "Access-Control-Allow-Origin: %s\r\n", server->origin);
	fputs("Access-Control-Allow-Private-Network: true\r\n", client);
	fputs("Content-Type: application/octet-stream\r\n", client);
	fputs("Cache-Control: no-store\r\nConnection: close\r\n\r\n", client);
}

static void write_file(FILE *client, int file)
{
	char block[64 << 10];
	ssize_t size;

	for (off_t at = 0; (size = pread(file, block, sizeof(block), at)) > 0; at += size)
		if (!fwrite(block, size, 1, client))
			return;
}

static void answer(const struct file_server *server, int fd)
{
	char request[MAX_REQUEST_SIZE];
	FILE *client = fdopen(fd, "w");
	struct stat status;

	alarm(REQUEST_SECONDS);
	if (!client || !read_request(fd, request) || fstat(server->file, &status))
		return;
	alarm(0);

	if (asks(request, "GET", server->path)) {
		write_headers(client, server, "200 OK", status.st_size);
		write_file(client, server->file);
	} else if (asks(request, "HEAD", server->path)) {
		write_headers(client, server, "200 OK", status.st_size);
	} else if (asks(request, "OPTIONS", server->path)) {
		write_headers(client, server, "200 OK", 0);
	} else {
		write_headers(client, server, "404 Not Found", 0);
	}
	fclose(client);
}

/* Browsers open connections that they never use, so each gets a process of its own. */
void file_server_run(const struct file_server *server)
{
	for (;;) {
		int client = accept(server->listener, NULL, NULL);

		if (client < 0 && (errno == EINTR || errno == ECONNABORTED))
			continue;
		if (client < 0)
			die("cannot accept a connection: %s", ERRNO_TEXT);
		if (!fork()) {
			close(server->listener);
			answer(server, client);
			_exit(EXIT_SUCCESS);
		}
		close(client);
		while (waitpid(-1, NULL, WNOHANG) > 0)
			;
	}
}
