// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "device/module.h"
#include "device/system.h"
#include "trace/capture.h"
#include "util/words.h"

#define READ_RECORDS	256
/* A writer that never pauses must not keep the caller from its signals and its deadline. */
#define MAX_READS	64

static const struct {
	const char *state;
	const char *advice;
} remedies[] = {
	{ "waiting",
	  "KGSL is not in this kernel yet. Load it (msm_kgsl), and the module attaches itself." },
	{ "detached", "Attach it: echo 1 >" MODULE_SYSFS "/attach" },
	{ "incompatible",
	  "This KGSL's events are not usable. Run 'adreno-tsync check' and report its bundle." },
	{ "failed",
	  "See dmesg, also for SELinux denials of perf_event. Retry: echo 1 >"
	  MODULE_SYSFS "/attach" },
};

void module_state(struct module_state *state)
{
	*state = (struct module_state){ .loaded = true };
	if (file_read(state->text, sizeof(state->text), MODULE_SYSFS "/state")) {
		state->loaded = errno != ENOENT;
		snprintf(state->text, sizeof(state->text),
			 state->loaded ? "unreadable: %m" : "not loaded");
		state->advice = state->loaded ?
			"Its interface is for root only: use 'adb root', su or sudo." :
			"Load it as root: 'insmod adreno_tsync.ko' or 'modprobe adreno_tsync'.";
		return;
	}

	state->attached = !strcmp(state->text, "attached");
	state->advice = "This tool does not know that state: use the one from the module's release.";
	for (size_t i = 0; i < ARRAY_SIZE(remedies); i++)
		if (!strncmp(state->text, remedies[i].state, strlen(remedies[i].state)))
			state->advice = remedies[i].advice;
}

const char *module_verdict_advice(const struct adreno_tsync_clock *clock)
{
	if (clock->state == ADRENO_TSYNC_STATE_UNRELIABLE)
		return "Do not trust GPU times here. Run 'adreno-tsync check' and report its bundle.";
	if (clock->reason == ADRENO_TSYNC_REASON_NO_SAMPLES)
		return "The GPU was idle. Run something that draws, with the display on, and retry.";
	return "The clock needs more GPU work to lock. Keep the GPU busy, and allow more time.";
}

char *module_verdict_text(char to[MODULE_TEXT_SIZE], const struct adreno_tsync_clock *clock)
{
	snprintf(to, MODULE_TEXT_SIZE, "%s%s%s", word_for(state_words, clock->state),
		 clock->reason ? ": " : "",
		 clock->reason ? word_for(reason_words, clock->reason) : "");
	return to;
}

int module_open(void)
{
	int fd = open(MODULE_DEVICE, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd >= 0)
		return fd;
	return failure("cannot open " MODULE_DEVICE ": %m%s", errno != ENOENT ? "" :
		       "; make it with mknod and the numbers in " MODULE_SYSFS "/dev");
}

/* A later module's records may be longer, so step by the size that each one gives. */
static int take_records(const char *bytes, size_t size,
			void (*take)(void *data, const struct item *item), void *data)
{
	while (size) {
		struct adreno_tsync_record record = {};
		struct item item;

		memcpy(&record, bytes, min_t(size_t, size, sizeof(record)));
		if (record.header.size < sizeof(record.header) || record.header.size > size)
			return failure(MODULE_DEVICE " gave a record of %u bytes among %zu",
				       record.header.size, size);
		if (item_from_record(&item, &record))
			take(data, &item);
		bytes += record.header.size;
		size -= record.header.size;
	}
	return 0;
}

int module_read(int fd, void (*take)(void *data, const struct item *item), void *data)
{
	static char bytes[READ_RECORDS * sizeof(struct adreno_tsync_record)];

	for (int i = 0; i < MAX_READS; i++) {
		ssize_t size = read(fd, bytes, sizeof(bytes));

		if (size < 0 && errno != EAGAIN && errno != EINTR)
			return failure("cannot read " MODULE_DEVICE ": %m");
		if (size <= 0)
			break;
		if (take_records(bytes, size, take, data))
			return -1;
	}
	return 0;
}
