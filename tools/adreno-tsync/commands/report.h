/* SPDX-License-Identifier: GPL-2.0 */
/* The report command with no options, for other commands */
#ifndef COMMANDS_REPORT_H
#define COMMANDS_REPORT_H

#include "sources/input.h"

/* @input must have been opened with its scheduling events. Exits if it has no answer. */
void report_input(struct input *input, FILE *file);

#endif /* COMMANDS_REPORT_H */
