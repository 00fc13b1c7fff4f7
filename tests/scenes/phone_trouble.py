# SPDX-License-Identifier: GPL-2.0
"""The causes that are planted in a phone."""

from functools import partial

from .clock import US, Task
from .cpu import REAL_TIME, Steps, Thread
from .deeds import Deed, Deeds
from .soc import Looper, Soc
from .trouble import BINDER, STORAGE
from .world import Plant

# Where in a frame the CPU's trouble may come: variants take these in turn.
PLACES = ("ui", "render", "ui", "between", "render")
# The category, the marker that grows, and its children, who share the time
WORK = {"ui": ("view", "obtainView", "inflate"),
        "render": ("gfx", "shader_compile", "driver_link_program"),
        "between": ("app", "compose:lazylist:prefetch:compose", "Compose:recompose")}
CONTENTION = ("monitor contention with owner binder:1500_4 (1533) at void Cache.put()"
              "(Cache.java:41) waiters=0 blocking from Item Cache.get()(Cache.java:27)")


class Trouble:
    """Frames that are not the app's have negative numbers, and so no plants."""

    def __init__(self, soc: Soc, plants: tuple[Plant, ...]) -> None:
        self._soc, self.deeds = soc, Deeds(soc.clock)
        self._slowed: Deed | None = None
        self._plants = {plant.frame + offset: plant for plant in plants
                        for offset in range(plant.frames)}

    def _find(self, frame: int, cause: str) -> Plant | None:
        plant = self._plants.get(frame)
        return plant if plant and plant.cause == cause else None

    def begin(self, frame: int, ui: Looper, render: Looper) -> Steps:
        plant = self._find(frame, "cpu_slow")
        if plant and not self._slowed:
            self._slowed = self.deeds.begin(plant.cause)
        elif self._slowed and not plant:
            self.deeds.end(self._slowed)
            self._slowed = None
        self._soc.hold_low(bool(plant and plant.variant % 2))
        for looper, little in (render, 1), (ui, 0):
            looper.thread.cores = (little,) if plant and not plant.variant % 2 else looper.home
        yield from ui.migrate()

    def on_cpu(self, frame: int, looper: Looper, place: str) -> Steps:
        plant = self._plants.get(frame)
        if not plant or place != PLACES[plant.variant % len(PLACES)]:
            return
        ns, (group, parent, child) = plant.extra_ns, WORK[place]
        during = partial(self.deeds.during, cause=plant.cause, tid=looper.thread.task.tid)
        if plant.cause == "cpu_busy":
            count = 1 + plant.variant % 4
            yield from during(looper.mark(group, parent, ns * 0.04, *(
                looper.mark(group, child, ns * 0.96 / count) for _ in range(count))))
        elif plant.cause == "cpu_starved":
            hog = Thread(Task(3300, 3310, "camera_hal"), (looper.thread.core,), REAL_TIME)
            self._soc.cpus.start(hog, iter([ns]))
            yield from during(iter([150 * US]), holder_tid=hog.task.tid)
        elif plant.cause == "cpu_blocked" and plant.variant % 2:
            yield from during(looper.mark(group, parent, looper.sleep(ns, "D", STORAGE)),
                              holder_tid=STORAGE[0].tid)
        elif plant.cause == "cpu_blocked":
            call = "binder transaction" if place == "render" else CONTENTION
            yield from during(looper.mark(group, call, looper.sleep(ns, "S", BINDER)),
                              holder_tid=BINDER[0].tid)

    def on_gpu(self, frame: int) -> int:
        plant = self._find(frame, "gpu_load")
        return plant.extra_ns if plant else 0

    def in_compositor(self, looper: Looper, frames: list[int], asleep: bool) -> Steps:
        """SurfaceFlinger computes for too long, or waits for the composer."""
        plant = self._find(max(frames), "compositor")
        if plant and asleep == plant.variant % 2:
            steps = (looper.sleep(plant.extra_ns) if asleep else
                     iter([plant.extra_ns * self._soc.speed(looper.thread.core)]))
            yield from self.deeds.during(steps, plant.cause, tid=looper.thread.task.tid)
