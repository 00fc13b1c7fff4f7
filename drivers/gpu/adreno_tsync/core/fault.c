// SPDX-License-Identifier: GPL-2.0
#include "fault.h"

#define for_each_fault(each, faults) \
	for (each = (faults)->records; each < (faults)->records + (faults)->count; each++)

static struct adreno_tsync_fault *find(struct tsync_faults *faults, u32 ctx, u32 timestamp)
{
	struct adreno_tsync_fault *record;

	for_each_fault(record, faults)
		if (record->ctx == ctx && record->timestamp == timestamp)
			return record;
	return NULL;
}

void tsync_faults_back_by(struct tsync_faults *faults, u64 ns)
{
	struct adreno_tsync_fault *record;

	for_each_fault(record, faults)
		record->resumed_ns = record->resumed_ns ?: ns;
}

void tsync_faults_send(struct tsync_faults *faults, u64 ns)
{
	struct adreno_tsync_fault *record;

	if (!faults->waiting)
		return;
	faults->waiting = false;
	for_each_fault(record, faults) {
		record->resumed_ns = ns ?: record->resumed_ns;
		if (faults->sink->fault)
			faults->sink->fault(faults->sink->data, record);
	}
}

void tsync_faults_begin(struct tsync_faults *faults, const struct adreno_tsync_fault *fault)
{
	struct adreno_tsync_fault *unnamed;

	if (faults->waiting && !faults->records[0].resumed_ns) {
		if (!fault->ctx || find(faults, fault->ctx, fault->timestamp))
			return;
		/* If only the compute ring is guilty, KGSL first tells of the others, as 0. */
		unnamed = find(faults, 0, 0);
		if (unnamed || faults->count < TSYNC_FAULTS) {
			*(unnamed ?: &faults->records[faults->count++]) = *fault;
			return;
		}
	}
	tsync_faults_send(faults, 0);
	faults->records[0] = *fault;
	faults->count = 1;
	faults->waiting = true;
}

void tsync_faults_recovered(struct tsync_faults *faults, const struct adreno_tsync_fault *fault)
{
	if (!find(faults, fault->ctx, fault->timestamp))
		tsync_faults_begin(faults, fault);
	tsync_faults_back_by(faults, fault->fault_ns);
	tsync_faults_send(faults, 0);
	/* Another recovery of this batch is from another fault. */
	faults->count = 0;
}
