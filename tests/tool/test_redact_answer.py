# SPDX-License-Identifier: GPL-2.0
"""Whoever receives a redacted trace gets the same frames, hitches and causes for the kept app."""

import io
import random

import pytest

from scenes.app import APP_CTX
from scenes.score import report_of
from scenes.trouble import APP_PID
from scenes.truth import simulate
from scenes.world import draw

from . import events as ev, wire
from .model import MS
from .run import convert, run
from .samples import T0, batch


def answer(tool, trace, wanted):
    report = report_of(tool, trace)
    return report["verdict"], report["refresh_hz"], sorted(
        [*(one[key] for key in ("ctx", "frames", "frame_ends", "due", "hz", "frame_time_ns")),
         [(hitch["start_ns"], hitch["end_ns"], hitch["missed"],
           [(cause["cause"], cause["ns"]) for cause in hitch["causes"]])
          for hitch in one["hitches"]]]
        for one in report["contexts"] if wanted(one))


def redacted(tool, trace, *keep):
    return run(tool, "redact", "-", "-o", "-", *(f"--keep={who}" for who in keep), data=trace)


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


@pytest.mark.parametrize("seed", range(3))
def test_frame_timeline(tool, seed):
    late, events, frames, ns = random.Random(seed).sample(range(10, 90), 3), [], b"", T0
    for n in range(100):
        ns += 10 * MS * (1 + (n in late))
        events += batch(ns + MS, 7, n + 1)
        for actual in False, True:
            frames += wire.app_frame(ns, ns + 5 * MS, 4 * n + actual, n + 1, ev.APP.pid,
                                     "com.example.game/Main#1", actual, n + 1001)
            frames += wire.display_frame(ns + 6 * MS, ns + 10 * MS, 4 * n + 2 + actual, n + 1001,
                                         600, actual)
    trace = wire.as_perfetto(events) + frames
    before, after = (answer(tool, data, bool)
                     for data in (trace, redacted(tool, trace, "com.example.game").output))
    assert after == before and before[2][0][3] == "frame_timeline" and len(before[2][0][-1]) == 3


@pytest.mark.parametrize("name, keep", [
    ("frame-timeline.pftrace", "com.example.game"), ("vsync-sf.txt.gz", "4300")])
def test_known_cases(tool, shared_data, name, keep):
    trace = (shared_data.parent / "cases/safety" / name).read_bytes()
    after = answer(tool, redacted(tool, trace, keep).output, bool)
    assert after == answer(tool, trace, bool) and len(after[2][0][-1]) == 3


def test_real_traces(tool, shared_data):
    compared = 0
    for path in [*shared_data.glob("android/*.gz"), *shared_data.glob("real-kgsl/q3-causes/*.gz")]:
        trace = path.read_bytes()
        converted = convert(tool, trace)
        for pid in {row["pid"] for row in converted.rows} - {""} if not converted.status else ():
            result = redacted(tool, trace, pid)
            assert result.status == 0, result.messages
            before, after = (answer(tool, data, lambda context: context["pid"] == int(pid))
                             for data in (trace, result.output))
            assert after == before, (path, pid)
            compared += 1
    assert compared >= 5
