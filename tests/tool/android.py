# SPDX-License-Identifier: GPL-2.0
"""Small traces of a phone, written in milliseconds. Each function gives one kind of evidence."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, Iterable, Sequence

from . import events as ev, wire
from .events import Event, Task
from .report_input import ns
from .series_events import event, marker

RENDER = ev.APP
UI = replace(RENDER, tid=RENDER.pid, comm="example.game")
WAITER = replace(RENDER, tid=1020, comm="GPU completion")
FLINGER = Task(600, 600, "surfaceflinger", "/system/bin/surfaceflinger")
IDLE = Task(0, 0, "swapper")
REFRESH = 10
LATE = 2


@dataclass(frozen=True)
class Frame:
    """From the vsync `at`: the UI thread, RenderThread on `cpu`, the GPU, and then the latch"""

    at: float
    latch: float
    ui: float = 1
    render: float = 2
    gpu: float = 2
    layer: str = "Main"
    cpu: int = 5
    jank: int = wire.NO_JANK

    @property
    def queued(self) -> float:
        return self.at + self.ui + self.render


def steady(begin: int, end: int, step: int = REFRESH, wait: int = 0, **fields: Any) -> list[Frame]:
    return [Frame(at, at + (wait or step), **fields) for at in range(begin, end, step)]


def stalled(missed: int, **fields: Any) -> list[Frame]:
    """The frame that begins at 200 misses that many latches, from the one at 210 on."""
    latch = 210 + missed * REFRESH
    return [*steady(0, 200), Frame(200, latch, **fields), *steady(latch, latch + 200)]


def at(ms: float, what: Event, task: Task = ev.KERNEL) -> Event:
    return replace(what, ns=ns(ms), task=task)


def mark(task: Task, name: str, begin: float, end: float) -> list[Event]:
    return [at(begin, marker(f"B|{task.pid}|{name}"), task), at(end, marker(f"E|{task.pid}"), task)]


def count(name: str, ms: float, value: int) -> Event:
    return at(ms, marker(f"C|{FLINGER.pid}|{name}|{value}"), FLINGER)


def ticks(name: str, times: Iterable[float]) -> list[Event]:
    return [count(name, ms, n % 2) for n, ms in enumerate(times)]


def fence(name: str, ms: float, driver: str, timeline: str, seqno: int,
          task: Task = ev.KERNEL) -> Event:
    return at(ms, event(f"dma_fence_{name}", "driver={driver} timeline={timeline} "
                        "context={context} seqno={seqno}", driver=driver, timeline=timeline,
                        context=len(driver), seqno=seqno), task)


def swaps(frames: Sequence[Frame], call: str = "eglSwapBuffers", blast: bool = True) -> list[Event]:
    """From Android 12, one queueBuffer holds another."""
    return [one for f in frames for one in (
        *mark(RENDER, call, f.queued - 0.1, f.queued + 0.2),
        *mark(RENDER, "queueBuffer", f.queued - 0.01, f.queued + 0.1) * blast,
        *mark(RENDER, "queueBuffer", f.queued, f.queued + 0.09))]


def views(frames: Sequence[Frame]) -> list[Event]:
    """One doFrame serves all the windows that are drawn for a vsync."""
    last = {f.at: f for f in frames}.values()
    return [*(one for f in last
              for one in mark(UI, "Choreographer#doFrame", f.at + 0.1, f.at + f.ui + 0.05)),
            *(one for f in frames
              for one in mark(RENDER, "DrawFrame", f.at + f.ui, f.queued + 0.3)),
            *swaps(frames)]


def gpu_waits(frames: Sequence[Frame]) -> list[Event]:
    """One thread waits for each frame's fence in turn."""
    events, free = [], 0.0
    for n, f in enumerate(frames):
        begin, free = max(f.queued + 0.05, free + 0.02), f.queued + f.gpu
        events += mark(WAITER, f"waiting for GPU completion {n}", begin, free)
    return events


def gpu_fences(frames: Sequence[Frame]) -> list[Event]:
    names = "kgsl-timeline", "kgsl-3d0_7-example.game(1000)-"
    return [one for n, f in enumerate(frames, 1) for one in (
        fence("init", f.queued - 0.05, *names, n, RENDER),
        fence("signaled", f.queued + f.gpu, *names, n))]


def batches(frames: Sequence[Frame], ctx: int = 7, early: float = 0.05) -> list[Event]:
    """Each is queued that long before its frame, and runs once the one before has ended."""
    events, free = [], 0
    for n, f in enumerate(frames, 1):
        queued, end = ns(f.queued - early), ns(f.queued - early + f.gpu)
        start, free = max(queued, free), end
        events.append(ev.module_batch(end + 50_000, start, n, ctx=ctx, flags=0, queued_ns=queued,
                                      submit_ns=queued, end_ns=end, retired_ns=end + 50_000,
                                      active_ns=end - start))
    return events


def latches(frames: Sequence[Frame], prefix: str = "BufferTX - ") -> list[Event]:
    """Each layer's count of buffers. The trace begins at 0, whatever was queued before."""
    events = []
    for layer in dict.fromkeys(f.layer for f in frames):
        changes, depth = Counter[float](), 0
        for f in frames:
            changes[f.queued + 0.05] += f.layer == layer
            changes[f.latch + 0.4] -= f.layer == layer
        for ms, change in sorted(changes.items()):
            depth += change
            events += [count(prefix + layer, ms, depth)] * (change != 0 and ms >= 0)
    return events


def vsyncs(frames: Sequence[Frame]) -> list[Event]:
    """Both tick on demand."""
    return (ticks("VSYNC-app", sorted({f.at for f in frames}))
            + ticks("VSYNC-sf", sorted({f.latch for f in frames})))


def phone(frames: Sequence[Frame]) -> list[Event]:
    """What atrace's gfx and view record"""
    return views(frames) + gpu_waits(frames) + latches(frames) + vsyncs(frames)


def running(task: Task, cpu: int, begin: float, end: float, waker: Task = IDLE,
            waker_cpu: int = 7) -> list[Event]:
    return [ev.waking(ns(begin - 0.01), waker_cpu, waker, task, cpu),
            ev.switch(ns(begin), cpu, IDLE, 0, task), ev.switch(ns(end), cpu, task, 1, IDLE)]


def sched(frames: Sequence[Frame]) -> list[Event]:
    return [one for f in frames for one in (
        *running(UI, 4, f.at + 0.05, f.at + f.ui + 0.1),
        *running(RENDER, f.cpu, f.at + f.ui - 0.02, f.queued + 0.35, UI, 4))]


def cpu_mhz(ms: float, mhz: int, cpus: Iterable[int]) -> list[Event]:
    return [at(ms, event("cpu_frequency", "state={state} cpu_id={cpu_id}", state=1000 * mhz,
                         cpu_id=cpu)) for cpu in cpus]


def frame_timeline(frames: Sequence[Frame]) -> bytes:
    """The plan is one refresh for the app, and one for SurfaceFlinger."""
    packets = []
    for n, f in enumerate(frames, 1):
        cookie, shown, put = 4 * n, f.latch + REFRESH, wire.put
        plan = ns(f.at), ns(f.at + REFRESH)
        outcome = wire.ON_TIME if f.latch == f.at + REFRESH else LATE
        packets += [
            wire.app_frame(*plan, cookie, n, UI.pid, f.layer),
            wire._frame(4, ns(f.at + 0.1), ns(f.queued + f.gpu), cookie + 1, put(2, n),
                        put(3, 9000 + n), put(4, UI.pid), put(5, f.layer), put(6, outcome),
                        put(9, f.jank)),
            wire.display_frame(ns(f.latch), ns(shown), cookie + 2, 9000 + n, FLINGER.pid),
            wire.display_frame(ns(f.latch), ns(shown), cookie + 3, 9000 + n, FLINGER.pid, True)]
    return b"".join(packets)
