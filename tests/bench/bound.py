# SPDX-License-Identifier: GPL-2.0
"""Whether the bound holds on healthy devices, and how wide it is, for the module and the tool.

The scenes are at the edges of the clock's assumptions: slow and changing cores, cold stamps, skew,
sparse wakes, long batches, deep queues, late retired events and, for the tool, slewed clocks. The
module runs rig/scenarios.py's in the guest. The tool reads tool/phone.py's, as text and as
protobuf; its slow scenes have one batch of up to 16 ms a frame, at 30 Hz, on a slow core.

The core alone then runs through core/device.c's random worlds, half as the module sees them and
half as a trace does. Healthy worlds keep to the assumptions, or are held up only where KGSL's time=
shows it. In unruly ones the stamps break the assumptions. Those with mishaps have misreadings, and
counter steps of every size; nearly all their violations are at steps of under 170 us.
"""

import os
import random
import tempfile
from pathlib import Path

from core import worlds
from rig import guest, promise, records
from rig.host import BUILD
from rig.kernel import Kernel
from rig.scenarios import HEALTHY, Scenario
from tool import phone
from tool.build import build_tool

from .table import Figure, in_parallel

SEEDS = 3
WORLDS = 1000
TWO_FRAMES_US = 22222


def _module_tally(kernel: Kernel, name: str, seed: int) -> promise.Tally:
    kind, scenario = HEALTHY[name]
    drift_ppb = random.Random(seed).choice([0, 1, -1]) * 200_000
    result = guest.boot(kernel, scenario.script(seed, drift_ppb), BUILD / f"bench/{name}-{seed}",
                        cpus=1)
    return promise.tally_guest(kind, result)


def _promise_figures(who: str, tallies: list[promise.Tally]) -> list[Figure]:
    """Pairing records with the truth has already failed if a batch was lost or doubled."""
    figures = [
        Figure(f"{who}_outside_bound", sum(one.outside for one in tallies),
               f"of {sum(one.batches for one in tallies)} batches in {len(tallies)} runs", 0),
        Figure(f"{who}_called_unreliable", sum(one.unreliable for one in tallies), at_most=0),
        Figure(f"{who}_untimed_percent", max(one.untimed_percent for one in tallies),
               "the worst run, as are the rows below", promise.MAX_UNTIMED_PERCENT),
        Figure(f"{who}_unlocked_percent", max(one.unlocked_percent for one in tallies),
               at_most=promise.MAX_UNLOCKED_PERCENT)]
    return figures + [
        Figure(f"{who}_bound_{kind}_ns",
               max(one.median_bound_ns for one in tallies if one.kind == kind), at_most=target)
        for kind, target in promise.MEDIAN_BOUND_NS.items()]


def _slow_figure(tool: Path, name: str, seeds: range) -> Figure:
    scene = phone.SLOW_SCENES[name]
    tallies = [one for seed in seeds for one in phone.tallies(tool, scene, seed)]
    return Figure(f"tool_bound_{name}_ns", max(one.median_bound_ns for one in tallies),
                  f"{sum(one.outside for one in tallies)} batches outside it, "
                  f"{max(one.unlocked_percent for one in tallies):.1f}% unlocked",
                  promise.MEDIAN_BOUND_NS[scene.kind])


def _condemned_ms(kernel: Kernel, profile: str, skew_us: int, seed: int) -> float:
    scenario = Scenario(f"{profile} skew_us={skew_us} first_ticks=100000000", "ms=1500")
    result = guest.boot(kernel, scenario.script(seed),
                        BUILD / f"bench/off-{profile}{skew_us:+}-{seed}", cpus=1)
    began_ns = min(true.submit_ns for true in records.table(result / "truth.csv") if true.submit_ns)
    return min([float(clock.sample_ns - began_ns) / 1e6
                for clock in records.of_kind(records.ring(result / "ring"), "clock")
                if clock.state == promise.UNRELIABLE] or [float("inf")])


def _world_figures(seed: int) -> list[Figure]:
    figures = []
    with tempfile.TemporaryDirectory() as folder:
        program = worlds.build(Path(folder, "property"), "-O2")
        for name, settings in {"healthy": dict(healthy=1), "unruly": dict(healthy=1, unruly=1),
                               "mishap": dict(healthy=0)}.items():
            visited = [world for traced in (0, 1) for world in
                       worlds.visit(program, seed=seed, worlds=WORLDS, traced=traced, **settings)]
            figures.append(Figure(f"worlds_{name}_outside_bound",
                                  worlds.total(visited, "violations"),
                                  f"of {worlds.total(visited, 'timed')} batches",
                                  0 if name == "healthy" else None))
    return figures + [Figure("worlds_blind_zone", worlds.total(visited, "blind"),
                             f"further ones, at {worlds.total(visited, 'steps')} steps")]


def figures(kernel: Kernel) -> list[Figure]:
    first = int(os.environ.get("SEED") or 1)
    seeds, tool = range(first, first + SEEDS), build_tool()
    in_module = in_parallel(lambda job: _module_tally(kernel, *job),
                            [(name, seed) for name in HEALTHY for seed in seeds])
    in_tool = [one for scene in phone.SCENES.values() for seed in seeds
               for one in phone.tallies(tool, scene, seed)]
    condemned = in_parallel(lambda job: _condemned_ms(kernel, *job),
                            [(profile, sign * TWO_FRAMES_US, seed) for sign in (1, -1)
                             for profile, seed in zip(("quest2", "quest3", "gen8"), seeds)])
    return [*_promise_figures("module", in_module), *_promise_figures("tool", in_tool),
            *(_slow_figure(tool, name, seeds) for name in phone.SLOW_SCENES),
            Figure("module_two_frames_off_ms", max(condemned), "until it is unreliable", 1000),
            Figure("tool_two_frames_off_ms",
                   max(phone.condemned_ms(tool, sign * TWO_FRAMES_US * 1000, seed)
                       for sign in (1, -1) for seed in seeds), at_most=1000),
            *_world_figures(first)]
