/* SPDX-License-Identifier: GPL-2.0 */
/* A stream of bytes with look-ahead. Decoders stack on one another. */
#ifndef SOURCES_BYTES_SOURCE_H
#define SOURCES_BYTES_SOURCE_H

#include <kernel_shim.h>

/**
 * struct source - a stream
 * @data: the next byte
 * @available: bytes at @data
 * @offset: of @data in the stream
 * @error: why the stream failed, or NULL
 * @cut_short: it ended in the middle of its encoding
 * @has_tail: other bytes follow the end of its encoding
 * @ended: no more will become available
 * @below: the stream that this one decodes, or NULL
 * @budget: bytes that decompression may yet produce, shared by all of an input's streams
 * @buffer: holds @data
 * @capacity: of @buffer
 * @produce: gives up to @size more bytes, or 0 at the end
 * @release: frees @state
 * @state: the decoder's
 * @fd: for a file
 */
struct source {
	const u8 *data;
	size_t available;
	u64 offset;
	const char *error;
	bool cut_short;
	bool has_tail;
	bool ended;
	struct source *below;
	u64 *budget;
	u8 *buffer;
	size_t capacity;
	size_t (*produce)(struct source *source, u8 *to, size_t size);
	void (*release)(struct source *source);
	void *state;
	int fd;
};

/* Reads from the start, and leaves the file's position alone. */
struct source *source_file(int fd, u64 *budget);
struct source *source_memory(const u8 *data, size_t size, u64 *budget);

/* Each takes over @below. Inflate reads both gzip and zlib. */
struct source *source_inflate(struct source *below);
struct source *source_unzstd(struct source *below);
/* Gives UTF-8. @below must be at a byte order mark. */
struct source *source_utf16(struct source *below);

/* Whether a gzip or zlib stream begins at @data */
bool source_is_deflated(const u8 *data, size_t size);

/* Stacks a decompressor on @source if it is gzip or zstd. */
struct source *source_unwrap(struct source *source);

void source_close(struct source *source);

size_t source_refill(struct source *source, size_t wanted);
bool source_starts_with(struct source *source, const char *bytes, size_t size);
/*
 * A power cut can leave zeroes where the last writes should have gone. Returns how many bytes
 * are left if all are zero, or else 0. It uses them up, but leaves the offset for a message.
 */
u64 source_last_zeroes(struct source *source);
/* How much of the file at the bottom has been read */
u64 source_file_offset(const struct source *source);

/* Returns the bytes available, fewer than @wanted only at the end. It may move @source->data. */
static inline size_t source_peek(struct source *source, size_t wanted)
{
	return source->available >= wanted ? source->available : source_refill(source, wanted);
}

static inline void source_skip(struct source *source, size_t size)
{
	source->data += size;
	source->available -= size;
	source->offset += size;
}

#endif /* SOURCES_BYTES_SOURCE_H */
