// SPDX-License-Identifier: GPL-2.0
#define ZLIB_CONST
#include <errno.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "sources/bytes/source.h"
#include "sources/limits.h"
#include "util/memory.h"

#define BUFFER_SIZE		(256 << 10)
#define GZIP_OR_ZLIB		(MAX_WBITS + 32)

static struct source *source_new(struct source *below, u64 *budget,
				 size_t (*produce)(struct source *source, u8 *to, size_t size))
{
	struct source *source = xcalloc(1, sizeof(*source));

	source->data = (const u8 *)"";
	source->below = below;
	source->budget = budget;
	source->produce = produce;
	return source;
}

void source_close(struct source *source)
{
	while (source) {
		struct source *below = source->below;

		if (source->release)
			source->release(source);
		free(source->buffer);
		free(source);
		source = below;
	}
}

size_t source_refill(struct source *source, size_t wanted)
{
	if (source->ended)
		return source->available;
	if (source->available)
		memmove(source->buffer, source->data, source->available);
	if (source->capacity < wanted + BUFFER_SIZE / 2) {
		source->capacity = wanted + BUFFER_SIZE;
		source->buffer = xreallocarray(source->buffer, source->capacity, 1);
	}
	source->data = source->buffer;

	while (source->available < wanted && !source->ended) {
		size_t size = source->produce(source, source->buffer + source->available,
					      source->capacity - source->available);

		source->available += size;
		source->ended = !size || source->error;
	}
	if (source->ended && source->below) {
		source->error = source->below->error ?: source->error;
		source->cut_short |= source->below->cut_short;
		source->has_tail |= source->below->has_tail;
	}
	return source->available;
}

bool source_starts_with(struct source *source, const char *bytes, size_t size)
{
	return source_peek(source, size) >= size && !memcmp(source->data, bytes, size);
}

u64 source_last_zeroes(struct source *source)
{
	u64 offset = source->offset, count;

	while (source_peek(source, 1) && !*source->data)
		source_skip(source, 1);
	count = source->available ? 0 : source->offset - offset;
	source->offset = offset;
	return count;
}

u64 source_file_offset(const struct source *source)
{
	while (source->below)
		source = source->below;
	return source->offset;
}

static size_t read_file(struct source *source, u8 *to, size_t size)
{
	ssize_t got = pread(source->fd, to, size, source->offset + source->available);

	if (got < 0)
		source->error = strerror(errno);
	return got < 0 ? 0 : got;
}

struct source *source_file(int fd, u64 *budget)
{
	struct source *source = source_new(NULL, budget, read_file);

	source->fd = fd;
	return source;
}

struct source *source_memory(const u8 *data, size_t size, u64 *budget)
{
	struct source *source = source_new(NULL, budget, NULL);

	source->data = data;
	source->available = size;
	source->ended = true;
	return source;
}

static size_t spend(struct source *source, size_t size)
{
	if (size > *source->budget) {
		source->error = "it expands to over " QUOTE(MAX_EXPANSION)
				" times its size; if it is a real trace, decompress it first";
		return 0;
	}
	*source->budget -= size;
	return size;
}

bool source_is_deflated(const u8 *data, size_t size)
{
	/* zlib's two bytes name the method, and are a multiple of 31. */
	return size >= 2 &&
	       ((data[0] == 0x1f && data[1] == 0x8b) ||
		((data[0] & 0x8f) == Z_DEFLATED && (data[0] << 8 | data[1]) % 31 == 0));
}

/* zlib counts from 0 after a reset, so total_in tells whether a stream is under way. */
static size_t produce_inflated(struct source *source, u8 *to, size_t size)
{
	struct source *below = source->below;
	z_stream *stream = source->state;

	stream->next_out = to;
	stream->avail_out = size;
	while (stream->avail_out == size && !source->error && !source->has_tail) {
		size_t given = source_peek(below, 1);
		int status;

		stream->next_in = below->data;
		stream->avail_in = given;
		status = inflate(stream, Z_NO_FLUSH);
		source_skip(below, given - stream->avail_in);
		if (status == Z_STREAM_END) {
			inflateReset(stream);
			given = source_peek(below, 2);
			source->has_tail = given && !source_is_deflated(below->data, given);
		} else if (status == Z_BUF_ERROR) {
			source->cut_short = stream->total_in;
			break;
		} else if (status != Z_OK) {
			source->error = "its compressed data is damaged";
		}
	}
	return spend(source, size - stream->avail_out);
}

static void release_inflate(struct source *source)
{
	inflateEnd(source->state);
	free(source->state);
}

struct source *source_inflate(struct source *below)
{
	struct source *source = source_new(below, below->budget, produce_inflated);

	source->state = xcalloc(1, sizeof(z_stream));
	source->release = release_inflate;
	if (inflateInit2(source->state, GZIP_OR_ZLIB) != Z_OK)
		die("out of memory");
	return source;
}

struct unzstd {
	ZSTD_DCtx *context;
	bool in_frame;
};

static size_t produce_unzstd(struct source *source, u8 *to, size_t size)
{
	struct unzstd *state = source->state;
	ZSTD_outBuffer out = { to, size, 0 };

	while (!out.pos && !source->error && !source->has_tail) {
		ZSTD_inBuffer in = { .size = source_peek(source->below, 1) };
		size_t status;

		if (!in.size && !state->in_frame)
			break;
		in.src = source->below->data;
		status = ZSTD_decompressStream(state->context, &out, &in);
		if (ZSTD_getErrorCode(status) == ZSTD_error_prefix_unknown &&
		    source->below->offset) {
			source->has_tail = true;
			break;
		}
		source_skip(source->below, in.pos);
		state->in_frame = status;
		if (ZSTD_isError(status)) {
			source->error = "its zstd data is damaged, or its window is over 32 MiB";
		} else if (!in.size && !out.pos) {
			source->cut_short = state->in_frame;
			break;
		}
	}
	return spend(source, out.pos);
}

static void release_unzstd(struct source *source)
{
	struct unzstd *state = source->state;

	ZSTD_freeDCtx(state->context);
	free(state);
}

struct source *source_unzstd(struct source *below)
{
	struct source *source = source_new(below, below->budget, produce_unzstd);
	struct unzstd *state = xcalloc(1, sizeof(*state));

	source->state = state;
	source->release = release_unzstd;
	state->context = ZSTD_createDCtx();
	if (!state->context)
		die("out of memory");
	ZSTD_DCtx_setParameter(state->context, ZSTD_d_windowLogMax, MAX_ZSTD_WINDOW_LOG);
	return source;
}

struct source *source_unwrap(struct source *source)
{
	size_t size = source_peek(source, 2);

	/* Text can begin like zlib's rarer headers, so only the usual one, 'x', counts. */
	if (source_is_deflated(source->data, size) && memchr("\x1f\x78", *source->data, 2) &&
	    source->data[1] != ' ')
		return source_inflate(source);
	if (source_starts_with(source, "\x28\xb5\x2f\xfd", 4))
		return source_unzstd(source);
	return source;
}

static size_t put_utf8(u8 *to, u32 code)
{
	size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;

	for (size_t i = length - 1; i; i--, code >>= 6)
		to[i] = 0x80 | (code & 0x3f);
	*to = length == 1 ? code : 0xff00 >> length | code;
	return length;
}

/* Not iconv(): in a static program that loads modules which no device has. */
static size_t produce_utf8(struct source *source, u8 *to, size_t size, int high)
{
	struct source *below = source->below;
	size_t used = 0;

	while (used + 4 <= size && source_peek(below, 4) >= 2) {
		u32 code = below->data[high] << 8 | below->data[!high];

		source_skip(below, 2);
		if ((code & 0xfc00) == 0xd800 && below->available >= 2 &&
		    (below->data[high] & 0xfc) == 0xdc) {
			code = 0x10000 + ((code & 0x3ff) << 10 | (below->data[high] & 3) << 8 |
					  below->data[!high]);
			source_skip(below, 2);
		}
		used += put_utf8(to + used, code);
	}
	return used;
}

static size_t produce_from_little(struct source *source, u8 *to, size_t size)
{
	return produce_utf8(source, to, size, 1);
}

static size_t produce_from_big(struct source *source, u8 *to, size_t size)
{
	return produce_utf8(source, to, size, 0);
}

struct source *source_utf16(struct source *below)
{
	return source_new(below, below->budget,
			  *below->data == 0xff ? produce_from_little : produce_from_big);
}
