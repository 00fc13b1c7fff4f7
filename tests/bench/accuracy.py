# SPDX-License-Identifier: GPL-2.0
"""The module in the guest, against the simulator's truth.

Three processes draw at 90 Hz, four batches a frame. The delay from KGSL's counter read to its sync
event is a floor plus a log-normal part: a median of 1 us and a p99 of 5 us in all. One in 1,000
stalls for a further 100 us. Each run draws its seed, floor (50 to 150 ns) and rate error (up to
200 ppm) from SEED. A batch's error is the larger of its start's and its end's, but the baselines
are scored on starts alone. Batches count from a second after the counter starts; the wake figure
takes the first ten instead.

The passive error is the floor and a little more, since no sample can show a delay that all of them
share. It also holds what is left of the module's own latency, which can differ between builds of a
kernel. The worst errors come in the first seconds, while the rate is young. Single runs differ by
some 70 ns, so another SEED can miss the target. The error of one_sync_point is all drift, which a
shared crystal would not have.
"""

import bisect
import itertools
import math
import os
import random
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import SimpleNamespace as Row
from typing import Iterable

from rig import board, guest, records
from rig.host import BUILD
from rig.kernel import Kernel
from rig.scenarios import SCENARIOS, Scenario

from . import baselines
from .table import Figure, in_parallel

SECOND = 10**9
PROFILES = ("quest2", "quest3", "gen8")
RAMP_PPB_PER_S = 10
# Without variety each context lives throughout, as the per-batch baseline needs.
STEADY = "ms=65000 variety=0"
WAKING = "ms=30000 awake_min_ms=100 awake_max_ms=500 sleep_ms=200"
FLOORS_NS = (500, 1400, 3000, 10000)
# The raw form of the sync events has the nanoseconds that the text rounds away.
WITHOUT_MODULE = """
    load_kgsl {kgsl} drift_ppb={run.drift_ppb}
    echo mono_raw >/tracing/trace_clock
    echo 16384 >/tracing/buffer_size_kb
    echo kgsl:adreno_cmdbatch_sync kgsl:adreno_cmdbatch_retired >/tracing/set_event
    xr-load seed={run.seed} floor_ns={run.floor_ns} {load}
    cat /tracing/trace >events
    echo raw >/tracing/trace_options
    cat /tracing/trace >events.raw
    save_truth
    """
Pair = tuple[Row, Row]


@dataclass
class Run:
    group: str
    scenario: Scenario
    seed: int
    drift_ppb: int
    floor_ns: int
    pairs: list[Pair] = field(default_factory=list)
    clocks: list[Row] = field(default_factory=list)
    syncs: list[Row] = field(default_factory=list)

    def lives(self) -> list[list[Pair]]:
        return [list(life) for _, life in itertools.groupby(self.pairs, lambda p: int(p[1].life))]

    def after(self, ns: int) -> list[Pair]:
        """The batches submitted that long or more into the counter's life."""
        return [pair for life in self.lives() for pair in life
                if pair[1].submit_ns >= life[0][1].submit_ns + ns]

    def rate_errors_ppb(self, ramp_ppb_per_s: int = 0) -> list[float]:
        """The rate in force at each batch from 20 s on, less the true one."""
        times, began_ns = [clock.sample_ns for clock in self.clocks], self.pairs[0][1].submit_ns
        return [self.clocks[bisect.bisect(times, true.submit_ns) - 1].rate_ppb - self.drift_ppb
                - ramp_ppb_per_s * (true.submit_ns - began_ns) / SECOND
                for _, true in self.after(20 * SECOND)]


def _plan(dice: random.Random) -> list[Run]:
    scenarios = [("ramp", Scenario(f"quest3 ramp_ppb_per_s={RAMP_PPB_PER_S}", "ms=200000"))]
    for profile in PROFILES:
        scenarios += [("passive", Scenario(profile, STEADY))] * 3
        scenarios += [("zero", Scenario(profile, "ms=45000"))]
    for kgsl in ("quest2", "quest3 idle_ms=80", "quest2 on_sleep=pause"):
        scenarios += [("wake", Scenario(kgsl, WAKING))]
    scenarios += [("direct", Scenario(profile, "ms=30000")) for profile in PROFILES]
    scenarios += [("other", scenario) for scenario in SCENARIOS.values()]
    # A direct run's rate is set through the CPU's frequency, in steps of 16 ppb.
    runs = [Run(group, scenario, dice.randrange(10**6),
                0 if group == "zero" else dice.randint(-12500, 12500) * 16, dice.randint(50, 150))
            for group, scenario in scenarios]
    # One passive run of each profile again: without the module, and briefly at other floors
    again = [run for run in runs if run.group == "passive"][::3]
    return runs + [replace(run, group="stock") for run in again] + [
        replace(run, group="floor", scenario=replace(run.scenario, load="ms=15000"), floor_ns=floor)
        for floor in FLOORS_NS for run in again]


def _execute_stock(kernel: Kernel, number: int, run: Run) -> None:
    """KGSL's own events, as ftrace stamps them with no probe of ours in the way."""
    script = WITHOUT_MODULE.format(kgsl=run.scenario.kgsl, load=run.scenario.load, run=run)
    result = guest.boot(kernel, script, BUILD / f"bench/accuracy-{number}-stock", cpus=1)
    events = records.ftrace(result / "events")
    stamps = [line.split()[2] for line in result.text("events.raw").splitlines()
              if not line.startswith("#")]
    for event, ns in zip(events, stamps, strict=True):
        event.ns = int(ns)
    run.syncs = records.of_kind(events, "adreno_cmdbatch_sync")
    run.pairs = records.paired(
        [Row(ctx=event.ctx, timestamp=event.ts, start_ticks=event.start, retired_ns=event.ns,
             submit_ns=0, queued_ns=0)
         for event in records.of_kind(events, "adreno_cmdbatch_retired")],
        records.table(result / "truth.csv"))


def _execute(kernel: Kernel, number: int, run: Run) -> None:
    if run.group == "stock":
        return _execute_stock(kernel, number, run)
    script = run.scenario.script(run.seed, run.drift_ppb, run.floor_ns)
    with tempfile.TemporaryDirectory() as folder:
        qemu = []
        if run.group == "direct":
            cpu_hz = board.CPU_HZ + run.drift_ppb // 16
            qemu = board.qemu_options(Path(folder), board.SOCS["anorak"], 1, cpu_hz=cpu_hz)
            script = script.replace("drift_ppb=", f"hda_cpu_hz={cpu_hz} drift_ppb=").replace(
                "load_tsync", f"load_tsync direct=1 nominal_hz={board.HDA_HZ}")
        result = guest.boot(kernel, script, BUILD / f"bench/accuracy-{number}-{run.group}",
                            qemu=qemu, cpus=run.scenario.cpus, timeout=1800)

    ring = records.ring(result / "ring")
    run.clocks = records.of_kind(ring, "clock")
    pairs = records.paired(records.of_kind(ring, "batch"), records.table(result / "truth.csv"))
    run.pairs = [pair for pair in pairs if pair[1].fate == "retired"]


def _p99(pairs: Iterable[Pair]) -> float:
    """A batch with no time counts as infinitely wrong."""
    return records.percentile([records.error_ns(batch, true) if batch.start_ns else math.inf
                               for batch, true in pairs], 0.99)


def _settled(runs: list[Run]) -> list[Pair]:
    return [pair for run in runs for pair in run.after(SECOND)]


def _rms(values: Iterable[list[float]]) -> float:
    squares = [value**2 for some in values for value in some]
    return math.sqrt(sum(squares) / len(squares))


def _violations_ppm(runs: list[Run]) -> float:
    timed = [pair for run in runs for pair in run.pairs if pair[0].start_ns]
    outside = [pair for pair in timed if records.error_ns(*pair) > pair[0].error_ns]
    return 1e6 * len(outside) / len(timed)


def _median_bound(runs: list[Run]) -> float:
    return records.percentile([batch.error_ns for batch, _ in _settled(runs)], 0.5)


def _baseline_figures(runs: list[Run]) -> list[Figure]:
    figures = []
    for baseline in baselines.ALL:
        errors, total = [], 0
        for run in runs:
            convert, pairs = baseline(run.syncs), run.after(SECOND)
            starts = [(convert(batch), true.start_ns) for batch, true in pairs]
            errors += [abs(start - true) for start, true in starts if start is not None]
            total += len(pairs)
        figures.append(Figure(f"{baseline.__name__}_p99_ns", records.percentile(errors, 0.99),
                              f"baseline, with no module; places {len(errors) / total:.1%}"))
    return figures


def figures(kernel: Kernel) -> list[Figure]:
    runs = _plan(random.Random(int(os.environ.get("SEED") or 1)))
    in_parallel(lambda job: _execute(kernel, *job), enumerate(runs))
    stock = [run for run in runs if run.group == "stock"]
    runs = [run for run in runs if run.group != "stock"]
    direct, passive, wake, zero, ramp = ([run for run in runs if run.group == group]
                                         for group in ("direct", "passive", "wake", "zero", "ramp"))
    woken = [batch for run in wake for batch, _ in run.pairs]
    everything = [pair for run in runs for pair in run.pairs]
    return [
        Figure("direct_p99_ns", _p99(_settled(direct)), "a bus with no latency, at 24 MHz", 104),
        Figure("passive_p99_ns", _p99(_settled(passive)), at_most=300),
        Figure("passive_worst_run_p99_ns", max(_p99(_settled([run])) for run in passive)),
        Figure("passive_best_run_p99_ns", min(_p99(_settled([run])) for run in passive)),
        *(Figure(f"floor_{floor}_p99_ns", _p99(_settled([run for run in runs
                                                         if run.floor_ns == floor])))
          for floor in FLOORS_NS),
        *_baseline_figures(stock),
        Figure("wake_p99_ns", _p99(pair for run in wake for life in run.lives()
                                   for pair in life[:10]), at_most=5000),
        Figure("unplaced_ppm", 1e6 * sum(map(records.doubtful, woken)) / len(woken),
               f"of {len(woken)} batches", 1000),
        Figure("rate_error_ppb", _rms(run.rate_errors_ppb() for run in passive), at_most=10),
        Figure("bound_violations_ppm", _violations_ppm(runs),
               f"of {len(everything)} batches in {len(runs)} runs", 0),
        Figure("bound_median_ns", _median_bound(passive), at_most=6000),
        Figure("direct_bound_median_ns", _median_bound(direct)),
        Figure("silent_misplaced", sum(not records.doubtful(batch) and
                                       records.error_ns(batch, true) > 100000
                                       for batch, true in everything), at_most=0),
        Figure("zero_drift_rate_error_ppb", _rms(run.rate_errors_ppb() for run in zero),
               "the nominal rate's is 0", 0),
        Figure("zero_drift_p99_ns", _p99(_settled(zero))),
        Figure("ramp_p99_ns", _p99(_settled(ramp)), "2 ppm over 200 s"),
        Figure("ramp_rate_error_ppb", _rms(run.rate_errors_ppb(RAMP_PPB_PER_S) for run in ramp)),
        Figure("ramp_bound_violations_ppm", _violations_ppm(ramp), at_most=0),
    ]
