# SPDX-License-Identifier: GPL-2.0
"""Each term of the bound is needed: take it out, and some scene shows a violation.

The scenes are those in which test_properties.py finds none.
"""

import os
import shutil

import pytest

from .worlds import CORE, HEALTHY, MISHAPS, RARE, build, visit

MODULE, TOOL, CORNERS = dict(traced=False), dict(traced=True), dict(corners=True)
# The file, the text, what replaces it, and where that must show
TERMS = {
    "sync floor": ("sample.h", "(15 * NSEC_PER_USEC)", "(10 * NSEC_PER_USEC)", CORNERS),
    "submitted floor": ("sample.h", "(34 * NSEC_PER_USEC)", "(30 * NSEC_PER_USEC)",
                        HEALTHY | MODULE),
    "cold stamps": ("bound.c", "survey->warm >= TSYNC_NEIGHBOURS", "true", HEALTHY | MODULE),
    "cold run": ("sample.h", "SAMPLES\t\t4", "SAMPLES\t\t3", CORNERS),
    "scatter": ("bound.c", "width = scatter.most - scatter.least;", "width = 0;", RARE["slewed"]),
    "KGSL's own stamp": ("core.c", "event->sample.kgsl_ns", "0", HEALTHY | TOOL),
    "refuted drift": ("holdup.c", "refutes_drift(holdup, now)", "false", RARE["held up"]),
    "skew": ("bound.c", "TSYNC_SKEW_NS + ", "", HEALTHY | MODULE),
    "rounded stamps": ("bound.c", " + evidence->stamp_error_ns", "", HEALTHY | TOOL),
    "drift down": ("bound.c", "believed -= max_t(s64, survey->fall, sag);", "", HEALTHY | MODULE),
    "drift from the prompt stamp": ("bound.c", "sag = prompt_fall(survey)", "sag = 0", CORNERS),
    "false lower stake": ("bound.c", "nearest > survey->latest + margin", "false", CORNERS),
    "step behind a tight stake": ("bound.c", "assumed_floor(survey) + survey->fall);\n\n", "0);\n",
                                  MISHAPS | MODULE),
    "drift up": ("bound.c", "stamp.late + tsync_epoch_rise(epoch, stamp.distance)", "stamp.late",
                 HEALTHY | TOOL),
    "drift from a lower stake": ("bound.c", "lower.late - tsync_epoch_fall(epoch, lower.distance)",
                                 "lower.late", HEALTHY | MODULE),
    "doubtful slope": ("bound.c", "max_t(s64, survey->fall, sag)", "survey->fall", HEALTHY | TOOL),
    "crystal": ("rate.h", "250000", "150000", HEALTHY | MODULE),
    "measured rate": ("rate.c", "2 * (TSYNC_COLD_NS + rate->stamp_error_ns)", "0",
                      HEALTHY | MODULE),
    "slew": ("core.h", "525000", "400000", HEALTHY | TOOL),
    "step back": ("bound.c", "max_t(s64, survey->latest, survey->highest)", "survey->latest",
                  MISHAPS | MODULE),
    "step forward": ("bound.c", "min_t(s64, survey->left.earliest, survey->right.earliest)",
                     "survey->left.earliest", MISHAPS | MODULE),
    "suspected step": ("place.c", "widen(moment, low_ns,", "if (false) widen(moment, low_ns,",
                       MISHAPS | MODULE),
    "late suspect": ("place.c", "step_ns - TSYNC_COLD_NS : 0", "step_ns : 0", MISHAPS | MODULE),
    "tick": ("bound.c", " + tsync_epoch_tick_ns(evidence->epoch)", "", HEALTHY | MODULE),
    "guard": ("bound.h", "(u32)TSYNC_COLD_NS", "0", CORNERS),
    "floor under the fit": ("bound.c", "bound->best - assumed_floor(survey)", "local", CORNERS),
    "line under all stamps": ("bound.c", "i < side->count", "i < !!side->count", HEALTHY | TOOL),
    "wander": ("rate.h", "PER_S\t20", "PER_S\t15", CORNERS),
    "shared bound down": ("bound_cache.c", "shared->bound.low -= fall;", "", CORNERS),
    "shared bound up": ("bound_cache.c", "shared->bound.high += rise;", "", CORNERS),
    "unusual lag": ("place.c", "!followed(at, record) &&", "false &&", MISHAPS | MODULE),
    "other frequency": ("clock.c", "clock->epoch->rate_doubted = !clock->rate_confirmed",
                        "clock->epoch->rate_doubted = false", MISHAPS | MODULE),
}


def one_by_one(worlds):
    """So that the search can end at the first violation"""
    if "seed" not in worlds:
        return [worlds]
    return [worlds | dict(seed=worlds["seed"] + n, worlds=1) for n in range(worlds["worlds"])]


def fails(tmp_path, file, text, instead, worlds):
    """On a healthy device, a batch in a blind zone counts too: these worlds have none."""
    core = shutil.copytree(CORE, tmp_path / "core", copy_function=os.symlink)
    source = (core / file).read_text()
    assert source.count(text) == 1
    (core / file).unlink()
    (core / file).write_text(source.replace(text, instead))
    program = build(tmp_path / "property", "-O1", core=core)
    return any(row.violations or "healthy" in worlds and row.blind
               for world in one_by_one(worlds) for row in visit(program, **world))


@pytest.mark.parametrize("name", TERMS)
def test_bound_fails_without(tmp_path, name):
    assert fails(tmp_path, *TERMS[name])


def test_bound_on_a_raw_clock_holds_with_a_worse_estimate(tmp_path):
    assert not fails(tmp_path, "rate.c", "STRAIGHTNESS\t\t5", "STRAIGHTNESS\t\t0", HEALTHY | MODULE)
