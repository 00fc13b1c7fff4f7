# SPDX-License-Identifier: GPL-2.0
"""The tool's speed and memory, and its accuracy on simulated stock KGSL traces.

Each speed is one run of convert on big_trace.c's events, written to /dev/null. The targets are a
million events a second for protobuf and 150 MB/s for text; on a busy machine, Perfetto output can
miss them. To judge a change there, count instructions instead, with valgrind --tool=callgrind on
the output of `build/big_trace text 200000` or `protobuf 200000`.

Accuracy is the worst of model.py's scenarios: colliding timestamps, dispatcher backlog, counter
restarts and pauses, 80 ppm of drift, a 32-bit wrap, lost syncs and fault replay. Stamps are late by
at least 300 ns, 1 us at the median and 5 us at p99, and submitted is at least 3 us later still. The
bound is wider with sync events than without, because it is then proved and not assumed, and no
batch here is queued within 20 us of its reading.
"""

import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .build import BUILD, build_generator, build_tool
from .events import as_text
from .model import SCENARIOS, Score, score, simulate
from .run import convert
from .wire import as_perfetto

SMALL, LARGE = 1_000_000, 10_000_000
ACCURACY_BATCHES = 10_000
# By their part of a figure's name
OUTPUTS = {"": ["-f", "csv"], "_to_json": ["-f", "json"], "_to_pftrace": ["-f", "pftrace"],
           "_no_frames": ["-f", "pftrace", "--no-frames"]}


@dataclass
class Cost:
    """Seconds are those of the CPU, in the tool and in the kernel, so waiting for one adds none."""

    seconds: float
    peak_mib: float


def measure(tool: Path, trace: Path, options: list[str], events: int) -> Cost:
    # A child's peak includes that of whatever it was forked from, so GNU time comes between.
    done = subprocess.run(["/usr/bin/time", "-f", "%U %S %M", tool, "convert", trace, *options,
                           "-o", os.devnull], stderr=subprocess.PIPE, text=True, check=True)
    if f"{events // 4} timed" not in done.stderr:
        raise RuntimeError(f"the tool did not time every batch:\n{done.stderr}")
    user, system, peak_kib = map(float, done.stderr.splitlines()[-1].split())
    return Cost(user + system, peak_kib / 1024)


def speed_rows(tool: Path) -> list[tuple[str, float]]:
    generator = build_generator("big_trace")
    results = []
    peaks: dict[str, float] = {}
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        trace = Path(folder) / "trace"

        def write(kind: str, events: int) -> None:
            with trace.open("wb") as file:
                subprocess.run([generator, kind, str(events)], stdout=file, check=True)

        for kind in "text", "protobuf":
            write(kind, SMALL)
            small = measure(tool, trace, OUTPUTS[""], SMALL)
            write(kind, LARGE)
            megabytes = trace.stat().st_size / 1e6
            costs = {name: measure(tool, trace, options, LARGE)
                     for name, options in OUTPUTS.items()}
            for name, cost in costs.items():
                results += [(f"tool_{kind}{name}_events_per_s", LARGE / cost.seconds),
                            (f"tool_{kind}{name}_mb_per_s", megabytes / cost.seconds)]
                peaks[name] = max(peaks.get(name, 0), cost.peak_mib)
            results.append((f"tool_{kind}_time_10m_over_1m", costs[""].seconds / small.seconds))
    return results + [("tool_peak_mib", peaks.pop("_to_pftrace")),
                      ("tool_bounded_peak_mib", max(peaks.values()))]


def accuracy_rows(tool: Path) -> list[tuple[str, float]]:
    """The worst of every scenario, in text and in protobuf"""
    scores: dict[str, list[Score]] = {"stock": [], "stock_no_sync": []}
    for seed, scenario in enumerate(SCENARIOS.values(), 100):
        device = simulate(scenario, ACCURACY_BATCHES, seed)
        scores["stock_no_sync" if scenario.lost_syncs == 1 else "stock"] += [
            score(device.truth, convert(tool, data).rows)
            for data in (as_text(device.events), as_perfetto(device.events))]
    return [row for name, group in scores.items() for row in [
        (f"{name}_placed_percent", 100 * min(one.placed for one in group)),
        (f"{name}_misplaced", sum(one.misplaced for one in group)),
        (f"{name}_p99_ns", max(one.p99_ns for one in group)),
        (f"{name}_inside_bound_percent", 100 * min(one.inside_bound for one in group)),
        (f"{name}_median_bound_ns", max(one.median_bound_ns for one in group))]]


def rows() -> list[tuple[str, float]]:
    tool = build_tool()
    return speed_rows(tool) + accuracy_rows(tool)


if __name__ == "__main__":
    for figure, value in rows():
        print(f"{figure:42} {value:12.1f}")
