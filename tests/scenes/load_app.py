# SPDX-License-Identifier: GPL-2.0
"""An app and a display that can change as they run. The app notes what each frame costs."""

import random
from dataclasses import replace

from .app import APP_CTX, App
from .clock import MS, SECOND, US, Clock, Task
from .cpu import Cpus, Signal, Steps, Thread
from .display import Display, Frame
from .gpu import Batch, Context, Gpu
from .load import Load
from .trouble import APP_PID, Trouble
from .world import World

UNSYNCED = ("timer", "free")
COMPUTE_MARKERS = {"Update": "sample", "Render": "graph_compute",
                   "vkWaitForFences": "clWaitForEvents"}


def as_shown(world: World) -> World:
    return replace(world, pacing="xr") if world.pacing in UNSYNCED else world


class Panel(Display):
    def _plan(self, refresh: int) -> None:
        self._planned = refresh
        super()._plan(refresh)

    def change(self, world: World) -> None:
        """The next refresh keeps its time."""
        self._origin_ns += self._planned * (self._world.refresh_ns - world.refresh_ns)
        self._world = as_shown(world)


class Meter:
    """How long a thread has run for each frame, by when that frame left it"""

    def __init__(self, clock: Clock, thread: Thread) -> None:
        self._clock, self._ran_ns, self.tid = clock, 0.0, thread.task.tid
        self.laps: list[tuple[int, float]] = []
        thread.steps = self._count(thread.steps)

    def _count(self, steps: Steps) -> Steps:
        for step in steps:
            # It costs this much to be switched back in.
            self._ran_ns += 3 * US if isinstance(step, Signal) else step
            yield step

    def lap(self) -> None:
        self.laps.append((self._clock.now, self._ran_ns))
        self._ran_ns = 0


class Loop(App):
    # The timer of a shorter one would fire while its marker is written, and wake nobody.
    SHORTEST_SLEEP_NS = 3 * US

    def __init__(self, clock: Clock, cpus: Cpus, gpu: Gpu, display: Display, trouble: Trouble,
                 load: Load, rng: random.Random, first_frame: int) -> None:
        super().__init__(clock, cpus, gpu, display, trouble, load.world, rng, first_frame)
        self._load, self._tick_ns = load, float(clock.now)
        self._first_context = gpu.context(APP_CTX + 1, 8) if load.contexts > 1 else self._context
        self._names = COMPUTE_MARKERS if load.story == "compute" else {}
        if self._names:
            self._present = "clFlush"
        self.meters = {thread: Meter(clock, thread)
                       for thread in dict.fromkeys([self._render, self._game])}
        # When each was presented, and its batches
        self.frames: list[tuple[int, list[Batch]]] = []
        self._batches: list[Batch] = []
        # No real system goes without switches for long, whatever the app does.
        cpus.start(Thread(Task(77, 77, "kworker/0:1"), (0,)), self._keep_house())
        if "streamer" in load.world.bystanders:
            cpus.start(Thread(Task(APP_PID, APP_PID + 44, "Streamer"), (1,)), self._stream())

    def change(self, world: World) -> None:
        self._world = world

    def _keep_house(self) -> Steps:
        while True:
            yield 20 * US
            yield self._cpus.timer(100 * MS)

    def _stream(self) -> Steps:
        """The app's busiest thread, for which no frame waits"""
        while True:
            yield self._rng.uniform(5, 40) * MS
            yield self._cpus.timer(self._rng.uniform(0.1, 1) * MS)

    def _marked(self, thread: Thread, name: str, steps: Steps) -> Steps:
        return super()._marked(thread, self._names.get(name, name), steps)

    def _next_frame(self) -> Frame:
        if self._world.threaded:
            self.meters[self._game].lap()
        return super()._next_frame()

    def _pace(self, frame: Frame) -> Steps:
        if self._world.pacing == "timer":
            self._tick_ns = max(self._tick_ns + SECOND / self._load.timer_hz, self._clock.now)
            if self._tick_ns > self._clock.now:
                yield self._cpus.timer(self._tick_ns - self._clock.now)
        elif self._world.pacing != "free":
            yield from super()._pace(frame)

    def _acquire(self) -> Steps:
        return (self._wait_for_gpu("vkWaitForFences") if self._world.pacing in UNSYNCED else
                super()._acquire())

    def _context_of(self, index: int) -> Context:
        return self._first_context if index < self._world.batches // 2 else self._context

    def _note(self, batch: Batch) -> None:
        self._batches.append(batch)

    def _draw(self, frame: Frame) -> Steps:
        yield from super()._draw(frame)
        self.meters[self._render].lap()
        self.frames.append((self._clock.now, self._batches))
        self._batches = []
