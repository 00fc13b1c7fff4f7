# SPDX-License-Identifier: GPL-2.0
"""Stock KGSL traces against the truth, and the inputs that Perfetto's own slices get wrong."""

import pytest

from . import events as ev
from .model import MS, SCENARIOS, SECOND, US, score, simulate
from .run import convert, run
from .samples import T0, batch, steady, ticks_at
from .wire import as_perfetto


@pytest.mark.parametrize("name", SCENARIOS)
def test_accuracy_targets(tool, name):
    scenario = SCENARIOS[name]
    device = simulate(scenario, 3000, seed=len(name))
    for data in ev.as_text(device.events), as_perfetto(device.events):
        rows = convert(tool, data).rows
        assert sorted((int(r["ctx"]), int(r["timestamp"])) for r in rows) == sorted(device.truth)
        result = score(device.truth, rows)
        assert result.placed >= 0.999
        assert result.misplaced == 0
        assert result.p99_ns <= (5 * US if scenario.lost_syncs == 1 else US)
        assert result.inside_bound == 1
        # No reading here comes within 20 us of a stake, and a light load has few to choose from.
        assert result.median_bound_ns <= (55 * US if scenario.light else 40 * US)
        assert any("replayed" in row["quality"] for row in rows) == any(
            event.name.endswith("fault") for event in device.events)


def changed(events, name, **fields):
    for event in events:
        if event.name.endswith(name):
            event.fields.update(fields)
    return events


def without(events, *names):
    return [event for event in events if not event.name.endswith(names)]


def wrapped(events):
    for event in events:
        for name in {"ticks", "start", "retire"} & set(event.fields):
            event.fields[name] %= 2**32
    return events


AT = T0 + 200 * MS
WRAPS_AT = AT + 2 * MS - 2**32 * SECOND // ev.HZ

# The events, the counter's frequency and zero before them, and each batch's start or None
HARD_CASES = {
    "control": (batch(AT, 1, 5), {}, {1: AT + MS}),
    "equal timestamps in flight": (
        batch(AT, 1, 5) + batch(AT + 200 * US, 2, 5, wait_ns=3 * MS), {},
        {1: AT + MS, 2: AT + 3200 * US}),
    "a stale sync from before a pause": (
        without(batch(AT, 1, 5), "retired") + batch(AT + 10 * SECOND, 2, 5, zero_ns=905 * SECOND),
        {}, {1: None, 2: AT + 10 * SECOND + MS}),
    "no sync": (without(batch(AT, 1, 5), "sync"), {}, {1: AT + MS}),
    "retired alone": (batch(AT, 1, 5)[-1:], {}, {1: AT + MS}),
    "start is 0": (changed(batch(AT, 1, 5), "retired", start=0), {}, {1: None}),
    "start and retire are 0": (changed(batch(AT, 1, 5), "retired", start=0, retire=0), {},
                               {1: None}),
    "sync ticks are 0": (changed(batch(AT, 1, 5), "sync", ticks=0), {}, {1: AT + MS}),
    "start 481 s after the sync": (batch(AT, 1, 5, wait_ns=481 * SECOND), {},
                                   {1: AT + 481 * SECOND}),
    "start is 0 with the counter at 1000 s": (
        changed(batch(AT, 1, 5, zero_ns=0), "retired", start=0), dict(zero_ns=0), {1: None}),
    "38.4 MHz": (batch(AT, 1, 5, hz=2 * ev.HZ), dict(hz=2 * ev.HZ), {1: AT + MS}),
    "wrap inside the batch": (wrapped(batch(AT, 1, 5, zero_ns=WRAPS_AT)), dict(zero_ns=WRAPS_AT),
                              {1: AT + MS}),
}


@pytest.mark.parametrize("alone", [False, True], ids=["in a trace", "alone"])
@pytest.mark.parametrize("name", HARD_CASES)
def test_hard_case_is_right_or_flagged(tool, name, alone):
    events, counter, starts = HARD_CASES[name]
    before = [] if alone else steady(ctx=30, **counter)
    rows = convert(tool, as_perfetto(before + events)).rows
    rows = {int(row["ctx"]): row for row in rows if row["ctx"] != "30"}
    assert rows.keys() == starts.keys()
    for ctx, start in starts.items():
        row = rows[ctx]
        if start is None or not row["start_ns"]:
            assert start is None or alone
            assert (row["start_ns"], row["end_ns"], row["error_ns"]) == ("", "", "")
            assert "no_gpu_time" in row["quality"]
            continue
        error = max(abs(int(row["start_ns"]) - start), abs(int(row["end_ns"]) - start - 2 * MS))
        assert error <= int(row["error_ns"])
        assert error <= 5 * US or "unlocked" in row["quality"]


def test_a_retire_earlier_in_the_file_than_its_sync_gives_one_row(tool):
    data = as_perfetto(steady(5))
    assert data.index(b"\xca\x21") < data.index(b"\xc2\x21"), "field 537 should precede 536"
    rows = convert(tool, data).rows
    assert [(row["timestamp"], row["quality"]) for row in rows] == [
        (str(n), "ok") for n in range(1, 6)]


def test_a_reused_context_id_gets_its_new_process(tool):
    events = steady(5) + steady(5, task=ev.COMPOSITOR, first_ns=T0 + 50 * MS)
    assert [row["process"] for row in convert(tool, as_perfetto(events)).rows] == (
        5 * [ev.APP.process] + 5 * [ev.COMPOSITOR.process])


def test_later_samples_place_the_first_batch(tool):
    events = steady()
    for event in events[1:3]:
        event.ns += 40 * US
    first = convert(tool, as_perfetto(events)).rows[0]
    assert abs(int(first["start_ns"]) - T0 - MS) < US


def test_a_marker_that_never_ran_has_a_row_and_no_time(tool):
    marker = ev.retired(T0 + 300 * MS, 7, 21, 0, 0, inflight=-1, flags=2)
    row = convert(tool, ev.as_text(steady() + [marker])).rows[-1]
    assert (row["timestamp"], row["start_ns"], row["quality"]) == ("21", "", "no_gpu_time|skipped")


def test_only_retired_events_are_explained(tool):
    result = convert(tool, ev.as_text([ev.retired(T0, 1, 1, ticks_at(T0 - MS), ticks_at(T0))]))
    assert [row["start_ns"] for row in result.rows] == [""]
    assert "record adreno_cmdbatch_submitted" in result.messages


def test_the_real_adreno_840_converts_whole(tool, shared_data):
    rows = run(tool, "convert", shared_data / "adreno840.txt", "-o", "-").rows
    assert len(rows) == 60
    for row in rows:
        assert row["quality"] == "ok"
        assert 0 < int(row["retired_ns"]) - int(row["end_ns"]) < 300 * US
        span_ns = (int(row["end_ticks"]) - int(row["start_ticks"])) * SECOND / ev.HZ
        assert int(row["end_ns"]) - int(row["start_ns"]) == pytest.approx(span_ns, rel=1e-4, abs=2)


def test_the_real_adreno_3xx_gets_no_invented_times(tool, shared_data):
    result = run(tool, "convert", shared_data / "adreno3xx-no-ticks.txt", "-o", "-")
    assert "carry no GPU ticks" in result.messages
    assert len(result.rows) == 72
    assert {(row["start_ns"], row["end_ns"], row["active_ns"], row["quality"])
            for row in result.rows} == {("", "", "", "no_gpu_time")}
