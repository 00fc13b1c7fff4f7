# SPDX-License-Identifier: GPL-2.0
"""Records apps whose limit is known, and holds the report to their settings and the truth."""

import json
import statistics
import subprocess
from dataclasses import dataclass
from types import SimpleNamespace as Row

import pytest

from tool.build import build_tool

REFRESH_NS = 1e9 / 90
TOKEN_BATCHES = 12
# The target for headroom, as a share of the budget
TOLERANCE_NS = 0.05 * REFRESH_NS


@dataclass(frozen=True)
class Load:
    """The settings of steady-load, and the limit that follows from them"""
    limit: str
    cpu_us: int
    gpu_us: int
    tokens: int = 0
    markers: int = 0

    def command(self):
        return "steady-load " + " ".join(f"{name}={value}" for name, value in vars(self).items()
                                         if name != "limit")


LOADS = {
    "paced": Load("paced", cpu_us=3000, gpu_us=7000),
    "gpu-bound": Load("gpu_bound", cpu_us=3000, gpu_us=13000),
    "cpu-bound": Load("cpu_bound", cpu_us=13000, gpu_us=4000, markers=1),
    "tokens": Load("gpu_bound", cpu_us=4000, gpu_us=20000, tokens=100),
    "marked-tokens": Load("gpu_bound", cpu_us=4000, gpu_us=20000, tokens=100, markers=1),
}


def script(kgsl=""):
    """Leaves NAME.tsync for each load, and the truth of them all."""
    return "\n".join([
        f"load_kgsl {kgsl} drift_ppb=30000 governor=1", "load_tsync",
        *(f"adreno-tsync record -o {name}.tsync -- {load.command()}"
          for name, load in LOADS.items()),
        "save_truth", ""])


def _steps(batches, size):
    """The truth of each frame or token, which is so many batches"""
    assert batches and len(batches) % size == 0
    groups = (batches[at:at + size] for at in range(0, len(batches), size))
    return [Row(start_ns=group[0].start_ns, end_ns=group[-1].end_ns,
                gpu_ns=sum(batch.active_ns for batch in group)) for group in groups]


def _check_steps(app, load, steps):
    """What frames and iterations have alike"""
    times = [after.end_ns - before.end_ns for before, after in zip(steps, steps[1:])]
    assert app["limit"] == load.limit
    assert app["hz"] == pytest.approx(1e9 / statistics.mean(times), rel=0.02)
    assert app["frame_time_ns"]["count"] == pytest.approx(len(times), abs=3)
    assert app["frame_time_ns"]["p50"] == pytest.approx(statistics.median(times), rel=0.02)
    assert app["frame_gpu_ns"]["p50"] == pytest.approx(
        statistics.median(step.gpu_ns for step in steps), rel=0.01)
    # Queuing its batches takes the thread a little more.
    assert 0.99 * load.cpu_us * 1000 <= app["frame_cpu_ns"]["p50"]
    assert app["frame_cpu_ns"]["p50"] <= load.cpu_us * 1000 + TOLERANCE_NS
    assert [phase["limit"] for phase in app["phases"]] == [load.limit]
    assert app["sentence"]


def _check_game(report, app, load, batches):
    frames = _steps(batches, 2)
    assert (app["kind"], app["thread"]) == ("frames", "RenderThread")
    _check_steps(app, load, frames)
    slower_ns = max(load.cpu_us * 1000, statistics.median(frame.gpu_ns for frame in frames))
    assert report["refresh_hz"] == pytest.approx(90, rel=0.001)
    assert app["budget_ns"] == pytest.approx(REFRESH_NS, rel=0.001)
    assert app["headroom_ns"] == pytest.approx(REFRESH_NS - slower_ns, abs=TOLERANCE_NS)

    hitches = [hitch for context in report["contexts"] for hitch in context["hitches"]]
    if load.limit == "paced":
        assert not hitches
        return
    refreshes = (frames[-1].end_ns - frames[0].end_ns) / REFRESH_NS
    missed = sum(hitch["missed"] for hitch in hitches)
    if load.limit == "gpu_bound":
        assert [hitch["steady"] for hitch in hitches] == [True]
        assert missed == pytest.approx(refreshes - (len(frames) - 1), abs=3)
    else:
        # An even half rate is the limit's finding, and only what comes on top of it is a hitch.
        assert "too slow, at 45 Hz" in report["headline"] or hitches
        assert missed == round(refreshes - 2 * (len(frames) - 1))


def _check_tokens(report, app, load, batches):
    prompt, *tokens = steps = _steps(batches, TOKEN_BATCHES)
    assert len(tokens) == load.tokens
    assert (app["kind"], app["thread"]) == ("iterations", "Inference")
    _check_steps(app, load, tokens)
    assert report["refresh_hz"] is None and app["budget_ns"] is None
    assert not any(context["hitches"] for context in report["contexts"])

    span_ns = tokens[-1].end_ns - prompt.start_ns
    idle_ns = span_ns - sum(step.gpu_ns for step in steps)
    assert app["gpu_idle_percent"] == pytest.approx(100 * idle_ns / span_ns, abs=1)
    assert sum(gap["ns"] for gap in app["gaps"]) == pytest.approx(idle_ns, rel=0.03)
    longest = max(app["gaps"], key=lambda gap: gap["ns"])
    assert (longest["doing"], longest["marker"]) == ("running", "Sample" if load.markers else None)
    assert longest["ns"] == pytest.approx(load.tokens * load.cpu_us * 1000, rel=0.05)


def check(result, name, truth):
    """truth has a row for each batch of any load."""
    load = LOADS[name]
    report = json.loads(subprocess.check_output(
        [build_tool(), "report", "--json", "-", result / f"{name}.tsync"]))
    assert not report["losses"] and not report["batches"]["untimed"]
    [app] = [app for app in report["apps"] if app["process"] == ("llm" if load.tokens else "game")]
    batches = sorted((true for true in truth if true.pid == app["pid"]),
                     key=lambda true: true.queued_ns)
    (_check_tokens if load.tokens else _check_game)(report, app, load, batches)
