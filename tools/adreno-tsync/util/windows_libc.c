// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdbool.h>
#include <windows.h>
#include <ntsecapi.h>

#include "util/windows_libc.h"

#define TEMPLATE_LETTERS 6

int windows_failure(void)
{
	DWORD code = GetLastError();

	/* Callers tell these apart from the rest. */
	if (code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND)
		errno = ENOENT;
	else if (code == ERROR_FILE_EXISTS || code == ERROR_ALREADY_EXISTS)
		errno = EEXIST;
	else
		errno = code == WSAEADDRINUSE ? EADDRINUSE : WINDOWS_ERRNO(code);
	return -1;
}

#undef strerror
char *windows_strerror(int error)
{
	static char text[512];
	DWORD code = error == EADDRINUSE ? WSAEADDRINUSE : error - WINDOWS_ERRNO(0), length;

	if (error < WINDOWS_ERRNO(0) && error != EADDRINUSE)
		return strerror(error);
	/* The last flag keeps it on one line. A message of ours may go on after it. */
	length = FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
				FORMAT_MESSAGE_MAX_WIDTH_MASK, NULL, code, 0, text, sizeof(text),
				NULL);
	while (length && strchr(". ", text[length - 1]))
		text[--length] = '\0';
	if (!length)
		snprintf(text, sizeof(text), "Windows error %lu", code);
	return text;
}

void *windows_open(const char *path, unsigned int access, unsigned int creation)
{
	DWORD shared = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
	HANDLE file = CreateFileA(path, access, shared, NULL, creation, 0, NULL);
	DWORD attributes;

	if (file != INVALID_HANDLE_VALUE)
		return file;
	windows_failure();
	/* Of a folder, Windows says only that access is denied. */
	attributes = GetFileAttributesA(path);
	if (attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY)
		errno = EISDIR;
	return file;
}

static int open_descriptor(const char *path, DWORD access, DWORD creation, int flags)
{
	HANDLE file = windows_open(path, access, creation);

	return file == INVALID_HANDLE_VALUE ? -1 : _open_osfhandle((intptr_t)file, flags);
}

int open(const char *path, int flags)
{
	return open_descriptor(path, GENERIC_READ, OPEN_EXISTING, flags);
}

/* The C library's also takes NUL for a terminal. */
int isatty(int fd)
{
	DWORD mode;

	return GetConsoleMode((HANDLE)_get_osfhandle(fd), &mode);
}

void *memmem(const void *text, size_t size, const void *wanted, size_t wanted_size)
{
	for (const char *at = text; size >= wanted_size; at++, size--)
		if (!wanted_size ||
		    (*at == *(const char *)wanted && !memcmp(at, wanted, wanted_size)))
			return (void *)at;
	return NULL;
}

char *stpcpy(char *to, const char *from)
{
	size_t length = strlen(from);

	return (char *)memcpy(to, from, length + 1) + length;
}

char *strsep(char **rest, const char *separators)
{
	char *word = *rest;

	*rest = word ? strpbrk(word, separators) : NULL;
	if (*rest)
		*(*rest)++ = '\0';
	return word;
}

/* Threads may share @fd, as long as none of them relies on its position. */
ssize_t pread(int fd, void *to, size_t size, off_t offset)
{
	OVERLAPPED place = { .Offset = offset, .OffsetHigh = offset >> 32 };
	off_t position = lseek(fd, 0, SEEK_CUR);
	DWORD got = 0;

	if (!ReadFile((HANDLE)_get_osfhandle(fd), to, min(size, INT_MAX), &got, &place) &&
	    GetLastError() != ERROR_HANDLE_EOF)
		return windows_failure();
	/* Even a read at an offset moves it. */
	lseek(fd, position, SEEK_SET);
	return got;
}

/* File names ignore case here, so only one case is drawn from. */
static char *fill_template(char *template)
{
	static const char letters[] = "abcdefghijklmnopqrstuvwxyz0123456789";
	char *end = template + strlen(template) - TEMPLATE_LETTERS;

	RtlGenRandom(end, TEMPLATE_LETTERS);
	for (int i = 0; i < TEMPLATE_LETTERS; i++)
		end[i] = letters[(unsigned char)end[i] % strlen(letters)];
	return template;
}

int mkostemp(char *template, int flags)
{
	int fd;

	do
		fd = open_descriptor(fill_template(template), GENERIC_READ | GENERIC_WRITE | DELETE,
				     CREATE_NEW, flags);
	while (fd < 0 && errno == EEXIST);
	return fd;
}

char *mkdtemp(char *template)
{
	while (mkdir(fill_template(template)))
		if (errno != EEXIST)
			return NULL;
	return template;
}

char *realpath(const char *path, char *resolved)
{
	HANDLE file = windows_open(path, 0, OPEN_EXISTING);
	char final[PATH_SIZE];
	DWORD length = GetFinalPathNameByHandleA(file, final, sizeof(final), 0);

	CloseHandle(file);
	return length && length < sizeof(final) ? strdup(final) : resolved;
}
