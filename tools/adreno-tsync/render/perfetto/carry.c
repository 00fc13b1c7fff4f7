// SPDX-License-Identifier: GPL-2.0
#include "formats/atrace.h"
#include "formats/events.h"
#include "render/perfetto/carry.h"
#include "util/text.h"

static const struct event *known_event(const char *name)
{
	return event_named(name, strlen(name));
}

static void put_name(struct proto_draft *draft, u32 number, const char *name)
{
	char safe[ITEM_NAME_LEN];

	if (*name)
		proto_put_string(draft, number, text_printable(safe, sizeof(safe), name));
}

void carry_name(struct packets *packets, const struct item_name *name)
{
	struct proto_draft *draft = &packets->draft;

	packets_begin(packets, PACKET_PROCESS_TREE);
	if (name->tid) {
		proto_begin(draft, TREE_THREADS);
		proto_put(draft, TREE_THREAD_TID, name->tid);
		put_name(draft, TREE_THREAD_NAME, name->name);
		proto_put(draft, TREE_THREAD_TGID, name->pid);
	} else {
		proto_begin(draft, TREE_PROCESSES);
		proto_put(draft, TREE_PROCESS_PID, name->pid);
		put_name(draft, TREE_PROCESS_CMDLINE, name->name);
	}
	packets_finish(packets);
}

/* Perfetto reads the states of a trace that names no kernel as those of Linux 4.4. */
static u64 old_task_state(u64 state)
{
	return (state & 0x3f) | (state & 0x40 ? 0x200 : 0) | (state & 0x80 ? 0x402 : 0) |
	       (state & 0x100 ? 0x800 : 0);
}

/* The field's value as the kernel recorded it */
static s64 number_in(const struct event_field *field, const struct item *item)
{
	const void *at = (const char *)item + field->offset;
	u64 value = field->size == sizeof(u64) ? *(const s64 *)at : *(const s32 *)at;

	if (field->form == FORM_TASK_STATE)
		return old_task_state(value);
	if (field->form == FORM_LEVEL)
		return value - 1;
	return field->form == FORM_HZ ? value * 1000 : value;
}

static const char *text_in(const struct event_field *field, const struct item *item)
{
	if (field->form == FORM_DRIVER)
		return fence_driver_name(number_in(field, item));
	return (const char *)item + field->offset;
}

static int atrace_letter(const struct item_series *item)
{
	if (item->id == SERIES_MARKER)
		return item->edge == EDGE_BEGIN ? 'B' : 'E';
	if (item->id == SERIES_APP_TASK)
		return item->edge == EDGE_BEGIN ? 'S' : 'F';
	return item->id == SERIES_APP_VALUE ? 'C' : 'I';
}

/* The reverse of atrace_parse(). A text that had none of atrace's forms becomes an instant. */
static void put_marker(struct proto_draft *draft, u32 number, const struct item_series *item)
{
	char safe[ITEM_TEXT_LEN], marker[ITEM_TEXT_LEN + 48];
	int letter = atrace_letter(item);
	int length = snprintf(marker, sizeof(marker), "%c|%u|%s", letter, item->pid,
			      text_printable(safe, sizeof(safe), item->text));

	if (item->id == SERIES_APP_VALUE || item->id == SERIES_APP_TASK)
		snprintf(marker + length, sizeof(marker) - length, "|%lld", item->numbers[0]);
	else if (!*safe)
		marker[length - 1] = '\0';
	proto_put_string(draft, number, strcat(marker, "\n"));
}

/* As the message that Perfetto has for this event */
static void put_typed(struct proto_draft *draft, const struct event *event, const struct item *item)
{
	proto_begin(draft, event->number);
	for (int i = 0; i < event->field_count; i++) {
		const struct event_field *field = &event->fields[i];

		if (!field->number)
			continue;
		if (field->form == FORM_MARKER)
			put_marker(draft, field->number, &item->series);
		else if (field_is_text(field))
			put_name(draft, field->number, text_in(field, item));
		else
			proto_put(draft, field->number, number_in(field, item));
	}
}

/* As a list of named fields, which is how Perfetto records an event that it has no message for */
static void put_generic(struct proto_draft *draft, const struct event *event,
			const struct item *item)
{
	proto_begin(draft, FTRACE_EVENT_GENERIC);
	proto_put_string(draft, GENERIC_NAME, event->name);
	for (int i = 0; i < event->field_count; i++) {
		const struct event_field *field = &event->fields[i];

		proto_begin(draft, GENERIC_FIELD);
		proto_put_string(draft, GENERIC_FIELD_NAME, field->name);
		if (field_is_text(field))
			put_name(draft, GENERIC_STRING, text_in(field, item));
		else
			proto_put(draft, GENERIC_INT, number_in(field, item));
		proto_end(draft);
	}
}

/*
 * Not KGSL's own frequency event, which Perfetto shows as 1000 times too high; nor a period of
 * work, which it dates by a clock that a timeline of ours lacks.
 */
static bool is_written_typed(const struct event *event)
{
	return event->number && event->number != FTRACE_EVENT_KGSL_FREQUENCY &&
	       event->number != FTRACE_EVENT_GPU_WORK;
}

static void write_event(struct packets *packets, const struct event *event, const struct item *item,
			s32 tid)
{
	struct proto_draft *draft = &packets->draft;

	packets_begin(packets, PACKET_FTRACE_EVENTS);
	/* Perfetto drops an event that has no CPU, so a reading from sysfs goes to the first. */
	proto_put(draft, BUNDLE_CPU, max_t(s32, item->cpu, 0));
	proto_begin(draft, BUNDLE_EVENT);
	proto_put(draft, FTRACE_EVENT_TIMESTAMP, item->ns);
	proto_put(draft, FTRACE_EVENT_TID, (u32)tid);
	if (item->type == ITEM_WAKING && item->waking.in_interrupt)
		proto_put(draft, FTRACE_EVENT_COMMON_FLAGS, FLAGS_HARD_INTERRUPT);
	if (is_written_typed(event))
		put_typed(draft, event, item);
	else
		put_generic(draft, event, item);
	packets_finish(packets);
}

void carry_sched(struct packets *packets, const struct item *item)
{
	const struct item_waking *waking = &item->waking;

	if (item->type == ITEM_SWITCH)
		write_event(packets, known_event("sched_switch"), item,
			    item->sched_switch.prev_tid);
	else
		write_event(packets, known_event(waking->woken ? "sched_wakeup" : "sched_waking"),
			    item, waking->waker_tid);
}

static bool is_marker(const struct series *series)
{
	return series->id == SERIES_MARKER || series->id == SERIES_APP_VALUE ||
	       series->id == SERIES_APP_INSTANT || series->id == SERIES_APP_TASK;
}

static bool is_frame_timeline(const struct series *series)
{
	return series->id == SERIES_FRAME_PLANNED || series->id == SERIES_FRAME_ACTUAL;
}

static const struct event *typed_event(const struct series *series)
{
	const struct event *events =
		(is_marker(series) ? series_by_id(SERIES_MARKER) : series)->events;

	for (int i = 0; i < SERIES_MAX_EVENTS; i++)
		if (is_written_typed(&events[i]))
			return &events[i];
	return NULL;
}

static bool has_field_for(const struct event *event, size_t offset)
{
	for (int i = 0; i < event->field_count; i++)
		if (event->fields[i].offset == offset)
			return true;
	return false;
}

/* An item does not say which of its row's events it was: take the first that fits it best. */
static const struct event *fitting_event(const struct point *point)
{
	const struct event *events = point->series->events, *best = NULL;
	const struct item_series *item = point->item;
	int best_fit = -1;

	for (int i = 0; i < SERIES_MAX_EVENTS && events[i].name; i++) {
		int fit = 0;

		for (size_t n = 0; n < ARRAY_SIZE(item->numbers); n++)
			fit += item->numbers[n] &&
			       has_field_for(&events[i], offsetof(struct item, series.numbers) +
							 n * sizeof(*item->numbers));
		if (events[i].edge == item->edge && fit > best_fit) {
			best = &events[i];
			best_fit = fit;
		}
	}
	return best;
}

static void put_outcome(struct proto_draft *draft, const struct item_series *item, bool of_app)
{
	u32 first = of_app ? (u32)APP_FRAME_OUTCOME : DISPLAY_FRAME_OUTCOME;
	u64 present = item->numbers[FRAME_PRESENT_TYPE];

	proto_put(draft, first + OUTCOME_PRESENT_TYPE, present & FRAME_PRESENT_MASK);
	proto_put(draft, first + OUTCOME_JANK_TYPE, item->numbers[FRAME_JANK_TYPE]);
	/* A flag that is clear may only mean that the trace did not say. */
	if (present & FRAME_FINISHED_LATE)
		proto_put(draft, first + OUTCOME_ON_TIME, false);
	if (present & FRAME_PLAN_EXPIRED)
		proto_put(draft, first + OUTCOME_PREDICTION, PREDICTION_EXPIRED);
	if (of_app && present & FRAME_NO_BUFFER)
		proto_put(draft, APP_FRAME_IS_BUFFER, false);
}

static void write_frame_timeline(struct packets *packets, const struct point *point)
{
	bool actual = point->series->id == SERIES_FRAME_ACTUAL;
	const struct item_series *item = point->item;
	struct proto_draft *draft = &packets->draft;
	bool of_app = *item->text;

	packets_begin_at(packets, point->ns, PACKET_FRAME_TIMELINE);
	if (item->edge == EDGE_END)
		proto_begin(draft, FRAME_EVENT_END);
	else if (of_app)
		proto_begin(draft, actual ? FRAME_EVENT_APP_ACTUAL : FRAME_EVENT_APP_PLANNED);
	else
		proto_begin(draft,
			    actual ? FRAME_EVENT_DISPLAY_ACTUAL : FRAME_EVENT_DISPLAY_PLANNED);
	proto_put(draft, FRAME_FIELD_COOKIE, item->key);
	if (item->edge != EDGE_END) {
		proto_put(draft, FRAME_FIELD_TOKEN, item->numbers[FRAME_TOKEN]);
		proto_put(draft, of_app ? (u32)APP_FRAME_PID : DISPLAY_FRAME_PID, item->pid);
		if (of_app) {
			proto_put(draft, APP_FRAME_DISPLAY_TOKEN,
				  item->numbers[FRAME_DISPLAY_TOKEN]);
			put_name(draft, APP_FRAME_LAYER, item->text);
		}
		if (actual)
			put_outcome(draft, item, of_app);
	}
	packets_finish(packets);
}

static void write_point(struct packets *packets, const struct event *event,
			const struct point *point)
{
	const struct item item = { .ns = point->ns, .cpu = point->cpu, .series = *point->item };

	if (event)
		write_event(packets, event, &item, item.series.tid ?: item.series.pid);
}

void carry_point(struct packets *packets, const struct point *point)
{
	const struct series *series = point->series;

	if (is_frame_timeline(series)) {
		write_frame_timeline(packets, point);
	} else if (series->id == SERIES_POWER) {
		const struct item item = {
			.ns = point->ns,
			.cpu = point->cpu,
			.kgsl.power_state = point->item->numbers[0],
		};

		write_event(packets, known_event("kgsl_pwr_set_state"), &item, 0);
	} else {
		write_point(packets, typed_event(series) ?: fitting_event(point), point);
	}
}

void carry_first_frequency(struct packets *packets, const struct point *point)
{
	if (point->item->numbers[FREQUENCY_BEFORE])
		write_point(packets, fitting_event(point), point);
}

bool carry_is_understood(const struct series *series)
{
	/* A CPU's capacity never changes, so it needs no track. */
	return is_frame_timeline(series) || typed_event(series) ||
	       series->id == SERIES_CPU_CAPACITY;
}
