# SPDX-License-Identifier: GPL-2.0
"""The tool's speed and memory, and its accuracy on simulated stock KGSL traces."""

import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .build import BUILD, build_big_trace, build_tool
from .events import as_text
from .model import SCENARIOS, Score, score, simulate
from .run import convert
from .wire import as_perfetto

SMALL, LARGE = 1_000_000, 10_000_000
ACCURACY_BATCHES = 10_000


@dataclass
class Cost:
    """Seconds are those of the CPU, in the tool and in the kernel, so waiting for one adds none."""

    seconds: float
    peak_mib: float


def measure(tool: Path, trace: Path, form: str, events: int) -> Cost:
    # A child's peak includes that of whatever it was forked from, so GNU time comes between.
    done = subprocess.run(["/usr/bin/time", "-f", "%U %S %M", tool, "convert", trace, "-f", form,
                           "-o", os.devnull], stderr=subprocess.PIPE, text=True, check=True)
    if f"{events // 4} timed" not in done.stderr:
        raise RuntimeError(f"the tool did not time every batch:\n{done.stderr}")
    user, system, peak_kib = map(float, done.stderr.splitlines()[-1].split())
    return Cost(user + system, peak_kib / 1024)


def speed_rows(tool: Path) -> list[tuple[str, float]]:
    generator = build_big_trace()
    results, costs = [], []
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        trace = Path(folder) / "trace"
        for kind in "text", "protobuf":
            for events in SMALL, LARGE:
                with trace.open("wb") as file:
                    subprocess.run([generator, kind, str(events)], stdout=file, check=True)
                costs.append(measure(tool, trace, "csv", events))
            small, large = costs[-2:]
            megabytes = trace.stat().st_size / 1e6
            results += [
                (f"tool_{kind}_events_per_s", LARGE / large.seconds),
                (f"tool_{kind}_mb_per_s", megabytes / large.seconds),
                (f"tool_{kind}_time_10m_over_1m", large.seconds / small.seconds)]
            costs.append(measure(tool, trace, "pftrace", LARGE))
            results += [(f"tool_{kind}_to_pftrace_events_per_s", LARGE / costs[-1].seconds),
                        (f"tool_{kind}_to_pftrace_mb_per_s", megabytes / costs[-1].seconds)]
    return results + [("tool_peak_mib", max(cost.peak_mib for cost in costs))]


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
