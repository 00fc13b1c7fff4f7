# SPDX-License-Identifier: GPL-2.0
"""A short, seeded libFuzzer run on each reader, under ASan and UBSan.

FUZZ_RUNS makes it as long as you like: FUZZ_RUNS=1000000 make check ONLY=test_fuzz
"""

import gzip
import io
import os
import re
import subprocess
import zlib
from pathlib import Path

import pytest
import zstandard

from scenes.truth import simulate
from scenes.world import GROUPS, Plant, draw

from . import events as ev
from .build import BUILD, OUT, make
from .samples import busy_system, module_records, steady
from .series_events import work_period
from .test_evidence import WORK_FACTS, cpu
from .test_faults import short_hangs
from .test_frequency import CAPS, LOGGED, WAKES
from .test_hitches import with_frame_timeline
from .test_redact import stage
from .test_timeline import in_a_raw_ftrace_clock, plugin_text, with_the_apps_own_tracks
from .test_track_events import CROSSING, DROPPED, END, as_the_sdk_writes, step
from .trace_dat import as_trace_dat
from .wire import ENCODINGS, as_perfetto, nest, packet, put

RUNS = int(os.environ.get("FUZZ_RUNS", 600))
FEW = steady(2) + busy_system()[-9:]
COMPACT = packet(nest(1, put(1, 0), nest(4, put(5, "a"), *(put(n, b"\1\0") for n in range(1, 12)))))


def in_bundle(*fields, cpu=0):
    return as_perfetto(steady(1)) + packet(nest(1, put(1, cpu), *fields))


def described(number):
    return nest(11, put(1, 70000), nest(2, put(1, "gmu_ao_sync"),
                                        nest(2, put(1, "ticks"), put(3, number))))


# Each is just past the end of one of the reader's tables. Mutation alone seldom gets there.
PAST_THE_END = [
    in_bundle(described(64)), in_bundle(cpu=4096), in_bundle(put(12, 1)),
    in_bundle(nest(2, put(1, 1), nest(4, put(64, 1)))), in_bundle(nest(2, put(1, 1), nest(1024))),
    *(in_bundle(nest(4, put(column, b"\1"))) for column in range(12, 16)),
    in_bundle(nest(4, put(5, "a"), *(put(n, b"\1") for n in (1, 2, 3, 4, 6)))),
    as_perfetto(steady(1)) + packet(nest(34, put(1, 1), nest(2, put(1, 4096))))]


def stutter():
    text = io.StringIO()
    simulate(draw(5, frames=16, batches=1, recorded=frozenset(GROUPS), bystanders=frozenset(),
                  plants=(Plant("cpu_busy", 8, 1, 60_000_000, 1),
                          Plant("fence", 12, 1, 60_000_000, 0))), text)
    return text.getvalue().encode()


SEEDS = {
    "hitches": [stutter(), with_frame_timeline(12, late=[8])],
    "faults": [ev.as_text(events) for events in short_hangs()],
    "series": [ev.as_text(steady(3) + events) for events in (
        LOGGED, CAPS["and after"][0], WAKES["a level that is told later"][0])],
    "text": [ev.as_text(FEW) + b"CPU:1 [LOST 3 EVENTS]\n", ev.as_text(module_records(2)),
             plugin_text()[-1500:], ev.as_text(steady(1)).decode().encode("utf-16"),
             b"USER PID TID CMD\nroot 1 2 a\n" + ev.as_text(steady(1)),
             b"TRACE:\n" + zlib.compress(ev.as_text(FEW))],
    "perfetto": [*PAST_THE_END, *(as_perfetto(FEW, encoding) for encoding in ENCODINGS),
                 as_perfetto(module_records(2)) + stage(ev.APP, "Sky") + COMPACT,
                 in_a_raw_ftrace_clock()[0], with_the_apps_own_tracks()[0],
                 gzip.compress(as_perfetto(FEW), mtime=0),
                 packet(put(50, zlib.compress(as_perfetto(FEW)))),
                 packet(put(133, zstandard.compress(as_perfetto(FEW))))],
    "track events": [
        CROSSING, as_the_sdk_writes(1000) + step(1, END, 0, DROPPED),
        as_perfetto(FEW + [work_period(10_123, 1, 9, 5)]) + WORK_FACTS
        + packet(nest(67, cpu(5, 1), cpu(0, 2, packed=True)))],
    "capture": [(Path(__file__).parent / "version-1.tsync").read_bytes()],
    "trace.dat": [as_trace_dat(steady(1))],
}


@pytest.fixture(scope="module")
def fuzzer():
    out = f"{OUT}/fuzz"
    make(f"{out}/fuzz", f"O={out}", "CC=clang", "WERROR=0", "CPPFLAGS=-w -DCHUNK_SIZE=1024",
         "CFLAGS=-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all")
    return BUILD / "fuzz/fuzz"


@pytest.mark.parametrize("reader", SEEDS)
def test_fuzz(fuzzer, tmp_path, reader):
    corpus = tmp_path / "corpus"
    corpus.mkdir()
    for number, seed in enumerate(SEEDS[reader]):
        (corpus / str(number)).write_bytes(seed)
    # Each trace.dat costs a process.
    runs = RUNS // 20 if reader == "trace.dat" else RUNS
    # A reload comes by the clock, and would make the inputs and their count depend on the host.
    done = subprocess.run([fuzzer, "-seed=1", f"-runs={runs}", "-reload=0", "-close_fd_mask=2",
                           "-timeout=60", f"-artifact_prefix={fuzzer.parent}/", corpus],
                          cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stderr[-4000:]
    assert f"Done {runs} runs" in done.stderr
    # The child that reads a trace.dat leaves its reports here. Only the library may crash in it.
    for report in tmp_path.glob(".[0-9]*"):
        assert not re.search(r"#0 .*tools/adreno-tsync|runtime error", report.read_text()), report
