# SPDX-License-Identifier: GPL-2.0
"""A phone's panel and SurfaceFlinger. What the panel shows is the truth.

A refresh has a number. So has each tick of VSYNC-app and VSYNC-sf: that of the refresh it is for.
"""

from collections import deque
from dataclasses import dataclass, field
from typing import Callable

from .clock import SECOND, US, Task
from .cpu import REAL_TIME, Signal, Steps
from .display import INTERRUPT
from .phone import Phone
from .phone_trouble import Trouble
from .soc import Looper, Soc, run

PID = 711
# HW_VSYNC ticks only until SurfaceFlinger's model of it fits again.
RESYNC_TICKS = 7


@dataclass(eq=False)
class Buffer:
    """One frame of one window. What has not happened is 0."""

    number: int
    # The refresh that the app asked to draw for; a game wants them all.
    asked: int = 0
    # The one that it says the frame is for. It is not shown sooner.
    target: int = 0
    after_rest: bool = False
    begun_ns: int = 0
    queued_ns: int = 0
    finished_ns: int = 0
    latched_ns: int = 0
    commit: "Commit | None" = None
    dropped: bool = False


@dataclass(eq=False)
class Layer:
    pid: int
    name: str
    # The app's own name for its queue, from Android 12
    queue_name: str
    free: int
    interval: int = 1
    # The next latch is for this refresh, or a later one.
    earliest: int = 0
    waiting: deque[Buffer] = field(default_factory=deque)
    history: list[Buffer] = field(default_factory=list)
    released: Signal = field(default_factory=Signal)


@dataclass(eq=False)
class Commit:
    """One of SurfaceFlinger's own frames"""

    target: int
    begun_ns: int
    buffers: list[tuple[Layer, Buffer]] = field(default_factory=list)
    ended_ns: int = 0
    shown: int = 0


class Vsync:
    """It ticks only on request, and `linger` times more."""

    def __init__(self, flinger: "Flinger", name: str, lead: float, linger: int) -> None:
        self._flinger, self._name, self._lead, self._linger = flinger, name, lead, linger
        self._callbacks: list[Callable[[int], None]] = []
        self._value = self._until = self.next = 0
        self._plan()

    def ns(self, refresh: int) -> int:
        return self._flinger.ns(refresh - self._lead)

    def request(self, callback: Callable[[int], None]) -> int:
        self._callbacks.append(callback)
        self._until = self.next + self._linger
        return self.next

    def _plan(self) -> None:
        clock = self._flinger.soc.clock
        self.next += 1
        clock.after(self.ns(self.next) - clock.now, self._tick)

    def _tick(self) -> None:
        if self.next <= self._until:
            self._flinger.timer.post(self._dispatch(self.next, self._callbacks))
            self._callbacks = []
        self._plan()

    def _dispatch(self, refresh: int, callbacks: list[Callable[[int], None]]) -> Steps:
        self._value ^= 1
        yield from self._flinger.timer.count(self._name, self._value)
        yield self._flinger.soc.rng.uniform(10, 60) * US
        for callback in callbacks:
            callback(refresh)


class Flinger:
    def __init__(self, soc: Soc, phone: Phone, trouble: Trouble) -> None:
        self.soc, self._phone, self._trouble = soc, phone, trouble
        self._origin_ns = soc.clock.now + 4 * phone.period_ns
        self._main = Looper(soc, Task(PID, PID, "surfaceflinger"), (3,), REAL_TIME)
        self._hal = Looper(soc, Task(PID, PID + 52, f"HwBinder:{PID}_1"), (2,), REAL_TIME)
        self.timer = Looper(soc, Task(PID, PID + 34, "TimerDispatch" if phone.android >= 11 else
                                      "DispSync"), (2,), REAL_TIME - 1)
        self.app_vsync = Vsync(self, "VSYNC-app", phone.app_work + phone.sf_work, 1)
        self.sf_vsync = Vsync(self, "VSYNC-sf", phone.sf_work, phone.android < 12)
        self.layers: list[Layer] = []
        self.commits: list[Commit] = []
        # Sent to the panel, and not yet on it
        self._pending: deque[Commit] = deque()
        self._scheduled = False
        self._refresh = self._resync = 0
        self._first_id = soc.rng.randint(10**4, 10**8)
        soc.clock.after(self.ns(1) - soc.clock.now, self._scan_out)

    def ns(self, refresh: float) -> int:
        """When the panel gets that far"""
        ns = self._origin_ns
        for first, hz in reversed(self._phone.rates):
            if refresh > first or not first:
                ns, refresh = ns + (refresh - first) * SECOND / hz, first
        return round(ns)

    def vsync_id(self, refresh: int, own: bool = False) -> int:
        return self._first_id + 4 * refresh + 13 * own

    def _scan_out(self) -> None:
        clock, rng = self.soc.clock, self.soc.rng
        self._refresh += 1
        if self._pending and self._pending[0].target <= self._refresh and all(
                buffer.finished_ns for _, buffer in self._pending[0].buffers):
            self._pending.popleft().shown = self._refresh
        text = f"drm_vblank_event: crtc=0, seq={self._first_id + self._refresh}"
        clock.after(rng.uniform(4, 40) * US, lambda: clock.trace("vsync", *INTERRUPT, text))
        if self._refresh in dict(self._phone.rates) or rng.random() < 0.005:
            self._resync = self._refresh + RESYNC_TICKS
        if self._refresh < self._resync:
            self._hal.post(run(30 * US, self._hal.count("HW_VSYNC_0", self._refresh % 2)))
        clock.after(self.ns(self._refresh + 1) - clock.now, self._scan_out)

    def _count(self, thread: Looper, layer: Layer) -> Steps:
        return thread.count("BufferTX - " * (self._phone.android >= 12) + layer.name,
                            len(layer.waiting))

    def receive(self, binder: Looper, layer: Layer, buffer: Buffer) -> Steps:
        layer.waiting.append(buffer)
        yield from self._count(binder, layer)
        self._schedule()

    def _schedule(self) -> None:
        if not self._scheduled:
            self._scheduled = True
            self.sf_vsync.request(lambda _: self._main.post(self._frame(), self.timer))

    def _frame(self) -> Steps:
        main, android = self._main, self._phone.android
        self._scheduled = False
        commit = Commit(self.sf_vsync.next - 1, self.soc.clock.now)
        number = f" {self.vsync_id(commit.target, own=True)}" * (android >= 12)
        first, second = ((f"commit{number}", f"composite{number}") if android >= 13 else
                         (f"onMessageInvalidate{number}", "onMessageRefresh") if android >= 11 else
                         ("handleMessageInvalidate", "handleMessageRefresh"))
        yield from main.mark("gfx", first, self._latch_all(commit))
        if commit.buffers:
            yield from main.mark("gfx", second, self._composite(commit))

    def _latch_all(self, commit: Commit) -> Steps:
        android = self._phone.android
        # While its last frame still needs this refresh, it makes no other.
        behind = self._refresh + len(self._pending) >= commit.target
        yield from self._main.count("FrameMissed" if android < 11 else
                                    "PrevFrameMissed" + " 0" * (android >= 15), int(behind))
        yield 100 * US * self.soc.rng.lognormvariate(0, 0.4)
        alone = sum(bool(layer.waiting) for layer in self.layers) == 1
        name = "updateLayerSnapshots" if android >= 15 else "latchBuffer"
        for layer in self.layers:
            if not behind and commit.target >= layer.earliest and self._is_ready(
                    layer, commit, alone and self._phone.unsignaled):
                yield from self._main.mark("gfx", name, self._latch(layer, commit))
        if any(layer.waiting for layer in self.layers):
            self._schedule()

    def _is_ready(self, layer: Layer, commit: Commit, unfinished: bool = False) -> bool:
        return bool(layer.waiting and layer.waiting[0].target <= commit.target
                    and (layer.waiting[0].finished_ns or unfinished))

    def _latch(self, layer: Layer, commit: Commit) -> Steps:
        while True:
            buffer = layer.waiting.popleft()
            buffer.commit, buffer.latched_ns = commit, self.soc.clock.now
            buffer.dropped = self._phone.drops and self._is_ready(layer, commit)
            yield from self._count(self._main, layer)
            if not buffer.dropped:
                break
            layer.free += 1
        commit.buffers.append((layer, buffer))
        layer.earliest = commit.target + layer.interval
        yield 20 * US

    def _composite(self, commit: Commit) -> Steps:
        main, rng = self._main, self.soc.rng
        numbers = [buffer.number for _, buffer in commit.buffers]
        yield from main.mark("gfx", "prepareFrame", rng.uniform(100, 250) * US,
                             self._trouble.in_compositor(main, numbers, asleep=False))
        yield from main.count("hasClientComposition", 0)
        yield from main.mark("gfx", "presentAndGetReleaseFences",
                             main.sleep(rng.uniform(400, 1100) * US),
                             self._trouble.in_compositor(main, numbers, asleep=True))
        commit.ended_ns = self.soc.clock.now
        self.commits.append(commit)
        self._pending.append(commit)
        yield from main.mark("gfx", "postComposition", 50 * US)
        for layer, _ in commit.buffers:
            layer.free += 1
            self.soc.cpus.fire(layer.released, main.place)
