# SPDX-License-Identifier: GPL-2.0
"""Runs a load, and reads each stretch's limit off what its frames cost."""

import bisect
import io
import math
import random
from dataclasses import dataclass
from itertools import pairwise

from .clock import MS, SECOND, Clock
from .cpu import Cpus
from .gpu import Gpu
from .load import NO_CAP, Load, Stretch
from .load_app import Loop, Panel, as_shown
from .trouble import Trouble

WARM_UP_NS = 400 * MS
# The least that counts as clear: between the sides, from the budget, and from one phase to the next
APART, OFF_BUDGET, CHANGE = 1.15, 0.08, 1.25
LASTING_NS = 4 * SECOND


@dataclass(frozen=True)
class Phase:
    start_ns: int
    frames: int
    # From the mean frame time, and from the median
    hz: float
    usual_hz: float
    # None where the app is faster than any display that it has, and waits for none
    budget_ns: float | None
    # Medians: the app's own GPU time a frame, and the running time of its slowest thread
    gpu_ns: float
    cpu_ns: float
    tid: int
    slower_p99_ns: float
    # Its highest lasting rate over its lowest. Whole refreshes can turn a small swing into a step.
    wander: float

    @property
    def slower_ns(self) -> float:
        return max(self.gpu_ns, self.cpu_ns)

    @property
    def limit(self) -> str:
        if self.budget_ns and self.slower_ns <= self.budget_ns:
            return "paced"
        return "gpu_bound" if self.gpu_ns > self.cpu_ns else "cpu_bound"

    def __str__(self) -> str:
        budget = f"{self.budget_ns / MS:.2f}" if self.budget_ns else "none"
        return (f"from {self.start_ns / SECOND:.3f}, {self.frames} frames at {self.hz:.1f} Hz, "
                f"{self.limit}: GPU {self.gpu_ns / MS:.2f} ms, CPU {self.cpu_ns / MS:.2f} "
                f"(tid {self.tid}), budget {budget}")


def rank(values: list[float], share: float) -> float:
    return sorted(values)[math.ceil(share * len(values)) - 1]


def _budget_ns(load: Load, stretch: Stretch, slower_ns: float) -> float | None:
    world = stretch.world
    if world.pacing == "free":
        return world.refresh_ns if load.display and slower_ns > world.refresh_ns else None
    return SECOND / load.timer_hz if load.timer_hz else world.period_ns


def _wander(times: list[int]) -> float:
    counts = [bisect.bisect(times, ns + LASTING_NS) - index for index, ns in enumerate(times)
              if ns + LASTING_NS < times[-1]]
    return max(counts) / min(counts) if counts else 1


def _measure(load: Load, stretch: Stretch, app: Loop, start_ns: int, end_ns: int) -> Phase:
    frames = [(ns, batches) for ns, batches in app.frames if start_ns <= ns < end_ns]
    gpu: list[float] = [sum(batch.active_ns for batch in batches) for _, batches in frames]
    threads = {meter.tid: [ran for ns, ran in meter.laps if start_ns <= ns < end_ns]
               for meter in app.meters.values()}
    cpu_ns, tid = max((rank(laps, 0.5), tid) for tid, laps in threads.items())
    times: list[float] = [after[0] - before[0] for before, after in pairwise(frames)]
    return Phase(start_ns, len(frames), SECOND * len(times) / sum(times), SECOND / rank(times, 0.5),
                 _budget_ns(load, stretch, max(cpu_ns, rank(gpu, 0.5))), rank(gpu, 0.5), cpu_ns,
                 tid, max(rank(side, 0.99) for side in (gpu, *threads.values())),
                 _wander([ns for ns, _ in frames]))


def _is_clear(stretch: Stretch, phase: Phase) -> bool:
    budget_ns = phase.budget_ns
    return (phase.limit == stretch.limit and phase.wander < CHANGE
            and phase.slower_ns >= APART * min(phase.gpu_ns, phase.cpu_ns)
            and (not budget_ns or abs(phase.slower_ns / budget_ns - 1) >= OFF_BUDGET)
            and (phase.limit != "paced" or phase.hz * (budget_ns or 0) > 0.95 * SECOND))


def is_clear(load: Load, phases: list[Phase]) -> bool:
    """It came out as it was meant to, and is no borderline case. Others are not scored."""
    return all(map(_is_clear, load.stretches, phases)) and (load.story != "load" or all(
        max(one.hz / other.hz, other.hz / one.hz) >= CHANGE for one, other in pairwise(phases)))


def simulate(load: Load) -> tuple[list[Phase], bytes]:
    rng, world, text = random.Random(f"load scene {load.seed}"), load.world, io.StringIO()
    clock = Clock(rng.randint(100 * SECOND, 90_000 * SECOND), text, world.recorded, world.tgid,
                  load.batches)
    cpus, gpu = Cpus(clock, rng), Gpu(clock, world, rng)
    panel = Panel(clock, cpus, gpu, as_shown(world), rng)
    app = Loop(clock, cpus, gpu, panel, Trouble(clock, cpus, gpu, world, rng), load, rng, -20)
    cap_mhz = load.stretches[0].cap_mhz
    gpu.cap(cap_mhz)
    clock.run_until(clock.now + WARM_UP_NS * rng.uniform(1, 1.1))
    text.write("# tracer: nop\n#\n")
    clock.recording = True
    if cap_mhz != NO_CAP:
        gpu.cap(cap_mhz)
    if rng.random() < 0.7:
        gpu.trace_frequency(min(world.mhz, cap_mhz))
    cuts = [clock.now]
    for stretch in load.stretches:
        panel.change(stretch.world)
        app.change(stretch.world)
        if stretch.cap_mhz != cap_mhz:
            gpu.cap(cap_mhz := stretch.cap_mhz)
        clock.run_until(clock.now + stretch.seconds * SECOND)
        cuts.append(clock.now)
    # The last frames' costs are known once they have run.
    clock.recording = False
    clock.run_until(clock.now + 200 * MS)
    return ([_measure(load, stretch, app, *span)
             for stretch, span in zip(load.stretches, pairwise(cuts))], text.getvalue().encode())
