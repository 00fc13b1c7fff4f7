/* SPDX-License-Identifier: GPL-2.0 */
/* Apps, their limits and their phases, for the JSON of a report */
#ifndef RENDER_REPORT_LIMITS_JSON_H
#define RENDER_REPORT_LIMITS_JSON_H

#include "analysis/summary.h"
#include "render/json.h"

/* Adds to an open object which app it is of. */
void limits_json_name(struct json *json, const struct app *app);

/* Adds to an open object what a context repeats of its @app. */
void limits_json_of_context(struct json *json, const struct app *app);

/* Adds the member "apps" to an open object. */
void limits_json_apps(struct json *json, const struct summary *summary);

#endif /* RENDER_REPORT_LIMITS_JSON_H */
