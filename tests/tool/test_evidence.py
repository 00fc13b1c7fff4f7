# SPDX-License-Identifier: GPL-2.0
"""What a phone's trace says beside batches, in each format, and after a redaction or conversion."""

import json
from dataclasses import replace

import pytest

from . import events as ev, wire
from .model import MS, SECOND
from .run import convert, run
from .samples import OTHER, T0, steady
from .series_events import examples, marker, work_period
from .test_redact import redact
from .test_series import FORMS, points_of, with_batches
from .test_timeline import pftrace
from .timeline import decode
from .wire import as_perfetto, nest, packet, put

BATCHES = as_perfetto(steady(5))
GLOBAL = put(5, 2)


def copies(tool, data, keep="1000"):
    """The trace, its redaction, and a timeline of that"""
    capture = redact(tool, data, keep)
    return [data, capture, pftrace(tool, capture)]


def of(printer, data, name):
    return [point for _, point in points_of(printer, data) if point.name == name]


CONTEXTS = [0, ev.HARD_IRQ, 0x01, ev.SOFT_IRQ, ev.HARD_IRQ | ev.SOFT_IRQ, 0x04]
IN_INTERRUPT = [0, 1, 0, 1, 1, 0]


@pytest.mark.parametrize("form", FORMS)
def test_a_wake_from_an_interrupt_is_known(tool, printer, form):
    data = FORMS[form](with_batches(*(replace(ev.waking(0, 1, ev.APP, ev.APP, 2), flags=flags)
                                      for flags in CONTEXTS)))
    for copy in copies(tool, data, "ctx:7"):
        assert [point.third for point in of(printer, copy, "waking")] == IN_INTERRUPT


def test_also_in_compact_scheduling_events(printer):
    columns = {7: [T0] + [MS] * 5, 8: [1010] * 6, 12: CONTEXTS}
    compact = nest(4, *(put(number, b"".join(map(wire.varint, values)))
                        for number, values in columns.items()))
    data = BATCHES + packet(nest(1, put(1, 5), compact), sequence=wire.FTRACE_SEQUENCE)
    assert [point.third for point in of(printer, data, "waking")] == IN_INTERRUPT


def test_a_fences_driver_and_maker_survive_a_copy(tool, printer):
    events = [examples()[name][0] for name in ("dma_fence_init", "sde_fence:crtc97:55")]
    for copy in copies(tool, ev.as_text(with_batches(*events))):
        assert [(p.name, p.tid, p.third) for _, p in points_of(printer, copy)] == [
            ("fence_made", 1010, 1), ("fence_signal", 0, 2)]


@pytest.mark.parametrize("kind, fields, expected", [
    (4, {6: 2}, 2), (4, {6: 1, 7: 1, 10: 1, 11: 1}, 1), (4, {6: 1, 11: 0}, 0x101),
    (4, {6: 2, 7: 0}, 0x202), (4, {6: 4, 10: 2}, 0x404), (4, {6: 5, 10: 3}, 0x405),
    (2, {4: 1, 5: 1, 8: 1}, 1), (2, {4: 2, 5: 0, 8: 2}, 0x602)], ids=str)
def test_a_frames_outcome_survives_a_copy(tool, printer, kind, fields, expected):
    whose = put(4, 1000) + put(5, "Main") if kind == 4 else put(3, 600)
    frame = packet(put(8, T0 + MS), nest(76, nest(kind, put(1, 1), put(2, 9), whose, *(
        put(number, value) for number, value in fields.items()))))
    for copy in copies(tool, BATCHES + frame):
        assert [point.third for point in of(printer, copy, "frame_actual")] == [expected]


def cpu(capacity, *frequencies, packed=False):
    listed = (put(2, b"".join(map(wire.varint, frequencies))) if packed else
              b"".join(put(2, khz) for khz in frequencies))
    return nest(1, put(1, "AArch64"), listed, put(3, capacity) if capacity else b"")


@pytest.mark.parametrize("cpus, expected", [
    ([cpu(325, 300, 1800), cpu(1024, 700, 1700)], [325, 1024]),
    ([cpu(0, 1800, 300), cpu(0, 700, 2800, packed=True)], [1800, 2800]),
    ([cpu(0, 300, 1800), cpu(1024, 700, 2800)], [1800, 2800]),
    ([cpu(0), cpu(0)], [])], ids=["capacity", "frequency", "some capacities", "neither"])
def test_each_cpus_kind(tool, printer, cpus, expected):
    data = packet(put(8, 5), nest(67, *cpus)) + BATCHES
    for copy in copies(tool, data):
        assert [(p.key, p.value) for p in of(printer, copy, "cpu_capacity")] == list(
            enumerate(expected))
    assert b"capacity" not in run(tool, "report", "-", data=data).output


def processes(*listed):
    return packet(nest(2, *(nest(1, put(1, pid), put(3, name), put(5, uid))
                            for pid, name, uid in listed)))


GAME, BANK, SYSTEM, GONE = 10_123, 10_456, 1000, 1_010_789
WORK_FACTS = processes(
    (1001, "com.example.game:audio", GAME), (1000, "com.example.game", GAME),
    (OTHER.pid, OTHER.process, BANK), (600, "surfaceflinger", SYSTEM),
    (700, "system_server", SYSTEM)) + packet(nest(47, nest(1, put(1, "com.gone"), put(2, 10_789))))
WORK = as_perfetto(steady(400) + [
    replace(work_period(uid, 7 * SECOND + n * SECOND, SECOND, ms * MS), ns=T0 + (n + 1) * SECOND)
    for uid, periods in {GAME: [400, 600, 200, 400], BANK: [0, 80], SYSTEM: [50] * 4,
                         GONE: [0, 0, 0, 40]}.items()
    for n, ms in enumerate(periods) if ms]) + WORK_FACTS


def work_lines(tool, data):
    report = json.loads(run(tool, "report", "--json", "-", "-", data=data).output)
    return [(line["name"], line["pid"] or 0, round(line["mean"], 1), line["max"])
            for line in report["series"] if line["name"].startswith("gpu_work")]


def test_each_uids_share_of_the_gpu_counts_its_idle_periods(tool):
    assert work_lines(tool, WORK) == [
        ("gpu_work:10123", 1000, 40, 60), ("gpu_work:1000", 0, 5, 5),
        ("gpu_work:10456", OTHER.pid, 2, 8), ("gpu_work:1010789:com.gone", 0, 1, 4)]
    assert b"GPU work, uid 10123, com.example.game (pid 1000)" in run(
        tool, "report", "-", data=WORK).output


def test_only_a_kept_apps_share_is_shared(tool, printer):
    capture = redact(tool, WORK, "1000")
    assert work_lines(tool, capture) == [("gpu_work:10123", 1000, 40, 60)]
    assert b"gone" not in capture
    counter = decode(pftrace(tool, capture)).gpu_counters["GPU work uid 10123"]
    assert counter.spans() == [(T0 + n * SECOND, T0 + (n + 1) * SECOND, share)
                               for n, share in enumerate([40, 60, 20, 40])]


def test_a_pid_that_two_apps_have_had_names_neither(printer):
    data = WORK + processes((OTHER.pid, "com.next", 10_999))
    assert {(p.pid, p.text) for p in of(printer, data, "gpu_work") if p.key == BANK} == {
        (0, OTHER.process)}


def test_the_first_bundles_need_not_name_their_clock(tool):
    events = [replace(event, cpu=0) for event in steady(10)]
    named = wire.bundle(events[4:], extra=GLOBAL)
    rows = convert(tool, wire.bundle(events[:4]) + named).rows
    assert len(rows) == 10 and {row["clock"] for row in rows} == {"global"}
    for joined in (wire.bundle(events[:4]) + wire.ended(T0) + named,
                   named + wire.bundle([replace(events[0], ns=T0 + SECOND)])):
        assert "change clock" in convert(tool, joined).messages


SWAPS = [replace(marker(text), ns=T0 + n * MS, task=ev.APP)
         for n, text in enumerate(["B|1000|eglSwapBuffers", "E|1000"])]


@pytest.mark.parametrize("data", [
    ev.as_text(SWAPS), as_perfetto(SWAPS), wire.app_frame(T0, T0 + MS, 1, 1, 1000, "Main", True),
    ev.as_text(SWAPS + [ev.Event(T0, "msm_gpu_submit_flush", text="id=0")])],
    ids=["text", "perfetto", "FrameTimeline alone", "drm/msm"])
def test_a_trace_without_batches_gives_all_but_their_table(tool, data):
    refused = convert(tool, data)
    assert refused.status == 1 and not refused.output
    assert "no GPU batches" in refused.messages and "--table frames" in refused.messages
    assert [row["ns"] for row in convert(tool, data, "--table", "series").rows] == [
        str(T0), str(T0 + MS)]
    result = run(tool, "redact", "-", "-o", "-", data=data)
    assert result.status == 0 and result.messages.count("With root") == 1
