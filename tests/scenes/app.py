# SPDX-License-Identifier: GPL-2.0
"""The app that draws: a render thread, and perhaps a game thread that feeds it."""

import math
import random
from collections import deque
from functools import partial

from .clock import US, Clock, Task
from .cpu import Cpus, Signal, Steps, Thread, until
from .display import Display, Frame
from .gpu import GMU, Batch, Context, Gpu
from .trouble import APP_PID, Trouble
from .world import World

APP_CTX = 7


class App:
    SHORTEST_SLEEP_NS = 0

    def __init__(self, clock: Clock, cpus: Cpus, gpu: Gpu, display: Display, trouble: Trouble,
                 world: World, rng: random.Random, first_frame: int) -> None:
        self._clock, self._cpus, self._gpu, self._display = clock, cpus, gpu, display
        self._trouble, self._world, self._rng = trouble, world, rng
        self._context = gpu.context(APP_CTX, 8)
        self._swing_frames = rng.uniform(15, 80)
        self._present = ("xrEndFrame" if world.pacing == "xr" else
                         rng.choice(["eglSwapBuffers", "vkQueuePresentKHR", "queueBuffer"]))
        # A wait that polls a fence leaves no event.
        self._wait_group = rng.choice(["waits", ""])
        self._target = 0
        self._handed: deque[Frame] = deque()
        # The timestamp of the last batch of each frame that may still be on the GPU
        self._last_batches: deque[int] = deque(maxlen=world.in_flight)
        self._handover, self._retired = Signal(), Signal()
        self.number = first_frame
        self._render = Thread(Task(APP_PID, APP_PID + 21, "RenderThread"), (6, 7))
        self._game = self._render
        if world.threaded:
            self._game = Thread(Task(APP_PID, APP_PID, "game"), (4, 5))
            cpus.start(self._game, self._game_loop())
        cpus.start(self._render, self._render_loop() if world.threaded else self._only_loop())

    def _vary(self, ns: float, frame: Frame) -> float:
        swing = self._world.swing * math.sin(frame.number / self._swing_frames)
        return ns * (1 + swing) * self._rng.lognormvariate(0, self._world.jitter)

    def _marked(self, thread: Thread, name: str, steps: Steps) -> Steps:
        return self._trouble.marked(thread, name, steps)

    def _next_frame(self) -> Frame:
        self.number += 1
        return Frame(self.number)

    def _pace(self, frame: Frame) -> Steps:
        """Sleeps until the next moment at which a frame should begin."""
        world, clock = self._world, self._clock
        if world.pacing == "swap":
            return
        lead_ns = world.latency_ns + world.slack_ns
        self._target += world.interval
        # Choreographer still runs a callback that is a little late; a runtime waits for the next.
        grace_ns = world.refresh_ns / 2 if world.pacing == "vsync" else 0
        while self._display.latch_ns(self._target) - lead_ns + grace_ns < clock.now:
            self._target += 1 if world.pacing == "vsync" else world.interval
        frame.target = self._target if world.pacing == "xr" else 0
        sleep_ns = self._display.latch_ns(self._target) - lead_ns - clock.now
        if sleep_ns > self.SHORTEST_SLEEP_NS:
            steps = iter([self._cpus.timer(sleep_ns)])
            yield from (self._marked(self._game, "xrWaitFrame", steps) if world.pacing == "xr"
                        else steps)

    def _update(self, frame: Frame) -> Steps:
        self._trouble.begin(frame.number)
        ns = self._vary(self._world.game_ns, frame)
        yield ns / 2
        yield from self._trouble.on_cpu(frame.number, self._game, "game")
        yield ns / 2

    def _acquire(self) -> Steps:
        """Waits for a buffer to draw in."""
        display = self._display
        if self._world.pacing == "xr":
            yield from self._wait_for_gpu("xrWaitSwapchainImage")
            return
        yield from self._marked(self._render, "dequeueBuffer",
                                until(display.released, lambda: display.free_buffers))
        display.free_buffers -= 1

    def _wait_for_gpu(self, name: str) -> Steps:
        thread, context = self._render, self._context
        if len(self._last_batches) < self._world.in_flight:
            return
        wanted = self._last_batches[0]
        self._clock.trace(self._wait_group, thread.task, thread.core,
                          f"kgsl_waittimestamp_entry: d_name=kgsl-3d0 ctx={context.id} "
                          f"curr_ts={context.retired} ts={wanted} timeout=4294967295")
        yield from self._marked(thread, name,
                                until(self._retired, lambda: context.retired >= wanted))
        self._clock.trace(self._wait_group, thread.task, thread.core,
                          "kgsl_waittimestamp_exit: d_name=kgsl-3d0 "
                          f"curr_ts={context.retired} result=0")

    def _context_of(self, index: int) -> Context:
        return self._context

    def _note(self, batch: Batch) -> None:
        """Called with each of a frame's batches"""

    def _queue(self, frame: Frame, index: int) -> Steps:
        def finish() -> None:
            self._display.finished_ns[frame.number] = self._clock.now

        world, last = self._world, index == self._world.batches - 1
        work_ns = self._vary(world.gpu_ns * world.gpu_shares[index], frame)
        yield 30 * US
        extra_ns, fence = self._trouble.on_gpu(frame.number, index)
        batch = self._gpu.queue(self._render, self._context_of(index), work_ns + extra_ns,
                                last and world.eof, fence, finish if last else None,
                                partial(self._cpus.fire, self._retired, GMU) if last else None)
        self._note(batch)
        if extra_ns:
            self._trouble.deeds.run(batch, "gpu_load")
        if last:
            self._last_batches.append(batch.timestamp)
            self._display.presented.append(frame)
        yield 40 * US

    def _record(self, frame: Frame) -> Steps:
        """All of the render thread's work but the last batch, which presenting sends"""
        world = self._world
        if self._rng.random() < world.uploads:
            self._gpu.queue(self._render, self._context, self._rng.uniform(50, 300) * US)
        for index, share in enumerate(world.render_shares):
            yield max(0, self._vary(world.render_ns * share, frame) - 70 * US)
            yield from self._trouble.on_cpu(frame.number, self._render, f"render{index}")
            if index < world.batches - 1:
                yield from self._queue(frame, index)

    def _draw(self, frame: Frame) -> Steps:
        yield from self._marked(self._render, "Render", self._record(frame))
        yield from self._marked(self._render, self._present,
                                self._queue(frame, self._world.batches - 1))

    def _only_loop(self) -> Steps:
        while True:
            frame = self._next_frame()
            yield from self._pace(frame)
            yield from self._acquire()
            yield from self._marked(self._game, "Update", self._update(frame))
            yield from self._draw(frame)

    def _game_loop(self) -> Steps:
        while True:
            frame = self._next_frame()
            yield from self._pace(frame)
            yield from self._marked(self._game, "Update", self._update(frame))
            self._handed.append(frame)
            self._cpus.fire(self._handover, (self._game.task, self._game.core))
            yield from self._marked(self._game, "WaitForRenderThread",
                                    until(self._handover, lambda: not self._handed))

    def _render_loop(self) -> Steps:
        while True:
            yield from until(self._handover, lambda: self._handed)
            frame = self._handed.popleft()
            self._cpus.fire(self._handover, (self._render.task, self._render.core))
            yield from self._acquire()
            yield from self._draw(frame)
