# SPDX-License-Identifier: GPL-2.0
"""A thread's track events are its markers, in whichever way Perfetto's SDK has written them."""

import base64
import json
import re
import zlib
from dataclasses import replace

import pytest

from . import events as ev
from .build import ROOT
from .model import MS, US
from .run import convert, run
from .samples import OTHER, T0, steady
from .series_events import marker
from .test_redact import redact
from .test_series import points_of
from .test_timeline import pftrace
from .wire import BOOT, as_perfetto, nest, packet, put, snapshot

BEGIN, END, INSTANT, COUNTER = 1, 2, 3, 4
CLEARED, NEEDS_STATE = put(13, 1), put(13, 2)
DROPPED = put(42, 1)
MONO, OWN_CLOCK = 3, 64
UUID = 2**63 + 7
BATCHES = as_perfetto(steady(10))
CASES = ROOT.parent / "shared/cases/sources"


def sdk(*fields, sequence=9):
    return packet(*fields, sequence=sequence)


def thread(task=ev.APP, number=4):
    return nest(number, put(1, task.pid), put(2, task.tid), put(5, task.comm))


def track(task=ev.APP, uuid=UUID):
    return sdk(nest(60, put(1, uuid), thread(task)))


def edge(ns, kind, name="", *more, uuid=UUID):
    return sdk(put(8, ns), nest(11, put(9, kind), put(11, uuid), put(23, name)), *more)


def interned(iid, name):
    return nest(12, nest(2, put(1, iid), put(2, name)))


def start(ns, unit_ns=1, base=BOOT, behind_ns=0):
    """How the SDK begins a sequence, or begins it afresh"""
    clocks = nest(6, nest(1, put(1, base), put(2, ns - behind_ns)),
                  nest(1, put(1, OWN_CLOCK), put(2, ns // unit_ns), put(3, 1), put(4, unit_ns)))
    return sdk(put(8, ns - behind_ns), put(58, base), CLEARED, clocks,
               nest(59, put(58, OWN_CLOCK), nest(11, put(11, UUID)))) + sdk(
        put(8, 0), NEEDS_STATE, nest(60, put(1, UUID), thread()))


def step(delta, kind, iid=0, *more):
    return sdk(put(8, delta), NEEDS_STATE, nest(11, put(9, kind), put(10, iid) if iid else b""),
               *more)


def spans(printer, data):
    """(name, pid, tid, begin, end), with times in ms from T0 and None for no end"""
    found, stacks = [], {}
    for ns, point in points_of(printer, data):
        stack = stacks.setdefault((point.tid, point.key), [])
        if point.name == "marker" and point.edge == "B":
            found.append([point.text, point.pid, point.tid, (ns - T0) / MS, None])
            stack.append(found[-1])
        elif point.name == "marker":
            stack.pop()[-1] = (ns - T0) / MS
    return [tuple(span) for span in found]


PLAIN = b"".join(edge(T0 + ms * MS, *rest) for ms, *rest in [
    (1, BEGIN, "xrEndFrame"), (1, BEGIN, "submit"), (2, END), (4, END), (9, BEGIN, "xrWaitFrame"),
    (12, END)])
SPANS = [("xrEndFrame", 1000, 1010, 1, 4), ("submit", 1000, 1010, 1, 2),
         ("xrWaitFrame", 1000, 1010, 9, 12)]


def as_the_sdk_writes(unit_ns=1, **clock):
    ms = MS // unit_ns
    return (start(T0, unit_ns, **clock) + step(ms, BEGIN, 1, interned(1, "xrEndFrame"))
            + step(0, BEGIN, 2, interned(2, "submit")) + step(ms, END) + step(ms, COUNTER)
            + step(ms, END) + start(T0 + 8 * MS, unit_ns, **clock)
            + step(ms, BEGIN, 1, interned(1, "xrWaitFrame")) + step(3 * ms, END))


@pytest.mark.parametrize("packets", [
    track() + PLAIN, PLAIN + track(), as_the_sdk_writes(), as_the_sdk_writes(US),
    snapshot({BOOT: T0, MONO: T0 - 500 * MS}) + as_the_sdk_writes(base=MONO, behind_ns=500 * MS),
    sdk(thread(number=44)) + b"".join(
        sdk(put(8, T0 + ms * MS), nest(11, put(9, kind), put(23, name))) for ms, kind, name in [
            (1, BEGIN, "xrEndFrame"), (1, BEGIN, "submit"), (2, END, ""), (4, END, ""),
            (9, BEGIN, "xrWaitFrame"), (12, END, "")])],
    ids=["plain", "described late", "incremental", "microseconds", "monotonic", "no tracks"])
@pytest.mark.parametrize("rest", [BATCHES, b""], ids=["with ftrace", "alone"])
def test_a_threads_slices_are_its_markers(printer, packets, rest):
    assert spans(printer, rest + packets) == SPANS


def test_a_name_is_forgotten_when_the_sequence_starts_afresh(printer):
    data = (start(T0) + step(MS, INSTANT, 1, interned(1, "old")) + start(T0 + 2 * MS)
            + step(MS, INSTANT, 1))
    assert [(p.name, p.text) for _, p in points_of(printer, BATCHES + data)] == [
        ("app_instant", "old"), ("app_instant", "unnamed slice")]


def test_other_tracks_are_no_threads(printer):
    others = (sdk(nest(60, put(1, 5), put(5, UUID), put(2, "a child")))
              + sdk(nest(60, put(1, 6), nest(3, put(1, 1000))))
              + b"".join(edge(T0 + MS, BEGIN, "task", uuid=uuid) for uuid in (0, 5, 6, 8)))
    assert spans(printer, BATCHES + track() + others + PLAIN) == SPANS


def test_a_slice_beside_compressed_packets_keeps_its_own_sequence(printer):
    elsewhere = put(50, zlib.compress(packet(put(98, 7))))
    assert spans(printer, BATCHES + track() + edge(T0 + MS, BEGIN, "mine", elsewhere)) == [
        ("mine", 1000, 1010, 1, None)]


CROSSING = as_perfetto(steady(10) + [
    replace(marker(text), ns=T0 + ms * MS, task=ev.APP)
    for ms, text in [(0, "B|1000|tick"), (3, "E|1000"), (8, "B|1000|draw"), (10, "E|1000")]]
) + track() + edge(T0 + MS // 2, END) + PLAIN


@pytest.mark.parametrize("redacted", [False, True])
def test_slices_and_atraces_markers_nest_apart(tool, printer, redacted):
    data = redact(tool, CROSSING, "1000") if redacted else CROSSING
    assert sorted(spans(printer, data)) == sorted(
        SPANS + [("tick", 1000, 1010, 0, 3), ("draw", 1000, 1010, 8, 10)])


def test_a_timeline_has_each_slice_once(tool, printer):
    timeline = pftrace(tool, BATCHES + track() + PLAIN)
    assert timeline.count(b"xrWaitFrame") == 1
    assert spans(printer, timeline) == spans(printer, pftrace(tool, timeline)) == SPANS
    assert spans(printer, pftrace(tool, ev.as_text(steady(10)))) == []


def test_another_apps_slices_are_redacted(tool):
    data = BATCHES + track(OTHER) + edge(T0, BEGIN, "SecretSlice") + edge(T0 + MS, END)
    assert b"Secret" in convert(tool, data, "--table", "series").output
    assert b"Secret" not in redact(tool, data, "1000")


@pytest.mark.parametrize("resumes", [True, False])
def test_lost_packets_are_a_hole_and_end_no_slice(tool, printer, resumes):
    data = BATCHES + start(T0) + step(MS, BEGIN, 1, interned(1, "cut")) + step(MS, END, 0, DROPPED)
    if resumes:
        data += start(T0 + 20 * MS) + step(MS, END) + edge(9 * MS, BEGIN, "whole")
    assert spans(printer, data) == [("cut", 1000, 1010, 1, None),
                                    ("whole", 1000, 1010, 30, None)][:1 + resumes]
    result = convert(tool, data, "--format", "json")
    assert "skipped 1 track events" in result.messages
    assert [(hole["cause"], hole["from_ns"], hole["to_ns"])
            for hole in json.loads(result.output)["lost"]] == [
        ("frames_lost", T0 + MS, T0 + 21 * MS if resumes else steady(10)[-1].ns)]


def test_descriptors_name_a_thread_that_nothing_else_does(tool):
    process = sdk(nest(60, put(1, 6), nest(3, put(1, 1000), put(6, "com.example.game"))))
    assert b"xrWaitFrame" in redact(tool, process + track() + PLAIN, "com.example.game")
    assert b"xrWaitFrame" in redact(tool, track() + PLAIN, "RenderThread")


@pytest.mark.skipif(not CASES.exists(), reason="../shared is absent")
def test_a_headsets_frames_are_the_same_either_way(tool):
    first, second = (run(tool, "report", "-",
                         data=(CASES / f"quest-xrendframe-{way}.pftrace").read_bytes())
                     for way in ("atrace", "track_event"))
    assert first == second and b"2 hitches" in first.output


def test_the_page_gives_crossing_markers_no_negative_length(tool):
    page = run(tool, "report", "--html", "-", "-", data=CROSSING).output.decode()
    packed = base64.b64decode(re.search(r'"markers":{"base64":"(.*?)"', page)[1] + "==")
    numbers = [sum((byte & 0x7f) << 7 * n for n, byte in enumerate(varint))
               for varint in re.findall(rb"[\x80-\xff]*[\0-\x7f]", packed)]
    lengths_us = [number >> 1 ^ -(number & 1) for number in numbers[1::4]]
    # tick, xrEndFrame, submit, draw and xrWaitFrame
    assert lengths_us == [3000, 3000, 1000, 2000, 3000]
