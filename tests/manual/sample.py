# SPDX-License-Identifier: GPL-2.0
"""Makes samples/stutter.tsync from the capture that `make demo` left, or from another one."""

import sys
from pathlib import Path

import zstandard

from guest.capture_file import HEADER, RECORD
from rig.host import BUILD, ROOT

ITEM_COUNTER, SERIES_CPU_IDLE = 6, 14


def without_idle_states(capture):
    """They are a third of the compressed file, and no finding rests on them."""
    yield capture[:HEADER.size]
    at = HEADER.size
    while at < len(capture):
        _, kind, words, _, _ = RECORD.unpack_from(capture, at)
        record = capture[at:at + RECORD.size + 8 * words]
        series = int.from_bytes(record[RECORD.size:][:4], "little")
        if (kind, series) != (ITEM_COUNTER, SERIES_CPU_IDLE):
            yield record
        at += len(record)


if __name__ == "__main__":
    source = Path(sys.argv[1]) if sys.argv[1:] else BUILD / "demo/guest/capture"
    (ROOT / "samples/stutter.tsync").write_bytes(
        zstandard.compress(b"".join(without_idle_states(source.read_bytes())), 19))
