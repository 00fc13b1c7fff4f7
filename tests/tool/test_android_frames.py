# SPDX-License-Identifier: GPL-2.0
"""Frames as Android records them. The truth is worked out by hand, or is a simulated panel's.

The hand-built phone refreshes every 10 ms. Its trouble comes at the frame that begins at 200.
"""

import html
import json
import re
from collections import Counter
from dataclasses import replace

import pytest

from scenes import phone as phones, score

from . import android as a, events as ev, wire
from .android import FLINGER, RENDER, UI, Frame, mark, phone, stalled, steady
from .report_input import EOF, GAME, ORIGIN_NS, Report, lost, ns, write_trace
from .run import convert, run
from .series_events import event
from .test_hitches import frames_at, with_compositor
from .timeline import decode

SF_CPU, DISPLAY_HAL, APP_DEADLINE = 16, 8, 64


def as_bytes(trace):
    return trace if isinstance(trace, bytes) else ev.as_text(e for e in trace if e.ns >= ORIGIN_NS)


def output(tool, trace, *options):
    result = run(tool, "report", "-", *options, data=as_bytes(trace))
    assert result.status == 0, result.messages
    return result.output.decode()


@pytest.fixture
def report(tool):
    return lambda trace, *options: json.loads(output(tool, trace, "--json", "-", *options))


@pytest.fixture
def bare(report, tmp_path):
    """The report on batches alone"""
    return lambda events: report(write_trace(tmp_path / "bare.txt", events).read_bytes())


def app(report):
    return next(one for one in report["contexts"] if not one["compositor"])


def listed(report):
    return [hitch for context in report["contexts"] for hitch in context["hitches"]]


def hitches(report):
    """When each was due, and how many it missed. A report that judged nothing has no answer."""
    assert sum(one["judged"] for one in report["contexts"]) > 30
    return [(round((one["start_ns"] - ORIGIN_NS) / 1e6), one["missed"]) for one in listed(report)]


def cause(report):
    """The main cause, which all the hitches must share, and the last one's sentence"""
    (name,) = {hitch["causes"][0]["cause"] for hitch in listed(report)}
    return name, listed(report)[-1]["sentence"].split(": ", 1)[1]


def with_timeline(frames, events=None):
    return wire.as_perfetto(events or a.views(frames)) + a.frame_timeline(frames)


RESTING = steady(0, 200) + steady(300, 500)
EMPTY = [one for at in range(200, 300, 10)
         for one in mark(UI, "Choreographer#doFrame", at + 0.1, at + 0.3)]
BUSY = mark(UI, "onMessage", 195, 299.9)
INFLATING = stalled(2, ui=21)
INFLATE = phone(INFLATING) + a.sched(INFLATING) + mark(UI, "inflate", 200.5, 220.5)


@pytest.mark.parametrize("trace, expected", [
    (phone(RESTING), []), (phone(RESTING) + a.sched(RESTING), []), (phone(RESTING) + EMPTY, []),
    (phone(RESTING) + BUSY, [(210, 10)]),
    (phone(RESTING) + mark(UI, "input", 199, 200) + EMPTY[:2] + mark(UI, "load", 201, 299.9), []),
    (with_timeline(RESTING), []),
    (with_timeline(RESTING, a.views(RESTING) + BUSY), [(220, 10)]),
], ids=["idle", "asleep", "empty doFrames", "too busy", "busy after the animation ended",
        "FrameTimeline", "too busy, though on time by FrameTimeline"])
def test_a_gap_is_a_hitch_only_if_a_frame_was_wanted(report, trace, expected):
    assert hitches(report(trace)) == expected


def test_a_resynced_doframe_is_part_of_the_one_around_it(report):
    frames = steady(0, 200) + [Frame(220, 230, ui=4)] + steady(230, 400)
    result = report(phone(frames) + mark(UI, "onMessage", 195, 220)
                    + mark(UI, "Choreographer#doFrame - resynced to 77 in 9.8ms", 220.2, 224.02))
    assert hitches(result) == [(210, 2)] and "while in onMessage" in cause(result)[1]


def test_each_window_is_judged_by_itself(report):
    badge = [Frame(at, at + 10, ui=3.5, layer="Badge") for at in range(0, 420, 20) if at != 200]
    frames = sorted(stalled(1, render=12) + badge, key=lambda frame: frame.queued)
    result = report(phone(frames) + a.batches(frames))
    assert hitches(result) == [(210, 1)] and listed(result)[0]["surface"] == "Main"
    assert [(one["name"], one["frames"]) for one in app(result)["surfaces"]] == [
        ("Main", 41), ("Badge", 20)]


def late_by_one(*slow):
    """Each of those frames is finished just after its latch, and the next is on time."""
    return [replace(f, render=8, latch=f.at + 20) if f.at in slow else f for f in steady(0, 500)]


@pytest.mark.parametrize("prefix", ["BufferTX - ", ""], ids=["Android 12", "Android 11"])
@pytest.mark.parametrize("frames, expected", [
    (late_by_one(200, 300), [(210, 1), (310, 1)]),
    ([replace(f, render=8) if f.at == 200 else f for f in steady(-20, 400, wait=20)], []),
    (late_by_one(200)[:21] + [replace(f, render=8) if f.at == 300 else f
                              for f in steady(210, 500, wait=20)], [(210, 1)]),
    ([replace(f, gpu=9) if f.at == 200 else f for f in steady(0, 400)], []),
], ids=["dropped buffers", "full at the start", "a queue that deepens", "latched unsignaled"])
def test_a_layers_counter_says_what_was_shown(report, frames, prefix, expected):
    result = report(a.views(frames) + a.gpu_waits(frames) + a.latches(frames, prefix)
                    + a.ticks("VSYNC-sf", range(0, 520, 10)))
    assert (app(result)["due"], hitches(result)) == ("latches", expected)


def test_of_two_buffers_that_go_at_once_the_newer_is_shown(tool):
    rows = convert(tool, as_bytes(phone(late_by_one(200))), "--table=frames").rows
    assert [row["shown_ns"] for row in rows[19:22]] == [str(ns(200)), "", str(ns(220))]


@pytest.mark.parametrize("blast, gpu, expected", [(True, 9, 0), (True, 14, 1), (False, 9, 1)])
def test_without_counters_a_frame_may_be_latched_unsignaled(report, blast, gpu, expected):
    """It is queued at 203, and its GPU work ends at 212 or 217. The panel takes it at 216."""
    frames = [replace(f, gpu=gpu if f.at == 200 else gpu - 8.5) if f.at in (200, 210) else f
              for f in steady(0, 400)]
    result = report(a.swaps(frames, blast=blast) + a.gpu_waits(frames) + a.vsyncs(frames)
                    + a.ticks("HW_VSYNC_0", range(6, 400, 10)))
    assert (app(result)["due"], hitches(result)) == ("vsync", [(210, 1)] * expected)


def test_vsync_that_ticks_on_demand_sets_no_new_rate(report):
    frames = steady(0, 1000) + steady(1000, 1400, 20, render=12) + steady(1400, 2400)
    result = report(a.swaps(frames) + a.ticks("VSYNC-sf", [f.latch for f in frames]))
    assert [one["hz"] for one in result["refresh_rates"]] == [100]
    assert hitches(result) == [(at, 1) for at in range(1010, 1400, 20)]


def test_a_brief_rate_between_two_others_is_not_judged_by_either(report):
    frames = steady(0, 1000) + steady(1000, 2000, 20) + steady(2000, 3000, 13)
    result = report(a.swaps(frames) + a.ticks("VSYNC-sf", [f.latch for f in frames]))
    assert [round(one["hz"]) for one in result["refresh_rates"]] == [100, 50, 77]
    assert hitches(result) == []


def test_each_rate_has_its_own_usual_frame(report):
    frames = (steady(0, 1600, 16, render=9) + steady(1600, 2000) + [Frame(2000, 2020, render=9)]
              + steady(2020, 2400))
    result = report(phone(frames) + a.sched(frames))
    assert [(one["start_ns"], one["hz"]) for one in result["refresh_rates"]] == [
        (None, 62.5), (ns(1600), 100)]
    assert hitches(result) == [(2010, 1)]
    assert cause(result) == ("cpu_busy", "RenderThread (tid 1010) ran for an extra 7.0 ms in "
                             "DrawFrame")


@pytest.mark.parametrize("panel, hz", [
    (a.ticks("HW_VSYNC_0", range(0, 800, 10)), 100),
    ([a.fence("signaled", 10 * n, f"sde_fence:crtc97:{n}", "crtc97", n) for n in range(80)], 100),
    ([a.fence("signaled", 10 * n, "camera", "cam_sync", n) for n in range(80)], None), ([], None),
], ids=["HW_VSYNC_0", "sde_fence", "another driver's fences", "nothing"])
def test_the_rate_is_the_panels_and_not_the_apps(report, panel, hz):
    result = report(a.swaps(steady(0, 800, 20)) + panel)
    assert (result["refresh_hz"], round(app(result)["hz"]), hitches(result)) == (hz, 50, [])


@pytest.mark.parametrize("evidence, name, done", [
    (a.gpu_fences, "fence", 0), (a.gpu_waits, "marker", 0), (a.batches, "batches", -0.05)])
def test_when_gpu_work_ended_even_with_a_backlog(tool, report, evidence, name, done):
    """The frames of 210 and 220 are queued while the GPU is still busy with that of 200."""
    frames = [*steady(0, 200), Frame(200, 230, gpu=24), Frame(210, 240, gpu=16),
              Frame(220, 250, gpu=8), *steady(230, 400, wait=30)]
    trace = as_bytes(a.views(frames) + a.latches(frames) + a.vsyncs(frames) + evidence(frames))
    result = report(trace)
    assert (app(result)["gpu_end"], hitches(result)) == (name, [(210, 2)])
    assert cause(result)[0] == "gpu_load"
    assert [int(row["end_ns"]) for row in convert(tool, trace, "--table=frames").rows][19:24] == [
        ns(ms + done) for ms in (195, 227, 229, 231, 235)]


def slow_cpu(cpu, *events, render=8):
    frames = stalled(1, render=render, cpu=cpu)
    return phone(frames) + a.sched(frames) + list(events)


def capacities(*sizes):
    return wire.packet(wire.nest(67, *(wire.nest(1, wire.put(3, size)) for size in sizes)))


# A frequency is the mean since the frame before was queued: 0.35 ms at 2400, then 8.02 ms.
CLUSTERS = a.cpu_mhz(0, 1800, range(4)) + a.cpu_mhz(0, 2400, range(4, 8))
DIP = CLUSTERS + a.cpu_mhz(199, 600, range(4, 8)) + a.cpu_mhz(215, 2400, range(4, 8))
BINDER, DISK = ev.Task(1500, 1533, "binder:1500_4"), ev.Task(77, 77, "kworker/u16:3")
BLOCKED = [*phone(INFLATING), *a.sched(INFLATING), *mark(UI, "binder transaction", 200.4, 220.6),
           ev.switch(ns(200.5), 4, UI, 1, a.IDLE), *a.running(UI, 4, 220.5, 0, BINDER, 2)[:2],
           *a.running(BINDER, 2, 200.45, 200.7, UI, 4), *mark(BINDER, "readState", 200.6, 220.45),
           *a.running(DISK, 3, 220, 220.4), *a.running(BINDER, 2, 220.3, 220.6, DISK, 3)]
HELD = stalled(1)
STARVED = [*phone(stalled(2, render=22)), *a.sched(stalled(2, render=22)),
           ev.switch(ns(202), 5, RENDER, 0, DISK), ev.switch(ns(222), 5, DISK, 1, RENDER)]


def starved_by(*turns):
    """RenderThread waits from 202 to 222 ms, while each (task, until) has its CPU in turn."""
    tasks = [RENDER, *(task for task, _ in turns), RENDER]
    times = [202, *(until for _, until in turns)]
    return [*STARVED[:-2], *(ev.switch(ns(ms), 5, before, 0, after)
                             for ms, before, after in zip(times, tasks, tasks[1:]))]


def gpu_mhz(ms, mhz, cap=False):
    events = [event("gpu_frequency", "gpu_freq={khz}Khz gpu_id=0", khz=1000 * mhz),
              event("kgsl_thermal_constraint", "Thermal max freq={hz}", hz=mhz * 10**6)]
    return [a.at(ms, one) for one in events[:1 + cap]]


def game(frames):
    return (a.swaps(frames) + a.batches(frames) + a.latches(frames)
            + a.ticks("HW_VSYNC_0", range(0, 1000, 10)) + a.vsyncs(frames))


def over_budget(begin, work):
    """12.5 ms of work a frame, back to back, so that every fifth refresh is missed"""
    starts = [begin + 12.5 * n for n in range(64)]
    if work == "gpu":
        return [Frame(at, (at + 15.5) // 10 * 10 + 10, gpu=12.5) for at in starts]
    return [Frame(at, (at + 15.1) // 10 * 10 + 10, render=12.1) for at in starts]


def held(*others, **changes):
    """The batch that is queued at 202.95 starts only at 222.95."""
    events = game(stalled(2, gpu=22))
    for one in events:
        if one.fields.get("timestamp") == 21:
            one.fields.update(start_ns=ns(222.95), active_ns=2_000_000, **changes)
    return events + list(others)


def fenced(*names, signal=None):
    waits = [a.at(ms, event(kind, "ctx=7 fence={name}", name=name), RENDER) for name in names
             for ms, kind in [(202.94, "syncpoint_fence"), (222.94, "syncpoint_fence_expire")]]
    return held(*waits, *([a.fence("signaled", *signal)] if signal else []),
                ready_ns=ns(222.95), submit_ns=ns(222.95))


def slow_gpu(cap):
    return (game(stalled(1, gpu=8)) + gpu_mhz(0, 800) + gpu_mhz(200, 200, cap)
            + gpu_mhz(215, 800, cap))


OVERLAY = ev.module_batch(ns(223), ns(202), 1, ev.COMPOSITOR, 3, end_ns=ns(222.95),
                          retired_ns=ns(223), active_ns=20_950_000)
FAULT = ev.Event(ns(222.9), "adreno_tsync_fault", dict(
    ctx=3, timestamp=1, pid=2000, tid=2000, fault_ns=ns(215), began_ns=ns(202),
    resumed_ns=ns(222.9), boot_offset_ns=0, thread="compositor"))
WAKE = [ev.power(ns(ms), state) for ms, state in [(0, 2), (199, 0x80), (203, 1), (222.9, 2)]]
KGSL_FENCE = "kgsl-timeline kgsl-3d0_12-com.example.gam(4100)-UnityGfxDeviceW(4120): 45"
MERGED = "display crtc1: 88", "camera cam_sync: 7"
CAUSES = {
    "little core, by capacity": (wire.as_perfetto(slow_cpu(0)) + capacities(*[300] * 4, *[999] * 4),
                                 "cpu_slow", "ran on little CPU 0, usually on a bigger core"),
    "little core, by cluster": (slow_cpu(0, *CLUSTERS), "cpu_slow", "little CPU 0 at 1825 MHz"),
    "another big core": (slow_cpu(6, *CLUSTERS), "cpu_busy", "an extra 6.0 ms in DrawFrame"),
    "low frequency": (slow_cpu(5, *DIP), "cpu_slow", "on CPU 5 at 675 MHz, usually 2400"),
    "new work on a little core": (slow_cpu(0, *CLUSTERS, *mark(RENDER, "compile", 201.5, 207.5)),
                                  "cpu_busy", "an extra 6.0 ms in compile"),
    "outermost marker": (INFLATE + mark(UI, "Text", 201, 204) + mark(UI, "Image", 205, 217),
                         "cpu_busy", "an extra 20.0 ms in inflate, with 12.0 ms in Image"),
    "waker": (BLOCKED, "cpu_blocked", "slept for 20.0 ms in binder transaction, until "
              "binder:1500_4 (tid 1533) woke it; that one had slept in readState, until "
              "kworker/u16:3 (tid 77) woke it"),
    "rival": (STARVED, "cpu_starved", "for 20.0 ms, behind kworker/u16:3 (tid 77)"),
    "rival of many waits": (starved_by((BINDER, 208), (RENDER, 208.01), (DISK, 213),
                                       (RENDER, 213.01), (DISK, 218), (RENDER, 218.01),
                                       (DISK, 222)),
                            "cpu_starved", "behind kworker/u16:3 (tid 77)$"),
    "many rivals": (starved_by((BINDER, 210), (DISK, 216), (FLINGER, 222)), "cpu_starved",
                    "20.0 ms, behind several threads, of which binder:1500_4 (tid 1533) took 8.0"),
    "no scheduling": (phone(INFLATING) + INFLATE[-2:], "no_work",
                      "20.0 ms longer than usual, while in inflate"),
    "FrameTimeline alone": (with_timeline(stalled(2, ui=21, jank=APP_DEADLINE),
                                          mark(UI, "onCreate", 0, 0.05)), "unknown",
                            "the app missed its deadline: the frame took 20.0 ms longer"),
    "jank of its CPU": (with_timeline(stalled(1, jank=SF_CPU)), "compositor", "work on the CPU"),
    "jank of the display": (with_timeline(stalled(1, jank=DISPLAY_HAL)), "compositor",
                            "the composer or the display held the frame"),
    "PrevFramePending": (a.views(HELD) + a.latches(HELD) + a.vsyncs(HELD) + [
        a.count("PrevFramePending", ms, value) for ms, value in [(210.2, 1), (220.2, 0)]],
        "compositor", "its last image had not reached the screen"),
    "long composite": (phone(HELD) + mark(FLINGER, "composite 7", 200.5, 216)
                       + mark(FLINGER, "present", 201, 215), "compositor", "14.0 ms in present"),
    "GPU over budget": (game(over_budget(0, "gpu")), "gpu_load",
                        "each takes 12.5 ms, in a budget of 10.0"),
    "CPU over budget": (game(over_budget(0, "cpu")) + a.running(RENDER, 5, 0.1, 810), "cpu_busy",
                        "12.5 ms in each frame, in a budget of 10.0"),
    "a cap for most of the trace": (game(steady(0, 40, gpu=5) + over_budget(40, "gpu"))
                                    + gpu_mhz(0, 750) + gpu_mhz(42, 300, cap=True), "thermal",
                                    "capped at 300 MHz"),
    "a brief cap": (slow_gpu(cap=True), "thermal", "capped at 200 MHz, usually 800"),
    "low clock": (slow_gpu(cap=False), "low_clock", "ran at 200 MHz, usually 800"),
    "preempted": (held(OVERLAY), "preempted", "ctx 3"),
    "wake": (held(*WAKE, submit_ns=ns(222.95)), "gpu_wake", "to wake"),
    "fault": (held(FAULT), "gpu_fault", "the GPU was reset"),
    "merged fence": (fenced(*MERGED, signal=(222.93, "display", "crtc1", 88)), "fence",
                     "20.0 ms for fence 'display crtc1: 88'$"),
    "its other member": (fenced(*MERGED, signal=(222.93, "camera", "cam_sync", 7)), "fence",
                         "20.0 ms for fence 'camera cam_sync: 7'$"),
    "either member": (fenced(*MERGED), "fence", "crtc1: 88' or fence 'camera cam_sync: 7'"),
    "cut name": (fenced(KGSL_FENCE), "fence", "(4120): 45'$"),
    "whole name": (fenced(KGSL_FENCE[:-1]), "fence", "(4120): 4', which is batch 4 of ctx 12"),
}


@pytest.mark.parametrize("name", CAUSES)
def test_cause(report, name):
    trace, expected, words = CAUSES[name]
    said, sentence = cause(report(trace))
    assert said == expected and words in sentence + "$", sentence


def witnesses(report):
    """Of each main cause: its time in ms, its thread, and the thread and the context in the way"""
    return [(*(one[key] and pytest.approx((one[key] - ORIGIN_NS) / 1e6, abs=0.011)
               for key in ("start_ns", "end_ns")), one["tid"], one["holder_tid"], one["holder_ctx"])
            for one in (hitch["causes"][0] for hitch in listed(report))]


OVERLAYS_FENCE = "kgsl-timeline kgsl-3d0_3-compositor(2000)-compositor(2000): 1"
BURSTS = [event for ms in (200.4, 207, 211, 215) for event in
          mark(UI, "inflate", ms, ms + (1 if ms < 207 else 3.5))]


@pytest.mark.parametrize("trace, expected", [
    *(pytest.param(CAUSES[name][0], expected, id=name) for name, expected in {
        "waker": (200.5, 220.5, UI.tid, BINDER.tid, None),
        "outermost marker": (200.5, 220.5, UI.tid, None, None),
        "rival": (202, 222, RENDER.tid, DISK.tid, None),
        "new work on a little core": (201.5, 207.5, RENDER.tid, None, None),
        "long composite": (201, 215, FLINGER.tid, None, None),
        "PrevFramePending": (210, 220, None, None, None),
        "low clock": (202.95, 210.95, None, None, None),
        "preempted": (202.95, 222.95, None, None, 3),
        "wake": (202.95, 222.9, None, None, None),
        "fault": (202, 222.9, None, None, None),
        "whole name": (202.95, 222.94, None, None, None)}.items()),
    pytest.param(fenced(OVERLAYS_FENCE) + [OVERLAY], (202.95, 222.94, None, None, 3),
                 id="a batch's fence"),
    pytest.param(fenced(MERGED[0], OVERLAYS_FENCE) + [OVERLAY], (202.95, 222.94, None, None, None),
                 id="perhaps a batch's fence"),
    pytest.param(phone(INFLATING) + BURSTS, (207, 218.5, UI.tid, None, None),
                 id="a marker in pieces")])
def test_witness(report, trace, expected):
    assert witnesses(report(trace)) == [expected]


def test_the_witness_of_what_each_frame_takes_is_one_of_them(report):
    runs = [(frame.at + 2.95, frame.at + 15.45, None, None, None)
            for frame in over_budget(0, "gpu")]
    found = witnesses(report(CAUSES["GPU over budget"][0]))
    assert found and all(witness in runs for witness in found)


@pytest.mark.parametrize("name, words", [
    ("outermost marker", "Profile that code"), ("low frequency", "performance hint"),
    ("rival", "priority and affinity"), ("waker", "lock, call or I/O"),
    ("long composite", "The app cannot mend this"), ("GPU over budget", "Draw less"),
    ("a cap for most of the trace", "stays cool"), ("cut name", "whoever signals"),
    ("low clock", "higher GPU level"), ("preempted", "shorter batches"),
    ("wake", "Keep some GPU work going"), ("fault", "guilty batch"),
    ("no scheduling", "scheduling events"), ("FrameTimeline alone", "Record what")])
def test_advice_is_in_the_json_the_text_and_the_page(tool, report, name, words):
    trace, expected, _ = CAUSES[name]
    advice = listed(report(trace))[-1]["causes"][0]["advice"]
    assert words in advice and Report(output(tool, trace)).says(f"{expected}: {advice}")
    assert advice in html.unescape(output(tool, trace, "--html", "-"))


@pytest.mark.parametrize("slow, period_ns", [
    (range(200, 3000, 500), 500_000_000), ([200, 500, 1100, 1300, 2200, 2700], None)])
def test_hitches_that_recur(report, slow, period_ns):
    result = report(phone([Frame(f.at, f.at + 20, ui=11) if f.at in slow else f
                           for f in steady(0, 3000) if f.at - 10 not in slow]))
    assert hitches(result) == [(at + 10, 1) for at in slow]
    assert app(result)["hitch_period_ns"] == period_ns
    assert ("They come every 0.50 s." in result["headline"]) == bool(period_ns)


@pytest.mark.parametrize("draw, rest", [(a.views, True), (a.swaps, False)], ids=["views", "game"])
def test_a_long_pause_is_listed_and_is_news_unless_it_is_a_rest(report, draw, rest):
    frames = steady(0, 3000) + steady(5500, 8000)
    result = report(draw(frames) + a.gpu_waits(frames) + a.latches(frames) + a.vsyncs(frames))
    assert hitches(result) == [] and app(result)["pauses"] == [
        dict(start_ns=ns(2995), end_ns=ns(5505), surface="Main", rest=rest, marker=None)]
    assert ("drew nothing for 2.5 s from 102.995 s" in result["headline"]) != rest


@pytest.mark.parametrize("events, doubt", [
    (frames_at([*range(0, 1000, 10), *range(1300, 2000, 10)]), "rest"),
    (frames_at([*range(0, 1000, 10)]) + [GAME.prompt(101, 1002, 1011, flags=EOF)]
     + [GAME.prompt(102 + n, 1012 + 10 * n, 1016 + 10 * n, flags=EOF) for n in range(99)], "queue"),
    (frames_at([*range(0, 1000, 10)]) + [GAME.prompt(101, 1002, 1096, flags=EOF)]
     + [GAME.prompt(102 + n, 1102 + 10 * n, 1106 + 10 * n, flags=EOF) for n in range(90)], None),
], ids=["a stall or a rest", "a little late", "too late for any queue"])
def test_what_batches_alone_cannot_tell(bare, events, doubt):
    result = bare(with_compositor(events, 2000))
    assert [hitch["cannot_tell"] for hitch in listed(result)] == [doubt]
    assert ("cannot tell" in result["headline"]) == bool(doubt) and not app(result)["ambiguous"]
    assert ("record the app's markers" in result["headline"]) == bool(doubt)


def test_gaps_that_are_taken_for_rests_are_ambiguous(bare):
    result = bare(with_compositor(frames_at(
        second + ms for second in range(0, 4000, 1000) for ms in range(0, 200, 10)), 3200))
    assert hitches(result) == [] and app(result)["ambiguous"]
    assert "cannot tell whether 3 gaps" in result["headline"]


UNEVEN = [7 * n * n % 13 * 3 + 45 * n for n in range(60)]


@pytest.mark.parametrize("events, reason, words", [
    ([GAME.prompt(n + 1, 4 * n, 4 * n + 3) for n in range(200)], "ambiguous", "two readings"),
    ([GAME.batch(n + 1, 10 * n, None, 10 * n, None, None, flags=EOF, quality="no_gpu_time")
      for n in range(50)], "no_times", "no batch has a GPU time"),
    (frames_at(range(0, 500, 10)) + [lost(1, 499, 9, 3)], "holes", "in the trace's holes"),
    (frames_at([0, 10, 20]), "too_few", "too few frames"),
    (frames_at(UNEVEN), "unsteady", "no steady rate"),
    (a.swaps([Frame(at, 0) for at in UNEVEN]), "no_display", "does not show the display"),
], ids=lambda value: value if isinstance(value, str) and " " not in value else "")
def test_where_none_could_be_looked_for_the_count_is_unknown(report, bare, events, reason, words):
    result = (report if reason == "no_display" else bare)(events)
    assert (app(result)["unjudged"], app(result)["missed"]) == (reason, None)
    assert app(result)["ambiguous"] == (reason == "ambiguous")
    assert re.match(f"No hitches could be looked for in .*{words}", result["headline"])


def test_no_hitches_names_the_app_and_counts_judged_frames(report):
    """The first frame has none before it to be late after."""
    assert report(wire.as_perfetto(phone(steady(0, 400))))["headline"] == (
        "No hitches in 39 frames of com.example.game (pid 1000).")


def test_an_app_on_two_contexts_has_each_hitch_once(report):
    uploads = [replace(frame, gpu=0.5) for frame in INFLATING]
    result = report(INFLATE + a.batches(INFLATING) + a.batches(uploads, ctx=8, early=1))
    assert hitches(result) == [(210, 2)]
    assert {one["ctx"]: len(one["hitches"]) for one in result["contexts"]} == {7: 1, 8: 0}


RETAIL = wire.as_perfetto(INFLATE)
SENTENCE = "2 refreshes missed at 100.210 s: example.game (tid 1000) ran for an extra 20.0 ms"


def test_report_with_no_batches(tool, report):
    result, text = report(RETAIL), Report(output(tool, RETAIL))
    assert [(one["ctx"], one["pid"], one["frames"], one["gpu_ns"])
            for one in result["contexts"]] == [(None, 1000, 41, None)]
    assert result["source"] == "android" and SENTENCE in result["headline"]
    for shown in " ".join(text.text.split()), output(tool, RETAIL, "--html", "-"):
        assert SENTENCE in shown and "(pid 1000) ctx" not in shown
    assert " ".join(text.text.split()).count("With root") == 1


@pytest.mark.parametrize("options, frames, missed", [
    (["--process", "com.example.game"], 41, 2), (["--range", "100.1..100.3"], 18, 2),
    (["--range", "100.3..100.4"], 10, 0)])
def test_choosing_among_frames_with_no_batches(report, options, frames, missed):
    chosen = app(report(RETAIL, *options))
    assert (chosen["frames"], chosen["missed"]) == (frames, missed)


def test_compare_with_no_batches(tool, tmp_path):
    for name, frames in ("a", steady(0, 2000)), ("b", steady(0, 2000, 20, ui=11)):
        (tmp_path / name).write_bytes(wire.as_perfetto(
            phone(frames) + a.ticks("HW_VSYNC_0", range(0, 2000, 10))))
    (pair,) = json.loads(run(tool, "compare", "--json", "-", tmp_path / "a",
                             tmp_path / "b").output)["contexts"]
    assert [(pair[side]["ctx"], pair[side]["frames"], pair["frame_time_p50_ns"][side]["value"],
             pair["frame_gpu_ns"][side]) for side in "ab"] == [
        (None, 200, 10_000_000, None), (None, 100, 20_000_000, None)]


def test_table_and_timeline_with_no_batches(tool):
    rows = convert(tool, RETAIL, "--table", "frames").rows
    assert {(row["ctx"], row["gpu_ns"], row["surface"]) for row in rows} == {("", "", "Main")}
    assert [int(row["shown_ns"]) for row in rows] == [ns(frame.latch) for frame in INFLATING]
    assert [(row["frame"], row["cause"]) for row in rows if row["missed"] != "0"] == [
        ("20", "cpu_busy")]
    timeline = decode(convert(tool, RETAIL, "-f", "pftrace").output)
    assert [(one.pid, one.name, one.start, one.end) for one in timeline.of("gpu_hitch")] == [
        (1000, "cpu_busy", ns(210), ns(230))]
    assert Counter(one.name for one in timeline.of("gpu_frame")) == {"frame": 40, "late frame": 1}


def test_a_layers_name_stays_text(tool, report):
    name = '</script><img src=x>",%s%n\x1b[2J'
    trace = wire.as_perfetto(phone([replace(frame, layer=name) for frame in INFLATING]))
    start = name[:name.index("\x1b")]
    assert listed(report(trace))[0]["surface"].startswith(start)
    assert convert(tool, trace, "--table", "frames").rows[0]["surface"].startswith(start)
    text, page = output(tool, trace), output(tool, trace, "--html", "-")
    assert Report(text).says(start) and "\x1b" not in text
    assert "<img src=x" not in page and "<img src=x" in html.unescape(page)


@pytest.mark.parametrize("command", [["report"], ["convert", "--table", "frames", "-o", "-"]])
def test_a_trace_with_neither_batches_nor_frames_is_refused(tool, command):
    result = run(tool, *command, "-", data=as_bytes(a.sched(RESTING) + a.vsyncs(RESTING) + BUSY))
    assert result.status == 1 and "no GPU batches and no frames" in result.messages
    assert "gfx and view" in result.messages


RETAIL_GROUPS = phones.MARKERS | {"sched", "cpufreq"}


@pytest.mark.parametrize("story, fixed", [
    ("cpu_busy", dict(android=10, windows=2)),
    ("cpu_slow", dict(android=13, unsignaled=True)),
    ("cpu_blocked", dict(android=11, drops=True)),
    ("cpu_starved", dict(android=12, app="swap")),
    ("compositor", dict(android=15, perfetto=True, recorded=RETAIL_GROUPS | {"timeline"})),
    ("gpu_load", dict(android=13, rates=((0, 60), (150, 120)), recorded=phones.GROUPS))])
def test_generated_phone(tool, story, fixed):
    result = score.run(tool, phones.draw(2, **{"story": story, "app": "views", "drops": False,
                                               "recorded": RETAIL_GROUPS, **fixed}))
    assert result.counts["named"] >= 2 and not result.faults, result.faults
