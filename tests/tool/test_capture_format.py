# SPDX-License-Identifier: GPL-2.0
"""Version 1 of the capture file must open for ever: never regenerate version-1.tsync."""

import json
import struct
import zlib
from pathlib import Path

import pytest

from .model import MS, SECOND, US
from .run import convert
from .samples import T0
from .timeline import decode

CAPTURE = (Path(__file__).parent / "version-1.tsync").read_bytes()
HEADER_SIZE = 24
END = CAPTURE[-16:]
BOOT_T0 = T0 + 30 * SECOND


def record(kind, body, ns=T0):
    rest = struct.pack("<BBhQ", kind, len(body) // 8, -1, ns) + body
    return struct.pack("<I", zlib.crc32(rest)) + rest


def test_the_modules_records(tool):
    result = convert(tool, CAPTURE, "-f", "json", "-q")
    output = json.loads(result.output)
    assert result.messages.count("\n") == 2 and "lost in 1 place" in result.messages
    assert "Load the module with a larger ring_records" in result.messages
    assert [batch["timestamp"] for batch in output["batches"]] == [1, 2, 3, 4]
    assert output.pop("batches")[0] == dict(
        ctx=7, timestamp=1, prio=8, rb=2, flags=256, pid=1000, tid=1010, thread="RenderThread",
        process="com.example.game", queued_ns=T0 - 100 * US, ready_ns=T0 - 50 * US, submit_ns=T0,
        ring_ns=T0 + 990 * US, start_ns=T0 + MS, end_ns=T0 + 3 * MS, gmu_retire_ns=T0 + 3020 * US,
        retired_ns=T0 + 3060 * US, active_ns=1900 * US, start_ticks=1_920_019_200,
        end_ticks=1_920_057_600, epoch=1, boot_offset_ns=30 * SECOND, error_ns=1500, quality="ok",
        clock="mono_raw")
    assert output == dict(
        version=1, source="module", cut_short=False, state="locked", reason="none",
        lost=[dict(where="reader", cpu=None, from_ns=T0 + 35 * MS, to_ns=T0 + 36 * MS, events=3,
                   batches=2, clock="mono_raw", cause="reader", ctx=None)])


def test_kgsls_events_give_the_same_batches(tool):
    for stock, module in zip(convert(tool, CAPTURE, "--from-kgsl").rows,
                             convert(tool, CAPTURE).rows, strict=True):
        for name in module.keys() - {"error_ns"}:
            if name.endswith("_ns"):
                assert int(stock[name]) == pytest.approx(int(module[name]), rel=0, abs=100), name
            else:
                assert stock[name] == module[name]


def test_everything_else(tool):
    timeline = decode(convert(tool, CAPTURE, "-f", "pftrace").output)
    assert timeline.counters["GPU frequency"] == [(BOOT_T0 - MS, 545e6)]
    assert timeline.counters["GPU power state"] == [(BOOT_T0 - 2 * MS, 3)]
    assert timeline.counters["GPU busy"] == [(BOOT_T0 + 39 * MS, 25), (BOOT_T0 + 40 * MS, 0)]
    (_, waking), (cpu, switch) = timeline.sched
    assert (waking.timestamp, waking.sched_waking.pid) == (BOOT_T0 - 400 * US, 1010)
    assert (cpu, switch.sched_switch.next_comm) == (2, "RenderThread")
    assert [(item.name, item.pid, item.start, item.end) for item in timeline.of("gpu_stage")] == [
        ("Binning", 1000, BOOT_T0 + MS, BOOT_T0 + 2 * MS)]


@pytest.mark.parametrize("tail", [b"", bytes(4096)], ids=["cut", "zeroes"])
def test_a_capture_cut_anywhere_opens_with_a_warning(tool, tail):
    whole, counts = convert(tool, CAPTURE).rows, set()
    for size in range(len(CAPTURE) - 700, len(CAPTURE) - 8, 29):
        result = convert(tool, CAPTURE[:size] + tail)
        assert "cut short" in result.messages
        assert result.rows == whole[:len(result.rows)]
        counts.add(len(result.rows))
    assert counts >= {3, 4}


def test_no_changed_byte_goes_unnoticed(tool):
    for offset in range(0, len(CAPTURE), 37):
        result = convert(tool, CAPTURE[:offset] + bytes([CAPTURE[offset] ^ 1])
                         + CAPTURE[offset + 1:])
        assert result.status == 1 or "cut short" in result.messages, offset


def test_later_additions_are_passed_over(tool):
    longer_name = record(7, struct.pack("<ii128s16x", 1000, 0, b"renamed") + b"\xff" * 400)
    result = convert(tool, CAPTURE[:-16] + record(200, bytes(8)) + longer_name + END)
    assert "skipped 1 records" in result.messages
    assert [row["process"] for row in result.rows] == 4 * ["renamed"]


@pytest.mark.parametrize("offset, start_ns", [(HEADER_SIZE, MS), (-16, 31 * MS)])
def test_a_loss_with_no_time_is_marked_beside_a_batch(tool, offset, start_ns):
    loss = record(3, struct.pack("<QQQQIi", 0, 0, 99, 0, 2, -1), ns=0)
    data = CAPTURE[:offset] + loss + CAPTURE[offset:]
    marks = decode(convert(tool, data, "-f", "pftrace").output).of("gpu_mark")
    assert [mark.start for mark in marks if mark.arguments.get("events") == 99] == [
        BOOT_T0 + start_ns]


@pytest.mark.parametrize("data, message", [
    (CAPTURE[:8] + b"\2" + CAPTURE[9:], "version 2"),
    (CAPTURE.replace(b"\n", b"\r\n"), "line ends were altered"),
    (CAPTURE + CAPTURE, "a second capture begins here"), (CAPTURE[:20], "inside its header"),
    (CAPTURE[:40] + b"?" + CAPTURE[41:], "byte 24: a record is damaged")],
    ids=["newer", "through a terminal", "joined", "no header", "damaged"])
def test_refusals(tool, data, message):
    result = convert(tool, data)
    assert (result.status, result.output) == (1, b"")
    assert message in result.messages


def test_an_idle_recording_is_an_empty_table(tool):
    result = convert(tool, CAPTURE[:HEADER_SIZE] + END)
    assert result.rows == [] and result.output.startswith(b"ctx,timestamp,")
    assert "was the GPU idle" in result.messages


def test_a_thread_that_claims_ever_another_process_meets_the_limit(tool):
    claims = b"".join(record(6, struct.pack("<2I32x2i", 22, 0, pid, 5)) for pid in (6, 7))
    result = convert(tool, CAPTURE[:HEADER_SIZE] + claims * 2_000_001 + END)
    assert result.status == 1 and "over 4000000 times" in result.messages
