# SPDX-License-Identifier: GPL-2.0
"""Each cause points at the time when its plant acted, and at who did it."""

from typing import Any, Iterator

import pytest

from tool.build import build_tool

from . import phone, score, world
from .clock import MS, US
from .deeds import Deed

WHO = ("tid", "holder_tid", "holder_ctx")
# The share of the span that is the plant's. A marker, a frame's run on the GPU and a gap between
# batches also hold some usual work; a wait holds none.
LEAST_SHARE = {"cpu_busy": 0.4, "gpu_load": 0.25, "no_work": 0.5, "compositor": 0.5}
LEAST_SHARE_OF_A_WAIT = 0.95
# The span goes with the sentence, which for those four can speak of a frame beside the planted one.
MOST_ASTRAY = 0.1
# These act on many frames at once, of which the span is one.
LASTING = ("low_clock", "thermal", "cpu_slow")


def named(scene: score.Scene) -> Iterator[tuple[dict[str, Any], list[Deed]]]:
    """Each first cause that is the planted one, and the deeds in its span"""
    truth, trace = score.act(scene)
    for context in score.report_of(build_tool(), trace)["contexts"]:
        for hitch in context["hitches"] or []:
            for cause in (one["causes"][0] for one in (hitch, *hitch["parts"])):
                if cause["cause"] == scene.story:
                    cause["steady"] = hitch["steady"]
                    yield cause, [deed for deed in truth.deeds if overlap(cause, deed) > 200 * US]


def overlap(cause: dict[str, Any], deed: Deed) -> int:
    return int(min(cause["end_ns"], deed.end_ns) - max(cause["start_ns"], deed.start_ns))


def check(scenes: list[score.Scene], keys: tuple[str, ...] = WHO) -> list[dict[str, Any]]:
    causes, astray = [], 0
    for scene in scenes:
        for cause, deeds in named(scene):
            causes.append(cause)
            if not deeds:
                astray += 1
                continue
            inside = sum(overlap(cause, deed) for deed in deeds)
            assert inside >= (LEAST_SHARE.get(scene.story, LEAST_SHARE_OF_A_WAIT)
                              * (cause["end_ns"] - cause["start_ns"])), (str(scene), cause)
            deed = max(deeds, key=lambda deed: overlap(cause, deed))
            assert [cause[key] for key in keys] == [getattr(deed, key) for key in keys], cause
            assert scene.story in LASTING or inside > (deed.end_ns - deed.start_ns) / 3, cause
    assert len(causes) >= 3
    assert astray <= MOST_ASTRAY * len(causes) * (scenes[0].story in LEAST_SHARE)
    return causes


def headsets(story: str, recorded: frozenset[str]) -> list[score.Scene]:
    return [world.draw(seed, story=story, frames=220, pacing="xr", compositor=story != "gpu_wake",
                       recorded=recorded) for seed in range(6)]


@pytest.mark.parametrize("story", world.CAUSES)
def test_on_a_headset(story: str) -> None:
    unrecorded = {"sched"} if story == "no_work" else set()
    causes = check(headsets(story, frozenset(world.GROUPS) - unrecorded))
    if story == "fence":
        assert {cause["holder_ctx"] for cause in causes} == {15, None}


@pytest.mark.parametrize("story", ["gpu_load", "cpu_busy"])
def test_steady_slowness(story: str) -> None:
    causes = check([world.draw(1, story=story, frames=300, hz=90, interval=1, pacing="xr",
                               recorded=frozenset(world.GROUPS),
                               plants=(world.Plant(story, 60, 220, 12 * MS, 2),))])
    assert any(cause["steady"] for cause in causes)


def test_no_thread_is_named_where_only_batches_were_recorded() -> None:
    causes = check(headsets("no_work", frozenset({"queued", "vsync"})), ())
    assert {cause[key] for cause in causes for key in WHO} == {None}


@pytest.mark.parametrize("story", ["cpu_busy", "cpu_starved", "cpu_blocked", "cpu_slow",
                                   "compositor"])
def test_on_a_phone(story: str) -> None:
    # A slow CPU slows all of the app's threads.
    check([phone.draw(seed, story=story, frames=220, status_bar=False, recorded=phone.GROUPS)
           for seed in range(4)], WHO[1:] if story == "cpu_slow" else WHO)
