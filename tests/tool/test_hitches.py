# SPDX-License-Identifier: GPL-2.0
"""Frames, hitches and their causes. The truth is a simulated display's, or worked out by hand."""

import io
import json
from collections import Counter
from dataclasses import replace

import pytest

from scenes import score
from scenes.truth import simulate
from scenes.world import CAUSES, GROUPS, Plant, draw

from . import events as ev, wire
from .model import MS
from .report_input import BROWSER, COMPOSITOR, EOF, GAME, lost, ns, run_report, write_trace
from .run import convert, run
from .samples import T0, batch
from .timeline import decode

EVERYTHING, BARE = frozenset(GROUPS), frozenset()


def scored(tool, seeds, **fixed):
    scores = [score.run(tool, draw(seed, **{"frames": 220, "pacing": "xr", **fixed}))
              for seed in seeds]
    counts = sum((one.counts for one in scores), Counter())
    # These tests hold a hitch that the tool doubts to the same standard as any other.
    counts.update(found=counts["doubted_true"], false=counts["doubted_false"],
                  hitches=counts["doubted_true"] + counts["untold_hitches"])
    return counts, [f for s in scores for f in s.faults]


@pytest.mark.parametrize("cause", CAUSES)
def test_planted_cause_comes_first(tool, cause):
    counts, faults = scored(tool, range(4), story=cause, compositor=cause != "gpu_wake",
                            recorded=EVERYTHING - ({"sched"} if cause == "no_work" else set()))
    assert counts["evident"] >= 3 and counts["false"] == 0, faults
    assert counts["found"] >= 0.9 * counts["hitches"], faults
    assert counts["named"] >= 0.9 * counts["evident"], faults


def test_bare_trace_finds_hitches_and_blames_no_bystander(tool):
    counts, faults = scored(tool, range(12), story="mixed", compositor=True, recorded=BARE)
    assert counts["hidden"] > 20 and counts["found"] >= 0.98 * counts["hitches"], faults
    assert (counts["false"], counts["honest"]) == (0, counts["hidden"]), faults


@pytest.mark.parametrize("pacing", ["xr", "vsync"])
@pytest.mark.parametrize("interval", [1, 2])
def test_healthy_app_has_no_hitch(tool, pacing, interval):
    counts, faults = scored(tool, range(8), story="healthy", pacing=pacing, interval=interval,
                            hz=90, in_flight=2)
    assert counts["healthy"] > 1500 and not faults


@pytest.mark.parametrize("recorded", [EVERYTHING, EVERYTHING - {"queued"}, frozenset({"markers"})],
                         ids=["everything", "no queued events", "markers alone"])
def test_a_full_buffer_queue_absorbs_a_late_frame(tool, recorded):
    counts, faults = scored(tool, range(6), story="gpu_load", pacing="swap", in_flight=2,
                            interval=1, tgid=True, recorded=recorded)
    assert counts["found"] and not counts["false"], faults


def test_buffer_releases_stand_in_for_a_display_that_was_not_recorded(tool):
    counts, faults = scored(tool, range(20), story="cpu_busy", pacing="swap", in_flight=2,
                            interval=1, compositor=False, tgid=True,
                            recorded=frozenset({"markers"}))
    assert counts["found"] >= 0.95 * counts["hitches"] > 100 and not counts["false"], faults


@pytest.mark.parametrize("pacing", ["swap", "xr"])
@pytest.mark.parametrize("cause", ["fence", "gpu_wake"])
def test_a_frame_that_kgsl_held_unseen_is_not_blamed_on_the_apps_threads(tool, cause, pacing):
    counts, faults = scored(tool, range(20), story=cause, pacing=pacing, in_flight=1,
                            recorded=frozenset({"markers", "sched", "vsync"}))
    assert counts["hidden"] > 20 and counts["honest"] == counts["hidden"], faults


def test_a_slow_stretch_shows_that_an_app_is_at_half_rate(summary):
    starts = [*range(0, 1000, 20), *range(1000, 1300, 30), *range(1300, 2000, 20)]
    result = summary(frames_at(starts))
    assert (result["refresh_hz"], context(result)["hz"]) == (None, 50)
    assert [missed for _, missed, _ in hitches(result)] == [1] * 10


@pytest.fixture
def summary(tool, tmp_path):
    def of(trace, *options):
        if isinstance(trace, list):
            trace = write_trace(tmp_path / "trace.txt", trace)
        return json.loads(run_report(tool, trace, "--json", "-", *options).text)

    return of


def context(summary, ctx=GAME.ctx):
    return next(one for one in summary["contexts"] if one["ctx"] == ctx)


def hitches(summary, ctx=GAME.ctx):
    return [(round(hitch["start_ns"] / 1e9, 3), hitch["missed"], hitch["causes"][0]["cause"])
            for hitch in context(summary, ctx)["hitches"]]


def frames_at(starts):
    return [GAME.prompt(n + 1, ms + 2, ms + 6, flags=EOF) for n, ms in enumerate(starts)]


def with_compositor(events, until=1000):
    return events + [COMPOSITOR.prompt(n + 1, 10 * n, 10 * n + 1) for n in range(until // 10)]


GAPS = with_compositor(frames_at(ms for ms in range(0, 1000, 10) if ms not in (300, 700, 710)))


def test_hitch_runs_from_when_its_frame_was_due(summary):
    result = summary(GAPS)
    assert hitches(result) == [(100.31, 1, "no_work"), (100.71, 2, "no_work")]
    assert context(result)["hitches"][1]["end_ns"] == ns(730)
    assert (result["refresh_hz"], result["refresh_from"]) == (100, "compositor")
    assert context(result)["frame_time_ns"]["worst"] == 30_000_000
    assert "sched_switch" in result["advice"]


@pytest.mark.parametrize("options, expected", [
    (["--from", "100.5"], [100.71]), (["--to", "+0.5"], [100.31]),
    (["--range", "100.4..100.6"], []), (["--process", "game"], [100.31, 100.71])])
def test_range_and_process(summary, options, expected):
    result = summary(GAPS, *options)
    assert [at for at, _, _ in hitches(result)] == expected
    assert len(result["contexts"]) == (1 if "--process" in options else 2)


@pytest.mark.parametrize("options, complaint", [
    (["--process", "nobody"], "no batches of a process 'nobody'; the busiest are game"),
    (["--from", "500"], "no such batches in that range"), (["--range", "Level1"], "Level1")])
def test_selection_of_nothing_is_an_error(tool, tmp_path, options, complaint):
    result = run(tool, "report", write_trace(tmp_path / "trace.txt", GAPS), *options)
    assert result.status and complaint in result.messages


def test_frames_table(tool, tmp_path):
    events = with_compositor([GAME.prompt(n + 1, ms + 7, ms + 12, flags=EOF, active_ns=0) for n, ms
                              in enumerate(ms for ms in range(0, 500, 10) if ms != 200)])
    rows = [row for row in run(tool, "convert", write_trace(tmp_path / "trace.txt", events),
                               "--table", "frames", "-o", "-").rows if row["ctx"] == "5"]
    assert {(row["gpu_ns"], row["preempted_ns"]) for row in rows} == {("4000000", "1000000")}
    assert [(row["frame"], row["frame_time_ns"], row["cause"]) for row in rows
            if row["missed"] != "0"] == [("20", "20000000", "no_work")]


def test_perfetto_output_has_frames_and_hitches(tool, tmp_path):
    trace = write_trace(tmp_path / "trace.txt", GAPS).read_bytes()
    timeline = decode(convert(tool, trace, "-f", "pftrace").output)
    assert [(one.pid, one.name, one.start, one.end, one.arguments["missed"])
            for one in timeline.of("gpu_hitch")] == [
        (100, "no_work", ns(310), ns(320), 1), (100, "no_work", ns(710), ns(730), 2)]
    assert Counter(one.name for one in timeline.of("gpu_frame") if one.pid == 100) == {
        "frame": 95, "late frame": 2}
    assert not decode(convert(tool, trace, "-f", "pftrace", "--no-frames").output).of("gpu_frame")


def with_frame_timeline(frames, late=(), chosen=(), overdue=()):
    """Two batches a frame at 100 Hz. A late frame waits 10 ms for the GPU. A chosen one is planned
    and begun 10 ms later; an overdue one is only begun later.
    """
    events, slices, start, wait = [], [], T0 - 10 * MS, 0
    for n in range(frames):
        start += 10 * MS * (1 + (n in chosen or n in overdue)) + wait
        planned = start - 10 * MS * (n in overdue)
        wait = 10 * MS * (n in late)
        shown = start + 20 * MS + wait
        events += batch(start + MS, 7, 2 * n + 1) + batch(start + 3 * MS, 7, 2 * n + 2,
                                                          wait_ns=MS + wait)
        slices += [
            wire.app_frame(planned, planned + 8 * MS, 4 * n + 1, n + 1, ev.APP.pid, "game"),
            wire.app_frame(start, start + 7 * MS + wait, 4 * n + 2, n + 1, ev.APP.pid, "game",
                           actual=True, display_token=1000 + n),
            wire.display_frame(shown - 8 * MS, shown, 4 * n + 3, 1000 + n, 900, actual=True)]
    return wire.as_perfetto(events) + b"".join(slices)


def test_frame_timeline_says_where_frames_end_and_when_they_were_shown(summary, tmp_path):
    (tmp_path / "trace").write_bytes(with_frame_timeline(40, late=[20]))
    game = context(summary(tmp_path / "trace"), 7)
    assert (game["frames"], game["frame_ends"], game["due"]) == (40, *["frame_timeline"] * 2)
    assert [(hitch["start_ns"] - T0, hitch["end_ns"] - T0) for hitch in game["hitches"]] == [
        (220 * MS, 230 * MS)]


@pytest.mark.parametrize("slow, count", [("late", 60), ("overdue", 60), ("chosen", 0)])
def test_frame_timeline_tells_a_slow_second_from_a_new_rate(summary, tmp_path, slow, count):
    (tmp_path / "trace").write_bytes(with_frame_timeline(300, **{slow: range(100, 160)}))
    assert [missed for _, missed, _ in hitches(summary(tmp_path / "trace"), 7)] == [1] * count


def test_a_compositor_that_waits_for_a_slow_app_sets_no_new_rate(summary):
    starts = [*range(0, 2000, 10), *range(2000, 3000, 20), *range(3000, 5000, 10)]
    result = summary(frames_at(starts) + [COMPOSITOR.prompt(n + 1, ms + 8, ms + 9)
                                          for n, ms in enumerate(starts)])
    assert (context(result)["due"], len(hitches(result))) == ("compositor", 50)


def test_frames_lost_from_the_trace_are_no_hitch(summary):
    assert hitches(summary([*GAPS, lost(695, 720, 6, 2)])) == [(100.31, 1, "no_work")]


@pytest.mark.parametrize("starts", [
    [*range(0, 1000, 10), *range(4000, 5000, 10)],
    [*range(0, 4000, 10), *range(4000, 8000, 20)],
    [second + ms for second in range(0, 8000, 1000) for ms in range(0, 200, 10)],
], ids=["in the background", "a new rate", "drawing on demand"])
def test_choosing_not_to_draw_is_no_hitch(summary, starts):
    result = summary(with_compositor(frames_at(starts), 8000))
    assert context(result)["due"] == "compositor" and hitches(result) == []


def test_a_long_wait_on_the_gpu_is_a_hitch_however_long(summary):
    events = [*frames_at(range(0, 500, 10)), BROWSER.prompt(1, 501, 3501),
              GAME.batch(51, 502, 502, 502, 3502, 3506, flags=EOF)]
    events += [GAME.prompt(52 + n, 3512 + 10 * n, 3516 + 10 * n, flags=EOF) for n in range(50)]
    (hitch,) = context(summary(events))["hitches"]
    assert hitch["missed"] == 300
    assert hitch["causes"][0]["detail"] == "browser (pid 300) ctx 7"


def test_work_of_a_lower_priority_is_no_compositor(summary):
    chore = replace(COMPOSITOR, rb=3)
    result = summary(frames_at(range(0, 500, 10))
                     + [chore.prompt(n + 1, 10 * n, 10 * n + 1) for n in range(50)])
    assert not any(one["compositor"] for one in result["contexts"])


@pytest.mark.parametrize("cause, variant, words", [
    ("cpu_busy", 1, "ms in GC.Collect"), ("cpu_starved", 1, "behind camera_hal (tid 3310)"),
    ("cpu_blocked", 1, "in LoadAsset, on storage or a kernel lock, until kworker/u16:3"),
    ("fence", 0, "of pid 5600 ctx 15 decoder"), ("fence", 1, "of pid 5600 ctx 15 decoder"),
    ("preempted", 1, "pid 5200 ctx 11 overlay held the GPU")])
def test_sentence_names_the_marker_the_thread_or_the_batch(tool, cause, variant, words):
    text = io.StringIO()
    simulate(draw(1, frames=100, hz=90, tgid=True, recorded=EVERYTHING,
                  plants=(Plant(cause, 50, 1, 60_000_000, variant),)), text)
    report = score.report_of(tool, text.getvalue().encode())
    assert words in context(report, 7)["hitches"][0]["sentence"]


@pytest.mark.parametrize("name, ctx, expected, detail", [
    ("cases/frames/pipelined.txt", 5, [], None),
    ("cases/frames/thermal.txt.gz", 7, [(5001 + at, 1, "thermal") for at in (0.678, 0.711, 0.744)],
     "421 MHz, usually 690"),
    ("cases/frames/cpu-hitch.txt.gz", 7, [(5001.689, 1, "cpu_busy")], "12.0 ms in GC.Collect"),
    ("cases/frames/hardware-fence.txt", 5, [(100.683, 1, "fence")], "a hardware fence, in the GMU"),
])
def test_known_cases(summary, shared_data, name, ctx, expected, detail):
    result = summary(shared_data.parent / name)
    assert hitches(result, ctx) == [(pytest.approx(at), *rest) for at, *rest in expected]
    assert all(hitch["causes"][0]["detail"] == detail for hitch in context(result, ctx)["hitches"])


def test_known_cases_of_gpu_time(tool, summary, shared_data):
    cases = shared_data.parent / "cases/frames"
    rows = run(tool, "convert", cases / "two-submits-a-frame.txt", "--table=frames", "-o-").rows
    assert len(rows) == 30 and context(summary(cases / "two-submits-a-frame.txt"))["hz"] == (
        pytest.approx(60, abs=0.01))
    assert [int(row["latency_ns"]) for row in rows if row["missed"] != "0"] == (
        pytest.approx([19.3e6] * 3, abs=5e4))
    switched = context(summary(cases / "preemption-switch.txt"), 7)["batch_gpu_ns"]
    assert 0.23e6 <= switched["p50"] <= switched["worst"] <= 0.35e6
    assert context(summary(cases / "two-batch-compute.txt"))["gpu_ns"] == (
        pytest.approx(162.009e6, abs=1e3))
    assert context(summary(cases / "retired-only.txt"))["gpu_ns"] == 20 * 6_000_000


def test_real_phone_freezes_and_resumes_at_a_low_clock(summary, shared_data):
    game = context(summary(shared_data / "adreno840.txt"), 45)
    assert game["hz"] == pytest.approx(30, abs=0.3) and len(game["hitches"]) == 2
    for hitch in game["hitches"]:
        assert [cause["cause"] for cause in hitch["causes"]] == ["no_work", "low_clock"]
        assert hitch["causes"][1]["detail"] == "222 MHz, usually 826"


@pytest.mark.parametrize("name", ["markers-60", "markers-70"])
def test_the_culprit_is_named_among_many_markers(tool, shared_data, name):
    result = run(tool, "report", shared_data.parent / f"cases/safety/{name}.txt.gz")
    assert "30.0 ms in Culprit" in " ".join(result.output.decode().split())
