// SPDX-License-Identifier: GPL-2.0
#include "device/lookout.h"
#include "device/recorder.h"
#include "device/system.h"
#include "formats/capture_file.h"
#include "formats/ftrace_line.h"

/* BOOTTIME is slewed by up to 500 ppm; any more than this in a tick is a suspend. */
#define SUSPEND_NS		NSEC_PER_MSEC
#define SNAPSHOT_TRIES		3
#define FLUSH_PERIOD_NS		NSEC_PER_SEC

/* Items go to @file as they come, or with a @lookout into its window. Then @file may be NULL. */
struct recorder {
	struct session *session;
	FILE *file;
	struct recording *recording;
	struct lookout *lookout;
	struct ledger *ledger;
	u64 flush_due_ns;
	s64 boot_offset_ns;
};

static void count(struct recording *recording, const struct item *item, bool from_module)
{
	if (item->type == ITEM_BATCH) {
		recording->batches++;
		tally_add(&recording->records, item->batch.quality);
	} else if (item->type == ITEM_KGSL) {
		recording->batches += !from_module && item->kgsl.kind == KGSL_RETIRED;
	} else if (item->type == ITEM_CLOCK) {
		recording->clock = item->clock;
	} else if (item->type == ITEM_LOST) {
		recording->holes++;
		recording->lost_batches += item->lost.batches;
		if (item->lost.where == ADRENO_TSYNC_LOST_TRACE)
			recording->lost_events += item->lost.events;
	}
}

/* After a failed write nothing more may be written, or the file would have a hole in it. */
static bool writable(struct recorder *recorder)
{
	if (recorder->file && ferror(recorder->file) && !recorder->recording->write_error)
		recorder->recording->write_error = errno ?: EIO;
	return !recorder->recording->write_error;
}

static void flush(struct recorder *recorder)
{
	if (recorder->file && writable(recorder))
		fflush(recorder->file);
	writable(recorder);
}

static void write_item(void *data, const struct item *item)
{
	struct recorder *recorder = data;

	if (!writable(recorder))
		return;
	capture_write(recorder->file, item);
	if (writable(recorder))
		count(recorder->recording, item, recorder->session->from_module);
}

static void keep(struct recorder *recorder, const struct item *item)
{
	if (!recorder->lookout) {
		write_item(recorder, item);
		return;
	}
	window_add(recorder->lookout->window, item);
	lookout_notice(recorder->lookout, item);
	if (!recorder->file)
		count(recorder->recording, item, recorder->session->from_module);
}

/* A batch's record repeats its submit event, so that is kept only where no record came. */
static void keep_overdue(void *data, u64 ns, const struct adreno_tsync_batch *batch)
{
	keep(data, &(struct item){ ns, ITEM_SUBMIT, -1, .batch = *batch });
}

static void take(void *data, const struct item *item)
{
	struct recorder *recorder = data;

	if (item->type == ITEM_SUBMIT || item->type == ITEM_BATCH)
		ledger_take(recorder->ledger, item);
	if (item->type != ITEM_SUBMIT)
		keep(recorder, item);
}

/* Reads BOOTTIME between two readings of MONOTONIC_RAW, and keeps the quickest of a few tries. */
static void read_snapshot(struct item *item)
{
	u64 narrowest_ns = ~0ULL;

	*item = (struct item){ .type = ITEM_SNAPSHOT, .cpu = -1 };
	item->snapshot.clock = TRACE_CLOCK_MONO_RAW;
	for (int i = 0; i < SNAPSHOT_TRIES; i++) {
		u64 before_ns = clock_ns(CLOCK_MONOTONIC_RAW);
		u64 boot_ns = clock_ns(CLOCK_BOOTTIME);
		u64 width_ns = clock_ns(CLOCK_MONOTONIC_RAW) - before_ns;

		if (width_ns < narrowest_ns) {
			narrowest_ns = width_ns;
			item->ns = before_ns + width_ns / 2;
			item->snapshot.boot_ns = boot_ns;
		}
	}
}

/* Records carry their own offset to BOOTTIME, but trace events need these. */
static void take_snapshot(struct recorder *recorder, bool due)
{
	struct item item;
	s64 offset_ns;

	if (recorder->session->clock == TRACE_CLOCK_BOOT)
		return;
	read_snapshot(&item);
	offset_ns = item.snapshot.boot_ns - item.ns;
	if (!due && offset_ns - recorder->boot_offset_ns < SUSPEND_NS)
		return;
	recorder->boot_offset_ns = offset_ns;
	take(recorder, &item);
}

static void ask_for_file(struct lookout *lookout, u64 now_ns)
{
	if (clips_can_number(lookout->watch.clips.path))
		lookout_ask(lookout, now_ns);
	else
		warning("SIGUSR1 saves a numbered file only with a file's name after -o");
}

static bool tick(void *data, u64 now_ns)
{
	struct recorder *recorder = data;
	const struct session *session = recorder->session;
	u64 elapsed_ns = (session->ended_ns ?: now_ns) - session->began_ns;
	bool due = now_ns >= recorder->flush_due_ns;

	take_snapshot(recorder, due);
	if (session_take_request())
		ask_for_file(recorder->lookout, now_ns);
	if (recorder->lookout && !session->ended_ns) {
		recorder->lookout->watch.began_ns = session->began_ns;
		lookout_tick(recorder->lookout, now_ns);
	}
	if (due) {
		recorder->flush_due_ns = now_ns + FLUSH_PERIOD_NS;
		flush(recorder);
	}
	if (recorder->file && session->duration_ns && !session->command)
		progress("recording", elapsed_ns, session->duration_ns);
	return writable(recorder);
}

/* Writes the end of the recording, and returns when that begins. */
static u64 write_window(struct recorder *recorder)
{
	const struct lookout *lookout = recorder->lookout;
	struct span span = { elapsed(lookout->watch.request->last_ns, recorder->session->ended_ns),
			     TSYNC_NEVER };

	window_read(lookout->window, span, write_item, recorder);
	return max_t(u64, span.from, window_start(lookout->window));
}

int recorder_run(struct session *session, FILE *file, const struct watch *watch,
		 struct recording *recording)
{
	struct recorder recorder = { .session = session, .file = file, .recording = recording };
	struct lookout lookout = {};
	u64 start_ns = 0;
	int result;

	*recording = (struct recording){};
	recorder.ledger = ledger_new(&(struct ledger_sink){ .overdue = keep_overdue,
							    .data = &recorder });
	if (watch) {
		lookout = (struct lookout){ *watch, window_create(session->clock),
					    .ledger = recorder.ledger };
		recorder.lookout = &lookout;
	}
	session->take = take;
	session->tick = tick;
	session->data = &recorder;
	if (file)
		capture_write_header(file, session->clock, FTRACE_ROUNDING_NS);
	take_snapshot(&recorder, true);
	result = session_run(session);
	session->data = NULL;
	progress_end();

	ledger_close(recorder.ledger, session->ended_ns);
	if (watch) {
		lookout.ledger = NULL;
		lookout.watch.began_ns = session->began_ns;
		start_ns = file ? write_window(&recorder) : 0;
		result |= lookout_end(&lookout, session->ended_ns + SESSION_SETTLE_NS);
		window_free(lookout.window);
	}
	start_ns = clamp_t(u64, start_ns, session->began_ns, session->ended_ns);
	recording->span_ns = session->ended_ns - start_ns;
	if (file && writable(&recorder))
		capture_write_end(file, session->ended_ns);
	flush(&recorder);
	return result;
}
