// SPDX-License-Identifier: GPL-2.0
/*
 * os.h and child.h for Windows. Its manifest sets the process's code page to UTF-8, so the
 * functions that take chars serve for every name.
 */
#include <fcntl.h>
#include <sys/stat.h>
#include <winsock2.h>
#include <windows.h>
#include <ntsecapi.h>

#include "util/child.h"
#include "util/memory.h"
#include "util/order.h"
#include "util/os.h"
#include "util/scratch.h"
#include "util/text.h"

/* What GetFullPathName() puts before the name of a device or a pipe */
#define DEVICE_PREFIX	"\\\\.\\"
/* An anonymous pipe cannot be waited for, so it is looked at this often. */
#define PEEK_MS		10
/* The most that a file's list of permissions can take */
#define SECURITY_SIZE	(64 << 10)

const char *const os_separators = "\\/:";

/* The C library would expand wildcards in any argument, such as a name given to --keep. */
int _dowildcard;

static void (*_Atomic on_interrupt)(int number);

static HANDLE handle_of(int fd)
{
	return (HANDLE)_get_osfhandle(fd);
}

/* The console is the shell's too, so it gets its own settings back. */
static UINT console_code_page;
static DWORD console_mode;

static void borrow_console(void)
{
	SetConsoleOutputCP(CP_UTF8);
	SetConsoleMode(handle_of(STDERR_FILENO), console_mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

static void return_console(void)
{
	/* If it was UTF-8 already, that may have been the doing of another of us in a pipeline. */
	if (console_code_page != CP_UTF8)
		SetConsoleOutputCP(console_code_page);
	SetConsoleMode(handle_of(STDERR_FILENO), console_mode);
}

/* Runs in a thread of its own. The process may end in the handler, and does if there is none. */
static BOOL WINAPI take_console_event(DWORD event)
{
	void (*handler)(int number) = on_interrupt;

	return_console();
	if (!handler || event > CTRL_BREAK_EVENT)
		ExitProcess(CONTROL_C_EXIT);
	handler(0);
	borrow_console();
	return TRUE;
}

void os_start(void)
{
	char folder[PATH_SIZE];
	int length = GetTempPathA(sizeof(folder), folder);

	_fmode = O_BINARY;
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		setmode(fd, O_BINARY);
	/* Otherwise printf() writes a byte at a time, and splits characters. */
	setvbuf(stdout, NULL, _IOFBF, 64 << 10);
	setvbuf(stderr, NULL, _IOFBF, 64 << 10);

	console_code_page = GetConsoleOutputCP();
	GetConsoleMode(handle_of(STDERR_FILENO), &console_mode);
	borrow_console();
	SetConsoleCtrlHandler(take_console_event, TRUE);
	atexit(return_console);
	/* This one runs first, while the console still takes UTF-8. */
	atexit((void (*)(void))_flushall);

	/* Windows ends the folder's name with a separator. */
	if (!getenv("TMPDIR"))
		putenv(xasprintf("TMPDIR=%.*s", length - 1, folder));
}

void os_on_interrupt(void (*handler)(int number))
{
	on_interrupt = handler;
}

/* Windows itself removes the drafts, however the process ends: see os_draft_begin(). */
void os_on_fatal_signal(void (*clean_up)(void))
{
	(void)clean_up;
}

int os_random(void *bytes, size_t size)
{
	return RtlGenRandom(bytes, size) ? 0 : windows_failure();
}

static int by_name(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Adds the files that @pattern matches to @all. As in sh, none of them begins with a dot. */
static char **add_matches(char **all, size_t *count, const char *pattern)
{
	int folder = path_name(pattern) - pattern;
	WIN32_FIND_DATAA found;
	HANDLE search = FindFirstFileA(pattern, &found);

	if (search == INVALID_HANDLE_VALUE)
		return all;
	do {
		if (*found.cFileName == '.')
			continue;
		all = array_grow(all, *count, sizeof(*all));
		all[(*count)++] = xasprintf("%.*s%s", folder, pattern, found.cFileName);
	} while (FindNextFileA(search, &found));
	FindClose(search);
	return all;
}

void os_expand_wildcards(char ***paths, size_t *count)
{
	char **all = NULL;
	size_t total = 0;

	for_each_in(path, *paths, *count) {
		size_t first = total;

		if (strpbrk(path_name(*path), "*?"))
			all = add_matches(all, &total, *path);
		if (total == first) {
			all = array_grow(all, total, sizeof(*all));
			all[total++] = *path;
		}
		SORT(all + first, total - first, by_name);
	}
	*paths = all;
	*count = total;
}

static bool identify(const char *path, BY_HANDLE_FILE_INFORMATION *identity)
{
	HANDLE file = path ? windows_open(path, 0, OPEN_EXISTING) : handle_of(STDIN_FILENO);
	bool known = GetFileType(file) == FILE_TYPE_DISK &&
		     GetFileInformationByHandle(file, identity);

	if (path)
		CloseHandle(file);
	return known;
}

static bool is_device(const char *path)
{
	char full[PATH_SIZE] = "";

	GetFullPathNameA(path, sizeof(full), full, NULL);
	return text_begins(full, DEVICE_PREFIX);
}

bool os_same_file(const char *path, const char *other)
{
	BY_HANDLE_FILE_INFORMATION a, b;

	/* Merely opening a named pipe would use up its one connection. */
	return !is_device(path) && !(other && is_device(other)) && identify(path, &a) &&
	       identify(other, &b) && a.dwVolumeSerialNumber == b.dwVolumeSerialNumber &&
	       a.nFileIndexHigh == b.nFileIndexHigh && a.nFileIndexLow == b.nFileIndexLow;
}

bool os_takes_draft(const char *path, FILE **file)
{
	HANDLE old;

	*file = NULL;
	if (is_device(path)) {
		*file = fopen(path, "w");
		return false;
	}
	/* A file that a spreadsheet has open cannot be replaced. Say so before the work is done. */
	old = windows_open(path, GENERIC_WRITE | DELETE, OPEN_EXISTING);
	return old == INVALID_HANDLE_VALUE ? errno == ENOENT : CloseHandle(old);
}

static bool delete_at_close(int fd, bool delete)
{
	FILE_DISPOSITION_INFO disposition = { delete };

	return SetFileInformationByHandle(handle_of(fd), FileDispositionInfo, &disposition,
					  sizeof(disposition));
}

void os_draft_begin(int fd, const char *path, const char *target)
{
	void *security = xcalloc(1, SECURITY_SIZE);
	DWORD size;

	if (GetFileSecurityA(target, DACL_SECURITY_INFORMATION, security, SECURITY_SIZE, &size))
		SetFileSecurityA(path, DACL_SECURITY_INFORMATION, security);
	free(security);
	delete_at_close(fd, true);
}

/* It is renamed while open, as a virus scanner takes hold of a file once it is closed. */
int os_draft_finish(FILE *file, const char *path, const char *target)
{
	WCHAR name[PATH_SIZE];
	union {
		FILE_RENAME_INFO info;
		char room[sizeof(FILE_RENAME_INFO) + sizeof(name)];
	} to = { .room = "" };

	(void)path;
	MultiByteToWideChar(CP_UTF8, 0, target, -1, name, PATH_SIZE);
	to.info.FileNameLength = GetFullPathNameW(name, PATH_SIZE, to.info.FileName, NULL) *
				 sizeof(WCHAR);
	to.info.ReplaceIfExists = TRUE;
	if (!delete_at_close(fileno(file), false) ||
	    !SetFileInformationByHandle(handle_of(fileno(file)), FileRenameInfo, &to, sizeof(to)))
		return windows_failure();
	return fclose(file);
}

/* Windows has no streams in memory, so the text passes through a temporary file. */
static char **memstream_text;
static size_t *memstream_size;

FILE *os_memstream_open(char **text, size_t *size)
{
	memstream_text = text;
	memstream_size = size;
	return scratch_file();
}

int os_memstream_close(FILE *file)
{
	off_t size;

	scratch_flush(file);
	size = lseek(fileno(file), 0, SEEK_END);
	*memstream_size = size;
	*memstream_text = xcalloc(size + 1, 1);
	return pread(fileno(file), *memstream_text, size, 0) == size ? fclose(file) : -1;
}

int os_pipe(int ends[2])
{
	return _pipe(ends, 64 << 10, O_BINARY | O_NOINHERIT);
}

bool os_wait_readable(int pipe, int ms)
{
	DWORD waiting;

	/* Peeking fails once the other end is closed. */
	while (PeekNamedPipe(handle_of(pipe), NULL, 0, NULL, &waiting, NULL) && !waiting) {
		if (ms <= 0)
			return false;
		Sleep(PEEK_MS);
		ms -= PEEK_MS;
	}
	return true;
}

/* No SO_REUSEADDR: here it would let this socket share the port with one that is listening. */
int os_listen(u16 *port)
{
	struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_port = htons(*port),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	int size = sizeof(address), listener;
	WSADATA winsock;

	WSAStartup(MAKEWORD(2, 2), &winsock);
	listener = WSASocketA(AF_INET, SOCK_STREAM, 0, NULL, 0,
			      WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
	if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) ||
	    listen(listener, SOMAXCONN) ||
	    getsockname(listener, (struct sockaddr *)&address, &size))
		return windows_failure();
	*port = ntohs(address.sin_port);
	return listener;
}

struct connection {
	int client;
	void (*answer)(int client, const void *data);
	const void *data;
};

static void answer_and_close(void *argument)
{
	struct connection *connection = argument;

	connection->answer(connection->client, connection->data);
	closesocket(connection->client);
	free(connection);
}

int os_serve(int listener, int seconds, void (*answer)(int client, const void *data),
	     const void *data)
{
	DWORD patience_ms = seconds * 1000;

	for (;;) {
		int client = accept(listener, NULL, NULL);
		struct connection *connection;

		if (client < 0 && GetLastError() == WSAECONNRESET)
			continue;
		if (client < 0)
			return windows_failure();
		setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, (char *)&patience_ms,
			   sizeof(patience_ms));
		connection = xcalloc(1, sizeof(*connection));
		*connection = (struct connection){ client, answer, data };
		if (_beginthread(answer_and_close, 0, connection) == (uintptr_t)-1)
			return -1;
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
	SHELLEXECUTEINFOA request = {
		.cbSize = sizeof(request),
		.fMask = SEE_MASK_FLAG_NO_UI | SEE_MASK_NOASYNC,
		.lpFile = link,
		.nShow = SW_SHOWNORMAL,
	};

	return ShellExecuteExA(&request) ? 0 : windows_failure();
}

/*
 * A program gets one string, and splits it itself. Within double quotes it takes everything as
 * text but a quote, which needs a backslash, as does each backslash just before one.
 */
static char *command_line(char *const *argv)
{
	size_t size = 1;
	char *line, *to;

	for (char *const *argument = argv; *argument; argument++)
		size += 2 * strlen(*argument) + sizeof("\"\"");
	line = xcalloc(size, 1);
	for (to = line; *argv; argv++) {
		*to++ = '"';
		for (const char *c = *argv; *c; c++) {
			char next = c[strspn(c, "\\")];

			if (next == '"' || !next)
				*to++ = '\\';
			*to++ = *c;
		}
		to = stpcpy(to, argv[1] ? "\" " : "\"");
	}
	return line;
}

/* Any other kind of program is run by cmd.exe, which would take our arguments for commands. */
static bool find_exe(const char *name, char path[PATH_SIZE])
{
	DWORD length = SearchPathA(NULL, name, ".exe", PATH_SIZE, path, NULL);

	errno = length ? WINDOWS_ERRNO(ERROR_BAD_EXE_FORMAT) : ENOENT;
	return length && length < PATH_SIZE && !stricmp(strrchr(path, '.') ?: "", ".exe");
}

/* A handle for a child to inherit as its descriptor @standard. Close it. */
static HANDLE lend(int fd, int standard)
{
	HANDLE self = GetCurrentProcess(), handle;

	if (fd == CHILD_NOTHING || !DuplicateHandle(self, handle_of(fd < 0 ? standard : fd), self,
						    &handle, 0, FALSE, DUPLICATE_SAME_ACCESS))
		handle = windows_open("NUL", GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING);
	SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
	return handle;
}

/* A pid is the handle of the process. */
pid_t child_start(char *const *argv, const struct child_files *files, bool sheltered)
{
	STARTUPINFOEXA start = { { .cb = sizeof(start), .dwFlags = STARTF_USESTDHANDLES }, NULL };
	DWORD flags = EXTENDED_STARTUPINFO_PRESENT | (sheltered ? CREATE_NEW_PROCESS_GROUP : 0);
	char program[PATH_SIZE], *line;
	PROCESS_INFORMATION child;
	HANDLE lent[3];
	SIZE_T size;
	pid_t pid;

	if (!find_exe(*argv, program))
		return -1;
	line = command_line(argv);
	lent[0] = lend(files->input, STDIN_FILENO);
	lent[1] = lend(files->output, STDOUT_FILENO);
	lent[2] = lend(files->error, STDERR_FILENO);
	start.StartupInfo.hStdInput = lent[0];
	start.StartupInfo.hStdOutput = lent[1];
	start.StartupInfo.hStdError = lent[2];

	/* These alone: adb's server outlives us, and would keep open any pipe that it inherited. */
	InitializeProcThreadAttributeList(NULL, 1, 0, &size);
	start.lpAttributeList = xcalloc(1, size);
	InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &size);
	UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, lent,
				  sizeof(lent), NULL, NULL);

	pid = CreateProcessA(program, line, NULL, NULL, TRUE, flags, NULL, NULL, &start.StartupInfo,
			     &child) ? (pid_t)child.hProcess : windows_failure();
	if (pid >= 0)
		CloseHandle(child.hThread);
	for (size_t i = 0; i < ARRAY_SIZE(lent); i++)
		CloseHandle(lent[i]);
	DeleteProcThreadAttributeList(start.lpAttributeList);
	free(start.lpAttributeList);
	free(line);
	return pid;
}

bool child_ended(pid_t pid)
{
	return WaitForSingleObject((HANDLE)pid, 0) != WAIT_TIMEOUT;
}

void child_stop(pid_t pid)
{
	TerminateProcess((HANDLE)pid, EXIT_FAILURE);
}

int child_wait(pid_t pid)
{
	int status;

	if (_cwait(&status, pid, _WAIT_CHILD) < 0)
		die("cannot wait for a process: %s", ERRNO_TEXT);
	return status;
}
