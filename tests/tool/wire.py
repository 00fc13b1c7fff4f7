# SPDX-License-Identifier: GPL-2.0
"""Writes Perfetto traces as its daemons do."""

from typing import Iterable, Iterator, Sequence

from .events import Event, Value

MONO_RAW, BOOT = 5, 6
FTRACE_SEQUENCE = 2
BUNDLE_NS = 100_000_000
ENCODINGS = ("typed", "legacy", "dense")

# These number their fields in the order of the record, but for the ones given here.
TYPED = {"sched_switch": 4, "sched_waking": 20, "task_newtask": 235, "task_rename": 236,
         "gpu_frequency": 509, "adreno_cmdbatch_queued": 534,
         "adreno_cmdbatch_submitted": 535, "adreno_cmdbatch_sync": 536,
         "adreno_cmdbatch_retired": 537}
OUT_OF_ORDER = {"target_cpu": 5}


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


def bundle(events: Sequence[Event], encoding: str = "typed", extra: bytes = b"") -> bytes:
    """With "typed", events that Perfetto has no message for are dense."""
    numbers: dict[str, int] = {}
    parts, descriptors = [put(1, events[0].cpu)], []
    for event in events:
        typed = event.name in TYPED and (encoding == "typed" or event.name.startswith("sched"))
        if typed:
            body = nest(TYPED[event.name], *(
                put(OUT_OF_ORDER.get(name, index), value)
                for index, (name, value) in enumerate(event.fields.items(), 1)))
        elif encoding == "legacy":
            body = _legacy(event)
        else:
            if event.name not in numbers:
                numbers[event.name] = 65536 + len(numbers)
                descriptors.append(_descriptor(numbers[event.name], event))
            body = nest(numbers[event.name], *(
                put(index, value) for index, value in enumerate(event.fields.values(), 1)))
        parts.append(nest(2, put(1, event.ns), put(2, event.task.tid), body))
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
