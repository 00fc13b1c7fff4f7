/* SPDX-License-Identifier: GPL-2.0 */
/* A summary for scripts. Documentation/report.md lists the fields: add, but never change them. */
#ifndef RENDER_REPORT_SUMMARY_JSON_H
#define RENDER_REPORT_SUMMARY_JSON_H

#include "analysis/summary.h"
#include "render/json.h"

void summary_json_write(FILE *file, const struct summary *summary);

/* These add members to an open object. */
void summary_json_source(struct json *json, const struct summary *summary);
void summary_json_context_name(struct json *json, const struct context_summary *context);

#endif /* RENDER_REPORT_SUMMARY_JSON_H */
