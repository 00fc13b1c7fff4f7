# SPDX-License-Identifier: GPL-2.0
"""Simulated time, and the trace that is written as it passes."""

import heapq
import itertools
from dataclasses import dataclass
from typing import IO, Callable

US, MS, SECOND = 10**3, 10**6, 10**9


@dataclass(frozen=True)
class Task:
    pid: int
    tid: int
    comm: str


class Clock:
    """Calls each action at its time. Events of the recorded groups go to the file."""

    def __init__(self, now: int, file: IO[str], groups: frozenset[str], tgid: bool,
                 batches: bool = True) -> None:
        self.now = now
        self.recording = False
        self.events = 0
        self._file, self._tgid = file, tgid
        self._groups = groups | {"batches"} if batches else groups
        self._agenda: list[tuple[int, int, Callable[[], None]]] = []
        self._order = itertools.count()

    def after(self, ns: float, action: Callable[[], None]) -> None:
        heapq.heappush(self._agenda, (self.now + max(0, round(ns)), next(self._order), action))

    def run_until(self, ns: float) -> None:
        while self._agenda[0][0] < ns:
            self.now, _, action = heapq.heappop(self._agenda)
            action()
        self.now = round(ns)

    def records(self, group: str) -> bool:
        return self.recording and group in self._groups

    def trace(self, group: str, task: Task, cpu: int, text: str) -> None:
        if not self.records(group):
            return
        seconds, us = divmod((self.now + 500) // US, 10**6)
        tgid = f"({task.pid or '-------':>7}) " if self._tgid else ""
        self._file.write(f"{task.comm if task.tid else '<idle>':>16}-{task.tid:<7} {tgid}"
                         f"[{cpu:03}] ..... {seconds:5}.{us:06}: {text}\n")
        self.events += 1
