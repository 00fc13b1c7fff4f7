/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every test of the kernel's version or configuration. Kbuild includes this first.
 *
 * The kernels of Documentation/kernels.md were built with:
 *
 * - Debian's 5.10, 6.1 and 7.3: gcc. Its 6.12 and 6.18: clang 19, with kCFI enforced.
 * - Meta's, to boot: gcc, by name only, with the simulator's events and with those of the tree's
 *   own adreno_trace.h. Batches, attachment, hotplug, suspend and the ring were tested. Quest 3's
 *   also booted with clang 14, full LTO, CFI and a shadow call stack, where batches and detaching
 *   passed by both routes, and hotplug by name.
 * - Meta's own configurations, with their drivers/gpu/msm as KGSL_SRC: oculus_kona with
 *   oculus_hollywood by gcc 12; oculus_anorak with oculus_eureka, less BTF, by clang 14, with
 *   full LTO and CFI.
 * - GKI: clang 19, with CFI and the gki_defconfig of the trees in tools/packaging/check-symbols.
 *
 * The last two had no Module.symvers, so they did not show that the imports are exported.
 */
#ifndef TSYNC_COMPAT_H
#define TSYNC_COMPAT_H

#include <linux/kconfig.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(4, 19, 0)
#error "adreno_tsync needs Linux 4.19 or later"
#endif
#if LINUX_VERSION_CODE >= KERNEL_VERSION(7, 4, 0)
#define TSYNC_UNTESTED_KERNEL 1
/* Not #warning, which CONFIG_WERROR would turn into a refusal */
#pragma message("warning: adreno_tsync is untested on kernels after Linux 7.3")
#endif
#ifndef CONFIG_EVENT_TRACING
#error "adreno_tsync needs CONFIG_EVENT_TRACING: it reads KGSL's trace events"
#endif
#ifndef CONFIG_PERF_EVENTS
#error "adreno_tsync needs CONFIG_PERF_EVENTS: it takes KGSL's events from perf counters"
#endif
#ifndef CONFIG_64BIT
#error "adreno_tsync needs CONFIG_64BIT: its ring relies on whole 64-bit loads and stores"
#endif

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/hrtimer.h>
#include <linux/sysfs.h>
#include <linux/timecounter.h>
#include <linux/timekeeping.h>
#include <linux/trace_events.h>
#include <linux/uaccess.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 8, 0)
#define copy_from_kernel_nofault probe_kernel_read
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 10, 0)
/* Some stable releases have a backport of this. The macro overrides it. */
#define sysfs_emit(page, ...) scnprintf(page, PAGE_SIZE, __VA_ARGS__)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 12, 0)
/* Late 5.10.y releases print events through this, which the GKI symbol lists predate. */
#define trace_event_printf(iter, ...) trace_seq_printf(&(iter)->seq, __VA_ARGS__)
/* Older kernels do not declare its argument const, although they only read it. */
#define timecounter_cyc2time(tc, cycles) timecounter_cyc2time((struct timecounter *)(tc), cycles)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
/* Some stable releases have a backport of this. The macro overrides it. */
#define hrtimer_setup tsync_hrtimer_setup
static inline void tsync_hrtimer_setup(struct hrtimer *timer,
				       enum hrtimer_restart (*callback)(struct hrtimer *),
				       clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = callback;
}
#endif

#if LINUX_VERSION_CODE >= KERNEL_VERSION(7, 2, 0)
/* The call now takes a clock, and "raw" has another name. This is the older form. */
struct tsync_time_snapshot {
	u64 cycles;
	ktime_t raw;
};

static __always_inline void ktime_get_snapshot(struct tsync_time_snapshot *snapshot)
{
	struct system_time_snapshot now;

	ktime_get_snapshot_id(CLOCK_MONOTONIC_RAW, &now);
	*snapshot = (struct tsync_time_snapshot){ now.cycles, now.monoraw };
}

#define system_time_snapshot tsync_time_snapshot
#endif

/* The module that defines a tracepoint's event, or NULL if it is built in */
static inline struct module *tsync_event_module(const struct trace_event_call *call)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(5, 15, 0)
	return call->module;
#else
	return call->mod;
#endif
}

/* Where a field lies in an event's record */
struct tsync_field {
	const char *type;
	unsigned int offset;
	unsigned int size;
	bool is_signed;
};

#if LINUX_VERSION_CODE >= KERNEL_VERSION(5, 6, 0)
static inline bool tsync_find_field(struct trace_event_call *call, const char *name,
				    struct tsync_field *found)
{
	const struct trace_event_fields *field = call->class->fields_array;
	unsigned int offset = sizeof(struct trace_entry);

	for (; field && field->type && field->type != TRACE_FUNCTION_TYPE; field++) {
		offset = ALIGN(offset, field->align);
		if (!strcmp(field->name, name)) {
			*found = (struct tsync_field){ field->type, offset, field->size,
						       field->is_signed };
			return true;
		}
		offset += field->size;
	}
	return false;
}
#else
/* The layout of the private struct ftrace_event_field. tsync_latency_measure() checks it. */
struct tsync_listed_field {
	struct list_head link;
	const char *name;
	const char *type;
	int filter_type;
	int offset;
	int size;
	int is_signed;
};

static inline bool tsync_find_field(struct trace_event_call *call, const char *name,
				    struct tsync_field *found)
{
	const struct tsync_listed_field *field;

	list_for_each_entry(field, &call->class->fields, link) {
		if (!strcmp(field->name, name)) {
			*found = (struct tsync_field){ field->type, field->offset, field->size,
						       field->is_signed };
			return true;
		}
	}
	return false;
}
#endif

#endif /* TSYNC_COMPAT_H */
