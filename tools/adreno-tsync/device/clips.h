/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A clip is the stretch that the flight recorder saves around an incident, and its trigger is the
 * note in it of why. These are the clips' numbered files, and the limits that keep them from
 * filling the disk.
 */
#ifndef DEVICE_CLIPS_H
#define DEVICE_CLIPS_H

#include "analysis/triggers.h"
#include "device/window.h"

#define MIB (1 << 20)

/**
 * struct clip - a stretch of the window that is to be saved
 * @span: which
 * @triggers: why: items of SERIES_TRIGGER
 * @trigger_count: how many; with none there is no clip
 */
struct clip {
	struct span span;
	struct item triggers[MAX_TRIGGERS];
	size_t trigger_count;
};

/**
 * struct clips - those of one run. Set the first three and zero the rest.
 * @path: the name that they are numbered after
 * @max_files: how many may be saved
 * @max_bytes: and how much, in all
 * @files: how many have been
 * @bytes: and how much
 * @number: the last that was used
 * @over_limit: how many were not saved, because of a limit
 * @unwritten: or because they could not be written
 */
struct clips {
	const char *path;
	u64 max_files;
	u64 max_bytes;
	u64 files;
	u64 bytes;
	u64 number;
	u64 over_limit;
	u64 unwritten;
};

/* Notes that @rule was met at @ns, unless @clip already has an earlier time for it. */
void clip_add_trigger(struct clip *clip, const char *rule, u64 ns, s32 pid);

/* Whether @path is that of a file, and so can be numbered */
bool clips_can_number(const char *path);

/* Saves it if it can, and either way prints a line that says what happened in it. */
void clips_save(struct clips *clips, const struct window *window, struct clip *clip);

#endif /* DEVICE_CLIPS_H */
