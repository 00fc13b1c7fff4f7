/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Text that names somebody who is hidden becomes "[hidden N]". The same text gets the same
 * number, so that the two ends of a span still pair, and a counter is still known again.
 * Markers are told apart by their stems, which have no digits, so theirs get letters for N.
 */
#ifndef RENDER_REDACTION_ALIASES_H
#define RENDER_REDACTION_ALIASES_H

#include "render/redaction/kept.h"

/**
 * struct aliases - the names of one redaction
 * @whom: is kept
 * @hidden: those of the processes and threads that are not kept
 * @kept: and of those that are
 * @given: the latest texts to be given an alias, oldest first
 * @count: how many ever have
 * @stems: those of the markers that name somebody
 */
struct aliases {
	const struct kept *whom;
	struct known_text *hidden;
	struct known_text *kept;
	struct known_text *given;
	u64 count;
	struct known_text *stems;
};

void aliases_init(struct aliases *aliases, const struct kept *kept);
void aliases_free(struct aliases *aliases);

/* The N for any @bytes */
u32 alias_number(struct aliases *aliases, const void *bytes, size_t size);

/* For the name of a fence or of its timeline. Of a batch's fence, the numbers stay. */
void alias_fence(struct aliases *aliases, char to[ITEM_TEXT_LEN], const char *name);

/* Copies @length bytes of @text, or what fits, and then an alias for any more that it has. */
void alias_rest(struct aliases *aliases, char *to, size_t size, const char *text, size_t length);

/* For what the kept process @pid wrote at @ns: hides it from the first word that names another. */
void alias_others(struct aliases *aliases, char *to, size_t size, const char *text,
		  s32 pid, u64 ns);

/*
 * The same for markers, all of which must first be previewed. Those with one stem are hidden
 * from the same place, so that stems are equal afterwards exactly if they were before.
 */
void alias_preview_marker(struct aliases *aliases, const char *text, s32 pid, u64 ns);
void alias_marker(struct aliases *aliases, char to[ITEM_TEXT_LEN], const char *text,
		  s32 pid, u64 ns);

#endif /* RENDER_REDACTION_ALIASES_H */
