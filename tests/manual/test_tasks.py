# SPDX-License-Identifier: GPL-2.0
"""The task pages' commands, as they stand there, against what was scripted or simulated."""

import re
from dataclasses import replace

import pytest
import zstandard
from pytest import approx

from guest.steady_loads import LOADS
from rig import records
from rig.host import ROOT
from tool import loops, test_retail as retail
from tool.loops import Part
from tool.timeline import decode
from tool.wire import as_perfetto

from .pages import FENCED, PORTABLE, quotes, steps
from .user import User

TASKS = sorted(path.stem for path in (ROOT / "Documentation/tasks").glob("*.md"))
MS = 10**6
# The sample's game, from tests/programs/stutter.c: each trouble with the refresh that it begins at
PLANTED = {"gpu_load": 90, "cpu_busy": 180, "preempted": 270, "thermal": 690}
HZ, GPU_MS, TOP_MHZ, CAP_MHZ = 90, 7.2, 690, 350
COOL = Part(2, mhz=690, cap=690)


def game(*parts, seed=0):
    return as_perfetto(loops.game(*parts, seed=seed))


def hitches(report):
    return sorted((hitch for context in report["contexts"] for hitch in context["hitches"]),
                  key=lambda hitch: hitch["start_ns"])


def cause(hitch):
    return hitch["causes"][0]["cause"]


def check_planted(report):
    found = hitches(report)
    assert list(map(cause, found)) == list(PLANTED)
    for hitch, refresh in zip(found, PLANTED.values()):
        assert (hitch["start_ns"] - found[0]["start_ns"]) * HZ / 1e9 == approx(
            refresh - PLANTED["gpu_load"], abs=2)


def check_retail(report):
    assert [hitch["missed"] for hitch in hitches(report)] == [retail.MISSED]


@pytest.mark.parametrize("task", TASKS)
def test_each_page_has_a_test_and_suits_every_shell(release, task):
    assert f"test_{task.replace('-', '_')}" in globals()
    page = (release.root / f"Documentation/tasks/{task}.md").read_text()
    commands = [step.text for step in steps(page) if step.is_command]
    assert commands and [line for line in commands if not PORTABLE.fullmatch(line)] == []
    prose = FENCED.sub("", page)
    assert "simulat" in prose
    # No test would see a command that is inline or merely indented.
    assert re.findall(r"(?m)(?:`|^ {4,})(?:adreno-tsync|adb) .*", prose) == []


def test_readme(release, tmp_path):
    """It is no walk, as it also builds. Each block of output in it must be the sample's report."""
    reader = User(release, "README.md", tmp_path)
    commands = [step.text.split(" #")[0].strip() for step in reader.left if step.is_command]
    capture, report = ("adreno-tsync capture -t 10 -o game.pftrace",
                       "adreno-tsync report samples/stutter.tsync")
    assert capture in commands and report in commands
    reader.plays(retail.TRACE)
    said = {line: reader.run(line) for line in commands
            if re.match("adreno-tsync (capture|report) ", line)}
    assert f"{retail.MISSED} refreshes missed" in said[capture]
    quoted = [step.text for step in reader.left if not step.is_command]
    assert quoted and [text for text in quoted if not quotes(text, said[report])] == []


def test_the_sample_is_small(release):
    assert (release.root / "samples/stutter.tsync").stat().st_size < 400_000


def test_the_table_has_every_cause(release):
    rows = (ROOT / "tools/adreno-tsync/analysis/causes/cause_rows.h").read_text()
    page = (release.root / "Documentation/tasks/stutter.md").read_text()
    assert re.findall(r"(?m)^\| `(\w+)` \|", page) == re.findall(r'(?m)^CAUSE\(\w+, "(\w+)"', rows)


def test_stutter(user):
    user.plays(retail.TRACE)
    user.types("capture")
    assert 'atrace_apps: "com.example.game"' in user.text("device.cfg")
    check_retail(user.asks("report"))
    assert f"{retail.MISSED} refreshes missed" in user.text("game.html")
    check_planted(user.asks("report samples/"))
    user.sees_what_is_quoted()
    timeline = user.opens()
    assert (len(timeline.of("gpu_frame")), len(timeline.of("gpu_hitch"))) == (retail.FRAMES, 1)


@pytest.mark.parametrize("cpu, gpu, limit", [
    (3, 4, "paced"), (3, 13, "gpu_bound"), (13, 4, "cpu_bound")])
def test_bound(user, cpu, gpu, limit):
    user.plays(game(replace(COOL, cpu=cpu, gpu=gpu)))
    user.types("capture")
    app, = user.asks("report")["apps"]
    assert (app["limit"], app["headroom_ns"] / MS) == (limit, approx(10 - max(cpu, gpu), abs=0.2))
    assert f"Limit of com.example.game (pid 1000): {limit}\n" in user.output
    app, = user.asks("samples/")["apps"]
    assert (app["limit"], app["headroom_ns"] / MS) == ("paced", approx(1000 / HZ - GPU_MS, abs=0.2))
    user.sees_what_is_quoted()


def test_warm(user):
    def phases(report):
        return [(phase["limit"], round(phase["gpu_hz"] / 1e6))
                for phase in report["apps"][0]["phases"]]

    user.plays(game(replace(COOL, seconds=4, gpu=8), Part(4, gpu=16, every=0, mhz=345, cap=345)))
    user.types("capture")
    assert phases(user.asks("report")) == [("paced", 690), ("gpu_bound", 345)]
    report = user.asks("report samples/")
    assert phases(report) == [("paced", TOP_MHZ), ("gpu_bound", CAP_MHZ)]
    user.sees_what_is_quoted()
    cool, warm = (phase["range"] for phase in report["apps"][0]["phases"])
    app, = user.asks(f'--range-a "{cool}" --range-b "{warm}"')["apps"]
    assert app["frame_gpu_ns"]["b"]["value"] / MS == approx(GPU_MS * TOP_MHZ / CAP_MHZ, rel=0.02)
    assert app["frame_cycles"]["change_percent"]["value"] == approx(0, abs=2)
    user.sees_what_is_quoted()


def test_hang(user, boot, main_kernel):
    truth = user.connects(boot, main_kernel, "load_kgsl quest3 snapshot_ms=300",
                          play="rare-trouble 4 2:fault")
    true, = (true for true in truth if true.hang_began_ns)
    user.types_adb("pull")
    report = user.asks("report")
    fault, = report["faults"]
    assert report["verdict"] == "incomplete"
    assert (fault["pid"], fault["ctx"], fault["timestamp"]) == (true.pid, true.ctx, true.timestamp)
    assert fault["stopped_ns"] == approx(true.hang_ended_ns - true.hang_began_ns, abs=8 * MS)
    user.sees_what_is_quoted()


def test_rare_stutter(user, boot, main_kernel):
    user.connects(boot, main_kernel, "load_kgsl quest3",
                  play="rare-trouble 7 2.5:gpu_load 5:cpu_busy >planted.csv")
    planted = records.table(user.guest / "planted.csv")
    assert re.findall(r"(stutter-\d+).*\((\w+)\)", user.types_adb("record")) == [
        ("stutter-001", "gpu_load"), ("stutter-002", "cpu_busy")]
    user.sees_what_is_quoted()
    user.types_adb("pull")
    assert {row["cause"]: row["hitches"] for row in user.asks("report")["causes"]} == {
        trouble.kind: 1 for trouble in planted}
    assert [(cause(hitch), hitch["start_ns"]) for hitch in hitches(user.asks("--html"))] == [
        (trouble.kind, approx(trouble.boot_ns, abs=30 * MS)) for trouble in planted]
    assert "LoadLevel" in user.text("stutter.html")


def test_compute(user, boot, main_kernel):
    load = LOADS["marked-tokens"]
    truth = user.connects(boot, main_kernel, "load_kgsl quest3",
                          files={"benchmark": f"#!/bin/sh\nexec {load.command()}\n".encode()})
    user.types_adb("pull")
    app, = user.asks("report")["apps"]
    busy = sum(true.active_ns for true in truth) / (truth[-1].end_ns - truth[0].start_ns)
    assert (app["kind"], app["gpu_idle_percent"]) == ("iterations", approx(100 - 100 * busy, abs=1))
    assert app["frame_gpu_ns"]["p50"] == approx(load.gpu_us * 1000, rel=0.02)
    longest = max(app["gaps"], key=lambda gap: gap["ns"])
    assert (longest["marker"], longest["ns"]) == (
        "Sample", approx(load.tokens * load.cpu_us * 1000, rel=0.05))
    user.sees_what_is_quoted()


def test_gate(user):
    def compare_with(new, status):
        for run in 1, 2, 3:
            for line, part, seed in zip(captures, (replace(COOL, gpu=8), new), (run, run + 3)):
                user.plays(game(part, seed=seed))
                user.run(line.replace("1.pftrace", f"{run}.pftrace"))
        return user.run(gate, status)

    user.plays(game(COOL))
    captures = [user.types("old1.pftrace"), user.types("new1.pftrace")]
    gate = user.left[0].text
    compare_with(replace(COOL, gpu=8), 0)
    compare_with(Part(2, gpu=16, every=0, mhz=345, cap=345), 4)
    compare_with(replace(COOL, gpu=9), 3)
    app, = user.asks("compare", status=3)["apps"]
    assert app["frame_cycles"]["change_percent"]["value"] == approx(100 * (9 / 8 - 1), abs=0.5)
    assert user.text("summary.md").startswith("### Failed")
    user.sees_what_is_quoted()


def test_new_board(user, boot, main_kernel):
    truth = user.connects(boot, main_kernel, "load_kgsl quest3\nxr-load ms=14000 variety=0 &",
                          after="wait")
    assert re.search(r"Clock: +locked", user.types_adb("status"))
    findings = user.types_adb("check")
    user.sees_what_is_quoted()
    assert {line.split()[0] for line in findings.splitlines()} == {"ok", "info"}
    page = (user.release.root / "Documentation/tasks/new-board.md").read_text()
    assert re.findall(r"(?m)^\| `(\w+)` \|", page) == re.findall(r"(?m)^ok +(\w+)", findings)
    assert int(re.search(r"load +(\d+)", findings)[1]) == approx(len(truth) * 10 / 14, rel=0.05)
    user.types_adb("pull")
    bundle = user.unpacks("check.tar.gz")
    assert bundle.keys() == {"findings.txt", "system.txt", "formats.txt", "capture.tsync"}
    assert bundle["findings.txt"].decode() == findings
    assert not re.search(b"compositor|RenderThread", b"".join(bundle.values()))


def test_share(user):
    user.types("redact")
    check_planted(user.asks("report"))
    user.sees_what_is_quoted()
    user.types("convert")
    assert decode((user.folder / "shared.pftrace").read_bytes()).of("gpu_hitch")
    sample = (user.folder / "samples/stutter.tsync").read_bytes()
    assert b"recorder" in zstandard.decompress(sample)
    for name in "shared.tsync", "shared.pftrace", "shared.html":
        shared = (user.folder / name).read_bytes()
        assert b"LoadLevel" in shared and b"recorder" not in shared, name
