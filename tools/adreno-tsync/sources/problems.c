// SPDX-License-Identifier: GPL-2.0
/* Tells the user what is wrong with an input, and where in it. */
#include "sources/reader.h"

static void describe_place(const struct input *input, char *to, size_t size)
{
	const struct source *source = input->source;

	if (input->line)
		snprintf(to, size, ", line %llu", input->line);
	else if (source && source->offset)
		snprintf(to, size, ", byte %llu%s", source->offset,
			 source->below ? " once decompressed" : "");
	else
		*to = '\0';
}

void input_fail(struct input *input, const char *format, ...)
{
	char place[64], problem[1024];
	va_list arguments;

	if (input->failed)
		return;
	input->failed = true;
	va_start(arguments, format);
	vsnprintf(problem, sizeof(problem), format, arguments);
	va_end(arguments);
	describe_place(input, place, sizeof(place));
	/* Damage to the compression garbles what is read shortly before it is detected. */
	failure("%s%s: %s", input->info.name, place,
		input->source && input->source->error ? input->source->error : problem);
}

void input_cut_short(struct input *input, const char *how)
{
	char place[64];

	if (input->failed || input->source->error || input->info.cut_short)
		return;
	input->info.cut_short = true;
	describe_place(input, place, sizeof(place));
	warning("%s%s: the file is cut short (%s); using what is whole", input->info.name, place,
		how);
}

void input_warn_of_hole(struct input *input, enum hole_cause cause)
{
	const struct hole_meaning *meaning = hole_meaning(cause);

	if (input->failed || input->causes & 1U << cause)
		return;
	input->causes |= 1U << cause;
	warning("%s: %s. %s", input->info.name, meaning->what, meaning->cure);
}
