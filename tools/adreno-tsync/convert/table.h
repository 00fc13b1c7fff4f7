/* SPDX-License-Identifier: GPL-2.0 */
/* Every batch of an input, in the clock that it was recorded in */
#ifndef TOOL_TABLE_H
#define TOOL_TABLE_H

#include "input/input.h"

void write_csv(struct input *input, FILE *file, struct input_totals *totals);
void write_json(struct input *input, FILE *file, struct input_totals *totals);

#endif /* TOOL_TABLE_H */
