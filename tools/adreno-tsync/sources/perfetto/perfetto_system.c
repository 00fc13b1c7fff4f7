// SPDX-License-Identifier: GPL-2.0
/* What a Perfetto trace says of the system: its processes, whose each uid is, and its CPUs */
#include "sources/bytes/spool.h"
#include "sources/perfetto/perfetto_reader.h"
#include "util/text.h"

/* Android gives each user this many uids, and lists packages by those of the first user. */
#define UIDS_PER_USER	100000
/* The value of a uid's or a pid's definition, once two different apps have had that id */
#define SHARED		UINT64_MAX

/* An app's further processes have its name and then a colon. @pid is 0 for a package. */
static void note_uid(struct perfetto_reader *reader, u32 uid, s32 pid, struct proto name)
{
	struct definition *owner, *user;
	char app[ITEM_TEXT_LEN];
	bool is_main;

	if (!name.size || name_is_unspecialized((const char *)name.data, name.size))
		return;
	text_copy(app, sizeof(app), (const char *)name.data, name.size);
	is_main = !strchr(app, ':');
	app[strcspn(app, ":")] = '\0';
	owner = perfetto_define(reader, pid ? DEFINED_UID_PROCESS : DEFINED_UID_PACKAGE, 0, uid);
	if (*owner->name && strcmp(owner->name, app))
		owner->value = SHARED;
	else if (owner->value != SHARED && is_main)
		owner->value = (u32)pid;
	strcpy(owner->name, app);
	if (!pid)
		return;
	user = perfetto_define(reader, DEFINED_PID_USER, 0, (u32)pid);
	user->value = !user->value || user->value == uid + 1ULL ? uid + 1ULL : SHARED;
}

static void read_process(struct perfetto_reader *reader, struct proto process)
{
	struct proto name = { .data = process.end }, uid = {};
	s32 pid = 0;

	while (proto_next(&process)) {
		if (process.number == TREE_PROCESS_PID)
			pid = process.value;
		else if (process.number == TREE_PROCESS_UID)
			uid = process;
		else if (process.number == TREE_PROCESS_CMDLINE && !name.size)
			name = process;
	}
	input_name_process(reader->input, pid, (const char *)name.data, name.size);
	if (uid.number && pid > 0)
		note_uid(reader, uid.value, pid, name);
}

static void read_thread(struct input *input, struct proto thread)
{
	struct proto name = { .data = thread.end };
	s32 tid = 0, pid = 0;

	while (proto_next(&thread)) {
		if (thread.number == TREE_THREAD_TID)
			tid = thread.value;
		else if (thread.number == TREE_THREAD_TGID)
			pid = thread.value;
		else if (thread.number == TREE_THREAD_NAME)
			name = thread;
	}
	input_name_thread(input, tid, pid, (const char *)name.data, name.size);
}

void perfetto_read_process_tree(struct perfetto_reader *reader, struct proto tree)
{
	reader->has_process_tree = true;
	reader->input->now_ns = perfetto_packet_time(reader);
	while (proto_next(&tree)) {
		if (tree.number == TREE_PROCESSES)
			read_process(reader, proto_enter(&tree));
		else if (tree.number == TREE_THREADS)
			read_thread(reader->input, proto_enter(&tree));
	}
}

void perfetto_read_packages(struct perfetto_reader *reader, struct proto list)
{
	while (proto_next(&list) && !reader->damaged) {
		struct proto package = proto_enter(&list);

		if (list.number == PACKAGES_PACKAGE)
			note_uid(reader, proto_field(package, PACKAGE_UID).value, 0,
				 proto_field(package, PACKAGE_NAME));
	}
}

static void read_cpu(struct perfetto_cpu *to, struct proto cpu)
{
	while (proto_next(&cpu)) {
		struct proto packed = proto_enter(&cpu);

		if (cpu.number == CPU_CAPACITY)
			to->capacity = cpu.value;
		if (cpu.number != CPU_FREQUENCIES)
			continue;
		to->top_khz = max_t(u32, to->top_khz, cpu.value);
		while (packed.at < packed.end && !*cpu.damaged) {
			u32 khz = proto_next_packed(&packed);

			to->top_khz = max_t(u32, to->top_khz, khz);
		}
	}
}

void perfetto_read_cpu_info(struct perfetto_reader *reader, struct proto info)
{
	for (int number = 0; number < MAX_CPUS && proto_next(&info);)
		if (info.number == CPU_INFO_CPU)
			read_cpu(&reader->cpus[number++], proto_enter(&info));
}

/* The two measures cannot be compared, so capacities are used only if no CPU lacks one. */
static void add_capacities(struct perfetto_reader *reader)
{
	struct item item = { .type = ITEM_SERIES, .cpu = -1, .series.id = SERIES_CPU_CAPACITY };
	const struct span *recorded = &reader->input->info.recorded;
	bool by_frequency = false;

	item.ns = min_t(u64, recorded->from, recorded->to);
	for (int i = 0; i < MAX_CPUS; i++)
		by_frequency |= reader->cpus[i].top_khz && !reader->cpus[i].capacity;
	for (int i = 0; i < MAX_CPUS; i++) {
		const struct perfetto_cpu *cpu = &reader->cpus[i];

		item.series.key = i;
		item.series.numbers[0] = by_frequency ? cpu->top_khz : cpu->capacity;
		if (item.series.numbers[0])
			input_add(reader->input, &item);
	}
}

void perfetto_hold_work(struct perfetto_reader *reader, const struct item *item)
{
	reader->work = reader->work ?: spool_new();
	spool_add(reader->work, item);
}

/* A uid that several apps share, as the system's is, stays a number. */
static void add_work(void *data, const struct item *held)
{
	struct perfetto_reader *reader = data;
	struct item item = *held;
	u32 uid = item.series.key;
	const struct definition *process = perfetto_find(reader, DEFINED_UID_PROCESS, 0, uid);
	const struct definition *owner =
		perfetto_find(reader, DEFINED_UID_PACKAGE, 0, uid % UIDS_PER_USER) ?: process;
	const struct definition *user =
		process ? perfetto_find(reader, DEFINED_PID_USER, 0, process->value) : NULL;

	if (user && user->value != SHARED)
		item.series.pid = process->value;
	else if (owner && owner->value != SHARED)
		strcpy(item.series.text, owner->name);
	input_add(reader->input, &item);
}

void perfetto_end_system(struct perfetto_reader *reader)
{
	add_capacities(reader);
	if (reader->work)
		spool_replay(reader->work, add_work, reader);
}
