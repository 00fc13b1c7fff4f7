# SPDX-License-Identifier: GPL-2.0
"""Random histories of processes that are born, work and die, and so pass their ids on."""

import random
import struct
from dataclasses import replace

import pytest

from . import events as ev, wire
from .model import MS, US
from .run import convert, run
from .samples import IDLE, T0, batch
from .series_events import examples

# Few, so that they are reused, and unlike any other four bytes in a capture
IDS = [0x2a1b00 + 77 * n for n in range(7)]
LAUNCHER = ev.Task(0x2b2c01, 0x2b2c01, "launcher", "launcher")
THREAD, ZOMBIE, LIFE_NS = 0x10000, 0x20, 100 * MS


def born(ns, task, parent):
    return ev.Event(ns, "task_newtask", dict(
        pid=task.tid, comm=parent.comm, clone_flags=THREAD * (task.tid != task.pid),
        oom_score_adj=0), parent, text="pid={pid} comm={comm} clone_flags={clone_flags:x} "
                                       "oom_score_adj={oom_score_adj}")


def work(ns, task, ctx, dice):
    series = [replace(event, ns=ns + 2 * MS + n * US, task=task, cpu=2)
              for n, (event, _) in enumerate(examples(task).values())
              if not event.name.startswith(("sched", "task"))]
    return [ev.waking(ns, 1, IDLE, task, 2), ev.switch(ns + 10 * US, 2, IDLE, 0, task),
            *batch(ns + MS, ctx, 1, task), *dice.sample(series, len(series) * 3 // 4)]


def history(seed, births, deaths):
    """Each process's start, tasks and events, in turn. One of them is the game."""
    dice, lives = random.Random(seed), []
    game, unused = dice.randrange(6), dice.sample(IDS, 6)
    for number in range(6):
        ns, word = T0 + number * LIFE_NS, "Game" if number == game else f"Secret{number}"
        # With no birth or death, a process that gets an old pid cannot be told from a renamed one.
        pid = dice.choice(IDS) if births or deaths else unused.pop()
        tids = dice.sample([other for other in IDS if other != pid], 2)
        tasks = [ev.Task(pid, tid, f"{word}{n}", f"com.{word}")
                 for n, tid in enumerate([pid, *tids])]
        events = []
        for n, task in enumerate(tasks):
            start = ns + 10 * MS * (n + 1)
            events += [born(start - MS, task, tasks[0] if n else LAUNCHER)] * births
            events += work(start, task, 10 * number + n + 1, dice)
            events.append(ev.switch(start + 8 * MS, 2, task, 1, IDLE))
            end = ns + 90 * MS - n * MS
            events += [ev.switch(end, 2, IDLE, 0, task),
                       ev.switch(end + 9 * US, 2, task, ZOMBIE, IDLE)] * deaths
        lives.append((ns, tasks, events))
    return lives


def as_perfetto(lives):
    """The process tree is read a while after a process has started."""
    trees = (wire.packet(wire.put(8, ns + 60 * MS), wire.nest(2, wire.nest(
        1, wire.put(1, tasks[0].pid), wire.put(3, tasks[0].process)), *(
        wire.nest(2, wire.put(1, task.tid), wire.put(2, task.comm), wire.put(3, task.pid))
        for task in tasks))) for ns, tasks, _ in lives)
    return b"".join([wire.snapshot({wire.BOOT: T0}), *trees,
                     *wire.bundles([event for _, _, events in lives for event in events], "dense")])


def as_pipe(lives):
    return ev.as_text(event for _, _, events in lives for event in events)


def as_saved_buffer(lives):
    """The kernel looks up each line's name and TGID only when the buffer is read."""
    last = {task.tid: task for _, tasks, _ in lives for task in tasks}
    return ev.as_text(replace(event, task=last.get(event.task.tid, event.task))
                      for _, _, events in lives for event in events)


FORMS = [(as_perfetto, True, True), (as_perfetto, True, False), (as_perfetto, False, False),
         (as_pipe, True, False), (as_pipe, False, True), (as_pipe, False, False),
         (as_saved_buffer, True, True)]


@pytest.mark.parametrize("form, births, deaths", FORMS)
@pytest.mark.parametrize("seed", range(12))
def test_nothing_of_another_process_survives_or_is_credited(tool, form, births, deaths, seed):
    lives = history(seed, births, deaths)
    data = form(lives)
    owners = {str(10 * number + n + 1): task
              for number, (_, tasks, _) in enumerate(lives) for n, task in enumerate(tasks)}
    game = [task for task in owners.values() if task.process == "com.Game"]

    for row in convert(tool, data).rows:
        task = owners[row["ctx"]]
        assert row["pid"] in ("", str(task.pid)) and row["thread"] in ("", task.comm)
        assert row["process"] in ("", task.process, task.comm[:-1] + "0")

    result = run(tool, "redact", "-", "-o", "-", "-k",
                 "com.Game" if form is as_perfetto else "Game0", data=data)
    assert result.status == 0, result.messages
    assert b"Secret" not in result.output and b"launcher" not in result.output
    for number in {*IDS, LAUNCHER.pid} - {task.tid for task in game}:
        assert struct.pack("<i", number) not in result.output
    kept = {row["ctx"] for row in convert(tool, result.output).rows if "Game" in row["thread"]}
    wanted = {ctx for ctx, task in owners.items() if task in game}
    # Only births or deaths show for sure when an id changed hands. In doubt, it is not kept.
    assert kept == wanted if births or deaths else kept and kept <= wanted


def test_known_case(tool, shared_data):
    trace = (shared_data.parent / "cases/inputs/thread-id-reused.pftrace").read_bytes()
    assert [row["pid"] for row in convert(tool, trace).rows if row["ctx"] == "9"] == ["4000"]
    output = run(tool, "redact", "-", "-o", "-", "-k", "com.example.game", data=trace).output
    assert b"RenderThread" in output and b"SecretWorker" not in output
