# SPDX-License-Identifier: GPL-2.0
"""make bench ONLY=limits: how well `report` names an app's limit, its headroom and its phases.

The loads run at 30 to 1,500 fps with one to three frames in flight, one or two threads and
contexts, and bystanders; 300 are games on a phone. The truth is what each frame cost in the model.
A load is scored only if its CPU and GPU times are 15% apart, and the slower is 8% from the budget.
It has the evidence if scheduling, queued events, frame ends and any display were recorded.

A change of phase must be found within a second, and a loop's rate to 2%. Unplanted cuts are mostly
of bound apps whose slowly swinging load moves them from one whole number of refreshes to the next.
"""

import os
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from bench.table import Figure
from tool.build import build_tool

from . import phone_load, phone_truth
from .figures import FIRST, share
from .load import CHANGING, STEADY, STORIES, draw
from .load_score import Score, rate, rate_phone
from .load_truth import rank, simulate

SEEDS = range(FIRST, FIRST + 75 * len(STORIES))
PHONE_SEEDS = range(FIRST, FIRST + 75 * len(phone_load.STORIES))


def _total(scores: list[Score]) -> Counter[str]:
    return sum((one.counts for one in scores), Counter())


def _right(name: str, counts: Counter[str], check: str,
           at_least: float | None = None) -> list[Figure]:
    return share(name, counts, f"{check} right", check, at_least)


def _wrong(name: str, counts: Counter[str], check: str) -> Figure:
    return Figure(name, counts[check] - counts[f"{check} right"], f"of {counts[check]} scenes",
                  at_most=0)


def _errors(scores: list[Score], key: str, at_most: float | None = None) -> list[Figure]:
    errors = [100 * one.errors[key] for one in scores if key in one.errors]
    if not errors:
        return []
    name, note = key.removesuffix("_ns"), f"of the budget, in {len(errors)} scenes"
    return [Figure(f"{name}_error_p50_percent", rank(errors, 0.5), note),
            Figure(f"{name}_error_p99_percent", rank(errors, 0.99), note, at_most=at_most)]


def accuracy(scores: list[Score]) -> list[Figure]:
    counts = _total(scores)
    rows = [*_right("limit_right", counts, "limit", 98),
            _wrong("limit_wrong_without_evidence", counts, "honest"),
            *share("limit_null_without_evidence", counts, "null", "honest"),
            *_right("headroom_within_5", counts, "headroom", 98),
            *_errors(scores, "headroom_ns", 5), *_errors(scores, "headroom_p99_ns"),
            *_right("slowest_thread_right", counts, "thread"),
            *_right("judder_found", counts, "judder"),
            _wrong("judder_false", counts, "no_judder"),
            *_right("iteration_rate_right", counts, "iterations"),
            *_right("steadily_slow_few_hitches", counts, "hitches"),
            *_right("changes_found", counts, "change", 100),
            _wrong("changing_runs_with_extra_cuts", counts, "no_extra"),
            _wrong("steady_runs_cut", counts, "uncut"),
            *_right("phase_limit_right", counts, "phase_limit"),
            *_right("phase_cap_right", counts, "phase_cap"),
            _wrong("loads_refused", counts, "answered"),
            Figure("loads_not_scored", counts["unclear"], f"of {len(scores)}, as borderline")]
    for story in STEADY + phone_load.STORIES + CHANGING:
        part = _total([one for one in scores if one.load.story == story])
        rows += _right(f"limit_right_{story}", part, "limit")
        rows += _right(f"changes_found_{story}", part, "change")
    return rows


def run(tool: Path, seed: int) -> Score:
    load = draw(seed)
    return rate(tool, load, *simulate(load))


def run_phone(tool: Path, seed: int) -> Score:
    phone = phone_load.draw(seed)
    return rate_phone(tool, phone, phone_truth.simulate(phone)[1])


def figures() -> list[Figure]:
    tool = build_tool()
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return accuracy([*pool.map(partial(run, tool), SEEDS, chunksize=5),
                         *pool.map(partial(run_phone, tool), PHONE_SEEDS, chunksize=5)])
