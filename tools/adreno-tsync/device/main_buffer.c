// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "device/atrace_tags.h"
#include "device/main_buffer.h"
#include "device/system.h"
#include "device/tracefs.h"
#include "formats/ftrace_line.h"
#include "formats/words.h"
#include "util/text.h"

/* Only root can write there, and a reboot empties it. Each line is "NAME OURS THEIRS". */
#define JOURNAL		"/dev/adreno-tsync.ftrace"
#define CLOCK_FILE	"trace_clock"
#define SIZE_FILE	"buffer_size_kb"
/* In the journal, for Android's tags */
#define TAGS_NAME	"atrace"
/* And to say that another tracer took over, whose markers may then be in the buffer */
#define TAKEN_NAME	"taken"
/* For each CPU: what the kernel itself gives the buffer at its first real use */
#define BUFFER_KB	1408
/* The kernel may round a size up to whole pages. */
#define ROUNDING_KB	64
#define VALUE_SIZE	64
#define MAX_CHANGES	16

/* A borrower that yields looks twenty times a second, and then has Android's tags to turn off. */
#define CLAIM_WAIT_MS	2000
#define CLAIM_POLL_MS	10

/* Bytes of the journal whose record locks, which are apart from its flock(), are signs. */
enum sign { SIGN_YIELDS, SIGN_CLAIMED };

struct change {
	char name[VALUE_SIZE];
	char ours[VALUE_SIZE];
	char theirs[VALUE_SIZE];
};

/* In the order in which they are set */
static struct {
	const char *file;
	const char *ours;
} settings[] = {
	{ CLOCK_FILE, NULL },
	{ "options/markers", "1" },
	{ "options/context-info", "1" },
	{ "options/latency-format", "0" },
	{ "options/printk-msg-only", "0" },
	{ "tracing_on", "1" },
};

/* Open and locked while the buffer is borrowed, or being put right */
static FILE *journal;
static bool will_yield;
/* A tracer of markers alone may show itself only by changing this. */
static char size_as_borrowed[VALUE_SIZE];

/* Gives the value that a file would be set to: "boot" of "local [boot]". */
static int read_setting(char value[VALUE_SIZE], const char *file)
{
	char text[256];
	const char *chosen;

	*value = '\0';
	if (!strcmp(file, TAGS_NAME))
		return atrace_read_tags(value, VALUE_SIZE);
	if (file_read(text, sizeof(text), "%s/%s", tracefs_root(), file))
		return -1;
	chosen = strchr(text, '[');
	chosen = chosen ? chosen + 1 : text;
	snprintf(value, VALUE_SIZE, "%.*s", (int)strcspn(chosen, " ]"), chosen);
	return 0;
}

static bool setting_is(const char *file, const char *value)
{
	char actual[VALUE_SIZE];

	return !read_setting(actual, file) &&
	       (strcmp(file, SIZE_FILE) ? !strcmp(actual, value) :
					  labs(atol(actual) - atol(value)) < ROUNDING_KB);
}

static bool has_events_on(void)
{
	return !setting_is("events/enable", "0");
}

static bool has_a_tracer(void)
{
	return !setting_is("current_tracer", "nop");
}

/* Records that have not been read, on all CPUs */
static u64 count_unread(void)
{
	char pattern[PATH_MAX], stats[512];
	u64 total = 0, entries;
	glob_t found;

	snprintf(pattern, sizeof(pattern), "%s/per_cpu/cpu*/stats", tracefs_root());
	if (glob(pattern, 0, NULL, &found))
		return 0;
	for (char **path = found.gl_pathv; *path; path++)
		if (!file_read(stats, sizeof(stats), "%s", *path) &&
		    sscanf(stats, "entries: %llu", &entries) == 1)
			total += entries;
	globfree(&found);
	return total;
}

/* A reader keeps the buffer empty, and older kernels let a second one take half of its records. */
static bool has_a_reader(void)
{
	bool found = false;
	glob_t files;

	if (glob("/proc/[1-9]*/fd/*", GLOB_NOSORT, NULL, &files))
		return false;
	for (char **file = files.gl_pathv; *file && !found; file++) {
		char path[PATH_MAX] = "";

		found = readlink(*file, path, sizeof(path) - 1) > 0 &&
			strstr(path, "/trace_pipe") && !strstr(path, "/instances/");
	}
	globfree(&files);
	return found;
}

/* Markers pile up in a buffer that we left on. Anything else, somebody has traced on purpose. */
static bool holds_only_markers(void)
{
	char path[PATH_MAX], *text = NULL;
	struct ftrace_line line;
	bool only = true;
	size_t size = 0;
	ssize_t length;
	FILE *trace;

	snprintf(path, sizeof(path), "%s/trace", tracefs_root());
	trace = fopen(path, "re");
	if (!trace)
		return false;
	while (only && (length = getline(&text, &size, trace)) > 0)
		only = *text == '#' || *text == '\n' || strstr(text, CLOCK_SYNC_MARK) ||
		       (ftrace_parse_line(text, length, &line) == FTRACE_ITEM &&
			ftrace_line_is_marker(&line));
	free(text);
	fclose(trace);
	return only;
}

/* Returns false if the change has to stay for now. One that somebody has overruled is theirs. */
static bool undo(const struct change *change, bool may_empty)
{
	bool empties = !strcmp(change->name, CLOCK_FILE) || !strcmp(change->name, SIZE_FILE);

	if (!setting_is(change->name, change->ours))
		return true;
	if (!strcmp(change->name, TAGS_NAME))
		return !atrace_stop();
	return (may_empty || !empties) &&
	       !file_write(change->theirs, "%s/%s", tracefs_root(), change->name);
}

static void note_change(const struct change *change)
{
	fprintf(journal, "%s %s %s\n", change->name, change->ours, change->theirs);
}

/* Returns how many changes the journal had. Those that cannot be undone yet stay in it. */
static size_t undo_all(void)
{
	struct change changes[MAX_CHANGES], *at = changes;
	bool stays[MAX_CHANGES], may_empty, taken = false;
	size_t count;

	rewind(journal);
	while (at < changes + MAX_CHANGES &&
	       fscanf(journal, "%63s %63s %63s", at->name, at->ours, at->theirs) == 3) {
		if (strcmp(at->name, TAKEN_NAME))
			at++;
		else
			taken = true;
	}
	count = at - changes;
	if (!count || has_events_on() || has_a_tracer() || (taken && count_unread()))
		return 0;
	may_empty = holds_only_markers();
	for (size_t i = count; i--;)
		stays[i] = !undo(&changes[i], may_empty);

	rewind(journal);
	if (ftruncate(fileno(journal), 0))
		warning("cannot empty " JOURNAL ": %m");
	for (size_t i = 0; i < count; i++)
		if (stays[i])
			note_change(&changes[i]);
	return count;
}

static void close_journal(void)
{
	fclose(journal);
	journal = NULL;
}

/* Returns 0, or -1 with errno set: EWOULDBLOCK if another run has it. */
static int open_journal(int flags)
{
	int fd = open(JOURNAL, O_RDWR | O_APPEND | O_CLOEXEC | flags, 0600), error;

	if (fd < 0)
		return -1;
	journal = flock(fd, LOCK_EX | LOCK_NB) ? NULL : fdopen(fd, "a+");
	if (journal)
		return 0;
	error = errno;
	close(fd);
	errno = error;
	return -1;
}

void main_buffer_clean_up(void)
{
	if (!tracefs_root() || open_journal(0))
		return;
	if (undo_all() && !ftell(journal))
		note("an earlier run left the settings in %s changed; they are back", tracefs_root());
	close_journal();
}

void main_buffer_give_back(void)
{
	if (!journal)
		return;
	undo_all();
	close_journal();
}

/* The clock is always noted, as putting it back also clears out our last markers. */
static int change_setting(const char *file, const char *ours)
{
	struct change change;

	snprintf(change.name, sizeof(change.name), "%s", file);
	snprintf(change.ours, sizeof(change.ours), "%s", ours);
	if (read_setting(change.theirs, file))
		return -1;
	if (!strcmp(change.theirs, ours) && strcmp(file, CLOCK_FILE))
		return 0;
	note_change(&change);
	return fflush(journal) ?: file_write(ours, "%s/%s", tracefs_root(), file);
}

/* Until its first use its size reads "7 (expanded: 1408)", and "X" if the CPUs' sizes differ. */
static int make_room(void)
{
	char text[VALUE_SIZE];
	unsigned long size_kb, expanded_kb;

	if (file_read(text, sizeof(text), "%s/" SIZE_FILE, tracefs_root()))
		return -1;
	if (sscanf(text, "%lu (expanded: %lu)", &size_kb, &expanded_kb) == 2) {
		/* The kernel does this for the next tracer only if no size has been set. */
		snprintf(text, sizeof(text), "%lu", expanded_kb);
		if (file_write(text, "%s/" SIZE_FILE, tracefs_root()))
			return -1;
	}
	if (*text != 'X' && atol(text) < BUFFER_KB && change_setting(SIZE_FILE, QUOTE(BUFFER_KB)))
		return -1;
	return read_setting(size_as_borrowed, SIZE_FILE);
}

static void ask_android(const char *apps)
{
	struct change change = { TAGS_NAME, "", "0" };

	if (atrace_start(apps) && !read_setting(change.ours, TAGS_NAME) && *change.ours) {
		note_change(&change);
		fflush(journal);
	}
}

static const char *find_obstacle(void)
{
	const char *root = tracefs_root();
	u64 unread = count_unread();

	if (has_events_on())
		return tracefs_reason("another tracer has events on in %s. %s %s", root,
			"If nobody needs them, as after Qualcomm's boot scripts, write 0 to its",
			"events/enable and tracing_on, and then 'echo > trace'");
	if (has_a_tracer() || has_a_reader())
		return tracefs_reason("another tracer is using the buffer in %s. Stop it first", root);
	if (unread)
		return tracefs_reason("%s/trace holds %llu unread record%s, which would be lost. %s",
			root, unread, plural(unread, "s"),
			"Save them if you need them, then 'echo 0 > tracing_on; echo > trace' there");
	return NULL;
}

/* Until this process closes the journal */
static void raise_sign(int fd, enum sign sign)
{
	fcntl(fd, F_SETLK, &(struct flock){ .l_type = F_RDLCK, .l_start = sign, .l_len = 1 });
}

/* Whether another process has raised it */
static bool sees_sign(int fd, enum sign sign)
{
	struct flock lock = { .l_type = F_WRLCK, .l_start = sign, .l_len = 1 };

	return !fcntl(fd, F_GETLK, &lock) && lock.l_type != F_UNLCK;
}

bool main_buffer_is_claimed(void)
{
	return journal && will_yield && sees_sign(fileno(journal), SIGN_CLAIMED);
}

/* Waits for a borrower that yields to do so. */
static void claim(void)
{
	int fd = open(JOURNAL, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	raise_sign(fd, SIGN_CLAIMED);
	for (int ms = 0; ms < CLAIM_WAIT_MS && sees_sign(fd, SIGN_YIELDS); ms += CLAIM_POLL_MS)
		usleep(CLAIM_POLL_MS * 1000);
	close(fd);
}

const char *main_buffer_borrow(enum trace_clock clock, const char *apps, bool yields)
{
	const char *problem;
	int failed;

	will_yield = yields;
	if (!yields)
		claim();
	if (open_journal(O_CREAT))
		return errno == EWOULDBLOCK ? "another adreno-tsync is recording them" :
					      tracefs_reason("cannot make " JOURNAL ": %m");
	if (yields)
		raise_sign(fileno(journal), SIGN_YIELDS);
	problem = find_obstacle();
	if (problem) {
		close_journal();
		return problem;
	}

	atexit(main_buffer_give_back);
	settings[0].ours = word_for(clock_words, clock);
	failed = make_room();
	for (size_t i = 0; !failed && i < ARRAY_SIZE(settings); i++)
		failed = change_setting(settings[i].file, settings[i].ours);
	if (failed) {
		problem = tracefs_reason("cannot set up the buffer in %s: %m", tracefs_root());
		main_buffer_give_back();
		return problem;
	}
	ask_android(apps);
	return NULL;
}

bool main_buffer_is_ours(void)
{
	bool ours = setting_is(SIZE_FILE, size_as_borrowed);

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		ours &= setting_is(settings[i].file, settings[i].ours);
	return ours && !has_a_tracer() && !has_events_on();
}

void main_buffer_abandon(void)
{
	note_change(&(struct change){ TAKEN_NAME, "-", "-" });
	close_journal();
}
