# SPDX-License-Identifier: GPL-2.0
"""adreno-tsync record, against the module and the simulated KGSL."""

import re
import subprocess

import pytest

from rig import records
from tool.build import build_tool

from . import capture_file
from .capture_file import (BOOT, BUSY, FREQUENCY, KGSL_POWER, KGSL_RETIRED, MARKER, MEMORY,
                           MONO_RAW, NOBODY, run_with_tool, series, status)
from .checks import any_profile

SECOND = 10**9
ACTIVE, SLUMBER = 0x02, 0x80


@pytest.fixture
def run(boot, main_kernel):
    return lambda script, kernel=main_kernel, files=None: run_with_tool(boot, kernel, script, files)


def span_ns(capture):
    return capture.batch[-1].ns - capture.batch[0].ns


def assert_unbroken(capture, truth):
    """From its first batch to its last, it has every one that ran."""
    have = {(batch.ctx, batch.timestamp) for batch in capture.batch}
    first_ns, last_ns = capture.batch[0].ns, capture.batch[-1].ns
    due = {(true.ctx, true.timestamp) for true in truth
           if true.fate == "retired" and first_ns < true.end_ns < last_ns - SECOND // 50}
    assert due and due <= have


def test_around_a_command_has_every_batch_and_the_counters(run, kernel):
    result = run(f"""
        load_kgsl {any_profile(kernel)} idle_ms=80
        load_tsync
        tracing_state() {{
            (cd /tracing && ls instances && cat set_event trace_clock tracing_on trace_options)
        }}
        tracing_state >before
        adreno-tsync record -o capture -- xr-load ms=1500 awake_min_ms=1200 awake_max_ms=1200 \
            sleep_ms=200 2>said
        tracing_state >after
        save_truth
        save_sysfs
        """, kernel)
    capture = capture_file.read(result / "capture")
    truth = records.table(result / "truth.csv")
    assert capture.timebase == MONO_RAW
    for batch, true in records.paired(capture.batch, truth):
        assert not batch.start_ns or records.error_ns(batch, true) <= batch.error_ns
    assert f"recorded {len(truth)} batches" in result.text("said")
    assert "warning" not in result.text("said")
    assert {name.pid for name in capture.name if name.name} >= {true.pid for true in truth}

    assert {row.value for row in series(capture, FREQUENCY)} == {690000}
    busy, = series(capture, BUSY)
    worked_ns = sum(true.active_ns for true in truth if true.end_ns <= busy.ns)
    assert busy.value == pytest.approx(worked_ns / 1000, rel=0.02)
    assert busy.total == pytest.approx(10**6, rel=0.02)
    assert {row.event for row in capture.kgsl} == {KGSL_POWER}
    assert [row.value for row in capture.kgsl if row.value in (ACTIVE, SLUMBER)][:3] == [
        ACTIVE, SLUMBER, ACTIVE]
    slept_ns = next(row.ns for row in capture.kgsl if row.value == SLUMBER)
    idle_ns = slept_ns - max(true.end_ns for true in truth if true.end_ns < slept_ns)
    assert idle_ns == pytest.approx(80e6, abs=10e6)

    assert result.text("after") == result.text("before")
    assert result.sysfs()["consumers"] == "0"


@pytest.mark.parametrize("profile", ["quest2", "quest3"])
def test_memory_markers_and_scheduling_are_recorded(run, profile):
    result = run(f"""
        load_kgsl {profile}
        load_tsync
        echo 0 >/tracing/tracing_on
        xr-load ms=1500 variety=0 memory_mb=10 grow_kb=64 markers=1 &
        sleep 0.3
        adreno-tsync record -o capture -t 2 &
        sleep 0.2
        adreno-tsync record -o gpu_only -t 0.5 --gpu-only
        wait
        save_truth
        """)
    capture, truth = capture_file.read(result / "capture"), records.table(result / "truth.csv")
    game, = {name.pid for name in capture.name if name.name == "game" and not name.tid}
    began_ns = min(true.queued_ns for true in truth)
    *held, released = [row for row in series(capture, MEMORY) if row.pid == game]
    # The Quest 2 has no event for it, so there it is polled.
    assert len(held) >= (4 if profile == "quest2" else 100) and released.value == 0
    for row in held:
        frames = (row.ns - began_ns) * 90 / SECOND
        assert row.value == pytest.approx(40 * 2**20 + frames * 65536, abs=1.1 * 65536)
    assert held[0].ns < capture.batch[0].ns + 5e6
    marks = [row for row in series(capture, MARKER) if row.name == "frame" and row.pid == game]
    assert 2 * len(marks) == sum(true.pid == game and true.queued_ns > marks[0].ns
                                 for true in truth) > 150
    assert capture.switch and capture.waking

    capture = capture_file.read(result / "gpu_only")
    assert series(capture, MEMORY) and not capture.switch + series(capture, MARKER)


def test_a_full_disk_keeps_the_part_and_names_it(run):
    result = run("""
        load_kgsl quest3
        load_tsync
        mkdir /small
        mount -t tmpfs -o size=128k none /small
        echo old >/small/capture
        xr-load ms=3000 variety=0 &
        outcome full adreno-tsync record --gpu-only -t 60 -o /small/capture
        adreno-tsync convert /small/capture.part -o part.csv 2>part.err
        cp /small/capture .
        ls -A /small >files
        wait
        save_truth
        """)
    assert status(result, "full") == 1
    assert re.search(r"(?s)No space left.*kept as /small/capture.part", result.text("full.err"))
    assert result.text("files").split() == ["capture", "capture.part"]
    assert result.text("capture") == "old\n" and "cut short" in result.text("part.err")
    assert len(records.table(result / "part.csv")) > 400


def test_ways_to_stop(run):
    result = run("""
        load_kgsl quest3
        load_tsync
        xr-load ms=12000 variety=0 &
        stop() {
            local name=$1 signal=$2 status=0
            shift 2
            adreno-tsync record -o $name "$@" 2>$name.err &
            sleep 0.5
            read -r uptime _ </proc/uptime
            kill -$signal $!
            echo $uptime >$name.signalled
            wait $! || status=$?
            echo $status >$name.status
        }
        outcome timed adreno-tsync record -t 1 -o timed
        stop interrupted INT
        stop terminated TERM -t 5
        stop hung_up HUP
        stop flight INT --last 0.2
        stop outlived HUP -t 1
        stop command INT -- sleep 100
        outcome limited adreno-tsync record -t 0.5 -o limited -- sleep 100
        (adreno-tsync record -t 1 -o unheard 2>&1; echo $? >unheard.status) | true
        (outcome piped adreno-tsync record -o - -- sh -c 'echo chatter; sleep 1') | cat >piped
        pidof sleep >sleepers || true
        ls /tracing/instances >instances
        wait
        save_truth
        """)
    truth = records.table(result / "truth.csv")
    for name, seconds in {"timed": 1, "interrupted": None, "terminated": None, "hung_up": None,
                          "flight": 0.2, "outlived": 1, "command": None, "limited": 0.5,
                          "unheard": 1, "piped": 1}.items():
        capture = capture_file.read(result / name)
        assert status(result, name) == 0, name
        # Setting up takes a varying part of the half second before a signal.
        if not seconds:
            seconds = float(result.text(f"{name}.signalled")) - capture.batch[0].ns / SECOND
            assert seconds > 0.1, name
        # It lingers for up to 0.15 s, for the records of the last batches.
        assert seconds - 0.05 <= span_ns(capture) / SECOND <= seconds + 0.2, name
        assert_unbroken(capture, truth)
    assert "chatter" in result.text("piped.err")
    assert result.text("sleepers") == result.text("instances") == ""


def test_flight_recorder_keeps_the_end_and_the_state_before_it(run):
    result = run("""
        load_kgsl quest3
        load_tsync
        adreno-tsync record --last 1 -o capture -- xr-load ms=3000 variety=0 2>said
        save_truth
        """)
    capture = capture_file.read(result / "capture")
    truth = records.table(result / "truth.csv")
    last_ns = max(true.end_ns for true in truth)
    assert capture.batch[-1].end_ns == pytest.approx(last_ns, abs=10000)
    assert 0.9 * SECOND <= span_ns(capture) <= SECOND
    assert_unbroken(capture, truth)
    assert f"recorded {len(capture.batch)} batches in 1.0 s" in result.text("said")

    # The GPU woke, and was given its frequency, two seconds before the window.
    start = pytest.approx(capture.batch[0].ns, abs=0.02 * SECOND)
    assert [(row.ns, row.value) for row in capture.kgsl] == [(start, ACTIVE)]
    assert [(row.ns, row.value) for row in series(capture, FREQUENCY)] == [(start, 690000)]
    assert capture.clock[0].ns < capture.batch[0].ns
    assert capture.snapshot[0].ns < capture.batch[0].ns
    assert {name.pid for name in capture.name} >= {true.pid for true in truth}


def test_loss_is_counted_and_reported(run):
    result = run("""
        load_kgsl quest3
        load_tsync ring_records=64
        flood() {
            adreno-tsync record -o $1 2>$1.err &
            sleep 0.2
            kgsl-script flood batches=20
            kill -STOP $!
            kgsl-script flood batches=$2 per_second=50000 first_context=200
            kill -CONT $!
            sleep 0.2
            kill -INT $!
            wait $!
        }
        flood ring 1000
        rmmod adreno_tsync
        flood trace 12000
        """)
    capture = capture_file.read(result / "ring")
    lost = sum(hole.batches for hole in capture.lost)
    assert lost > 900 and lost + len(capture.batch) == 1020
    assert re.search(rf"warning: .* {lost} batches .*lost", result.text("ring.err"))

    capture = capture_file.read(result / "trace")
    lost = sum(hole.events for hole in capture.lost)
    assert lost and len([row for row in capture.kgsl if row.event == KGSL_RETIRED]) < 12020
    assert all(hole.ns == hole.from_ns < hole.to_ns for hole in capture.lost)
    assert re.search(rf"warning: .* {lost} trace events were lost", result.text("trace.err"))


def test_without_the_module_kgsl_events_give_the_same_batches(run):
    result = run("""
        load_kgsl quest3 drift_ppb=40000
        echo 1 >/tracing/options/latency-format
        adreno-tsync record -o capture -- xr-load ms=1000 variety=0 2>said
        save_truth
        load_tsync
        echo 0 >$TSYNC/attach
        adreno-tsync record -o detached -- xr-load ms=100 2>detached.err
        """)
    assert "the module is not loaded: using KGSL's own events" in result.text("said")
    assert "loaded but detached: using KGSL's own events" in result.text("detached.err")
    assert capture_file.read(result / "detached").kgsl
    assert capture_file.read(result / "capture").timebase == BOOT

    # With no suspend and no NTP, the guest's BOOTTIME is its MONOTONIC_RAW to within a microsecond.
    subprocess.run([build_tool(), "convert", result / "capture", "-o", result / "batches.csv"],
                   check=True)
    pairs = records.paired(records.table(result / "batches.csv"),
                           records.table(result / "truth.csv"))
    assert len(pairs) > 300
    for batch, true in pairs:
        assert (batch.pid, batch.tid) == (true.pid, true.tid) and batch.process
        assert records.error_ns(batch, true) <= batch.error_ns + 1000 <= 50000


def test_counters_keep_their_place_across_a_suspend(run):
    result = run("""
        load_kgsl quest2 suspend_ms=50
        load_tsync
        adreno-tsync record -o capture -- sh -c 'xr-load ms=200; sleep 0.2
            echo deep >/sys/power/mem_sleep; echo mem >/sys/power/state; sleep 0.1; xr-load ms=200'
        """)
    capture = capture_file.read(result / "capture")
    first, last = capture.batch[0], capture.batch[-1]
    assert last.boot_offset_ns - first.boot_offset_ns > 40e6
    wakes = [row for row in capture.kgsl if row.value == ACTIVE]
    for counter, batch in zip(wakes, (first, last), strict=True):
        snapshot = [row for row in capture.snapshot if row.ns <= counter.ns][-1]
        assert snapshot.boot_ns - snapshot.ns == pytest.approx(batch.boot_offset_ns, abs=5000)


def test_after_a_kill_and_under_either_mount_point_or_none(run):
    result = run("""
        load_kgsl quest2
        load_tsync
        adreno-tsync record -o killed &
        sleep 0.2
        xr-load ms=300
        sleep 1
        kill -KILL $!
        wait
        save_truth
        adreno-tsync convert .adreno-tsync-* -o salvaged.csv 2>salvaged.err
        ls /tracing/instances >orphans
        umount /sys/kernel/tracing
        adreno-tsync record -o under_debugfs -- xr-load ms=200
        ls /sys/kernel/debug/tracing/instances >instances
        umount -l /sys/kernel/debug
        outcome none adreno-tsync record -o none -- xr-load ms=200
        """)
    assert "cut short" in result.text("salvaged.err")
    assert records.paired(records.table(result / "salvaged.csv"),
                          records.table(result / "truth.csv"))
    assert result.text("orphans") and not result.text("instances")
    assert capture_file.read(result / "under_debugfs").kgsl
    capture = capture_file.read(result / "none")
    assert status(result, "none") == 0 and capture.batch and not capture.kgsl
    assert re.search("warning: going without trace events.* not mounted", result.text("none.err"))


def test_failures_name_their_cause_and_leave_nothing_behind(run):
    result = run("""
        echo old >kept
        outcome no_kgsl adreno-tsync record -t 1 -o kept
        load_kgsl quest2
        load_tsync
        outcome no_command adreno-tsync record -o kept -- no-such-program
        outcome no_folder adreno-tsync record -t 1 -o absent/capture
        outcome no_root su nobody -c 'adreno-tsync record -t 1 -o /dev/null'
        outcome failed adreno-tsync record -o failed -- sh -c 'exit 7'
        xr-load ms=4000 &
        (outcome no_reader adreno-tsync record -o -) | head -c 100 >/dev/null
        outcome no_space adreno-tsync record -o /dev/full
        mv /dev/adreno_tsync /dev/elsewhere
        outcome no_node adreno-tsync record -t 1 -o kept
        ls /tracing/instances >instances
        """, files=NOBODY)
    for name, (code, cause) in {
        "no_kgsl": (1, "module is not loaded, and this kernel has no KGSL events"),
        "no_command": (127, "cannot run no-such-program: No such file"),
        "no_folder": (1, "cannot write absent/capture: No such file"),
        "no_root": (1, "Permission denied"),
        "failed": (7, "the GPU finished no work"),
        "no_reader": (1, "cannot write standard output: Broken pipe"),
        "no_space": (1, "cannot write /dev/full: No space left"),
        "no_node": (1, "cannot open /dev/adreno_tsync: No such file"),
    }.items():
        assert status(result, name) == code, name
        assert cause in result.text(f"{name}.err")
    assert result.text("kept") == "old\n"
    assert capture_file.read(result / "failed").clock
    assert not result.text("instances") and not list(result.folder.glob(".adreno-tsync-*"))
