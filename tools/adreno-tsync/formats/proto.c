// SPDX-License-Identifier: GPL-2.0
#include "formats/proto.h"
#include "util/message.h"

/* A varint of up to this many bytes cannot overflow. */
#define SAFE_VARINT_SIZE 9

/* For the longest varints, and damaged ones */
static bool take_checked_varint(struct proto *message, u64 *value)
{
	pb_istream_t stream = pb_istream_from_buffer(message->at, message->end - message->at);
	bool whole = pb_decode_varint(&stream, (uint64_t *)value);

	message->at = message->end - stream.bytes_left;
	return whole;
}

/* nanopb makes an indirect call for every byte, so it gets only what needs checking. */
static inline bool take_safe_varint(struct proto *message, u64 *value)
{
	const u8 *at = message->at, *end = at + min_t(size_t, message->end - at, SAFE_VARINT_SIZE);
	u64 sum = 0;

	for (int shift = 0; at < end; shift += 7) {
		u8 byte = *at++;

		sum |= (u64)(byte & 0x7f) << shift;
		if (byte < 0x80) {
			message->at = at;
			*value = sum;
			return true;
		}
	}
	return false;
}

static inline bool take_varint(struct proto *message, u64 *value)
{
	if (message->at == message->end || *message->at > 0x7f)
		return take_safe_varint(message, value) || take_checked_varint(message, value);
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

static ATTRIBUTE(__noinline__) bool take_field(struct proto *message)
{
	u64 tag;

	if (!take_varint(message, &tag) || tag < 8 || tag > U32_MAX ||
	    !take_value(message, tag & 7)) {
		*message->damaged = true;
		return false;
	}
	message->number = tag >> 3;
	return true;
}

bool proto_next_long(struct proto *message)
{
	const u8 *tag = message->at;

	if (tag == message->end || *message->damaged)
		return false;
	/* The next commonest, a larger number in a low field, needs no call. */
	if (*tag && !(*tag & 0x87)) {
		message->data = ++message->at;
		message->number = *tag >> 3;
		message->size = 0;
		if (take_safe_varint(message, &message->value))
			return true;
		message->at = tag;
	}
	return take_field(message);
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

void proto_outgrown(void)
{
	die("a Perfetto packet outgrew its buffer; please report this");
}

void proto_put_fixed64(struct proto_draft *draft, u32 number, u64 value)
{
	u8 *to = proto_write_tag(draft, number, PB_WT_64BIT, sizeof(value));

	memcpy(to, &value, sizeof(value));
	draft->size = to + sizeof(value) - draft->bytes;
}

void proto_put_double(struct proto_draft *draft, u32 number, double value)
{
	u64 bits;

	memcpy(&bits, &value, sizeof(bits));
	proto_put_fixed64(draft, number, bits);
}
