// SPDX-License-Identifier: GPL-2.0
/* os.h and child.h for Linux and macOS */
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/child.h"
#include "util/message.h"
#include "util/os.h"

#ifdef __APPLE__
#include <crt_externs.h>
#define environ		(*_NSGetEnviron())
#define LINK_OPENER	"open"
#else
#define LINK_OPENER	"xdg-open"
#endif

/* A shell gives process substitutions descriptors up to 63. */
#define MAX_INHERITED 256

const char *const os_separators = "/";

static void (*before_fatal_signal)(void);

void os_start(void)
{
}

void os_on_interrupt(void (*handler)(int number))
{
	signal(SIGINT, handler ?: SIG_DFL);
	signal(SIGTERM, handler ?: SIG_DFL);
}

static void clean_up_and_raise(int number)
{
	before_fatal_signal();
	signal(number, SIG_DFL);
	raise(number);
}

void os_on_fatal_signal(void (*clean_up)(void))
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGXFSZ };
	struct sigaction action;

	before_fatal_signal = clean_up;
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		if (!sigaction(fatal[i], NULL, &action) && action.sa_handler == SIG_DFL)
			signal(fatal[i], clean_up_and_raise);
}

int os_random(void *bytes, size_t size)
{
	int fd = open("/dev/urandom", O_RDONLY);

	return fd >= 0 && read(fd, bytes, size) == (ssize_t)size ? close(fd) : -1;
}

void os_expand_wildcards(char ***paths, size_t *count)
{
	(void)paths;
	(void)count;
}

static bool same_inode(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool os_same_file(const char *path, const char *other)
{
	struct stat a, b;

	return !stat(path, &a) && S_ISREG(a.st_mode) &&
	       !(other ? stat(other, &b) : fstat(STDIN_FILENO, &b)) && same_inode(&a, &b);
}

/* The descriptor that a name such as /dev/stdout or /dev/fd/3 leads to, or -1 */
static int inherited_descriptor(const struct stat *target)
{
	struct stat status;

	for (int fd = STDOUT_FILENO; fd < MAX_INHERITED; fd++)
		if (!fstat(fd, &status) && same_inode(&status, target) &&
		    (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY)
			return fd;
	return -1;
}

bool os_takes_draft(const char *path, FILE **file)
{
	struct stat name, target;
	bool has_target = !stat(path, &target);
	int fd;

	*file = NULL;
	if (lstat(path, &name))
		return true;
	fd = has_target && !S_ISREG(name.st_mode) ? inherited_descriptor(&target) : -1;
	if (fd < 0 && has_target && S_ISREG(target.st_mode) && target.st_nlink)
		return !access(path, W_OK);
	if (fd < 0)
		*file = fopen(path, "we");
	else
		*file = fd == STDOUT_FILENO ? stdout : fdopen(fcntl(fd, F_DUPFD_CLOEXEC, 0), "w");
	return false;
}

void os_draft_begin(int fd, const char *path, const char *target)
{
	mode_t mask = umask(0);
	struct stat old;

	(void)path;
	umask(mask);
	/* Some file systems, such as a device's /sdcard, have no modes to set. */
	fchmod(fd, stat(target, &old) ? 0666 & ~mask : old.st_mode & 0777);
}

int os_draft_finish(FILE *file, const char *path, const char *target)
{
	return fclose(file) ?: rename(path, target);
}

FILE *os_memstream_open(char **text, size_t *size)
{
	return open_memstream(text, size);
}

int os_memstream_close(FILE *file)
{
	return ferror(file) ? -1 : fclose(file);
}

int os_pipe(int ends[2])
{
	return pipe(ends) ?: fcntl(ends[0], F_SETFD, FD_CLOEXEC) ?:
			     fcntl(ends[1], F_SETFD, FD_CLOEXEC);
}

bool os_wait_readable(int pipe, int ms)
{
	return poll(&(struct pollfd){ .fd = pipe, .events = POLLIN }, 1, ms) > 0;
}

int os_listen(u16 *port)
{
	struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_port = htons(*port),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	socklen_t size = sizeof(address);
	int fd = socket(AF_INET, SOCK_STREAM, 0), on = 1;

	if (fd < 0 || fcntl(fd, F_SETFD, FD_CLOEXEC) ||
	    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) ||
	    bind(fd, (struct sockaddr *)&address, size) || listen(fd, SOMAXCONN) ||
	    getsockname(fd, (struct sockaddr *)&address, &size))
		return -1;
	*port = ntohs(address.sin_port);
	return fd;
}

int os_serve(int listener, int seconds, void (*answer)(int client, const void *data),
	     const void *data)
{
	struct timeval patience = { .tv_sec = seconds };

	for (;;) {
		int client = accept(listener, NULL, NULL);

		if (client < 0 && (errno == EINTR || errno == ECONNABORTED))
			continue;
		if (client < 0)
			return -1;
		if (!fork()) {
			close(listener);
			setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
			answer(client, data);
			_exit(EXIT_SUCCESS);
		}
		close(client);
		while (waitpid(-1, NULL, WNOHANG) > 0)
			;
	}
}

int os_receive(int client, void *bytes, int size)
{
	return recv(client, bytes, size, 0);
}

int os_send(int client, const void *bytes, int size)
{
	return send(client, bytes, size, 0);
}

int os_open_link(char *link)
{
	return child_set_free((char *[]){ LINK_OPENER, link, NULL });
}

pid_t child_start(char *const *argv, const struct child_files *files, bool sheltered)
{
	const int given[] = { files->input, files->output, files->error };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	pid_t pid;
	int error;

	posix_spawn_file_actions_init(&actions);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		if (given[fd] == CHILD_NOTHING)
			posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
		else if (given[fd] >= 0)
			posix_spawn_file_actions_adddup2(&actions, given[fd], fd);
	}
	posix_spawnattr_init(&attributes);
	if (sheltered)
		posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

	error = posix_spawnp(&pid, *argv, &actions, &attributes, argv, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	errno = error;
	return error ? -1 : pid;
}

bool child_ended(pid_t pid)
{
	siginfo_t info = {};

	return waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid;
}

void child_stop(pid_t pid)
{
	kill(pid, SIGTERM);
}

int child_wait(pid_t pid)
{
	int status;

	while (waitpid(pid, &status, 0) < 0)
		if (errno != EINTR)
			die("cannot wait for process %d: %s", pid, ERRNO_TEXT);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
