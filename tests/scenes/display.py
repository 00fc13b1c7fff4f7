# SPDX-License-Identifier: GPL-2.0
"""The display, and the compositor if there is one. What they show is the truth."""

import random
from collections import deque
from dataclasses import dataclass

from .clock import US, Clock, Task
from .cpu import REAL_TIME, Cpus, Signal, Steps, Thread
from .gpu import Gpu
from .world import World

INTERRUPT = Task(0, 0, "swapper/0"), 0


@dataclass
class Frame:
    number: int
    # It is not shown before this refresh.
    target: int = 0


@dataclass(frozen=True)
class Showing:
    refresh: int
    frame: Frame


class Display:
    def __init__(self, clock: Clock, cpus: Cpus, gpu: Gpu, world: World,
                 rng: random.Random) -> None:
        self._clock, self._cpus, self._gpu, self._world, self._rng = clock, cpus, gpu, world, rng
        self._origin_ns = clock.now + 2 * world.refresh_ns
        self._compose = Signal()
        self._sequence = rng.randint(0, 10**6)
        self.presented: deque[Frame] = deque()
        # When the GPU finished each frame, by its number
        self.finished_ns: dict[int, int] = {}
        self.shown: list[Showing] = []
        # One buffer more than these is on the screen.
        self.free_buffers = world.in_flight
        self.released = Signal()
        self._plan(0)
        if world.compositor:
            thread = Thread(Task(2100, 2112, "compositor"), (3,), REAL_TIME)
            cpus.start(thread, self._compositor(thread))

    def latch_ns(self, refresh: int) -> int:
        """When the frame for that refresh is taken"""
        return round(self._origin_ns + refresh * self._world.refresh_ns) - self._world.latch_ns

    def _plan(self, refresh: int) -> None:
        self._clock.after(self.latch_ns(refresh) - self._clock.now, lambda: self._latch(refresh))

    def _latch(self, refresh: int) -> None:
        world, frame = self._world, None

        def ready() -> bool:
            return bool(self.presented and self.presented[0].number in self.finished_ns
                        and self.presented[0].target <= refresh)

        if world.pacing == "xr":
            while ready():
                frame = self.presented.popleft()
        elif ready() and (not self.shown or refresh >= self.shown[-1].refresh + world.interval):
            frame = self.presented.popleft()
        if frame:
            self.shown.append(Showing(refresh, frame))
        self._cpus.fire(self._compose)
        self._clock.after(world.latch_ns, lambda: self._refresh(refresh, bool(frame)))
        self._plan(refresh + 1)

    def _refresh(self, refresh: int, flipped: bool) -> None:
        clock = self._clock
        text = f"drm_vblank_event: crtc=0, seq={self._sequence + refresh}"
        if self._world.gmu:
            text += f", time={clock.now}, high-prec=true"
        clock.after(self._rng.uniform(4, 40) * US, lambda: clock.trace("vsync", *INTERRUPT, text))
        if flipped:
            self.free_buffers += 1
            self._cpus.fire(self.released, INTERRUPT)

    def _compositor(self, thread: Thread) -> Steps:
        context, rng = self._gpu.context(3, self._rng.choice([0, 1])), self._rng
        while True:
            yield self._compose
            yield rng.uniform(40, 120) * US
            self._gpu.queue(thread, context, self._world.compositor_ns * rng.gauss(1, 0.02),
                            self._world.eof)
            yield 50 * US
