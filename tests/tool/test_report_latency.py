# SPDX-License-Identifier: GPL-2.0
"""Frames' latency, at 100 Hz so that a refresh is 10 ms and the right figures are plain."""

import random
import re
from dataclasses import replace

import pytest

from .report_input import BROWSER, COMPOSITOR, EOF, GAME, lost, run_report, write_trace

GAME_ROW = "game (pid 100) ctx 5"


@pytest.fixture
def report(tool, tmp_path):
    return lambda events, *options: run_report(
        tool, write_trace(tmp_path / "trace.txt", events), "--hz", "100", *options)


def counts(result, row=GAME_ROW):
    """How many of its frames were measured, and how many surely took over a refresh"""
    return tuple(map(int, result.rows("Latency of")[row][::5]))


def test_late_frame_is_split_and_holders_are_named(report):
    result = report([
        GAME.batch(1, 0, 0.1, 0.2, 0.5, 4.5, flags=EOF),
        BROWSER.prompt(1, 20.25, 24),
        COMPOSITOR.prompt(1, 25, 26),
        GAME.batch(2, 20, 21, 21.5, 24, 28, active=3),
        # Its wait behind batch 2 delays nothing, so only 28 to 28.25 counts.
        GAME.batch(3, 22, 22, 22.5, 28.25, 33, flags=EOF)])
    assert result.rows("Latency of")[GAME_ROW] == ["2", "4.500", "13.000", "13.000", "13.000", "1"]
    assert result.late_frames == [("100.020000 s, batches 2 to 3: 13.000 ms, 3.000 ms over", {
        "dependency": (1, "browser (pid 300) ctx 7 for 0.750 ms"),
        "dispatch": (0.5, "browser (pid 300) ctx 7 for 0.500 ms"),
        "ring wait": (2.75, "browser (pid 300) ctx 7 for 2.500 ms"),
        "active": (7.75, ""),
        "preempted": (1, "compositor (pid 200) ctx 1 for 1.000 ms")})]
    assert result.says("dependency 6%, dispatch 3%, ring wait 17%, active 67%, preempted 6%.")


def test_holders_exclude_time_that_they_were_preempted_themselves(report):
    result = report([BROWSER.batch(1, 0, 0, 0, 0, 9, active=3), COMPOSITOR.prompt(1, 2, 8),
                     GAME.batch(1, 1, 1, 1, 9, 12, flags=EOF)])
    assert result.late_frames[0][1]["ring wait"] == (
        8, "compositor (pid 200) ctx 1 for 6.000 ms, browser (pid 300) ctx 7 for 2.000 ms")


def test_many_holders_are_summed_and_compute_ring_is_not_one(report):
    others = [replace(BROWSER, ctx=n).prompt(1, n * (n - 1) / 2, n * (n + 1) / 2)
              for n in range(1, 6)]
    result = report([*others, replace(COMPOSITOR, rb=4).prompt(1, 7, 14),
                     GAME.batch(1, 0, 0, 0, 15, 16, flags=EOF)])
    assert result.late_frames[0][1]["ring wait"] == (15, ", ".join(
        [f"browser (pid 300) ctx {n} for {n}.000 ms" for n in (5, 4, 3)] + ["others for 3.000 ms"]))


def test_waiting_behind_its_own_earlier_frame(report):
    result = report([GAME.prompt(1, 0, 9, flags=EOF), GAME.batch(2, 5, 5, 5, 9, 18, flags=EOF)])
    assert result.late_frames[0][1]["ring wait"] == (4, "its own earlier batches for 4.000 ms")


def test_time_in_the_application_is_not_blamed_on_the_gpu(report):
    parts = report([GAME.prompt(1, 0, 1), GAME.prompt(2, 12, 13, flags=EOF)]).late_frames[0][1]
    assert (parts["not queued yet"], parts["active"]) == ((11, ""), (2, ""))


def test_wait_is_not_divided_without_a_ready_event(report):
    parts = report([GAME.batch(1, 0, None, 7, 8, 11)]).late_frames[0][1]
    assert {name: ms for name, (ms, _) in parts.items()} == {
        "dependency or dispatch": 7, "ring wait": 1, "active": 3, "preempted": 0}


def test_waits_before_submission_are_unknown_without_queued_events(report):
    result = report([GAME.batch(1, None, None, 0, 2, 11)])
    assert list(result.late_frames[0][1]) == ["ring wait", "active", "preempted"]
    assert counts(result, GAME_ROW + " *") == (1, 1)
    assert result.says("Dependency and dispatch wait are unknown")


BURSTS = [GAME.batch(1, 0, 0, 0, 0, 4), GAME.batch(2, 2.4, 2.4, 2.4, 4, 10.5),
          GAME.batch(3, 4.9, 4.9, 4.9, 10.5, 11)]


def test_frame_gap_ends_frames_at_pauses(report):
    assert counts(report(BURSTS, "--frame-gap", "0")) == (3, 0)
    assert "batches 1 to 2: 10.500 ms" in report(BURSTS, "--frame-gap", "2.5").late_frames[0][0]
    assert "batches 1 to 3: 11.000 ms" in report(BURSTS, "--frame-gap", "3").late_frames[0][0]


def test_stream_with_no_pause_is_not_one_huge_frame(report):
    stream = [GAME.prompt(n + 1, n, n + 0.5) for n in range(30)]
    result = report([*stream, GAME.prompt(31, 30, 42)])
    assert counts(result) == (31, 1)
    assert "batch 31: 12.000 ms" in result.late_frames[0][0]


def test_eof_on_a_skipped_marker_ends_the_frame(report):
    marker = GAME.batch(2, 5, None, None, None, None, flags=EOF, quality="no_gpu_time|skipped")
    assert counts(report([GAME.prompt(1, 0, 4), marker, GAME.prompt(3, 20, 24, flags=EOF)])) == (2,
                                                                                                 0)


@pytest.mark.parametrize("events, measured", [
    ([GAME.prompt(2, 20, 40, flags=EOF, quality="unlocked")], 1),
    ([GAME.batch(2, 20, 20, 20, None, None, quality="no_gpu_time"),
      GAME.prompt(3, 21, 40, flags=EOF)], 1),
    ([GAME.prompt(2, 20, 30.001, flags=EOF)], 2),
    ([GAME.prompt(2, 20, 29.999, flags=EOF)], 2),
    ([GAME.prompt(2, 20, 40)], 1),
    ([GAME.batch(2, None, None, 20, 20, 24, flags=EOF)], 1),
    ([GAME.prompt(2, 20, 40, flags=EOF, quality="events_lost")], 1),
    ([GAME.prompt(2, 20, 21), lost(22, 38, 9, 3), GAME.prompt(6, 40, 41, flags=EOF)], 1),
    ([lost(10, 12, 3, 1), GAME.prompt(3, 20, 21, flags=EOF)], 1),
])
def test_frames_that_may_not_be_over_a_refresh_are_not_said_to_be(report, events, measured):
    result = report([GAME.prompt(1, 0, 4, flags=EOF), *events])
    assert counts(result) == (measured, 0)
    assert not result.late_frames


def test_a_frame_that_runs_from_submission_has_the_error_of_both_ends(report):
    result = report([GAME.batch(1, None, None, 0, 0, 10.003),
                     GAME.batch(2, None, None, 20, 20, 30.005)])
    assert counts(result, GAME_ROW + " *") == (2, 1)


def test_doubtful_batch_is_never_named_as_a_holder(report):
    result = report([BROWSER.prompt(1, 0, 9, quality="unlocked"), GAME.batch(1, 0, 0, 0, 9, 12)])
    assert result.late_frames[0][1]["ring wait"] == (9, "")
    assert result.says("may have held the GPU too")


def test_worst_frames_come_first_and_the_rest_are_counted(report):
    frames = [GAME.prompt(n + 1, 50 * n, 50 * n + ms) for n, ms in enumerate(
        [12, 17, 11, 15, 16, 13, 14])]

    def listed(*options):
        return [parts["active"][0] for _, parts in report(frames, *options).late_frames]

    assert listed() == [17, 16, 15, 14, 13]
    assert listed("--late", "2") == [17, 16]
    assert listed("--late", "all") == [17, 16, 15, 14, 13, 12, 11]
    assert report(frames).says("7 frames with a long") and report(frames).says("Only the worst 5")


def test_parts_add_up_to_the_frame_even_if_times_are_out_of_order(report):
    dice = random.Random(1)
    batches = [dice.choice([GAME, BROWSER, COMPOSITOR]).batch(
        n + 1, *(3 * n + dice.uniform(0, 9) for _ in range(3)), 3 * n + 8,
        3 * n + dice.uniform(8, 15), active=dice.uniform(0, 9), flags=dice.choice([0, EOF]))
        for n in range(300)]
    frames = report(batches, "--late", "300").late_frames
    assert len(frames) > 50
    for title, parts in frames:
        whole = float(re.findall(r": ([\d.]+) ms,", title)[0])
        assert sum(ms for ms, _ in parts.values()) == pytest.approx(whole, abs=0.004)
