# SPDX-License-Identifier: GPL-2.0
"""The tracks of frames and hitches in Perfetto output: their names, their order and their flows"""

import gzip
from dataclasses import replace

import pytest

from . import android as a, events as ev
from .loops import batch, vblanks
from .model import MS
from .report_input import ns
from .run import run
from .samples import OTHER
from .test_timeline import draw, pftrace
from .wire import as_perfetto

# Three frames are late: the UI thread works, the render thread has no CPU, and the GPU works.
FRAMES = [*a.steady(0, 200), a.Frame(200, 230, ui=21),
          *a.steady(230, 500), a.Frame(500, 530, render=22),
          *a.steady(530, 800), a.Frame(800, 830, gpu=22), *a.steady(830, 1000)]
EVENTS = [*a.phone(FRAMES), *a.sched(FRAMES),
          ev.switch(ns(502), 5, a.RENDER, 0, OTHER), ev.switch(ns(522), 5, OTHER, 1, a.RENDER)]


def in_order(events):
    return sorted(events, key=lambda event: event.ns)


WITH_BATCHES = in_order(EVENTS + a.batches(FRAMES))
STUTTERS = {"perfetto": as_perfetto(WITH_BATCHES), "text": ev.as_text(WITH_BATCHES),
            "no batches": as_perfetto(in_order(EVENTS))}
# By cause: the number of the late frame, and the threads that are to blame
LATE = {"cpu_busy": (20, {a.UI.tid}), "cpu_starved": (48, {a.RENDER.tid, OTHER.tid}),
        "gpu_load": (76, set())}


@pytest.mark.parametrize("events, process, whose", [
    (WITH_BATCHES, "com.example.game", "com.example.game 1000 ctx 7"),
    (WITH_BATCHES, "com.gskinner.flutter.wonders", "flutter.wonders 1000 ctx 7"),
    (EVENTS, "/system/bin/the-only-name-that-it-has.", "the-only-name-that-it-has. 1000")],
    ids=["package", "long package", "path and no batches"])
def test_the_tracks_name_their_process(tool, events, process, whose):
    timeline = draw(tool, as_perfetto(in_order(
        replace(one, task=replace(one.task, process=process)) if one.task.pid == 1000 else one
        for one in events)))
    assert [{(item.pid, item.track) for item in timeline.of(category)}
            for category in ("gpu_frame", "gpu_hitch", "gpu_phase")] == [
        {(1000, f"{whose}: {what}")} for what in ("Frames", "Hitches", "Phases")]


@pytest.mark.parametrize("order", [str, str.lower], ids=["now", "version 47"])
def test_each_contexts_hitches_sort_just_after_its_frames(tool, order):
    events = [one for ctx in (1, 10, 2) for one in a.batches(FRAMES, ctx)]
    events += a.vsyncs(a.steady(0, 1000))
    timeline = draw(tool, as_perfetto(in_order(events)), "--hz", "100")
    names = sorted({item.track for item in timeline.slices if item.pid}, key=order)
    frames, hitches = ({item.arguments["ctx"]: names.index(item.track)
                        for item in timeline.of(kind)} for kind in ("gpu_frame", "gpu_hitch"))
    assert hitches == {ctx: frames[ctx] + 1 for ctx in (1, 10, 2)}


@pytest.mark.parametrize("form", STUTTERS)
def test_a_flow_joins_each_hitch_to_its_frame(tool, form):
    timeline = draw(tool, STUTTERS[form])
    assert {hitch.name: [(frame.name, frame.arguments["frame"])
                         for frame in timeline.joined(hitch, "gpu_frame")]
            for hitch in timeline.of("gpu_hitch")} == {
        cause: [("late frame", frame)] for cause, (frame, _) in LATE.items()}


@pytest.mark.parametrize("form", STUTTERS)
def test_flows_join_a_hitch_to_the_threads_that_caused_it(tool, form):
    timeline = draw(tool, STUTTERS[form])
    found = [(hitch, mark) for hitch in timeline.of("gpu_hitch")
             for mark in timeline.joined(hitch, "gpu_cause")]
    assert [(mark.name, mark.pid, mark.tid) for _, mark in found] == [
        ("hitch: cpu_busy", 1000, a.UI.tid), ("hitch: cpu_starved", 1000, a.RENDER.tid),
        ("holder: cpu_starved", OTHER.pid, OTHER.tid)]
    for (hitch, mark), span in zip(found, [(200, 221), (502, 522), (502, 522)]):
        assert (mark.start, mark.start + mark.arguments["duration_ns"]) == pytest.approx(
            tuple(map(ns, span)), rel=0, abs=MS / 2)
        assert (mark.end, mark.arguments["why"]) == (None, hitch.arguments["why"])


def test_a_holder_that_is_born_during_the_wait_is_not_marked_before_that(tool):
    born = replace(OTHER, tid=4400)
    events = [one for one in EVENTS if one.ns != ns(522)] + [
        ev.switch(ns(505), 5, OTHER, 1, born), ev.switch(ns(522), 5, born, 1, a.RENDER)]
    assert [(mark.tid, mark.start) for mark in draw(tool, as_perfetto(in_order(events))).of(
        "gpu_cause") if mark.name.startswith("holder")] == [(born.tid, ns(505))]


def test_a_flow_joins_a_hitch_to_the_thread_whose_batch_held_the_gpu(tool):
    """The other app queues from a new thread each time, and only its second batch is in the way."""
    game = [batch(a.RENDER, 7, n, ms + 1, start, start + 3, ev.EOF)
            for n, ms in enumerate([*range(0, 510, 10), *range(530, 1000, 10)], 1)
            for start in [522 if ms == 500 else ms + 2]]
    other = [batch(replace(OTHER, tid=5000 + n), 9, n, start, start, end)
             for n, (start, end) in enumerate([(106, 107), (500.5, 522), (906, 907)], 1)]
    timeline = draw(tool, as_perfetto(in_order(game + other + vblanks(1000, 10))))
    [hitch] = timeline.of("gpu_hitch")
    assert [(mark.name, mark.pid, mark.tid) for mark in timeline.joined(hitch, "gpu_cause")] == [
        ("holder: preempted", OTHER.pid, 5002)]


@pytest.mark.parametrize("form", STUTTERS)
def test_perfetto_is_told_of_a_task_at_a_time_when_it_is_seen(tool, form):
    """Before its birth or after its end, it would be taken for another with the same id.

    A thread that is described on a sequence is met again at each of that sequence's events.
    """
    packets = draw(tool, STUTTERS[form]).packets
    with_events = {one.trusted_packet_sequence_id for one in packets if one.HasField("track_event")}
    told = {(track.process.pid, track.thread.tid): packet.timestamp
            for packet in packets for track in [packet.track_descriptor]
            if (track.HasField("process") or track.HasField("thread"))
            and packet.trusted_packet_sequence_id not in with_events}
    assert ns(502) <= told.pop((0, OTHER.tid)) <= ns(522)
    assert (1000, 0) in told and all(ns(0) <= when <= ns(1000) for when in told.values())


@pytest.mark.parametrize("form", STUTTERS)
def test_converting_again_adds_nothing(tool, form):
    once, again = draw(tool, STUTTERS[form]), draw(tool, pftrace(tool, STUTTERS[form]))
    assert (again.tracks, again.slices, again.extensions()) == (once.tracks, once.slices,
                                                                once.extensions())


def test_a_released_timeline_gets_todays_tracks_in_place_of_its_own(tool, shared_data):
    old = gzip.decompress((shared_data.parent / "compat/64e53a1/game.pftrace.gz").read_bytes())
    timeline = draw(tool, old)
    assert len(timeline.of("gpu")) == 810 and len(timeline.extensions()) == 1
    assert {track.name for track in timeline.tracks.values() if "Frames" in track.name} == {
        "com.example. 48 ctx 1: Frames", "compositor 49 ctx 2: Frames"}


def test_a_redacted_timeline_does_not_name_the_thread_that_held_the_cpu(tool):
    timeline = pftrace(tool, STUTTERS["perfetto"])
    shared = pftrace(tool, run(tool, "redact", "-k1000", "-o-", "-", data=timeline).output)
    assert OTHER.comm.encode() in timeline and OTHER.comm.encode() not in shared
    assert {hitch.name for hitch in draw(tool, shared).of("gpu_hitch")} == set(LATE)
