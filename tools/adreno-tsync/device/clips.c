// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <sys/stat.h>

#include "analysis/summary.h"
#include "device/clips.h"
#include "device/review.h"
#include "formats/capture_file.h"
#include "formats/ftrace_line.h"
#include "util/os.h"
#include "util/output.h"
#include "util/text.h"
#include "util/units.h"

/* Each step takes in about another frame, and all of them stay within SESSION_SETTLE_NS. */
#define WIDENING_NS	(15 * NSEC_PER_MSEC)
#define WIDENINGS	4

void clip_add_trigger(struct clip *clip, const char *rule, u64 ns, s32 pid)
{
	struct item item = { ns, ITEM_SERIES, -1, .series = { SERIES_TRIGGER, .pid = pid } };

	for_each_in(trigger, clip->triggers, clip->trigger_count)
		if (!strcmp(trigger->series.text, rule))
			return;
	text_copy(item.series.text, sizeof(item.series.text), rule, strlen(rule));
	clip->triggers[clip->trigger_count++] = item;
}

bool clips_can_number(const char *path)
{
	struct stat status;

	return strcmp(path, "-") && !text_begins(path, "/dev/std") && !text_begins(path, "/dev/fd/") &&
	       (stat(path, &status) || S_ISREG(status.st_mode));
}

/* "stutter.tsync" gives "stutter-001.tsync". A name that is taken is passed over. */
static char *next_name(const char *path, u64 *number)
{
	const char *base = path_name(path), *dot = strrchr(base, '.');
	int stem = dot && dot > base ? dot - path : (int)strlen(path);
	struct stat status;
	char *name = NULL;

	do {
		free(name);
		name = xasprintf("%.*s-%03llu%s", stem, path, ++*number, path + stem);
	} while (!lstat(name, &status));
	return name;
}

static void write_item(void *file, const struct item *item)
{
	capture_write(file, item);
}

/* In memory, so that its size is known before the disk is touched. Free the result. */
static char *make_capture(const struct window *window, const struct clip *clip, size_t *size)
{
	char *bytes;
	FILE *file = xopen_memstream(&bytes, size);

	capture_write_header(file, window_clock(window), FTRACE_ROUNDING_NS);
	window_read(window, clip->span, write_item, file);
	for_each_in(trigger, clip->triggers, clip->trigger_count)
		capture_write(file, trigger);
	capture_write_end(file, clip->span.to);
	xclose_memstream(file);
	return bytes;
}

/* Returns its name, or else why it has none. Free that. */
static char *store(struct clips *clips, const struct window *window, const struct clip *clip)
{
	size_t size;
	char *bytes = make_capture(window, clip, &size), *outcome, *name;
	u64 number = clips->number;

	name = next_name(clips->path, &number);
	if (clips->files == clips->max_files || clips->bytes + size > clips->max_bytes) {
		clips->over_limit++;
		outcome = xasprintf("not saved (%s)",
				    clips->files == clips->max_files ? "--max-files" : "--max-mib");
	} else if (output_save(name, bytes, size)) {
		clips->unwritten++;
		outcome = xasprintf("not saved (cannot write %s: %s)", name, ERRNO_TEXT);
	} else {
		clips->files++;
		clips->bytes += size;
		clips->number = number;
		outcome = xasprintf("%s", name);
	}
	free(name);
	free(bytes);
	return outcome;
}

/*
 * Without the module a batch is timed by the clock samples around it, so a cut can leave the first
 * or the last in doubt. Then @clip is widened a little, if that cures it. Opens @review of it.
 */
static void cut_cleanly(struct review *review, const struct window *window, struct clip *clip)
{
	for (int step = 0;; step++) {
		u64 ns = step <= WIDENINGS ? step * WIDENING_NS : 0;
		struct span span = { elapsed(ns, clip->span.from), clip->span.to + ns };

		review_open(review, window, span, clip->triggers, clip->trigger_count);
		if (step > WIDENINGS || !review->timeline.batches.doubtful ||
		    review->timeline.info->from_module)
			break;
		review_close(review);
	}
	clip->span = review->span;
}

/* The line is of the clip alone, so it says what a report on the file will. */
void clips_save(struct clips *clips, const struct window *window, struct clip *clip)
{
	u64 late_ns = elapsed(clip->span.from, window_start(window));
	struct summary summary;
	struct review review;
	char *line, *answer;

	cut_cleanly(&review, window, clip);
	line = store(clips, window, clip);
	die_on(summary_make(&summary, &review.timeline, &(struct summary_options){}));
	answer = summary_in_brief(&summary);
	sentence_extend(&line, ": %s", answer);
	if (late_ns)
		sentence_extend(&line, " It begins %.1f s late: the recorder keeps at most %d MiB.",
				to_seconds(late_ns), WINDOW_MAX_MIB);
	puts(text_printable(line, strlen(line) + 1, line));
	fflush(stdout);
	summary_free(&summary);
	review_close(&review);
	free(answer);
	free(line);
}
