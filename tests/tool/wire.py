# SPDX-License-Identifier: GPL-2.0
"""Writes Perfetto traces as its daemons do."""

import struct
from typing import Iterable, Iterator, Sequence

from .events import Event, Value

MONO_RAW, BOOT = 5, 6
FTRACE_SEQUENCE, FRAMES_SEQUENCE = 2, 5
BUNDLE_NS = 100_000_000
ENCODINGS = ("typed", "legacy", "dense")

# Perfetto's own messages, as in its protos: the field in FtraceEvent, then that of each member.
# Where there is no list, the members are numbered in the order of the kernel's record.
TYPED: dict[str, tuple[int, str]] = {
    "print": (3, "ip buf"), "sched_switch": (4, ""),
    "cpu_frequency": (11, "state cpu_id"), "cpu_idle": (13, "state cpu_id"),
    "sched_wakeup": (17, "comm pid prio success target_cpu"),
    "sched_blocked_reason": (18, "pid caller io_wait"),
    "sched_waking": (20, "comm pid prio success target_cpu"),
    "suspend_resume": (113, "action val start"), "task_newtask": (235, ""),
    "task_rename": (236, ""), "gpu_mem_total": (340, "gpu_id pid size"),
    "thermal_temperature": (341, "id temp temp_prev thermal_zone"),
    "drm_vblank_event": (409, "crtc high_prec seq time"),
    "dma_fence_init": (414, "context driver seqno timeline"), "gpu_work_period": (488, ""),
    "dma_fence_signaled": (416, "context driver seqno timeline"),
    "gpu_frequency": (509, ""), "adreno_cmdbatch_queued": (534, ""),
    "adreno_cmdbatch_submitted": (535, ""), "adreno_cmdbatch_sync": (536, ""),
    "adreno_cmdbatch_retired": (537, "")}
# Daemons of any age know these.
ALWAYS_TYPED = ("sched", "print", "suspend")
ON_TIME, NO_JANK = 1, 1


def varint(value: int) -> bytes:
    value &= 2**64 - 1
    out = bytearray()
    while value > 0x7f:
        out.append(value & 0x7f | 0x80)
        value >>= 7
    out.append(value)
    return bytes(out)


def put(number: int, value: Value | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def double(number: int, value: float) -> bytes:
    return varint(number << 3 | 1) + struct.pack("<d", value)


def nest(number: int, *fields: bytes) -> bytes:
    """An inner message, with the length padded to four bytes as Perfetto pads it."""
    size = sum(map(len, fields))
    length = bytes(size >> shift & 0x7f | 0x80 for shift in (0, 7, 14)) + bytes([size >> 21])
    return varint(number << 3 | 2) + length + b"".join(fields)


def packet(*fields: bytes, sequence: int = 1) -> bytes:
    return put(1, b"".join(fields) + put(10, sequence))


def snapshot(readings: dict[int, int], primary: int = BOOT) -> bytes:
    clocks = (nest(1, put(1, clock), put(2, ns)) for clock, ns in readings.items())
    return packet(nest(6, *clocks, put(2, primary)))


def process_tree(events: Iterable[Event]) -> bytes:
    tasks = dict.fromkeys(event.task for event in events)
    return packet(nest(2, *(
        nest(1, put(1, task.pid), put(3, task.process or task.comm), put(3, "--argument"))
        + nest(2, put(1, task.tid), put(2, task.comm), put(3, task.pid)) for task in tasks)))


def _legacy(event: Event) -> bytes:
    return nest(327, put(1, event.name), *(
        nest(2, put(1, name), put(3 if isinstance(value, str) else 4 if value < 0 else 5, value))
        for name, value in event.fields.items()))


def _descriptor(number: int, event: Event) -> bytes:
    fields = (nest(2, put(1, name), put(3, index), put(5, 9 if isinstance(value, str) else 4))
              for index, (name, value) in enumerate(event.fields.items(), 1))
    return nest(11, put(1, number), put(3, "group"), nest(2, put(1, event.name), *fields))


def _typed(event: Event) -> bytes:
    number, members = TYPED[event.name]
    order = members.split() or list(event.fields)
    return nest(number, *(put(order.index(name) + 1, value)
                          for name, value in event.fields.items() if name in order))


def bundle(events: Sequence[Event], encoding: str = "typed", extra: bytes = b"") -> bytes:
    """With "typed", events that Perfetto has no message for are dense."""
    numbers: dict[str, int] = {}
    parts, descriptors = [put(1, events[0].cpu)], []
    for event in events:
        if event.name in TYPED and (encoding == "typed" or event.name.startswith(ALWAYS_TYPED)):
            body = _typed(event)
        elif encoding == "legacy":
            body = _legacy(event)
        else:
            if event.name not in numbers:
                numbers[event.name] = 65536 + len(numbers)
                descriptors.append(_descriptor(numbers[event.name], event))
            body = nest(numbers[event.name], *(
                put(index, value) for index, value in enumerate(event.fields.values(), 1)))
        parts.append(nest(2, put(1, event.ns), put(2, event.task.tid),
                          put(5, event.flags) if event.flags else b"", body))
    return packet(nest(1, *parts, *descriptors, extra), sequence=FTRACE_SEQUENCE)


def bundles(events: Iterable[Event], encoding: str = "typed",
            extra: bytes = b"") -> Iterator[bytes]:
    """Each CPU is drained in turn, the highest first, so the file is not in order of time."""
    groups: dict[tuple[int, int], list[Event]] = {}
    for event in sorted(events, key=lambda event: event.ns):
        groups.setdefault((event.ns // BUNDLE_NS, -event.cpu), []).append(event)
    return (bundle(groups[key], encoding, extra) for key in sorted(groups))


def as_perfetto(events: Sequence[Event], encoding: str = "typed") -> bytes:
    first_ns = min(event.ns for event in events)
    return (snapshot({BOOT: first_ns, MONO_RAW: first_ns}) + b"".join(bundles(events, encoding))
            + process_tree(events))


def service_event(number: int, ns: int) -> bytes:
    return packet(put(8, ns), nest(69, put(number, 1)))


def started(ns: int) -> bytes:
    """What the tracing service writes before any data"""
    return service_event(2, ns)


def ended(ns: int) -> bytes:
    """The service was stopped, and has read its buffers out."""
    return service_event(5, ns) + service_event(4, ns)


def _frame(kind: int, start_ns: int, end_ns: int, cookie: int, *fields: bytes) -> bytes:
    return b"".join(
        packet(put(8, ns), put(58, BOOT), nest(76, event), sequence=FRAMES_SEQUENCE)
        for ns, event in [(start_ns, nest(kind, put(1, cookie), *fields)),
                          (end_ns, nest(5, put(1, cookie)))])


def app_frame(start_ns: int, end_ns: int, cookie: int, token: int, pid: int, layer: str,
              actual: bool = False, display_token: int = 0) -> bytes:
    """FrameTimeline's plan for an app's frame, or what happened. Each needs its own cookie."""
    return _frame(4 if actual else 3, start_ns, end_ns, cookie, put(2, token),
                  put(3, display_token), put(4, pid), put(5, layer),
                  put(6, ON_TIME) + put(9, NO_JANK) if actual else b"")


def display_frame(start_ns: int, end_ns: int, cookie: int, token: int, pid: int,
                  actual: bool = False) -> bytes:
    """The same for SurfaceFlinger's own frame, which ends on the screen"""
    return _frame(2 if actual else 1, start_ns, end_ns, cookie, put(2, token), put(3, pid),
                  put(4, ON_TIME) + put(7, NO_JANK) if actual else b"")
