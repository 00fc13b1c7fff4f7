/* SPDX-License-Identifier: GPL-2.0 */
/* A comparison for scripts. Later releases only add keys. */
#ifndef RENDER_REPORT_COMPARISON_JSON_H
#define RENDER_REPORT_COMPARISON_JSON_H

#include <stdio.h>

#include "analysis/compare/comparison.h"

void comparison_write_json(FILE *file, const struct comparison *comparison);

#endif /* RENDER_REPORT_COMPARISON_JSON_H */
