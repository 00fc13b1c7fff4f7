# SPDX-License-Identifier: GPL-2.0
"""What the module must have put right by the time that work follows a suspend."""

from types import SimpleNamespace as Row

from rig import modules, records, replay
from rig.host import ROOT

from .checks import batches

BLIND = 3
SUSPENDS = 2
SUSPEND_MS = 200


def test_cpus_are_watched_again_before_tasks_thaw(boot, main_kernel):
    """A returning CPU needs new perf counters. Here it is too busy to make them soon."""
    main_kernel.build()
    busy = modules.build(main_kernel, "busy_cpu", {
        "Kbuild": "obj-m := busy_cpu.o\n", "busy_cpu.c": ROOT / "tests/guest/busy_cpu.c"})
    result = boot(main_kernel, f"""
        insmod /busy_cpu.ko
        load_kgsl quest3
        load_tsync scalar_probes=0
        echo mono_raw >/tracing/trace_clock
        echo 1 >/tracing/events/power/suspend_resume/enable
        echo deep >/sys/power/mem_sleep
        ring-reader read -- sh -c '
            for i in $(seq {SUSPENDS}); do echo mem >/sys/power/state; sleep 1; done' >ring
        grep 'thaw_processes.* begin' /tracing/trace | sed 's/: suspend_resume.*//; s/.* //' >thaws
        """, files={"busy_cpu.ko": busy / "busy_cpu.ko"})
    thaws = [float(seconds) * 1e9 for seconds in result.text("thaws").split()]
    blind = [lost for lost in records.of_kind(records.ring(result / "ring"), "lost")
             if lost.where == BLIND]
    assert len(thaws) == SUSPENDS and len(blind) >= SUSPENDS
    assert not [thaw_ns for thaw_ns in thaws
                if any(lost.from_ns < thaw_ns < lost.to_ns for lost in blind)]


def test_boot_offset_is_fresh_straight_after_a_suspend(boot, main_kernel):
    """MONOTONIC_RAW stops in a suspend, so an offset that seems recent can be far out."""
    def batch(timestamp):
        return b"".join(
            replay.step(Row(kind=f"adreno_cmdbatch_{kind}", task="app", ctx=7, ts=timestamp), 0)
            for kind in ("queued", "submitted", "retired"))
    result = boot(main_kernel, f"""
        load_kgsl quest3 suspend_ms={SUSPEND_MS}
        load_tsync
        echo deep >/sys/power/mem_sleep
        echo 0 >/sys/power/sync_on_suspend
        # The disk alone would take 11 ms to suspend.
        driver=/sys/bus/virtio/drivers/virtio_blk
        disk=$(basename $driver/virtio*)
        echo $disk >$driver/unbind
        ring-reader read -- sh -c '{{
            sleep 0.1; cat /before; usleep 100; echo mem >/sys/power/state; cat /after
        }} | kgsl-script replay' >ring
        echo $disk >$driver/bind
        """, cpus=1, files={"before": batch(1), "after": batch(2)})
    before, after = batches(result)
    # The guest's clock counts instructions, so this holds on any host.
    assert after.submit_ns - before.submit_ns < 4e6, "too far apart to prove anything"
    assert round((after.boot_offset_ns - before.boot_offset_ns) / 1e6) == SUSPEND_MS
