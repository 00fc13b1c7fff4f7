# SPDX-License-Identifier: GPL-2.0
"""A phone that allows none of KGSL's events, from its capture to each command's answer."""

import csv
import os
import subprocess
from dataclasses import replace

import pytest

from . import events as ev, wire
from .model import MS, SECOND, US
from .run import run
from .samples import T0
from .series_events import marker
from .test_adb_capture import MOCKS, Host
from .test_open import ask, pinned_tracks, serving
from .timeline import decode

PERIOD = SECOND // 60
FRAMES, SLOW, MISSED = 120, 50, 2
LAYER = "SurfaceView[com.example.game/Main](BLAST)#1"
COMPLETION = ev.Task(1000, 1020, "GPU completion", ev.APP.process)
FLINGER = ev.Task(600, 600, "surfaceflinger", "/system/bin/surfaceflinger")


def written(task, *timed):
    return [replace(marker(text.replace("PID", str(task.pid))), ns=ns, task=task)
            for ns, text in timed]


def frame(number):
    """It is latched at the refresh after it is queued. One spends two refreshes more loading."""
    begin = T0 + (number + MISSED * (number > SLOW)) * PERIOD
    held = MISSED * PERIOD * (number == SLOW)
    swap, latch = begin + held + 5 * MS, begin + held + PERIOD
    return [
        *written(ev.APP, (begin + MS, "B|PID|load"), (swap - MS, "E|PID"),
                 (swap, "B|PID|eglSwapBuffersWithDamageKHR"),
                 (swap + 100 * US, "B|PID|queueBuffer"), (swap + 300 * US, "E|PID"),
                 (swap + 400 * US, "E|PID")),
        *written(COMPLETION, (swap + 200 * US, f"B|PID|waiting for GPU completion {number + 1}"),
                 (swap + 4 * MS, "E|PID")),
        *written(FLINGER, (swap + 500 * US, f"C|PID|BufferTX - {LAYER}|1"),
                 (latch, f"C|PID|VSYNC-sf|{number % 2}"),
                 (latch + 400 * US, f"C|PID|BufferTX - {LAYER}|0"))]


def refused(name):
    return wire.packet(wire.nest(34, wire.put(7, name)))


TRACE = (wire.as_perfetto([event for number in range(FRAMES) for event in frame(number)])
         + refused("kgsl/adreno_cmdbatch_retired"))


def capture(tool, folder, output, trace=TRACE):
    host = Host(tool, folder)
    (folder / "device.pftrace").write_bytes(trace)
    done = subprocess.run([tool, "capture", "-o", output], cwd=folder, text=True, timeout=60,
                          capture_output=True,
                          env={"PATH": f"{MOCKS}{os.pathsep}/usr/bin:/bin", "API": "34",
                               "DEVICE": folder / "device", "TMPDIR": folder / "tmp"})
    assert host.files("device") == []
    return done


def missed(rows):
    return [int(row["missed"]) for row in rows if int(row["missed"] or 0)]


def test_capture_ends_in_the_report_and_a_timeline(tool, tmp_path):
    done = capture(tool, tmp_path, "gpu.pftrace")
    assert done.returncode == 0 and not list((tmp_path / "tmp").iterdir())
    assert "1 hitch" in done.stdout and "com.example.game" in done.stdout
    assert done.stdout.count("root") == 1
    # pytest names its folder after the user, who may be root.
    messages = done.stderr.replace(str(tmp_path), "")
    assert "root" not in messages and "warning" not in messages
    assert len(decode((tmp_path / "gpu.pftrace").read_bytes()).of("gpu_hitch")) == 1
    assert b"1 hitch" in run(tool, "report", tmp_path / "gpu.pftrace").output


@pytest.mark.parametrize("output", ["gpu.csv", "-"])
def test_its_table_is_one_of_frames(tool, tmp_path, output):
    done = capture(tool, tmp_path, output)
    table, report = ((done.stdout, done.stderr) if output == "-" else
                     ((tmp_path / output).read_text(), done.stdout))
    rows = list(csv.DictReader(table.splitlines()))
    assert (done.returncode, len(rows), missed(rows)) == (0, FRAMES, [MISSED])
    assert "1 hitch" in report


def test_markers_that_show_no_frame_are_no_answer(tool, tmp_path):
    idle = wire.as_perfetto(written(ev.APP, (T0, "B|PID|bindService"), (T0 + MS, "E|PID")))
    done = capture(tool, tmp_path, "gpu.pftrace", idle)
    assert done.returncode == 1 and "gfx" in done.stderr


@pytest.mark.parametrize("form", ["perfetto", "redacted"])
def test_the_table_of_frames_says_once_what_is_coarser(tool, form):
    data = TRACE if form == "perfetto" else run(tool, "redact", "-k1000", "-o-", "-",
                                                data=TRACE).output
    result = run(tool, "convert", "-", "--table", "frames", "-o", "-", data=data)
    assert missed(result.rows) == [MISSED]
    assert result.messages.count("root") == 1 and "warning" not in result.messages


def test_open_serves_its_hitches(tool, tmp_path):
    (tmp_path / "trace").write_bytes(TRACE)
    with serving(tool, tmp_path / "trace", "--no-browser") as server:
        timeline = decode(ask(server)[2])
        assert {item.track for item in timeline.of("gpu_frame") + timeline.of("gpu_hitch")
                } <= pinned_tracks(server)
        assert "With root" in server.process.stderr.readline()
    assert len(timeline.of("gpu_frame")) == FRAMES and len(timeline.of("gpu_hitch")) == 1
