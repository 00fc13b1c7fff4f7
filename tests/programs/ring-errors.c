// SPDX-License-Identifier: GPL-2.0
/* Each misuse of the ring or the clock must get its errno. Prints how many were tried. */
#include <errno.h>
#include <glob.h>
#include <linux/adreno_tsync.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "common.h"

#define DEVICE	"/dev/adreno_tsync"
#define CLOCK	"/dev/adreno_tsync_clock"
#define SYSFS	"/sys/class/misc/adreno_tsync/"
#define PAGE	4096
#define NOBODY	65534

static int tried;

#define FAILS(call, expected) do { \
	errno = 0; \
	if ((long)(call) != -1 || errno != (expected)) \
		err(1, "%s should give %s", #call, #expected); \
	tried++; \
} while (0)

static void on_alarm(int signal_number)
{
	(void)signal_number;
}

static void misread(int ring)
{
	struct adreno_tsync_record record;

	/* The clock record that greets a reader */
	usleep(200000);
	FAILS(read(ring, &record, sizeof(record) - 1), EINVAL);
	FAILS(syscall(SYS_read, ring, 8, sizeof(record)), EFAULT);
	if (read(ring, &record, sizeof(record)) != sizeof(record) ||
	    record.header.type != ADRENO_TSYNC_RECORD_CLOCK ||
	    record.header.size != sizeof(record) || record.header.version != ADRENO_TSYNC_VERSION)
		errx(1, "the failed reads lost the first record");

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL);
	ualarm(50000, 50000);
	FAILS(read(ring, &record, sizeof(record)), EINTR);
	ualarm(0, 0);
	MUST(fcntl(ring, F_SETFL, O_NONBLOCK));
	FAILS(read(ring, &record, sizeof(record)), EAGAIN);
	FAILS(pread(ring, &record, sizeof(record), 0), ESPIPE);
	FAILS(lseek(ring, 0, SEEK_SET), ESPIPE);
	FAILS(lseek(ring, -1, SEEK_END), ESPIPE);
	FAILS(ioctl(ring, 0x1234), ENOTTY);
}

static void mismap(int ring)
{
	struct adreno_tsync_page *page =
		(void *)MUST(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, ring, 0));
	size_t size = page->data_offset + page->record_count * page->record_size;
	uint64_t *words = (void *)MUST(mmap(NULL, size, PROT_READ, MAP_SHARED, ring, 0));

	FAILS(mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, ring, 0), EACCES);
	FAILS(mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, ring, 0), EACCES);
	FAILS(mmap(NULL, size + 2 * PAGE, PROT_READ, MAP_SHARED, ring, 0), EINVAL);
	FAILS(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, ring, (size + 2 * PAGE) & -PAGE), EINVAL);
	FAILS(mprotect(page, PAGE, PROT_READ | PROT_WRITE), EACCES);
	FAILS(mremap(page, PAGE, 2 * size, MREMAP_MAYMOVE), EFAULT);

	/* No small negative number, nor any field of -1, falls in this range. */
	for (size_t i = 0; i < size / sizeof(*words); i++)
		if (words[i] >= 0xffff000000000000 && words[i] < 0xfffffff000000000)
			errx(1, "word %zu of the mapping looks like a kernel pointer", i);

	FAILS(syscall(SYS_delete_module, "adreno_tsync", O_NONBLOCK), EWOULDBLOCK);
	close(ring);
	FAILS(syscall(SYS_delete_module, "adreno_tsync", O_NONBLOCK), EWOULDBLOCK);
}

static void misuse_clock(void)
{
	int clock = MUST(open(CLOCK, O_RDONLY));
	void *page = (void *)MUST(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, clock, 0));
	char byte;

	FAILS(open(CLOCK, O_RDWR), EACCES);
	FAILS(read(clock, &byte, 1), EINVAL);
	FAILS(mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, clock, 0), EACCES);
	FAILS(mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, clock, 0), EACCES);
	FAILS(mmap(NULL, 3 * PAGE, PROT_READ, MAP_SHARED, clock, 0), EINVAL);
	FAILS(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, clock, 2 * PAGE), EINVAL);
	FAILS(mprotect(page, PAGE, PROT_READ | PROT_WRITE), EACCES);
}

static void as_another_user(void)
{
	glob_t files;

	if (glob(SYSFS "*", GLOB_MARK, NULL, &files) ||
	    glob(SYSFS "stats/*", GLOB_APPEND, NULL, &files))
		errx(1, "no sysfs files");
	MUST(syscall(SYS_setresgid, 0, NOBODY, 0));
	MUST(setuid(NOBODY));
	FAILS(open("/tracing/trace", O_RDONLY), EACCES);
	/* Some kernels open tracefs to root's group. The module's files are closed to it too. */
	MUST(setegid(0));
	FAILS(open(DEVICE, O_RDONLY), EACCES);
	FAILS(open(CLOCK, O_RDONLY), EACCES);
	if (open("/sys/kernel/debug/adreno_tsync/records", O_RDONLY) >= 0)
		errx(1, "debugfs is open to all");
	for (char **path = files.gl_pathv; *path; path++) {
		const char *name = strrchr(*path, '/') + 1;

		/* Folders, and the driver core's own files */
		if (*name && strcmp(name, "dev") && strcmp(name, "uevent"))
			FAILS(open(*path, O_RDONLY), EACCES);
	}
}

int main(void)
{
	int ring = MUST(open(DEVICE, O_RDONLY));

	FAILS(open(DEVICE, O_RDWR), EACCES);
	FAILS(write(MUST(open(SYSFS "attach", O_WRONLY)), "what", 4), EINVAL);
	misread(ring);
	mismap(ring);
	misuse_clock();
	as_another_user();
	printf("%d\n", tried);
	return 0;
}
