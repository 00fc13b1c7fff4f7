/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the text of one tracefs buffer into items, as it arrives */
#ifndef DEVICE_TRACE_PIPE_H
#define DEVICE_TRACE_PIPE_H

#include "formats/item.h"

#define TRACE_PIPE_CPUS 64

/**
 * struct trace_pipe - an open trace_pipe file
 * @folder: the tracefs folder that it is in
 * @fd: its descriptor, or -1
 * @markers_only: the owner sets this if any other event is somebody else's
 * @met_other: such an event has come, and nothing more is read
 * @text: the start of a line whose end has not been read yet
 * @length: the bytes in @text
 * @hole: a loss that the kernel reported, if its type is set; the next event tells its end
 * @began_ns: when the buffer began to record, which its owner sets
 * @newest_ns: the time of each CPU's last event
 * @damaged: how many events could not be parsed
 */
struct trace_pipe {
	const char *folder;
	int fd;
	bool markers_only;
	bool met_other;
	char text[65536];
	size_t length;
	struct item hole;
	u64 began_ns;
	u64 newest_ns[TRACE_PIPE_CPUS];
	u64 damaged;
};

/* Returns 0, or -1 with errno set. @folder must outlive @pipe. */
int trace_pipe_open(struct trace_pipe *pipe, const char *folder);
void trace_pipe_close(struct trace_pipe *pipe);

/*
 * Hands over waiting events, and an ITEM_NAME for each thread that is new. So that a flood
 * cannot hold up the caller, it takes at most a megabyte. Returns 1 if more may be waiting,
 * 0 if not or if @pipe is closed, or -1 after reporting an error.
 */
int trace_pipe_read(struct trace_pipe *pipe, void (*take)(void *data, const struct item *item),
		    void *data);

#endif /* DEVICE_TRACE_PIPE_H */
