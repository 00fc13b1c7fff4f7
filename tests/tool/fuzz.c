// SPDX-License-Identifier: GPL-2.0
/* libFuzzer's way into every reader, and from them into every writer */
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "formats/capture_file.h"
#include "render/perfetto/writer.h"
#include "render/redaction/redaction.h"
#include "render/report/comparison_json.h"
#include "render/report/comparison_print.h"
#include "render/report/html.h"
#include "render/report/sections.h"
#include "render/report/summary_json.h"
#include "render/rows.h"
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

static void write_tables(struct input *input, const struct summary *summary, FILE *file, bool json)
{
	struct cell_table table = { .file = file, .json = json };
	struct input_totals totals;

	rows_begin(&table, input);
	rows_of_batches(&table, input, &totals);
	rows_of_series(&table, input, &totals);
	rows_of_frames(&table, summary);
	rows_of_markers(&table, summary->timeline);
	rows_end(&table, input, &totals);
}

static void write_reports(const struct summary *summary, FILE *file)
{
	struct comparison comparison = { .runs = { summary, summary }, .run_counts = { 1, 1 } };

	text_report_write(file, summary);
	html_write(file, summary);
	summary_json_write(file, summary);
	comparison_make(&comparison);
	comparison_write_text(file, &comparison);
	comparison_write_markdown(file, &comparison);
	comparison_write_json(file, &comparison);
	comparison_free(&comparison);
}

static void write_everything(struct input *input)
{
	const struct summary_options wanted = { .listed = 5, .latency.listed = 5 };
	struct input_totals totals;
	struct timeline timeline;
	struct summary summary;
	FILE *nowhere;
	char *error;

	die_on(timeline_load(&timeline, input, &(struct timeline_request){ .for_plots = true }));
	error = summary_make(&summary, &timeline, &wanted);
	/* Only the analysis can tell that a trace's markers show no frames, and refuse it. */
	if (error && strstr(error, "no GPU batches and no frames")) {
		free(error);
		timeline_free(&timeline);
		return;
	}
	die_on(error);
	nowhere = fopen("/dev/null", "w");
	write_reports(&summary, nowhere);
	write_tables(input, &summary, nowhere, false);
	write_tables(input, &summary, nowhere, true);
	die_on(write_timeline(input, nowhere, &(struct timeline_options){ true, true, &wanted, {} },
			      &totals));
	redact_write(input, nowhere, NULL, 0);
	summary_free(&summary);
	timeline_free(&timeline);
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
