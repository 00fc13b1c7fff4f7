# SPDX-License-Identifier: GPL-2.0
"""Threads on cores, scheduled by strict priority.

A thread is a generator. It yields the nanoseconds that it computes for, or a Signal to sleep on.
"""

import random
from dataclasses import dataclass, field
from typing import Callable, Iterator

from .clock import US, Clock, Task

CORES = 8
NORMAL, REAL_TIME = 120, 97


@dataclass
class Signal:
    state: str = "S"
    sleepers: list["Thread"] = field(default_factory=list)


Steps = Iterator[float | Signal]


@dataclass(eq=False)
class Thread:
    task: Task
    cores: tuple[int, ...]
    prio: int = NORMAL
    steps: Steps = iter(())
    core: int = 0
    left_ns: float = 0
    since_ns: int = 0
    # Counts its turns on a core, so that the end of a turn that was cut short can be ignored.
    turn: int = 0


def until(signal: Signal, condition: Callable[[], object]) -> Steps:
    while not condition():
        yield signal


class Cpus:
    def __init__(self, clock: Clock, rng: random.Random) -> None:
        self._clock, self._rng = clock, rng
        self._running: list[Thread | None] = [None] * CORES
        self._runnable: list[list[Thread]] = [[] for _ in range(CORES)]

    def start(self, thread: Thread, steps: Steps, core: int | None = None) -> None:
        thread.steps, thread.core = steps, thread.cores[0] if core is None else core
        self._wake(thread, None)

    def fire(self, signal: Signal, waker: tuple[Task, int] | None = None) -> None:
        """With no waker it is an interrupt, which ftrace credits to whatever the core runs."""
        sleepers, signal.sleepers = signal.sleepers, []
        for thread in sleepers:
            self._wake(thread, waker)

    def timer(self, ns: float, state: str = "S", waker: tuple[Task, int] | None = None) -> Signal:
        signal = Signal(state)
        self._clock.after(ns, lambda: self.fire(signal, waker))
        return signal

    def _task(self, core: int, thread: Thread | None) -> Task:
        return thread.task if thread else Task(0, 0, f"swapper/{core}")

    def _wake(self, thread: Thread, waker: tuple[Task, int] | None) -> None:
        if (thread.core not in thread.cores
                or not self._running[thread.core] and self._rng.random() < 0.1):
            thread.core = self._rng.choice(thread.cores)
        core = thread.core
        self._clock.trace("sched", *(waker or (self._task(core, self._running[core]), core)),
                          f"sched_waking: comm={thread.task.comm} pid={thread.task.tid} "
                          f"prio={thread.prio} target_cpu={core:03}")

        def arrive() -> None:
            self._runnable[core].append(thread)
            running = self._running[core]
            if not running or thread.prio < running.prio:
                self._switch(core, "R+" if running else "R")

        self._clock.after(25 * US * self._rng.lognormvariate(0, 0.6), arrive)

    def _switch(self, core: int, state: str) -> None:
        old, queue = self._running[core], self._runnable[core]
        if old and state == "R+":
            old.left_ns -= self._clock.now - old.since_ns
            old.turn += 1
            queue.append(old)
        new = self._running[core] = min(queue, key=lambda thread: thread.prio, default=None)
        before, after = self._task(core, old), self._task(core, new)
        self._clock.trace(
            "sched", before, core,
            f"sched_switch: prev_comm={before.comm} prev_pid={before.tid} "
            f"prev_prio={old.prio if old else NORMAL} prev_state={state} ==> "
            f"next_comm={after.comm} next_pid={after.tid} next_prio={new.prio if new else NORMAL}")
        if new:
            queue.remove(new)
            self._compute(new, new.left_ns + 3 * US)

    def _compute(self, thread: Thread, ns: float) -> None:
        thread.left_ns, thread.since_ns, turn = ns, self._clock.now, thread.turn
        self._clock.after(ns, lambda: self._step(thread) if thread.turn == turn else None)

    def _step(self, thread: Thread) -> None:
        thread.left_ns = 0
        step = next(thread.steps, Signal())
        if isinstance(step, Signal):
            step.sleepers.append(thread)
            self._switch(thread.core, step.state)
        else:
            self._compute(thread, step)
