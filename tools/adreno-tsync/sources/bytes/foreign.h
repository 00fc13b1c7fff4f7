/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SOURCES_BYTES_FOREIGN_H
#define SOURCES_BYTES_FOREIGN_H

#include <kernel_shim.h>

/* Whether these first bytes of a file have too many control characters to be text */
bool foreign_is_binary(const u8 *start, size_t size);

/* What to tell the user of a file that no reader can use. With @utf16, @start is decoded. */
const char *foreign_describe(const u8 *start, size_t size, bool utf16);

bool foreign_is_json(const u8 *start, size_t size);

#endif /* SOURCES_BYTES_FOREIGN_H */
