# SPDX-License-Identifier: GPL-2.0
"""Writes a version 6 trace.dat, as trace-cmd.dat.v6(5) describes it, with one event to a page."""

import struct
from typing import Sequence

from .events import Event, Value

PAGE = 4096
MISSED_EVENTS = 1 << 31
OPTION_TRACE_CLOCK = 4
WIDE = {"ticks", "start", "retire", "submitted_to_rb", "retired_on_gmu", "active", "prev_state",
        "ip", "size", "total_time", "busy_time", "ram_time", "ram_wait", "clone_flags"}
SIGNED = {"prio", "rb", "rb_id", "inflight", "dispatch_queue", "pid", "tid", "temp", "temp_prev"}

HEADER_PAGE = """\
\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;
\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;
\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;
\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;
"""
COMMON_FIELDS = """\
\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;
\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;
\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;
\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;
"""


def _sized(text: str) -> bytes:
    return struct.pack("<Q", len(text.encode())) + text.encode()


def _declare(name: str, value: Value) -> tuple[str, int]:
    """A field's declaration and size. A marker takes the rest of its record."""
    if not isinstance(value, str):
        if name in ("trace_type", "trace_begin"):
            return f"char {name}", 1
        if name in WIDE or name.endswith(("_ns", "_ticks")) or value >= 2**32:
            return f"u64 {name}", 8
        return f"{'int' if name in SIGNED else 'unsigned int'} {name}", 4
    if name == "buf":
        return "char buf[]", 0
    if name.endswith(("comm", "thread")):
        return f"char {name}[16]", 16
    return f"__data_loc char[] {name}", 4


def _format(number: int, event: Event) -> bytes:
    lines, offset = "", 8
    for name, value in event.fields.items():
        declared, size = _declare(name, value)
        lines += (f"\tfield:{declared};\toffset:{offset};\tsize:{size};"
                  f"\tsigned:{declared.startswith('int'):d};\n")
        offset += size
    return _sized(f"name: {event.name}\nID: {number}\nformat:\n{COMMON_FIELDS}\n{lines}\n"
                  'print fmt: "%s", function_of_the_kernel(REC)\n')


def _record(number: int, event: Event, sample: Event) -> bytes:
    layout = {name: _declare(name, value) for name, value in sample.fields.items()}
    fixed, rest = struct.pack("<HBBi", number, event.flags, 0, event.task.tid), b""
    end = len(fixed) + sum(size for _, size in layout.values())
    for name, (declared, size) in layout.items():
        value = event.fields[name]
        if not isinstance(value, str):
            fixed += (value % (1 << 8 * size)).to_bytes(size, "little")
        elif size == 16:
            fixed += struct.pack("16s", value.encode())
        else:
            text = value.encode() + b"\0"
            fixed += struct.pack("<HH", end + len(rest), len(text))[:size]
            rest += text
    return fixed + rest + bytes(-(end + len(rest)) % 4)


def _page(number: int, event: Event, sample: Event, after_loss: bool) -> bytes:
    record = _record(number, event, sample)
    data = struct.pack("<II", 0, len(record) + 4) + record
    commit = len(data) | MISSED_EVENTS * after_loss
    return (struct.pack("<QQ", event.ns, commit) + data).ljust(PAGE, b"\0")


def as_trace_dat(events: Sequence[Event], clock: str = "boot",
                 loss_before: Event | None = None) -> bytes:
    samples = {event.name: event for event in events}
    numbers = {name: 100 + index for index, name in enumerate(samples)}
    cpus = [b"".join(_page(numbers[event.name], event, samples[event.name], event is loss_before)
                     for event in sorted(events, key=lambda event: event.ns) if event.cpu == cpu)
            for cpu in range(1 + max(event.cpu for event in events))]
    tasks = {event.task.tid: event.task.comm for event in events}

    head = b"\x17\x08\x44tracing6\0\0\x08" + struct.pack("<I", PAGE)
    head += b"header_page\0" + _sized(HEADER_PAGE) + b"header_event\0" + _sized("#\n")
    head += struct.pack("<II", 0, len(samples))
    for name, event in samples.items():
        head += b"sched\0" if name.startswith("sched") else b"kgsl\0"
        head += struct.pack("<I", 1) + _format(numbers[name], event)
    head += struct.pack("<II", 0, 0) + _sized("".join(f"{t} {c}\n" for t, c in tasks.items() if t))
    head += struct.pack("<I", len(cpus))
    # trace-cmd 3.1 parses this option as a string, and if it is empty, whatever is in its heap.
    clocks = f"[{clock}] perf\n"
    head += b"options  \0" + struct.pack("<HI", OPTION_TRACE_CLOCK, len(clocks) + 1)
    head += clocks.encode() + b"\0" + struct.pack("<H", 0) + b"flyrecord\0"

    start = offset = (len(head) // PAGE + 2) * PAGE
    for data in cpus:
        head += struct.pack("<QQ", offset, len(data))
        offset += len(data)
    return (head + _sized(clocks)).ljust(start, b"\0") + b"".join(cpus)
