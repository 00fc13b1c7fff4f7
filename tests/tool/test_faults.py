# SPDX-License-Identifier: GPL-2.0
"""A GPU that hangs: when, whose batch and for how long, from every kind of trace."""

import csv
import gzip
import json
import re
import struct
from dataclasses import replace

import pytest

from rig.host import ROOT

from . import events as ev
from .build import SHARED_DATA
from .model import MS, SECOND, US
from .run import convert, run
from .samples import T0
from .test_capture_format import END, HEADER_SIZE, record
from .timeline import decode
from .trace_dat import as_trace_dat
from .wire import as_perfetto

FRAME_NS = 10 * MS
GAME, COMPOSITOR, GUILTY = 7, 3, 61
INIT, ACTIVE, AWARE, SLUMBER, RESET_STATE = 1, 2, 0x20, 0x80, 0x100
SKIPCMD = 0x80
REPLAYED, FAULTED, DROPPED = 0x8, 0x10, 0x60
# The game's 61st batch hangs from its sync event on, and the reset takes 300 ms.
BEGAN = T0 + (GUILTY - 1) * FRAME_NS + 200 * US
REPORTED, RESUMED = BEGAN + 3 * MS, BEGAN + 303 * MS
TRUE_FAULT = dict(ns=REPORTED, ctx=GAME, timestamp=GUILTY, pid=ev.APP.pid,
                  stopped_ns=RESUMED - BEGAN, start_ns=BEGAN, end_ns=RESUMED, inferred=False)
BOOT_OFFSET = 30 * SECOND


def ticks(ns):
    """A reset restarts the counter."""
    return (ns - (RESUMED - MS if ns >= RESUMED else 900 * SECOND)) * ev.HZ // SECOND


def submit(ns, ctx, timestamp):
    return [ev.sync(ns - 3 * US, ctx, timestamp, ticks(ns - 4 * US)),
            ev.submitted(ns, ctx, timestamp, ticks(ns - 4 * US), ev.EOF, 2 if ctx == GAME else 0)]


def execute(ns, ctx, timestamp, length_ns, **others):
    start = ns + 100 * US
    return submit(ns, ctx, timestamp) + [
        ev.retired(start + length_ns + 50 * US, ctx, timestamp, ticks(start),
                   ticks(start + length_ns), 2 if ctx == GAME else 0, **others)]


def frames(ctx, first, count, from_ns, **others):
    task, length_ns, late_ns = (ev.APP, 3 * MS, 0) if ctx == GAME else (ev.COMPOSITOR, MS, 7 * MS)
    events = []
    for n in range(count):
        ns = from_ns + n * FRAME_NS + late_ns
        events += [ev.queued(ns, ctx, first + n, task, ev.EOF),
                   *execute(ns + 200 * US, ctx, first + n, length_ns, **({} if n else others))]
    for event in events:
        event.fields["prio"] = 8 if ctx == GAME else 1
    return events


def gpu_fault(ns, ctx=GAME, timestamp=GUILTY):
    return ev.Event(ns, "adreno_gpu_fault", dict(ctx=ctx, ts=timestamp, status=0x800002, rb_id=2))


def hang(gmu, resumes=True):
    """As the real drivers tell of it: see Documentation/module.md."""
    events = [ev.power(T0 - MS, ACTIVE), *frames(GAME, 1, GUILTY - 1, T0),
              *frames(COMPOSITOR, 1, GUILTY - 1, T0),
              ev.queued(BEGAN - 200 * US, GAME, GUILTY, ev.APP, ev.EOF),
              *submit(BEGAN + 3 * US, GAME, GUILTY), gpu_fault(REPORTED)]
    if not resumes:
        return events
    events += [ev.power(RESUMED - 200 * US, AWARE), ev.power(RESUMED, ACTIVE)]
    if not gmu:
        batch = dict(id=GAME, timestamp=GUILTY)
        events += [ev.Event(REPORTED, "adreno_cmdbatch_fault", batch),
                   ev.power(RESUMED - 400 * US, INIT),
                   ev.Event(RESUMED + 3 * US, "adreno_cmdbatch_recovery",
                            batch | dict(action=SKIPCMD),
                            text="ctx={id} ts={timestamp} action=skipcmd"),
                   *execute(RESUMED + 50 * US, GAME, GUILTY, 200)]
    again = T0 + (GUILTY + 30) * FRAME_NS
    return events + frames(COMPOSITOR, GUILTY, 60, again) + frames(
        GAME, GUILTY + 1, 60, again, recovery=0 if gmu else SKIPCMD)


def without(events, *names):
    return [event for event in events if not event.name.endswith(names)]


def succeed(tool, *arguments, data):
    result = run(tool, *arguments, data=data)
    assert result.status == 0, result.messages
    return result.output


def report(tool, data, *options):
    return json.loads(succeed(tool, "report", "-", "--json", "-", *options, data=data))


def report_text(tool, data, *options):
    return " ".join(succeed(tool, "report", "-", *options, data=data).decode().split())


def redact(tool, data, *options):
    return succeed(tool, "redact", "-", "-o", "-", *options, data=data)


def drawn(tool, data):
    return succeed(tool, "convert", "-", "-o", "-", "-f", "perfetto", data=data)


def whole_us(ns):
    """A fault's start is dated by ticks, of 52 ns each."""
    return ns and round(ns, -3)


def faults(tool, data, *options):
    return [{key: whole_us(fault[key]) if key in ("start_ns", "stopped_ns") else fault[key]
             for key in TRUE_FAULT}
            for fault in report(tool, data, *options)["faults"]]


def blamed(tool, data):
    """The faulted batches, and whether each has GPU times"""
    return [(int(row["ctx"]), int(row["timestamp"]), bool(row["start_ns"]))
            for row in convert(tool, data).rows if "faulted" in row["quality"]]


FORMS = {
    "text": lambda tool, events: ev.as_text(events),
    "perfetto": lambda tool, events: as_perfetto(events),
    "perfetto, generic": lambda tool, events: as_perfetto(events, "legacy"),
    "trace.dat": lambda tool, events: as_trace_dat(events),
    "capture": lambda tool, events: redact(tool, as_perfetto(events), "--keep=1000"),
    "timeline": lambda tool, events: drawn(tool, ev.as_text(events)),
    "twice over": lambda tool, events: ev.as_text(events) * 2,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("gmu", [False, True])
def test_from_kgsls_events(tool, gmu, form):
    data = FORMS[form](tool, hang(gmu))
    # This trace.dat does not say which process a thread is of.
    assert faults(tool, data) == [TRUE_FAULT | ({"pid": None} if form == "trace.dat" else {})]
    assert blamed(tool, data) == [(GAME, GUILTY, False)]


def records(flags, fault=False):
    """The module's, in MONOTONIC_RAW and stamped in BOOTTIME. flags are by timestamp."""
    events = []
    for timestamp in range(1, GUILTY + 20):
        start = T0 + (timestamp - 1) * FRAME_NS + 500 * US + (timestamp > GUILTY) * 310 * MS
        fields = dict(quality=flags.get(timestamp, 0), rb=2, boot_offset_ns=BOOT_OFFSET)
        if fields["quality"] & REPLAYED:
            fields |= dict(queued_ns=BEGAN, submit_ns=RESUMED + (timestamp - GUILTY) * 30 * US)
            start = RESUMED + 100 * US + (timestamp - GUILTY) * 2 * MS
        if fields["quality"] & DROPPED:
            fields |= dict(start_ns=0, end_ns=0, retired_ns=0, active_ns=0)
        events.append(ev.module_batch(start + 3 * MS + BOOT_OFFSET, start, timestamp))
        events[-1].fields |= fields
    if fault:
        events.append(ev.Event(RESUMED + MS + BOOT_OFFSET, "adreno_tsync_fault", dict(
            fault_ns=REPORTED, began_ns=BEGAN, resumed_ns=RESUMED, boot_offset_ns=BOOT_OFFSET,
            ctx=GAME, timestamp=GUILTY, pid=ev.APP.pid, tid=ev.APP.tid, thread=ev.APP.comm)))
    return events


def short_hangs():
    """For the fuzzer"""
    return [[event for event in hang(gmu) if BEGAN - FRAME_NS < event.ns < RESUMED + 2 * FRAME_NS]
            for gmu in (False, True)] + [
        records(dict.fromkeys([GUILTY, GUILTY + 1], FAULTED | REPLAYED))[GUILTY - 2:GUILTY + 2],
        records({}, fault=True)[-2:] + kgsl_in_boot(RESET)]


def in_boot(fault):
    return fault | {key: fault[key] + BOOT_OFFSET for key in ("ns", "start_ns", "end_ns")}


def kgsl_in_boot(events):
    return [replace(event, ns=event.ns + BOOT_OFFSET) for event in events]


RESET = [gpu_fault(REPORTED), ev.power(RESUMED, ACTIVE)]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kgsl_too", [False, True])
def test_from_the_modules_record(tool, form, kgsl_too):
    events = records({GUILTY: FAULTED | DROPPED}, fault=True) + kgsl_in_boot(RESET) * kgsl_too
    assert faults(tool, FORMS[form](tool, events)) == [in_boot(TRUE_FAULT)]


@pytest.mark.parametrize("innocent", [FAULTED, FAULTED | REPLAYED])
def test_stored_records_that_blame_the_batch_after_too(tool, innocent):
    data = as_perfetto(records({GUILTY: FAULTED | REPLAYED, GUILTY + 1: innocent}))
    assert blamed(tool, data) == [(GAME, GUILTY, False)]
    assert faults(tool, data) == [in_boot(TRUE_FAULT | dict(ns=RESUMED, inferred=True))]
    assert "stopped for up to 303.0 ms" in report_text(tool, data)


def test_two_guilty_batches_in_a_row_are_two_faults(tool):
    events = records({GUILTY: FAULTED | REPLAYED, GUILTY + 1: FAULTED | REPLAYED})
    events[GUILTY].fields["submit_ns"] = events[GUILTY - 1].fields["retired_ns"] + 10 * US
    assert blamed(tool, as_perfetto(events)) == [(GAME, GUILTY, True), (GAME, GUILTY + 1, True)]
    assert [fault["timestamp"] for fault in faults(tool, as_perfetto(events))] == [61, 62]


def test_stored_records_that_blame_nobody_beside_kgsls_event(tool):
    data = as_perfetto(records({GUILTY: DROPPED}) + kgsl_in_boot(RESET))
    assert blamed(tool, data) == [(GAME, GUILTY, False)]
    assert faults(tool, data) == [in_boot(TRUE_FAULT)]


def test_stored_capture_that_knows_only_that_there_was_a_recovery(tool):
    data = redact(tool, as_perfetto(without(hang(False), "_recovery", "gpu_fault")))
    rewritten, at = data[:HEADER_SIZE], HEADER_SIZE
    while len(data[at:]) > len(END):
        _, kind, words, _, ns = struct.unpack_from("<IBBhQ", data, at)
        body = data[at + 16:at + 16 + 8 * words]
        if kind == 5 and body[0] == 5 and body[40] == SKIPCMD:
            body = body[:40] + b"\1" + body[41:]
        rewritten += record(kind, body, ns)
        at += 16 + 8 * words
    assert rewritten.count(b"\x80\0\0\0\0\0\0\0") < data.count(b"\x80\0\0\0\0\0\0\0")
    assert blamed(tool, rewritten + END) == [(GAME, GUILTY, False)]


def test_skipcmd_in_text_alone_names_the_batch_before(tool):
    text = re.sub(rb", dq_id=.*", b"", ev.as_text(without(hang(False), "_fault", "_recovery")))
    text = re.sub(rb"(retired: ctx=7 \S+ ts=62 \S+ recovery=)none", rb"\1skipcmd", text)
    assert blamed(tool, text) == [(GAME, GUILTY, False)]
    (fault,) = faults(tool, text)
    assert (fault["timestamp"], fault["inferred"]) == (GUILTY, True)
    assert fault["stopped_ns"] == pytest.approx(RESUMED - BEGAN, abs=300 * US)


@pytest.mark.parametrize("gmu", [False, True])
def test_a_reset_that_no_event_tells_of(tool, gmu):
    data = ev.as_text(without(hang(gmu), "_fault", "_recovery"))
    (fault,) = faults(tool, data)
    assert (fault["ctx"], fault["timestamp"], fault["inferred"]) == (None, None, True)
    assert fault["stopped_ns"] == pytest.approx(RESUMED - BEGAN, abs=300 * US)


@pytest.mark.parametrize("told", [False, True])
def test_it_began_when_the_batch_ahead_ended_though_that_retired_late(tool, told):
    ended_ns = BEGAN + 500 * US
    events = hang(False) + [
        ev.queued(BEGAN - 400 * US, 9, 1, ev.APP),
        ev.sync(BEGAN - 303 * US, 9, 1, ticks(BEGAN - 304 * US)),
        ev.submitted(BEGAN - 300 * US, 9, 1, ticks(BEGAN - 304 * US), ev.EOF, 2),
        ev.retired(ended_ns + 2 * MS, 9, 1, ticks(BEGAN - 200 * US), ticks(ended_ns), 2)]
    (fault,) = faults(tool, ev.as_text(events if told else without(events, "_fault", "_recovery")))
    assert fault["start_ns"] == pytest.approx(ended_ns, abs=5 * US)


def test_a_hole_that_hides_a_sleep_is_no_reset(tool):
    events = [ev.power(T0 - MS, ACTIVE), *frames(GAME, 1, 60, T0), *submit(BEGAN, GAME, GUILTY),
              ev.power(RESUMED - MS, AWARE), ev.power(RESUMED, ACTIVE),
              *frames(GAME, 85, 60, RESUMED + MS)]
    summary = report(tool, ev.as_text(events))
    assert not summary["faults"] and "lost" in " ".join(summary["findings"])


def test_a_fault_that_names_no_batch(tool):
    data = ev.as_text(without(hang(True), "_fault") + [gpu_fault(REPORTED, 0, 0)])
    assert faults(tool, data) == [TRUE_FAULT | dict.fromkeys(
        ["ctx", "timestamp", "pid", "stopped_ns", "start_ns"])]
    assert "no batch is named as the cause. The GPU stopped for at least 300.0 ms." in report_text(
        tool, data)


def test_a_trace_that_ends_in_the_reset(tool):
    data = ev.as_text(hang(True, resumes=False))
    assert faults(tool, data) == [TRUE_FAULT | dict(stopped_ns=None, end_ns=None)]
    assert "at least 3.0 ms" in report_text(tool, data)
    assert report(tool, data)["headline"] == "1 GPU fault."


def test_a_trace_that_ends_before_kgsl_notices(tool):
    events = without(hang(True, resumes=False), "_fault")
    summary = report(tool, ev.as_text(events + frames(COMPOSITOR, GUILTY, 150, BEGAN - 200 * US)))
    assert not summary["faults"] and "7 RenderThread never finished" in summary["headline"]


@pytest.mark.parametrize("form", [ev.as_text, as_perfetto])
def test_a_timeout_on_4_19_goes_by_way_of_the_reset_state(tool, form):
    events = without(hang(True, resumes=False), "_fault") + [
        ev.Event(RESUMED - MS, "kgsl_context_destroy", dict(device_name="kgsl-3d0", id=GAME)),
        ev.power(RESUMED - 2 * MS, RESET_STATE), ev.power(RESUMED - MS, AWARE),
        ev.power(RESUMED, ACTIVE)]
    (fault,) = faults(tool, form(events))
    assert (fault["end_ns"], fault["inferred"]) == (RESUMED, True)


def test_an_exit_and_a_sleep_are_no_fault(tool):
    events = without(hang(True, resumes=False), "_fault") + [
        ev.Event(BEGAN + MS, "kgsl_context_destroy", dict(device_name="kgsl-3d0", id=GAME)),
        ev.power(BEGAN + 80 * MS, SLUMBER), ev.power(RESUMED - MS, AWARE),
        ev.power(RESUMED, ACTIVE)]
    summary = report(tool, ev.as_text(events))
    assert not summary["faults"] and summary["headline"].startswith("No hitches in")


@pytest.mark.parametrize("gmu", [False, True])
def test_report_opens_with_it_and_charges_it_with_the_hitches(tool, gmu):
    data = as_perfetto(hang(gmu))
    culprit = "com.example.game (pid 1000) ctx 7"
    assert (f" clock. GPU faults: 1 - At {REPORTED / 1e9:.3f} s, batch 61 of {culprit} faulted. "
            f"The GPU stopped for 303.0 ms, from {BEGAN / 1e9:.3f} s. Limit of "
            ) in report_text(tool, data)
    for context in report(tool, data)["contexts"]:
        (hitch,) = context["hitches"]
        assert 30 <= hitch["missed"] <= 31
        assert [hitch["causes"][0][key] for key in ("cause", "detail")] == ["gpu_fault", culprit]
        assert [hitch["causes"][0][key] for key in ("start_ns", "end_ns", "holder_ctx")] == [
            pytest.approx(BEGAN, abs=MS / 10), pytest.approx(BEGAN + 303 * MS, abs=MS / 10), GAME]


def test_a_hitch_on_a_ring_that_the_hang_left_running_is_not_charged_to_it(tool):
    events = without(hang(True, resumes=False), "_fault") + [
        *frames(COMPOSITOR, GUILTY, 10, T0 + 60 * FRAME_NS),
        *frames(COMPOSITOR, GUILTY + 10, 16, T0 + 74 * FRAME_NS),
        gpu_fault(RESUMED - MS), ev.power(RESUMED, ACTIVE)]
    slow = next(event for event in events
                if event.name.endswith("queued") and event.fields["timestamp"] == GUILTY + 10)
    slow.ns -= 4 * FRAME_NS
    data = as_perfetto(events)
    (hitch,) = [hitch for context in report(tool, data)["contexts"] for hitch in context["hitches"]]
    assert "gpu_fault" not in [cause["cause"] for cause in hitch["causes"]]
    assert "though other rings ran" in report_text(tool, data)


def test_selection_goes_by_time_and_not_by_process(tool):
    data = as_perfetto(hang(True))
    assert faults(tool, data, "--process", "2000") == [TRUE_FAULT]
    assert faults(tool, data, "--from", "+0.7") == [TRUE_FAULT]
    assert faults(tool, data, "--from", "+1.0") == faults(tool, data, "--to", "+0.5") == []


def test_perfetto_has_a_mark_and_a_slice(tool):
    timeline = decode(drawn(tool, ev.as_text(hang(False))))
    assert [(mark.start, mark.arguments) for mark in timeline.of("gpu_mark")
            if mark.name == "fault"] == [(REPORTED, dict(ctx=GAME, timestamp=GUILTY))]
    (stop,) = timeline.of("gpu_fault")
    assert (whole_us(stop.start), stop.end) == (BEGAN, RESUMED)


@pytest.mark.parametrize("module", [False, True])
def test_redaction_keeps_the_fault_and_not_its_owner(tool, module):
    data = as_perfetto(records({GUILTY: FAULTED | DROPPED}, fault=True) if module else hang(True))
    output = redact(tool, data)
    for secret in b"RenderThread", b"example", struct.pack("<ii", ev.APP.pid, ev.APP.tid):
        assert secret not in output
    assert faults(tool, output) == [fault | dict(pid=2**22 + 1) for fault in faults(tool, data)]


def test_impossible_times_are_refused(tool):
    events = records({}, fault=True)
    events[-1].fields["resumed_ns"] = 2**63
    result = convert(tool, ev.as_text(events))
    assert result.status == 1 and "a fault of context 7 has impossible times" in result.messages


@pytest.mark.parametrize("name", ["kgsl.cfg", "adreno_tsync.cfg"])
def test_the_shipped_configs_ask_for_faults(name):
    asked = re.findall(r'ftrace_events: "\w+/(\w+)"', (ROOT / "tools/perfetto" / name).read_text())
    assert {"adreno_gpu_fault", "adreno_cmdbatch_fault", "adreno_cmdbatch_recovery"} <= set(asked)
    assert ("adreno_tsync_fault" in asked) == (name == "adreno_tsync.cfg")


REAL = SHARED_DATA / "real-kgsl"
REAL_HANGS = [f"{boot}/{scene}" for boot in ("q2-typed", "q3-typed")
              for scene in ("hang1", "hang1nft", "hang2", "hang3", "framehang")]


@pytest.mark.skipif(not REAL.exists(), reason="needs the recordings of real drivers")
@pytest.mark.parametrize("scene", REAL_HANGS + ["q3-causes/firsthang", "q3-causes/timeout"])
def test_real_drivers_against_the_models_truth(tool, scene):
    data = (REAL / f"{scene}.txt.gz").read_bytes()
    summary = report(tool, data, "--trace-clock", "mono_raw")
    with gzip.open((REAL / scene).with_name("truth.csv.gz"), "rt") as file:
        truth = [(kind, *map(int, rest)) for kind, *rest in csv.reader(file)]
    (fault,) = summary["faults"]
    guilty = 11 if "/hang" in scene else 159
    assert (fault["ctx"], fault["timestamp"]) == (1, guilty)
    assert blamed(tool, data) == [(1, guilty, False)]

    # The model logs no hang where only KGSL's timeout finds it, but it logs each reset.
    reset = min((i for i, row in enumerate(truth) if row[0] == "off" and row[1] > fault["ns"]))
    if scene != "q2-typed/hang2":
        assert fault["ns"] == pytest.approx(
            max(row[2] for row in truth[:reset] if row[0] == "hang"), abs=100 * US)
    assert 0 < fault["end_ns"] - next(row[1] for row in truth[reset:] if row[0] == "on") < 2 * MS
    # It began once its ring was free and it had been submitted. Only the compositor has another.
    free_ns = max(row[4] for row in truth[:reset]
                  if row[0] == "batch" and (row[1] == 1 or "/hang" in scene))
    submitted_ns = 1e9 * float(re.findall(rf"([\d.]+): \w+_submitted: ctx=1 \S+ ts={guilty} ",
                                          gzip.decompress(data).decode())[0])
    assert fault["stopped_ns"] == pytest.approx(fault["end_ns"] - max(free_ns, submitted_ns),
                                                abs=200 * US)
    assert summary["headline"].startswith("1 GPU fault.")
    if scene.endswith("firsthang"):
        assert [[hitch["causes"][0]["cause"] for hitch in context["hitches"]]
                for context in summary["contexts"]] == [["gpu_fault"]] * 2
