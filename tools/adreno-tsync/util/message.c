// SPDX-License-Identifier: GPL-2.0
/* Errors, warnings and the progress line, all on standard error */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "util/message.h"
#include "util/text.h"

#define WARNING_PREFIX		"warning: "
#define PROGRESS_DELAY_MS	1000
#define PROGRESS_TERMINAL_MS	200
#define PROGRESS_LOG_MS		10000

static u64 progress_due_ms;
static bool progress_showing;
static bool errors_only;

void messages_keep_to_errors(void)
{
	errors_only = true;
}

static void erase_progress(void)
{
	if (progress_showing)
		fputs("\r\033[K", stderr);
	progress_showing = false;
}

void progress(const char *what, u64 done, u64 total)
{
	int percent = total ? 100.0 * min_t(u64, done, total) / total : 0;
	struct timespec now;
	u64 now_ms;

	clock_gettime(CLOCK_MONOTONIC, &now);
	now_ms = now.tv_sec * 1000ULL + now.tv_nsec / NSEC_PER_MSEC;
	if (!progress_due_ms)
		progress_due_ms = now_ms +
				  (isatty(STDERR_FILENO) ? PROGRESS_DELAY_MS : PROGRESS_LOG_MS);
	if (now_ms < progress_due_ms || errors_only)
		return;

	erase_progress();
	progress_showing = isatty(STDERR_FILENO);
	progress_due_ms = now_ms + (progress_showing ? PROGRESS_TERMINAL_MS : PROGRESS_LOG_MS);
	fprintf(stderr, "adreno-tsync: %s: %d%%%s", what, percent, progress_showing ? "" : "\n");
	fflush(stderr);
}

void progress_end(void)
{
	erase_progress();
	fflush(stderr);
}

void vmessage(const char *prefix, const char *format, va_list arguments)
{
	char text[2048], safe[sizeof(text)];

	vsnprintf(text, sizeof(text), format, arguments);
	erase_progress();
	/* On Windows both streams are fully buffered, even for a terminal. */
	if (isatty(STDOUT_FILENO))
		fflush(stdout);
	fprintf(stderr, "adreno-tsync: %s%s\n", prefix, text_printable(safe, sizeof(safe), text));
	fflush(stderr);
}

void note(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (!errors_only)
		vmessage("", format, arguments);
	va_end(arguments);
}

void warning(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (!errors_only)
		vmessage(WARNING_PREFIX, format, arguments);
	va_end(arguments);
}

int failure(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vmessage("error: ", format, arguments);
	va_end(arguments);
	return -1;
}

void die(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vmessage("error: ", format, arguments);
	va_end(arguments);
	exit(EXIT_FAILURE);
}
