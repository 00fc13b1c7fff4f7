# SPDX-License-Identifier: GPL-2.0
"""Perfetto output, by an independent decoder and by $TRACE_PROCESSOR if that names one."""

import csv
import gzip
import os
import subprocess

import pytest

from . import events as ev
from .model import MS, SCENARIOS, SECOND, US, simulate
from .run import convert
from .samples import OTHER, T0, batch, busy_system, module_records, steady
from .timeline import decode
from .trace_dat import as_trace_dat
from .wire import BOOT, MONO_RAW, as_perfetto, bundles, nest, packet, process_tree, put, snapshot

MONO = 3


def pftrace(tool, data, *options):
    result = convert(tool, data, "-f", "pftrace", *options)
    assert result.status == 0, result.messages
    return result.output


def draw(tool, data, *options):
    return decode(pftrace(tool, data, *options))


def test_each_batch_is_a_slice_with_its_record_and_a_flow(tool):
    data = as_perfetto(busy_system())
    timeline, rows = draw(tool, data), convert(tool, data).rows
    queues = {mark.flow_out[0]: mark for mark in timeline.of("gpu_queue")}
    assert len(rows) == len(queues) == 16
    for row, gpu, wait in zip(rows, timeline.of("gpu"), timeline.of("gpu_wait"), strict=True):
        assert {name: str(value) for name, value in gpu.arguments.items()} == {
            name: value for name, value in row.items() if value}
        assert (gpu.start, gpu.end) == (int(row["start_ns"]), int(row["end_ns"]))
        assert (gpu.pid, gpu.track, gpu.name) == (int(row["pid"]), f"GPU ctx {row['ctx']}",
                                                  row["process"])
        queue = queues[gpu.flow_in[0]]
        assert (queue.tid, queue.start) == (int(row["tid"]), int(row["queued_ns"]))
        assert (wait.start, wait.end) == (queue.start, gpu.start)


def test_overlapping_slices_get_lanes(tool):
    events = steady() + batch(T0 + 200 * MS, 7, 21) + batch(T0 + 200_500 * US, 7, 22, rb=1)
    last = draw(tool, ev.as_text(events)).of("gpu")[-2:]
    assert [round(item.end - item.start, -3) for item in last] == [2 * MS, 2 * MS]
    assert last[1].start < last[0].end


def test_counters(tool):
    counters = draw(tool, ev.as_text(busy_system())).counters
    assert counters["GPU frequency"] == [(T0 - MS, 545e6)]
    assert counters["GPU power state"] == [(T0 - 2 * MS, 3), (T0 + 170 * MS, 0)]
    assert counters["GPU busy"] == [(T0 + 89 * MS, 25), (T0 + 90 * MS, 0)]
    # Each batch is queued 100 us before its sync event, and nothing proves more.
    assert all(0 < value < 110 * US for _, value in counters["GPU time error bound"])


def test_marks_for_epochs_faults_and_loss(tool):
    events = steady(5) + steady(5, 8, first_ns=T0 + SECOND, zero_ns=T0 + 999 * MS)
    events.append(ev.Event(T0 + 41 * MS, "adreno_cmdbatch_fault", dict(id=7, timestamp=5)))
    marks = draw(tool, ev.as_text(events) + b"CPU:1 [LOST 3 EVENTS]\n").of("gpu_mark")
    assert [mark.name for mark in marks] == ["epoch 1 (first_sample)", "fault", "epoch 2 (wake)",
                                             "lost (trace)"]
    assert marks[1].arguments == dict(ctx=7, timestamp=5)
    assert marks[3].arguments["events"] == 3


def test_doubtful_batches_look_different_and_unknown_ones_are_not_slices(tool):
    events = module_records(3)
    events[1].fields["quality"] = 0x1
    events[2].fields |= dict(quality=0x40, start_ns=0, end_ns=0)
    timeline = draw(tool, as_perfetto(events))
    assert [item.name for item in timeline.of("gpu")] == ["RenderThread", "doubtful: RenderThread"]
    assert [(item.name, item.end) for item in timeline.of("gpu_unknown")] == [
        ("time unknown: no_gpu_time", None)]


@pytest.mark.parametrize("which, categories", [
    ("cpu", {"gpu_queue", "gpu_wait"}), ("gpu", {"gpu", "gpu_frame"}),
    ("both", {"gpu", "gpu_frame", "gpu_queue", "gpu_wait"})])
def test_choice_of_tracks(tool, which, categories):
    timeline = draw(tool, ev.as_text(busy_system()), "--tracks", which)
    assert {item.category for item in timeline.slices} == categories | {"gpu_mark"}
    assert any(item.flow_in or item.flow_out for item in timeline.slices) == (which == "both")


def test_names_and_categories(tool):
    data = as_perfetto(busy_system() + steady(2, 12, OTHER, T0 + 200 * MS))
    options = ["--name-context", "12=warp:Time warp", "--name-process", f"{OTHER.process}=Bank",
               "--name-process", "1000=app:Eyes", "--name-context", "99=Nobody"]
    result = convert(tool, data, "-f", "pftrace", *options)
    assert {(item.track, item.category, item.name) for item in decode(result.output).slices
            if "start_ns" in item.arguments} == {
        ("GPU Time warp (ctx 12)", "warp", "Time warp"), ("GPU Bank (ctx 11)", "gpu", "Bank"),
        ("GPU Eyes (ctx 7)", "app", "Eyes")}
    assert "no batch is of context '99'" in result.messages


def plugin_text():
    """As trace-cmd's plugin prints scheduling events"""
    text = ev.as_text([event for event in busy_system() if not event.name.startswith("sched")])
    return text + b"""\
          <idle>-0     [002]   999.999600: sched_waking:         RenderThread:1010 [110] CPU:002
          <idle>-0     [002]   999.999700: sched_switch:  a b:0 [120] R ==> RenderThread:1010 [110]
    RenderThread-1010  [002]  1000.001000: sched_waking:  SecretWorker:4387 [110] success=1 CPU:003
    RenderThread-1010  [002]  1000.002000: sched_switch: RenderThread:1010 [120] R+ ==> S:4387 [110]
    SecretWorker-4387  [002]  1000.006000: sched_switch:  SecretWorker:4387 [120] S ==> a:1:0 [110]
"""


@pytest.mark.parametrize("data", [ev.as_text(busy_system()), as_trace_dat(busy_system()),
                                  plugin_text()], ids=["text", "trace.dat", "plugin"])
def test_scheduling_is_carried_over(tool, data):
    sched = draw(tool, data).sched
    assert [(cpu, e.timestamp - T0, e.pid) for cpu, e in sched] == [
        (2, -400 * US, 0), (2, -300 * US, 0), (2, MS, 1010), (2, 2 * MS, 1010), (2, 6 * MS, 4387)]
    waking, switch = sched[2][1].sched_waking, sched[3][1].sched_switch
    assert (waking.comm, waking.pid, waking.target_cpu) == ("SecretWorker", 4387, 3)
    assert (switch.prev_comm, switch.prev_state, switch.next_pid, switch.next_prio) == (
        "RenderThread", 0x800, 4387, 110)


@pytest.mark.parametrize("wrap", [bytes, gzip.compress])
def test_the_original_packets_follow_ours_untouched(tool, wrap):
    original = as_perfetto(busy_system())
    output = pftrace(tool, wrap(original + b"\x0a\x7fcut"))
    assert output.endswith(original)
    ours = decode(output[:-len(original)])
    assert (len(ours.of("gpu")), ours.sched, ours.primary_clock) == (16, [], 0)
    assert convert(tool, output).rows == convert(tool, original).rows
    assert len(decode(pftrace(tool, output)).of("gpu")) == 16


def across_a_suspend():
    """Records whose BOOTTIME leaps by 100 s after the only snapshot"""
    events = module_records(2, 30 * SECOND) + module_records(4, 130 * SECOND)[2:]
    starts = [T0 + n * 10 * MS + (30 if n < 2 else 130) * SECOND for n in range(4)]
    return (snapshot({BOOT: T0 + 29 * SECOND, MONO_RAW: T0 - SECOND})
            + b"".join(bundles(events)) + process_tree(events)), starts


def in_another_primary_clock():
    events = module_records(2, 30 * SECOND)
    readings = {BOOT: T0 + 29 * SECOND, MONO: T0 + 2 * SECOND, MONO_RAW: T0 - SECOND}
    return (snapshot(readings, MONO) + b"".join(bundles(events)),
            [T0 + 3 * SECOND, T0 + 3 * SECOND + 10 * MS])


def in_a_raw_ftrace_clock():
    return (snapshot({BOOT: T0 + 6 * SECOND, MONO_RAW: T0 - SECOND})
            + b"".join(bundles(steady(4), extra=put(5, 4) + put(6, T0) + put(7, T0 + 7 * SECOND))),
            [T0 + 7 * SECOND + n * 10 * MS + MS for n in range(4)])


def in_a_raw_ftrace_clock_across_a_suspend():
    return (snapshot({BOOT: T0 + 6 * SECOND, MONO_RAW: T0 - SECOND})
            + snapshot({BOOT: T0 + 107 * SECOND + 15 * MS, MONO_RAW: T0 + 15 * MS})
            + b"".join(bundles(steady(4), extra=put(5, 4))),
            [T0 + (7 if n < 2 else 107) * SECOND + n * 10 * MS + MS for n in range(4)])


def with_the_apps_own_tracks():
    tracks = (packet(nest(60, put(1, 41), nest(3, put(1, 1000))), sequence=9)
              + packet(nest(60, put(1, 42), put(5, 41), nest(4, put(1, 1000), put(2, 1010))),
                       sequence=9))
    return as_perfetto(steady(4)) + tracks, [T0 + n * 10 * MS + MS for n in range(4)]


def from_text():
    return ev.as_text(busy_system()), [T0 + n * 5 * MS + MS for n in range(16)]


def from_a_rough_trace():
    device = simulate(SCENARIOS["all"], 2000, seed=1)
    return ev.as_text(device.events), sorted(start for start, _ in device.truth.values())


CASES = [across_a_suspend, in_another_primary_clock, in_a_raw_ftrace_clock,
         with_the_apps_own_tracks, from_text, from_a_rough_trace]


@pytest.mark.parametrize("case", CASES)
def test_slices_are_in_the_traces_clock(tool, case):
    data, starts = case()
    timeline = draw(tool, data)
    assert [item.start for item in timeline.of("gpu")] == pytest.approx(starts, rel=0, abs=3 * US)
    assert timeline.clocks == {timeline.primary_clock}


def test_each_snapshot_holds_until_the_next(tool):
    data, starts = in_a_raw_ftrace_clock_across_a_suspend()
    assert [item.start for item in draw(tool, data).of("gpu")] == pytest.approx(
        starts, rel=0, abs=3 * US)


def test_a_record_with_no_boot_offset_borrows_its_neighbours(tool):
    events = module_records(3)
    events[0].fields["boot_offset_ns"] = -2**63
    assert [item.start for item in draw(tool, as_perfetto(events)).of("gpu")] == [
        T0 + 30 * SECOND + n * 10 * MS for n in range(3)]


def test_a_task_keeps_the_track_that_the_trace_gave_it(tool):
    tracks = draw(tool, with_the_apps_own_tracks()[0]).tracks.values()
    assert {t.uuid for t in tracks if t.HasField("process") or t.HasField("thread")} == {41, 42}


def test_module_text_in_an_unnamed_clock_is_aligned_with_a_warning(tool):
    events = module_records() + [ev.power(T0 + 30 * SECOND, 2)]
    named = convert(tool, ev.as_text(events), "-f", "pftrace", "--trace-clock", "boot", "-q")
    assert named.messages == ""
    assert decode(named.output).counters["GPU power state"] == [(T0 + 30 * SECOND, 3)]
    for event in events:
        event.ns += 77 * SECOND
    unnamed = convert(tool, ev.as_text(events), "-f", "pftrace")
    assert "--trace-clock boot" in unnamed.messages
    assert decode(unnamed.output).counters["GPU power state"] == [(T0 + 30 * SECOND - 950 * US, 3)]


def query(path, sql, *options):
    program = os.environ.get("TRACE_PROCESSOR")
    if not program:
        pytest.skip("TRACE_PROCESSOR names no trace_processor_shell")
    done = subprocess.run([program, *options, "-Q", sql, path], capture_output=True, text=True,
                          check=True)
    return list(csv.reader(done.stdout.strip().splitlines()))[1:]


@pytest.mark.parametrize("case", CASES)
def test_the_real_trace_processor_agrees(tool, tmp_path, case):
    data, starts = case()
    path = tmp_path / "out.pftrace"
    path.write_bytes(pftrace(tool, data))
    rows = query(path, """
        SELECT 'slice', ts FROM slice WHERE category = 'gpu' AND dur > 0 AND depth = 0
          AND id IN (SELECT slice_in FROM flow) AND EXTRACT_ARG(arg_set_id, 'debug.error_ns') > 0
        UNION ALL SELECT name, value FROM stats WHERE severity != 'info' AND value > 0
        UNION ALL SELECT 'split', pid FROM process WHERE pid > 0 GROUP BY pid HAVING COUNT(*) > 1
        ORDER BY 2""")
    assert {kind for kind, _ in rows} == {"slice"}
    assert [int(ns) for _, ns in rows] == pytest.approx(starts, rel=0, abs=3 * US)


def test_the_real_trace_processor_shows_the_scheduling(tool, tmp_path):
    path = tmp_path / "out.pftrace"
    path.write_bytes(pftrace(tool, from_text()[0]))
    assert query(path, """SELECT name, dur, end_state FROM sched JOIN thread USING (utid)
                          WHERE tid > 0 ORDER BY ts""") == [
        ["RenderThread", "2300000", "R+"], ["SecretWorker", "4000000", "S"]]
