# SPDX-License-Identifier: GPL-2.0
"""What real drivers were seen to do, kept for machines that have none.

The simulator must fire the same events for the same scenes, and the tool must read them right.
Where the simulator and a recording differ, mend the simulator.
"""

import collections
import difflib
import json
import lzma
import re
import subprocess

import pytest

from guest.checks import PROFILES
from rig import real, recordings, records
from rig.kernel import SIMULATOR
from tool.build import build_tool

SIMULATED = set(re.findall(r"^(?:TRACE_EVENT\(|DEFINE_EVENT\(\w+, )(\w+)", "".join(
    path.read_text() for path in SIMULATOR.glob("*_trace.h")), re.M))
# These come by the clock, and not in step with batches.
PERIODIC = r"kgsl_pwrstats|kgsl_gpubusy|kgsl_pwr_request_state .*SLUMBER"
# One build of the simulator is both a quest3 and a gen8, and has the former's fields.
GEN8_ALONE = {"avg_bw"}
# Fields whose values the scene decides. The rest are times, addresses, or a board's own levels.
DECIDED = "ctx ts ctx_prio priority flags recovery fault state rb_id rb_level oldctx newctx".split()


@pytest.fixture(scope="module", params=PROFILES)
def profile(request):
    return request.param


@pytest.fixture(scope="module")
def simulated(boot_once, main_kernel, profile):
    return boot_once(profile, main_kernel, f"load_kgsl {profile} governor=1\n" + recordings.SCRIPT,
                     cpus=1)


@pytest.fixture
def recorded(profile, tmp_path):
    def unpack(scene):
        (tmp_path / scene).write_bytes(lzma.decompress(
            (recordings.FOLDER / profile / f"{scene}.txt.xz").read_bytes()))
        return tmp_path / scene
    return unpack


def events(path):
    return [row for row in records.ftrace(path) if row.kind in SIMULATED
            and not re.match(PERIODIC, f"{row.kind} {row.text}")]


def described(row, decided=DECIDED):
    """The event's name and those of its fields, with the values that were decided"""
    return " ".join([row.kind, *(f"{name}={value}" if name in decided else name
                                 for name, value in re.findall(r"([\w/]+)=([^\s,]*)", row.text)
                                 if name not in GEN8_ALONE)])


def threads(rows, profile):
    """The order of events is the driver's own within each of these. Between them it is a race."""
    apps = ("adreno_cmdbatch_queued", "kgsl_context_create")
    for row in rows:
        # The software dispatcher's sync names the newest queued batch, which is such a race.
        if profile == "quest2" and row.kind == "adreno_cmdbatch_sync":
            row.text = re.sub(r"ts=\d+", "ts=any", row.text)
    return {"apps": [described(row) for row in rows if row.kind in apps],
            "scheduler": [described(row) for row in rows if row.kind not in apps]}


@pytest.mark.parametrize("scene", ["wake", "hang", "timeout", "suspend"])
def test_the_simulator_fires_the_same_events_in_the_same_order(profile, simulated, recorded, scene):
    ours, theirs = (threads(events(path), profile)
                    for path in (simulated / f"{scene}.txt", recorded(scene)))
    assert len(theirs["scheduler"]) > 20
    for name in theirs:
        assert not list(difflib.unified_diff(theirs[name], ours[name])), name


def lives(rows):
    """The different series of events that batches go through, whichever they are"""
    series = collections.defaultdict(list)
    for row in rows:
        # The software dispatcher's sync need not name its own batch.
        if re.fullmatch(r"adreno_cmdbatch_(?!sync).*", row.kind) and row.ts:
            series[row.ctx, row.ts].append(described(row, ["flags", "recovery"]))
    return {" | ".join(life) for life in series.values()}


def test_the_simulator_has_the_same_kinds_of_batch(simulated, recorded):
    theirs = lives(events(recorded("frames")))
    assert len(theirs) >= 3
    assert lives(events(simulated / "frames.txt")) == theirs


def tool(command, trace, *arguments):
    return subprocess.check_output([build_tool(), command, "--trace-clock", "mono_raw", trace,
                                    *arguments], text=True)


@pytest.mark.parametrize("scene", recordings.SCENES)
def test_the_tool_gives_each_batch_once_and_inside_its_bound(profile, recorded, scene, tmp_path):
    trace = recorded(scene)
    first, *_, last = records.ftrace(trace)
    truth = [true for true in records.table(recordings.FOLDER / profile / "truth.csv")
             if first.ns <= true.queued_ns <= last.ns]
    tool("convert", trace, "-o", tmp_path / "batches.csv")
    pairs = real.paired(records.table(tmp_path / "batches.csv"), truth)
    for batch, true in pairs:
        assert ("faulted" in batch.quality) == (true.fate == "hung")
        if batch.start_ns and true.fate != "marker":
            assert records.error_ns(batch, true) <= batch.error_ns, (batch, true)
    assert sum(bool(batch.start_ns) for batch, _ in pairs) >= len(pairs) / 2 > 1

    faults = json.loads(tool("report", trace, "--json", "-"))["faults"]
    hung = [true for true in truth if true.fate == "hung"]
    assert len(hung) == (scene in ("hang", "timeout"))
    assert [(fault["ctx"], fault["timestamp"]) for fault in faults] == [
        (true.ctx, true.timestamp) for true in hung]
