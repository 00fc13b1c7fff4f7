// SPDX-License-Identifier: GPL-2.0
/* fast_paths CHECK [TRACE]: holds what is written for speed against the library that it avoids */
#include <assert.h>

#include "formats/proto.h"
#include "render/perfetto/writer.h"
#include "util/text.h"

#define ROUNDS		200000
#define MOST_SORTED	600

static int replays;

/* Numbers of every length are equally likely. */
static u64 any_number(void)
{
	return ((u64)mrand48() << 32 ^ mrand48()) >> lrand48() % 64;
}

static void check_decimal(u64 value)
{
	char ours[24], theirs[24];

	*text_decimal(ours, value) = '\0';
	sprintf(theirs, "%llu", value);
	assert(!strcmp(ours, theirs));
}

static void check_decimals(void)
{
	for (u64 digits = 0, power = 1; digits < 20; digits++, power *= 10) {
		check_decimal(power - 1);
		check_decimal(power);
	}
	for (int i = 0; i < ROUNDS; i++)
		check_decimal(any_number());
}

static int by_value(const void *a, const void *b)
{
	return ORDER(*(const s64 *)a, *(const s64 *)b);
}

static int by_key(const void *a, const void *b)
{
	return ORDER(((const struct keyed *)a)->key, ((const struct keyed *)b)->key);
}

static int by_key_then_place(const void *first, const void *second)
{
	const struct keyed *a = first, *b = second;

	return ORDER(a->key, b->key) ?: ORDER(a->data, b->data);
}

static void check_sort(size_t count, u64 least, u64 mask)
{
	struct keyed ours[MOST_SORTED], merged[MOST_SORTED], theirs[MOST_SORTED];
	struct figures figures = {};
	s64 values[MOST_SORTED];

	for (size_t i = 0; i < count; i++) {
		values[i] = least + (any_number() & mask);
		figures_add(&figures, values[i]);
		theirs[i] = (struct keyed){ values[i], &values[i] };
		ours[i] = theirs[i];
		merged[i] = theirs[i];
	}
	sort_keyed(ours, count);
	SORT(merged, count, by_key);
	qsort(theirs, count, sizeof(*theirs), by_key_then_place);
	figures_sort(&figures);
	qsort(values, count, sizeof(*values), by_value);
	assert(!memcmp(ours, theirs, count * sizeof(*ours)));
	assert(!memcmp(merged, theirs, count * sizeof(*merged)));
	assert(!count || !memcmp(figures.all, values, count * sizeof(*values)));
	figures_clear(&figures);
}

static void check_sorts(void)
{
	for (size_t count = 0; count < MOST_SORTED; count++) {
		check_sort(count, -3, 7);
		check_sort(count, S64_MAX - 3, 7);
		check_sort(count, 0, -1);
		check_sort(count, any_number(), any_number());
	}
}

/* Random bytes make varints that are whole, cut off, padded and too long. */
static void check_read_varint(void)
{
	u8 bytes[13] = { 1 << 3 | PB_WT_VARINT };
	size_t size = 1 + lrand48() % sizeof(bytes), last = lrand48() % sizeof(bytes);
	bool damaged = false, whole;
	struct proto message = proto_open(bytes, size, &damaged);
	pb_istream_t stream = pb_istream_from_buffer(bytes + 1, size - 1);
	uint64_t value;

	for (size_t i = 1; i < size; i++)
		bytes[i] = (any_number() & 0x7f) | (i < last ? 0x80 : 0);
	whole = pb_decode_varint(&stream, &value);
	assert(proto_next(&message) == whole && damaged == !whole);
	assert(!whole || (message.value == value && message.at == message.end - stream.bytes_left));
}

static void check_written_varint(u64 value)
{
	struct proto_draft draft, pair;
	pb_istream_t stream;
	uint64_t tag, read;

	proto_start(&draft);
	proto_put(&draft, 300, value);
	stream = pb_istream_from_buffer(draft.bytes, draft.size);
	assert(pb_decode_varint(&stream, &tag) && pb_decode_varint(&stream, &read));
	assert(tag == 300 << 3 && read == value && !stream.bytes_left);

	proto_start(&draft);
	proto_begin(&draft, 4);
	proto_put(&draft, 1, ~value);
	proto_put(&draft, 300, value);
	proto_end(&draft);
	proto_start(&pair);
	proto_put_pair(&pair, 4, 1, ~value, 300, value);
	assert(pair.size == draft.size && !memcmp(pair.bytes, draft.bytes, pair.size));
}

static void check_varints(void)
{
	for (int i = 0; i < ROUNDS; i++) {
		check_read_varint();
		check_written_varint(any_number());
	}
}

/* The linker sends each call of input_replay() here. */
typeof(input_replay) __real_input_replay, __wrap_input_replay;

void __wrap_input_replay(struct input *input, const struct input_sink *sink,
			 struct input_totals *totals)
{
	replays++;
	__real_input_replay(input, sink, totals);
}

static void check_replays(const char *path)
{
	struct timeline_options options = { true, true, &(struct pacing_options){}, {} };
	struct input *input = input_open(path, &(struct input_options){ .sched = true });
	struct input_totals totals;

	die_on(write_timeline(input, stdout, &options, &totals));
	assert(replays == 1);
	input_close(input);
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "replays"))
		check_replays(argv[2]);
	else if (argc == 2 && !strcmp(argv[1], "decimals"))
		check_decimals();
	else if (argc == 2 && !strcmp(argv[1], "sorts"))
		check_sorts();
	else if (argc == 2 && !strcmp(argv[1], "varints"))
		check_varints();
	else
		return EXIT_USAGE;
	return EXIT_SUCCESS;
}
