# SPDX-License-Identifier: GPL-2.0
"""Decodes the tool's Perfetto output with Google's protobuf, by the rules that Perfetto uses."""

import functools
import importlib
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .events import Value

BEGIN, END, INSTANT, COUNTER = 1, 2, 3, 4
OUR_SEQUENCE = int.from_bytes(b"tsyn", "big")
UNITS = {0: "", 7: "B", 13: "Hz", 19: "ns", 22: "s", 37: "%"}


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
    submitted: list[int]


@dataclass
class Stage:
    """A render stage: a row of gpu_slice"""

    id: int
    queue: str
    name: str
    pid: int
    start: int
    end: int
    extra: dict[str, str]


@dataclass
class GpuCounter:
    unit: str
    samples: list[tuple[int, float]] = field(default_factory=list)

    def spans(self) -> list[tuple[int, int, float]]:
        """As Perfetto draws it: a value reaches back to the sample before."""
        ordered = sorted(self.samples, key=lambda sample: sample[0])
        return [(start, end, value) for (start, _), (end, value) in zip(ordered, ordered[1:])]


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
    stages: list[Stage] = field(default_factory=list)
    gpu_counters: dict[str, GpuCounter] = field(default_factory=dict)
    packets: list[Any] = field(default_factory=list)

    def of(self, category: str) -> list[Slice]:
        return [item for item in self.slices if item.category == category]

    def joined(self, one: Slice, category: str) -> list[Slice]:
        """The other ends of its flows. Perfetto drops a flow that is ended before it has begun."""
        def leads(early: Slice, late: Slice) -> bool:
            return early.start <= late.start and not set(early.flow_out).isdisjoint(
                late.flow_out + late.flow_in)

        return [other for other in self.of(category) if leads(one, other) or leads(other, one)]

    def extensions(self) -> list[Any]:
        """The .proto files by which it declares its extensions"""
        schemas = importlib.import_module("google.protobuf.descriptor_pb2").FileDescriptorSet
        return [file for packet in self.packets
                for file in schemas.FromString(packet.extension_descriptor.extension_set).file]

    def ftrace(self, kind: str) -> list[Any]:
        return [event for packet in self.packets for event in packet.ftrace_events.event
                if event.HasField(kind)]


def _slice(timeline: Timeline, names: dict[int, str], ns: int, event: Any) -> Slice:
    track = timeline.tracks[event.track_uuid]
    parent = timeline.tracks[track.parent_uuid] if track.parent_uuid else track
    arguments = {argument.name or names[argument.name_iid]:
                 argument.string_value or argument.int_value
                 for argument in event.debug_annotations}
    return Slice(track.name, track.thread.pid or parent.process.pid, track.thread.tid, event.name,
                 event.categories[0], ns, None, arguments, list(event.flow_ids),
                 list(event.terminating_flow_ids),
                 list(event.gpu_correlation.render_stage_submission_event_ids))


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


def _read_gpu_group(timeline: Timeline) -> None:
    """A name, context or counter that was not described first raises KeyError."""
    names: dict[int, str] = {}
    pids: dict[int, int] = {}
    counters: dict[int, GpuCounter] = {}
    for packet in timeline.packets:
        names |= {entry.iid: entry.name for entry in packet.interned_data.gpu_specifications}
        pids |= {entry.iid: entry.pid for entry in packet.interned_data.graphics_contexts}
        stage, ns = packet.gpu_render_stage_event, packet.timestamp
        if stage.HasField("hw_queue_iid") and packet.trusted_packet_sequence_id >= OUR_SEQUENCE:
            timeline.stages.append(Stage(
                stage.event_id, names[stage.hw_queue_iid], names[stage.stage_iid],
                pids[stage.context], ns, ns + stage.duration,
                {extra.name: extra.value for extra in stage.extra_data}))
        for spec in packet.gpu_counter_event.counter_descriptor.specs:
            assert spec.counter_id not in counters and spec.name not in timeline.gpu_counters
            counters[spec.counter_id] = timeline.gpu_counters[spec.name] = GpuCounter(
                "/".join(UNITS[unit] for unit in [*spec.numerator_units, *spec.denominator_units]))
        for sample in packet.gpu_counter_event.counters:
            counters[sample.counter_id].samples.append((ns, sample.double_value))
    assert len({stage.id for stage in timeline.stages}) == len(timeline.stages)


def _check_names(timeline: Timeline) -> None:
    """No two of our tracks in one process, or outside all, may be shown under one name.

    Perfetto merges tracks of slices that have one name and one parent, but never counters.
    """
    ours = [packet.track_descriptor for packet in timeline.packets
            if packet.trusted_packet_sequence_id >= OUR_SEQUENCE and packet.track_descriptor.name]
    shown = {(timeline.tracks.get(track.parent_uuid, track).process.pid, track.name,
              track.uuid if track.HasField("counter") else track.parent_uuid) for track in ours}
    group = [*timeline.gpu_counters, *{stage.queue for stage in timeline.stages}]
    counts = Counter([(pid, name) for pid, name, _ in shown] + [(0, name) for name in group])
    twice = [name for name, count in counts.items() if count > 1]
    assert not twice, f"two tracks have one name: {twice}"


def decode(data: bytes) -> Timeline:
    timeline, events = Timeline(packets=list(_trace_class().FromString(data).packet)), []
    names: dict[int, str] = {}
    for packet in timeline.packets:
        names |= {entry.iid: entry.name for entry in packet.interned_data.debug_annotation_names}
        timeline.primary_clock = timeline.primary_clock or packet.clock_snapshot.primary_trace_clock
        timeline.processes |= {p.pid: p.cmdline[0] for p in packet.process_tree.processes
                               if p.cmdline}
        timeline.threads |= {t.tid: (t.tgid, t.name) for t in packet.process_tree.threads}
        timeline.sched += [(packet.ftrace_events.cpu, event) for event in packet.ftrace_events.event
                           if event.HasField("sched_switch") or event.HasField("sched_waking")]
        if packet.HasField("track_descriptor"):
            timeline.tracks[packet.track_descriptor.uuid] = packet.track_descriptor
        if packet.HasField("track_event"):
            assert packet.trusted_packet_sequence_id
            assert packet.track_event.track_uuid in timeline.tracks
            timeline.clocks.add(packet.timestamp_clock_id)
            events.append((packet.timestamp, packet.track_event))
    _play(timeline, names, events)
    _read_gpu_group(timeline)
    _check_names(timeline)
    return timeline
