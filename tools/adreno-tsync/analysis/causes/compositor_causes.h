/* SPDX-License-Identifier: GPL-2.0 */
/* Why a frame that the app had handed over in time was not shown */
#ifndef ANALYSIS_CAUSES_COMPOSITOR_CAUSES_H
#define ANALYSIS_CAUSES_COMPOSITOR_CAUSES_H

#include "analysis/causes/blame.h"
#include "analysis/causes/frame_path.h"

/*
 * Blames the refreshes that frame @i missed once it was ready, which only a record of the
 * display can show. Returns their length.
 */
double compositor_causes_blame(struct blame *blame, const struct inquiry *inquiry, size_t i);

#endif /* ANALYSIS_CAUSES_COMPOSITOR_CAUSES_H */
