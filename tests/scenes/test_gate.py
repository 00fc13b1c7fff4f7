# SPDX-License-Identifier: GPL-2.0
"""The pairs differ as they are said to, and `compare` judges a few of each kind rightly."""

from statistics import fmean

import pytest

from tool.build import build_tool

from . import gate
from .pair import SLOWER, STORIES, TWICE, draw
from .pair_score import changes
from .pair_trace import simulate


def _seeds(story: str, count: int) -> range:
    return range(STORIES.index(story), count * len(STORIES), len(STORIES))


@pytest.mark.parametrize("story", STORIES)
def test_the_sides_differ_as_told(story: str) -> None:
    worst = fmean(max(changes(simulate(draw(seed)))) for seed in _seeds(story, 5))
    if story in SLOWER:
        assert worst > TWICE - 0.015
    else:
        assert worst < (1.09 if story == "power" else 1.02)


@pytest.mark.parametrize("story", STORIES)
def test_the_tool(story: str) -> None:
    scores = [gate.run(build_tool(), seed) for seed in _seeds(story, 8)]
    wrong = [str(score) for score in scores if score.wrong]
    assert len(wrong) <= (story == "power"), wrong
