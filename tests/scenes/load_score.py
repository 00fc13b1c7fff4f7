# SPDX-License-Identifier: GPL-2.0
"""Holds what `report --json` says of an app's limit and phases against a load's truth."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import phone_load
from .app import APP_CTX
from .clock import MS, SECOND
from .load import NO_CAP, STEADY, Load
from .load_truth import Phase, is_clear
from .phone import Phone
from .score import Refused, report_of
from .trouble import APP_PID

# Each is counted as "NAME" where it applies, and as "NAME right" where the tool passes it.
CHECKS = ("limit", "honest", "headroom", "thread", "judder", "no_judder", "iterations", "hitches",
          "uncut", "change", "no_extra", "phase_limit", "phase_cap", "answered")
# A steadily slow app may have this many hitches listed, besides those that were planted.
FEW_HITCHES = 3

Json = dict[str, Any]


@dataclass
class Score:
    load: Load | Phone
    counts: Counter[str] = field(default_factory=Counter)
    # Each begins with its check's name.
    faults: list[str] = field(default_factory=list)
    # Of the headroom at the median and at p99, as shares of the budget
    errors: dict[str, float] = field(default_factory=dict)

    def check(self, name: str, right: bool, fault: str) -> None:
        self.counts.update({name: 1, f"{name} right": right})
        if not right:
            self.faults.append(f"{name}: {fault}")


def _app(report: Json, batches: bool) -> Json:
    """An app that is not listed has no limit and no phases."""
    return next((one for one in report.get("apps", [])
                 if (APP_CTX in one["contexts"] if batches else one["pid"] == APP_PID)), {})


def _also_right(load: Load, phase: Phase) -> set[str]:
    """Where both sides overrun the budget and the trace lacks one, the other is right too."""
    limits: set[str] = set()
    if phase.budget_ns and min(phase.gpu_ns, phase.cpu_ns) > phase.budget_ns:
        limits |= {"gpu_bound"} if "sched" not in load.world.recorded else set()
        limits |= {"cpu_bound"} if not load.batches else set()
    return limits


def _judge_headroom(score: Score, phase: Phase, budget_ns: float, app: Json) -> None:
    for key, slower_ns in ("headroom_ns", phase.slower_ns), ("headroom_p99_ns",
                                                             phase.slower_p99_ns):
        if app.get(key) is not None:
            score.errors[key] = abs(app[key] - (budget_ns - slower_ns)) / budget_ns
    score.check("headroom", score.errors.get("headroom_ns", 1) <= 0.05,
                f"said {app.get('headroom_ns')} of {app.get('budget_ns')} ns, "
                f"for {(budget_ns - phase.slower_ns) / MS:.2f} ms")


def _judge_limit(score: Score, app: Json, evident: bool, limit: str, others: set[str]) -> None:
    said = app.get("limit")
    if evident:
        score.check("limit", said == limit, f"said {said}")
    else:
        score.counts["null"] = said is None
        score.check("honest", said in (None, limit, *others), f"said {said}")
    cuts = [f"{one['start_ns'] / SECOND:.3f}" for one in app.get("phases", [])[1:]]
    score.check("uncut", not cuts, f"cut at {', '.join(cuts)}")
    # A bound app's frames are shown unevenly too, so either answer is true of it.
    if limit == "paced" and score.load.story != "timer":
        score.check("no_judder", not app.get("judder"), "said that it judders")


def _judge_steady(score: Score, load: Load, phase: Phase, app: Json, hitches: int) -> None:
    _judge_limit(score, app, load.evident, phase.limit, _also_right(load, phase))
    if not load.evident:
        return
    if phase.budget_ns:
        _judge_headroom(score, phase, phase.budget_ns, app)
    if phase.limit == "cpu_bound":
        score.check("thread", app.get("tid") == phase.tid, f"said {app.get('tid')}")
    if load.story == "timer":
        score.check("judder", bool(app.get("judder")), "not found")
    if load.story == "compute":
        low, high = sorted([phase.hz, phase.usual_hz])
        score.check("iterations", app.get("kind") == "iterations"
                    and 0.98 * low <= (app["hz"] or 0) <= 1.02 * high,
                    f"said {app.get('kind')} at {app.get('hz')} Hz")
    if phase.limit != "paced" or load.story == "timer":
        planted = sum(plant.frame < phase.frames for plant in load.world.plants)
        score.check("hitches", hitches <= planted + FEW_HITCHES,
                    f"{hitches} listed, {planted} planted")


def _judge_changes(score: Score, load: Load, phases: list[Phase], said: list[Json]) -> None:
    spare = said[1:]
    for index, (stretch, phase) in enumerate(zip(load.stretches, phases)):
        near = [one for one in spare if abs(one["start_ns"] - phase.start_ns) <= SECOND]
        if index:
            score.check("change", bool(near), f"no cut near {phase.start_ns / SECOND:.3f}")
            spare = [one for one in spare if one not in near[:1]]
        middle_ns = phase.start_ns + stretch.seconds * SECOND / 2
        there: Json = next((one for one in said
                            if one["start_ns"] <= middle_ns < one["end_ns"]), {})
        where = f"at {middle_ns / SECOND:.3f}"
        score.check("phase_limit", there.get("limit") == phase.limit,
                    f"said {there.get('limit')} {where}")
        if stretch.cap_mhz != NO_CAP:
            score.check("phase_cap", there.get("gpu_cap_hz") == stretch.cap_mhz * 10**6,
                        f"said {there.get('gpu_cap_hz')} {where}, for {stretch.cap_mhz} MHz")
    score.check("no_extra", not spare,
                "cut at " + ", ".join(f"{one['start_ns'] / SECOND:.3f}" for one in spare))


def judge(load: Load, phases: list[Phase], report: Json) -> Score:
    score, app = Score(load), _app(report, load.batches)
    if load.story in STEADY:
        _judge_steady(score, load, phases[0], app, sum(
            len(one["hitches"] or []) for one in report["contexts"] if one["pid"] == APP_PID))
    else:
        _judge_changes(score, load, phases, app.get("phases", []))
    return score


def _report(tool: Path, trace: bytes) -> tuple[Json, str]:
    try:
        return report_of(tool, trace), ""
    except Refused as error:
        return {"contexts": []}, str(error).strip()


def rate(tool: Path, load: Load, phases: list[Phase], trace: bytes) -> Score:
    if not is_clear(load, phases):
        return Score(load, Counter(unclear=1))
    report, refusal = _report(tool, trace)
    score = judge(load, phases, report)
    score.check("answered", not refusal, refusal)
    return score


def rate_phone(tool: Path, phone: Phone, trace: bytes) -> Score:
    score, (report, refusal) = Score(phone), _report(tool, trace)
    _judge_limit(score, _app(report, "batches" in phone.recorded),
                 phone.recorded >= phone_load.EVIDENCE, phone_load.LIMITS[phone.story], set())
    score.check("answered", not refusal, refusal)
    return score
