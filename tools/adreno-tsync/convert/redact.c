// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a capture with all of a trace's timing and only some processes' identity.
 * Each item is built anew from the members that are known to be harmless, so that
 * nothing gets through by being overlooked.
 */
#include "command.h"
#include "convert/convert.h"
#include "convert/labels.h"
#include "convert/redact.h"
#include "input/limits.h"
#include "trace/capture.h"
#include "util/memory.h"
#include "util/output.h"
#include "util/text.h"

#define REDACTED_NAME	"Other-Processes"

static const char help[] =
	"Usage: adreno-tsync redact --keep PROCESS INPUT -o OUTPUT\n"
	"Write a capture that can be shared, from anything that convert reads.\n"
	"\n"
	"All timing stays. Every other process loses its names and ids, and becomes\n"
	"part of \"" REDACTED_NAME "\", which has one thread for each CPU.\n"
	"\n"
	"  -k, --keep PROCESS      a process id or name; may be repeated\n"
	"  -o, --output FILE       '-' is standard output\n"
	"      --trace-clock NAME  the clock of a text or trace.dat input: boot, mono,\n"
	"                          mono_raw, local or global\n";

struct kept {
	const char *word;
	bool found;
};

/**
 * struct redactor - a redaction under way
 * @input: the original
 * @file: the result
 * @kept: what the user asked for
 * @kept_count: how many
 * @pids: the processes that those turned out to be
 * @pid_count: how many
 * @named: the CPUs whose synthetic thread has been written
 */
struct redactor {
	struct input *input;
	FILE *file;
	struct kept *kept;
	size_t kept_count;
	s32 *pids;
	size_t pid_count;
	bool named[MAX_CPUS];
};

static int compare_pids(const void *a, const void *b)
{
	return *(const s32 *)a - *(const s32 *)b;
}

static bool keeps(const struct redactor *redactor, s32 pid)
{
	return redactor->pid_count &&
	       bsearch(&pid, redactor->pids, redactor->pid_count, sizeof(pid), compare_pids);
}

static void match_name(void *data, const struct item *item)
{
	struct redactor *redactor = data;

	for (size_t i = 0; i < redactor->kept_count; i++) {
		if (!process_matches(redactor->input, item->name.pid, redactor->kept[i].word))
			continue;
		redactor->kept[i].found = true;
		redactor->pids = array_grow(redactor->pids, redactor->pid_count, sizeof(s32));
		redactor->pids[redactor->pid_count++] = item->name.pid;
	}
}

static void find_kept(struct redactor *redactor)
{
	input_names(redactor->input, match_name, redactor);
	for (size_t i = 0; i < redactor->kept_count; i++)
		if (!redactor->kept[i].found)
			die("%s has no process '%s'. %s", input_info(redactor->input)->name,
			    redactor->kept[i].word,
			    "See the CSV's pid and process columns; text needs a TGID column");
	if (redactor->pid_count)
		qsort(redactor->pids, redactor->pid_count, sizeof(s32), compare_pids);
}

static void write_kept_name(void *data, const struct item *item)
{
	struct redactor *redactor = data;

	if (keeps(redactor, item->name.pid))
		capture_write(redactor->file, item);
}

/*
 * Rewrites a task that was seen on @cpu, unless it is kept or is the idle task.
 * @pid may be NULL. The module's records have no CPU, and go to the main thread.
 */
static void redact_task(struct redactor *redactor, s32 cpu, s32 *pid, s32 *tid, char *comm)
{
	s32 owner = pid && *pid ? *pid : input_thread_pid(redactor->input, *tid);
	bool has_cpu = cpu >= 0 && cpu < MAX_CPUS;
	char name[ADRENO_TSYNC_COMM_LEN] = REDACTED_NAME;

	if (keeps(redactor, owner)) {
		/* An event with no pid may be of an earlier owner of the tid, and bear its name. */
		const char *own = pid && *pid ? comm : input_thread_name(redactor->input, *tid);

		/* What follows the NUL may be the rest of an earlier name. */
		text_copy(name, sizeof(name), own, sizeof(name));
	} else if (!*tid) {
		memset(name, 0, sizeof(name));
	} else {
		*tid = has_cpu ? REDACTED_FIRST_TID + cpu : REDACTED_PID;
		if (has_cpu) {
			memset(name, 0, sizeof(name));
			snprintf(name, sizeof(name), "cpu-%d", *tid);
		}
		if (has_cpu && !redactor->named[cpu]) {
			redactor->named[cpu] = true;
			capture_write_name(redactor->file, REDACTED_PID, *tid, name);
		}
	}
	memcpy(comm, name, sizeof(name));
	if (pid && !keeps(redactor, owner))
		*pid = owner || *tid ? REDACTED_PID : 0;
}

static void redact_kgsl(struct redactor *redactor, struct item *to, const struct item_kgsl *kgsl)
{
	struct item_task *task = &to->kgsl.task;

	memcpy(&to->kgsl, kgsl, offsetof(struct item_kgsl, task));
	if (kgsl->kind == KGSL_QUEUED || kgsl->kind == KGSL_CONTEXT_CREATE) {
		*task = kgsl->task;
		redact_task(redactor, to->cpu, &task->pid, &task->tid, task->comm);
	} else {
		to->kgsl.retired = kgsl->retired;
	}
}

static void redact_switch(struct redactor *redactor, s32 cpu, struct item_switch *to)
{
	redact_task(redactor, cpu, NULL, &to->prev_tid, to->prev_comm);
	redact_task(redactor, cpu, NULL, &to->next_tid, to->next_comm);
}

static void redact_waking(struct redactor *redactor, s32 cpu, struct item_waking *to)
{
	char unused[ADRENO_TSYNC_COMM_LEN] = "";

	redact_task(redactor, cpu, NULL, &to->waker_tid, unused);
	redact_task(redactor, to->target_cpu, NULL, &to->tid, to->comm);
}

/* An app chooses the names of its render stages, and the context may be an address. */
static void redact_stage(struct redactor *redactor, struct item_stage *to,
			 const struct item_stage *stage)
{
	if (keeps(redactor, stage->pid)) {
		*to = *stage;
		return;
	}
	to->duration_ns = stage->duration_ns;
	to->submission_id = stage->submission_id;
	to->pid = stage->pid ? REDACTED_PID : 0;
}

static void write_item(void *data, const struct item *item)
{
	struct item to = { .ns = item->ns, .type = item->type, .cpu = item->cpu };
	struct redactor *redactor = data;

	switch (item->type) {
	case ITEM_BATCH:
	case ITEM_SUBMIT:
		to.batch = item->batch;
		redact_task(redactor, -1, &to.batch.pid, &to.batch.tid, to.batch.thread);
		break;
	case ITEM_KGSL:
		redact_kgsl(redactor, &to, &item->kgsl);
		break;
	case ITEM_SWITCH:
		to.sched_switch = item->sched_switch;
		redact_switch(redactor, to.cpu, &to.sched_switch);
		break;
	case ITEM_WAKING:
		to.waking = item->waking;
		redact_waking(redactor, to.cpu, &to.waking);
		break;
	case ITEM_STAGE:
		redact_stage(redactor, &to.stage, &item->stage);
		break;
	case ITEM_CLOCK:
		to.clock = item->clock;
		break;
	case ITEM_LOST:
		to.lost = item->lost;
		break;
	case ITEM_COUNTER:
		to.counter = item->counter;
		break;
	case ITEM_SNAPSHOT:
		to.snapshot = item->snapshot;
		break;
	default:
		return;
	}
	capture_write(redactor->file, &to);
}

void redact_write(struct input *input, FILE *file, const char *const *keep, size_t count)
{
	const struct input_info *info = input_info(input);
	struct redactor redactor = {
		.input = input,
		.file = file,
		.kept = xcalloc(count, sizeof(struct kept)),
		.kept_count = count,
	};

	for (size_t i = 0; i < count; i++)
		redactor.kept[i].word = keep[i];
	find_kept(&redactor);

	capture_write_header(file, info->trace_clock, info->stamp_early_ns);
	capture_write_name(file, REDACTED_PID, 0, REDACTED_NAME);
	input_names(input, write_kept_name, &redactor);
	input_items(input, write_item, &redactor);
	if (!info->cut_short)
		capture_write_end(file);
	free(redactor.pids);
	free(redactor.kept);
}

static int redact(int argc, char **argv)
{
	static const struct option options[] = {
		{ "keep", required_argument, NULL, 'k' },
		{ "output", required_argument, NULL, 'o' },
		{ "trace-clock", required_argument, NULL, INPUT_OPTION_CLOCK },
		{}
	};
	const char **keep = xcalloc(argc, sizeof(*keep));
	struct input_options reading = { .sched = true };
	const char *path = NULL;
	struct output *output;
	struct input *input;
	size_t count = 0;
	int option;

	while ((option = command_option(argc, argv, "k:o:", options)) != -1) {
		if (option == 'k')
			keep[count++] = optarg;
		else if (option == 'o')
			path = optarg;
		else
			input_option(&reading, option, optarg);
	}
	if (argc - optind != 1)
		usage_error("name one input");
	if (!count)
		usage_error("name the process to keep with --keep");
	if (!path)
		usage_error("name the output with -o");
	output_refuse_input(path, argv[optind]);
	output_refuse_terminal(path);
	convert_warn_of_capture_name(path);

	output = output_open(path);
	input = input_open(argv[optind], &reading);
	if (!input)
		exit(EXIT_FAILURE);
	redact_write(input, output->file, keep, count);
	output_commit(output);
	input_close(input);
	free(keep);
	return EXIT_SUCCESS;
}

COMMAND(redact, "remove other processes' names and ids, so that a trace can be shared", help,
	redact)
