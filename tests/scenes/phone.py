# SPDX-License-Identifier: GPL-2.0
"""What a phone's seed stands for: its Android, panel and app, what is recorded, and the plants."""

import math
import random
from dataclasses import dataclass, fields
from typing import Any

from .clock import SECOND, US
from .world import LEVELS_MHZ, Draft, Plant

CAUSES = ("cpu_busy", "cpu_starved", "cpu_blocked", "cpu_slow", "compositor", "gpu_load")
# Seeds take these in turn.
STORIES = (*CAUSES, "mixed", "healthy")
# "gfx" and "view" are atrace's categories, "app" the app's own markers, "timeline" FrameTimeline.
MARKERS = frozenset({"gfx", "view", "app"})
KGSL = frozenset({"batches", "queued", "sync", "frequency", "power"})
GROUPS = MARKERS | KGSL | {"timeline", "sched", "cpufreq", "vsync"}


@dataclass(frozen=True)
class Phone:
    seed: int
    story: str
    frames: int
    android: int
    # Each stretch's first refresh, and its rate
    rates: tuple[tuple[int, float], ...]
    # In refreshes: from VSYNC-app to the VSYNC-sf that takes its frame, and from there to the panel
    app_work: float
    sf_work: float
    # SurfaceFlinger takes a layer's newest finished buffer, and not each in turn.
    drops: bool
    # It may take a lone buffer that the GPU has yet to finish.
    unsignaled: bool
    # "views": an HWUI app. "swap" and "choreographer": a game, by what paces it.
    app: str
    windows: int
    # A game's refreshes to each frame, and whether it swaps on a thread of its own
    interval: int
    threaded: bool
    vulkan: bool
    # Another process draws now and then.
    status_bar: bool
    recorded: frozenset[str]
    perfetto: bool
    tgid: bool
    gmu: bool
    counter_restarts: bool
    frequency_events: str
    mhz: int
    doorbell_ns: int
    # A usual frame, on a big core at full speed
    ui_ns: int
    render_ns: int
    gpu_ns: int
    jitter: float
    plants: tuple[Plant, ...]

    @property
    def period_ns(self) -> float:
        """The longest"""
        return SECOND / min(hz for _, hz in self.rates) * self.interval

    def __str__(self) -> str:
        marks = [name for name in ("drops", "unsignaled", "threaded", "vulkan", "status_bar",
                                   "perfetto") if getattr(self, name)]
        return (f"phone {self.seed} {self.story}: Android {self.android} "
                f"{'>'.join(f'{hz:.0f}' for _, hz in self.rates)}/{self.interval} Hz {self.app} "
                f"windows={self.windows} work={self.app_work}+{self.sf_work} {' '.join(marks)} "
                f"recorded={','.join(sorted(self.recorded))}")


def buffers(app_work: float) -> int:
    """Of each window. Android adds to the three where a frame is longer on its way."""
    return 2 + math.ceil(app_work)


def _draw_device(w: Draft, rng: random.Random) -> None:
    w.android = rng.choice([9, 10, 11, 11, 12, 13, 13, 15, 15])
    count = rng.choice([1, 1, 1, 2, 3]) if w.android >= 11 else 1
    crystal = rng.uniform(0.999, 1.001)
    w.rates = tuple((index and round((index + rng.uniform(-0.2, 0.2)) * w.frames / count),
                     hz * crystal) for index, hz in enumerate(rng.sample([60, 90, 120], count)))
    w.app_work, w.sf_work = rng.choice([(1, 1), (0.94, 1.06), (1, 0.7)] if w.android < 12 else
                                       [(1, 0.94), (1.2, 1.66), (2, 1.26)])
    w.unsignaled = w.android >= 13 and rng.random() < 0.6
    w.gmu, w.counter_restarts = rng.random() < 0.7, rng.random() < 0.5
    w.frequency_events, w.mhz = "gpu_frequency", rng.choice(LEVELS_MHZ[1:7])
    w.doorbell_ns = rng.randint(40 * US, 300 * US) if w.gmu else rng.randint(5 * US, 30 * US)


def _draw_app(w: Draft, rng: random.Random) -> None:
    w.app = rng.choice(["views"] * 4 + ["swap", "choreographer"])
    game = w.app != "views"
    w.windows = 1 if game else rng.choice([1, 1, 2])
    w.interval = rng.choice([1, 1, 2]) if game else 1
    w.threaded = game and rng.random() < 0.5
    w.vulkan = w.android >= 12 and rng.random() < 0.25
    # Nothing would hold back a game that its swaps pace.
    w.drops = w.app != "swap" and rng.random() < 0.3
    w.status_bar = rng.random() < 0.4
    budget = SECOND / max(hz for _, hz in w.rates) * (w.interval - 1 + min(w.app_work, 1))
    cpu = rng.uniform(0.4 if w.story == "cpu_slow" else 0.15, 0.5)
    gpu, ui = rng.uniform(0.08, 0.68 - cpu), rng.uniform(0.25, 0.7)
    budget /= 1 + 0.3 * (w.windows - 1)
    w.ui_ns, w.render_ns = round(budget * cpu * ui), round(budget * cpu * (1 - ui))
    w.gpu_ns, w.jitter = round(budget * gpu), rng.uniform(0.02, 0.1)


def _draw_recording(w: Draft, rng: random.Random) -> None:
    w.perfetto = w.android >= 12 and rng.random() < 0.6
    w.tgid = rng.random() < 0.8
    timeline = w.perfetto and rng.random() < 0.8
    # As in the real traces, there may be only gfx, or only the app's markers and FrameTimeline.
    few = {"gfx"} if w.app != "views" else {"app"} if timeline else MARKERS
    markers = rng.choice([MARKERS] * 7 + [few] * 2 + [set()])
    if not markers:
        # Nothing else would say whose the batches are.
        w.tgid = True
    chances = {"timeline": timeline and bool(markers), "sched": 0.7, "cpufreq": 0.8, "vsync": 0.3}
    w.recorded = frozenset({name for name, chance in chances.items() if rng.random() < chance}
                           | markers | (KGSL if rng.random() < 0.4 or not markers else set()))


def _draw_plants(w: Draft, rng: random.Random) -> tuple[Plant, ...]:
    plants: list[Plant] = []
    period, frame = SECOND / min(hz for _, hz in w.rates), rng.randint(25, 60)
    ahead = w.interval * (buffers(w.app_work) - 1) if w.app == "swap" else w.app_work
    while w.story != "healthy" and frame < w.frames - 35:
        cause = rng.choice(CAUSES) if w.story == "mixed" else w.story
        slack = period * (w.sf_work if cause == "compositor" else ahead + w.interval - 1)
        frames, extra = rng.choice([(1, slack * rng.uniform(0.1, 0.9)),
                                    (1, slack + period * rng.uniform(0, 0.5)),
                                    (1, slack + period * rng.uniform(0, 0.5)),
                                    (1, slack + period * rng.uniform(0.5, 5)),
                                    (rng.randint(3, 10), period * w.interval * rng.uniform(1, 2))])
        plants.append(Plant(cause, frame, rng.randint(2, 8) if cause == "cpu_slow" else frames,
                            round(extra), rng.randrange(60)))
        frame += plants[-1].frames + rng.randint(20, 60)
    return tuple(plants)


def draw(seed: int, **fixed: Any) -> Phone:
    """Any field of Phone can be fixed by name."""
    rng, w = random.Random(f"phone {seed}"), Draft(fixed)
    w.seed, w.story, w.frames = seed, STORIES[seed % len(STORIES)], rng.randint(260, 340)
    _draw_device(w, rng)
    _draw_app(w, rng)
    _draw_recording(w, rng)
    w.plants = _draw_plants(w, rng)
    return Phone(**{field.name: getattr(w, field.name) for field in fields(Phone)})
