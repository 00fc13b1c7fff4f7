# SPDX-License-Identifier: GPL-2.0
"""Reads the module's outputs and the simulator's truth, with no help from the product."""

import collections
import csv
import re
import struct
from pathlib import Path
from types import SimpleNamespace as Row
from typing import Iterable, Mapping, Sequence

QUALITIES = ("unlocked disjoint clamped replayed faulted never_retired no_gpu_time implausible "
             "no_submit skipped detached unreliable events_lost cut_short retire_lost "
             "few_samples far_sample samples_disagree late_retire rate_unknown "
             "ticks_doubted near_suspend").split()
RECORD = struct.Struct("<HHIQQ152s")
BODIES = {
    1: ("batch", "<11QqIIiiIiiIII16s",
        "queued_ns ready_ns submit_ns ring_ns start_ns end_ns gmu_retire_ns retired_ns active_ns "
        "start_ticks end_ticks boot_offset_ns ctx timestamp prio rb flags pid tid epoch error_ns "
        "quality thread"),
    2: ("clock", "<3Q2q7Ii8I",
        "sample_ns anchor_ticks anchor_ns step_ns boot_offset_ns mult shift width epoch error_ns "
        "error_ppb nominal_hz rate_ppb period_ms spread_ns state reason cause source bracket_ns "
        "floor"),
    3: ("lost", "<4QIi", "from_ns to_ns events batches where cpu"),
    4: ("fault", "<3QqIIii16s",
        "fault_ns began_ns resumed_ns boot_offset_ns ctx timestamp pid tid thread"),
}
TRACE_LINE = re.compile(r"\s*(.*?)-(\d+)\s+(?:\(.*?\)\s+)?\[\d+\]\s+(?:\S+\s+)?"
                        r"(\d+)\.(\d+):\s+(\w+):\s*(.*)")


def _batch(fields: Mapping[str, int | bytes]) -> Mapping[str, object]:
    quality, thread = fields["quality"], fields["thread"]
    assert isinstance(quality, int) and isinstance(thread, bytes)
    return {**fields, "thread": thread.split(b"\0")[0].decode(errors="replace"),
            "quality": {name for bit, name in enumerate(QUALITIES) if quality >> bit & 1}}


def ring(path: Path) -> list[Row]:
    """Every record, with its kind and its header's seq and count of batches."""
    rows = []
    for number, _, _, seq, before, body in RECORD.iter_unpack(path.read_bytes()):
        kind, layout, names = BODIES[number]
        fields = dict(zip(names.split(), struct.unpack_from(layout, body)))
        assert not any(body[struct.calcsize(layout):]), "padding is not zero"
        rows.append(Row(kind=kind, seq=seq, before=before,
                        **(_batch(fields) if kind == "batch" else fields)))
    return rows


def of_kind(rows: Iterable[Row], kind: str) -> list[Row]:
    return [row for row in rows if row.kind == kind]


def _value(text: str) -> int | str:
    return int(text, 0) if re.fullmatch(r"-?[1-9]\d*|0|0x[0-9a-f]+", text) else text


def ftrace(path: Path) -> list[Row]:
    """The events of a text trace; a value is a number where it looks like one."""
    rows = []
    for line in path.read_text(encoding="utf-8-sig", errors="replace").splitlines():
        match = TRACE_LINE.match(line)
        if not match or line.startswith("#"):
            continue
        task, _, seconds, fraction, name, text = match.groups()
        fields: dict[str, object] = {
            key: _value(value) for key, value in re.findall(r"([\w/]+)=([^\s,]*)", text)}
        if "quality" in fields:
            fields["quality"] = set(str(fields["quality"]).split("|")) - {"ok"}
        rows.append(Row(**{**fields, "kind": name, "task": task, "text": text,
                           "ns": int(seconds) * 10**9 + int(fraction.ljust(9, "0"))}))
    return rows


def perf(path: Path, formats: str) -> list[Row]:
    """Raw perf samples, decoded by the events' concatenated format files."""
    events = {}
    for block in formats.split("name: ")[1:]:
        fields = re.findall(r"field:.*?(\w+)(\[\w*\])?;\s*offset:(\d+);\s*size:(\d+);\s*"
                            r"signed:(\d)", block)
        events[int(block.split()[2])] = (block.split()[0], fields)
    data, rows = memoryview(path.read_bytes()), []
    while data:
        size = int.from_bytes(data[:4], "little")
        raw, data = bytes(data[4:4 + size]), data[4 + size:]
        kind, fields = events[int.from_bytes(raw[:2], "little")]
        values: dict[str, int | bytes] = {}
        for name, array, offset, width, signed in fields:
            cell = raw[int(offset):int(offset) + int(width)]
            values[name] = cell if array else int.from_bytes(cell, "little", signed=signed == "1")
        decoded: Mapping[str, object] = _batch(values) if "quality" in values else values
        rows.append(Row(kind=kind, **decoded))
    return rows


def table(path: Path) -> list[Row]:
    """A CSV file, such as the truth; an empty cell is 0."""
    with path.open(newline="") as file:
        return [Row(**{key: _value(value or "0") for key, value in row.items()})
                for row in csv.DictReader(file)]


def _in_lifetimes(rows: Iterable[Row]) -> dict[tuple[int, int, int], Row]:
    """Context ids are reused, so number each occurrence of an id and timestamp."""
    seen: collections.Counter[tuple[int, int]] = collections.Counter()
    keyed = {}
    for row in sorted(rows, key=lambda row: int(row.submit_ns or row.queued_ns or row.retired_ns)):
        seen[row.ctx, row.timestamp] += 1
        keyed[row.ctx, row.timestamp, seen[row.ctx, row.timestamp]] = row
    return keyed


def paired(batches: Iterable[Row], truth: Iterable[Row]) -> list[tuple[Row, Row]]:
    """Each batch with its truth, in order of submission. Every batch must be there, once."""
    ours, theirs = _in_lifetimes(batches), _in_lifetimes(truth)
    assert not theirs.keys() - ours.keys(), f"missing: {sorted(theirs.keys() - ours.keys())[:9]}"
    assert not ours.keys() - theirs.keys(), f"extra: {sorted(ours.keys() - theirs.keys())[:9]}"
    return [(ours[key], true) for key, true in theirs.items()]


def error_ns(batch: Row, true: Row) -> int:
    return int(max(abs(batch.start_ns - true.start_ns), abs(batch.end_ns - true.end_ns)))


def doubtful(batch: Row) -> bool:
    return bool(batch.quality & {"unlocked", "no_gpu_time"})


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[min(int(len(values) * share), len(values) - 1)]
