# SPDX-License-Identifier: GPL-2.0
"""What real apps do that looks like a hitch and is none, or the reverse. A refresh is 10 ms."""

import json
from dataclasses import replace

import pytest

from . import android as a, samples
from .android import FLINGER, RENDER, UI, Frame, mark, phone, stalled, steady
from .report_input import GAME, ns, write_trace
from .series_events import marker
from .test_android_frames import APP_DEADLINE, app, cause, hitches, listed, output, with_timeline
from .test_hitches import frames_at, with_compositor


@pytest.fixture
def report(tool):
    return lambda trace: json.loads(output(tool, trace, "--json", "-"))


def asks(frames):
    """An animation asks for the next vsync inside each doFrame."""
    return [one for f in frames
            for one in mark(UI, "Choreographer#scheduleVsyncLocked", f.at + 0.3, f.at + 0.35)]


def panel(end):
    return a.ticks("HW_VSYNC_0", range(0, end, 10))


def pauses(report):
    return [(round((one["end_ns"] - one["start_ns"]) / 1e8), one["marker"])
            for one in app(report)["pauses"]]


@pytest.mark.parametrize("resynced, expected", [(True, [(210, 10)]), (False, [])])
def test_a_ui_thread_that_sleeps_through_the_vsync_it_asked_for(report, resynced, expected):
    frames = steady(0, 200) + steady(300, 500)
    late = mark(UI, "Choreographer#doFrame - resynced to 77 in 100.1ms", 300.2, 301.02)
    result = report(phone(frames) + a.sched(frames) + asks(frames) + late * resynced)
    assert hitches(result) == expected
    assert not resynced or cause(result)[0] == "cpu_blocked"


@pytest.mark.parametrize("stall, expected", [(0, []), (20, [(430, 2)])])
@pytest.mark.parametrize("timeline", [False, True], ids=["counters", "FrameTimeline"])
def test_an_app_that_gets_every_second_vsync(report, stall, expected, timeline):
    frames = [*steady(0, 420, 20, 10), Frame(420, 430 + stall, ui=1 + stall),
              *steady(440 + stall, 900, 20, 10)]
    events = phone(frames) + a.sched(frames) + panel(900)
    result = report(with_timeline(frames, events) if timeline else events)
    assert hitches(result) == [(at + 10 * timeline, missed) for at, missed in expected]
    assert app(result)["frame_time_ns"]["p50"] == 20_000_000


def test_an_app_that_is_always_late_is_no_slower_display(report):
    result = report(with_timeline(steady(0, 4000, 20, ui=11, jank=APP_DEADLINE)))
    assert round(result["refresh_hz"]) == 100 and len(app(result)["hitches"][0]["parts"]) > 190


@pytest.mark.parametrize("sched, name", [(True, "cpu_busy"), (False, "no_work")])
def test_a_load_of_many_budgets_is_named(report, sched, name):
    frames = steady(0, 4000, 90, ui=82)
    inflating = [one for f in frames for one in mark(UI, "inflate", f.at + 0.5, f.at + 81.5)]
    result = report(phone(frames) + a.sched(frames) * sched + inflating + panel(4000))
    assert cause(result)[0] == name
    assert "in a budget of 10.0" in cause(result)[1] and "inflate" in cause(result)[1]


def test_an_animation_on_renderthread_alone_may_rest(report):
    frames = steady(0, 300) + steady(400, 700)
    draws = [one for f in frames for one in mark(RENDER, "prepareAndDraw", f.at, f.queued + 0.3)]
    assert hitches(report(draws + a.swaps(frames) + a.latches(frames) + a.vsyncs(frames))) == []


def test_a_freeze_that_outlasts_the_trace(report):
    stuck = [a.at(500.1, marker(f"B|{UI.pid}|Choreographer#doFrame"), UI),
             a.at(500.2, marker(f"B|{UI.pid}|inflate"), UI)]
    assert pauses(report(phone(steady(0, 500)) + panel(3500))) == []
    result = report(phone(steady(0, 500)) + stuck + panel(3500))
    assert pauses(result) == [(30, "inflate")] and "the app was in inflate" in result["headline"]


def test_a_first_frame_that_is_long_in_coming(report):
    frames = [Frame(0, 810, ui=801), *steady(810, 1200)]
    assert pauses(report(phone(frames) + mark(UI, "inflate", 1, 800))) == [(8, "inflate")]


def test_a_surface_that_is_made_again_did_not_freeze(report):
    frames = steady(0, 500) + steady(1100, 4000, layer="Again")
    assert pauses(report(a.swaps(frames) + a.latches(frames) + a.vsyncs(frames))) == [(6, None)]


@pytest.mark.parametrize("timeline", [False, True], ids=["counters", "FrameTimeline"])
def test_long_names_that_differ_only_in_their_ids(report, timeline):
    name = "com.example" + ".feature" * 12 + "/Main"
    frames = sorted([replace(f, layer=f"{name}#7") for f in stalled(1, render=12)]
                    + steady(0, 190, ui=3.5, layer=f"{name}#1234"), key=lambda f: f.queued)
    named = [replace(f, layer="TX - " + f.layer) for f in frames]
    result = report(with_timeline(named, phone(frames)) if timeline else phone(frames))
    assert [one["name"].split("#")[1] for one in app(result)["surfaces"]] == ["7", "1234"]
    assert [one["surface"][-2:] for one in listed(result)] == ["#7"]


def test_a_window_whose_name_begins_with_anothers(report):
    """The first window's GPU work ends after the second is queued, so either call could be its."""
    frames = sorted(steady(0, 400, gpu=4, layer="Main#1")
                    + [replace(f, ui=3.5, gpu=1, layer="Main#12") for f in stalled(1)],
                    key=lambda f: f.queued)
    named = [replace(f, layer="TX - " + f.layer) for f in frames]
    result = report(with_timeline(named, phone(frames)))
    assert [one["surface"] for one in listed(result)] == ["Main#12"]


def test_a_video_goes_by_its_latches_and_an_early_frame_is_not_blamed(report):
    """Its player wakes every 20 ms and queues well ahead. One frame asks for a later time."""
    frames = [Frame(at // 20 * 20, at + 70 + 10 * (at >= 1500), gpu=0) for at in range(0, 3000, 30)]
    sleeps = [one for f in frames for one in a.running(RENDER, 5, f.queued - 1, f.queued + 1)]
    result = report(a.swaps(frames) + a.latches(frames) + sleeps + panel(3100))
    assert round(app(result)["hz"]) == 33
    assert cause(result) == ("unknown", "the frame was queued early, but asked for a later time "
                                        "or waited for the GPU")


def test_surfaceflinger_is_known_without_its_counters(report):
    frames = steady(0, 500)
    composing = [one for f in frames for one in (
        *mark(FLINGER, "onMessageReceived", f.latch, f.latch + 2),
        *mark(FLINGER, "queueBuffer", f.latch + 1, f.latch + 1.5))]
    assert [one["pid"] for one in report(a.views(frames) + composing)["contexts"]] == [UI.pid]


def test_a_child_grows_by_no_more_than_its_parent(report):
    frames = stalled(1, ui=13)
    usual = [one for f in frames if f.at != 200 for one in (
        mark(UI, "bind", f.at + 0.2, f.at + 0.9))]
    result = report(phone(frames) + a.sched(frames) + usual + mark(UI, "bind", 200.2, 212.9)
                    + mark(UI, "decode", 200.3, 212.8))
    assert "12.0 ms in bind, with 12.0 ms in decode" in cause(result)[1]


@pytest.mark.parametrize("queued", [False, True])
def test_a_doubt_asks_for_queued_events_only_where_no_owner_is_known(tool, tmp_path, queued):
    events = with_compositor(frames_at([*range(0, 1000, 10), *range(1300, 2000, 10)]), 2000)
    trace = write_trace(tmp_path / "trace.txt", [
        one if queued else replace(one, fields=one.fields | {"pid": 0, "tid": 0})
        for one in events])
    headline = json.loads(output(tool, trace.read_bytes(), "--json", "-"))["headline"]
    assert "cannot tell" in headline and ("adreno_cmdbatch_queued" in headline) != queued


def test_an_upload_between_frames_of_one_batch_is_no_frame(report, tmp_path):
    spans = [(at + 2, at + (13 if at == 500 else 6)) for at in range(0, 1000, 10) if at != 510]
    uploads = [(at, at + 0.2) for at in (199.5, 499.5, 706.5)]
    events = [GAME.prompt(n + 1, *span) for n, span in enumerate(sorted(spans + uploads))]
    result = report(write_trace(tmp_path / "trace.txt", with_compositor(events)).read_bytes())
    assert (app(result)["frames"], hitches(result)) == (99, [(510, 1)])


def test_a_batch_that_kgsl_holds_back_is_no_frame_of_its_own(report):
    """With no queued events, the two batches of each slow frame come on the usual beat."""
    starts = [*range(0, 500, 10), *range(500, 900, 20), *range(900, 1500, 10)]
    submits = [ms for at in starts for ms in (at + 1, at + (10 if 500 <= at < 900 else 3))]
    batches = [one for n, ms in enumerate(submits, 1)
               for one in samples.batch(ns(ms), 7, n, zero_ns=0, wait_ns=0)
               if one.name.endswith(("submitted", "retired"))]
    for one in batches:
        one.fields["flags"] = 0
    result = report(a.swaps([Frame(at, 0) for at in starts]) + batches + panel(1500))
    assert app(result)["frames"] == len(starts)
    assert hitches(result) == [(at, 1) for at in range(510, 900, 20)]
