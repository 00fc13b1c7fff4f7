# SPDX-License-Identifier: GPL-2.0
"""What the core keeps of batches that are many or cannot be placed, seen through the tool."""

import pytest

from tool import events as ev
from tool.build import build_tool
from tool.run import convert

US, MS, SECOND = 10**3, 10**6, 10**9
T0 = 100 * SECOND


@pytest.fixture(scope="module")
def rows_of():
    tool = build_tool()
    return lambda events: convert(tool, ev.as_text(events)).rows


def ticks(ns):
    return ns * ev.HZ // SECOND


def ran(timestamp, start_ns, end_ns, **fields):
    return ev.retired(end_ns + 50 * US, 5, timestamp, ticks(start_ns), ticks(end_ns), **fields)


@pytest.mark.parametrize("stride", [1, 1024, 2**16])
def test_thousands_of_live_contexts_give_one_row_a_batch(rows_of, stride):
    ids = [1 + n * stride for n in range(3000)]
    events = []
    for n, ctx in enumerate(ids):
        sent_ns, start_ns = T0 + n * 20 * US, T0 + 70 * MS + n * 20 * US
        events += [ev.submitted(sent_ns + 3 * US, ctx, 1, ticks(sent_ns)),
                   ev.retired(start_ns + 60 * US, ctx, 1, ticks(start_ns), ticks(start_ns + US))]
    rows = rows_of(sorted(events, key=lambda event: event.ns))
    assert sorted(int(row["ctx"]) for row in rows) == ids
    assert all(row["submit_ns"] and row["start_ns"] for row in rows)


@pytest.mark.parametrize("active, expected_ns", [(ticks(4 * MS), 4 * MS), (0, 6 * MS)])
def test_retired_events_alone_give_durations(rows_of, active, expected_ns):
    rows = rows_of([ran(n, T0 + n * 10 * MS, T0 + n * 10 * MS + 6 * MS, active=active)
                    for n in range(1, 4)])
    assert [(row["start_ns"], row["active_ns"]) for row in rows] == [("", str(expected_ns))] * 3


def test_duration_spans_the_wrap_of_a_32_bit_counter(rows_of):
    [row] = rows_of([ev.retired(T0, 5, 1, 2**32 - ticks(MS), ticks(2 * MS))])
    assert row["active_ns"] == str(3 * MS)


@pytest.mark.parametrize("start_ns, end_ns, fields", [
    (T0 - SECOND, T0 + 20 * MS, {}),
    (T0 + 21 * MS, T0 + 20 * MS, {}),
    (T0 + 19 * MS, T0 + 20 * MS, dict(active=ticks(2 * MS))),
    (T0 - 90 * SECOND, T0 + 20 * MS, dict(rb=1)),
], ids=["stale start", "backwards", "active beyond its span", "longer than any batch"])
def test_unsound_ticks_give_no_duration(rows_of, start_ns, end_ns, fields):
    rows = rows_of([ran(1, T0, T0 + MS), ran(2, start_ns, end_ns, **fields)])
    assert [row["active_ns"] for row in rows] == [str(MS), ""]
