/* SPDX-License-Identifier: GPL-2.0 */
/* The page as one HTML file that needs nothing else */
#ifndef RENDER_REPORT_HTML_H
#define RENDER_REPORT_HTML_H

#include <stdio.h>

#include "analysis/digest.h"

/* The timeline must have been loaded for plots. */
void html_write(FILE *file, const struct summary *summary);
void html_write_digest(FILE *file, const struct digest *digest);

#endif /* RENDER_REPORT_HTML_H */
