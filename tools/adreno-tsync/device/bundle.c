// SPDX-License-Identifier: GPL-2.0
#include <tar.h>
#include <unistd.h>

#include "device/bundle.h"
#include "util/message.h"

#define FOLDER		"adreno-tsync-check"
#define BLOCK_SIZE	512

/* POSIX ustar. Numbers are octal text. */
struct tar_header {
	char name[100];
	char mode[8];
	char uid[8];
	char gid[8];
	char size[12];
	char mtime[12];
	char checksum[8];
	char type;
	char link[100];
	char magic[TMAGLEN];
	char version[TVERSLEN];
	char unused[247];
};

_Static_assert(sizeof(struct tar_header) == BLOCK_SIZE, "a tar header is one block");

static const char zeroes[2 * BLOCK_SIZE];

void bundle_open(struct bundle *bundle, const char *path)
{
	bundle->output = output_open(path);
	bundle->gzip = NULL;
}

static void put(struct bundle *bundle, const void *data, size_t size)
{
	/* Opened at the first write, or the command that check runs would inherit the dup(). */
	if (!bundle->gzip)
		bundle->gzip = gzdopen(dup(fileno(bundle->output->file)), "w");
	if (!bundle->gzip || gzfwrite(data, 1, size, bundle->gzip) != size)
		die("cannot write %s: %m", bundle->output->name);
}

static void put_header(struct bundle *bundle, const char *name, size_t size)
{
	struct tar_header header = {
		.mode = "0000644", .uid = "0", .gid = "0", .mtime = "0", .type = REGTYPE,
		.magic = TMAGIC,
	};
	unsigned int sum = 0;

	snprintf(header.name, sizeof(header.name), FOLDER "/%s", name);
	if (snprintf(header.size, sizeof(header.size), "%011zo", size) >= (int)sizeof(header.size))
		die("%s is too large for a bundle", name);
	memcpy(header.version, TVERSION, TVERSLEN);
	memset(header.checksum, ' ', sizeof(header.checksum));
	for (size_t i = 0; i < sizeof(header); i++)
		sum += ((const u8 *)&header)[i];
	snprintf(header.checksum, sizeof(header.checksum), "%06o", sum);
	put(bundle, &header, sizeof(header));
}

void bundle_add(struct bundle *bundle, const char *name, const void *data, size_t size)
{
	put_header(bundle, name, size);
	put(bundle, data, size);
	put(bundle, zeroes, -size % BLOCK_SIZE);
}

void bundle_add_file(struct bundle *bundle, const char *name, FILE *file)
{
	off_t size = ftello(file);
	char block[64 * BLOCK_SIZE];
	size_t got;

	if (size < 0 || fflush(file) || ferror(file))
		die("cannot write %s to a temporary file: %m; set TMPDIR", name);
	rewind(file);
	put_header(bundle, name, size);
	while ((got = fread(block, 1, sizeof(block), file)))
		put(bundle, block, got);
	if (ferror(file))
		die("cannot read %s back from a temporary file: %m", name);
	put(bundle, zeroes, -(size_t)size % BLOCK_SIZE);
}

void bundle_commit(struct bundle *bundle)
{
	put(bundle, zeroes, sizeof(zeroes));
	if (gzclose(bundle->gzip) != Z_OK)
		die("cannot write %s: %m", bundle->output->name);
	output_commit(bundle->output);
}
