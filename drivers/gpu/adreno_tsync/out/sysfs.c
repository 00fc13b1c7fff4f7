// SPDX-License-Identifier: GPL-2.0
#include <linux/device.h>

#include "core/names.h"
#include "out/consumer.h"
#include "out/sysfs.h"
#include "worker.h"
#include "tap/attach.h"
#include "tap/direct.h"
#include "tap/latency.h"
#include "tap/probes.h"
#include "tap/route.h"

/* What the core knows, as one snapshot */
struct status {
	struct adreno_tsync_clock clock;
	struct tsync_stats stats;
};

struct number_attribute {
	struct device_attribute attribute;
	size_t offset;
	size_t size;
	bool is_signed;
};

/* Each list of names is in order from 0. */
struct name {
	u32 value;
	const char *name;
};

static ssize_t number_show(struct device *device, struct device_attribute *attribute, char *page)
{
	struct number_attribute *number = container_of(attribute, typeof(*number), attribute);
	struct status status;
	void *value = (void *)&status + number->offset;

	tsync_worker_status(&status.clock, &status.stats);
	if (number->size == sizeof(u64))
		return sysfs_emit(page, "%llu\n", *(u64 *)value);
	return sysfs_emit(page, "%lld\n", number->is_signed ? *(s32 *)value : (s64)*(u32 *)value);
}

static ssize_t verdict_show(struct device *device, struct device_attribute *attribute, char *page)
{
	static const struct name states[] = { TSYNC_STATE_NAMES };
	static const struct name reasons[] = { TSYNC_REASON_NAMES };
	struct status status;

	tsync_worker_status(&status.clock, &status.stats);
	if (!status.clock.reason)
		return sysfs_emit(page, "%s%s\n", states[status.clock.state].name,
				  TSYNC_LOCKED_TEXT(&status.clock));
	return sysfs_emit(page, "%s: %s\n", states[status.clock.state].name,
			  reasons[status.clock.reason].name);
}

static ssize_t source_show(struct device *device, struct device_attribute *attribute, char *page)
{
	static const struct name sources[] = { TSYNC_SOURCE_NAMES };
	struct status status;

	tsync_worker_status(&status.clock, &status.stats);
	return sysfs_emit(page, "%s\n", sources[status.clock.source].name);
}

static ssize_t state_show(struct device *device, struct device_attribute *attribute, char *page)
{
	return tsync_attach_show(page);
}

static ssize_t direct_show(struct device *device, struct device_attribute *attribute, char *page)
{
	return tsync_direct_show(page);
}

static ssize_t consumers_show(struct device *device, struct device_attribute *attribute, char *page)
{
	return sysfs_emit(page, "%u\n", tsync_consumer_count());
}

static ssize_t latency_ns_show(struct device *device, struct device_attribute *attribute,
			       char *page)
{
	return sysfs_emit(page, "%u\n", tsync_probes_delivering() ? tsync_latency.probe_ns :
								    tsync_latency.perf_hook_ns);
}

static ssize_t scalar_probes_show(struct device *device, struct device_attribute *attribute,
				  char *page)
{
	return sysfs_emit(page, "%u\n", tsync_probes_delivering());
}

static ssize_t route_show(struct device *device, struct device_attribute *attribute, char *page)
{
	char route[TSYNC_ROUTE_TEXT];

	tsync_route_describe(route, sizeof(route));
	return sysfs_emit(page, "%s\n", route);
}

static ssize_t folded_show(struct device *device, struct device_attribute *attribute, char *page)
{
	return sysfs_emit(page, "%d\n", READ_ONCE(tsync_route.folded));
}

static ssize_t attach_show(struct device *device, struct device_attribute *attribute, char *page)
{
	return sysfs_emit(page, "%d\n", tsync_attach_allowed());
}

static ssize_t attach_store(struct device *device, struct device_attribute *attribute,
			    const char *text, size_t length)
{
	bool allow;
	int err = kstrtobool(text, &allow) ?: tsync_attach_allow(allow);

	return err ?: (ssize_t)length;
}

#define TEXT(name) (&(struct device_attribute)__ATTR(name, 0400, name##_show, NULL).attr)
#define NUMBER(part, name, is_signed) \
	(&((struct number_attribute){ __ATTR(name, 0400, number_show, NULL), \
		offsetof(struct status, part.name), sizeof(((struct status *)NULL)->part.name), \
		is_signed }).attribute.attr)
#define STAT(name) NUMBER(stats, name, false)

static struct device_attribute attach_attribute = __ATTR(attach, 0600, attach_show, attach_store);

static struct attribute *state_attributes[] = {
	&attach_attribute.attr,
	TEXT(state),
	TEXT(consumers),
	TEXT(verdict),
	TEXT(source),
	TEXT(direct),
	TEXT(latency_ns),
	TEXT(scalar_probes),
	TEXT(route),
	TEXT(folded),
	NUMBER(clock, bracket_ns, false),
	NUMBER(clock, epoch, false),
	NUMBER(clock, error_ns, false),
	NUMBER(clock, nominal_hz, false),
	NUMBER(clock, period_ms, false),
	NUMBER(clock, rate_ppb, true),
	NULL
};

static struct attribute *stats_attributes[] = {
	STAT(events),
	STAT(batches),
	STAT(doubtful),
	STAT(never_retired),
	STAT(cut_short),
	STAT(no_submit),
	STAT(never_submitted),
	STAT(repeated),
	STAT(implausible),
	STAT(samples),
	STAT(outliers),
	STAT(epochs),
	STAT(lost_events),
	STAT(lost_batches),
	STAT(blind_intervals),
	NULL
};

static const struct attribute_group state_group = { .attrs = state_attributes };
static const struct attribute_group stats_group = { .name = "stats", .attrs = stats_attributes };

const struct attribute_group *tsync_sysfs_groups[] = { &state_group, &stats_group, NULL };
