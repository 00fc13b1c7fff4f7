# SPDX-License-Identifier: GPL-2.0
"""Whoever receives a redacted trace gets the same frames, hitches and causes for the kept app."""

import io
import json
import random

import pytest

from scenes import phone, real
from scenes.app import APP_CTX
from scenes.flinger import PID as FLINGER_PID
from scenes.score import Refused, act, report_of
from scenes.trouble import APP_PID
from scenes.truth import simulate
from scenes.world import draw

from . import events as ev, wire
from .model import MS
from .run import run
from .samples import T0, batch


EVIDENCE = ("frames", "frame_ends", "due", "wanted", "gpu_end", "unjudged", "hz")


def answer_in(report, wanted):
    """All but names"""
    return report["verdict"], report["refresh_rates"], sorted((
        {key: one[key] for key in ("ctx", *EVIDENCE, "judged", "frame_time_ns", "hitch_period_ns")}
        | {"surfaces": sorted(([surface[key] for key in EVIDENCE] for surface in one["surfaces"]),
                              key=json.dumps),
           "pauses": [(pause["start_ns"], pause["end_ns"]) for pause in one["pauses"]],
           "hitches": sorted((hitch["start_ns"], hitch["end_ns"], hitch["missed"],
                              [(cause["cause"], cause["ns"]) for cause in hitch["causes"]])
                             for hitch in one["hitches"] or ())}
        for one in report["contexts"] if wanted(one)), key=lambda one: one["ctx"] or 0)


def answer(tool, trace, wanted):
    return answer_in(report_of(tool, trace), wanted)


def redacted(tool, trace, *keep):
    return run(tool, "redact", "-", "-o", "-", *(f"--keep={who}" for who in keep), data=trace)


def compare_each_process(tool, trace, *also):
    """Keeps each process that draws in turn. Returns how many there are."""
    report = report_of(tool, trace)
    pids = {context["pid"] for context in report["contexts"]} - {None, 0}
    for pid in pids:
        result = redacted(tool, trace, pid, *also)
        assert result.status == 0, result.messages
        before, after = (answer_in(one, lambda context: context["pid"] == pid)
                         for one in (report, report_of(tool, result.output)))
        assert after == before, pid
    return len(pids)


# In the last three, a cause is found by following a hidden thread.
@pytest.mark.parametrize("seed", [*range(60), 62, 118, 158])
def test_scenes(tool, seed):
    text = io.StringIO()
    simulate(draw(seed, frames=150), text)
    trace = text.getvalue().encode()
    # A scene may record nothing that names the app, or only its thread.
    result = next(one for keep in ([APP_PID], [f"ctx:{APP_CTX}"])
                  if not (one := redacted(tool, trace, *keep)).status)
    before, after = (answer(tool, data, lambda context: context["ctx"] == APP_CTX)
                     for data in (trace, result.output))
    assert before[2] and after == before


@pytest.mark.parametrize("seed", range(48))
def test_phones(tool, seed):
    """Every fourth keeps SurfaceFlinger too, whose own counters then stay."""
    trace = act(phone.draw(seed))[1]
    assert compare_each_process(tool, trace, *[FLINGER_PID] * (seed % 4 == 0))


@pytest.mark.parametrize("seed", range(3))
def test_frame_timeline(tool, seed):
    late, events, frames, ns = random.Random(seed).sample(range(10, 90), 3), [], b"", T0
    for n in range(100):
        planned_ns = ns + 10 * MS
        ns = planned_ns + 10 * MS * (n in late)
        events += batch(ns + MS, 7, n + 1)
        for actual in False, True:
            frames += wire.app_frame(planned_ns, (ns if actual else planned_ns) + 5 * MS,
                                     4 * n + actual, n + 1, ev.APP.pid,
                                     "com.example.game/Main#1", actual, n + 1001)
            frames += wire.display_frame(ns + 6 * MS, ns + 10 * MS, 4 * n + 2 + actual, n + 1001,
                                         600, actual)
    trace = wire.as_perfetto(events) + frames
    before, after = (answer(tool, data, bool)
                     for data in (trace, redacted(tool, trace, "com.example.game").output))
    assert after == before and before[2][0]["due"] == "frame_timeline"
    assert len(before[2][0]["hitches"]) == 3


@pytest.mark.parametrize("name, keep", [
    ("frame-timeline.pftrace", "com.example.game"), ("vsync-sf.txt.gz", "4300")])
def test_known_cases(tool, shared_data, name, keep):
    trace = (shared_data.parent / "cases/safety" / name).read_bytes()
    after = answer(tool, redacted(tool, trace, keep).output, bool)
    assert after == answer(tool, trace, bool) and len(after[2][0]["hitches"]) == 3


def test_android_cases(tool, shared_data):
    paths = [path for path in (shared_data.parent / "cases/android").iterdir()
             if path.suffix != ".md"]
    assert paths and all(compare_each_process(tool, path.read_bytes()) for path in paths)


def test_real_traces(tool, shared_data, tmp_path):
    """The phones' are also tried as they were recorded, without KGSL's events."""
    real.write_as_recorded(tmp_path)
    compared = 0
    for path in [*shared_data.glob("android/*.gz"), *shared_data.glob("real-kgsl/q3-causes/*.gz"),
                 *(path for path in tmp_path.iterdir() if path.suffix != ".json")]:
        try:
            compared += compare_each_process(tool, path.read_bytes())
        except Refused:
            assert "real-kgsl" in path.parts
    assert compared >= 10
