# SPDX-License-Identifier: GPL-2.0
"""make bench ONLY=frames: how well `report` finds and explains hitches, and what that costs.

1,400 worlds range over 30 to 120 Hz, half rate, one or two frames in flight, one to four batches a
frame, and what was recorded. 600 phones do as real traces do, with rests, two windows, queues that
deepen, dropped buffers, on-demand vsync, little cores and changes of rate; half have no KGSL
events. Each cause is planted alone, small or lasting, and also mixed with others. Steady slowness
is scored by its parts. A scene that does not show the display gets no rate, which counts as wrong.

Only the if_all_count figures include hitches of which the report says that it cannot tell. Markers
may not settle such a doubt where no queued events tie them to the app's batches.
"""

import os
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import IO, Callable

from bench.table import Figure
from tool.build import BUILD, build_tool

from . import phone, real, score
from .crowds import SHAPES, write_crowd
from .phone import MARKERS, Phone
from .truth import simulate
from .world import CAUSES, GROUPS, STORIES, World, draw

# Each SEED has scenes of its own, far from those that the tests use and that `check` lists.
FIRST = 1_400_000 * int(os.environ.get("SEED") or 1)
SEEDS = range(FIRST, FIRST + 100 * len(STORIES))
PHONE_SEEDS = range(FIRST, FIRST + 75 * len(phone.STORIES))
SMALL, LARGE = 1_000_000, 10_000_000
FEW_CONTEXTS, MANY_CONTEXTS = 1000, 8000

PARTS: dict[str, Callable[[World], bool]] = {
    "display_known": lambda world: world.compositor or "vsync" in world.recorded,
    "display_unknown": lambda world: not world.compositor and "vsync" not in world.recorded,
    "newest_shown": lambda world: world.pacing == "xr",
    "queue_unseen": lambda world: (world.pacing != "xr" and world.in_flight == 2
                                   and "markers" not in world.recorded),
    "bare": lambda world: not world.recorded,
    "half_rate": lambda world: world.interval == 2,
    "two_in_flight": lambda world: world.in_flight == 2,
}
PHONE_PARTS: dict[str, Callable[[Phone], bool]] = {
    "no_kgsl": lambda world: "batches" not in world.recorded,
    "no_markers": lambda world: not world.recorded & MARKERS,
    "timeline": lambda world: "timeline" in world.recorded,
    "games": lambda world: world.app != "views",
    "two_windows": lambda world: world.windows == 2,
    "drops": lambda world: world.drops,
    "unsignaled": lambda world: world.unsignaled,
    "rate_changes": lambda world: len(world.rates) > 1,
}


def _total(scores: list[score.Score]) -> Counter[str]:
    return sum((one.counts for one in scores), Counter())


def share(name: str, counts: Counter[str], part: str, whole: str,
          at_least: float | None = None) -> list[Figure]:
    if not counts[whole]:
        return []
    return [Figure(f"{name}_percent", 100 * counts[part] / counts[whole],
                   f"{counts[part]} of {counts[whole]}", at_least=at_least)]


def _false(name: str, counts: Counter[str], at_most: float | None = None) -> list[Figure]:
    if not counts["healthy"]:
        return []
    return [Figure(f"{name}_per_5000", 5000 * counts["false"] / counts["healthy"],
                   f"{counts['false']} in {counts['healthy']} healthy frames", at_most=at_most)]


def _all_told(counts: Counter[str]) -> Counter[str]:
    """As if each hitch of which the tool says "cannot tell" were a plain claim"""
    return Counter(true=counts["hitches"] + counts["doubted_true"] + counts["untold_hitches"],
                   reported=counts["found"] + counts["doubted_true"])


def _part(name: str, scores: list[score.Score]) -> list[Figure]:
    counts = _total(scores)
    return share(f"found_{name}", counts, "found", "hitches") + _false(f"false_{name}", counts)


def accuracy(scores: list[score.Score]) -> list[Figure]:
    """Both families together, then each by itself, then the parts of each"""
    counts = _total(scores)
    rows = [*share("hitches_found", counts, "found", "hitches", 98),
            *_false("false_hitches", counts, 1),
            *share("cause_first", counts, "named", "evident", 90),
            *share("no_bystander", counts, "honest", "hidden", 100),
            *share("missed_count_right", counts, "counted", "found"),
            *share("surface_right", counts, "well_placed", "placed"),
            *share("reported_twice", counts, "surplus", "found"),
            *share("refresh_rate_right", counts, "rate", "scenes"),
            Figure("cannot_tell_percent", 100 * counts["untold_frames"] / max(counts["frames"], 1),
                   f"{counts['untold_frames']} of {counts['frames']} frames, with "
                   f"{counts['untold_hitches']} hitches"),
            *share("cannot_tell_of_hitches", counts + _all_told(counts), "doubted_true", "true"),
            *share("found_if_all_count", _all_told(counts), "reported", "true"),
            *_false("false_if_all_count", counts + Counter(false=counts["doubted_false"])),
            Figure("cannot_tell_with_markers", counts["untold_with_markers"], "scenes", at_most=0),
            Figure("refused", counts["refused"], "scenes", at_most=0)]
    worlds = [(one, one.world) for one in scores if isinstance(one.world, World)]
    phones = [(one, one.world) for one in scores if isinstance(one.world, Phone)]
    rows += _part("worlds", [one for one, _ in worlds]) + _part("phones", [o for o, _ in phones])
    for name, belongs in PARTS.items():
        rows += _part(name, [one for one, world in worlds if belongs(world)])
    for name, has in PHONE_PARTS.items():
        rows += _part(f"phones_{name}", [one for one, world in phones if has(world)])
    for cause in dict.fromkeys(CAUSES + phone.CAUSES):
        rows += share(f"first_{cause}", counts, f"named {cause}", f"evident {cause}")
    return rows


def _long_world(frames: int) -> World:
    return draw(1, story="mixed", frames=frames, hz=90, interval=1, pacing="xr", in_flight=2,
                batches=2, threaded=True, compositor=True, recorded=frozenset(GROUPS))


def _measure(tool: Path, file: IO[str]) -> tuple[float, float]:
    """CPU seconds and peak MiB"""
    file.flush()
    # A child's peak includes that of whatever it was forked from, so GNU time comes between.
    done = subprocess.run(["/usr/bin/time", "-f", "%U %S %M", tool, "report", "--json",
                           os.devnull, file.name], capture_output=True, text=True, check=True)
    user, system, peak_kib = map(float, done.stderr.splitlines()[-1].split())
    return user + system, peak_kib / 1024


def _cost(tool: Path, events: int) -> tuple[float, float]:
    """CPU seconds and peak MiB, each for a million events"""
    with open(os.devnull, "w") as nowhere:
        events_a_frame = simulate(_long_world(1000), nowhere).events / 1000
    with tempfile.NamedTemporaryFile("w", dir=BUILD) as file:
        millions = simulate(_long_world(round(events / events_a_frame)), file).events / 1e6
        seconds, peak_mib = _measure(tool, file)
    return seconds / millions, peak_mib / millions


def _seconds_a_context(tool: Path, contexts: int, shape: str) -> float:
    with tempfile.NamedTemporaryFile("w", dir=BUILD) as file:
        write_crowd(file, contexts, shape)
        return _measure(tool, file)[0] / contexts


def crowd_cost(tool: Path) -> list[Figure]:
    rows = []
    for shape in SHAPES:
        few, many = (_seconds_a_context(tool, n, shape) for n in (FEW_CONTEXTS, MANY_CONTEXTS))
        rows.append(Figure(f"report_time_8k_over_1k_{shape}", many / few,
                           f"for each context; {many * MANY_CONTEXTS:.1f} s in all", at_most=1.5))
    return rows


def cost(tool: Path) -> list[Figure]:
    (small_s, small_mib), (large_s, large_mib) = _cost(tool, SMALL), _cost(tool, LARGE)
    note = "for each event; 1 is linear"
    return [Figure("report_events_per_s", 1e6 / large_s, "at 10 million events"),
            Figure("report_peak_mib", large_mib * LARGE / 1e6, "at 10 million events"),
            Figure("report_time_10m_over_1m", large_s / small_s, note, at_most=1.5),
            Figure("report_memory_10m_over_1m", large_mib / small_mib, note, at_most=1.5)]


def figures() -> list[Figure]:
    tool = build_tool()
    scenes: list[score.Scene] = [*map(draw, SEEDS), *map(phone.draw, PHONE_SEEDS)]
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        scores = list(pool.map(partial(score.run, tool), scenes, chunksize=10))
    return real.figures(tool) + accuracy(scores) + cost(tool) + crowd_cost(tool)
