// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "core/fault.h"
#include "device/review.h"
#include "device/watch.h"
#include "util/text.h"
#include "util/units.h"

/* Each review reads its context again, so more frequent ones would cost more than recording. */
#define PERIOD_NS	(5 * NSEC_PER_SEC)
/* The newest frames are left to the next review: their records may be on the way. */
#define SETTLE_NS	(NSEC_PER_SEC / 2)
/* A clip goes on this long after an incident, so another one within it is of the same burst. */
#define AFTER_NS	NSEC_PER_SEC
/* A burst that outlasts this is steady trouble, and would use up the disk on more of the same. */
#define LONGEST_BURST_NS (10 * NSEC_PER_SEC)
/* In such trouble, an incident this many times the size of those before it is news again. */
#define STANDS_OUT	2
/* An incident can begin this long before a review hears of it, as a fault with no recovery does. */
#define LATEST_NEWS_NS	(TSYNC_RESET_WAIT_NS + NSEC_PER_SEC)

/* An incident in the window's clock, and the index of the rule that found it */
struct sighted {
	struct span span;
	s32 pid;
	double size;
	size_t rule;
};

struct sightings {
	struct sighted *all;
	size_t count;
};

static u64 before(const struct watch *watch, u64 ns, u64 length_ns)
{
	return max_t(u64, elapsed(length_ns, ns), watch->began_ns);
}

u64 watch_due_ns(const struct watch *watch)
{
	u64 due_ns = (watch->reviewed_ns ?: watch->began_ns) + PERIOD_NS;

	if (watch->pending.trigger_count)
		due_ns = min_t(u64, due_ns, watch->pending.span.to + SETTLE_NS);
	return watch->request->rule_count ? due_ns : TSYNC_NEVER;
}

u64 watch_keep_ns(const struct watch *watch, u64 now_ns)
{
	u64 last_ns = watch->request->last_ns;

	if (!watch->request->rule_count)
		return elapsed(last_ns, now_ns);
	return min_t(u64, elapsed(last_ns + LATEST_NEWS_NS, watch->resume_ns),
		     watch->pending.trigger_count ? watch->pending.span.from : TSYNC_NEVER);
}

/* A board may not outlive its GPU's fault for long. */
void watch_expect_fault(struct watch *watch, u64 ns)
{
	watch->resume_ns = min_t(u64, watch->resume_ns, ns);
	watch->reviewed_ns = min_t(u64, watch->reviewed_ns ?: watch->began_ns,
				   elapsed(PERIOD_NS, ns + AFTER_NS + SETTLE_NS) ?: 1);
}

static void save_pending(struct watch *watch, const struct window *window, u64 now_ns)
{
	struct clip *clip = &watch->pending;

	clip->span.to = min_t(u64, clip->span.to, now_ns);
	if (clip->trigger_count)
		clips_save(&watch->clips, window, clip);
	*clip = (struct clip){};
}

/* Returns whether @incident is only more of a burst that has filled a file already. */
static bool burst_add(struct burst *burst, const struct sighted *incident)
{
	struct span span = incident->span;
	bool stands_out;

	if (!burst->span.to || span.from > burst->span.to + AFTER_NS)
		*burst = (struct burst){ .span = { span.to, span.to }, .round_ns = span.to };
	stands_out = incident->size &&
		     incident->size >= STANDS_OUT * fmax(burst->worst[0], burst->worst[1]);
	if (span.to > burst->round_ns + LONGEST_BURST_NS / 2) {
		burst->worst[1] = burst->worst[0];
		burst->worst[0] = 0;
		burst->round_ns = span.to;
	}
	burst->worst[0] = fmax(burst->worst[0], incident->size);
	burst->span.to = span.to;
	return !stands_out && span_length(burst->span) > LONGEST_BURST_NS;
}

static void take(struct watch *watch, const struct window *window, const struct sighted *incident,
		 u64 now_ns)
{
	const struct watch_request *request = watch->request;
	struct clip *clip = &watch->pending;
	struct span span = incident->span;

	if (burst_add(&watch->bursts[incident->rule], incident)) {
		watch->passed_over += span.to > clip->span.to;
		return;
	}
	if (span.from > clip->span.to || span.to > watch->pending_since_ns + LONGEST_BURST_NS) {
		save_pending(watch, window, now_ns);
		watch->pending_since_ns = span.to;
	}
	span_extend(&clip->span, before(watch, span.from, request->last_ns));
	span_extend(&clip->span, span.to + AFTER_NS);
	clip_add_trigger(clip, request->rules[incident->rule].text, span.from, incident->pid);
}

static int by_end(const void *first, const void *second)
{
	const struct sighted *a = first, *b = second;

	return ORDER(a->span.to, b->span.to) ?: ORDER(a->rule, b->rule) ?: ORDER(a->pid, b->pid);
}

static void find_new(struct sightings *news, const struct watch *watch, const struct review *review,
		     const struct pacing *pacing, size_t rule, u64 horizon_ns)
{
	const struct watch_request *request = watch->request;
	struct incidents found = incidents_find(&review->timeline, pacing, &request->rules[rule],
						request->process);

	for_each_in(incident, found.all, found.count) {
		struct span span = review_in_window(review, incident->span);

		/* The last review judged those frames with more before them. */
		if (incident->is_judged && span.to + REVIEW_JITTER_NS < watch->horizon_ns)
			continue;
		if (span.to <= watch->bursts[rule].span.to || span.to > horizon_ns)
			continue;
		news->all = array_grow(news->all, news->count, sizeof(*news->all));
		news->all[news->count++] =
			(struct sighted){ span, incident->pid, incident->size, rule };
	}
	incidents_free(&found);
}

void watch_review(struct watch *watch, const struct window *window, u64 now_ns, bool is_last)
{
	struct span span = { before(watch, watch->resume_ns, REVIEW_CONTEXT_NS), now_ns };
	u64 horizon_ns = is_last ? now_ns : elapsed(SETTLE_NS, now_ns);
	struct sightings news = {};
	struct review review;
	struct pacing pacing;

	watch->unreviewed_ns += elapsed(watch->horizon_ns ?: watch->began_ns, window_start(window));
	review_open(&review, window, span, NULL, 0);
	die_on(pacing_find(&pacing, &review.timeline, &(struct pacing_options){}));
	for (size_t rule = 0; rule < watch->request->rule_count; rule++)
		find_new(&news, watch, &review, &pacing, rule, horizon_ns);
	watch->resume_ns = review_resume_ns(&review, &pacing, horizon_ns);
	watch->horizon_ns = horizon_ns;
	watch->reviewed_ns = now_ns;
	pacing_free(&pacing);
	review_close(&review);

	SORT(news.all, news.count, by_end);
	for_each_in(incident, news.all, news.count)
		take(watch, window, incident, now_ns);
	if (is_last || watch->pending.span.to <= horizon_ns)
		save_pending(watch, window, now_ns);
	free(news.all);
}

void watch_skip(struct watch *watch, u64 now_ns)
{
	if (watch->request->rule_count)
		watch->unreviewed_ns += elapsed(watch->horizon_ns ?: watch->began_ns, now_ns);
	watch->clips.unwritten += watch->pending.trigger_count || !watch->request->rule_count;
	watch->pending = (struct clip){};
	watch->horizon_ns = now_ns;
	watch->resume_ns = now_ns;
	watch->reviewed_ns = now_ns;
}

void watch_save_now(struct watch *watch, const struct window *window, struct span span)
{
	struct clip clip = { .span = span };

	clip.span.from = before(watch, span.from, watch->request->last_ns);
	clip_add_trigger(&clip, TRIGGER_SIGNAL, span.from, 0);
	clips_save(&watch->clips, window, &clip);
}

int watch_sum_up(const struct watch *watch)
{
	const struct clips *clips = &watch->clips;
	int result = 0;

	if (watch->request->rule_count || clips->files)
		note("saved %llu numbered file%s, of %.1f MiB in all", clips->files,
		     plural(clips->files, "s"), clips->bytes / (double)MIB);
	if (watch->passed_over)
		note("left out %llu more event%s, in bursts that outlasted their file",
		     watch->passed_over, plural(watch->passed_over, "s"));
	if (clips->over_limit)
		warning("left out %llu file%s, to stay within --max-files %llu and --max-mib %llu",
			clips->over_limit, plural(clips->over_limit, "s"), clips->max_files,
			clips->max_bytes / MIB);
	if (clips->unwritten)
		result = failure("%llu file%s could not be written", clips->unwritten,
				 plural(clips->unwritten, "s"));
	if (watch->unreviewed_ns)
		result = failure("events were not looked for during %.1f s: try --gpu-only",
				 to_seconds(watch->unreviewed_ns));
	return result;
}
