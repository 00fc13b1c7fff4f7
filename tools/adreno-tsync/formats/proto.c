// SPDX-License-Identifier: GPL-2.0
/*
 * nanopb makes an indirect call for every byte. Most tags, lengths and values are a
 * single byte that stands for itself, so those are taken and put here directly.
 */
#include "formats/proto.h"
#include "util/message.h"

#define MAX_VARINT_SIZE 10

/* A varint is read a byte at a time, and nanopb's own stream would memcpy() each. */
static bool give_byte(pb_istream_t *stream, pb_byte_t *to, size_t count)
{
	struct proto *message = stream->state;

	*to = *message->at++;
	return count == 1;
}

static bool take_long_varint(struct proto *message, u64 *value)
{
	pb_istream_t stream = {
		.callback = give_byte,
		.state = message,
		.bytes_left = message->end - message->at,
	};

	return pb_decode_varint(&stream, (uint64_t *)value);
}

static inline bool take_varint(struct proto *message, u64 *value)
{
	if (message->at == message->end || *message->at > 0x7f)
		return take_long_varint(message, value);
	*value = *message->at++;
	return true;
}

static bool take_bytes(struct proto *message, u64 size)
{
	if (size > (size_t)(message->end - message->at))
		return false;
	message->at += size;
	return true;
}

static bool take_value(struct proto *message, u32 wire_type)
{
	u64 size;

	message->value = 0;
	message->data = message->at;
	message->size = 0;
	switch (wire_type) {
	case PB_WT_VARINT:
		return take_varint(message, &message->value);
	case PB_WT_64BIT:
		return take_bytes(message, sizeof(u64));
	case PB_WT_32BIT:
		return take_bytes(message, sizeof(u32));
	case PB_WT_STRING:
		if (!take_varint(message, &size))
			return false;
		message->data = message->at;
		message->size = size;
		return take_bytes(message, size);
	}
	return false;
}

bool proto_next_long(struct proto *message)
{
	u64 tag;

	if (message->at == message->end || *message->damaged)
		return false;
	if (!take_varint(message, &tag) || tag < 8 || tag > U32_MAX ||
	    !take_value(message, tag & 7)) {
		*message->damaged = true;
		return false;
	}
	message->number = tag >> 3;
	return true;
}

u64 proto_next_packed(struct proto *packed)
{
	u64 value = 0;

	if (packed->at != packed->end && !take_varint(packed, &value))
		*packed->damaged = true;
	return value;
}

u32 proto_values(struct proto message, u64 *values, u32 count)
{
	u32 present = 0;

	while (proto_next(&message)) {
		if (message.number < count) {
			values[message.number] = message.value;
			present |= 1U << message.number;
		}
	}
	return present;
}

struct proto proto_field(struct proto message, u32 number)
{
	struct proto found = { .data = message.end, .damaged = message.damaged };

	while (proto_next(&message))
		if (message.number == number)
			found = message;
	return found;
}

double proto_double(const struct proto *message)
{
	double value = 0;

	if (message->at == message->data + sizeof(value))
		memcpy(&value, message->data, sizeof(value));
	return value;
}

/* Makes sure of room for a field with up to @size bytes after its tag and length. */
static inline void reserve(const struct proto_draft *draft, size_t size)
{
	if (draft->size + 2 * MAX_VARINT_SIZE + size > sizeof(draft->bytes))
		die("a Perfetto packet outgrew its buffer; please report this");
}

static void put_long_varint(struct proto_draft *draft, u64 value)
{
	pb_ostream_t stream = pb_ostream_from_buffer(draft->bytes + draft->size, MAX_VARINT_SIZE);

	pb_encode_varint(&stream, value);
	draft->size += stream.bytes_written;
}

static inline void put_varint(struct proto_draft *draft, u64 value)
{
	if (value > 0x7f)
		put_long_varint(draft, value);
	else
		draft->bytes[draft->size++] = value;
}

static void put_bytes(struct proto_draft *draft, const void *data, size_t size)
{
	memcpy(draft->bytes + draft->size, data, size);
	draft->size += size;
}

void proto_start(struct proto_draft *draft)
{
	draft->size = 0;
	draft->depth = 0;
}

void proto_put(struct proto_draft *draft, u32 number, u64 value)
{
	reserve(draft, 0);
	put_varint(draft, number << 3 | PB_WT_VARINT);
	put_varint(draft, value);
}

void proto_put_fixed64(struct proto_draft *draft, u32 number, u64 value)
{
	reserve(draft, sizeof(value));
	put_varint(draft, number << 3 | PB_WT_64BIT);
	put_bytes(draft, &value, sizeof(value));
}

void proto_put_double(struct proto_draft *draft, u32 number, double value)
{
	u64 bits;

	memcpy(&bits, &value, sizeof(bits));
	proto_put_fixed64(draft, number, bits);
}

void proto_put_string(struct proto_draft *draft, u32 number, const char *text)
{
	size_t size = strlen(text);

	reserve(draft, size);
	put_varint(draft, number << 3 | PB_WT_STRING);
	put_varint(draft, size);
	put_bytes(draft, text, size);
}

/* The length is filled in later as a varint padded to two bytes, which protobuf allows. */
void proto_begin(struct proto_draft *draft, u32 number)
{
	reserve(draft, 0);
	put_varint(draft, number << 3 | PB_WT_STRING);
	draft->size += 2;
	draft->open[draft->depth++] = draft->size;
}

void proto_end(struct proto_draft *draft)
{
	size_t start = draft->open[--draft->depth], size = draft->size - start;

	draft->bytes[start - 2] = size | 0x80;
	draft->bytes[start - 1] = size >> 7;
}
