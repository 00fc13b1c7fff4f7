// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "device/counters/switch.h"
#include "device/system.h"

/* On Android and on Linux alike, only root can write there, and a reboot empties it. */
#define MARKER		"/dev/adreno-tsync.perfcounter"
/* KGSL gives up a power cycle if the GPU does not drain in time. */
#define WRITE_TRIES	5
#define RETRY_MS	100

/* The marker while this run holds it, or -1 */
static _Atomic int held_marker = -1;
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
static int leave(int marker)
{
	int result = 0, error;

	/* Of two that leave at once, the second to let go then gets the lock. */
	flock(marker, LOCK_UN);
	if (!flock(marker, LOCK_EX | LOCK_NB) && is_linked(marker))
		result = (write_switch('0') && errno != ENOENT) || unlink(MARKER) ? -1 : 1;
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
	int marker = open(MARKER, O_RDONLY | O_CLOEXEC), result = marker < 0 ? 0 : leave(marker);

	if (result < 0)
		report_stuck();
	else if (result)
		note("an earlier run left " SWITCH_FILE " on; it is off again");
}

int switch_release(void)
{
	int marker = held_marker, result;
	sigset_t all, before;

	if (marker < 0)
		return 0;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	result = leave(marker);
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
		leave(held_marker);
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
static int hold_marker(int flags)
{
	do {
		if (held_marker >= 0)
			close(held_marker);
		held_marker = open(MARKER, O_RDONLY | O_CLOEXEC | flags, 0600);
		if (held_marker < 0 || flock(held_marker, LOCK_SH))
			return -1;
		/* The last holder may have removed it while we waited. */
	} while (!is_linked(held_marker));
	return 0;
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
	hold_marker(0);
	if (switch_state() != SWITCH_OFF)
		return 0;
	if (switch_check(may_change))
		return -1;
	if (hold_marker(O_CREAT))
		return failure("cannot make " MARKER ": %m; " SWITCH_OPTION " needs root");
	if (write_switch('1')) {
		failure("cannot turn " SWITCH_FILE " on: %m");
		unlink(MARKER);
		return -1;
	}
	note("turned " SWITCH_FILE " on: any app can read the counters until this ends");
	return 0;
}
