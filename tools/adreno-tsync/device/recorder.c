// SPDX-License-Identifier: GPL-2.0
#include "device/recorder.h"
#include "device/system.h"
#include "device/window.h"
#include "formats/capture_file.h"
#include "formats/ftrace_line.h"
#include "sources/replay/ledger.h"

/* BOOTTIME is slewed by up to 500 ppm; any more than this in a tick is a suspend. */
#define SUSPEND_NS		NSEC_PER_MSEC
#define SNAPSHOT_TRIES		3
#define FLUSH_PERIOD_NS		NSEC_PER_SEC

struct recorder {
	struct session *session;
	FILE *file;
	struct recording *recording;
	struct window *window;
	struct ledger *ledger;
	u64 last_ns;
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
	if (ferror(recorder->file) && !recorder->recording->write_error)
		recorder->recording->write_error = errno ?: EIO;
	return !recorder->recording->write_error;
}

static void flush(struct recorder *recorder)
{
	if (writable(recorder))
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

/* A batch's record repeats its submit event, so that is kept only where no record came. */
static void write_overdue(void *data, u64 ns, const struct adreno_tsync_batch *batch)
{
	write_item(data, &(struct item){ ns, ITEM_SUBMIT, -1, .batch = *batch });
}

static void take(void *data, const struct item *item)
{
	struct recorder *recorder = data;

	if (item->type == ITEM_SUBMIT || item->type == ITEM_BATCH)
		ledger_take(recorder->ledger, item);
	if (item->type == ITEM_SUBMIT)
		return;
	if (recorder->window)
		window_add(recorder->window, item);
	else
		write_item(recorder, item);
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

static bool tick(void *data, u64 now_ns)
{
	struct recorder *recorder = data;
	const struct session *session = recorder->session;
	u64 elapsed_ns = (session->ended_ns ?: now_ns) - session->began_ns;
	bool due = now_ns >= recorder->flush_due_ns;

	take_snapshot(recorder, due);
	if (recorder->window && elapsed_ns > recorder->last_ns)
		window_advance(recorder->window,
			       session->began_ns + elapsed_ns - recorder->last_ns);
	if (due) {
		recorder->flush_due_ns = now_ns + FLUSH_PERIOD_NS;
		flush(recorder);
	}
	if (session->duration_ns && !session->command)
		progress("recording", elapsed_ns, session->duration_ns);
	return writable(recorder);
}

int recorder_run(struct session *session, FILE *file, u64 last_ns, struct recording *recording)
{
	struct recorder recorder = {
		.session = session,
		.file = file,
		.recording = recording,
		.window = last_ns ? window_create() : NULL,
		.last_ns = last_ns,
	};
	u64 start_ns = 0;
	int result;

	*recording = (struct recording){};
	recorder.ledger = ledger_new(&(struct ledger_sink){ .overdue = write_overdue,
							    .data = &recorder });
	session->take = take;
	session->tick = tick;
	session->data = &recorder;
	capture_write_header(file, session->clock, FTRACE_ROUNDING_NS);
	take_snapshot(&recorder, true);
	result = session_run(session);
	session->data = NULL;
	progress_end();

	if (recorder.window)
		start_ns = window_drain(recorder.window, write_item, &recorder);
	start_ns = clamp_t(u64, start_ns, session->began_ns, session->ended_ns);
	recording->span_ns = session->ended_ns - start_ns;
	ledger_close(recorder.ledger, session->ended_ns);
	if (writable(&recorder))
		capture_write_end(file, session->ended_ns);
	flush(&recorder);
	return result;
}
