# SPDX-License-Identifier: GPL-2.0
"""Traces with very many contexts, each with its own thread, 40 frames and one hitch."""

from typing import IO, Iterator

from tool import events as ev
from tool.samples import IDLE, T0, batch

from .clock import MS

FRAMES, LATE_FRAME = 40, 20
# Whose the threads are, and what else is recorded
SHAPES = ("processes", "one_process", "no_queued")


def _frame(ns: int, ctx: int, number: int, task: ev.Task, shape: str) -> Iterator[ev.Event]:
    yield ev.switch(ns - 2 * MS, 2, IDLE, 0, task)
    yield ev.Event(ns - MS, "print", dict(buf=f"B|{task.pid}|eglSwapBuffers"), task, 2, "{buf}")
    yield from batch(ns, ctx, number + 1, task)[shape == "no_queued":]
    yield ev.Event(ns + MS, "print", dict(buf=f"E|{task.pid}"), task, 2, "{buf}")
    yield ev.switch(ns + 2 * MS, 2, task, 1, IDLE)


def write_crowd(file: IO[str], contexts: int, shape: str) -> None:
    ns = T0
    for ctx in range(1, contexts + 1):
        task = ev.Task(10_000 + ctx * (shape != "one_process"), 200_000 + ctx, f"render{ctx}")
        for number in range(FRAMES):
            ns += 10 * MS * (1 + (number == LATE_FRAME))
            file.writelines(ev.as_lines(_frame(ns, ctx, number, task, shape)))
