/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Protobuf a field at a time, with nanopb to check what is unusual. Generated code would not
 * serve: Perfetto numbers the fields of generic events while it records.
 */
#ifndef FORMATS_PROTO_H
#define FORMATS_PROTO_H

#include <kernel_shim.h>
#include <pb_decode.h>

#include "util/macros.h"

/**
 * struct proto - a message being read
 * @at: its next field
 * @end: its end
 * @damaged: set on bad wire data, in this or in any message inside it
 * @number: of the present field
 * @value: that field's, or 0 if it is not a varint
 * @data: its bytes
 * @size: how many, or 0 if it is a number
 */
struct proto {
	const u8 *at;
	const u8 *end;
	bool *damaged;
	u32 number;
	u64 value;
	const u8 *data;
	size_t size;
};

static inline struct proto proto_open(const u8 *data, size_t size, bool *damaged)
{
	return (struct proto){ .at = data, .end = data + size, .damaged = damaged };
}

bool proto_next_long(struct proto *message);

/* Steps to the next field. False at the end, or on damage. */
static inline bool proto_next(struct proto *message)
{
	const u8 *at = message->at;

	/* The commonest by far is a small number in a low field, which takes two bytes. */
	if (message->end - at < 2 || at[0] & 0x87 || !at[0] || at[1] & 0x80)
		return proto_next_long(message);
	message->at += 2;
	message->number = at[0] >> 3;
	message->value = at[1];
	message->data = at;
	message->size = 0;
	return true;
}

/* The next of a packed field that was opened as a message, or 0 at its end */
u64 proto_next_packed(struct proto *packed);

/* Puts each field of @message that has a number below @count in @values. Returns their bits. */
u32 proto_values(struct proto message, u64 *values, u32 count);

/* The last field of @message with that number, or an empty one */
struct proto proto_field(struct proto message, u32 number);

/* Whether the present field is that string */
static inline bool proto_is(const struct proto *message, const char *text)
{
	return message->size == strlen(text) && !memcmp(message->data, text, message->size);
}

/* The present field, if it is a double */
double proto_double(const struct proto *message);

/* The present field, as a message */
static inline struct proto proto_enter(const struct proto *message)
{
	return proto_open(message->data, message->size, message->damaged);
}

#define PROTO_DRAFT_SIZE	4096
#define PROTO_DRAFT_DEPTH	8
#define PROTO_VARINT_SIZE	10

/**
 * struct proto_draft - a message being written, which must fit its buffer
 * @size: its bytes so far
 * @open: where the length of each unfinished inner message goes
 * @depth: how many those are
 * @bytes: the message
 */
struct proto_draft {
	size_t size;
	size_t open[PROTO_DRAFT_DEPTH];
	int depth;
	u8 bytes[PROTO_DRAFT_SIZE];
};

void proto_outgrown(void) NORETURN;

/* Returns the end of what it wrote. Writing is inline, so that a constant tag costs one store. */
static inline u8 *proto_write_varint(u8 *to, u64 value)
{
	for (; value > 0x7f; value >>= 7)
		*to++ = value | 0x80;
	*to = value;
	return to + 1;
}

/* Begins a field, with room after its tag for a varint and @size more bytes. Returns that room. */
static inline u8 *proto_write_tag(struct proto_draft *draft, u32 number, u32 type, size_t size)
{
	if (draft->size + size > sizeof(draft->bytes) - 2 * PROTO_VARINT_SIZE)
		proto_outgrown();
	return proto_write_varint(draft->bytes + draft->size, number << 3 | type);
}

static inline void proto_start(struct proto_draft *draft)
{
	draft->size = 0;
	draft->depth = 0;
}

static inline void proto_put(struct proto_draft *draft, u32 number, u64 value)
{
	u8 *to = proto_write_tag(draft, number, PB_WT_VARINT, 0);

	draft->size = proto_write_varint(to, value) - draft->bytes;
}

void proto_put_fixed64(struct proto_draft *draft, u32 number, u64 value);
void proto_put_double(struct proto_draft *draft, u32 number, double value);

static inline void proto_put_string(struct proto_draft *draft, u32 number, const char *text)
{
	size_t size = strlen(text);
	u8 *to = proto_write_varint(proto_write_tag(draft, number, PB_WT_STRING, size), size);

	memcpy(to, text, size);
	draft->size = to + size - draft->bytes;
}

/* The length is filled in later as a varint padded to two bytes, which protobuf allows. */
static inline void proto_begin(struct proto_draft *draft, u32 number)
{
	draft->size = proto_write_tag(draft, number, PB_WT_STRING, 0) + 2 - draft->bytes;
	draft->open[draft->depth++] = draft->size;
}

static inline void proto_end(struct proto_draft *draft)
{
	size_t start = draft->open[--draft->depth], size = draft->size - start;

	draft->bytes[start - 2] = size | 0x80;
	draft->bytes[start - 1] = size >> 7;
}

/* An inner message of two numbers, in half the work of the four calls that would write it */
static inline void proto_put_pair(struct proto_draft *draft, u32 number, u32 first, u64 first_value,
				  u32 second, u64 second_value)
{
	u8 *start = proto_write_tag(draft, number, PB_WT_STRING, 3 * PROTO_VARINT_SIZE) + 2, *to;

	to = proto_write_varint(proto_write_varint(start, first << 3), first_value);
	to = proto_write_varint(proto_write_varint(to, second << 3), second_value);
	start[-2] = (to - start) | 0x80;
	start[-1] = 0;
	draft->size = to - draft->bytes;
}

#endif /* FORMATS_PROTO_H */
