# SPDX-License-Identifier: GPL-2.0
"""Every batch of a load as a timestamp query, asked of the timetable as it was at many moments.

Each batch's start, middle and end is asked for at each of DELAYS_MS, and any time outside its bound
fails. pytest -rP prints the figures; Documentation/benchmarks.md quotes those for a query that is
seen at once. Its faults are the software dispatcher's, and its costs are by the simulator's meter,
at 1,000 batches a second.
"""

import bisect
import collections
import statistics
from dataclasses import replace
from types import SimpleNamespace as Row

import pytest

from rig import records, scenarios
from rig.scenarios import HEALTHY, SCENARIOS, Scenario

from . import binding
from .binding import BOOTTIME, MONOTONIC, RAW, convert

MS = 10**6
# How long after its batch has ended a query is converted
DELAYS_MS = (0, 4, 8, 16, 30, 60, 120, 250, 500, 1000, 2500)
# By then an engine that saw the result at once is to have its answer.
PATIENCE_MS = 120


def watch(boot, kernel, scenario):
    traced = replace(scenario, before_module=f"""{scenario.before_module}
        echo kgsl:adreno_cmdbatch_retired >/tracing/set_event""")
    script = traced.script().replace("ring-reader read", "timetable-watch").replace(
        " >ring", " >looks").replace("-- xr-load", "-- /linger xr-load")
    files = {**binding.programs(), "linger": b'#!/bin/sh\n"$@" && sleep 0.2\n'}
    result = boot(kernel, f"""
        echo 8192 >/tracing/buffer_size_kb
        {script}
        cat /tracing/trace >trace
        """, cpus=scenario.cpus, files=files)
    looks = binding.looks(result / "looks")
    (result / "looks").unlink()
    return looks, queries_of(result)


def queries_of(result):
    """The start, the middle and the end of each batch, with the ticks in KGSL's own trace."""
    events = collections.defaultdict(collections.deque)
    for event in records.ftrace(result / "trace"):
        if event.kind == "adreno_cmdbatch_retired" and event.retire:
            events[event.ctx, event.ts].append(event)
    queries = []
    for true in records.table(result / "truth.csv"):
        if true.fate != "retired":
            continue
        event = events[true.ctx, true.timestamp].popleft()
        points = [(event.retire, true.end_ns)]
        if true.mishap not in (scenarios.ZERO_START, scenarios.STALE_START):
            points.append((event.start, true.start_ns))
            if not true.stepped:
                points.append((event.start + (event.retire - event.start) % 2**32 // 2,
                               (true.start_ns + true.end_ns) // 2))
        queries += [Row(ticks=ticks, ns=ns, batch=true) for ticks, ns in points]
    assert queries
    return queries


def ask_all(looks, queries):
    """No answer may be wrong. Returns those to the prompt and patient, and those to the late."""
    times = [look.stamp.raw_ns for look in looks]
    prompt, late = [], []
    for query in queries:
        def ask(delay_ms, seen_after):
            index = bisect.bisect(times, query.ns + delay_ms * MS)
            look = looks[min(index, len(looks) - 1)]
            got = convert(look.timetable, query.ticks, query.batch.queued_ns - 1000,
                          query.ns + int(seen_after * (look.stamp.raw_ns - query.ns)))
            assert got.answer != "known" or abs(got.ns - query.ns) <= got.error_ns, (
                got, query, delay_ms, seen_after)
            return Row(**vars(got), query=query, delay_ms=delay_ms)

        # The result is first seen at once, halfway to the conversion, or just before it.
        for delay_ms in DELAYS_MS:
            ask(delay_ms, 0)
            late += [ask(delay_ms, 0.5), ask(delay_ms, 1)]
        prompt.append(ask(PATIENCE_MS, 0))
    return prompt, late


def known(answers):
    return [got for got in answers if got.answer == "known"]


def summary(answers):
    good = known(answers)
    return (dict(collections.Counter(got.answer for got in answers)),
            good and statistics.median(got.error_ns for got in good),
            good and records.percentile([abs(got.ns - got.query.ns) for got in good], 0.99))


DETACH = "(sleep 1; echo 0 >$TSYNC/attach; sleep 0.7; echo 1 >$TSYNC/attach) &"
BREAK_AND_MEND = "(sleep 1; echo {} >$SIM/skew_us; sleep 1; echo 0 >$SIM/skew_us) &"
# Each with the least percentage of its queries that must get a time
SCENES = {
    **{name: (SCENARIOS[name], 99) for name in (
        "restart restart-with-gmu-sync restart-ahead pause run-on wrap-32-bit no-sync-events "
        "hours-idle-32-bit months-old").split()},
    **{name: (SCENARIOS[name], 90) for name in (
        "suspend-restart suspend-reseed fault-software fault-hardware fault-no-power-event "
        "step-forward-in-flight step-back-in-flight wild-early stale-start lost-submit "
        "38.4-mhz").split()},
    **{name: (HEALTHY[name][1], 95) for name in ("slow-core", "animations", "late-50-ms")},
    "vanished": (SCENARIOS["vanished"], 90),
    "blink": (Scenario("quest3 idle_ms=80", "ms=6000 period_ms=200 burst_max=3 batch_us=2000 "
                       + scenarios.CORES), 90),
    "compute": (Scenario("quest2", "ms=5000 period_ms=1200 batch_us=1000000"), 30),
    "detached": (Scenario("quest2", scenarios.SLEEPY, before_load=DETACH), 50),
    "turns-early": (Scenario("quest3 first_ticks=100000000",
                             before_load=BREAK_AND_MEND.format(-22222)), 50),
    "turns-late": (Scenario("quest2", before_load=BREAK_AND_MEND.format(22222)), 50),
}


@pytest.mark.parametrize("name", SCENES)
def test_a_time_is_right_or_unknown(boot, main_kernel, name):
    scenario, percent = SCENES[name]
    prompt, late = ask_all(*watch(boot, main_kernel, scenario))
    print(name, "prompt:", *summary(prompt), "late:", *summary(late))
    assert 100 * len(known(prompt)) >= percent * len(prompt)
    if percent == 99:
        assert statistics.median(got.error_ns for got in known(prompt)) < 50_000
    if name == "restart":
        assert {"known", "ambiguous", "pending"} <= {got.answer for got in late}


def test_answer_comes_within_a_few_frames_of_guest_time(boot, main_kernel):
    looks, queries = watch(boot, main_kernel, Scenario("quest3", "ms=3000 variety=0"))
    times = [look.stamp.raw_ns for look in looks]
    waits_ms = [next(look.stamp.raw_ns - query.ns for look in looks[bisect.bisect(times, query.ns):]
                     if convert(look.timetable, query.ticks, query.batch.queued_ns - 1000,
                                query.ns).answer != "pending") / MS for query in queries]
    spans = [span for span in looks[-1].timetable.spans if span.epoch]
    print(f"wait: median {statistics.median(waits_ms):.0f} ms, most {max(waits_ms):.0f} ms;",
          len(spans), "spans")
    assert max(waits_ms) < 60
    assert len(spans) < binding.SPANS * 3 // 4, "the page should hold four seconds or more"


def test_an_unreliable_device_gets_no_time(boot, main_kernel):
    scenario = Scenario("quest3 skew_us=-22222 first_ticks=100000000", "ms=1500")
    prompt, late = ask_all(*watch(boot, main_kernel, scenario))
    assert not known(late) and {got.answer for got in prompt} == {"doubted"}


def ask_on(clock, looks, queries):
    """The truth on another clock is from the stamps on either side of it."""
    def offset(stamp):
        ns = stamp.boottime_ns if clock == BOOTTIME else stamp.monotonic_ns
        return ns - stamp.raw_ns - stamp.width_ns // 2

    times, answers = [look.stamp.raw_ns for look in looks], []
    for query in queries:
        index = bisect.bisect(times, query.ns)
        before, after = looks[index - 1].stamp, looks[index].stamp
        low, high = sorted(query.ns + offset(stamp) for stamp in (before, after))
        submitted = looks[bisect.bisect(times, query.batch.queued_ns) - 1].stamp
        for later in 0, 10, 200:
            seen = looks[min(index + later, len(looks) - 1)].stamp
            timetable = looks[min(index + later + 40, len(looks) - 1)].timetable
            got = convert(timetable, query.ticks, submitted, seen, clock)
            assert got.answer != "known" or low - got.error_ns <= got.ns <= high + got.error_ns, (
                got, query, later)
            assert (got.answer in ("known", "clock_moved")) == (
                convert(timetable, query.ticks, submitted, seen, RAW).answer == "known")
            answers.append(got)
    return answers


@pytest.mark.parametrize("meanwhile, moved", [
    ("for f in 1 -1 1 -1 1 -1; do adjtimex -f $((f * 32768000)); sleep 0.5; done", ()),
    ("sleep 1; adjtimex -t 10500; sleep 0.5; adjtimex -t 10000", (MONOTONIC, BOOTTIME)),
    ("sleep 1; deep_suspend; sleep 1; deep_suspend", (BOOTTIME,)),
], ids=["slewed", "raced", "suspended"])
def test_other_clocks(boot, main_kernel, meanwhile, moved):
    looks, queries = watch(boot, main_kernel, Scenario("gen8", before_load=f"({meanwhile}) &"))
    offsets = [look.stamp.boottime_ns - look.stamp.raw_ns for look in looks]
    assert max(offsets) - min(offsets) > 200_000
    for clock in MONOTONIC, BOOTTIME:
        answers = ask_on(clock, looks, queries)
        print(clock, collections.Counter(got.answer for got in answers),
              statistics.median(got.error_ns for got in known(answers)))
        assert len(known(answers)) > (0.5 if clock in moved else 0.7) * len(answers)
        assert any(got.answer == "clock_moved" for got in answers) == (clock in moved)
