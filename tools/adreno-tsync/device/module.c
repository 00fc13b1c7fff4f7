// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>

#include "core/names.h"
#include "device/module.h"
#include "device/system.h"
#include "formats/capture_file.h"
#include "formats/words.h"
#include "util/text.h"

/* A writer that never pauses must not keep the caller from its signals and its deadline. */
#define MAX_RECORDS_AT_ONCE 16384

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
		if (text_begins(state->text, remedies[i].state))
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
		 clock->reason ? word_for(reason_words, clock->reason) : TSYNC_LOCKED_TEXT(clock));
	return to;
}

struct adreno_tsync_reader *module_open(void)
{
	struct adreno_tsync_reader *ring = adreno_tsync_reader_open();

	if (!ring && errno == EPROTO)
		failure("the module's records are of another version: use the tool of its release");
	else if (!ring)
		failure("cannot open " MODULE_DEVICE ": %m%s", errno != ENOENT ? "" :
			"; make it with mknod and the numbers in " MODULE_SYSFS "/dev");
	return ring;
}

int module_read(struct adreno_tsync_reader *ring, int wait_ms,
		void (*take)(void *data, const struct item *item), void *data)
{
	struct adreno_tsync_record record;
	struct item item;

	if (adreno_tsync_reader_wait(ring, wait_ms) < 0 && errno != EINTR)
		return failure("cannot wait for " MODULE_DEVICE ": %m");
	for (int i = 0; i < MAX_RECORDS_AT_ONCE && adreno_tsync_reader_next(ring, &record); i++)
		if (item_from_record(&item, &record))
			take(data, &item);
	return 0;
}
