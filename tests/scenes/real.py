# SPDX-License-Identifier: GPL-2.0
"""Scores the tool on the traces of real phones in ../shared, by the script that lies with them.

The true gaps come from SurfaceFlinger's latches or FrameTimeline. Which gaps are rests, and all
causes, are model-labelled. No trace changes its refresh rate. These are the five traces of
Documentation/benchmarks.md. Of its other twelve, the false hitches are frames that a video skipped
and a wallpaper that paused, and the wrong causes are cpu_slow for a thread on a little core, where
the label has cpu_busy.
"""

import gzip
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator

from bench.table import Figure
from tool import wire
from tool.build import SHARED_DATA

FOLDER = SHARED_DATA / "android"
SPLICED = {number for name, (number, _) in wire.TYPED.items() if "adreno_cmdbatch" in name}
# The fields that lead to an event: Trace.packet, ftrace_events, event
EVENT_PATH = (1, 1, 2)
TOTAL = re.compile(r"^TOTAL spliced: found (\d+)/(\d+); false (\d+) in (\d+) frames; "
                   r"cause right (\d+), wrong (\d+), unknown (\d+)", re.M)


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while data[at] & 0x80:
        value, shift, at = value | (data[at] & 0x7f) << shift, shift + 7, at + 1
    return value | data[at] << shift, at + 1


def fields(data: bytes) -> Iterator[tuple[int, int | bytes, bytes]]:
    """Each field of a protobuf message: its number, its value, and the whole of it"""
    start = 0
    while start < len(data):
        tag, at = _varint(data, start)
        value, at = _varint(data, at) if tag & 7 in (0, 2) else (8 if tag & 7 == 1 else 4, at)
        end = at + value if tag & 7 else at
        yield tag >> 3, data[at:end] if tag & 7 else value, data[start:end]
        start = end


def unspliced(message: bytes, path: tuple[int, ...] = EVENT_PATH) -> bytes:
    """A Perfetto trace, less its adreno_cmdbatch events"""
    kept = []
    for number, value, whole in fields(message):
        if number != path[0] or isinstance(value, int):
            kept.append(whole)
        elif path[1:]:
            kept.append(wire.put(number, unspliced(value, path[1:])))
        elif not any(inner in SPLICED for inner, _, _ in fields(value)):
            kept.append(whole)
    return b"".join(kept)


def write_as_recorded(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for path in FOLDER.glob("*.truth.json"):
        (folder / path.name).write_bytes(path.read_bytes())
    for path in FOLDER.glob("*.gz"):
        data = gzip.decompress(path.read_bytes())
        (folder / path.stem).write_bytes(
            unspliced(data) if path.stem.endswith(".pftrace") else
            re.sub(rb"(?m)^.*: adreno_cmdbatch_.*\n", b"", data))


def _score(name: str, tool: Path, folder: Path, verbose: bool) -> list[Figure]:
    done = subprocess.run([sys.executable, str(FOLDER / "score.py"), str(tool.resolve()),
                           str(folder), *["-v"] * verbose], capture_output=True, text=True)
    total = TOTAL.search(done.stdout)
    if not total:
        raise RuntimeError(f"{FOLDER / 'score.py'} gave no total: {done.stderr}")
    if verbose:
        print(f"== {name}", done.stdout.split("TOTAL")[0], sep="\n")
    found, true, false, frames, right, wrong, unknown = map(int, total.groups())
    judged = right + wrong + unknown
    return [Figure(f"{name}_found_percent", 100 * found / true, f"{found} of {true}", at_least=90),
            Figure(f"{name}_false", false, f"in {frames} frames", at_most=2),
            Figure(f"{name}_cause_right_percent", 100 * right / max(judged, 1),
                   f"{right} of {judged}", at_least=80),
            Figure(f"{name}_cause_wrong", wrong, at_most=0)]


def figures(tool: Path, verbose: bool = False, keep: Path | None = None) -> list[Figure]:
    """With KGSL's events spliced in, and then as the phones recorded them"""
    if not FOLDER.exists():
        return [Figure("real_traces", 0, "skipped: ../shared/data/android is absent")]
    with tempfile.TemporaryDirectory() as scratch:
        write_as_recorded(keep or Path(scratch))
        return (_score("real_spliced", tool, FOLDER, verbose)
                + _score("real_as_recorded", tool, keep or Path(scratch), verbose))
