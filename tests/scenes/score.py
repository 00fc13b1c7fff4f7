# SPDX-License-Identifier: GPL-2.0
"""Holds what `report --json` says of a scene against its truth."""

import io
import json
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import phone_truth
from .app import APP_CTX
from .clock import MS, SECOND
from .phone import MARKERS, Phone
from .trouble import APP_PID
from .truth import Hitch, Truth, simulate
from .world import World

HONEST = ("no_work", "unknown")
# A report that claims more than this beyond a phone's hitch has taken a rest for part of it.
MOST_MISSED_TOO_MANY = 3

Scene = World | Phone
# A hitch in the JSON, after the entry of contexts[] that has it
Report = tuple[dict[str, Any], dict[str, Any]]


class Refused(RuntimeError):
    """The tool ended with an error of its own, and did not crash."""


@dataclass
class Score:
    """
    hitches, found, counted:  true ones; those reported; those with the right number missed
    healthy, false:           frames shown on time; reports that are near no true hitch
    surplus:                  further reports of a hitch that another has found
    evident, named:           found, with the evidence in the trace; the planted cause came first
    scenes, rate:             1; and 1 if the display's rate is right to 1%
    hidden, honest:           found, without it; nothing innocent came first
    placed, well_placed:      found, with a surface named; it is the right one
    frames, untold_frames:    all; those of a scene where the tool may say "cannot tell", and does
    untold_hitches:           that scene's hitches that are not reported; they count nowhere else
    doubted_true, _false:     single reports that say "cannot tell"; they too count nowhere else
    untold_with_markers:      1 if it says so where it may not
    refused:                  1 if it gave no report
    """

    world: Scene
    counts: Counter[str] = field(default_factory=Counter)
    # Each begins with its kind: lost, false, cause, blamed, untold or refused.
    faults: list[str] = field(default_factory=list)


def describe(hitch: Hitch) -> str:
    return (f"{hitch.start_ns / SECOND:.4f} to {hitch.end_ns / SECOND:.4f}, {hitch.missed} missed, "
            f"{hitch.late_ns / MS:.2f} ms late, {hitch.cause or 'jitter'}"
            + " (no evidence)" * bool(hitch.cause and not hitch.evidence)
            + f", {hitch.surface}" * bool(hitch.surface) + " (optional)" * hitch.optional)


def _first_cause(reported: dict[str, Any]) -> str:
    return str(reported["causes"][0]["cause"]) if reported["causes"] else "unknown"


def _is_near(hitch: Hitch, reported: dict[str, Any], world: Scene) -> bool:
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


def _is_ours(world: Scene, context: dict[str, Any], pid: int = APP_PID) -> bool:
    return bool(context["pid"] == pid if isinstance(world, Phone) else context["ctx"] == APP_CTX)


def _fits(world: Scene, hitch: Hitch, context: dict[str, Any], reported: dict[str, Any]) -> bool:
    if isinstance(world, Phone) and not (
            _is_ours(world, context, hitch.pid)
            and reported["missed"] <= hitch.missed + MOST_MISSED_TOO_MANY):
        return False
    return _is_near(hitch, reported, world)


def _is_required(world: Scene, truth: Truth, hitch: Hitch) -> bool:
    """Hitches that the trace's ends cut are left out."""
    margin_ns = 3 * world.period_ns
    return (not hitch.optional and hitch.start_ns >= truth.start_ns + margin_ns
            and hitch.end_ns <= truth.end_ns - margin_ns)


def _rates(world: Scene) -> list[float]:
    return [hz for _, hz in world.rates] if isinstance(world, Phone) else [world.hz]


def _match(world: Scene, hitch: Hitch, unclaimed: list[Report]) -> dict[str, Any] | None:
    """The first report that fits, and if there is one, the first of the same window"""
    fitting = [one for one in unclaimed if _fits(world, hitch, *one)]
    if not fitting:
        return None
    best = min(fitting, key=lambda one: one[1].get("surface") != hitch.surface)
    unclaimed.remove(best)
    return best[1]


def judge(world: Scene, truth: Truth, report: dict[str, Any]) -> Score:
    """One report finds one hitch at most."""
    score = Score(world, Counter(
        scenes=1, frames=truth.healthy_frames + len(truth.hitches),
        rate=any(abs((report["refresh_hz"] or 0) / hz - 1) < 0.01 for hz in _rates(world))))
    untold = any(one.get("ambiguous") for one in report["contexts"] if _is_ours(world, one))
    if untold and world.recorded & {"markers", *MARKERS}:
        untold = False
        score.counts["untold_with_markers"] += 1
        score.faults.append("untold: it cannot tell, though the app's markers are recorded")
    score.counts["untold_frames"] = score.counts["frames"] * untold
    score.counts["healthy"] = truth.healthy_frames
    # Steady slowness is listed as one, and each of its parts must still be right.
    reports = [(context, part) for context in report["contexts"]
               for hitch in context["hitches"] or [] for part in hitch.get("parts") or [hitch]]
    if world.recorded & {"markers", "gfx"} and any(
            one.get("cannot_tell") for context, one in reports if _is_ours(world, context)):
        score.counts["untold_with_markers"] += 1
        score.faults.append("untold: it doubts a hitch, though the app's calls are recorded")
    unclaimed = sorted((one for one in reports if _is_ours(world, one[0])),
                       key=lambda one: int(one[1]["start_ns"]))
    for hitch in sorted(truth.hitches, key=lambda hitch: hitch.optional):
        match = _match(world, hitch, unclaimed)
        if not _is_required(world, truth, hitch):
            continue
        if untold and not match:
            score.counts["untold_hitches"] += 1
            continue
        if match and match.get("cannot_tell"):
            score.counts["doubted_true"] += 1
        else:
            score.counts["hitches"] += 1
        if not match:
            score.faults.append(f"lost: {describe(hitch)}")
            continue
        if not match.get("cannot_tell"):
            score.counts.update(found=1, counted=match["missed"] == hitch.missed)
        if match.get("surface") and hitch.surface:
            score.counts.update(placed=1, well_placed=match["surface"] == hitch.surface)
        if hitch.cause:
            _judge_cause(score, hitch, match)
    for context, one in reports:
        is_false = not any(_fits(world, hitch, context, one) for hitch in truth.hitches)
        if one.get("cannot_tell"):
            score.counts["doubted_false"] += is_false
        elif is_false:
            score.counts["false"] += 1
            score.faults.append(
                f"false: {one['start_ns'] / SECOND:.4f} to {one['end_ns'] / SECOND:.4f}, "
                f"{one['missed']} missed, on ctx {context['ctx']} of pid {context['pid']}, "
                f"{_first_cause(one)}")
        elif any(one is other for _, other in unclaimed):
            score.counts["surplus"] += 1
    return score


def act(world: Scene) -> tuple[Truth, bytes]:
    if isinstance(world, Phone):
        return phone_truth.simulate(world)
    text = io.StringIO()
    return simulate(world, text), text.getvalue().encode()


def rate(tool: Path, world: Scene, truth: Truth, trace: bytes) -> Score:
    """Every phone's trace shows frames, so to refuse one is to lose its hitches."""
    try:
        return judge(world, truth, report_of(tool, trace))
    except Refused as error:
        if not isinstance(world, Phone):
            raise
        score = judge(world, truth, {"refresh_hz": None, "contexts": []})
        score.counts.update(refused=1, healthy=-truth.healthy_frames)
        score.faults.insert(0, f"refused: {str(error).strip()}")
        return score


def run(tool: Path, world: Scene) -> Score:
    return rate(tool, world, *act(world))


def report_of(tool: Path, trace: bytes) -> dict[str, Any]:
    done = subprocess.run([tool, "report", "--json", "-", "-"], input=trace, capture_output=True)
    if done.returncode:
        raise (Refused if done.returncode > 0 else RuntimeError)(
            f"report failed with {done.returncode}: {done.stderr.decode()}")
    return dict(json.loads(done.stdout))
