/* SPDX-License-Identifier: GPL-2.0 */
/* A comparison for people: in a terminal, or briefly for a pull request */
#ifndef RENDER_REPORT_COMPARISON_PRINT_H
#define RENDER_REPORT_COMPARISON_PRINT_H

#include <stdio.h>

#include "analysis/compare/comparison.h"

void comparison_write_text(FILE *file, const struct comparison *comparison);
void comparison_write_markdown(FILE *file, const struct comparison *comparison);

#endif /* RENDER_REPORT_COMPARISON_PRINT_H */
