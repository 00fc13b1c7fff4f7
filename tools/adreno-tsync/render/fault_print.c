// SPDX-License-Identifier: GPL-2.0
#include "render/fault_print.h"
#include "util/memory.h"
#include "util/text.h"
#include "util/units.h"

char *fault_length_text(const struct adreno_tsync_fault *fault)
{
	struct span span = fault_span(fault);
	const char *hedge = !fault_is_whole(fault) ? "at least " : fault->fault_ns ? "" : "up to ";
	u64 ns = span.to - span.from;

	if (!ns)
		return xasprintf("an unknown time");
	if (ns < NSEC_PER_SEC)
		return xasprintf("%s%.1f ms", hedge, to_ms(ns));
	return xasprintf("%s%.3f s", hedge, to_seconds(ns));
}

void fault_write_json(struct json *json, const struct adreno_tsync_fault *fault,
		      const char *process)
{
	char thread[sizeof(fault->thread) + 1];

	text_copy(thread, sizeof(thread), fault->thread, sizeof(fault->thread));
	json_open(json, NULL, '{');
	json_count(json, "ns", fault_time(fault));
	json_integer(json, "ctx", fault->ctx, fault->ctx);
	json_integer(json, "timestamp", fault->timestamp, fault->ctx);
	json_integer(json, "pid", fault->pid, fault->pid);
	json_text(json, "process", process);
	json_text(json, "thread", thread);
	json_integer(json, "stopped_ns", elapsed(fault->began_ns, fault->resumed_ns),
		     fault_is_whole(fault));
	json_integer(json, "start_ns", fault->began_ns, fault->began_ns);
	json_integer(json, "end_ns", fault->resumed_ns, fault->resumed_ns);
	json_bool(json, "inferred", !fault->fault_ns);
	json_close(json, '}');
}
