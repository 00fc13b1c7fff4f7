/* SPDX-License-Identifier: GPL-2.0 */
/* The page as text for a terminal */
#ifndef RENDER_REPORT_PLAIN_H
#define RENDER_REPORT_PLAIN_H

#include "render/report/page.h"

struct page plain_page(FILE *file);

#endif /* RENDER_REPORT_PLAIN_H */
