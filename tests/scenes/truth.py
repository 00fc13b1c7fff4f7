# SPDX-License-Identifier: GPL-2.0
"""Runs a world, and reads its hitches off the display."""

import bisect
import random
from dataclasses import dataclass, field
from typing import IO

from .app import App
from .clock import SECOND, Clock
from .cpu import Cpus
from .deeds import Deed
from .display import Display
from .gpu import Gpu
from .trouble import APP_PID, Trouble, waits_for_batch
from .world import Plant, World

WARM_UP_FRAMES = 20
# A plant still answers for a hitch this many frames after its last, while the queues drain.
AFTERMATH_FRAMES = 6
# The events that show each cause. Submitted and retired show the others.
EVIDENCE = {"gpu_load": "frequency", "low_clock": "frequency", "thermal": "cap",
            "gpu_wake": "power", "fence": "waits", "cpu_busy": "sched", "cpu_starved": "sched",
            "cpu_blocked": "sched"}


@dataclass(frozen=True)
class Hitch:
    """From when the display looked for a frame in vain, until it took one.

    A phone's lasts until the panel showed that frame.
    """

    start_ns: int
    end_ns: int
    missed: int
    # By how much the next frame to be finished missed start_ns
    late_ns: int
    # None where the app's own jitter did it
    cause: str | None
    evidence: bool
    # Without the evidence, this is true too, as far as it goes.
    partly: str | None
    # To report it is neither required nor false.
    optional: bool = False
    pid: int = APP_PID
    surface: str | None = None


@dataclass(frozen=True)
class Truth:
    start_ns: int
    end_ns: int
    events: int
    # Frames that were shown when they were due
    healthy_frames: int
    hitches: list[Hitch]
    deeds: list[Deed] = field(default_factory=list)


def _evidence(world: World, plant: Plant, frequency_known: bool) -> tuple[bool, str | None]:
    held = plant.cause not in EVIDENCE or EVIDENCE[plant.cause] in world.recorded
    if plant.cause == "gpu_load":
        # A frequency is traced only when it changes.
        return frequency_known, None
    if not held and plant.cause == "thermal" and "frequency" in world.recorded:
        return False, "low_clock"
    return held, "preempted" if not held and waits_for_batch(plant) else None


def _hitches(world: World, display: Display, gpu: Gpu, start_ns: int) -> tuple[int, list[Hitch]]:
    healthy, hitches = 0, []
    for before, after in zip(display.shown, display.shown[1:]):
        due = before.refresh + world.interval
        due_ns, frame = display.latch_ns(due), after.frame
        if display.latch_ns(after.refresh) < start_ns:
            continue
        if after.refresh <= due:
            healthy += 1
            continue
        index = bisect.bisect(world.plants, frame.number + 2, key=lambda plant: plant.frame) - 1
        plant = world.plants[index] if index >= 0 else None
        if plant and before.frame.number >= plant.frame + plant.frames + AFTERMATH_FRAMES:
            plant = None
        known = gpu.first_frequency_ns is not None and gpu.first_frequency_ns < due_ns
        hitches.append(Hitch(due_ns, display.latch_ns(after.refresh), after.refresh - due,
                             display.finished_ns[before.frame.number + 1] - due_ns,
                             plant.cause if plant else None,
                             *(_evidence(world, plant, known) if plant else (False, None))))
    return healthy, hitches


def simulate(world: World, file: IO[str]) -> Truth:
    """Writes the world's trace. It begins and ends while the app is running."""
    rng = random.Random(f"scene {world.seed}")
    clock = Clock(rng.randint(100 * SECOND, 90_000 * SECOND), file, world.recorded, world.tgid)
    cpus, gpu = Cpus(clock, rng), Gpu(clock, world, rng)
    display = Display(clock, cpus, gpu, world, rng)
    trouble = Trouble(clock, cpus, gpu, world, rng)
    app = App(clock, cpus, gpu, display, trouble, world, rng, -WARM_UP_FRAMES)

    def run_to(frame: int) -> int:
        # Trouble ends at a frame's number, so one that starves the app outright never does.
        number, drew_ns = app.number, clock.now
        while app.number < frame and clock.now < drew_ns + 5 * SECOND:
            clock.run_until(clock.now + world.period_ns)
            if app.number != number:
                number, drew_ns = app.number, clock.now
        clock.run_until(clock.now + rng.random() * world.period_ns)
        return clock.now

    start_ns = run_to(0)
    file.write("# tracer: nop\n#\n")
    clock.recording = True
    if rng.random() < 0.7:
        gpu.trace_frequency(world.mhz)
    end_ns = run_to(world.frames)
    return Truth(start_ns, end_ns, clock.events, *_hitches(world, display, gpu, start_ns),
                 trouble.deeds.all)
