// SPDX-License-Identifier: GPL-2.0
#include <linux/percpu.h>
#include <linux/sched.h>

#include "tap/audit.h"
#include "tap/binding.h"
#include "tap/route.h"

/* Matches needed of each event. Their values all differ, so a wrong offset cannot pass by luck. */
#define MATCHES_TO_TRUST	8

/**
 * struct note - a probe's word to the perf handler that follows it
 * @reading: what it read
 * @task: where it ran, or NULL once the note is used. A probe may be preemptible, so the
 *	handler can find another's note. Then nothing is compared, and during the
 *	handover the event comes twice, which the core allows for.
 * @round: the value of audit.round then
 * @delivered: it queued the event
 */
struct note {
	struct tsync_reading reading;
	struct task_struct *task;
	unsigned int round;
	bool delivered;
};

/* One for tasks, and one for the interrupts that cut in on them. Touched with IRQs off. */
static DEFINE_PER_CPU(struct note, notes[2]);

/**
 * struct audit - the agreement so far. The queue's lock guards all but @round.
 * @round: notes of any other round are stale
 * @matches: by event type, those that could not have been luck
 * @timestamps: by event type, that of the last match
 */
static struct audit {
	atomic_t round;
	u8 matches[TSYNC_EVENT_TYPES];
	u32 timestamps[TSYNC_EVENT_TYPES];
} audit;

void tsync_audit_reset(void)
{
	memset(audit.matches, 0, sizeof(audit.matches));
}

void tsync_audit_restart(void)
{
	atomic_inc(&audit.round);
}

static struct note *own_note(void)
{
	return this_cpu_ptr(&notes[!in_task()]);
}

void tsync_audit_note(const struct tsync_reading *reading, bool delivered)
{
	unsigned long flags;
	struct note *note;

	local_irq_save(flags);
	note = own_note();
	note->reading = *reading;
	note->task = current;
	note->round = atomic_read(&audit.round);
	note->delivered = delivered;
	local_irq_restore(flags);
}

/* Whether a match on @record means something. Zero, equal or repeated values match by luck. */
static bool is_distinctive(const struct tsync_event *record)
{
	if (record->type == TSYNC_RETIRED && record->retired.start == record->retired.end)
		return false;
	return record->timestamp && record->timestamp != record->ctx &&
	       record->timestamp != audit.timestamps[record->type];
}

/* Between them, these three events use every pointer that the probes later follow unguarded. */
static bool is_proved(void)
{
	return audit.matches[TSYNC_QUEUED] == MATCHES_TO_TRUST &&
	       audit.matches[TSYNC_SUBMITTED] == MATCHES_TO_TRUST &&
	       audit.matches[TSYNC_RETIRED] == MATCHES_TO_TRUST;
}

static void judge(const struct tsync_reading *reading, const struct tsync_event *record)
{
	const char *field = NULL;

	if (!reading->ticks_only)
		field = tsync_binding_difference(&reading->event, record);
	else if (reading->event.sample.ticks != record->sample.ticks)
		field = "ticks";
	if (field || reading->faulted) {
		tsync_route_refuse("KGSL_SRC misreads", tsync_event_name(record->type), field);
		return;
	}

	if (is_distinctive(record) && audit.matches[record->type] < MATCHES_TO_TRUST)
		audit.matches[record->type]++;
	audit.timestamps[record->type] = record->timestamp;
	/* The change of route raises an interrupt. Make it in queued, the cheapest of the three. */
	if (record->type == TSYNC_QUEUED && is_proved())
		tsync_route_move(TSYNC_ROUTE_CHECKING, TSYNC_ROUTE_HANDOVER);
}

/* The note of the probe that ran just before this handler, or NULL. IRQs are off. */
static const struct note *take_note(u32 type)
{
	struct note *note = own_note();

	if (note->task != current || note->reading.event.type != type ||
	    note->round != atomic_read(&audit.round))
		return NULL;
	note->task = NULL;
	return note;
}

bool tsync_audit_delivered(enum tsync_event_type type)
{
	const struct note *note;
	unsigned long flags;
	bool delivered;

	local_irq_save(flags);
	note = take_note(type);
	delivered = note && note->delivered;
	local_irq_restore(flags);
	return delivered;
}

void tsync_audit_compare(const struct tsync_event *record)
{
	const struct note *note = take_note(record->type);

	if (note)
		judge(&note->reading, record);
}
