# SPDX-License-Identifier: GPL-2.0
"""Writes what a phone recorded as Perfetto does, with FrameTimeline."""

import io
import itertools
import re
from typing import Iterator

from tool import events as ev, wire

from . import flinger as sf
from .clock import MS, Clock, Task
from .flinger import Commit, Flinger, Layer
from .phone import Phone
from .phone_apps import PACKAGE, SYSTEM_UI_PID
from .trouble import APP_PID

PROCESSES = {APP_PID: PACKAGE, sf.PID: "/system/bin/surfaceflinger", 1500: "system_server",
             SYSTEM_UI_PID: "com.android.systemui"}
TASK_STATES = {name: bits for bits, name in ev.TASK_STATES.items()}
POWER_STATES = {name: bits for bits, name in ev.POWER_STATES.items()}
# A name may have a space in it.
FIELD = re.compile(r"(\w+)=(\S+(?: [a-z]+(?= ))?)")
ON_TIME, LATE, DROPPED = 1, 2, 4
NO_JANK, SCHEDULING, DISPLAY_HAL, FLINGER_CPU, APP_DEADLINE, STUFFING = 1, 2, 8, 16, 64, 128


class Recorder(Clock):
    """Only the phone's groups are recorded, KGSL's like any other. Perfetto's are kept as data."""

    def __init__(self, now: int, phone: Phone) -> None:
        self.text = io.StringIO()
        super().__init__(now, self.text, phone.recorded, phone.tgid)
        self._groups, self._perfetto = phone.recorded, phone.perfetto
        self.kept: list[tuple[int, Task, int, str]] = []

    def trace(self, group: str, task: Task, cpu: int, text: str) -> None:
        if not self._perfetto:
            super().trace(group, task, cpu, text)
        elif self.records(group):
            self.kept.append((self.now, task, cpu, text))
            self.events += 1


def _event(ns: int, text: str) -> ev.Event | None:
    """The record that the kernel printed this from"""
    name, body = text.split(": ", 1)
    if name == "tracing_mark_write":
        return ev.Event(ns, "print", dict(buf=body + "\n"))
    words = dict(FIELD.findall(body.replace(",", "").replace("Khz", "")))
    n = {key: int(word) for key, word in words.items() if word.isdigit()}
    fields: dict[str, ev.Value] = {key: n.get(key, word) for key, word in words.items()}
    match name.removeprefix("adreno_cmdbatch_"):
        case "sched_switch":
            fields["prev_state"] = TASK_STATES[words["prev_state"]]
        case "kgsl_pwr_set_state" | "kgsl_pwr_request_state":
            fields = dict(device_name=words["d_name"], state=POWER_STATES[words["state"]])
        case "queued":
            return ev.queued(ns, n["ctx"], n["ts"])
        case "sync":
            return ev.sync(ns, n["ctx"], n["ts"], n["ticks"])
        case "submitted":
            seconds, us = map(int, words["time"].split("."))
            event = ev.submitted(ns, n["ctx"], n["ts"], n["ticks"])
            event.fields.update(secs=seconds, usecs=us)
            return event
        case "retired":
            return ev.retired(ns, n["ctx"], n["ts"], n["start"], n["retire"], **{
                key: n.get(key, 0) for key in ("submitted_to_rb", "retired_on_gmu", "active")})
        case "ready":
            return None
        case "gpu_frequency":
            return ev.Event(ns, "gpu_frequency", dict(gpu_freq=n["gpu_freq"], gpu_id=0))
    return ev.Event(ns, name, fields)


# Which of FrameTimelineEvent's messages, its start and end, and its fields from the second on
Span = tuple[int, int, int, list[ev.Value]]


def _display_jank(flinger: Flinger, commit: Commit) -> int:
    if commit.shown == commit.target:
        return 0
    return FLINGER_CPU if commit.ended_ns > flinger.ns(commit.target) else DISPLAY_HAL


def _display_frames(flinger: Flinger) -> Iterator[Span]:
    for commit in flinger.commits:
        if commit.shown:
            jank = _display_jank(flinger, commit)
            names: list[ev.Value] = [flinger.vsync_id(commit.target, own=True), sf.PID]
            yield 1, flinger.sf_vsync.ns(commit.target), flinger.ns(commit.target), names
            yield 2, commit.begun_ns, flinger.ns(commit.shown), [
                *names, LATE if jank else ON_TIME, int(jank != FLINGER_CPU), 0, jank or NO_JANK, 1]


def _surface_frames(flinger: Flinger, layer: Layer) -> Iterator[Span]:
    for before, buffer in itertools.pairwise(layer.history):
        commit = buffer.commit
        if not buffer.asked or not commit or not commit.shown:
            continue
        due_ns, end_ns = flinger.sf_vsync.ns(buffer.target), max(buffer.queued_ns,
                                                                 buffer.finished_ns)
        # A frame whose latch went to the one before has until the next.
        stuffed = before.latched_ns >= due_ns
        in_time = end_ns <= (flinger.sf_vsync.ns(before.commit.target + 1)
                             if stuffed and before.commit else due_ns)
        present = DROPPED if buffer.dropped else ON_TIME if commit.shown == buffer.target else LATE
        jank = NO_JANK if present != LATE else (
            STUFFING * stuffed | APP_DEADLINE * (not in_time) | _display_jank(flinger, commit)
            or SCHEDULING)
        names: list[ev.Value] = [flinger.vsync_id(buffer.target),
                                 flinger.vsync_id(commit.target, own=True), layer.pid,
                                 f"TX - {layer.name}"]
        yield 3, flinger.app_vsync.ns(buffer.target), due_ns, names
        yield 4, buffer.begun_ns, end_ns, [*names, present, int(in_time), 0, jank, 1, 1]


def _timeline(flinger: Flinger, start_ns: int) -> Iterator[bytes]:
    spans = list(itertools.chain(_display_frames(flinger), *(
        _surface_frames(flinger, layer) for layer in flinger.layers)))
    # Each plan is followed by what came of it, and the trace has both or neither.
    for cookie, (kind, begin_ns, end_ns, values) in enumerate(spans):
        if spans[cookie & ~1][1] < start_ns + MS:
            continue
        start = wire.nest(kind, *itertools.starmap(wire.put, enumerate([cookie + 1, *values], 1)))
        for ns, event in (begin_ns, start), (end_ns, wire.nest(5, wire.put(1, cookie + 1))):
            yield wire.packet(wire.put(8, ns), wire.put(58, wire.BOOT), wire.nest(76, event),
                              sequence=wire.FRAMES_SEQUENCE)


def encode(phone: Phone, recorder: Recorder, flinger: Flinger, start_ns: int) -> bytes:
    if not phone.perfetto:
        return f"# tracer: nop\n#\n{recorder.text.getvalue()}".encode()
    events, tasks = [], {task: ev.Task(task.pid, task.tid, task.comm, PROCESSES.get(task.pid, ""))
                         for task in dict.fromkeys(task for _, task, _, _ in recorder.kept)}
    for ns, task, cpu, text in recorder.kept:
        if event := _event(ns, text):
            event.task, event.cpu = tasks[task], cpu
            events.append(event)
    return b"".join([wire.snapshot({wire.BOOT: start_ns, wire.MONO_RAW: start_ns}),
                     wire.started(start_ns), *wire.bundles(events),
                     *(_timeline(flinger, start_ns) if "timeline" in phone.recorded else ()),
                     wire.process_tree(event for event in events if event.task.tid),
                     wire.ended(recorder.now)])
