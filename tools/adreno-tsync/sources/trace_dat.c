// SPDX-License-Identifier: GPL-2.0
/*
 * Reads trace-cmd's trace.dat with libtracecmd. The library trusts its input, so
 * it runs in a child, which hands back a capture and may crash on a damaged file.
 */
#include "sources/reader.h"

#ifdef HAVE_TRACECMD

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <trace-cmd/trace-cmd.h>
#include <unistd.h>

#include "formats/capture_file.h"
#include "formats/events.h"
#include "util/scratch.h"
#include "util/text.h"

#define MAX_EVENT_ID		65536
#define MAX_FIELDS		32
/* The library reads hundreds of megabytes a second. This stops it where it would loop. */
#define CPU_SECONDS		2
#define BYTES_PER_CPU_SECOND	(256 << 10)

#define VERSION_6_MAGIC		"\x17\x08\x44tracing6"
#define PAGE_SIZE_OFFSET	14
#define MOST_MISSING		(16ULL << 30)
#define EMPTY_CAPTURE_SIZE	(sizeof(struct capture_header) + sizeof(struct capture_record))

enum { CHILD_UNREADABLE = 3, CHILD_MIXED_CLOCKS, CHILD_BAD_CLOCK, CHILD_BAD_EVENT };

/* Exported, but declared only in the library's private header */
const char *tracecmd_get_trace_clock(struct tracecmd_input *handle) WEAK;
struct tep_record *tracecmd_read_cpu_last(struct tracecmd_input *handle, int cpu) WEAK;

struct dat_binding {
	const struct event *event;
	u64 passed_over;
	struct tep_format_field *fields[MAX_FIELDS];
};

struct dat_reader {
	FILE *to;
	struct tep_handle *tep;
	struct dat_binding *bindings[MAX_EVENT_ID];
	u64 last_ns[MAX_CPUS];
	u64 end_ns;
};

static struct dat_binding *bind_event(struct tep_event *format)
{
	struct dat_binding *binding = xcalloc(1, sizeof(*binding));
	u32 present = 0;

	binding->event = format ? event_named(format->name, strlen(format->name)) : NULL;
	if (!binding->event)
		return binding;
	for (int i = 0; i < binding->event->field_count; i++) {
		binding->fields[i] = tep_find_field(format, binding->event->fields[i].name);
		present |= (u32)!!binding->fields[i] << i;
	}
	if (present && !event_missing(binding->event, present))
		return binding;
	/* A vendor's own form of a series must not cost the batches. */
	if (binding->event->type != ITEM_SERIES)
		_exit(CHILD_BAD_EVENT);
	binding->event = NULL;
	return binding;
}

static void set_field(struct item *item, const struct event_field *field,
		      struct tep_format_field *format, const struct tep_record *record)
{
	const char *data = record->data;
	unsigned long long value = 0;
	int offset = format->offset, size = format->size;

	if (offset < 0 || size < 0 || offset > record->size - size)
		_exit(CHILD_BAD_EVENT);
	tep_read_number_field(format, data, &value);
	if (!field_is_text(field)) {
		if (format->flags & TEP_FIELD_IS_SIGNED && size == sizeof(s32))
			value = (s32)value;
		event_set(field, item, value);
		return;
	}
	/* A marker is an array of no size, which takes the rest of the record. */
	size = size ?: record->size - offset;
	if (format->flags & TEP_FIELD_IS_DYNAMIC) {
		offset = min_t(int, value & 0xffff, record->size);
		size = min_t(int, value >> 16 & 0xffff, record->size - offset);
	}
	event_set_name(field, item, data + offset, size);
}

static void write_hole(struct dat_reader *reader, const struct tep_record *record, int cpu)
{
	struct item item = { .type = ITEM_LOST, .cpu = cpu };

	item.ns = reader->last_ns[cpu] ?: record->ts;
	item.lost = (struct adreno_tsync_lost){
		.from_ns = item.ns,
		.to_ns = record->ts,
		.events = max_t(s64, record->missed_events, 0),
		.where = ADRENO_TSYNC_LOST_TRACE,
		.cpu = cpu,
	};
	capture_write(reader->to, &item);
}

static void write_record(struct dat_reader *reader, struct tep_record *record, int cpu)
{
	u16 id = tep_data_type(reader->tep, record);
	struct item item = { .ns = record->ts, .cpu = cpu };
	struct item_task task = { .tid = tep_data_pid(reader->tep, record) };
	struct dat_binding *binding;

	if (record->missed_events)
		write_hole(reader, record, cpu);
	reader->last_ns[cpu] = record->ts;
	reader->end_ns = max_t(u64, reader->end_ns, record->ts);
	if (!reader->bindings[id])
		reader->bindings[id] = bind_event(tep_find_event(reader->tep, id));
	binding = reader->bindings[id];
	if (!binding->event) {
		binding->passed_over++;
		return;
	}

	if (task.tid && tep_is_pid_registered(reader->tep, task.tid))
		text_copy(task.comm, sizeof(task.comm),
			  tep_data_comm_from_pid(reader->tep, task.tid), sizeof(task.comm));
	event_begin(binding->event, &item, &task);
	event_set_flags(&item, tep_data_flags(reader->tep, record));
	for (int i = 0; i < binding->event->field_count; i++)
		if (binding->fields[i])
			set_field(&item, &binding->event->fields[i], binding->fields[i], record);
	capture_write(reader->to, &item);
}

/* The library takes a chunk that it cannot decompress for the end of that CPU's data. */
static void check_read_to_end(const struct dat_reader *reader, struct tracecmd_input *handle,
			      int cpu)
{
	struct tep_record *last;

	if (!reader->last_ns[cpu] || !tracecmd_read_cpu_last)
		return;
	last = tracecmd_read_cpu_last(handle, cpu);
	if (last && last->ts > reader->last_ns[cpu])
		_exit(CHILD_UNREADABLE);
	tracecmd_free_record(last);
}

/* Returns whether the buffer had any record. The spool will put them in order. */
static bool write_buffer(struct dat_reader *reader, struct tracecmd_input *handle)
{
	int cpus = min_t(int, tep_get_cpus(reader->tep), MAX_CPUS);
	struct tep_record *record;
	bool any = false;

	memset(reader->last_ns, 0, sizeof(reader->last_ns));
	for (int cpu = 0; cpu < cpus; cpu++) {
		while ((record = tracecmd_read_data(handle, cpu))) {
			write_record(reader, record, cpu);
			tracecmd_free_record(record);
			any = true;
		}
		check_read_to_end(reader, handle, cpu);
	}
	return any;
}

static void write_left_out(const struct dat_reader *reader)
{
	for (int id = 0; id < MAX_EVENT_ID; id++) {
		struct item item = { .type = ITEM_LEFT_OUT, .cpu = -1 };
		const struct tep_event *format;

		if (!reader->bindings[id] || !reader->bindings[id]->passed_over)
			continue;
		format = tep_find_event(reader->tep, id);
		item.left_out.count = reader->bindings[id]->passed_over;
		snprintf(item.left_out.event, sizeof(item.left_out.event), "%s",
			 format ? format->name : "unknown");
		capture_write(reader->to, &item);
	}
}

static enum trace_clock clock_of(struct tracecmd_input *handle)
{
	const char *name = tracecmd_get_trace_clock ? tracecmd_get_trace_clock(handle) : NULL;
	const struct word *clock = name ? word_find(clock_words, name, strlen(name)) : NULL;

	if (name && (!strcmp(name, "counter") || !strcmp(name, "uptime") || strstr(name, "tsc")))
		_exit(CHILD_BAD_CLOCK);
	return clock ? clock->value : TRACE_CLOCK_UNKNOWN;
}

static void limit(int resource, rlim_t most)
{
	setrlimit(resource, &(struct rlimit){ most, most });
}

static void run_child(int from, int to, u64 size)
{
	struct dat_reader *reader = xcalloc(1, sizeof(*reader));
	enum trace_clock clock = TRACE_CLOCK_UNKNOWN;
	int quiet = open("/dev/null", O_WRONLY);
	struct tracecmd_input *top;
	bool has_clock = false;

	/* The library prints as it pleases, and standard output may be the result. */
	dup2(quiet, STDOUT_FILENO);
	dup2(quiet, STDERR_FILENO);
	limit(RLIMIT_CPU, CPU_SECONDS + size / BYTES_PER_CPU_SECOND);
	limit(RLIMIT_FSIZE, FREE_EXPANSION + MAX_EXPANSION * size);
	limit(RLIMIT_CORE, 0);
	lseek(from, 0, SEEK_SET);
	top = tracecmd_open_fd(from, TRACECMD_FL_LOAD_NO_PLUGINS);
	reader->to = fdopen(to, "w");
	if (!top || !reader->to)
		_exit(CHILD_UNREADABLE);
	reader->tep = tracecmd_get_tep(top);

	capture_write_header(reader->to, clock, 0);
	for (int i = -1; i < tracecmd_buffer_instances(top); i++) {
		struct tracecmd_input *handle = top;

		if (i >= 0)
			handle = tracecmd_buffer_instance_handle(top, i);
		if (!handle)
			_exit(CHILD_UNREADABLE);
		if (!write_buffer(reader, handle))
			continue;
		if (has_clock && clock != clock_of(handle))
			_exit(CHILD_MIXED_CLOCKS);
		clock = clock_of(handle);
		has_clock = true;
	}
	write_left_out(reader);
	capture_write_end(reader->to, reader->end_ns);
	rewind(reader->to);
	capture_write_header(reader->to, clock, 0);
	_exit(fclose(reader->to) ? EXIT_FAILURE : EXIT_SUCCESS);
}

static int outcome(int status)
{
	return WIFEXITED(status) ? WEXITSTATUS(status) : CHILD_UNREADABLE;
}

static const char *explain(int status)
{
	switch (outcome(status)) {
	case EXIT_FAILURE:
		return "cannot write a temporary file; set TMPDIR";
	case CHILD_MIXED_CLOCKS:
		return "its instances use different clocks; split it with trace-cmd";
	case CHILD_BAD_CLOCK:
		return "its clock does not count nanoseconds; record with trace-cmd -C boot";
	case CHILD_BAD_EVENT:
		return "the trace.dat is damaged: an event lacks some of its fields";
	}
	return "the trace.dat is damaged or cut short: libtracecmd cannot read it";
}

/* The library needs a plain file. */
static int plain_copy(struct source *source)
{
	int fd = scratch_open();

	for (; source_peek(source, 1); source_skip(source, source->available))
		scratch_write(fd, source->data, source->available);
	return fd;
}

/* Returns the child's wait status. */
static int make_capture(int from, int to, u64 size)
{
	pid_t child = fork();
	int status;

	if (!child)
		run_child(from, to, size);
	if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
		die("cannot start a process to read a trace.dat: %s", ERRNO_TEXT);
	return status;
}

/*
 * Version 6 has all its descriptions before its pages, so the whole pages of a file
 * that was cut can be read once empty ones stand in for the rest. Those take no space.
 */
static bool salvage(struct input *input, int to, u64 size)
{
	u64 budget = UINT64_MAX;
	struct source *source = source_unwrap(source_file(input->fd, &budget));
	bool salvaged = false;
	u32 page_size = 0;

	if (source_starts_with(source, VERSION_6_MAGIC, sizeof(VERSION_6_MAGIC)) &&
	    source->available >= PAGE_SIZE_OFFSET + sizeof(page_size))
		memcpy(&page_size, source->data + PAGE_SIZE_OFFSET, sizeof(page_size));
	if (page_size) {
		int from = plain_copy(source);

		salvaged = !ftruncate(from, size - size % page_size) &&
			   !ftruncate(from, size + MOST_MISSING) && !ftruncate(to, 0) &&
			   !lseek(to, 0, SEEK_SET) && !make_capture(from, to, size) &&
			   (u64)lseek(to, 0, SEEK_END) > EMPTY_CAPTURE_SIZE;
		close(from);
	}
	source_close(source);
	return salvaged;
}

void read_trace_dat(struct input *input)
{
	int from = input->source->below ? plain_copy(input->source) : dup(input->fd);
	u64 size = input->source->below ? input->source->offset : input->size;
	int to = scratch_open(), status = make_capture(from, to, size);

	close(from);
	if (outcome(status) == CHILD_UNREADABLE && !input->source->error &&
	    salvage(input, to, size)) {
		input_cut_short(input, "whole CPUs may be missing");
		status = 0;
	}
	if (status || input->source->error) {
		input_fail(input, "%s", explain(status));
	} else {
		source_close(input->source);
		input->source = source_file(to, &input->budget);
		input->size = lseek(to, 0, SEEK_END);
		read_capture(input);
	}
	close(to);
}

#else

void read_trace_dat(struct input *input)
{
	input_fail(input, "this build does not read trace.dat. Turn it into text on Linux, with %s",
		   "'trace-cmd report -t trace.dat > trace.txt', and name that");
}

#endif
