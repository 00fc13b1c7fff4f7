// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "device/process.h"
#include "device/trace_pipe.h"
#include "formats/ftrace_line.h"
#include "formats/hole.h"
#include "util/message.h"

/* Each gives at most a page. */
#define MAX_READS 256
/* The kernel consumes events only until it has this much text: a few lines. */
#define CAUTIOUS_READ 512

int trace_pipe_open(struct trace_pipe *pipe, const char *folder)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/trace_pipe", folder);
	pipe->folder = folder;
	pipe->fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	return pipe->fd < 0 ? -1 : 0;
}

void trace_pipe_close(struct trace_pipe *pipe)
{
	if (pipe->fd < 0)
		return;
	close(pipe->fd);
	pipe->fd = -1;
	if (pipe->damaged > 1)
		warning("left out %llu trace events that could not be read", pipe->damaged);
}

/* Returns false if the line goes on after its newline, and was not taken. */
static bool take_line(struct trace_pipe *pipe, const char *text, size_t length,
		      void (*take)(void *data, const struct item *item), void *data)
{
	struct item *hole = &pipe->hole, name;
	struct ftrace_line line;
	enum ftrace_result result = ftrace_parse_line(text, length, &line);
	u64 *newest_ns;

	if (result == FTRACE_DAMAGED && ftrace_line_is_split(&line))
		return false;
	if (pipe->markers_only && result != FTRACE_TEXT && !ftrace_line_is_marker(&line) &&
	    (result != FTRACE_ITEM || line.item.type != ITEM_LOST)) {
		pipe->met_other = true;
		return true;
	}
	if (result == FTRACE_DAMAGED && !pipe->damaged++)
		warning("leaving out a trace event: %s: %.*s", line.problem, (int)length, text);
	if (result == FTRACE_DAMAGED && line.event && line.item.type == ITEM_KGSL) {
		line.item.type = ITEM_LOST;
		item_clear_body(&line.item);
		line.item.hole = hole_in_trace(HOLE_UNREADABLE, line.item.ns, line.item.ns);
		line.item.lost.events = 1;
		take(data, &line.item);
	}
	if (result != FTRACE_ITEM)
		return true;

	newest_ns = &pipe->newest_ns[(u32)line.item.cpu % TRACE_PIPE_CPUS];
	if (line.item.type == ITEM_LOST) {
		line.item.lost.events += hole->type ? hole->lost.events : 0;
		*hole = line.item;
		hole->lost.from_ns = *newest_ns ?: pipe->began_ns;
		return true;
	}
	if (hole->type) {
		/* Dated at its start, so that the core doubts every batch in flight during it */
		hole->ns = hole->lost.from_ns;
		hole->lost.to_ns = line.item.ns;
		take(data, hole);
		hole->type = 0;
	}
	*newest_ns = line.item.ns;
	if (thread_notice(&line.task, line.item.ns, &name))
		take(data, &name);
	take(data, &line.item);
	return true;
}

static int read_once(struct trace_pipe *pipe, void (*take)(void *data, const struct item *item),
		     void *data)
{
	size_t room = sizeof(pipe->text) - pipe->length;
	ssize_t got = read(pipe->fd, pipe->text + pipe->length,
			   pipe->markers_only ? min_t(size_t, room, CAUTIOUS_READ) : room);
	char *line = pipe->text, *end, *newline;

	if (got < 0 && errno != EAGAIN && errno != EINTR)
		return failure("cannot read %s/trace_pipe: %m", pipe->folder);
	if (got <= 0)
		return 0;

	end = pipe->text + pipe->length + got;
	for (newline = line; (newline = memchr(newline, '\n', end - newline)); newline++)
		if (take_line(pipe, line, newline - line, take, data))
			line = newline + 1;
	pipe->length = end - line;
	memmove(pipe->text, line, pipe->length);
	return 1;
}

int trace_pipe_read(struct trace_pipe *pipe, void (*take)(void *data, const struct item *item),
		    void *data)
{
	int result = pipe->fd >= 0;

	for (int i = 0; i < MAX_READS && result > 0 && !pipe->met_other; i++)
		result = read_once(pipe, take, data);
	return result;
}
