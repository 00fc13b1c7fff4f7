// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/rcupdate.h>
#include <linux/timekeeping.h>
#include <linux/vmalloc.h>

#include "core/sample.h"
#include "out/timetable.h"

/* A span shorter than this may merge batches with wider bounds, so that the page lasts seconds. */
#define YOUNG_NS	(40 * NSEC_PER_MSEC)
/* Doubts that are closer than this are merged. */
#define NEAR_DOUBT_NS	(4 * NSEC_PER_MSEC)

/* Any of these means that a batch may have written ticks other than those between its own. */
#define UNEXPLAINED	(ADRENO_TSYNC_Q_NO_GPU_TIME | ADRENO_TSYNC_Q_REPLAYED | \
			 ADRENO_TSYNC_Q_SAMPLES_DISAGREE | ADRENO_TSYNC_Q_LATE_RETIRE | \
			 ADRENO_TSYNC_Q_RATE_UNKNOWN | ADRENO_TSYNC_Q_TICKS_DOUBTED)

/**
 * struct writer - the page, and the writer's place in it
 * @page: what readers map; NULL while there are none. tsync_timetable_note_activity() finds
 *	it under RCU.
 * @slope: the clock's latest
 * @span: the newest span
 * @doubt: the newest doubt
 * @tightest_ns: the least bound of any batch in @span
 * @wide: @span is of unlocked batches
 */
static struct writer {
	struct adreno_tsync_timetable *page;
	struct tsync_slope slope;
	u32 span;
	u32 doubt;
	u32 tightest_ns;
	bool wide;
} writer;

unsigned int tsync_timetable_readers;

/* Guards the two above, and the page but for stirred_ns. Nests inside the worker's lock. */
static DEFINE_MUTEX(timetable_lock);

/* Returns NULL if there are no readers. Otherwise end_update() must follow. */
static struct adreno_tsync_timetable *begin_update(void)
{
	struct adreno_tsync_timetable *page;

	if (!READ_ONCE(tsync_timetable_readers))
		return NULL;
	mutex_lock(&timetable_lock);
	page = writer.page;
	if (!page) {
		mutex_unlock(&timetable_lock);
		return NULL;
	}
	/* Readers get no answer meanwhile, so be quick. */
	preempt_disable();
	WRITE_ONCE(page->seq, page->seq + 1);
	/* Pairs with the read barrier that the uapi header asks of readers. */
	smp_wmb();
	return page;
}

static void end_update(struct adreno_tsync_timetable *page)
{
	/* Pairs with their acquire. */
	smp_store_release(&page->seq, page->seq + 1);
	preempt_enable();
	mutex_unlock(&timetable_lock);
}

static void add_doubt(struct adreno_tsync_timetable *page, u64 from_ns, u64 to_ns)
{
	struct adreno_tsync_doubt *doubt = &page->doubts[writer.doubt];

	if (doubt->to_ns && from_ns <= doubt->to_ns + NEAR_DOUBT_NS &&
	    doubt->from_ns <= to_ns + NEAR_DOUBT_NS) {
		doubt->from_ns = min(doubt->from_ns, from_ns);
		doubt->to_ns = max(doubt->to_ns, to_ns);
		return;
	}
	writer.doubt = (writer.doubt + 1) % ADRENO_TSYNC_DOUBTS;
	doubt = &page->doubts[writer.doubt];
	page->kept_ns = max(page->kept_ns, doubt->to_ns + 1);
	*doubt = (struct adreno_tsync_doubt){ from_ns, to_ns };
}

/* The time that @span's line gives @ticks after its first */
static u64 time_on(const struct adreno_tsync_span *span, s64 ticks)
{
	return span->first_ns +
	       tsync_ticks_to_ns(ticks, (struct tsync_slope){ span->mult, span->shift });
}

/*
 * Stretch @span over @batch, keeping its line. The truth is straight too, so a
 * bound that holds at both ends of the batch holds between them, and across a
 * short gap to the next. Returns false if the result cannot be expressed.
 */
static bool stretch(struct adreno_tsync_span *span, const struct adreno_tsync_batch *batch)
{
	s64 start = (s32)(batch->start_ticks - span->first_ticks);
	s64 end = start + (u32)(batch->end_ticks - batch->start_ticks);
	s64 first = min_t(s64, start, 0), last = max_t(s64, end, span->ticks);
	u64 error_ns = batch->error_ns + max(tsync_abs(batch->start_ns - time_on(span, start)),
					     tsync_abs(batch->end_ns - time_on(span, end)));

	/* Moving the first point rounds its time. */
	error_ns = max_t(u64, error_ns, span->error_ns) + !!first;
	if (last - first > S32_MAX || error_ns > U32_MAX)
		return false;
	span->first_ns = time_on(span, first);
	span->first_ticks += first;
	span->ticks = last - first;
	span->error_ns = error_ns;
	return true;
}

static bool join_newest_span(struct adreno_tsync_timetable *page,
			     const struct adreno_tsync_batch *batch)
{
	struct adreno_tsync_span span = page->spans[writer.span];
	u32 tightest_ns = min(writer.tightest_ns, batch->error_ns);
	u64 last_ns = time_on(&span, span.ticks);
	bool young = last_ns - span.first_ns < YOUNG_NS;

	/* A sleep can hide a small step within an epoch, so no span crosses a silence. */
	if (span.epoch != batch->epoch || batch->start_ns > last_ns + TSYNC_SILENCE_NS ||
	    span.first_ns > batch->end_ns + TSYNC_SILENCE_NS ||
	    writer.wide != !!(batch->quality & ADRENO_TSYNC_Q_UNLOCKED) || !stretch(&span, batch))
		return false;
	if (span.error_ns > (u64)tightest_ns + tightest_ns / 4 + (young ? TSYNC_COLD_NS : 0))
		return false;
	page->spans[writer.span] = span;
	writer.tightest_ns = tightest_ns;
	return true;
}

static bool begin_span(struct adreno_tsync_timetable *page, const struct adreno_tsync_batch *batch)
{
	struct adreno_tsync_span *oldest, span = {
		.first_ns = batch->start_ns,
		.first_ticks = batch->start_ticks,
		.mult = writer.slope.mult,
		.shift = writer.slope.shift,
		.epoch = batch->epoch,
	};

	if (!span.mult || !stretch(&span, batch))
		return false;
	writer.span = (writer.span + 1) % ADRENO_TSYNC_SPANS;
	writer.tightest_ns = batch->error_ns;
	writer.wide = batch->quality & ADRENO_TSYNC_Q_UNLOCKED;
	oldest = &page->spans[writer.span];
	page->kept_ns = max(page->kept_ns, time_on(oldest, oldest->ticks) + oldest->error_ns);
	*oldest = span;
	return true;
}

void __tsync_timetable_batch(const struct adreno_tsync_batch *batch)
{
	struct adreno_tsync_timetable *page;
	u64 sent_ns = batch->submit_ns ?: batch->retired_ns;

	if (batch->quality & ADRENO_TSYNC_Q_SKIPPED)
		return;
	page = begin_update();
	if (!page)
		return;
	if (batch->quality & UNEXPLAINED ||
	    !(join_newest_span(page, batch) || begin_span(page, batch)))
		add_doubt(page, min(batch->queued_ns ?: sent_ns, sent_ns),
			  max(batch->queued_ns, sent_ns));
	end_update(page);
}

void tsync_timetable_lost(const struct adreno_tsync_lost *lost)
{
	struct adreno_tsync_timetable *page = begin_update();

	if (!page)
		return;
	add_doubt(page, lost->from_ns, lost->to_ns);
	end_update(page);
}

static void note_clock(struct adreno_tsync_timetable *page, const struct adreno_tsync_clock *clock)
{
	writer.slope = (struct tsync_slope){ clock->mult, clock->shift };
	if (page->steady_epoch != clock->epoch || clock->state == ADRENO_TSYNC_STATE_UNRELIABLE)
		page->steady_from_ns = clock->sample_ns;
	page->steady_to_ns = clock->sample_ns;
	page->steady_epoch = clock->epoch;
}

void tsync_timetable_clock(const struct adreno_tsync_clock *clock)
{
	struct adreno_tsync_timetable *page = begin_update();

	if (!page)
		return;
	note_clock(page, clock);
	end_update(page);
}

void tsync_timetable_settle(const struct tsync_core *core, u64 now_ns, bool worker_asleep)
{
	struct adreno_tsync_timetable *page;
	struct adreno_tsync_clock clock;
	u64 recorded_ns;

	if (!READ_ONCE(tsync_timetable_readers))
		return;
	tsync_core_clock(core, &clock);
	recorded_ns = tsync_core_recorded_ns(core);

	page = begin_update();
	if (!page)
		return;
	note_clock(page, &clock);
	page->settled_ns = min(now_ns, recorded_ns);
	page->idle = worker_asleep && recorded_ns == TSYNC_NEVER;
	end_update(page);
}

void tsync_timetable_note_activity(void)
{
	struct adreno_tsync_timetable *page;

	if (!READ_ONCE(tsync_timetable_readers))
		return;
	rcu_read_lock();
	/* Pairs with the release in tsync_timetable_join(). */
	page = smp_load_acquire(&writer.page);
	if (page)
		WRITE_ONCE(page->stirred_ns, ktime_get_raw_ns());
	rcu_read_unlock();
}

int tsync_timetable_join(void)
{
	struct adreno_tsync_timetable *page;

	BUILD_BUG_ON(sizeof(*page) > 4096);

	mutex_lock(&timetable_lock);
	page = writer.page ?: vmalloc_user(sizeof(*page));
	if (page)
		WRITE_ONCE(tsync_timetable_readers, tsync_timetable_readers + 1);
	if (page && !writer.page) {
		page->version = ADRENO_TSYNC_VERSION;
		page->kept_ns = ktime_get_raw_ns();
		writer.slope.mult = 0;
		/* Pairs with the acquire in tsync_timetable_note_activity(). */
		smp_store_release(&writer.page, page);
	}
	mutex_unlock(&timetable_lock);
	return page ? 0 : -ENOMEM;
}

void tsync_timetable_leave(void)
{
	struct adreno_tsync_timetable *page = NULL;

	mutex_lock(&timetable_lock);
	WRITE_ONCE(tsync_timetable_readers, tsync_timetable_readers - 1);
	if (!tsync_timetable_readers) {
		page = writer.page;
		WRITE_ONCE(writer.page, NULL);
	}
	mutex_unlock(&timetable_lock);

	if (page) {
		synchronize_rcu();
		vfree(page);
	}
}

/* The caller is a reader, so the page stays. */
int tsync_timetable_mmap(struct vm_area_struct *vma)
{
	/* The file is read-only, so only a private mapping could ever become writable. */
	if (vma->vm_flags & VM_MAYWRITE)
		return -EACCES;
	return remap_vmalloc_range(vma, writer.page, vma->vm_pgoff);
}
