// SPDX-License-Identifier: GPL-2.0
#include <linux/tracepoint.h>

#include "params.h"
#include "tap/audit.h"
#include "tap/probes.h"
#include "tap/route.h"
#include "tap/typed.h"

/*
 * Run before perf's and ftrace's probes (priority 10). The audit needs that, and so
 * does a prompt stamp.
 */
#define PROBE_PRIO	1000

#if defined(__has_feature) && defined(__aarch64__)
#define HAS_TYPE_HASHES	__has_feature(kcfi)
#else
#define HAS_TYPE_HASHES	0
#endif

static const struct tsync_kgsl *tapped;
/* A bit for each event type whose probe is on its tracepoint */
static unsigned long registered;

/* kCFI puts a hash of the prototype just before each function, and traps on a wrong one. */
static bool would_trap(const void *probe, const void *kgsl_probe)
{
#if HAS_TYPE_HASHES
	u32 ours, theirs;

	return copy_from_kernel_nofault(&ours, probe - sizeof(u32), sizeof(u32)) ||
	       copy_from_kernel_nofault(&theirs, kgsl_probe - sizeof(u32), sizeof(u32)) ||
	       ours != theirs;
#else
	return false;
#endif
}

static void expect_retired_field(const char *name, bool expected)
{
	struct tsync_field field;

	if (tsync_find_field(tapped->calls[TSYNC_RETIRED], name, &field) != expected)
		tsync_route_refuse("KGSL_SRC differs in", tsync_event_name(TSYNC_RETIRED), name);
}

static void expect_address_size(void)
{
	struct trace_event_call *call = tapped->calls[TSYNC_GPU_FAULT];
	struct tsync_field field;

	if (call && tsync_find_field(call, "ib1base", &field) &&
	    field.size != tsync_typed.address_size)
		tsync_route_refuse("KGSL_SRC differs in", tsync_event_name(TSYNC_GPU_FAULT),
				   "ib1base");
}

/*
 * The older, LTO-based CFI also traps on a wrong prototype, but cannot be asked.
 * Each known change of prototypes came with new events or fields, so compare those.
 */
static void check_generation(void)
{
	int type;

	expect_retired_field("submitted_to_rb", tsync_typed.retire_info);
	expect_retired_field("active", tsync_typed.active);
	expect_address_size();
	for_each_event_type(type) {
		const struct trace_event_call *call = tapped->calls[type];
		const void *probe = tsync_typed.probes[type];

		if (!call != !probe)
			tsync_route_refuse("KGSL_SRC differs in", tsync_event_name(type), NULL);
		else if (call && would_trap(probe, call->class->perf_probe))
			tsync_route_refuse("KGSL_SRC has another prototype for",
					   tsync_event_name(type), NULL);
	}
}

void tsync_probes_attach(const struct tsync_kgsl *kgsl)
{
	tapped = kgsl;
	tsync_audit_reset();
	tsync_route_reset(TSYNC_ROUTE_WAITING);
	if (tsync_typed.absent)
		tsync_route_refuse(tsync_typed.absent, NULL, NULL);
	else if (!tsync_params.scalar_probes)
		tsync_route_refuse("scalar_probes=0", NULL, NULL);
	else
		check_generation();
}

static void register_all(void)
{
	int type;

	for_each_event_type(type) {
		void *probe = tsync_typed.probes[type];

		if (!probe)
			continue;
		if (tracepoint_probe_register_prio(tapped->calls[type]->tp, probe, NULL,
						   PROBE_PRIO)) {
			tsync_route_refuse("cannot put a probe on", tsync_event_name(type), NULL);
			return;
		}
		WRITE_ONCE(registered, registered | BIT(type));
	}
	tsync_audit_restart();
	tsync_route_move(TSYNC_ROUTE_WAITING, TSYNC_ROUTE_CHECKING);
}

void tsync_probes_detach(void)
{
	int type;

	for_each_event_type(type)
		if (registered & BIT(type))
			tracepoint_probe_unregister(tapped->calls[type]->tp,
						    tsync_typed.probes[type], NULL);
	WRITE_ONCE(registered, 0);
}

void tsync_probes_update(bool consumer)
{
	if (!consumer)
		tsync_route_move(TSYNC_ROUTE_CHECKING, TSYNC_ROUTE_WAITING);
	else if (tsync_route_state() == TSYNC_ROUTE_WAITING)
		register_all();
	if (tsync_route_state() < TSYNC_ROUTE_CHECKING)
		tsync_probes_detach();
}

unsigned int tsync_probes_delivering(void)
{
	return tsync_route_state() >= TSYNC_ROUTE_HANDOVER ? hweight32(READ_ONCE(registered)) : 0;
}
