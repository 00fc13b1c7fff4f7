// SPDX-License-Identifier: GPL-2.0
/*
 * Copies the module's records to standard output while a command runs, by any of
 * the ways in which a program can get them.
 *
 *	ring-reader read|mmap|debugfs|perf [stall_ms=N] [stamp=1] -- COMMAND...
 *
 * With stamp=1, each header's batches becomes the time at which it was read.
 * perf prints the four tracepoints' raw records, each after its size.
 */
#include <errno.h>
#include <linux/adreno_tsync.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "common.h"

#define PERF_BYTES	(8 << 20)
#define PAGE		4096
#define load(pointer)	__atomic_load_n(pointer, __ATOMIC_ACQUIRE)

static long long stall_ms, stamp;
static const struct setting settings[] = { { "stall_ms", &stall_ms }, { "stamp", &stamp }, {} };
static sigset_t while_polling;
static int exit_status;

static void on_child(int signal_number)
{
	(void)signal_number;
}

static void start(char **command)
{
	sigset_t child;

	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child, &while_polling);
	signal(SIGCHLD, on_child);
	if (MUST(fork()))
		return;
	sigprocmask(SIG_SETMASK, &while_polling, NULL);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	MUST(execvp(command[0], command));
}

/* Returns false once the command has ended. */
static bool await(int ring)
{
	struct pollfd poller = { .fd = ring, .events = POLLIN };

	if (stall_ms)
		usleep(stall_ms * 1000);
	if (waitpid(-1, &exit_status, WNOHANG))
		return false;
	ppoll(&poller, 1, NULL, &while_polling);
	return true;
}

static void put(struct adreno_tsync_record *record)
{
	if (stamp)
		record->header.batches = now_in(CLOCK_MONOTONIC_RAW);
	fwrite(record, sizeof(*record), 1, stdout);
}

static void by_read(const char *path, char **command)
{
	int ring = MUST(open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC));
	struct adreno_tsync_record records[64];
	bool more = true;
	ssize_t size;

	for (start(command); more;) {
		more = await(ring);
		while ((size = read(ring, records, sizeof(records))) > 0)
			for (size_t i = 0; i < size / sizeof(*records); i++)
				put(&records[i]);
		if (errno != EAGAIN)
			err(1, "read");
	}
}

static void put_fit(const struct adreno_tsync_page *page)
{
	struct adreno_tsync_record record = { .header.type = ADRENO_TSYNC_RECORD_CLOCK };
	uint32_t seq;

	record.header.seq = UINT64_MAX;
	do {
		seq = load(&page->clock_seq);
		record.body.clock = page->clock;
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
	} while (seq & 1 || seq != load(&page->clock_seq));
	put(&record);
}

/* Lapped records are simply missing from the output. It ends with the published fit. */
static void by_mmap(char **command)
{
	int ring = MUST(open("/dev/adreno_tsync", O_RDONLY | O_CLOEXEC));
	const struct adreno_tsync_page *page;
	const struct adreno_tsync_record *slots, *slot;
	struct adreno_tsync_record record;
	bool more = true;
	uint64_t next;

	page = (void *)MUST(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, ring, 0));
	slots = (void *)MUST(mmap(NULL, page->record_count * page->record_size, PROT_READ,
				  MAP_SHARED, ring, page->data_offset));
	next = load(&page->head);
	for (start(command); more;) {
		more = await(ring);
		MUST(lseek(ring, 0, SEEK_END));
		for (; next < load(&page->head); next++) {
			slot = &slots[next % page->record_count];
			if (load(&slot->header.seq) != next)
				continue;
			record = *slot;
			__atomic_thread_fence(__ATOMIC_ACQUIRE);
			if (load(&slot->header.seq) == next)
				put(&record);
		}
	}
	put_fit(page);
}

static int open_tracepoint(const char *name, int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT, .size = sizeof(attr),
		.sample_period = 1, .sample_type = PERF_SAMPLE_RAW,
	};
	char path[128];
	FILE *id;

	snprintf(path, sizeof(path), "/tracing/events/adreno_tsync/adreno_tsync_%s/id", name);
	id = fopen(path, "r");
	if (!id || fscanf(id, "%llu", &attr.config) != 1)
		err(1, "%s", path);
	fclose(id);
	return MUST(syscall(SYS_perf_event_open, &attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC));
}

static void by_perf(char **command)
{
	static const char *const others[] = { "submit", "clock", "lost" };
	long cpus = sysconf(_SC_NPROCESSORS_ONLN);
	struct perf_event_mmap_page *pages[cpus];

	for (int cpu = 0; cpu < cpus; cpu++) {
		int leader = open_tracepoint("cmdbatch", cpu);

		pages[cpu] = (void *)MUST(mmap(NULL, PAGE + PERF_BYTES, PROT_READ | PROT_WRITE,
					       MAP_SHARED, leader, 0));
		for (int i = 0; i < 3; i++)
			MUST(ioctl(open_tracepoint(others[i], cpu), PERF_EVENT_IOC_SET_OUTPUT,
				   leader));
	}
	start(command);
	MUST(wait(&exit_status));

	for (int cpu = 0; cpu < cpus; cpu++) {
		char *at = (char *)pages[cpu] + PAGE, *end = at + load(&pages[cpu]->data_head);
		struct perf_event_header *header;

		for (; header = (void *)at, at < end; at += header->size) {
			if (header->type != PERF_RECORD_SAMPLE)
				errx(1, "perf record of type %u", header->type);
			fwrite(header + 1, header->size - sizeof(*header), 1, stdout);
		}
	}
}

int main(int argc, char **argv)
{
	int split = 2;

	while (split < argc && strcmp(argv[split], "--"))
		split++;
	if (split + 1 >= argc)
		errx(2, "no command");
	argv[split] = NULL;
	parse_settings(argv + 2, settings);

	if (!strcmp(argv[1], "read"))
		by_read("/dev/adreno_tsync", argv + split + 1);
	else if (!strcmp(argv[1], "debugfs"))
		by_read("/sys/kernel/debug/adreno_tsync/records", argv + split + 1);
	else if (!strcmp(argv[1], "mmap"))
		by_mmap(argv + split + 1);
	else if (!strcmp(argv[1], "perf"))
		by_perf(argv + split + 1);
	else
		errx(2, "unknown way %s", argv[1]);
	return fflush(stdout) || exit_status;
}
