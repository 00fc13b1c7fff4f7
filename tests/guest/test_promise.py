# SPDX-License-Identifier: GPL-2.0
"""The bound on healthy devices whose stamps and loads are as awkward as real ones."""

import json

import pytest

from rig import guest, promise, records, replay
from rig.scenarios import HEALTHY, Scenario

from .checks import against_truth


@pytest.mark.parametrize("name", HEALTHY)
def test_healthy_device(boot, main_kernel, name):
    kind, scenario = HEALTHY[name]
    tally = promise.tally_guest(kind, boot(main_kernel, scenario.script(), cpus=1))
    assert not tally.shortfalls(), tally


@pytest.mark.parametrize("profile", ["quest2", "quest3"])
@pytest.mark.parametrize("floor_ns", [100, 3000, 10000])
def test_floor_shows_in_the_error_and_lies_inside_the_bracket(boot, main_kernel, profile, floor_ns):
    result = boot(main_kernel, Scenario(profile, "ms=2000").script(floor_ns=floor_ns), cpus=1)
    errors = [batch.start_ns - true.start_ns for batch, true in against_truth(result)[-100:]
              if batch.start_ns]
    assert records.percentile(errors, 0.5) == pytest.approx(floor_ns, rel=0.1, abs=300)
    # The simulator reads the counter within 2 us of the ready event, or of the context's switch.
    bracket_ns = int(result.sysfs()["bracket_ns"])
    assert floor_ns < bracket_ns < 1.1 * floor_ns + 4000
    assert bracket_ns <= records.of_kind(records.ring(result / "ring"), "clock")[-1].bracket_ns


@pytest.mark.parametrize("profile", ["quest2", "quest3"])
@pytest.mark.parametrize("load", [
    "variety=0 floor_ns=25000", "floor_ns=60000", "floor_ns=200000 retire_late_us=300",
    "slow_floor_ns=40000 awake_min_ms=100 awake_max_ms=500 sleep_ms=200"])
def test_floor_above_the_assumed_one_is_inside_the_bound(boot, main_kernel, profile, load):
    result = boot(main_kernel, Scenario(profile, f"ms=3000 {load}").script(), cpus=1)
    tally = promise.tally_guest("sync", result)
    assert set(tally.shortfalls()) <= {"bound"}, tally
    assert "assumed" not in result.sysfs()["verdict"]


@pytest.mark.parametrize("no_sync", [0, 1])
def test_verdict_says_when_the_bound_is_assumed(boot, main_kernel, no_sync):
    """The software dispatcher has no ready event, so without sync nothing is near a reading."""
    result = boot(main_kernel, f"""
        load_kgsl quest2 no_sync={no_sync}
        load_tsync
        xr-load ms=8000 &
        adreno-tsync status -t 1 >said
        adreno-tsync status -t 1 --json >status.json
        adreno-tsync check -t 1 -o bundle.tar.gz >check
        adreno-tsync record -t 1 -o one.tsync
        adreno-tsync report one.tsync >report
        save_sysfs
        wait
        """, cpus=1, files={"bin/adreno-tsync": guest.tool()})
    verdict = "locked, bound assumed" if no_sync else "locked"
    assert result.sysfs()["verdict"] == verdict
    assert f" {verdict}\n" in result.text("said") and f" {verdict}; " in result.text("check")
    assert json.loads(result.text("status.json"))["floor"] == ("assumed" if no_sync else "shown")
    assert ("The bound is assumed" in " ".join(result.text("report").split())) == no_sync


def test_bracket_allows_for_the_correction_of_each_stamp(boot, main_kernel):
    steps = replay.script([
        records.Row(kind=f"adreno_cmdbatch_{kind}", ns=us * 1000, task="", ctx=7, ts=1, ticks=5000)
        for kind, us in (("queued", 0), ("sync", 40), ("submitted", 80))])
    result = boot(main_kernel, """
        load_kgsl quest2
        load_tsync scalar_probes=0
        ring-reader read -- sh -c 'kgsl-script replay stamp=1 </steps >fired' >ring
        save_sysfs
        """, files={"steps": steps}, cpus=1)
    queued_ns, sync_ns, _ = map(int, result.text("fired").split())
    bracket_ns, latency_ns = (int(result.sysfs()[name]) for name in ("bracket_ns", "latency_ns"))
    assert bracket_ns - (sync_ns - queued_ns) == pytest.approx(2 * latency_ns, rel=0.5)
