# SPDX-License-Identifier: GPL-2.0
"""A GPU that hangs: who is blamed, which times are kept, and how long it stopped."""

import json
import re
import subprocess

import pytest

from rig import records
from rig.scenarios import FAULT, TIMEOUT
from tool.build import build_tool

from .capture_file import run_with_tool
from .checks import against_truth

# By name: the simulator's arguments, the mishap, and the fate of the guilty batch
HANGS = {
    "skipcmd": ("quest2 snapshot_ms=80", FAULT, "emptied"),
    "skipframe": ("quest2 on_fault=skipframe", FAULT, "emptied"),
    "skipib": ("quest2 on_fault=skipib", FAULT, "emptied"),
    "replay": ("quest2 on_fault=replay", FAULT, "retired"),
    "invalidate": ("quest2 on_fault=invalidate", FAULT, "abandoned"),
    "timeout": ("quest2", TIMEOUT, "abandoned"),
    "gmu": ("quest3 snapshot_ms=300", FAULT, "abandoned"),
    "gmu-timeout": ("gen8", TIMEOUT, "abandoned"),
}
# A hang's start is dated by the fit, which is no later than this even while the CPU is cold.
FIT_ERROR_NS = 100_000


def unseen_wait_ns(true, truth):
    """From a guilty batch's turn to its start, which no event gives as it never retires.

    It waits for higher rings, and in a busy guest for the CPU that is submitting it.
    """
    ahead = [other.end_ns for other in truth
             if other.ctx == true.ctx and other.end_ns <= true.hang_began_ns]
    # The truth has only the last submission of a batch that was run again.
    sent_ns = true.submit_ns if true.submissions == 1 else true.queued_ns
    return true.hang_began_ns - max([sent_ns, *ahead])


@pytest.mark.parametrize("name", HANGS)
def test_each_fault_once_with_its_batch_and_length(boot, main_kernel, name, route):
    kgsl, mishap, fate = HANGS[name]
    result = boot(main_kernel, f"""
        load_kgsl {kgsl}
        load_tsync
        echo 1 >/tracing/events/adreno_tsync/enable
        ring-reader read -- xr-load ms=800 variety=0 mishap={mishap} \\
            mishap_odds={40 if mishap == FAULT else 150} >ring || true  # a context may be lost
        cat /tracing/trace >ftrace
        save_truth
        save_sysfs
        """, cpus=1)
    assert result.sysfs()["route"].startswith(route.replace("-", " "))
    pairs = against_truth(result)
    for batch, true in pairs:
        assert ("faulted" in batch.quality) == bool(true.hang_began_ns), (batch, true)
        assert ("skipped" in batch.quality) == (true.fate == "emptied" and not true.hang_began_ns)
        assert bool(batch.start_ns) == (true.fate == "retired"), (batch, true)
        assert true.fate == "retired" or not batch.active_ns
    assert any("skipped" in batch.quality for batch, _ in pairs) == (name == "skipframe")

    hung = sorted((true for _, true in pairs if true.hang_began_ns),
                  key=lambda true: true.hang_ended_ns)
    assert {true.fate for true in hung} == {fate}
    for faults in (records.of_kind(records.ring(result / "ring"), "fault"),
                   records.of_kind(records.ftrace(result / "ftrace"), "adreno_tsync_fault")):
        for fault, true in zip(faults, hung, strict=True):
            assert (fault.ctx, fault.timestamp, fault.pid, fault.tid) == (
                true.ctx, true.timestamp, true.pid, true.tid)
            assert fault.began_ns < fault.fault_ns < fault.resumed_ns
            assert fault.resumed_ns == pytest.approx(true.hang_ended_ns, abs=100_000)
            # It may have waited for a higher ring: for the whole of a game's frame, at worst.
            assert -FIT_ERROR_NS < true.hang_began_ns - fault.began_ns < 8e6
            assert (fault.resumed_ns - fault.began_ns > 2e9) == (mishap == TIMEOUT)


@pytest.mark.parametrize("profile", ["quest2", "quest3"])
def test_a_late_retired_event_does_not_shorten_the_next_batchs_hang(boot, main_kernel, profile):
    """The game queues two batches at a time, so its 20th waits behind its 19th."""
    result = boot(main_kernel, f"""
        load_kgsl {profile}
        load_tsync
        ring-reader read -- xr-load ms=200 variety=0 retire_late_us=1500 \\
            mishap={FAULT} mishap_at=20 >ring
        save_truth
        """, cpus=1)
    ring = records.ring(result / "ring")
    fault, = records.of_kind(ring, "fault")
    ahead, = [batch for batch in records.of_kind(ring, "batch")
              if (batch.ctx, batch.timestamp) == (fault.ctx, fault.timestamp - 1)]
    true, = [true for true in records.table(result / "truth.csv") if true.hang_began_ns]
    assert ahead.retired_ns - true.hang_began_ns > 1e6
    assert fault.began_ns == pytest.approx(true.hang_began_ns, abs=FIT_ERROR_NS)


@pytest.mark.parametrize("module", ["load_tsync", ""])
@pytest.mark.parametrize("profile", ["quest2", "quest3"])
def test_record_top_and_check_show_each_fault(boot, main_kernel, profile, module):
    result = run_with_tool(boot, main_kernel, f"""
        load_kgsl {profile} snapshot_ms=40
        {module}
        adreno-tsync top -d 0.3 >shown &
        shown=$!
        adreno-tsync top -d 0.3 --json >updates &
        updates=$!
        outcome check adreno-tsync check -o bundle.tar.gz -- adreno-tsync record -o hangs.tsync \\
            -- xr-load ms=1500 variety=0 mishap={FAULT} mishap_odds=100 >checked
        sleep 0.7
        kill -INT $shown $updates
        wait
        save_truth
        """)
    truth = records.table(result / "truth.csv")
    hung = sorted((true for true in truth if true.hang_began_ns),
                  key=lambda true: true.hang_ended_ns)
    assert hung
    summary = json.loads(subprocess.check_output(
        [build_tool(), "report", "--json", "-", result / "hangs.tsync"]))
    live = [fault for line in result.text("updates").splitlines()
            for fault in json.loads(line)["faults"]]
    for faults in summary["faults"], live:
        for fault, true in zip(faults, hung, strict=True):
            assert (fault["ctx"], fault["timestamp"], fault["pid"], fault["inferred"]) == (
                true.ctx, true.timestamp, true.pid, False)
            waited_ns = fault["stopped_ns"] - (true.hang_ended_ns - true.hang_began_ns)
            assert fault["process"]
            assert -FIT_ERROR_NS < waited_ns < unseen_wait_ns(true, truth) + FIT_ERROR_NS
    assert re.search(rf"GPU FAULT {len(hung)}, \d s ago: stopped for [\d.]+ ms by batch "
                     rf"{hung[-1].timestamp} of ctx {hung[-1].ctx}, pid {hung[-1].pid} \w",
                     result.text("shown").split("From ")[-1])
    assert f"info  faults      the GPU was reset {len(hung)} time" in result.text("checked")
    assert re.findall(r"^FAIL +(\w+)", result.text("checked"), re.M) == (
        [] if module else ["attachment"])


@pytest.mark.parametrize("module", ["load_tsync", ""])
def test_a_reset_that_outlasts_the_modules_wait_is_one_fault(boot, main_kernel, module):
    result = run_with_tool(boot, main_kernel, f"""
        load_kgsl quest3 snapshot_ms=8000
        {module}
        adreno-tsync record --gpu-only -o capture -- \\
            xr-load ms=500 variety=0 mishap={FAULT} mishap_at=21
        save_truth
        """)
    true, = [true for true in records.table(result / "truth.csv") if true.hang_began_ns]
    fault, = json.loads(subprocess.check_output(
        [build_tool(), "report", "--json", "-", result / "capture"]))["faults"]
    assert (fault["ctx"], fault["timestamp"]) == (true.ctx, true.timestamp)
    assert fault["stopped_ns"] == pytest.approx(true.hang_ended_ns - true.hang_began_ns, abs=8e6)
