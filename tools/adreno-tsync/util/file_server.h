/* SPDX-License-Identifier: GPL-2.0 */
/* Just enough HTTP to hand one file to one web page in a browser on this machine */
#ifndef UTIL_FILE_SERVER_H
#define UTIL_FILE_SERVER_H

#include "util/message.h"

/**
 * struct file_server - what is served, and to whom
 * @listener: the socket, from os_listen()
 * @port: its port on 127.0.0.1
 * @file: a descriptor of the file
 * @path: the only one that is answered, from its first '/'
 * @origin: the only site whose pages may read the answer, such as "https://example.org"
 */
struct file_server {
	int listener;
	u16 port;
	int file;
	const char *path;
	const char *origin;
};

/* Answers until a signal ends the process. */
void file_server_run(const struct file_server *server) NORETURN;

#endif /* UTIL_FILE_SERVER_H */
