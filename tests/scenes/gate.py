# SPDX-License-Identifier: GPL-2.0
"""make bench ONLY=gate: how often `compare --fail-over 5` is wrong, and how often it is sure.

There are 1,000 pairs of each story. Half have a restart. Some move work between contexts, lack
frame ends, or have no KGSL events. Each slowdown is of 10%, but for the halved rate and the power
story: 8% more work, in 900 frames that scatter by 20% either way.
"""

import os
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from bench.table import Figure
from tool.build import build_tool

from .figures import FIRST
from .pair import EQUAL, SLOWER, STORIES, draw
from .pair_score import Score, rate
from .pair_trace import simulate

SEEDS = range(FIRST, FIRST + 1000 * len(STORIES))
# Just under one in a hundred
FALSE_ALARMS_PERCENT = 0.9


def _share(name: str, outcomes: list[str | None], outcome: str, at_most: float | None = None,
           at_least: float | None = None) -> list[Figure]:
    if not outcomes:
        return []
    count = outcomes.count(outcome)
    return [Figure(f"{name}_{outcome}_percent", 100 * count / len(outcomes),
                   f"{count} of {len(outcomes)}", at_most, at_least)]


def accuracy(scores: list[Score]) -> list[Figure]:
    def said(story: str) -> list[str | None]:
        return [one.outcome for one in scores if one.pair.story == story]

    rows = []
    for story in EQUAL:
        strict = [one.strict for one in scores if one.pair.story == story]
        rows += (_share(story, said(story), "worse", FALSE_ALARMS_PERCENT)
                 + _share(story, said(story), "pass") + _share(f"{story}_at_0", strict, "worse"))
    for story in SLOWER:
        rows += _share(story, said(story), "pass", 0) + _share(story, said(story), "worse")
    rows += _share("faster", said("faster"), "worse", 0) + _share("faster", said("faster"), "pass")
    rows += _share("power", said("power"), "worse", at_least=90)
    for trait in sorted({trait for one in scores for trait in one.pair.traits}):
        having = [one for one in scores if trait in one.pair.traits]
        unsure = Counter(one.outcome for one in having)["cannot_judge"]
        rows.append(Figure(f"pairs_wrong_{trait}",
                           sum(one.wrong and one.pair.story != "power" for one in having),
                           f"of {len(having)}; it cannot judge {unsure}"))
    return rows + [Figure("pairs_refused", sum(one.outcome == "refused" for one in scores),
                          f"of {len(scores)}", at_most=0)]


def run(tool: Path, seed: int) -> Score:
    pair = draw(seed)
    return rate(tool, pair, simulate(pair))


def figures() -> list[Figure]:
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return accuracy(list(pool.map(partial(run, build_tool()), SEEDS, chunksize=50)))
