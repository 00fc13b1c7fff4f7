# SPDX-License-Identifier: GPL-2.0
"""The loads' truth agrees with their traces, the score is strict, and the tool passes a few."""

import re
from collections import defaultdict
from dataclasses import replace

import pytest

from tool.build import build_tool

from . import limits, phone_load
from .app import APP_CTX
from .clock import SECOND
from .gpu import TICKS_HZ
from .load import STORIES, draw
from .load_score import Json, judge
from .load_truth import is_clear, simulate
from .trouble import APP_PID
from .world import GROUPS

SWITCH = re.compile(r"(\d+\.\d+): sched_switch: .* prev_pid=(\d+) .* next_pid=(\d+)")


@pytest.mark.parametrize("story", ["paced", "gpu_synced", "cpu_free", "uncapped"])
def test_the_truth_is_in_the_trace(story: str) -> None:
    load = draw(STORIES.index(story))
    world = replace(load.world, recorded=frozenset(GROUPS), gmu=True, plants=(), swing=0,
                    bystanders=frozenset())
    (phase,), trace = simulate(replace(load, batches=True,
                                       stretches=(replace(load.stretches[0], world=world),)))
    ticks = re.findall(rf"retired: ctx=(?:{APP_CTX}|{APP_CTX + 1}) .* active=(\d+)", trace.decode())
    since: dict[str, float] = {}
    ran: dict[int, float] = defaultdict(float)
    for seconds, old, new in SWITCH.findall(trace.decode()):
        ran[int(old)] += float(seconds) - since.get(old, float(seconds))
        since[new] = float(seconds)
    assert sum(map(int, ticks)) * SECOND / TICKS_HZ / phase.frames == pytest.approx(phase.gpu_ns,
                                                                                    rel=0.04)
    # A thread that never sleeps is never switched.
    assert (ran[phase.tid] * SECOND / phase.frames == pytest.approx(phase.cpu_ns, rel=0.04)
            or phase.cpu_ns * phase.hz > 0.95 * SECOND)


def _faults(seed: int, **app: object) -> set[str]:
    load = draw(seed)
    phases, _ = simulate(load)
    assert is_clear(load, phases)
    report: Json = {"contexts": [], "apps": [dict(app, pid=APP_PID, contexts=[APP_CTX])]}
    return {fault.split(":")[0] for fault in judge(load, phases, report).faults}


def test_null_is_right_only_without_the_evidence() -> None:
    paced = range(0, 20 * len(STORIES), len(STORIES))
    evident, partial = (next(seed for seed in paced if draw(seed).evident == wanted)
                        for wanted in (True, False))
    assert _faults(evident, limit=None) == {"limit", "headroom"}
    assert _faults(partial, limit=None) == set()
    assert _faults(partial, limit="gpu_bound") == {"honest"}


def test_a_cut_must_be_near_a_change() -> None:
    seed = STORIES.index("display_rate")
    starts = [phase.start_ns for phase in simulate(draw(seed))[0]]
    for late_s, faults in (0.9, set()), (1.1, {"change", "no_extra"}):
        phases = [dict(start_ns=ns + late_s * SECOND, end_ns=10**18, limit="paced")
                  for ns in starts]
        assert _faults(seed, phases=phases) == faults


@pytest.mark.parametrize("seed", range(len(STORIES)))
def test_the_tool(seed: int) -> None:
    score = limits.run(build_tool(), seed)
    assert score.counts["answered"] and not score.faults, f"{score.load}: {score.faults}"


@pytest.mark.parametrize("seed", range(2 * len(phone_load.STORIES)))
def test_the_tool_on_phones(seed: int) -> None:
    score = limits.run_phone(build_tool(), seed)
    assert not score.faults, f"{score.load}: {score.faults}"
