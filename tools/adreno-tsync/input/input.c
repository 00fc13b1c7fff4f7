// SPDX-License-Identifier: GPL-2.0
/* Tells an input's format, and gathers what its reader finds. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command.h"
#include "input/reader.h"
#include "input/spool.h"
#include "trace/capture.h"
#include "util/scratch.h"
#include "util/words.h"

#define PROGRESS_ITEMS		16384
/* The module reads two clocks for its offset, which therefore jitters by about this much. */
#define OFFSET_JITTER_NS	2000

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

static void describe_place(const struct input *input, char *to, size_t size)
{
	const struct source *source = input->source;

	if (input->line)
		snprintf(to, size, ", line %llu", input->line);
	else if (source && source->offset)
		snprintf(to, size, ", byte %llu%s", source->offset,
			 source->below ? " once decompressed" : "");
	else
		*to = '\0';
}

void input_fail(struct input *input, const char *format, ...)
{
	char place[64], problem[1024];
	va_list arguments;

	if (input->failed)
		return;
	input->failed = true;
	va_start(arguments, format);
	vsnprintf(problem, sizeof(problem), format, arguments);
	va_end(arguments);
	describe_place(input, place, sizeof(place));
	/* Damage to the compression garbles what is read shortly before it is detected. */
	failure("%s%s: %s", input->info.name, place,
		input->source && input->source->error ? input->source->error : problem);
}

void input_cut_short(struct input *input, const char *how)
{
	char place[64];

	if (input->failed || input->source->error || input->info.cut_short)
		return;
	input->info.cut_short = true;
	describe_place(input, place, sizeof(place));
	warning("%s%s: the file is cut short (%s); using what is whole", input->info.name, place,
		how);
}

static void name_thread(struct input *input, s32 tid, s32 pid, const char *comm)
{
	input_name_thread(input, tid, pid, comm, ADRENO_TSYNC_COMM_LEN - 1);
}

static void add_offset(struct input *input, struct offsets *offsets, u64 ns, s64 offset_ns)
{
	if (!offsets_add(offsets, ns, offset_ns))
		input_fail(input, "it has over %d changes of clock offset", MAX_CLOCK_POINTS);
}

static bool offset_in_range(s64 offset_ns)
{
	return offset_ns > -(s64)MAX_NS && offset_ns < (s64)MAX_NS;
}

static void note_record(struct input *input, const struct item *item)
{
	const struct adreno_tsync_batch *batch = &item->batch;
	const struct offsets *offsets = &input->raw_to_boot;
	u64 last_ns = batch->retired_ns ?: batch->submit_ns;
	s64 offset_ns = batch->boot_offset_ns, lag_ns = item->ns - last_ns;

	if (batch->queued_ns >= MAX_NS || batch->ready_ns >= MAX_NS || batch->submit_ns >= MAX_NS ||
	    batch->start_ns > batch->end_ns || batch->end_ns >= MAX_NS || last_ns >= MAX_NS ||
	    (offset_ns != ADRENO_TSYNC_NO_OFFSET && !offset_in_range(offset_ns))) {
		input_fail(input, "batch %u of context %u has impossible times", batch->timestamp,
			   batch->ctx);
		return;
	}
	name_thread(input, batch->tid, batch->pid, batch->thread);
	if (offset_ns == ADRENO_TSYNC_NO_OFFSET || !batch->submit_ns)
		return;

	/* After a resume, the first batch is queued before the GPU's power events. */
	if (!offsets->count ||
	    llabs(offset_ns - offsets->points[offsets->count - 1].offset_ns) > OFFSET_JITTER_NS)
		add_offset(input, &input->raw_to_boot, batch->queued_ns ?: batch->submit_ns,
			   offset_ns);
	if (!input->has_lag || lag_ns < input->raw_lag_ns)
		input->raw_lag_ns = lag_ns;
	if (!input->has_lag || lag_ns - offset_ns < input->boot_lag_ns)
		input->boot_lag_ns = lag_ns - offset_ns;
	input->has_lag = true;
}

static bool note_kgsl(struct input *input, const struct item_kgsl *kgsl)
{
	if (!kgsl->kind || kgsl->kind >= KGSL_KINDS)
		return false;
	input->info.kgsl[kgsl->kind]++;
	if (kgsl->kind == KGSL_RETIRED)
		input->has_ticks |= kgsl->retired.end || kgsl->retired.start;
	if (kgsl->kind == KGSL_QUEUED || kgsl->kind == KGSL_CONTEXT_CREATE)
		name_thread(input, kgsl->task.tid, kgsl->task.pid, kgsl->task.comm);
	return true;
}

/* Learns from @item, and returns whether replays need it too. */
static bool note_item(struct input *input, const struct item *item)
{
	switch (item->type) {
	case ITEM_BATCH:
	case ITEM_SUBMIT:
		note_record(input, item);
		return true;
	case ITEM_KGSL:
		return note_kgsl(input, &item->kgsl);
	case ITEM_NAME:
		input_add_name(input, &item->name);
		return false;
	case ITEM_SWITCH:
		name_thread(input, item->sched_switch.prev_tid, 0, item->sched_switch.prev_comm);
		name_thread(input, item->sched_switch.next_tid, 0, item->sched_switch.next_comm);
		return input->options.sched && item->cpu >= 0;
	case ITEM_WAKING:
		name_thread(input, item->waking.tid, 0, item->waking.comm);
		return input->options.sched && item->cpu >= 0;
	case ITEM_SNAPSHOT:
		if (item->snapshot.clock >= TRACE_CLOCK_IDS || item->snapshot.boot_ns >= MAX_NS)
			return false;
		add_offset(input, &input->to_boot[item->snapshot.clock], item->ns,
			   item->snapshot.boot_ns - item->ns);
		return true;
	}
	return true;
}

void input_add(struct input *input, const struct item *item)
{
	if (input->failed)
		return;
	if (item->ns >= MAX_NS || item->cpu < -1 || item->cpu >= MAX_CPUS) {
		input_fail(input, "an event has an impossible time or CPU");
		return;
	}
	if (++input->total > MAX_ITEMS) {
		input_fail(input, "it has over %d events; record for a shorter time", MAX_ITEMS);
		return;
	}
	if (input->total % PROGRESS_ITEMS == 0)
		progress("reading", source_file_offset(input->source), input->size);
	if (note_item(input, item)) {
		input->info.items[item->type]++;
		spool_add(input->spool, item);
	}
}

void input_add_hole(struct input *input, s32 cpu, u64 from_ns, u64 to_ns, u64 events)
{
	struct item item = { .type = ITEM_LOST, .cpu = cpu };

	/* At its start, so that the core doubts every batch that was in flight during it */
	item.ns = from_ns && from_ns < to_ns ? from_ns : to_ns;
	item.lost = (struct adreno_tsync_lost){
		.from_ns = item.ns,
		.to_ns = to_ns,
		.events = events,
		.where = ADRENO_TSYNC_LOST_TRACE,
		.cpu = cpu,
	};
	input_add(input, &item);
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
		input_fail(input, "%m");
	return to;
}

static void open_file(struct input *input, const char *path)
{
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
	struct stat status;

	input->fd = fd;
	if (fd < 0 || fstat(fd, &status)) {
		input_fail(input, "%m");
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
		input->options.sched &= !input->options.copies_perfetto;
		read_perfetto(input);
	} else {
		input->info.format = INPUT_TEXT;
		read_text(input);
	}
	if (input->source->error)
		input_fail(input, "%s", input->source->error);
	else if (input->source->cut_short)
		input_cut_short(input, "its compressed data stops early");
}

static void choose_batches(struct input *input)
{
	struct input_info *info = &input->info;
	u64 retired = info->kgsl[KGSL_RETIRED], stock = retired + info->kgsl[KGSL_SUBMITTED];
	u64 records = info->items[ITEM_BATCH];
	bool has_module = info->items[ITEM_SUBMIT] || info->items[ITEM_CLOCK];

	info->from_module = !input->options.from_kgsl && (records || (has_module && !stock));
	info->no_ticks = !info->from_module && retired && !input->has_ticks;
	/* The module's records lag KGSL's events, so the end of any trace lacks a few. */
	if (info->from_module && retired > records + records / 100 + 100)
		info->unrecorded = retired - records;

	if (input->options.from_kgsl && !stock)
		input_fail(input, "it lacks KGSL's own batch events, which --from-kgsl needs");
	else if (!stock && !info->from_module && info->format != INPUT_CAPTURE)
		input_fail(input, "it has no GPU batches. %s", input->hint ?:
			   "Record adreno_tsync/* or kgsl/adreno_cmdbatch_* while the GPU works");
	else if (info->no_ticks)
		warning("%s: its events carry no GPU ticks, so %s", info->name,
			"no batch has a GPU time; only the CPU's side is known");
	else if (info->from_module && !records && info->items[ITEM_SUBMIT])
		warning("%s: it lacks adreno_tsync_cmdbatch, so no batch has a GPU time",
			info->name);
	else if (info->unrecorded)
		warning("%s: KGSL retired %llu batches, the module saw %llu; try --from-kgsl",
			info->name, retired, records);
}

static void choose_clocks(struct input *input)
{
	struct input_info *info = &input->info;
	bool has_offsets;

	if (info->trace_clock == TRACE_CLOCK_UNKNOWN)
		info->trace_clock = input->options.clock;
	else if (input->options.clock && input->options.clock != info->trace_clock)
		warning("%s says that its clock is %s; ignoring --trace-clock", info->name,
			word_for(clock_words, info->trace_clock));

	for (size_t i = 0; i < ARRAY_SIZE(input->to_boot); i++)
		offsets_sort(&input->to_boot[i]);
	offsets_sort(&input->raw_to_boot);

	has_offsets = input->to_boot[info->trace_clock].count ||
		      (input->raw_to_boot.count &&
		       (info->from_module || info->trace_clock == TRACE_CLOCK_MONO_RAW));
	info->record_clock = info->from_module ? TRACE_CLOCK_MONO_RAW : info->trace_clock;
	info->timeline_clock = has_offsets ? TRACE_CLOCK_BOOT : info->record_clock;
}

struct input *input_open(const char *path, const struct input_options *options)
{
	struct input *input = xcalloc(1, sizeof(*input));

	input->options = *options;
	input->info.name = strcmp(path, "-") ? path : "standard input";
	input->spool = spool_new();
	open_file(input, path);
	if (!input->failed) {
		input->budget = FREE_EXPANSION + MAX_EXPANSION * input->size;
		input->source = source_unwrap(source_file(input->fd, &input->budget));
		read_by_content(input);
		progress_end();
		source_close(input->source);
		input->source = NULL;
		input->line = 0;
	}
	if (!input->failed)
		choose_batches(input);
	if (input->failed) {
		input_close(input);
		return NULL;
	}
	input_settle_names(input);
	choose_clocks(input);
	return input;
}

void input_close(struct input *input)
{
	if (input->fd >= 0)
		close(input->fd);
	spool_free(input->spool);
	input_free_names(input);
	for (size_t i = 0; i < ARRAY_SIZE(input->to_boot); i++)
		free(input->to_boot[i].points);
	free(input->raw_to_boot.points);
	free(input->perfetto.boot_to_primary.points);
	free(input->hint);
	free(input);
}

const struct input_info *input_info(const struct input *input)
{
	return &input->info;
}
