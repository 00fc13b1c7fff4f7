// SPDX-License-Identifier: GPL-2.0
#include "sources/lives.h"
#include "util/memory.h"
#include "util/order.h"
#include "util/spans.h"

/* A sighting that repeats one of this many before it only extends that one. */
#define RECENT 8

bool name_is_unspecialized(const char *name, size_t length)
{
	static const char *const names[] = {
		"zygote", "usap", "app_process", "<pre-initialize", "re-initialized>"
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (length >= strlen(names[i]) && !memcmp(name, names[i], strlen(names[i])))
			return true;
	return false;
}

static bool repeats(const struct sighting *old, enum sighting_kind kind, s32 value,
		    const char *name, size_t length)
{
	return old->kind == kind && old->value == value &&
	       (kind != SEEN_NAME || (!strncmp(old->name, name, length) && !old->name[length]));
}

static void append(struct history *history, struct sighting sighting)
{
	history->sightings = array_grow(history->sightings, history->sighting_count,
					sizeof(sighting));
	history->sightings[history->sighting_count++] = sighting;
}

bool history_add(struct history *history, u64 ns, enum sighting_kind kind, s32 value,
		 const char *name, size_t length)
{
	size_t count = history->sighting_count;

	for (size_t i = count; kind < SEEN_BIRTH && i && count - i < RECENT; i--) {
		struct sighting *old = &history->sightings[i - 1];

		/*
		 * What is said on either side of a birth or a death is said of two threads, and so
		 * is what is said on either side of another owner.
		 */
		if (old->kind >= SEEN_BIRTH && old->from_ns <= ns)
			break;
		if (kind != SEEN_NAME && old->kind == kind && old->value != value)
			break;
		if (repeats(old, kind, value, name, length)) {
			old->from_ns = min_t(u64, old->from_ns, ns);
			old->until_ns = max_t(u64, old->until_ns, ns);
			return false;
		}
	}
	append(history, (struct sighting){
		ns, ns, kind, value, length ? memcpy(xcalloc(length + 1, 1), name, length) : NULL
	});
	return true;
}

u64 history_last_seen(const struct history *history)
{
	size_t count = history->sighting_count;
	u64 ns = 0;

	for (size_t i = count; i && count - i < RECENT; i--)
		if (history->sightings[i - 1].kind != SEEN_DEATH)
			ns = max_t(u64, ns, history->sightings[i - 1].until_ns);
	return ns;
}

/* A birth or a death comes before anything else at that moment, as it begins a stretch. */
static int by_end(const void *first, const void *second)
{
	const struct sighting *a = first, *b = second;

	return ORDER(a->until_ns, b->until_ns) ?:
	       ORDER(b->kind >= SEEN_BIRTH, a->kind >= SEEN_BIRTH) ?:
	       ORDER(a->from_ns, b->from_ns);
}

/*
 * The sightings between one birth or death and the next. Each belongs to the stretch in which
 * it ends.
 */
struct stretch {
	const struct sighting *first;
	const struct sighting *end;
	u64 from_ns;
	const struct sighting *birth;
};

static struct life *add_life(struct history *history, u64 from_ns, s32 pid, const char *name)
{
	history->lives = array_grow(history->lives, history->life_count, sizeof(*history->lives));
	history->lives[history->life_count] = (struct life){ from_ns, name ?: "", pid, 0 };
	return &history->lives[history->life_count++];
}

/* The name that it had when @owner was last seen, or else the last before that; or NULL */
static const struct sighting *name_with(const struct stretch *stretch, const struct sighting *owner)
{
	for (const struct sighting *at = owner; at < stretch->end && at - owner < RECENT; at++)
		if (at->kind == SEEN_NAME && at->from_ns <= owner->until_ns)
			return at;
	for (const struct sighting *at = owner; at > stretch->first && owner - at < RECENT; at--)
		if (at[-1].kind == SEEN_NAME)
			return at - 1;
	return NULL;
}

/* Ends the life of @old, and returns when that of @new begins. Their names can narrow the doubt. */
static u64 change_hands(struct history *history, const struct stretch *stretch,
			const struct sighting *old, const struct sighting *new)
{
	const struct sighting *old_name = name_with(stretch, old),
			      *new_name = name_with(stretch, new);
	bool renamed = old_name && new_name && strcmp(old_name->name, new_name->name);
	u64 end_ns = old->until_ns, start_ns = new->from_ns;

	if (renamed) {
		end_ns = clamp_t(u64, old_name->until_ns, end_ns,
				 max_t(u64, end_ns, new->until_ns - 1));
		start_ns = min_t(u64, start_ns, new_name->from_ns);
	}
	history->lives[history->life_count - 1].name = old_name ? old_name->name : "";
	if (start_ns > end_ns + 1)
		add_life(history, end_ns + 1, 0, NULL);
	return max_t(u64, start_ns, end_ns + 1);
}

static void cut_stretch(struct history *history, const struct stretch *stretch)
{
	const struct sighting *owner = NULL, *name = NULL, *at;
	enum sighting_kind evidence = SEEN_CLAIM;
	u64 earliest_ns = TSYNC_NEVER;

	for (at = stretch->first; at < stretch->end; at++)
		if (at->kind == SEEN_OWNER)
			evidence = SEEN_OWNER;
	for (at = stretch->first; at < stretch->end; at++)
		if (at->kind == evidence)
			earliest_ns = min_t(u64, earliest_ns, at->from_ns);

	add_life(history, stretch->from_ns, 0, NULL)->sibling = stretch->birth ?
		stretch->birth->value : 0;
	for (at = stretch->first; at < stretch->end; at++) {
		if (at->kind == SEEN_NAME)
			name = at;
		if (at->kind != evidence)
			continue;
		if (owner && owner->value != at->value) {
			add_life(history, change_hands(history, stretch, owner, at), 0, NULL);
			/* A name that the old owner had is not the new one's. */
			name = name && name->until_ns > owner->until_ns &&
			       name != name_with(stretch, owner) ? name : NULL;
		} else if (!owner && at->from_ns > max_t(u64, earliest_ns, stretch->from_ns)) {
			add_life(history, at->from_ns, 0, NULL);
		}
		history->lives[history->life_count - 1].pid = at->value;
		owner = at;
	}
	history->lives[history->life_count - 1].name = name ? name->name : "";
}

static void forget_before(struct history *history, const struct sighting *last, u64 ns)
{
	for (struct sighting *at = history->sightings; at < last; at++)
		if (at->until_ns < ns && repeats(at, last->kind, last->value, last->name ?: "",
						 strlen(last->name ?: "")))
			at->kind = SEEN_NOTHING;
}

void history_doubt_last_word(struct history *history)
{
	const struct sighting *last[SEEN_OWNER + 1] = {};
	u64 boundary_ns = 0, since_ns[SEEN_OWNER + 1] = {};

	SORT(history->sightings, history->sighting_count, by_end);
	for (size_t i = 0; i < history->sighting_count; i++) {
		const struct sighting *at = &history->sightings[i];

		if (at->kind >= SEEN_BIRTH) {
			boundary_ns = at->from_ns;
		} else if (at->kind <= SEEN_OWNER) {
			last[at->kind] = at;
			since_ns[at->kind] = boundary_ns;
		}
	}
	for (int kind = SEEN_NAME; kind <= SEEN_OWNER; kind++)
		if (last[kind])
			forget_before(history, last[kind], since_ns[kind]);
}

size_t history_find_renames(struct history *history, struct rename renames[MAX_RENAMES])
{
	const struct sighting *old = NULL;
	size_t count = 0;

	SORT(history->sightings, history->sighting_count, by_end);
	for (size_t i = 0; i < history->sighting_count && count < MAX_RENAMES; i++) {
		const struct sighting *at = &history->sightings[i];

		if (at->kind >= SEEN_BIRTH)
			old = NULL;
		if (at->kind != SEEN_NAME)
			continue;
		if (old && old->until_ns < at->until_ns && strcmp(old->name, at->name) &&
		    !name_is_unspecialized(old->name, strlen(old->name)))
			renames[count++] = (struct rename){
				{ old->until_ns, max_t(u64, at->from_ns, old->until_ns + 1) },
				old->name
			};
		old = at;
	}
	return count;
}

void history_cut(struct history *history, u64 ns)
{
	for (size_t i = 0, count = history->sighting_count; i < count; i++) {
		struct sighting before = history->sightings[i];

		if ((before.kind != SEEN_OWNER && before.kind != SEEN_CLAIM) ||
		    before.from_ns >= ns || before.until_ns < ns)
			continue;
		before.until_ns = ns - 1;
		history->sightings[i].from_ns = ns;
		append(history, before);
	}
	append(history, (struct sighting){ ns, ns, SEEN_DEATH, 0, NULL });
}

void history_settle(struct history *history)
{
	static const struct sighting none[1];
	struct stretch stretch = { .first = history->sightings ?: none };
	const struct sighting *end = stretch.first + history->sighting_count;

	SORT(history->sightings, history->sighting_count, by_end);
	for (stretch.end = stretch.first; stretch.end < end; stretch.end++) {
		const struct sighting *at = stretch.end;

		if (at->kind < SEEN_BIRTH)
			continue;
		cut_stretch(history, &stretch);
		stretch = (struct stretch){ at + 1, at, at->from_ns,
					    at->kind == SEEN_BIRTH ? at : NULL };
	}
	cut_stretch(history, &stretch);
}

struct life *history_life_at(const struct history *history, u64 ns)
{
	size_t after = FIRST_FROM(history->lives, history->life_count, ns + 1);

	return &history->lives[after - !!after];
}

void history_free(struct history *history)
{
	for (size_t i = 0; i < history->sighting_count; i++)
		free(history->sightings[i].name);
	free(history->sightings);
	free(history->lives);
}
