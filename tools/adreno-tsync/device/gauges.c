// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "core/event.h"
#include "device/gauges.h"
#include "util/memory.h"
#include "util/text.h"

/**
 * struct gauge - one line of one series
 * @key: the series, and the CPU or name that tells its lines apart
 * @series: its row
 * @value: what to show for the interval
 * @latest: the last point's value
 * @latest_ns: and its time
 * @low: the least value other than 0 in the interval, or 0
 * @high: the greatest
 * @weighted: for a mean: the sum of each value times its weight
 * @weight: the sum of the weights
 * @hh: keyed by @key
 */
struct gauge {
	struct gauge_key {
		u32 id;
		u32 number;
		char text[ITEM_TEXT_LEN];
	} key;
	const struct series *series;
	double value;
	double latest;
	u64 latest_ns;
	double low;
	double high;
	double weighted;
	double weight;
	UT_hash_handle hh;
};

static struct gauge *gauges;
/* By the latest power state */
static enum { POWER_UNKNOWN, POWER_OFF, POWER_ON } power;
/* The GPU is known to have been powered at some time in this interval. */
static bool was_powered;

static struct gauge *frequency_gauge(void)
{
	struct gauge_key key = { .id = SERIES_FREQUENCY };
	struct gauge *gauge;

	HASH_FIND(hh, gauges, &key, sizeof(key), gauge);
	return gauge;
}

static void add_to_mean(struct gauge *gauge, double value, double weight)
{
	gauge->weighted += value * weight;
	gauge->weight += weight;
	if (gauge->weight)
		gauge->value = gauge->weighted / gauge->weight;
}

/* A CPU changes its idle state too often for the last one to matter: show the share of time. */
static void count_idle_time(struct gauge *gauge, u64 until_ns)
{
	if (gauge->latest_ns && until_ns > gauge->latest_ns)
		add_to_mean(gauge, gauge->latest >= 0 ? 100 : 0, until_ns - gauge->latest_ns);
	gauge->latest_ns = max_t(u64, gauge->latest_ns, until_ns);
}

static struct gauge *gauge_for(const struct point *point)
{
	struct gauge_key key = { .id = point->series->id };
	struct gauge *gauge;

	if (point->series->keys & KEY_NUMBER)
		key.number = point->item->key;
	if (point->series->keys & KEY_TEXT)
		text_copy(key.text, sizeof(key.text), point->item->text, strlen(point->item->text));
	HASH_FIND(hh, gauges, &key, sizeof(key), gauge);
	if (!gauge) {
		gauge = xcalloc(1, sizeof(*gauge));
		gauge->key = key;
		gauge->series = point->series;
		HASH_ADD(hh, gauges, key, sizeof(key), gauge);
	}
	return gauge;
}

static void widen(struct gauge *gauge, double value)
{
	if (value > 0 && (!gauge->low || value < gauge->low))
		gauge->low = value;
	gauge->high = fmax(gauge->high, value);
}

/* A wake sets a frequency of its own. The one before counts only if the GPU has run at it. */
void gauges_take_power(u64 ns, u32 state)
{
	struct gauge *frequency = frequency_gauge();

	if (state == TSYNC_KGSL_AWARE && frequency && ns >= frequency->latest_ns) {
		frequency->value = NAN;
		if (!was_powered) {
			frequency->low = 0;
			frequency->high = 0;
		}
	}
	was_powered |= power == POWER_UNKNOWN || !power_is_asleep(state);
	power = power_is_asleep(state) ? POWER_OFF : POWER_ON;
}

void gauges_add(const struct point *point)
{
	const struct series *series = point->series;
	const s64 *numbers = point->item->numbers;
	struct gauge *gauge;

	if (!series_is_of_hardware(series) || series->roles || series->id == SERIES_GPU_WORK ||
	    (series->shape == SHAPE_VALUE && point->item->pid))
		return;
	gauge = gauge_for(point);
	if (series->id == SERIES_FREQUENCY)
		widen(gauge, numbers[FREQUENCY_BEFORE] * series->scale);

	if (series->shape == SHAPE_MARK) {
		gauge->value += series->id == SERIES_THROTTLING ? point->value : 1;
	} else if (series->shape == SHAPE_INTERVAL) {
		add_to_mean(gauge, point->value,
			    numbers[INTERVAL_WEIGHT] ?: numbers[INTERVAL_LENGTH_NS]);
	} else if (point_looks_back_ns(point)) {
		add_to_mean(gauge, point->value, point_looks_back_ns(point));
	} else if (series->id == SERIES_CPU_IDLE) {
		count_idle_time(gauge, point->ns);
		gauge->latest = point->value;
	} else if (point->ns >= gauge->latest_ns) {
		gauge->value = point->value;
		gauge->latest_ns = point->ns;
		widen(gauge, point->value);
	}
}

static int in_table_order(const struct gauge *a, const struct gauge *b)
{
	if (a->series != b->series)
		return a->series < b->series ? -1 : 1;
	if (a->key.number != b->key.number)
		return a->key.number < b->key.number ? -1 : 1;
	return strcmp(a->key.text, b->key.text);
}

void gauges_end_interval(u64 now_ns)
{
	for (struct gauge *gauge = gauges; gauge; gauge = gauge->hh.next)
		if (gauge->key.id == SERIES_CPU_IDLE)
			count_idle_time(gauge, now_ns);
	HASH_SORT(gauges, in_table_order);
}

void gauges_begin_interval(void)
{
	struct gauge *gauge, *next;

	was_powered = power == POWER_ON;
	HASH_ITER(hh, gauges, gauge, next) {
		gauge->weighted = 0;
		gauge->weight = 0;
		gauge->low = 0;
		gauge->high = 0;
		widen(gauge, gauge->value);
		if (!series_holds(gauge->series)) {
			HASH_DEL(gauges, gauge);
			free(gauge);
		}
	}
}

bool gauges_frequency(double *low_hz, double *high_hz)
{
	const struct gauge *gauge = frequency_gauge();

	*low_hz = gauge ? gauge->low : 0;
	*high_hz = gauge ? gauge->high : 0;
	return *high_hz;
}

static const char *unit_of(const struct gauge *gauge)
{
	return gauge->key.id == SERIES_CPU_IDLE ? "%" : gauge->series->unit;
}

/* A board has dozens of thermal zones. Returns the GPU's hottest, or else the hottest of all. */
static const struct gauge *telling_zone(const struct gauge *first)
{
	const struct gauge *best = first;

	for (const struct gauge *zone = first; zone && zone->series == first->series;
	     zone = zone->hh.next) {
		int closer = !!strstr(zone->key.text, "gpu") - !!strstr(best->key.text, "gpu");

		if (closer > 0 || (!closer && zone->value > best->value))
			best = zone;
	}
	return best;
}

/* Writes such as "CPU frequency 1804/2419 MHz" for the series that begins at @first. */
static void write_phrase(FILE *file, const struct gauge *first)
{
	static const struct readable_unit {
		const char *unit;
		const char *shown;
		double size;
	} units[] = {
		{ "Hz", " MHz", 1e6 }, { "bytes", " MiB", 1 << 20 }, { "bytes/s", " MB/s", 1e6 },
		{ "%", "%", 1 }, { "1/s", "/s", 1 }, { "", "", 1 },
	};
	const struct series *series = first->series;
	const struct readable_unit *unit = NULL;
	char name[ITEM_TEXT_LEN];

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (!strcmp(units[i].unit, unit_of(first)))
			unit = &units[i];
	if (series->keys & KEY_TEXT && series->shape != SHAPE_INTERVAL)
		first = telling_zone(first);
	fputs(series->id == SERIES_CPU_IDLE ? "CPU idle" : series->title, file);
	for (const struct gauge *each = first; each && each->series == series;
	     each = series->keys & KEY_TEXT ? NULL : each->hh.next)
		fprintf(file, "%c%.0f", each == first ? ' ' : '/',
			each->value / (unit ? unit->size : 1));
	fprintf(file, "%s%s", unit ? "" : " ", unit ? unit->shown : unit_of(first));
	if (*first->key.text)
		fprintf(file, " (%s)", text_printable(name, sizeof(name), first->key.text));
	if (series->inferred)
		fputs(" (inferred)", file);
}

static bool worth_a_phrase(const struct gauge *gauge)
{
	/* These two are on top's first line, or plain from its table. */
	return gauge->key.id != SERIES_FREQUENCY && gauge->key.id != SERIES_POWER;
}

unsigned int gauges_print(unsigned int max_columns)
{
	const struct series *previous = NULL;
	unsigned int lines = 0;
	size_t column = 0;

	for (const struct gauge *gauge = gauges; gauge; gauge = gauge->hh.next) {
		char *phrase;
		size_t length;
		FILE *file;

		if (gauge->series == previous || !worth_a_phrase(gauge))
			continue;
		/* Each countable that was asked for gets a phrase. */
		previous = gauge->key.id == SERIES_RAW_COUNTER ? NULL : gauge->series;
		file = xopen_memstream(&phrase, &length);
		write_phrase(file, gauge);
		xclose_memstream(file);
		if (lines && column + strlen("; ") + length <= max_columns)
			column += printf("; %s", phrase);
		else
			column = printf("%s%s", lines++ ? "\n" : "", phrase);
		free(phrase);
	}
	if (lines)
		putchar('\n');
	return lines;
}

void gauges_write_json(struct json *json, const char *key)
{
	json_open(json, key, '[');
	for (const struct gauge *gauge = gauges; gauge; gauge = gauge->hh.next) {
		const struct series *series = gauge->series;

		json_open(json, NULL, '{');
		json_text(json, "name", series->name);
		if (series->keys & KEY_NUMBER)
			json_count(json, series->number_name, gauge->key.number);
		if (series->keys & KEY_TEXT)
			json_text(json, "text", gauge->key.text);
		json_real(json, "value", gauge->value);
		json_text(json, "unit", unit_of(gauge));
		json_bool(json, "inferred", series->inferred);
		json_close(json, '}');
	}
	json_close(json, ']');
}
