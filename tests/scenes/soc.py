# SPDX-License-Identifier: GPL-2.0
"""A phone's big and little cores, and threads on them that take messages and write markers."""

import random
from collections import deque

from .clock import MS, US, Clock, Task
from .cpu import NORMAL, Cpus, Signal, Steps, Thread, until

LITTLE, BIG = tuple(range(4)), tuple(range(4, 8))
# The governor moves among these while all is well.
USUAL_KHZ = {LITTLE: (1_804_800, 1_708_800, 1_612_800), BIG: (2_419_200, 2_342_400, 2_227_200)}
LOW_KHZ = 710_400
# What a little core does in a cycle, beside a big one
LITTLE_WORK = 0.4

Part = float | Steps


class Soc:
    def __init__(self, clock: Clock, rng: random.Random) -> None:
        self.clock, self.rng, self.cpus = clock, rng, Cpus(clock, rng)
        self._khz = {cluster: levels[0] for cluster, levels in USUAL_KHZ.items()}
        self._held_low = False
        self._govern()

    def speed(self, core: int) -> float:
        khz = self._khz[BIG] if core in BIG else self._khz[LITTLE] * LITTLE_WORK
        return khz / USUAL_KHZ[BIG][0]

    def _set(self, cluster: tuple[int, ...], khz: int) -> None:
        if khz != self._khz[cluster]:
            self._khz[cluster], tid = khz, 300 + cluster[0]
            for core in cluster:
                self.clock.trace("cpufreq", Task(tid, tid, f"sugov:{cluster[0]}"), cluster[0],
                                 f"cpu_frequency: state={khz} cpu_id={core}")

    def _govern(self) -> None:
        for cluster in (LITTLE,) if self._held_low else (LITTLE, BIG):
            self._set(cluster, self.rng.choice(USUAL_KHZ[cluster]))
        self.clock.after(self.rng.uniform(20, 60) * MS, self._govern)

    def hold_low(self, low: bool) -> None:
        if low != self._held_low:
            self._held_low = low
            self._set(BIG, LOW_KHZ if low else USUAL_KHZ[BIG][0])


class Looper:
    """A thread that runs what is posted to it, in turn. Times are those of the fastest core."""

    def __init__(self, soc: Soc, task: Task, cores: tuple[int, ...], prio: int = NORMAL) -> None:
        self._soc, self.thread, self.home = soc, Thread(task, cores, prio), cores
        self._jobs: deque[Steps] = deque()
        self._posted = Signal()
        soc.cpus.start(self.thread, self._loop())

    def _loop(self) -> Steps:
        while True:
            yield from until(self._posted, lambda: self._jobs)
            for step in self._jobs.popleft():
                yield step if isinstance(step, Signal) else step / self._soc.speed(self.thread.core)

    def migrate(self) -> Steps:
        """A thread changes cores only as it wakes, and a busy one may never sleep."""
        if self.thread.core not in self.thread.cores:
            yield from self.sleep(10 * US)

    def post(self, steps: Steps, sender: "Looper | None" = None) -> None:
        self._jobs.append(steps)
        self._soc.cpus.fire(self._posted, sender.place if sender else None)

    @property
    def place(self) -> tuple[Task, int]:
        return self.thread.task, self.thread.core

    def call(self, server: "Looper", steps: Steps, then: Part = 0) -> Steps:
        """Sleeps until the server has run the steps. It goes on to `then` by itself."""
        done = Signal()

        def serve() -> Steps:
            yield from steps
            self._soc.cpus.fire(done, server.place)
            yield from run(then)

        server.post(serve(), self)
        yield done

    def sleep(self, ns: float, state: str = "S", waker: tuple[Task, int] | None = None) -> Steps:
        yield self._soc.cpus.timer(ns, state, waker)

    def _write(self, group: str, kind: str, text: str = "") -> None:
        if self._soc.clock.records(group):
            self._soc.clock.trace(group, *self.place,
                                  f"tracing_mark_write: {kind}|{self.thread.task.pid}{text}")

    def mark(self, group: str, name: str, *parts: Part) -> Steps:
        self._write(group, "B", f"|{name}")
        yield from run(*parts or (2 * US,))
        self._write(group, "E")

    def count(self, name: str, value: int) -> Steps:
        self._write("gfx", "C", f"|{name}|{value}")
        yield 2 * US


def run(*parts: Part) -> Steps:
    for part in parts:
        if isinstance(part, (int, float)):
            yield part
        else:
            yield from part
