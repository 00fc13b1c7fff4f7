// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "device/counters/switch.h"
#include "device/system.h"

#define MARKER_NAME	"adreno-tsync.perfcounter"
/* On Android and on Linux alike, only root can write there, and a reboot empties it. */
#define ROOT_MARKER	"/dev/" MARKER_NAME
/* A vendor's policy can let Android's shell change the switch. No app can write there. */
#define SHELL_MARKER	"/data/local/tmp/" MARKER_NAME
#define MARKER_FLAGS	(O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)
/* KGSL gives up a power cycle if the GPU does not drain in time. */
#define WRITE_TRIES	5
#define RETRY_MS	100

static const char *const markers[] = { ROOT_MARKER, SHELL_MARKER };

/* The marker while this run holds it, or -1; and its path */
static _Atomic int held_marker = -1;
static const char *_Atomic held_path;
static struct sigaction earlier_actions[NSIG];

enum switch_state switch_state(void)
{
	char text[8];

	if (file_read(text, sizeof(text), SWITCH_FILE))
		return errno == ENOENT ? SWITCH_ABSENT : SWITCH_UNREADABLE;
	return *text == '0' ? SWITCH_OFF : SWITCH_ON;
}

/* This and the next two run in signal handlers too. */
static int write_switch(char digit)
{
	int fd = open(SWITCH_FILE, O_WRONLY | O_CLOEXEC), tries = WRITE_TRIES, error;
	ssize_t written;

	if (fd < 0)
		return -1;
	while ((written = write(fd, &digit, 1)) < 0 && --tries)
		poll(NULL, 0, RETRY_MS);
	error = errno;
	close(fd);
	errno = error;
	return written < 0 ? -1 : 0;
}

static bool is_linked(int marker)
{
	struct stat status;

	return !fstat(marker, &status) && status.st_nlink;
}

/* Closes @marker. Returns 1 if it turned the switch off, 0 if that is left to another, or -1. */
static int leave(int marker, const char *path)
{
	int result = 0, error;

	/* Of two that leave at once, the second to let go then gets the lock. */
	flock(marker, LOCK_UN);
	if (!flock(marker, LOCK_EX | LOCK_NB) && is_linked(marker))
		result = (write_switch('0') && errno != ENOENT) || unlink(path) ? -1 : 1;
	error = errno;
	close(marker);
	errno = error;
	return result;
}

static int report_stuck(void)
{
	return failure("cannot turn " SWITCH_FILE " off again: %m. %s",
		       "Any app can read the counters until you write 0 to it, or run this tool again");
}

void switch_clean_up(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(markers); i++) {
		int marker = open(markers[i], MARKER_FLAGS);
		int result = marker < 0 ? 0 : leave(marker, markers[i]);

		if (result < 0)
			report_stuck();
		else if (result)
			note("an earlier run left " SWITCH_FILE " on; it is off again");
	}
}

int switch_release(void)
{
	int marker = held_marker, result;
	sigset_t all, before;

	if (marker < 0)
		return 0;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	result = leave(marker, held_path);
	held_marker = -1;
	if (result < 0)
		report_stuck();
	sigprocmask(SIG_SETMASK, &before, NULL);
	return result < 0 ? -1 : 0;
}

static void release_at_exit(void)
{
	switch_release();
}

static void release_and_raise(int number)
{
	if (held_marker >= 0)
		leave(held_marker, held_path);
	held_marker = -1;
	sigaction(number, &earlier_actions[number], NULL);
	raise(number);
}

static bool ends_the_process(int number)
{
	return number != SIGCHLD && number != SIGCONT && number != SIGURG && number != SIGWINCH &&
	       number != SIGTSTP && number != SIGTTIN && number != SIGTTOU;
}

/* A session later takes over the few signals that it stops at, and then ends in good order. */
static void release_on_any_exit(void)
{
	struct sigaction action = { .sa_handler = release_and_raise };

	atexit(release_at_exit);
	sigfillset(&action.sa_mask);
	for (int number = 1; number < NSIG; number++)
		if (ends_the_process(number) &&
		    !sigaction(number, NULL, &earlier_actions[number]) &&
		    earlier_actions[number].sa_handler != SIG_IGN)
			sigaction(number, &action, NULL);
}

/* Returns 0, or -1 with errno set. */
static int hold_marker(const char *path, int flags)
{
	do {
		if (held_marker >= 0)
			close(held_marker);
		held_marker = -1;
		held_path = path;
		held_marker = open(path, MARKER_FLAGS | flags, 0600);
		if (held_marker < 0 || flock(held_marker, LOCK_SH))
			return -1;
		/* The last holder may have removed it while we waited. */
	} while (!is_linked(held_marker));
	return 0;
}

static int hold_either_marker(int flags)
{
	return hold_marker(ROOT_MARKER, flags) && hold_marker(SHELL_MARKER, flags) ? -1 : 0;
}

int switch_check(bool may_change)
{
	if (may_change || switch_state() != SWITCH_OFF)
		return 0;
	failure("KGSL lets nobody read the counters: " SWITCH_FILE " is 0");
	note(SWITCH_OPTION " turns it on until this ends. Meanwhile any app can read them, and %s",
	     "each change stalls and power-cycles the GPU");
	return -1;
}

int switch_hold(bool may_change)
{
	release_on_any_exit();
	/* If another run has turned it on, share that, so that it stays on when the other ends. */
	hold_either_marker(0);
	if (switch_state() != SWITCH_OFF)
		return 0;
	if (switch_check(may_change))
		return -1;
	if (access(SWITCH_FILE, W_OK))
		return failure("cannot write " SWITCH_FILE ": %m; here " SWITCH_OPTION " needs root");
	if (hold_either_marker(O_CREAT))
		return failure("cannot make " ROOT_MARKER " or " SHELL_MARKER ": %m");
	if (write_switch('1')) {
		failure("cannot turn " SWITCH_FILE " on: %m");
		unlink(held_path);
		return -1;
	}
	note("turned " SWITCH_FILE " on: any app can read the counters until this ends");
	return 0;
}
