# SPDX-License-Identifier: GPL-2.0
"""What a seed stands for: a display, an app, what is recorded, and what goes wrong when."""

import random
from dataclasses import dataclass, fields
from typing import Any

from .clock import MS, SECOND, US

CAUSES = ("gpu_load", "low_clock", "thermal", "preempted", "gpu_wake", "fence", "cpu_busy",
          "cpu_starved", "cpu_blocked", "no_work")
# Seeds take these in turn.
STORIES = (*CAUSES, "mixed", "healthy", "healthy", "healthy")
GROUPS = ("queued", "sync", "markers", "vsync", "sched", "frequency", "cap", "power", "waits")
LEVELS_MHZ = (903, 826, 726, 690, 640, 599, 545, 492, 456, 421, 350, 285, 222)


@dataclass(frozen=True)
class Plant:
    """From that frame on, `frames` frames each lose about extra_ns to the cause."""

    cause: str
    frame: int
    frames: int
    extra_ns: int
    # Picks among the ways that the cause can come about.
    variant: int


@dataclass(frozen=True)
class World:
    seed: int
    story: str
    frames: int
    hz: float
    # Refreshes to each frame: 2 is half rate.
    interval: int
    # "xr": woken once a frame by the runtime, and the newest finished frame is shown.
    # "vsync": woken once a frame, and every frame is shown in turn.
    # "swap": held back only by its buffers, and every frame is shown in turn.
    pacing: str
    in_flight: int
    batches: int
    # The share of frames that have one small batch more
    uploads: float
    eof: bool
    # A game thread feeds the render thread.
    threaded: bool
    compositor: bool
    # Any of: a busy "thread" elsewhere, the app's own "worker", a "context" of low priority,
    # a "governor" that hunts, a "cap" that does not bind, a short "fence" before each frame
    bystanders: frozenset[str]
    # Besides submitted and retired
    recorded: frozenset[str]
    tgid: bool
    gmu: bool
    counter_restarts: bool
    frequency_events: str
    mhz: int
    doorbell_ns: int
    game_ns: int
    render_ns: int
    # Each batch's part of the render thread's time, and of the GPU's
    render_shares: tuple[float, ...]
    gpu_ns: int
    gpu_shares: tuple[float, ...]
    compositor_ns: int
    # The display takes its frame this long before each refresh.
    latch_ns: int
    # A usual frame takes about latency_ns, and is finished about slack_ns before it is taken.
    latency_ns: int
    slack_ns: int
    # Of each stage's time: the standard deviation, and the slow swing
    jitter: float
    swing: float
    plants: tuple[Plant, ...]

    @property
    def refresh_ns(self) -> float:
        return SECOND / self.hz

    @property
    def period_ns(self) -> float:
        return self.refresh_ns * self.interval

    def __str__(self) -> str:
        marks = [name for name in ("eof", "threaded", "compositor", "gmu") if getattr(self, name)]
        return (f"seed {self.seed} {self.story}: {self.hz:.4g}/{self.interval} Hz {self.pacing} "
                f"in_flight={self.in_flight} batches={self.batches}{'+' * bool(self.uploads)} "
                f"{' '.join(marks)} recorded={','.join(sorted(self.recorded)) or '-'} "
                f"bystanders={','.join(sorted(self.bystanders)) or '-'}")


class Draft:
    """A world in the making. What the caller has fixed stays, whatever is drawn."""

    def __init__(self, fixed: dict[str, Any]) -> None:
        self.__dict__.update(fixed, _fixed=fixed)

    def __setattr__(self, name: str, value: Any) -> None:
        self.__dict__[name] = self._fixed.get(name, value)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name)


def shares(rng: random.Random, count: int) -> tuple[float, ...]:
    weights = [rng.choice([0.15, 1, 1, 3]) * rng.uniform(0.6, 1.4) for _ in range(count)]
    return tuple(weight / sum(weights) for weight in weights)


def some(rng: random.Random, names: tuple[str, ...], chance: float) -> frozenset[str]:
    return frozenset(name for name in names if rng.random() < chance)


def _draw_setting(w: Draft, rng: random.Random) -> None:
    w.hz = rng.choice([30, 45, 59.94, 60, 60, 72, 80, 90, 90, 120]) * rng.uniform(0.9995, 1.0005)
    w.interval = 2 if w.hz > 59 and rng.random() < 0.2 else 1
    w.compositor = w.story != "gpu_wake" and rng.random() < 0.6
    w.pacing = rng.choice(["xr", "xr", "vsync", "swap"] if w.compositor else
                          ["xr", "vsync", "swap", "swap"])
    w.in_flight = rng.choice([1, 2])
    w.batches = rng.randint(1, 4)
    w.uploads = rng.choice([0, 0, 0, 0, 0, 0.03])
    w.eof = rng.random() < 0.4
    w.threaded = rng.random() < 0.6
    w.bystanders = (some(rng, ("thread", "worker", "context", "governor", "cap", "fence"), 0.3)
                    - ({"context"} if w.story == "gpu_wake" else set()))
    # With the scheduler's events, the trace would say why there was no work.
    w.recorded = (some(rng, GROUPS, rng.choice([0, 0.5, 0.5, 0.8, 1]))
                  - ({"sched"} if w.story == "no_work" else set()))
    w.tgid = rng.random() < 0.8
    w.gmu = rng.random() < 0.7
    w.counter_restarts = rng.random() < 0.5
    w.frequency_events = rng.choice(["pwrlevel", "gpu_frequency", "pwrlevel gpu_frequency"])
    w.mhz = rng.choice(LEVELS_MHZ[1:7])
    w.doorbell_ns = rng.randint(40 * US, 300 * US) if w.gmu else rng.randint(5 * US, 30 * US)


def _draw_load(w: Draft, rng: random.Random) -> None:
    """Draws until the app keeps up with the display, with as many frames in flight as it may."""
    refresh = SECOND / w.hz
    period = refresh * w.interval
    w.compositor_ns = round(min(refresh * rng.uniform(0.04, 0.11), 2 * MS)) * w.compositor
    w.latch_ns = round(w.compositor_ns * rng.uniform(2.5, 3.5) + 400 * US if w.compositor else
                       rng.choice([0, rng.uniform(0, MS)]))
    for _ in range(100_000):
        w.game_ns = round(period * rng.uniform(0.05, 0.8))
        w.render_ns = round(period * rng.uniform(0.05, 0.7))
        w.gpu_ns = round(period * rng.uniform(0.15, 0.85))
        w.render_shares, w.gpu_shares = shares(rng, w.batches), shares(rng, w.batches)
        queued = end = 0.0
        for render, gpu in zip(w.render_shares, w.gpu_shares):
            queued += render * w.render_ns
            end = max(end, queued + w.doorbell_ns + 100 * US) + gpu * w.gpu_ns
        taken = (w.compositor_ns + 200 * US) * w.compositor
        ahead = w.threaded and w.pacing == "swap"
        latency = end + w.game_ns * (not ahead) + 300 * US
        w.latency_ns = round(latency + taken * (latency // refresh))
        room = w.in_flight * period - w.latency_ns - w.latch_ns * (w.pacing != "xr")
        w.slack_ns = int(room if w.pacing == "swap" else refresh * rng.uniform(0.1, 0.7))
        cpu = max(w.game_ns, w.render_ns) if w.threaded else w.game_ns + w.render_ns
        if (0.1 * refresh <= w.slack_ns <= room and cpu < 0.85 * period
                and w.gpu_ns + taken * w.interval < 0.88 * period
                and (w.pacing == "swap" or w.latency_ns + w.slack_ns > (w.in_flight - 1) * period)):
            break
    else:
        raise ValueError("no app keeps up with these settings")
    # A tight app is a steady one, or it would stutter with nothing planted.
    spare = w.slack_ns / w.latency_ns
    w.jitter = min(rng.uniform(0.01, 0.08), spare / 5)
    w.swing = min(rng.uniform(0, 0.1), spare / 4)


def _draw_plant(w: Draft, rng: random.Random, cause: str, frame: int) -> Plant:
    period = SECOND / w.hz * w.interval
    size = rng.choice(["harmless", "small", "small", "large", "large", "lasting"])
    frames = rng.randint(5, 40) if size == "lasting" else 1
    extra = {"harmless": w.slack_ns * rng.uniform(0.2, 0.7),
             "small": w.slack_ns + period * rng.uniform(0.05, 0.3),
             "large": w.slack_ns + period * rng.uniform(0.3, 3),
             "lasting": max(period * rng.uniform(0.3, 1), min(w.slack_ns * 1.2, period))}[size]
    if cause == "no_work":
        frames, extra = 1, w.slack_ns + rng.choice([period * rng.uniform(0.3, 4),
                                                    rng.uniform(100, 400) * MS])
    elif cause == "gpu_wake":
        frames, extra = min(frames, 5), min(extra, 40 * MS)
    elif cause in ("low_clock", "thermal") and frames == 1:
        frames = rng.randint(2, 4)
    return Plant(cause, frame, frames, round(extra), rng.randrange(60))


def _draw_plants(w: Draft, rng: random.Random) -> tuple[Plant, ...]:
    causes = [w.story]
    if w.story == "mixed":
        unfit = {"no_work": "sched" in w.recorded,
                 "gpu_wake": w.compositor or "context" in w.bystanders}
        causes = [cause for cause in CAUSES if not unfit.get(cause)]
    plants: list[Plant] = []
    frame = rng.randint(20, 90)
    while w.story != "healthy":
        plant = _draw_plant(w, rng, rng.choice(causes), frame)
        if frame + plant.frames > w.frames - 20:
            break
        plants.append(plant)
        frame += 2 * plant.frames + rng.randint(25, 90)
    return tuple(plants)


def draw(seed: int, **fixed: Any) -> World:
    """Any field of World can be fixed by name."""
    rng, w = random.Random(seed), Draft(fixed)
    w.seed, w.story, w.frames = seed, STORIES[seed % len(STORIES)], rng.randint(300, 600)
    _draw_setting(w, rng)
    _draw_load(w, rng)
    w.plants = _draw_plants(w, rng)
    return World(**{field.name: getattr(w, field.name) for field in fields(World)})
