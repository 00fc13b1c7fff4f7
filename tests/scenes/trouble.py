# SPDX-License-Identifier: GPL-2.0
"""The planted causes, and the bystanders that look guilty and are not."""

import random
from functools import partial

from .clock import MS, US, Clock, Task
from .cpu import REAL_TIME, Cpus, Signal, Steps, Thread
from .deeds import Deed, Deeds
from .gpu import Fence, Gpu
from .world import LEVELS_MHZ, Plant, World

APP_PID = 4300
STORAGE = Task(77, 77, "kworker/u16:3"), 0
BINDER = Task(1500, 1533, "binder:1500_4"), 1


def waits_for_batch(plant: Plant) -> bool:
    """Other fences are signalled by hardware that the trace does not show."""
    return plant.cause == "fence" and plant.variant % 5 < 2


class Trouble:
    """The app calls begin(), on_cpu() and on_gpu() as each frame passes through it."""

    def __init__(self, clock: Clock, cpus: Cpus, gpu: Gpu, world: World,
                 rng: random.Random) -> None:
        self._clock, self._cpus, self._gpu, self._world, self._rng = clock, cpus, gpu, world, rng
        self._plants = {plant.frame + offset: plant for plant in world.plants
                        for offset in range(plant.frames)}
        self.deeds = Deeds(clock)
        self._slowed: Deed | None = None
        self._alarm = Signal()
        self._overlay = Thread(Task(5200, 5207, "overlay"), (1,))
        self._overlay_contexts = gpu.context(11, 4), gpu.context(12, 8)
        self._decoder = Thread(Task(5600, 5603, "decoder"), (1,))
        self._decoder_context = gpu.context(15, 12)

        if "thread" in world.bystanders:
            self._start_busy(Thread(Task(6100, 6104, "dex2oat"), (2,)), "Compile")
        if "worker" in world.bystanders:
            self._start_busy(Thread(Task(APP_PID, APP_PID + 40, "AssetLoader"), (2,)), "Decompress")
        if "context" in world.bystanders:
            thread = Thread(Task(6500, 6502, "inference"), (1,))
            cpus.start(thread, self._background_batches(thread))
        if "governor" in world.bystanders:
            self._hunt()

    def marked(self, thread: Thread, name: str, steps: Steps) -> Steps:
        pid = thread.task.pid
        self._clock.trace("markers", thread.task, thread.core,
                          f"tracing_mark_write: B|{pid}|{name}")
        yield 2 * US
        yield from steps
        self._clock.trace("markers", thread.task, thread.core, f"tracing_mark_write: E|{pid}")

    def _rest(self, longest_periods: float) -> Signal:
        """A bystander sleeps for a while, or until the next plant begins."""
        self._clock.after(self._rng.uniform(0.2, longest_periods) * self._world.period_ns,
                          partial(self._cpus.fire, self._alarm))
        return self._alarm

    def _start_busy(self, thread: Thread, marker: str) -> None:
        def steps() -> Steps:
            while True:
                yield self._rest(60)
                busy_ns = self._rng.uniform(0.5, 6) * self._world.period_ns
                yield from self.marked(thread, marker, iter([busy_ns]))

        self._cpus.start(thread, steps())

    def _background_batches(self, thread: Thread) -> Steps:
        context = self._gpu.context(19, 12)
        while True:
            yield self._rest(25)
            if context.retired == context.timestamp:
                self._gpu.queue(thread, context,
                                self._rng.uniform(0.05, 1.5) * self._world.period_ns)

    def _hunt(self) -> None:
        """The governor tries the next level up, and comes back."""
        if not self._slowed:
            level = LEVELS_MHZ.index(self._world.mhz) - (self._rng.random() < 0.3)
            self._gpu.ask(LEVELS_MHZ[level])
        self._clock.after(self._rng.uniform(10, 120) * MS, self._hunt)

    def begin(self, frame: int) -> None:
        plant = self._plants.get(frame)
        if plant and plant.frame == frame:
            self._cpus.fire(self._alarm)
            if "cap" in self._world.bystanders and plant.cause != "thermal":
                self._gpu.cap(self._rng.choice([mhz for mhz in LEVELS_MHZ
                                                if mhz >= self._world.mhz]))

    def on_cpu(self, frame: int, thread: Thread, place: str) -> Steps:
        plant, world = self._plants.get(frame), self._world
        if not plant:
            return
        in_game = plant.variant % 2
        if place != ("game" if in_game else f"render{plant.variant // 2 % world.batches}"):
            return
        ns = plant.extra_ns * self._rng.uniform(0.95, 1.05)
        if in_game and world.threaded and world.pacing == "swap":
            # This thread is a frame ahead, so it has that much more to lose.
            ns += world.period_ns - world.game_ns
        during = partial(self.deeds.during, cause=plant.cause, tid=thread.task.tid)
        if plant.cause == "cpu_busy":
            steps = during(iter([ns]))
            yield from self.marked(thread, "GC.Collect", steps) if plant.variant % 3 else steps
        elif plant.cause == "cpu_starved":
            hog = Thread(Task(3300, 3310, "camera_hal"), (thread.core,), REAL_TIME)
            self._cpus.start(hog, iter([ns]))
            yield from during(iter([150 * US]), holder_tid=hog.task.tid)
        elif plant.cause == "cpu_blocked":
            state, waker = ("D", STORAGE) if plant.variant % 3 else ("S", BINDER)
            steps = during(iter([self._cpus.timer(ns + 10 * US, state, waker)]),
                           holder_tid=waker[0].tid)
            yield from self.marked(thread, "LoadAsset", steps) if plant.variant % 5 < 2 else steps
        elif plant.cause == "no_work":
            yield from during(iter([self._cpus.timer(ns)]))

    def on_gpu(self, frame: int, index: int) -> tuple[float, Fence | None]:
        """The work to add to the batch that is about to be queued, and the fence before it"""
        plant, world, gpu = self._plants.get(frame), self._world, self._gpu
        cause = plant.cause if plant else ""
        if not index:
            self._set_clock(plant)
        if plant and cause == "gpu_load" and plant.variant % 2:
            return plant.extra_ns * world.gpu_shares[index], None
        if plant and cause == "gpu_wake" and not index and gpu.slumber(plant.extra_ns):
            self.deeds.begin(cause).end_ns = self._clock.now + plant.extra_ns
        if plant and index == plant.variant // 2 % world.batches:
            if cause == "gpu_load":
                return plant.extra_ns, None
            if cause == "fence":
                return 0, self._planted_fence(plant, frame)
            if cause == "preempted":
                self._intrude(plant)
        if "fence" in world.bystanders and not index:
            return 0, self._fence("fd", f"sde_fence:crtc97:{frame} crtc97: {frame}",
                                  self._rng.uniform(20, 200) * US)
        return 0, None

    def _set_clock(self, plant: Plant | None) -> None:
        world, gpu = self._world, self._gpu
        slow = bool(plant and plant.cause in ("low_clock", "thermal"))
        if plant and slow and not self._slowed:
            wanted = world.mhz * world.gpu_ns / (world.gpu_ns + plant.extra_ns)
            mhz = max((mhz for mhz in LEVELS_MHZ if mhz <= wanted), default=LEVELS_MHZ[-1])
            self._restore = (partial(gpu.cap, LEVELS_MHZ[0]) if plant.cause == "thermal" else
                             partial(gpu.ask, world.mhz))
            (gpu.cap if plant.cause == "thermal" else gpu.ask)(mhz)
            self._slowed = self.deeds.begin(plant.cause)
        elif self._slowed and not slow:
            self._restore()
            self.deeds.end(self._slowed)
            self._slowed = None

    def _intrude(self, plant: Plant) -> None:
        """On the app's ring it goes first. On a higher one it may also cut in."""
        same_ring = plant.variant % 3 == 0
        context = self._overlay_contexts[same_ring]

        def queue() -> None:
            self.deeds.run(self._gpu.queue(self._overlay, context, plant.extra_ns), plant.cause,
                           holder_ctx=context.id)

        if same_ring:
            queue()
        else:
            self._clock.after(self._rng.uniform(0, 0.1) * self._world.gpu_ns, queue)

    def _fence(self, kind: str, name: str, ns: float) -> Fence:
        fence = Fence(kind, name)
        self._clock.after(ns, partial(self._gpu.signal, fence))
        return fence

    def _planted_fence(self, plant: Plant, frame: int) -> Fence:
        deed = self.deeds.begin(plant.cause)
        if not waits_for_batch(plant):
            deed.end_ns = deed.start_ns + plant.extra_ns
            return self._fence("gmu" if self._world.gmu and plant.variant % 5 == 2 else "fd",
                               f"cam_sync camera: {frame}", plant.extra_ns)
        context = self._decoder_context
        timestamp = context.timestamp + 1
        fence = Fence("timestamp" if plant.variant % 5 else "fd",
                      f"kgsl-timeline kgsl-3d0_{context.id}-decoder(5600)-decod: {timestamp}",
                      context.id, timestamp)
        deed.holder_ctx = context.id
        self._gpu.queue(self._decoder, context, plant.extra_ns,
                        on_end=partial(self.deeds.end, deed),
                        on_retired=partial(self._gpu.signal, fence))
        return fence
