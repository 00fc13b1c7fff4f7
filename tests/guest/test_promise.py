# SPDX-License-Identifier: GPL-2.0
"""The bound on healthy devices whose stamps and loads are as awkward as real ones."""

import pytest

from rig import promise, records, replay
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
