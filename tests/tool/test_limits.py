# SPDX-License-Identifier: GPL-2.0
"""Limits, phases, compute and markers, on scripted apps. The display has 10 ms a refresh."""

import json
import random

import pytest

from . import android as a, events as ev, loops
from .loops import Part, game, tokens
from .report_input import ns, run_report
from .run import run
from .timeline import decode


@pytest.fixture
def trace(tmp_path):
    return lambda events: loops.write(tmp_path / "trace.txt", events)


@pytest.fixture
def report(tool, trace):
    return lambda events, *options: loops.report(tool, trace(events), *options)


def ms(value):
    return None if value is None else round(value / 1e6, 1)


def standing(one):
    return one["limit"], ms(one["budget_ns"]), ms(one["headroom_ns"])


@pytest.mark.parametrize("part, limit, budget, headroom, hz", [
    (Part(2), "paced", 10, 6, 100),
    (Part(2, cpu=8, gpu=8.5), "paced", 10, 1.5, 100),
    (Part(2, every=20), "paced", 20, 16, 50),
    (Part(2, cpu=12, every=40), "paced", 40, 28, 25),
    (Part(2, cpu=13), "cpu_bound", 10, -3, 50),
    (Part(2, cpu=25), "cpu_bound", 10, -15, 33),
    (Part(2, cpu=13, every=0), "cpu_bound", 10, -3, 76),
    (Part(2, gpu=13, every=0, in_flight=3), "gpu_bound", 10, -3, 77),
    (Part(2, gpu=13, in_flight=1), "gpu_bound", 10, -3, 50),
    (Part(2, gpu=7, aside=6, every=0), "gpu_bound", 10, -3, 77),
    (Part(2, cpu=0.2, gpu=0.8, every=0), "gpu_bound", 10, 9.2, 1250),
    (Part(2, cpu=6, gpu=8, every=0, in_flight=1), "gpu_bound", 10, 2, 71),
    (Part(2, cpu=13, gpu=9, in_flight=1), "cpu_bound", 10, -3, 33),
    # Either side would fit a refresh, and its thread never waits for the GPU.
    (Part(2, cpu=6, gpu=7, every=20), "paced", 20, 13, 50)])
def test_limit_and_headroom(report, part, limit, budget, headroom, hz):
    summary = report(game(part))
    (app,) = summary["apps"]
    assert standing(app) == (limit, budget, headroom) and len(app["phases"]) == 1
    assert all(standing(context) == standing(app) for context in summary["contexts"])
    assert app["hz"] == pytest.approx(hz, rel=0.015) and not app["judder"]
    assert (ms(app["frame_cpu_ns"]["p50"]), app["thread"]) == (part.cpu, "RenderThread")
    assert ms(app["frame_gpu_ns"]["p50"]) == part.gpu + part.aside


def test_the_report_begins_with_it(tool, trace):
    text = run_report(tool, trace(game(Part(2, cpu=13))))
    assert text.text.split("\n")[3] == "Limit of pid 1000: cpu_bound"
    assert text.says("13.0 ms of CPU time on RenderThread (tid 1010), in a budget of 10.0")
    assert not text.says("No hitches") and text.says("too slow, at 50 Hz on a display of 100")


def test_headroom_at_p99(report):
    app = report(game(Part(2, gpu=6), jitter=0.25))["apps"][0]
    assert (app["headroom_ns"], app["headroom_p99_ns"]) == pytest.approx((4e6, 2.5e6), abs=2e5)


@pytest.mark.parametrize("part, recorded, expected, advice", [
    (Part(2), dict(sched=False), ("paced", 10, None), "its headroom, record sched_switch"),
    (Part(2, cpu=13), dict(sched=False), (None, None, None), "limits it, record sched_switch"),
    (Part(2, every=20), dict(sched=False), (None, None, None), "sched_switch"),
    (Part(2, gpu=13, every=0), dict(sched=False), ("gpu_bound", 10, -3), ""),
    (Part(2, gpu=13, in_flight=1), dict(batches=False), (None, None, None), "KGSL's events"),
    (Part(2, cpu=13, every=0), dict(batches=False), ("cpu_bound", 10, -3), ""),
    (Part(2, cpu=1, gpu=10, every=0), dict(markers=False), (None, None, None), "end is a guess"),
    (Part(2, gpu=13, every=0), dict(markers=False), ("gpu_bound", None, None), "is a guess"),
    (Part(2), dict(refresh=0), ("paced", 10, 6), ""),
    (Part(2, cpu=13), dict(refresh=0), (None, None, None), "show the display"),
    (Part(2, cpu=13, every=0), dict(refresh=0), ("cpu_bound", None, None), "")])
def test_with_less_evidence_it_says_less(report, part, recorded, expected, advice):
    (app,) = report(game(part, **recorded))["apps"]
    assert standing(app) == expected and advice in app["sentence"]


def test_with_no_sign_of_the_gpu_an_app_that_misses_steadily_is_not_paced(report):
    frames = [frame for n, frame in enumerate(a.steady(0, 3000)) if n % 15]
    (app,) = report(a.swaps(frames) + a.sched(frames) + loops.vblanks(3000, 10))["apps"]
    assert (app["limit"], app["judder"]) == (None, False)


def test_sides_that_take_turns_hold_it_at_half_rate(report):
    frames = a.steady(0, 2000, 20, ui=0, render=6, gpu=7)
    turns = [one for f in frames for one in (*a.running(a.RENDER, 5, f.at, f.queued + 0.3),
                                             *a.running(a.RENDER, 5, f.at + 13.1, f.at + 13.2))]
    (app,) = report(a.swaps(frames) + a.batches(frames) + turns + loops.vblanks(2000, 10))["apps"]
    assert standing(app) == ("gpu_bound", 10, 3) and "overlap them" in app["sentence"]


def test_frames_with_no_marker_that_skip_a_refresh_now_and_then_are_not_joined(report):
    events, end = loops.vblanks(3000, 10), 0.0
    for n, begin in enumerate(at for at in range(0, 3000, 10) if at % 50):
        for half, ms in enumerate([4, 8.5]):
            start = max(end, begin + half + 1)
            end = start + ms
            events.append(loops.batch(a.RENDER, 7, 2 * n + half + 1, begin + half + 1, start, end))
    (app,) = report(events)["apps"]
    assert (app["limit"], round(app["hz"])) == ("gpu_bound", 80)


def test_spinning_in_a_call_that_presents_is_no_work(report):
    me = a.RENDER
    events = [one for n in range(200) for one in (
        *a.mark(me, "eglSwapBuffers", 10 * n + 3, 10 * n + 9.99),
        loops.batch(me, 7, n + 1, 10 * n + 3.01, 10 * n + 3.1, 10 * n + 7.1))]
    (app,) = report(events + a.running(me, 5, 0, 2000) + loops.vblanks(2000, 10))["apps"]
    assert standing(app) == ("paced", 10, 6)


def test_a_game_thread_that_is_ahead_of_the_renderer_counts(report):
    frames = a.steady(0, 2000, gpu=1)
    turns = [one for f in frames for one in (
        *a.running(a.RENDER, 5, f.at + 1, f.queued + 0.3),
        *a.running(a.UI, 4, f.at + 1.5, f.at + 8.5, a.RENDER, 5))]
    (app,) = report(a.swaps(frames) + a.batches(frames) + turns + loops.vblanks(2000, 10))["apps"]
    assert (app["tid"], standing(app)) == (a.UI.tid, ("paced", 10, 3))


def test_the_slowest_thread_is_one_that_frames_wait_for(report):
    frames = a.steady(0, 2000, ui=7, render=2, gpu=1)
    spinner = a.running(loops.WORKER, 2, 0, 2000)
    (app,) = report(a.phone(frames) + a.sched(frames) + spinner)["apps"]
    assert (app["limit"], app["tid"]) == ("paced", a.UI.tid)
    assert app["headroom_ns"] == pytest.approx(2.95e6, abs=5e4)


def test_a_thread_that_hands_each_frame_over_counts_with_no_marker(report):
    frames = a.steady(0, 2000, 20, ui=13, render=2, gpu=1)
    (app,) = report(a.swaps(frames) + a.batches(frames) + a.sched(frames)
                    + loops.vblanks(2000, 10))["apps"]
    assert (app["limit"], app["tid"]) == ("cpu_bound", a.UI.tid)


@pytest.mark.parametrize("mhz, cap, higher, hz, words", [
    (345, 690, True, 690e6, "could have gone to 690, where that work may take 4.0 ms"),
    (345, 0, True, None, "has a higher level"), (690, 0, False, None, "no higher clock"),
    (0, 0, None, None, "frequency is unknown")])
def test_whether_the_clock_could_have_gone_higher(report, mhz, cap, higher, hz, words):
    (app,) = report(game(Part(1, gpu=8, mhz=mhz, cap=cap)))["apps"]
    assert (app["higher_clock"], app["higher_hz"]) == (higher, hz) and words in app["sentence"]


@pytest.mark.parametrize("cpu, limit", [(13, "cpu_bound"), (3, None)])
def test_a_governor_that_follows_a_low_rate_does_not_make_it_gpu_bound(report, cpu, limit):
    falling = [Part(0.02, every=20, mhz=mhz) for mhz in (690, 545, 421)]
    (app,) = report(game(*falling, Part(2, cpu=cpu, gpu=16, every=20, mhz=345)))["apps"]
    assert app["limit"] == limit


def test_steady_slowness_is_one_finding_and_a_spike_in_it_is_another(report):
    slow = Part(2, gpu=12.5, every=0, mhz=690)
    spike = Part(0.012, gpu=60, every=0, mhz=690)
    (context,) = report(game(slow, spike, slow))["contexts"]
    steady, alone = context["hitches"]
    assert steady["steady"] and not alone["steady"] and alone["missed"] >= 4
    assert steady["missed"] == len(steady["parts"]) == pytest.approx(80, abs=3)
    assert context["missed"] == steady["missed"] + alone["missed"]


def test_a_timer_that_does_not_divide_the_displays_rate_judders(report):
    summary = report(game(Part(3, every=12)))
    (app,) = summary["apps"]
    assert app["judder"] and standing(app) == ("paced", 12, 8)
    assert "judders" in summary["headline"] and not summary["contexts"][0]["hitches"]


def skipping(skips):
    frames = [frame for n, frame in enumerate(a.steady(0, 3000)) if not skips(n)]
    return a.swaps(frames) + a.batches(frames) + a.sched(frames) + loops.vblanks(3000, 10)


def test_skipping_every_sixth_refresh_is_judder_and_skipping_by_chance_is_not(report):
    summary = report(skipping(lambda n: n % 6 == 5))
    assert summary["apps"][0]["judder"] and len(summary["contexts"][0]["hitches"]) == 1
    dice = random.Random(2)
    summary = report(skipping(lambda n: n % 2 and dice.random() < 0.4))
    assert not summary["apps"][0]["judder"] and len(summary["contexts"][0]["hitches"]) > 20


COOL, HOT = Part(5, gpu=8, mhz=690, cap=690), Part(4, gpu=13.1, every=0, mhz=421, cap=421)


@pytest.mark.parametrize("parts, limits", [
    ((COOL, HOT, COOL), ["paced", "gpu_bound", "paced"]),
    ((Part(4), Part(4, every=20), Part(4)), ["paced"] * 3),
    ((Part(4, gpu=13, every=0), Part(4, cpu=13, every=0)), ["gpu_bound", "cpu_bound"]),
    ((Part(4, gpu=13, every=0), Part(4, gpu=17, every=0)), ["gpu_bound"] * 2),
    ((Part(4, mhz=421, cap=690), Part(4, mhz=421, cap=545)), ["paced"] * 2),
    ((Part(4), Part(4, gpu=9)), ["paced"] * 2),
    ((Part(4, every=12), Part(4, every=13.3)), ["paced"] * 2),
    ((Part(4, gpu=3), Part(4, gpu=5, cap=421)), ["paced"] * 2),
    ((Part(3), Part(3, cpu=13, every=0)) * 9, ["paced", "cpu_bound"] * 9),
    # Having shown that it chooses half rate, it is not bound by work that fits that.
    ((Part(4, every=20), Part(4, cpu=13, every=20)), ["paced"] * 2)])
def test_each_lasting_change_begins_a_phase(report, parts, limits):
    phases = report(game(*parts))["apps"][0]["phases"]
    assert [phase["limit"] for phase in phases] == limits
    assert [phase["start_ns"] for phase in phases] == pytest.approx(
        [ns(1000 * sum(part.seconds for part in parts[:n])) for n in range(len(parts))], abs=1e8)


@pytest.mark.parametrize("parts", [
    (Part(4), Part(1.5, cpu=13), Part(4)),
    (Part(4, cpu=13.2, gpu=12.8, every=0), Part(4, cpu=12.8, gpu=13.2, every=0)),
    (Part(4, gpu=4, mhz=690), Part(4, gpu=8, mhz=345), Part(4, gpu=4, mhz=690))])
def test_a_short_spell_or_a_governor_begins_none(report, parts):
    assert len(report(game(*parts))["apps"][0]["phases"]) == 1


def test_a_phase_is_a_range_and_is_everywhere(tool, trace):
    path = trace(game(COOL, HOT))
    (app,) = loops.report(tool, path)["apps"]
    cool, hot = app["phases"]
    words = "From 0:05.0 the GPU is capped at 421 MHz, and pid 1000 is GPU-bound at 76."
    assert app["limit"] == "paced" and hot["gpu_cap_hz"] == 421e6 and words in hot["sentence"]
    assert standing(loops.report(tool, path, "--range", hot["range"])["apps"][0]) == (
        "gpu_bound", 10, -3.1)
    assert run_report(tool, path).says(f"{hot['range']}: {hot['sentence']}")
    assert words in run_report(tool, path, "--html", "-").text

    result = run(tool, "compare", path, "--range-a", cool["range"], "--range-b", hot["range"],
                 "--json", "-")
    assert [json.loads(result.output)["apps"][0][side]["limit"] for side in "ab"] == [
        "paced", "gpu_bound"]
    slices = decode(run(tool, "convert", path, "-f", "pftrace", "-o", "-").output).of("gpu_phase")
    assert [(one.name, one.start, one.arguments["range"]) for one in slices] == [
        (phase["limit"], phase["start_ns"], phase["range"]) for phase in (cool, hot)]


@pytest.mark.parametrize("options, limit", [
    ({}, "gpu_bound"), (dict(markers=False), "gpu_bound"), (dict(wait="sync"), "gpu_bound"),
    (dict(spins=True), "gpu_bound"), (dict(sample=40), "cpu_bound"),
    (dict(kernels=150, markers=False), "gpu_bound"),
    (dict(sample=7, markers=False, sched=False), None)])
def test_a_token_loop_has_iterations_and_no_refreshes(tool, trace, options, limit):
    path, gpu, cpu = trace(tokens(**options)), options.get("kernels", 20), options.get("sample", 5)
    summary = loops.report(tool, path)
    (app,) = summary["apps"]
    assert (app["kind"], standing(app)) == ("iterations", (limit, None, None))
    assert app["hz"] == pytest.approx(1000 / (gpu + cpu + 0.1), rel=0.02)
    assert app["frame_gpu_ns"]["mean"] == pytest.approx(gpu * 1e6, rel=0.01)
    assert app["gpu_idle_percent"] == pytest.approx(
        100 * 60 * (cpu + 0.1) / (72 * gpu + 60 * (cpu + 0.1)), rel=0.02)
    assert (app["gaps"][0]["doing"], app["gaps"][0]["marker"]) == (
        "running" if options.get("sched", True) else "unknown",
        "sample" if options.get("markers", True) else None)
    assert summary["refresh_hz"] is None and summary["contexts"][0]["missed"] is None
    assert "refresh" not in run_report(tool, path).text.split("\nLatency")[0]


@pytest.mark.parametrize("options", [
    dict(sample=9.9), dict(wait="sync", sample=9.9), dict(wait="sync", sched=False)])
def test_compute_beside_a_display_that_refreshes(report, options):
    summary = report(tokens(**options) + loops.vblanks(2000, 10))
    assert summary["apps"][0]["kind"] == "iterations" and not summary["contexts"][0]["hitches"]


def test_requests_are_not_taken_for_iterations(report):
    (app,) = report(tokens(count=160, markers=False, pause=400))["apps"]
    assert app["hz"] == pytest.approx(1000 / 25.1, rel=0.02)


def test_a_game_whose_display_is_not_recorded_still_has_frames(report):
    summary = report(game(Part(1), Part(0.005, cpu=30), Part(1), refresh=0, markers=False))
    assert summary["apps"][0]["kind"] == "frames" and summary["contexts"][0]["missed"] == 3


def markers(tool, path):
    return {row["marker"]: row for row in run(tool, "convert", path, "--table", "markers", "-o",
                                              "-").rows}


def test_a_markers_costs_include_those_inside_it(tool, trace):
    me = a.RENDER
    events = [one for n in range(30) for one in (
        *a.mark(me, f"frame {n}", 10 * n, 10 * n + 8), *a.running(me, 5, 10 * n, 10 * n + 5),
        *a.mark(me, "Pass 1", 10 * n + 1, 10 * n + 3),
        *a.mark(me, "Pass 2", 10 * n + 4, 10 * n + 7),
        *a.mark(me, "Pass 2", 10 * n + 4.5, 10 * n + 6),
        loops.batch(me, 7, 2 * n + 1, 10 * n + 2, 10 * n + 2, 10 * n + 3),
        loops.batch(me, 7, 2 * n + 2, 10 * n + 4.7, 10 * n + 5, 10 * n + 9, ev.EOF))]
    rows = markers(tool, trace(events))
    assert [(name, int(row["count"]), *(int(row[key]) / 30e6 for key in (
        "wall_ns", "cpu_ns", "gpu_ns"))) for name, row in rows.items()] == [
        ("frame N", 30, 8, 5, 5), ("Pass 2", 60, 3, 1, 4), ("Pass 1", 30, 2, 2, 1)]
    assert run_report(tool, trace(events)).rows("Heaviest markers")["Pass 1"] == [
        "30", "60.000", "30.000", "2.000", "2.000", "1.000"]


def test_what_the_trace_lacks_of_a_marker_is_empty(tool, trace):
    row = markers(tool, trace(game(Part(1), sched=False, batches=False)))["Update"]
    assert (row["cpu_ns"], row["gpu_ns"], row["batches"]) == ("", "", "") and row["wall_ns"]
