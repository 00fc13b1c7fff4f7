# SPDX-License-Identifier: GPL-2.0
""""Trusted" means that nothing is missing: each sign of loss counts, and none is imagined."""

import json
import random

import pytest

from . import events as ev, wire
from .model import MS, SECOND
from .run import convert, run
from .samples import T0, batch, steady
from .wire import bundles, nest, packet, put

EVENTS = sorted(steady(100), key=lambda event: event.ns)
START = wire.snapshot({wire.BOOT: T0}) + wire.started(T0 - MS)
END = wire.ended(T0 + SECOND)
PARTS = list(bundles(EVENTS))


def judge(tool, data):
    result = run(tool, "report", "--json", "-", "-", data=data)
    assert result.status == 0, result.messages
    summary = json.loads(result.output)
    return summary["verdict"], " ".join([result.messages, *summary["findings"]])


def buffer_stats(**counts):
    numbers = dict(overwritten=3, discarded=18)
    return packet(nest(35, nest(1, *(put(numbers[name], n) for name, n in counts.items()))))


def ftrace_stats(phase, overrun):
    return packet(nest(34, put(1, phase), nest(2, put(1, 1), put(3, overrun))))


WHOLE = b"".join(PARTS)
PERFETTO = {
    "ring wrapped": (b"".join(bundles(EVENTS[200:])) + buffer_stats(overwritten=9) + END,
                     "ring buffer wrapped"),
    "earlier bundle absent": (wire.bundle([EVENTS[200]], extra=put(10, T0 + 490 * MS))
                              + b"".join(bundles(EVENTS[201:])) + END, "ring buffer wrapped"),
    "buffer full": (WHOLE + buffer_stats(discarded=4) + END, "buffer filled"),
    "page error": (WHOLE + packet(nest(1, put(1, 1), nest(8, put(1, T0 + 990 * MS))), sequence=2)
                   + END, "could not parse"),
    "kernel overrun": (ftrace_stats(1, 5) + WHOLE + ftrace_stats(2, 12) + END, "lost 7 events"),
    "no end": (WHOLE, "never marked its end"),
}


@pytest.mark.parametrize("name", PERFETTO)
def test_each_of_perfettos_signs(tool, name):
    verdict, said = judge(tool, START + PERFETTO[name][0])
    assert verdict == "incomplete" and PERFETTO[name][1] in said, said


def test_statistics_that_show_no_loss(tool):
    data = START + ftrace_stats(1, 5) + WHOLE + ftrace_stats(2, 5) + buffer_stats(discarded=0) + END
    assert judge(tool, data)[0] == "trusted"


def test_the_headers_counts_decide(tool):
    line = ev.text_line(EVENTS[50]).encode()
    text = ev.as_text(EVENTS).replace(line, b"##### CPU 2 buffer started ####\n" + line)
    assert judge(tool, text)[0] == "trusted"
    assert judge(tool, text.replace(b"400/400", b"400/401"))[0] == "incomplete"


@pytest.mark.parametrize("kind", ["queued", "submitted", "retired", ""])
def test_loss_that_nothing_owns_up_to_is_inferred(tool, kind):
    text = ev.as_text(event for event in EVENTS if not (
        event.name.endswith(kind) and 50 <= event.fields["timestamp"] < 53))
    verdict, said = judge(tool, text)
    assert verdict == "incomplete" and "Hole (inferred)" in said
    assert not any("never_retired" in row["quality"] for row in convert(tool, text).rows)


@pytest.mark.parametrize("cpu", [0, 1])
def test_a_cpu_whose_data_starts_late(tool, cpu):
    late = [event for event in EVENTS if event.cpu != cpu or event.ns > T0 + 500 * MS]
    verdict, said = judge(tool, "".join(ev.as_lines(late)).encode())
    assert verdict == "incomplete" and "Hole (inferred)" in said, said


@pytest.mark.parametrize("seed", range(20))
def test_a_trace_may_start_and_stop_in_mid_flight(tool, seed):
    dice = random.Random(seed)
    events = [event for n in range(100) for ctx in (7, 8) for event in batch(
        T0 + (n * 10 + 3 * (ctx - 7)) * MS, ctx, 1 + n * (1 if ctx == 7 else 3), wait_ns=25 * MS)]
    start, end = T0 + dice.randrange(50, 100) * MS, T0 + dice.randrange(800, 900) * MS
    text = ev.as_text(event for event in events if start <= event.ns < end)
    assert judge(tool, text)[0] == "trusted"
    contexts = json.loads(run(tool, "report", "--json=-", "-", data=text).output)["contexts"]
    assert sorted((one["ctx"], one["pid"], one["thread"]) for one in contexts) == [
        (7, 1000, "RenderThread"), (8, 1000, "RenderThread")]


def test_thousands_of_live_contexts_give_one_row_for_each_batch(tool):
    events = [event for n in range(6000)
              for event in batch(T0 + n * 3 * MS, n % 3000 + 1, n // 3000 + 1)]
    rows = convert(tool, ev.as_text(events)).rows
    assert len(rows) == 6000 and {row["quality"] for row in rows} == {"ok"}


def in_raw_clock(events, offset_at):
    """Each bundle pairs ftrace's clock with BOOTTIME, as Perfetto does when they differ."""
    return b"".join(wire.bundle([event], extra=put(5, 4) + put(6, event.ns) + put(
        7, event.ns + offset_at(event.ns)) if offset_at(event.ns) is not None else put(5, 4))
        for event in events)


def test_each_batch_gets_the_offset_of_its_own_time(tool):
    rows = convert(tool, in_raw_clock(EVENTS, lambda ns: SECOND * (ns > T0 + 505 * MS))).rows
    assert [(row["boot_offset_ns"], row["quality"]) for row in rows] == (
        [("0", "ok")] * 51 + [(str(SECOND), "ok")] * 49)


def test_a_batch_between_the_readings_around_a_suspend_is_flagged(tool):
    rows = convert(tool, in_raw_clock(EVENTS, lambda ns: (
        0 if ns < T0 + 405 * MS else SECOND if ns > T0 + 605 * MS else None))).rows
    assert [int(row["timestamp"]) for row in rows if row["quality"] == "unlocked|near_suspend"] == (
        list(range(42, 62)))


def test_a_thread_is_placed_in_its_process_by_its_markers(tool):
    marker = ev.Event(T0, "print", dict(buf="B|1000|Draw"), ev.APP, text="{buf}")
    assert {row["pid"]
            for row in convert(tool, ev.as_text([marker, *EVENTS], False)).rows} == {"1000"}
    assert b"record-tgid" in run(tool, "report", "-", data=ev.as_text(EVENTS, False)).output


@pytest.mark.parametrize("name, verdict, words", [
    ("ring-wrapped.pftrace", "incomplete", "ring buffer wrapped"),
    ("buffer-full.pftrace", "incomplete", "buffer filled"),
    ("page-error.pftrace.gz", "incomplete", "27 retire_lost"),
    ("unloaded-midway.pftrace", "incomplete", "Was it unloaded?"),
    ("marker-filtered.txt", "incomplete", "Was the trace filtered?"),
    ("marker-without-loss.txt", "trusted", "")])
def test_known_cases(tool, shared_data, name, verdict, words):
    got, said = judge(tool, (shared_data.parent / "cases/loss" / name).read_bytes())
    assert got == verdict and words in said and "never_retired" not in said


def test_known_suspend(tool, shared_data):
    case = shared_data.parent / "cases/inputs/raw-clock-suspend.pftrace"
    rows = convert(tool, case.read_bytes()).rows
    offsets = [int(row["boot_offset_ns"]) for row in rows if row["quality"] == "ok"]
    # The two clocks of a pair are read 4 us apart.
    assert offsets[0] == pytest.approx(0, abs=5000)
    assert offsets[-100:] == pytest.approx([500_010_856] * 100, abs=5000)
