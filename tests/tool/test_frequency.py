# SPDX-License-Identifier: GPL-2.0
"""The frequency, its cap and the governor's figures, where KGSL's events mislead."""

import csv
import gzip
import json
from dataclasses import replace

import pytest

from . import events as ev
from .build import SHARED_DATA
from .model import MS, SECOND, US
from .run import convert, run
from .samples import T0, batch, steady, ticks_at
from .series_events import event, kgsl
from .trace_dat import as_trace_dat
from .wire import bundles

needs_shared = pytest.mark.skipif(not SHARED_DATA.exists(), reason="../shared is absent")
LEVELS = [800, 700, 500, 300]
ACTIVE, AWARE, SLUMBER = 2, 0x20, 0x80
FORMS = {"text": ev.as_text, "trace.dat": as_trace_dat,
         "perfetto": lambda events: b"".join(bundles(events, "typed"))}


def at(ms, one, late_ms=None):
    """With late_ms, the event is printed that much later, and has the ticks of its true time."""
    ns = T0 + round(ms * MS)
    if late_ms is None:
        return replace(one, ns=ns)
    return replace(one, ns=ns + round(late_ms * MS), text=one.text + " ticks={ticks}",
                   fields=one.fields | dict(ticks=ticks_at(ns)))


def level(ms, mhz, before, late_ms=None):
    return at(ms, kgsl(
        "kgsl_pwrlevel", "pwrlevel={pwrlevel} freq={freq} prev_pwrlevel={prev_pwrlevel} "
        "prev_freq={prev_freq}", pwrlevel=LEVELS.index(mhz), freq=mhz * 10**6,
        prev_pwrlevel=LEVELS.index(before), prev_freq=before * 10**6), late_ms)


def frequency(ms, mhz):
    return ev.Event(T0 + round(ms * MS), "gpu_frequency", dict(gpu_freq=mhz * 1000, gpu_id=0))


def vote(ms, mhz, bus, late_ms=None):
    return at(ms, kgsl("kgsl_buslevel", "pwrlevel={pwrlevel} bus={bus}",
                       pwrlevel=LEVELS.index(mhz), bus=bus), late_ms)


def cap(ms, mhz):
    return at(ms, event("kgsl_thermal_constraint", "Thermal max freq={max_freq}",
                        max_freq=mhz * 10**6))


def poll(ms, total_ms, busy_ms, late_ms=None):
    return at(ms, kgsl("kgsl_pwrstats", "total={total_time} busy={busy_time} ram_time={ram_time} "
                       "ram_wait={ram_wait}", total_time=total_ms * 1000, busy_time=busy_ms * 1000,
                       ram_time=1000 + busy_ms * 10**5, ram_wait=0), late_ms)


def second(ms, busy_ms):
    return at(ms, kgsl("kgsl_gpubusy", "busy={busy} elapsed={elapsed}", busy=busy_ms * 1000,
                       elapsed=10**6))


def state(ms, which):
    return ev.power(T0 + round(ms * MS), which)


def wake(ms):
    return [state(ms, AWARE), state(ms + 0.2, ACTIVE)]


def burst(ms, count=10, zero_ns=900 * SECOND):
    """Frames of 2 ms, which start at ms + 1 and every 10 ms"""
    return [one for n in range(count)
            for one in batch(T0 + (ms + 10 * n) * MS, 7, ms // 10 + n + 1, zero_ns=zero_ns)]


def numbered(*bursts):
    """The same, with no hole in the timestamps"""
    events = [one for each in bursts for one in each]
    return [replace(one, fields=one.fields | dict(timestamp=n // 4 + 1))
            for n, one in enumerate(events)]


def steps(tool, data, name="gpu_frequency", unit=1e6):
    """(ms, value), to 10 us"""
    data = data if isinstance(data, bytes) else ev.as_text(data)
    return [(round((int(row["ns"]) - T0) / MS, 2), float(row["value"]) / unit if row["value"]
             else None)
            for row in convert(tool, data, "--table", "series").rows
            if row["name"].split(":")[0] == name]


def frame_mhz(tool, data, *options):
    data = data if isinstance(data, bytes) else ev.as_text(data)
    return [round(1000 * int(row["cycles"]) / int(row["gpu_ns"])) if row["cycles"] else None
            for row in convert(tool, data, "--table", "frames", *options).rows]


def lines(tool, events, *options):
    data = events if isinstance(events, bytes) else ev.as_text(events)
    report = json.loads(run(tool, "report", "--json", "-", *options, "-", data=data).output)
    return {line["name"]: line for line in report["series"]}


TWO_BURSTS = numbered(burst(0), burst(400))
FIRST = [level(-1, 300, 800), state(200, SLUMBER)]
WAKES = {
    "nothing tells": (FIRST + wake(399), [None] * 10),
    "a reset": (FIRST[:1] + wake(399), [None] * 10),
    "no AWARE": (FIRST + [state(399, ACTIVE)], [None] * 10),
    "the next prev_freq": (FIRST + wake(399) + [level(445, 700, 500)], [500] * 5 + [700] * 5),
    "a later gpu_frequency": (FIRST + wake(399) + [frequency(445, 700)], [None] * 5 + [700] * 5),
    "announced": (FIRST + wake(399) + [frequency(399.1, 500)], [500] * 10),
    "prev_freq after another wake": (
        FIRST + wake(399) + [state(600, SLUMBER), *wake(700), level(720, 700, 500)], [None] * 10),
    "the vote's level": (FIRST + [vote(199, 300, 0), vote(398.9, 800, 3)] + wake(399), [800] * 10),
    "a level that is told later": (
        FIRST + [vote(199, 300, 0), vote(398.9, 500, 3), *wake(399), state(600, SLUMBER),
                 *wake(700), level(720, 500, 700)], [500] * 10),
    "a level that is never told": (
        FIRST + [vote(199, 300, 0), vote(398.9, 500, 3)] + wake(399), [None] * 10),
    "votes alone": (FIRST[:1] + [vote(199, 300, 0), vote(398.9, 800, 3)], [800] * 10),
    "a nap": (FIRST[:1] + [state(200, 4), state(399, ACTIVE)], [300] * 10),
}


@pytest.mark.parametrize("case", WAKES)
def test_after_a_wake_the_frequency_is_true_or_unknown(tool, case):
    events, after = WAKES[case]
    for form, write in FORMS.items():
        assert frame_mhz(tool, write(TWO_BURSTS + events)) == [300] * 10 + after, form
    text = ev.as_text(TWO_BURSTS + events)
    for made in (run(tool, "redact", "-", "-o", "-", data=text),
                 convert(tool, text, "--format", "pftrace")):
        assert frame_mhz(tool, made.output) == [300] * 10 + after


def test_a_restart_of_the_counter_is_a_wake(tool):
    events = numbered(burst(0), burst(400, zero_ns=T0 + 398 * MS)) + FIRST[:1]
    assert frame_mhz(tool, events) == [300] * 10 + [None] * 10
    assert frame_mhz(tool, events + [frequency(399, 500)]) == [300] * 10 + [500] * 10


def test_a_restart_counts_from_its_first_batch_though_another_ends_sooner(tool):
    zero_ns, ns = T0 + 398 * MS, T0 + 400 * MS
    *preempted, _ = batch(ns, 9, 1, zero_ns=zero_ns)
    preempted.append(ev.retired(ns + 8060 * US, 9, 1, ticks_at(ns + MS, zero_ns=zero_ns),
                                ticks_at(ns + 8 * MS, zero_ns=zero_ns)))
    events = numbered(burst(0), burst(403, zero_ns=zero_ns)) + preempted + FIRST[:1]
    (_, before), (ms, after) = steps(tool, events)
    assert (before, after) == (300, None) and 398 < ms < 401


def test_an_unknown_frequency_is_an_empty_cell_and_no_part_of_the_mean(tool):
    events = TWO_BURSTS + FIRST + wake(399) + [frequency(449, 700), frequency(499, 0)]
    assert steps(tool, events) == [(-1, 300), (399, None), (449, 700), (499, 0)]
    rows = json.loads(convert(tool, ev.as_text(events), "--table", "series", "--format",
                              "json").output)["series"]
    assert [row["value"] for row in rows if row["name"] == "gpu_frequency"][1] is None
    line = lines(tool, events)["gpu_frequency"]
    assert (line["min"], line["known_ns"]) == (300e6, 450 * MS)
    assert line["mean"] == pytest.approx((300e6 * 400 + 700e6 * 50) / 450)
    drawn = convert(tool, ev.as_text(events), "--format", "pftrace").output
    assert sorted(set(steps(tool, drawn))) == [(-1, 300), (399, 0), (449, 700), (499, 0)]


def test_a_hole_may_hide_a_change(tool):
    def with_hole(*events):
        text = ev.as_text(TWO_BURSTS + [level(-1, 300, 800), poll(200, 10, 0), *events])
        before, line, after = text.partition(
            next(line for line in text.splitlines(True) if b" 1000.400000: " in line))
        return before + b"CPU:0 [LOST 5 EVENTS]\n" + line + after

    assert steps(tool, with_hole()) == [(-1, 300), (200, None)]
    assert steps(tool, with_hole(level(445, 700, 500)))[-2:] == [(400, 500), (445, 700)]


def test_prev_freq_shows_that_changes_went_unrecorded(tool):
    events = steady(30) + [level(-1, 800, 700), level(99, 300, 800), level(199, 700, 800)]
    assert frame_mhz(tool, events + [level(249, 800, 700)]) == (
        [800] * 10 + [300] + [None] * 9 + [700] * 5 + [800] * 5)
    # Nothing confirms the last of a trace that has just left changes out.
    assert steps(tool, events) == [(-1, 800), (99, 300), (109, None), (199, 700), (209, None)]


def with_slow_frames(slow):
    """At 100 Hz. Each of those numbered takes 2.67 times its 6 ms, and so misses a refresh."""
    events, ms = [], 0
    for n in range(120):
        start = T0 + ms * MS + 100 * US
        end = start + (16 if n in slow else 6) * MS
        *before, _ = batch(start - 100 * US, 7, n + 1)
        events += before + [ev.retired(end + 60 * US, 7, n + 1, ticks_at(start), ticks_at(end))]
        ms += 20 if n in slow else 10
    return events + [level(-1, 800, 700)]


def causes(tool, events):
    return [row["cause"] for row in convert(tool, ev.as_text(events), "--table", "frames").rows
            if row["cause"]]


def test_a_low_clock_is_blamed_though_its_end_went_unrecorded(tool):
    events = with_slow_frames({60}) + [level(600, 300, 800), level(900, 700, 800)]
    assert frame_mhz(tool, events)[59:62] == [800, None, None]
    assert causes(tool, events) == ["low_clock"]


def test_a_dip_that_was_printed_late_is_not_taken_for_more_work(tool):
    events = with_slow_frames({60}) + [level(600, 300, 800, 9.9), level(617, 800, 300, 9.9)]
    assert frame_mhz(tool, events)[59:62] == [800, 300, 800]
    assert causes(tool, events) == ["low_clock"]


LOGGED = [
    level(30, 300, 800, 9), frequency(39.001, 300), level(35, 700, 300, 4.5), vote(40, 700, 5, 7),
    poll(50, 10, 5, 3),
    at(60, kgsl("kgsl_constraint", "constraint_type=Pwrlevel status=ON", type=1, on=1), 2),
    at(70, event("adreno_preempt_trigger", "trigger from id={cur} to id={next}", cur=2, next=0), 6),
    at(71, event("adreno_preempt_done", "done switch to id={next} from id={cur}", cur=2, next=0),
       5.1),
    at(80, event("adreno_syncobj_submitted", "ctx={id} ts={timestamp}", id=7, timestamp=3)),
    at(81, event("adreno_syncobj_retired", "ctx={id} ts={timestamp}", id=7, timestamp=3), 8)]


@pytest.mark.parametrize("form", [*FORMS, "redacted", "module"])
def test_events_from_the_gmus_log_are_placed_by_their_ticks(tool, form):
    events = steady() + LOGGED
    if form == "module":
        events = LOGGED + [
            ev.module_batch(ns + 3 * MS, ns, n + 1, start_ticks=ticks_at(ns),
                            end_ticks=ticks_at(ns + 2 * MS))
            for n, ns in enumerate(range(T0, T0 + 200 * MS, 10 * MS))]
    data = FORMS.get(form, FORMS["perfetto"])(events)
    if form == "redacted":
        data = run(tool, "redact", "-", "-o", "-", data=data).output
    assert steps(tool, data) == [(30, 300), (30, 300), (35, 700)]
    for name, times in dict(bus_level=[40], gpu_busy=[50], gpu_constraint=[60],
                            preemption=[70, 71], hardware_fence=[80, 81]).items():
        assert [ms for ms, _ in steps(tool, data, name)] == times, name


def test_ticks_are_read_in_their_own_life_of_the_counter_or_not_at_all(tool):
    def logged(ms, ticks):
        one = vote(ms, 800, 5, 0)
        return replace(one, fields=one.fields | dict(ticks=ticks))

    first, later = T0 - MS, T0 + 89 * MS
    events = numbered(burst(0, 2, first), burst(100, 5, later)) + [
        logged(30, ticks_at(T0 + 25 * MS, zero_ns=first)),
        logged(95, ticks_at(T0 + 91 * MS, zero_ns=later)), logged(120, 2**60), logged(300, 5)]
    assert [ms for ms, _ in steps(tool, events, "bus_level")] == [25, 91, 120, 300]


CAPS = {
    "the other limiter speaks before the clock falls": (
        [cap(10, 300), cap(10.01, 700), level(10.02, 300, 800)], [(10, 300)]),
    "and after": ([cap(10, 300), level(10.02, 300, 800), cap(40, 700), cap(150, 800),
                   level(160, 700, 300)], [(10, 300), (150, 700)]),
    "both let go": ([cap(10, 300), level(10.02, 300, 800), cap(40, 700), cap(150, 800),
                     level(160, 800, 300)], [(10, 300), (150, 800)]),
    "one limiter steps up": ([cap(10, 300), level(10.02, 300, 800), cap(40, 700),
                              level(50, 700, 300), cap(150, 800), level(160, 800, 700)],
                             [(10, 300), (40, 700), (150, 800)]),
    "under a light load": ([level(0, 300, 800), cap(10, 500), cap(40, 700), cap(150, 800),
                            level(160, 800, 300)], [(10, 500), (40, 700), (150, 800)]),
    "with no frequency": ([cap(10, 300), cap(40, 700)], [(10, 300), (40, 700)]),
}


@pytest.mark.parametrize("case", CAPS)
def test_the_lower_of_two_caps_holds(tool, case):
    events, expected = CAPS[case]
    assert steps(tool, steady() + events, "gpu_frequency_cap") == expected


def test_hitches_under_the_lower_cap_are_thermal(tool):
    assert causes(tool, with_slow_frames({60, 61, 62}) + [
        cap(599, 300), level(599.1, 300, 800), cap(605, 700), cap(658, 800),
        level(659, 800, 300)]) == ["thermal"] * 3


def test_the_governors_figures_are_of_the_time_before_them(tool):
    """Short polls while busy, long ones across idleness: 14 ms of each 40"""
    polls = [one for ms in range(0, 2000, 40) for one in (poll(ms + 10, 10, 8),
                                                          poll(ms + 40, 30, 6))]
    found = lines(tool, steady(200) + polls)
    assert found["gpu_busy"]["mean"] == pytest.approx(35, abs=0.1)
    assert found["memory_traffic"]["mean"] == pytest.approx(32 * 1_402_000 / 0.04, rel=0.002)
    assert lines(tool, steady(200) + [second(1000, 100), second(2000, 700)])["gpu_busy"][
        "mean"] == pytest.approx(40, abs=0.1)


def test_a_seconds_sum_of_the_polls_is_not_counted_again(tool):
    events = steady(100) + [second(999.998, 500)] + [
        poll(ms, 10, 10 * (ms > 500)) for ms in range(10, 1001, 10)]
    line = lines(tool, events)["gpu_busy"]
    assert (line["count"], line["known_ns"]) == (100, pytest.approx(SECOND, abs=2 * MS))
    assert len(steps(tool, events, "gpu_busy")) == 101


def test_throttling_is_given_in_cycles(tool):
    throttled = at(5, event("kgsl_bcl_clock_throttling", "crc_25=1 crc_58=2 crc_75=3"))
    assert steps(tool, steady() + [throttled], "gpu_throttling", 1) == [(5, 6)]
    assert lines(tool, steady() + [throttled])["gpu_throttling"]["unit"] == "cycles"


def true_mhz(folder):
    """From the hardware model's log of the votes that the real driver sent to its GMU"""
    with gzip.open(folder / "truth.csv.gz", "rt") as file:
        return [(int(row[2]), {"1": 300, "2": 500, "3": 680}[row[1]])
                for row in csv.reader(file) if row[0] == "level"]


@needs_shared
@pytest.mark.parametrize("name", [
    "q3-clock/fresh.tsync", "q3-clock/stale.tsync", "q3-causes/firsthang.txt",
    "q3-causes/timeout.txt"])
def test_a_real_drivers_frequency_is_the_one_that_it_voted_for(tool, name):
    path = SHARED_DATA / "real-kgsl" / f"{name}.gz"
    data, votes = path.read_bytes(), true_mhz(path.parent)
    given = [(int(row["ns"]), row["value"] and int(row["value"]) // 10**6)
             for row in convert(tool, data, "--table", "series").rows
             if row["name"] == "gpu_frequency"]
    starts = [int(row["start_ns"]) for row in convert(tool, data).rows if row["start_ns"]]

    def value_at(changes, ns):
        return ([None] + [mhz for when, mhz in changes if when <= ns])[-1]

    # The event follows the vote by some microseconds.
    clear = [ns for ns in starts if not any(0 <= ns - when < 100 * US for when, _ in votes)]
    assert len(clear) > 10
    assert [value_at(given, ns) for ns in clear] == [value_at(votes, ns) for ns in clear]


def test_compare_finds_equal_cycles_in_equal_work_after_a_wake(tool, tmp_path):
    """Both run at 500 MHz, but B's last event before its wake said 300."""
    for name, before in ("a", level(-300, 500, 800)), ("b", level(-300, 300, 500)):
        (tmp_path / name).write_bytes(ev.as_text(steady(200) + [
            before, state(-200, SLUMBER), *wake(-1), level(2100, 700, 500)]))
    found = json.loads(run(tool, "compare", "--json", "-", tmp_path / "a", tmp_path / "b").output)
    cycles = found["contexts"][0]["frame_cycles"]
    assert cycles["a"]["value"] == cycles["b"]["value"] == pytest.approx(500e6 * 0.002, rel=0.001)


@needs_shared
def test_the_real_adreno_840(tool):
    data = (SHARED_DATA / "adreno840.txt").read_bytes()
    rows = convert(tool, data, "--table", "frames").rows
    # Its frames all do the same work, and the first 34 are at a frequency that is confirmed.
    assert [8e6 < int(row["cycles"]) < 9.3e6 for row in rows if row["cycles"]] == [True] * 34
    assert run(tool, "report", "-", data=data).output.count(b"222 MHz, usually 826") == 2
