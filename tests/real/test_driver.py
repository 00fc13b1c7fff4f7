# SPDX-License-Identifier: GPL-2.0
"""The main job on a real KGSL, against the hardware model's truth.

With --junitxml, pytest keeps each test's count of batches, and its median and worst error. About
1 us of a passive error is the model's time to emulate a register read.

Beyond the table in Documentation/testing.md, the compute ring has run on both of Qualcomm's
drivers, and hardware fences on gen7-9-0. record, top, check and the counters have run by name, and
the demo by the typed route. On 6.12, with kCFI, KASAN and lockdep, only gfx-kernel.le.0.0 has run,
through sleep and a hang.
"""

import json
import subprocess

import pytest

from guest import capture_file
from guest.checks import batches
from guest.test_batches import check_demo
from guest.test_counters import UTILIZATION
from guest.test_live_commands import findings
from rig import demo, hardware, real, records
from rig.scenarios import FAULT, TIMEOUT
from tool.build import build_tool

LOADED = "load_kgsl drift_ppb=90000 governor=1; load_tsync"
SAVE = "save_truth; save_sysfs"
# Quest 3's GPU sleeps the latest, after 1.1 s.
SLEEPY = "ms=2000 awake_min_ms=500 awake_max_ms=900 sleep_ms=1500"
# The software dispatcher keeps the ticks of this many batches.
TICK_SLOTS = 120
# The GPU's always-on counter, in each of its places
COUNTER_REGISTERS = {word + half for word in (0x8e7, 0x980, 0x1f840, 0x1f880, 0x1f888)
                     for half in (0, 1)}


def events(result, what):
    return [row for row in records.table(result / "hardware.csv") if row.what == what]


def against_truth(result, rows):
    """Each batch that the hardware ran is there once, and no time is outside its bound.

    Returns the pairs of those that ran.
    """
    pairs = real.paired(rows, real.truth(result))
    for batch, true in pairs:
        assert ("faulted" in batch.quality) == (true.fate == "hung"), (batch, true)
        assert batch.pid == true.pid
        if batch.start_ns and true.fate != "marker":
            assert true.fate == "ran", (batch, true)
            assert records.error_ns(batch, true) <= batch.error_ns, (batch, true)
    ran = [pair for pair in pairs if pair[1].fate == "ran"]
    # KGSL drops the retired events of a context that is gone, and may overwrite the ticks of a
    # batch that many others have overtaken.
    kept = [batch for batch, true in ran if "detached" not in batch.quality and (
        not records.doubtful(batch) or
        sum(batch.submit_ns < other.submit_ns < true.end_ns for other, _ in ran) < TICK_SLOTS)]
    assert sum(map(records.doubtful, kept)) <= 0.02 * len(kept)
    assert not events(result, "unmapped_access")
    assert not COUNTER_REGISTERS & {row.value for row in events(result, "unpowered_access")}
    return ran


@pytest.fixture
def judge(route, record_property):
    """against_truth() for the module's ring. pytest's --junitxml keeps the errors."""
    def check(result):
        ran = against_truth(result, batches(result))
        assert result.sysfs()["route"].startswith(route.replace("-", " "))
        errors = [records.error_ns(*pair) for pair in ran if not records.doubtful(pair[0])]
        record_property("errors", (len(ran), records.percentile(errors, 0.5), max(errors)))
        return ran
    return check


def test_sleep_preemption_and_the_governor(run, judge):
    result = run(f"{LOADED}; ring-reader read -- xr-load {SLEEPY} >ring; {SAVE}")
    ran = judge(result)
    assert len(ran) > 700 and len(events(result, "on")) >= 3
    # A wake and a sleep can account for two levels.
    assert len({row.value for row in events(result, "mhz")}) > 2 or not real.driver().has_governor
    assert any(true.active_ns < true.end_ns - true.start_ns for _, true in ran), "no preemption"
    for batch, true in ran:
        assert batch.tid == true.tid
        assert not batch.active_ns or batch.active_ns == pytest.approx(true.active_ns, rel=5e-4,
                                                                       abs=200)


def test_another_board(run, judge):
    """Its bus makes each stamp 24 us late or more, its counter runs on, and its GMU is older."""
    result = run(f"""
        load_kgsl drift_ppb=-150000 read_ns=12000 restart=0 context_queues=0 hfi_minor=2
        load_tsync
        ring-reader read -- xr-load {SLEEPY} >ring
        {SAVE}
        """)
    errors = [records.error_ns(*pair) for pair in judge(result) if pair[0].start_ns]
    assert len(errors) > 700 and records.percentile(errors, 0.5) > 15000


def test_suspend(run, judge):
    result = run(f"""
        {LOADED}
        (for i in 1 2 3; do sleep 0.5; deep_suspend; done) &
        ring-reader read -- xr-load ms=2000 >ring
        wait $!
        {SAVE}
        """, cpus=2)
    assert len(judge(result)) > 700 and result.text("dmesg").count("PM: suspend exit") == 3


@pytest.mark.parametrize("mishap", [FAULT, TIMEOUT], ids=["hang", "timeout"])
def test_hang(run, judge, mishap):
    result = run(f"""
        {LOADED}
        ring-reader read -- adreno-tsync record -o capture -- sh -c '
            xr-load ms=1500 variety=0 mishap={mishap} mishap_at=60; sleep 1' >ring
        {SAVE}
        """)
    ran = judge(result)
    hung, = [true for true in real.truth(result) if true.fate == "hung"]
    resumed_ns = min(true.start_ns for _, true in ran if true.start_ns > hung.end_ns)
    assert sum(true.start_ns > hung.end_ns for _, true in ran) > 100
    fault, = records.of_kind(records.ring(result / "ring"), "fault")
    assert (fault.ctx, fault.timestamp, fault.pid) == (hung.ctx, hung.timestamp, hung.pid)
    assert fault.began_ns < hung.end_ns < fault.fault_ns
    # The module waits 5 s for the GPU to be back. On the debug kernel a snapshot takes longer.
    if resumed_ns - fault.fault_ns < 5e9:
        assert fault.fault_ns < fault.resumed_ns < resumed_ns

    told, = json.loads(subprocess.check_output(
        [build_tool(), "report", "--json", "-", result / "capture"]))["faults"]
    assert (told["ctx"], told["timestamp"], told["process"]) == (hung.ctx, hung.timestamp, "game")
    # The trace cannot tell when, in its frame's work, the batch hung.
    assert told["stopped_ns"] == pytest.approx(resumed_ns - hung.end_ns, abs=12e6)


def test_killed_process(run, judge):
    result = run(f"{LOADED}; ring-reader read -- xr-load ms=1000 kill_ms=500 >ring; {SAVE}")
    ran = judge(result)
    last_ns = {batch.thread: true.end_ns for batch, true in ran}
    assert last_ns["compositor"] - last_ns["RenderThread"] > 4e8


def test_reloads_of_either_module(run, judge):
    result = run(f"""
        {LOADED}
        load() {{ ring-reader read -- xr-load ms=400 >>ring; }}
        load
        rmmod adreno_tsync
        load_tsync
        load
        refused unload_kgsl
        echo 0 >$TSYNC/attach
        sleep 2
        unload_kgsl
        echo 1 >$TSYNC/attach
        load_kgsl
        load
        {SAVE}
        """)
    assert len(judge(result)) > 3 * 140


def test_compute_ring(run, gpu, judge):
    if gpu not in hardware.WITH_COMPUTE_RING:
        pytest.skip("this GPU has no compute ring")
    result = run(f"""
        {LOADED}
        echo 1 >/sys/class/kgsl/kgsl-3d0/lpac
        ring-reader read -- xr-load ms=1000 compute=1 >ring
        {SAVE}
        """)
    ran = judge(result)
    compute = [true for batch, true in ran if batch.thread == "panel"]
    assert len(compute) > 80
    assert any(other.start_ns < true.start_ns < other.end_ns and
               other.active_ns == other.end_ns - other.start_ns
               for true in compute for _, other in ran), "none ran beside graphics"


def test_hardware_fences(run, gpu, judge):
    if gpu not in hardware.WITH_HARDWARE_FENCES:
        pytest.skip("the model has no hardware fences for this GPU")
    result = run(f"""
        {LOADED}
        echo 1 >/tracing/events/kgsl/adreno_syncobj_submitted/enable
        ring-reader read -- xr-load ms=1000 chained=1 >ring
        cat /tracing/trace >ftrace
        {SAVE}
        """)
    ran = judge(result)
    if "HW fences not supported" in result.text("dmesg"):
        pytest.skip("the driver was built with no driver of hardware fences")
    assert len(records.ftrace(result / "ftrace")) > 80
    assert sum(batch.ring_ns - batch.submit_ns > 1e6 for batch, _ in ran) > 80


def test_direct_reads(run, gpu, judge):
    if not hardware.GPUS[gpu].has_gmu:
        pytest.skip("the module cannot derive this GPU's register")
    result = run(f"""
        load_kgsl drift_ppb=90000
        load_tsync direct=1
        ring-reader read -- xr-load {SLEEPY} >ring
        {SAVE}
        """)
    assert len(judge(result)) > 700 and result.sysfs()["source"] == "direct"


def convert(result, table):
    subprocess.run([build_tool(), "convert", result / "capture", "--table", table, "-o",
                    result / f"{table}.csv"], check=True)
    return records.table(result / f"{table}.csv")


@pytest.mark.parametrize("module", ["load_tsync", ""], ids=["module", "stock"])
def test_record_with_counters(run, module):
    result = run(f"""
        load_kgsl drift_ppb=90000 governor=1
        {module}
        adreno-tsync record --enable-perfcounter --counters -o capture -- \\
            xr-load variety=0 {SLEEPY}
        save_truth
        """)
    rows = convert(result, "batches")
    for row in rows:
        row.quality = set(row.quality.split("|"))
        # Without the module the capture is in BOOTTIME, which the guest keeps to a microsecond.
        row.error_ns += 0 if module else 1000
    ran = against_truth(result, rows)
    shares = capture_file.series(capture_file.read(result / "capture"), UTILIZATION)
    assert sum(row.value * row.total for row in shares) / 1e5 == pytest.approx(
        sum(true.active_ns for _, true in ran), rel=0.03)

    report = json.loads(subprocess.check_output(
        [build_tool(), "report", "--json", "-", result / "capture"]))
    assert report["verdict"] == "trusted" and not report["faults"]

    told = [row for row in convert(result, "series") if row.name == "gpu_frequency"]
    clocks = events(result, "mhz")
    steady = [true for _, true in ran
              if not any(true.start_ns - 1e5 < clock.ns < true.end_ns + 1e5 for clock in clocks)]
    assert len(steady) > len(ran) / 2
    for true in steady:
        hz, mhz = ([row.value for row in rows if row.ns < true.start_ns][-1]
                   for rows in (told, clocks))
        assert hz == mhz * 10**6, true


def test_top_and_check(run):
    result = run("""
        load_kgsl
        load_tsync
        adreno-tsync check -o bundle.tar.gz -- xr-load ms=1500 >checked
        rm /tmp/queued.csv
        xr-load ms=2500 variety=0 &
        adreno-tsync top -n 2 --json >updates
        wait $!
        save_truth
        """)
    assert set(findings(result.text("checked")).values()) <= {"ok", "info"}
    update = json.loads(result.text("updates").splitlines()[-1])
    truth = real.truth(result)
    assert {row["pid"] for row in update["processes"]} == {true.pid for true in truth}
    for row in update["processes"]:
        own = [true for true in truth if true.pid == row["pid"]]
        assert row["gpu_percent"] == pytest.approx(
            sum(true.active_ns for true in own) / 2.5e7, rel=0.06), row


def test_demo(real_kernel, gpu, guest_folder, capsys):
    demo.on_real_driver(real.driver(), gpu, guest_folder)
    check_demo(guest_folder, capsys.readouterr().out,
               cap_has_event=b"kgsl_thermal_constraint" in real.driver().module.read_bytes())
