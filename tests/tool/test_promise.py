# SPDX-License-Identifier: GPL-2.0
"""The bound on stock traces of awkward but healthy phones, and the evidence that it rests on."""

import csv
import json
import re
from dataclasses import replace

import pytest

from . import events as ev
from . import phone
from .model import MS, SECOND, US
from .run import convert, run
from .samples import T0, batch, steady, ticks_at
from .wire import as_perfetto


@pytest.mark.parametrize("name", phone.SCENES)
def test_healthy_phone(tool, name):
    for tally in phone.tallies(tool, phone.SCENES[name], seed=len(name)):
        assert not tally.shortfalls(), tally


@pytest.mark.parametrize("name", phone.SLOW_SCENES)
def test_bound_holds_at_slow_frame_rates(tool, name):
    """benchmarks.md states these misses: a wide bound, which at its widest unlocks batches."""
    missed = {"bound", "unlocked"} if name.endswith("no_sync_slewed") else {"bound"}
    for tally in phone.tallies(tool, phone.SLOW_SCENES[name], seed=len(name)):
        assert set(tally.shortfalls()) <= missed, tally


@pytest.mark.parametrize("skew_ns", [22 * MS, -22 * MS])
def test_two_frames_off_is_unreliable_within_a_second(tool, skew_ns):
    assert phone.condemned_ms(tool, skew_ns, seed=1) < 1000


def test_a_long_queue_does_not_acquit_early_ticks(tool):
    scene = replace(phone.DEEP, frames=2, skew_ns=-33 * MS, restarts=False)
    rows = convert(tool, ev.as_text(phone.simulate(scene, seed=1).events)).rows
    assert not [row for row in rows if row["start_ns"] and "unlocked" not in row["quality"]]
    assert "unreliable" in rows[-1]["quality"]


@pytest.mark.parametrize("late_us", [(70, 65, 68, 61, 66, 0, 0, 0), (0, 40, 36, 32)],
                         ids=["cold", "three in four"])
@pytest.mark.parametrize("hz", [19_200_000, 19_209_600, 19_190_400])
def test_stamps_as_late_as_is_assumed(tool, late_us, hz):
    """At 30 Hz, with the clock slewed by 500 ppm either way."""
    events, late_us = [], (late_us + (0,) * 32 if late_us[0] else late_us * 10)
    for number, us in enumerate(late_us):
        one = only(batch(T0 + number * 33 * MS, 7, number + 1, hz=hz), "sync", "submitted",
                   "retired")
        events += delayed(delayed(one, "sync", us * US), "submitted", us * US)
    for number, row in enumerate(convert(tool, ev.as_text(events)).rows):
        assert abs(int(row["start_ns"]) - T0 - number * 33 * MS - MS) <= int(row["error_ns"])
    assert number == 39


@pytest.mark.parametrize("ppm", [5, 20, 500, -500])
def test_drift_against_kgsl_time_is_no_lateness(tool, ppm):
    events = [event for n in range(100) for event in only(
        batch(T0 + n * SECOND, 7, n + 1), "submitted", "retired")]
    for event in only(events, "submitted"):
        secs, usecs = divmod((event.ns - (event.ns - T0) * ppm // 10**6) // US - 3, 10**6)
        event.fields.update(secs=secs, usecs=usecs)
    assert [row["quality"] for row in convert(tool, ev.as_text(events)).rows].count("ok") >= 95


def report(tool, data):
    return " ".join(run(tool, "report", "-", data=data).output.decode().split())


def only(events, *names):
    return [event for event in events if event.name.endswith(names)]


AT = T0 + 300 * MS
STAKES = {
    "queued": (ev.queued(AT - 7 * US, 8, 1), 8),
    "switch": (ev.Event(AT - 5 * US, "adreno_drawctxt_switch",
                        dict(rb_level=2, oldctx=7, newctx=8)), 6),
    "active": (ev.power(AT - 9 * US, 2), 10),
    "submitted": (ev.submitted(AT - 3 * US, 9, 1, ticks_at(AT - 60 * US)), 4),
    "another context's queued": (ev.queued(AT - 7 * US, 9, 1), 101),
}


@pytest.mark.parametrize("name", STAKES)
def test_report_states_the_bracket_that_each_stake_proves(tool, name):
    """The counter is read at AT, where its sync is stamped. Rounding adds 1 us."""
    stake, bracket_us = STAKES[name]
    data = ev.as_text(steady() + [stake] + batch(AT, 8, 1)[name == "queued":])
    assert f"Proved bracket: {bracket_us}.0 us" in report(tool, data)


@pytest.mark.parametrize("floors_us", [(25,), (60,), (1, 40)], ids=str)
@pytest.mark.parametrize("slew_ppm", [0, 500])
def test_floor_above_the_assumed_one_is_inside_the_bound(tool, floors_us, slew_ppm):
    scene = phone.Scene("sync", wakes=10, frames=90, slew_ppm=slew_ppm, late_ns=200 * US,
                        floors_ns=tuple(us * US for us in floors_us))
    for tally in phone.tallies(tool, scene, seed=1):
        assert set(tally.shortfalls()) <= {"bound"}, tally


@pytest.mark.parametrize("names, assumed", [
    ((), True), (("queued",), True), (("sync",), True), (("queued", "sync"), False)], ids=str)
@pytest.mark.parametrize("count", [1, 20])
def test_report_says_whether_the_bound_is_assumed(tool, names, assumed, count):
    data = ev.as_text(only(steady(count), "submitted", "retired", *names))
    assert ("The bound is assumed" in report(tool, data)) == assumed
    assert json.loads(run(tool, "report", "--json", "-", "-", data=data).output)[
        "floor"] == ("assumed" if assumed else "shown")


@pytest.mark.parametrize("form", [ev.as_text, as_perfetto])
def test_kgsl_time_gives_away_a_lone_late_stamp(tool, form):
    events = only(batch(T0, 7, 1), "submitted", "retired")
    events[0].ns += 200 * US
    events[1].ns += 200 * US
    (row,) = convert(tool, form(events)).rows
    assert row["quality"] == "unlocked|few_samples"
    assert 200 * US < int(row["start_ns"]) - T0 - MS <= int(row["error_ns"])


def delayed(events, name, ns):
    for event in only(events, name):
        event.ns += ns
    return events


def long_batch():
    return batch(AT, 8, 1, wait_ns=3 * SECOND)


def backlog_from_the_start():
    """The GPU is never free and every retire is late: ticks 10 ms early would look the same."""
    return delayed([event for n in range(20) for event in batch(
        T0 + n * 2 * MS, 8, n + 1, wait_ns=20 * MS)], "retired", 10 * MS)


REASONS = {
    "far_sample": lambda: steady() + long_batch(),
    "late_retire": lambda: steady() + delayed(batch(AT, 8, 1), "retired", 2 * MS),
    "samples_disagree": lambda: steady() + delayed(
        delayed(batch(T0 + 200 * MS, 8, 1), "sync", 300 * US), "submitted", 300 * US),
    "rate_unknown": lambda: batch(AT, 8, 1, hz=13_000_000) + [
        ev.sync(AT + 400 * US, 9, 1, ticks_at(AT + 400 * US, 13_000_000))],
    "ticks_doubted": backlog_from_the_start,
}


@pytest.mark.parametrize("reason", REASONS)
def test_each_unlocked_batch_has_its_own_reason(tool, reason):
    data = ev.as_text(REASONS[reason]())
    rows = [row for row in convert(tool, data).rows if row["ctx"] == "8"]
    assert {row["quality"].replace("clamped|", "") for row in rows} == {f"unlocked|{reason}"}
    assert f"{len(rows)} {reason}: " in report(tool, data)


def test_kgsl_time_gives_away_a_core_that_is_slower_than_assumed(tool):
    events = delayed(only(steady(), "submitted", "retired"), "submitted", 55 * US)
    for number, row in enumerate(convert(tool, ev.as_text(events)).rows):
        assert 55 * US < int(row["start_ns"]) - T0 - number * 10 * MS - MS <= int(row["error_ns"])


def test_same_ticks_after_a_restart_are_a_new_sample(tool):
    events = [event for n in range(3) for event in only(
        batch(T0 + n * SECOND, 7, n + 1, zero_ns=T0 + n * SECOND - MS), "submitted", "retired")]
    assert [row["quality"] for row in convert(tool, ev.as_text(events)).rows] == ["ok"] * 3


def test_start_of_a_long_batch_outlives_its_stakes(tool):
    """A compositor's samples, with the counter stepping back 40 us early on, push them out."""
    zero_ns = 900 * SECOND + 40 * US
    events = steady(10) + steady(1000, 3, first_ns=T0 + 100 * MS, zero_ns=zero_ns)
    start_ns, end_ns = T0 + 6 * MS, T0 + 9 * SECOND
    events += [ev.submitted(start_ns - MS + 4 * US, 8, 1, ticks_at(start_ns - MS), rb=3),
               ev.retired(end_ns + 60 * US, 8, 1, ticks_at(start_ns),
                          ticks_at(end_ns, zero_ns=zero_ns), rb=3,
                          submitted_to_rb=ticks_at(start_ns))]
    rows = convert(tool, as_perfetto(events), "--trace-clock", "mono_raw").rows
    (row,) = [row for row in rows if row["ctx"] == "8"]
    # It has no queued event, and the others' brackets show no floor below 100 us.
    assert abs(int(row["start_ns"]) - start_ns) <= int(row["error_ns"]) < 260 * US
    assert abs(int(row["end_ns"]) - end_ns) < US


def test_reused_id_is_no_replay_unless_the_gpu_was_reset(tool):
    first, second = only(batch(T0, 9, 1), "submitted"), only(batch(T0 + 10 * MS, 9, 1),
                                                             "submitted", "retired")
    fault = ev.Event(T0 + 5 * MS, "adreno_cmdbatch_fault", dict(id=9, timestamp=1))
    for between, qualities in [([], ["never_retired|no_gpu_time", "ok"]),
                               ([fault], ["replayed|faulted"])]:
        rows = convert(tool, ev.as_text(first + between + second)).rows
        assert [row["quality"] for row in rows] == qualities


def test_overlapping_dumps_give_each_marker_one_row(tool):
    text = ev.as_text(steady(5) + [ev.retired(T0 + 60 * MS, ctx, 6, 0, 0, inflight=-1)
                                   for ctx in (7, 8)])
    assert convert(tool, text + text).rows == convert(tool, text).rows


def test_two_recordings_in_one_file_are_refused(tool):
    first = ev.as_text(steady())
    result = convert(tool, first + ev.as_text(steady(first_ns=T0 + 55 * MS, zero_ns=T0)))
    assert (result.status, result.output) == (1, b"")
    assert "two recordings" in result.messages
    assert f"line {len(first.splitlines()) + 9}" in result.messages


def test_overwritten_retires_are_not_called_hung(tool):
    events = [event for event in steady() if event.ns > T0 + 50 * MS or "retired" not in event.name]
    data = re.sub(rb"(?m)^.*retired", rb"##### CPU 1 buffer started ####\n\g<0>",
                  ev.as_text(events), count=1)
    result = convert(tool, data)
    assert {row["quality"] for row in result.rows[:5]} == {"no_gpu_time|events_lost|retire_lost"}
    assert "5 batches have no GPU time: the retired events were overwritten" in result.messages
    assert "never_retired" not in report(tool, data)


CASES = ("blink-cold-first-sample blink-on-little blink-rate-unknown cat-overlap-markers "
         "clock-1hz-lone-sample compute-2s-restarts compute-8s id-reuse-no-queued "
         "late-2ms-before-pause late-6ms-unreliable migrate-no-sync migrate-sync "
         "skew-within-assumptions slew-100ppm-compute slew-500ppm-unreliable").split()


@pytest.mark.parametrize("name", CASES)
def test_independently_modelled_case(tool, shared_data, name):
    case = shared_data.parent / "cases/clock" / name
    result = run(tool, "convert", case.with_suffix(".txt"), "-o", "-")
    with case.with_suffix(".truth.csv").open() as file:
        rows, truth = (sorted(table, key=lambda row: (int(row["ctx"]), int(row["timestamp"]),
                                                      row["start_ns"]))
                       for table in (result.rows, csv.DictReader(file)))
    assert "unreliable" not in result.messages
    for row, true in zip(rows, truth, strict=True):
        assert bool(row["start_ns"]) == bool(true["start_ns"])
        if true["start_ns"]:
            error_ns = max(abs(int(row[key]) - int(true[key])) for key in ("start_ns", "end_ns"))
            assert error_ns <= int(row["error_ns"]) <= 5 * MS
            assert "unlocked" not in row["quality"] or (
                int(true["end_ns"]) - int(true["start_ns"]) > SECOND)


def test_the_real_headset_is_timed_inside_its_retired_events(tool, shared_data):
    rows = run(tool, "convert", shared_data / "quest-timewarp.txt", "-o", "-").rows
    assert [row["quality"] for row in rows] == ["no_submit"] + ["ok"] * 6
    assert all(0 < int(row["retired_ns"]) - int(row["end_ns"]) < 40 * US for row in rows)
