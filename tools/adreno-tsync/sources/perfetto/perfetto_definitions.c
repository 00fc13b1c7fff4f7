// SPDX-License-Identifier: GPL-2.0
/* Remembers what a Perfetto trace says once and then refers to by number. */
#include "sources/perfetto/perfetto_reader.h"

struct definition *perfetto_find(struct perfetto_reader *reader, enum definition_kind kind,
				 u32 sequence, u64 id)
{
	struct definition *definition;
	typeof(definition->key) key = { id, sequence, kind };

	HASH_FIND(hh, reader->definitions, &key, sizeof(key), definition);
	return definition;
}

struct definition *perfetto_define(struct perfetto_reader *reader, enum definition_kind kind,
				   u32 sequence, u64 id)
{
	struct definition *definition = perfetto_find(reader, kind, sequence, id);

	if (definition)
		return definition;
	if (HASH_COUNT(reader->definitions) >= MAX_DEFINITIONS) {
		input_fail(reader->input, "it defines over %d sequences, clocks, events and names",
			   MAX_DEFINITIONS);
		reader->damaged = true;
	}
	definition = xcalloc(1, sizeof(*definition));
	definition->key = (typeof(definition->key)){ id, sequence, kind };
	HASH_ADD(hh, reader->definitions, key, sizeof(definition->key), definition);
	return definition;
}

void perfetto_free_definitions(struct perfetto_reader *reader)
{
	struct definition *definition, *next;

	HASH_ITER(hh, reader->definitions, definition, next) {
		HASH_DEL(reader->definitions, definition);
		free(definition->binding);
		free(definition->offsets.points);
		free(definition);
	}
}
