# SPDX-License-Identifier: GPL-2.0
"""Holds what `report --json` says of a scene against its truth."""

import io
import json
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .app import APP_CTX
from .clock import MS, SECOND
from .truth import Hitch, Truth, simulate
from .world import World

HONEST = ("no_work", "unknown")


@dataclass
class Score:
    """
    hitches, found, counted:  true ones; those reported; those with the right number missed
    healthy, false:           frames shown on time; reports that are near no true hitch
    surplus:                  further reports of a hitch that another has found
    evident, named:           found, with the evidence in the trace; the planted cause came first
    scenes, rate:             1; and 1 if the display's rate is right to 1%
    hidden, honest:           found, without it; nothing innocent came first
    """

    world: World
    counts: Counter[str] = field(default_factory=Counter)
    # Each begins with its kind: lost, false, cause or blamed.
    faults: list[str] = field(default_factory=list)


def describe(hitch: Hitch) -> str:
    return (f"{hitch.start_ns / SECOND:.4f} to {hitch.end_ns / SECOND:.4f}, {hitch.missed} missed, "
            f"{hitch.late_ns / MS:.2f} ms late, {hitch.cause or 'jitter'}"
            + " (no evidence)" * bool(hitch.cause and not hitch.evidence))


def _first_cause(reported: dict[str, Any]) -> str:
    return str(reported["causes"][0]["cause"]) if reported["causes"] else "unknown"


def _is_near(hitch: Hitch, reported: dict[str, Any], world: World) -> bool:
    """Within a frame: a trace that lacks the display cannot give the moment of a refresh."""
    return bool(reported["start_ns"] < hitch.end_ns + world.period_ns
                and reported["end_ns"] > hitch.start_ns - world.period_ns)


def _judge_cause(score: Score, hitch: Hitch, reported: dict[str, Any]) -> None:
    said = _first_cause(reported)
    if hitch.evidence:
        kind, total, right, good = "cause", "evident", "named", said == hitch.cause
    else:
        kind, total, right = "blamed", "hidden", "honest"
        good = said in (hitch.cause, hitch.partly, *HONEST)
    score.counts.update({total: 1, right: good, f"{total} {hitch.cause}": 1,
                         f"{right} {hitch.cause}": good})
    if not good:
        score.faults.append(f"{kind}: {describe(hitch)}: said {said}")


def judge(world: World, truth: Truth, report: dict[str, Any]) -> Score:
    """One report finds one hitch at most. Hitches that the trace's ends cut are left out."""
    score = Score(world, Counter(healthy=truth.healthy_frames, scenes=1,
                                 rate=abs((report["refresh_hz"] or 0) / world.hz - 1) < 0.01))
    reports = [(context["ctx"], hitch) for context in report["contexts"]
               for hitch in context["hitches"] or []]
    unclaimed = sorted((hitch for ctx, hitch in reports if ctx == APP_CTX),
                       key=lambda hitch: int(hitch["start_ns"]))
    margin_ns = 3 * world.period_ns
    for hitch in truth.hitches:
        match = next((one for one in unclaimed if _is_near(hitch, one, world)), None)
        if match:
            unclaimed.remove(match)
        if hitch.start_ns < truth.start_ns + margin_ns or hitch.end_ns > truth.end_ns - margin_ns:
            continue
        score.counts["hitches"] += 1
        if not match:
            score.faults.append(f"lost: {describe(hitch)}")
            continue
        score.counts.update(found=1, counted=match["missed"] == hitch.missed)
        if hitch.cause:
            _judge_cause(score, hitch, match)
    for ctx, one in reports:
        if not any(_is_near(hitch, one, world) for hitch in truth.hitches):
            score.counts["false"] += 1
            score.faults.append(f"false: {one['start_ns'] / SECOND:.4f} to "
                                f"{one['end_ns'] / SECOND:.4f} on ctx {ctx}, {_first_cause(one)}")
        elif one in unclaimed:
            score.counts["surplus"] += 1
    return score


def run(tool: Path, world: World) -> Score:
    text = io.StringIO()
    truth = simulate(world, text)
    return judge(world, truth, report_of(tool, text.getvalue().encode()))


def report_of(tool: Path, trace: bytes) -> dict[str, Any]:
    done = subprocess.run([tool, "report", "--json", "-", "-"], input=trace, capture_output=True)
    if done.returncode:
        raise RuntimeError(f"report failed with {done.returncode}: {done.stderr.decode()}")
    return dict(json.loads(done.stdout))
