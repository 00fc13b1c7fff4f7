# SPDX-License-Identifier: GPL-2.0
"""Runs the tool in the guest, and reads its captures with no help from it."""

import struct
import zlib
from types import SimpleNamespace as Row

from rig import guest, records

HEADER = struct.Struct("<8sIIII")
RECORD = struct.Struct("<IBBhQ")
END = 255
BODY_BYTES = 152
MONO_RAW, BOOT = 5, 6
FREQUENCY, BUSY, MEMORY, MARKER = 1, 3, 4, 20
KGSL_RETIRED, KGSL_POWER = 5, 8
BODIES = {
    **records.BODIES,
    4: ("submit", *records.BODIES[1][1:]),
    14: records.BODIES[4],
    5: ("kgsl", "<4I2iI", "event ctx timestamp flags prio rb value"),
    6: ("counter", "<II4qiiI4x96s", "counter edge value total error weight pid tid key name"),
    7: ("name", "<ii128s", "pid tid name"),
    8: ("switch", "<i4xi", "prev_tid next_tid"),
    9: ("waking", "<ii", "waker_tid tid"),
    11: ("snapshot", "<Q", "boot_ns"),
}
NOBODY = {"etc/passwd": b"nobody:x:65534:65534::/:/bin/sh\n"}
# outcome NAME COMMAND... keeps what the command says in NAME.err and its status in NAME.status.
OUTCOME = """
    outcome() {
        local name=$1 status=0
        shift
        "$@" 2>$name.err || status=$?
        echo $status >$name.status
    }
    """


def run_with_tool(boot, kernel, script, files=None, **options):
    return boot(kernel, OUTCOME + script, files={"bin/adreno-tsync": guest.tool(), **(files or {})},
                **options)


def series(capture, number):
    return [row for row in capture.counter if row.counter == number]


def status(result, name):
    return int(result.text(f"{name}.status"))


def _row(number, ns, body):
    kind, layout, names = BODIES[number]
    fields = dict(zip(names.split(), struct.unpack_from(layout, body.ljust(BODY_BYTES, b"\0"))))
    if kind in ("batch", "submit"):
        fields["quality"] = {name for bit, name in enumerate(records.QUALITIES)
                             if fields["quality"] >> bit & 1}
    if "name" in fields:
        fields["name"] = fields["name"].rstrip(b"\0").decode()
    return Row(kind=kind, ns=ns, **fields)


def read(path):
    """Its clock and its rows by kind. It must be whole."""
    data = path.read_bytes()
    magic, version, clock, _, _ = HEADER.unpack_from(data)
    assert (magic, version) == (b"\x89TSYNC\r\n", 1)
    rows, at = [], HEADER.size
    while True:
        crc, number, words, _, ns = RECORD.unpack_from(data, at)
        end = at + RECORD.size + 8 * words
        assert zlib.crc32(data[at + 4:end]) == crc
        if number == END:
            assert end == len(data)
            return Row(timebase=clock, **{kind: records.of_kind(rows, kind)
                                          for kind, _, _ in BODIES.values()})
        rows.append(_row(number, ns, data[at + RECORD.size:end]))
        at = end
