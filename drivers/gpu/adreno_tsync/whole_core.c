// SPDX-License-Identifier: GPL-2.0
/*
 * The module builds the core as one unit, so that the compiler can inline the many small
 * calls that each batch makes from one file to another. No two files may share a static name.
 */
#include "core/bound.c"
#include "core/bound_cache.c"
#include "core/clock.c"
#include "core/core.c"
#include "core/envelope.c"
#include "core/fault.c"
#include "core/fit.c"
#include "core/holdup.c"
#include "core/hole.c"
#include "core/nominal.c"
#include "core/place.c"
#include "core/rate.c"
#include "core/stake.c"
#include "core/tracker.c"
#include "core/verdict.c"
