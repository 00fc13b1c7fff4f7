// SPDX-License-Identifier: GPL-2.0
/* Copies a Perfetto input for a writer that adds packets to it. */
#include "sources/reader.h"

const struct perfetto_facts *input_perfetto(const struct input *input)
{
	return input->info.format == INPUT_PERFETTO && !input->perfetto.redrawn ?
	       &input->perfetto : NULL;
}

static void copy_range(struct input *input, FILE *file, u64 from, u64 to)
{
	u64 budget = UINT64_MAX;
	struct source *source = source_unwrap(source_file(input->fd, &budget));

	while (from < to && source->offset < to) {
		u64 limit = source->offset < from ? from : to;
		size_t size = min_t(u64, source_peek(source, 1), limit - source->offset);

		if (!size)
			die("%s changed while it was being read", input->info.name);
		if (source->offset >= from)
			fwrite(source->data, 1, size, file);
		source_skip(source, size);
		progress("copying", source->offset, to);
	}
	progress_end();
	source_close(source);
}

void input_copy(struct input *input, FILE *file, u64 from, u64 to)
{
	const struct perfetto_facts *facts = &input->perfetto;

	copy_range(input, file, from, min_t(u64, to, facts->ours_from));
	copy_range(input, file, max_t(u64, from, facts->ours_to), to);
}
