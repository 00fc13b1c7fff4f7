# SPDX-License-Identifier: GPL-2.0
"""Decodes the tool's Perfetto output with Google's protobuf, by the rules that Perfetto uses."""

import functools
import importlib
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .events import Value

BEGIN, END, INSTANT, COUNTER = 1, 2, 3, 4


@functools.cache
def _trace_class() -> Any:
    descriptor_pb2, message_factory = (importlib.import_module(f"google.protobuf.{name}")
                                       for name in ("descriptor_pb2", "message_factory"))
    schema = subprocess.check_output(["protoc", "--descriptor_set_out=/dev/stdout",
                                      "perfetto.proto"], cwd=Path(__file__).parent)
    files = descriptor_pb2.FileDescriptorSet.FromString(schema).file
    return message_factory.GetMessages(files)["Trace"]


@dataclass
class Slice:
    """An instant has no end."""

    track: str
    pid: int
    tid: int
    name: str
    category: str
    start: int
    end: int | None
    arguments: dict[str, Value]
    flow_out: list[int]
    flow_in: list[int]


@dataclass
class Timeline:
    slices: list[Slice] = field(default_factory=list)
    counters: dict[str, list[tuple[int, float]]] = field(default_factory=dict)
    sched: list[tuple[int, Any]] = field(default_factory=list)
    processes: dict[int, str] = field(default_factory=dict)
    threads: dict[int, tuple[int, str]] = field(default_factory=dict)
    tracks: dict[int, Any] = field(default_factory=dict)
    clocks: set[int] = field(default_factory=set)
    primary_clock: int = 0

    def of(self, category: str) -> list[Slice]:
        return [item for item in self.slices if item.category == category]


def _slice(timeline: Timeline, names: dict[int, str], ns: int, event: Any) -> Slice:
    track = timeline.tracks[event.track_uuid]
    parent = timeline.tracks[track.parent_uuid] if track.parent_uuid else track
    arguments = {argument.name or names[argument.name_iid]:
                 argument.string_value or argument.int_value for argument in event.arguments}
    return Slice(track.name, track.thread.pid or parent.process.pid, track.thread.tid, event.name,
                 event.categories[0], ns, None, arguments, list(event.flow_ids),
                 list(event.terminating_flow_ids))


def _play(timeline: Timeline, names: dict[int, str], events: list[tuple[int, Any]]) -> None:
    running: dict[int, Slice] = {}
    for ns, event in sorted(events, key=lambda pair: pair[0]):
        track = timeline.tracks[event.track_uuid]
        assert track.HasField("counter") == (event.type == COUNTER)
        if event.type == COUNTER:
            timeline.counters.setdefault(track.name, []).append((ns, event.double_counter_value))
        elif event.type == END:
            running.pop(event.track_uuid).end = ns
        else:
            timeline.slices.append(_slice(timeline, names, ns, event))
        if event.type == BEGIN:
            assert event.track_uuid not in running, "two slices overlap on one lane"
            running[event.track_uuid] = timeline.slices[-1]
    assert not running


def decode(data: bytes) -> Timeline:
    timeline, events = Timeline(), []
    names: dict[int, str] = {}
    for packet in _trace_class().FromString(data).packet:
        names |= {entry.iid: entry.name for entry in packet.interned_data.argument_names}
        timeline.primary_clock = timeline.primary_clock or packet.clock_snapshot.primary_clock
        timeline.processes |= {p.pid: p.cmdline[0] for p in packet.process_tree.processes
                               if p.cmdline}
        timeline.threads |= {t.tid: (t.tgid, t.name) for t in packet.process_tree.threads}
        timeline.sched += [(packet.ftrace_events.cpu, event) for event in packet.ftrace_events.event
                           if event.HasField("sched_switch") or event.HasField("sched_waking")]
        if packet.HasField("track_descriptor"):
            timeline.tracks[packet.track_descriptor.uuid] = packet.track_descriptor
        if packet.HasField("track_event"):
            assert packet.sequence and packet.track_event.track_uuid in timeline.tracks
            timeline.clocks.add(packet.clock)
            events.append((packet.timestamp, packet.track_event))
    _play(timeline, names, events)
    return timeline
