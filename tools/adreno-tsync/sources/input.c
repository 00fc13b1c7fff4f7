// SPDX-License-Identifier: GPL-2.0
/* Opens an input: tells its format, runs that format's reader, and judges the result. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/capture_file.h"
#include "formats/words.h"
#include "sources/bytes/spool.h"
#include "sources/clocks.h"
#include "sources/reader.h"
#include "sources/replay/overlap.h"
#include "sources/replay/reconcile.h"
#include "sources/replay/settle.h"
#include "util/arguments.h"
#include "util/scratch.h"

void input_option(struct input_options *options, int option, const char *value)
{
	const struct word *clock;

	if (option == INPUT_OPTION_FROM_KGSL) {
		options->from_kgsl = true;
		return;
	}
	clock = word_find(clock_words, value, strlen(value));
	if (!clock || !clock->value)
		usage_error("--trace-clock takes boot, mono, mono_raw, local or global, not '%s'",
			    value);
	options->clock = clock->value;
}

/* Returns a copy of a pipe or device, whose size is then known and which can be read twice. */
static int copy_stream(struct input *input, int from)
{
	int to = scratch_open();
	char block[64 << 10];
	ssize_t size;

	while ((size = read(from, block, sizeof(block))) > 0) {
		/* /dev/zero and the like never end, and no trace starts this way. */
		if (!input->size && size > 1 && !block[0] && !block[1]) {
			input_fail(input, "this is not a trace");
			break;
		}
		scratch_write(to, block, size);
		input->size += size;
	}
	if (size < 0)
		input_fail(input, "%s", ERRNO_TEXT);
	return to;
}

static void open_file(struct input *input, const char *path)
{
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
	struct stat status;

	input->fd = fd;
	if (fd < 0 || fstat(fd, &status)) {
		input_fail(input, "%s", ERRNO_TEXT);
	} else if (isatty(fd)) {
		input_fail(input, "this is a terminal: pipe a trace in, or name a file");
	} else if (S_ISREG(status.st_mode) && status.st_size && !lseek(fd, 0, SEEK_CUR)) {
		input->size = status.st_size;
	} else {
		input->fd = copy_stream(input, fd);
		close(fd);
	}
	if (!input->size)
		input_fail(input, "the file is empty");
}

static void read_by_content(struct input *input)
{
	struct source *source = input->source;

	if (source_starts_with(source, CAPTURE_MAGIC, 6)) {
		input->info.format = INPUT_CAPTURE;
		read_capture(input);
	} else if (source_starts_with(source, "\x17\x08\x44tracing", 10)) {
		input->info.format = INPUT_TRACE_DAT;
		read_trace_dat(input);
	} else if (source_starts_with(source, "PK\3\4", 4)) {
		input_fail(input, "this is a zip archive: unpack it and name the trace in it");
	} else if (looks_like_perfetto(source)) {
		input->info.format = INPUT_PERFETTO;
		read_perfetto(input);
	} else {
		input->info.format = INPUT_TEXT;
		read_text(input);
	}
	if (input->source->error)
		input_fail(input, "%s", input->source->error);
	else if (input->source->cut_short)
		input_cut_short(input, "its compressed data stops early");
	else if (input->source->has_tail && !input->failed)
		warning("%s: ignoring what follows the compressed data, from byte %llu",
			input->info.name, source_file_offset(input->source));
}

static void refuse_two_recordings(struct input *input)
{
	if (input->rewind_ns && overlap_has_two_counters(input->spool))
		input_fail(input, "the file holds two recordings, whose times overlap. %s %llu: %s",
			   "The second begins just before line", input->rewind_line,
			   "split it there");
}

const char *input_why_no_batches(const struct input *input)
{
	if (input_left_out_any(input, "msm_gpu_"))
		return "The upstream drm/msm driver is not supported: only Qualcomm's KGSL is";
	return input->hint ?: "Record adreno_tsync/* or kgsl/adreno_cmdbatch_* while the GPU works";
}

void input_say_coarser(const struct input *input)
{
	if (input_is_coarse(&input->info))
		note("%s has no GPU batches, so it can show when a frame's GPU work ended, but not %s %s",
		     input->info.name, "how long it ran or what held it up. With root on the device,",
		     "'adreno-tsync record' adds that, with or without the module");
}

static void choose_batches(struct input *input)
{
	struct input_info *info = &input->info;
	u64 retired = info->kgsl[KGSL_RETIRED], stock = retired + info->kgsl[KGSL_SUBMITTED];
	u64 records = info->items[ITEM_BATCH];
	bool has_module = info->items[ITEM_SUBMIT] || info->items[ITEM_CLOCK] ||
			  info->items[ITEM_FAULT];

	info->from_module = !input->options.from_kgsl && (records || (has_module && !stock));
	info->has_batches = stock || info->from_module;
	info->no_ticks = !info->from_module && retired && !input->has_ticks;

	if (info->from_timeline && input->options.from_kgsl)
		input_fail(input, "it is a timeline without KGSL's own events; %s",
			   "use --from-kgsl on the trace that it was made from");
	else if (input->options.from_kgsl && !stock)
		input_fail(input, "it lacks KGSL's own batch events, which --from-kgsl needs");
	else if (!info->has_batches && !info->has_markers && info->format != INPUT_CAPTURE)
		input_fail(input, "it has no GPU batches. %s. For frames alone, record %s",
			   input_why_no_batches(input), "atrace's gfx and view, or FrameTimeline");
	else if (info->no_ticks)
		warning("%s: its events carry no GPU ticks, so %s", info->name,
			"no batch has a GPU time; only the CPU's side is known");
	else if (info->from_module && !records && info->items[ITEM_SUBMIT])
		warning("%s: it lacks adreno_tsync_cmdbatch, so no batch has a GPU time",
			info->name);
}

static struct input *input_new(const char *name, const struct input_options *options)
{
	struct input *input = xcalloc(1, sizeof(*input));

	input->options = *options;
	input->info.name = name;
	input->fd = -1;
	input->spool = spool_new();
	input->unsettled = spool_new();
	return input;
}

/* Once all of its items are in. Returns @input, or closes it and returns NULL. */
static struct input *settle(struct input *input)
{
	if (!input->failed)
		refuse_two_recordings(input);
	if (!input->failed)
		choose_batches(input);
	if (input->failed) {
		input_close(input);
		return NULL;
	}
	input_settle_names(input);
	clocks_settle(input);
	settle_series(input);
	reconcile_records(input);
	return input;
}

struct input *input_open(const char *path, const struct input_options *options)
{
	struct input *input = input_new(strcmp(path, "-") ? path : "standard input", options);

	open_file(input, path);
	if (!input->failed) {
		input->budget = FREE_EXPANSION + MAX_EXPANSION * input->size;
		input->source = source_unwrap(source_file(input->fd, &input->budget));
		read_by_content(input);
		input_settle_overwritten(input);
		progress_end();
		source_close(input->source);
		input->source = NULL;
		input->line = 0;
	}
	return settle(input);
}

struct input *input_begin(const char *name, enum trace_clock clock, u32 stamp_early_ns)
{
	struct input *input = input_new(name, &(struct input_options){ .sched = true });

	input->info.format = INPUT_CAPTURE;
	input->info.trace_clock = clock;
	input->info.stamp_early_ns = stamp_early_ns;
	return input;
}

void input_take(void *input, const struct item *item)
{
	input_add(input, item);
}

struct input *input_end(struct input *input, u64 ns)
{
	input_note_time(input, ns);
	return settle(input);
}

void input_close(struct input *input)
{
	if (input->fd >= 0)
		close(input->fd);
	spool_free(input->spool);
	if (input->unsettled)
		spool_free(input->unsettled);
	input_free_names(input);
	input_free_left_out(input);
	clocks_free(&input->clocks);
	free(input->perfetto.boot_to_primary.points);
	free(input->holes.all);
	free(input->hint);
	free(input);
}
