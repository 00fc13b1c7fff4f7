/* SPDX-License-Identifier: GPL-2.0 */
/* Writes JSON as it goes. Each @key is NULL inside an array, and for the outermost object. */
#ifndef RENDER_JSON_H
#define RENDER_JSON_H

#include <kernel_shim.h>
#include <stdio.h>

#include "util/order.h"

/**
 * struct json - a document being written; set the first two and zero the rest
 * @file: where
 * @one_line: write no line ends but the last, for a stream of documents
 * @depth: how many objects and arrays are open
 * @needs_comma: the innermost already has a member
 */
struct json {
	FILE *file;
	bool one_line;
	int depth;
	bool needs_comma;
};

/* @bracket is one of {, }, [ and ]. */
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);

void json_null(struct json *json, const char *key);
void json_bool(struct json *json, const char *key, bool value);
void json_count(struct json *json, const char *key, u64 value);
/* null unless @known */
void json_integer(struct json *json, const char *key, s64 value, bool known);
/* null for NAN or an infinity */
void json_real(struct json *json, const char *key, double value);
/* @text may hold any bytes: see text_printable(). NULL and "" give null. */
void json_text(struct json *json, const char *key, const char *text);
void json_texts(struct json *json, const char *key, char *const *texts, size_t count);
/* null if it is of no figures */
void json_spread(struct json *json, const char *key, const struct spread *spread);

#endif /* RENDER_JSON_H */
