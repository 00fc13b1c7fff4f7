// SPDX-License-Identifier: GPL-2.0
/* libFuzzer's way into every reader, and from them into every writer */
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "convert/redact.h"
#include "convert/table.h"
#include "convert/timeline.h"
#include "trace/capture.h"
#include "util/memory.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

static void set_crc(u8 *to, const u8 *data, size_t size)
{
	u32 crc = crc32(0, data, size);

	memcpy(to, &crc, sizeof(crc));
}

/* Else no changed capture would get past its checksums. */
static void mend_capture(u8 *data, size_t size)
{
	size_t at = sizeof(struct capture_header), length;

	if (size < at || memcmp(data, CAPTURE_MAGIC, strlen(CAPTURE_MAGIC)))
		return;
	set_crc(data + at - sizeof(u32), data, at - sizeof(u32));
	for (; at + sizeof(struct capture_record) <= size; at += length) {
		length = sizeof(struct capture_record) +
			 data[at + offsetof(struct capture_record, words)] * sizeof(u64);
		if (at + length <= size)
			set_crc(data + at, data + at + sizeof(u32), length - sizeof(u32));
	}
}

static void write_everything(struct input *input)
{
	struct timeline_options options = { .cpu = true, .gpu = true };
	FILE *nowhere = fopen("/dev/null", "w");
	struct input_totals totals;

	write_csv(input, nowhere, &totals);
	write_json(input, nowhere, &totals);
	write_timeline(input, nowhere, &options, &totals);
	redact_write(input, nowhere, NULL, 0);
	fclose(nowhere);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const struct input_options options = { .sched = true };
	u8 *copy = memcpy(xcalloc(size, 1), data, size);
	int fd = memfd_create("trace", 0);
	char *path = xasprintf("/proc/self/fd/%d", fd);
	struct input *input;

	mend_capture(copy, size);
	if (write(fd, copy, size) != (ssize_t)size)
		abort();
	input = input_open(path, &options);
	if (input) {
		write_everything(input);
		input_close(input);
	}
	close(fd);
	free(path);
	free(copy);
	return 0;
}
