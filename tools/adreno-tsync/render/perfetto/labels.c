// SPDX-License-Identifier: GPL-2.0
#include "render/perfetto/labels.h"
#include "render/redaction/kept.h"
#include "util/arguments.h"
#include "util/memory.h"
#include "util/text.h"

void labels_add(struct labels *labels, bool of_context, const char *text)
{
	const char *option = of_context ? "--name-context" : "--name-process";
	const char *equals = strchr(text, '='), *colon = equals ? strchr(equals, ':') : NULL;
	struct label *label;

	if (!equals || equals == text || !(colon ?: equals)[1])
		usage_error("%s takes %s=[CATEGORY:]NAME, not '%s'", option,
			    of_context ? "ID" : "PROCESS", text);
	if (equals - text >= LABEL_LEN || strlen(equals) > LABEL_LEN)
		usage_error("%s takes at most %d bytes on each side of '='", option, LABEL_LEN - 1);

	labels->list = array_grow(labels->list, labels->count, sizeof(*labels->list));
	label = &labels->list[labels->count++];
	*label = (struct label){ .of_context = of_context };
	text_copy(label->subject, LABEL_LEN, text, equals - text);
	if (colon)
		text_copy(label->category, LABEL_LEN, equals + 1, colon - equals - 1);
	text_printable(label->name, LABEL_LEN, (colon ?: equals) + 1);
	if (of_context)
		label->ctx = command_integer(option, label->subject, 0, U32_MAX);
}

const struct label *labels_find(struct labels *labels, const struct input *input, s32 pid, u32 ctx)
{
	struct label *found = NULL;

	for (size_t i = 0; i < labels->count; i++) {
		struct label *label = &labels->list[i];

		if (label->of_context ?
			    label->ctx != ctx :
			    !word_names(label->subject, pid, input_process_name(input, pid)))
			continue;
		label->used = true;
		if (!found || label->of_context >= found->of_context)
			found = label;
	}
	return found;
}

void labels_warn_unused(const struct labels *labels)
{
	for (size_t i = 0; i < labels->count; i++)
		if (!labels->list[i].used)
			warning("no batch is of %s '%s', so its name was not used",
				labels->list[i].of_context ? "context" : "process",
				labels->list[i].subject);
}
