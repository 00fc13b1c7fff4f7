/* SPDX-License-Identifier: GPL-2.0 */
/* A comparison, for people and for scripts. Documentation/compare.md lists the JSON's fields. */
#ifndef RENDER_REPORT_COMPARISON_PRINT_H
#define RENDER_REPORT_COMPARISON_PRINT_H

#include <stdio.h>

#include "analysis/compare/comparison.h"

void comparison_write_text(FILE *file, const struct comparison *comparison);
void comparison_write_json(FILE *file, const struct comparison *comparison);

#endif /* RENDER_REPORT_COMPARISON_PRINT_H */
