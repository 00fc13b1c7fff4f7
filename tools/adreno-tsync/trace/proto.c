// SPDX-License-Identifier: GPL-2.0
#include "trace/proto.h"
#include "util/message.h"

struct proto proto_open(const u8 *data, size_t size, bool *damaged)
{
	return (struct proto){
		.stream = pb_istream_from_buffer(data, size),
		.end = data + size,
		.damaged = damaged,
	};
}

static bool read_value(struct proto *message, u32 wire_type)
{
	pb_istream_t *stream = &message->stream;
	u32 word;

	message->value = 0;
	message->data = message->end;
	message->size = 0;
	switch (wire_type) {
	case PB_WT_VARINT:
		return pb_decode_varint(stream, (uint64_t *)&message->value);
	case PB_WT_64BIT:
		return pb_decode_fixed64(stream, &message->value);
	case PB_WT_32BIT:
		if (!pb_decode_fixed32(stream, &word))
			return false;
		message->value = word;
		return true;
	case PB_WT_STRING:
		if (!pb_decode_varint32(stream, &word))
			return false;
		message->data = message->end - stream->bytes_left;
		message->size = word;
		return pb_read(stream, NULL, word);
	}
	return false;
}

bool proto_next(struct proto *message)
{
	u32 tag;

	if (!message->stream.bytes_left || *message->damaged)
		return false;
	if (!pb_decode_varint32(&message->stream, &tag) || tag < 8 || !read_value(message, tag & 7)) {
		*message->damaged = true;
		return false;
	}
	message->number = tag >> 3;
	return true;
}

u64 proto_next_packed(struct proto *packed)
{
	uint64_t value = 0;

	if (packed->stream.bytes_left && !pb_decode_varint(&packed->stream, &value))
		*packed->damaged = true;
	return value;
}

static void must_fit(bool fitted)
{
	if (!fitted)
		die("a Perfetto packet outgrew its buffer; please report this");
}

void proto_start(struct proto_draft *draft)
{
	draft->stream = pb_ostream_from_buffer(draft->bytes, sizeof(draft->bytes));
	draft->depth = 0;
}

void proto_put(struct proto_draft *draft, u32 number, u64 value)
{
	must_fit(pb_encode_tag(&draft->stream, PB_WT_VARINT, number) &&
		 pb_encode_varint(&draft->stream, value));
}

void proto_put_fixed64(struct proto_draft *draft, u32 number, u64 value)
{
	must_fit(pb_encode_tag(&draft->stream, PB_WT_64BIT, number) &&
		 pb_encode_fixed64(&draft->stream, &value));
}

void proto_put_double(struct proto_draft *draft, u32 number, double value)
{
	u64 bits;

	memcpy(&bits, &value, sizeof(bits));
	proto_put_fixed64(draft, number, bits);
}

void proto_put_string(struct proto_draft *draft, u32 number, const char *text)
{
	must_fit(pb_encode_tag(&draft->stream, PB_WT_STRING, number) &&
		 pb_encode_string(&draft->stream, (const u8 *)text, strlen(text)));
}

/* The length is filled in later as a varint padded to two bytes, which protobuf allows. */
void proto_begin(struct proto_draft *draft, u32 number)
{
	must_fit(draft->depth < PROTO_DRAFT_DEPTH &&
		 pb_encode_tag(&draft->stream, PB_WT_STRING, number) &&
		 pb_write(&draft->stream, (const u8 *)"\0", 2));
	draft->open[draft->depth++] = draft->stream.bytes_written;
}

void proto_end(struct proto_draft *draft)
{
	size_t start = draft->open[--draft->depth], size = draft->stream.bytes_written - start;

	draft->bytes[start - 2] = size | 0x80;
	draft->bytes[start - 1] = size >> 7;
}
