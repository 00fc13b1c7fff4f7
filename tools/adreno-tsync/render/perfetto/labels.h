/* SPDX-License-Identifier: GPL-2.0 */
/* The user's own names and categories for contexts and processes */
#ifndef RENDER_PERFETTO_LABELS_H
#define RENDER_PERFETTO_LABELS_H

#include "sources/input.h"

#define LABEL_LEN 128

/**
 * struct label - one --name-context or --name-process
 * @subject: the context's id, or the process's id or name
 * @category: "" if none was given
 * @name: for its tracks and slices
 * @ctx: @subject as a number, for a context
 * @of_context: which of the two options it was
 * @used: some batch matched it
 */
struct label {
	char subject[LABEL_LEN];
	char category[LABEL_LEN];
	char name[LABEL_LEN];
	u32 ctx;
	bool of_context;
	bool used;
};

struct labels {
	struct label *list;
	size_t count;
};

/* Takes "SUBJECT=[CATEGORY:]NAME", or exits with a usage error. */
void labels_add(struct labels *labels, bool of_context, const char *text);

/* A context's label comes before its process's. NULL if neither has one. */
const struct label *labels_find(struct labels *labels, const struct input *input, s32 pid, u32 ctx);
void labels_warn_unused(const struct labels *labels);

#endif /* RENDER_PERFETTO_LABELS_H */
