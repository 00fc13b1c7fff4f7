/* SPDX-License-Identifier: GPL-2.0 */
/* The report on several traces, for people and for scripts */
#ifndef RENDER_REPORT_DIGEST_PRINT_H
#define RENDER_REPORT_DIGEST_PRINT_H

#include "analysis/digest.h"
#include "render/report/page.h"

void digest_print(const struct page *page, const struct digest *digest);
void digest_write_json(FILE *file, const struct digest *digest);

#endif /* RENDER_REPORT_DIGEST_PRINT_H */
