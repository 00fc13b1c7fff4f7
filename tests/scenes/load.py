# SPDX-License-Identifier: GPL-2.0
"""What a load's seed stands for: an app that something limits, steadily or in a few stretches.

Each stretch is a World. It has two more kinds of pacing, in which the newest frame is shown:
"timer" sleeps until its own next tick, and "free" waits for nothing but the GPU.
"""

import math
import random
from dataclasses import dataclass, replace

from . import world as worlds
from .clock import MS, SECOND
from .world import GROUPS, LEVELS_MHZ, Plant, World, shares, some

STEADY = ("paced", "chosen", "timer", "gpu_synced", "cpu_synced", "gpu_free", "cpu_free",
          "uncapped", "compute")
CHANGING = ("display_rate", "chosen_rate", "limit", "cap", "load")
# Seeds take these in turn.
STORIES = (*STEADY, *STEADY, *CHANGING)
# One seed in so many runs for minutes.
LONG_EVERY = 151
RATES = (60, 72, 80, 90, 120)
# A timer's rate, and a display's that it does not divide
JUDDERS = ((60, 72), (60, 72), (60, 90), (45, 60), (40, 60), (50, 60), (72, 90), (30, 72),
           (90, 120))
NO_CAP = LEVELS_MHZ[0]


@dataclass(frozen=True)
class Stretch:
    world: World
    # As it was meant. The truth is measured.
    limit: str
    cap_mhz: int = NO_CAP
    seconds: float = 0


@dataclass(frozen=True)
class Load:
    seed: int
    story: str
    stretches: tuple[Stretch, ...]
    display: bool
    timer_hz: float
    contexts: int
    # KGSL's events are recorded.
    batches: bool

    @property
    def world(self) -> World:
        return self.stretches[0].world

    @property
    def evident(self) -> bool:
        """The trace has all that it takes to name the limit."""
        recorded = self.world.recorded
        return (self.batches and recorded >= {"queued", "sched"}
                and ("markers" in recorded or self.world.eof)
                and ("vsync" in recorded or not self.display))

    def __str__(self) -> str:
        world = self.world
        marks = [name for name in ("eof", "threaded", "compositor") if getattr(world, name)]
        marks += ["no_batches"] * (not self.batches) + ["evident"] * self.evident
        rate = f"{world.hz:.0f}/{world.interval} Hz" if self.display else "no display"
        return (f"load {self.seed} {self.story}: {rate} {world.pacing}"
                + f" at {self.timer_hz:.0f}" * bool(self.timer_hz)
                + f" in_flight={world.in_flight} batches={world.batches} contexts={self.contexts} "
                f"{' '.join(marks)} recorded={','.join(sorted(world.recorded)) or '-'} "
                f"bystanders={','.join(sorted(world.bystanders)) or '-'} "
                f"plants={len(world.plants)}")


def _cpu_ns(world: World) -> int:
    return (max(world.game_ns, world.render_ns) if world.threaded else
            world.game_ns + world.render_ns)


def _frame_ns(world: World) -> float:
    """Roughly"""
    return max(_cpu_ns(world), world.gpu_ns, world.period_ns * (world.pacing != "free"))


def _paced(rng: random.Random, hz: float) -> World:
    """An app that keeps up at full rate"""
    in_flight = rng.randint(1, 3)
    while True:
        world = worlds.draw(rng.getrandbits(48), story="healthy", interval=1, uploads=0,
                            hz=hz * rng.uniform(0.9995, 1.0005), in_flight=min(in_flight, 2))
        if abs(math.log(_cpu_ns(world) / world.gpu_ns)) > 0.25:
            return replace(world, in_flight=in_flight, swing=min(world.swing, 0.05))


def _bound(rng: random.Random, world: World, limit: str, slower_ns: float) -> Stretch:
    other_ns = slower_ns * rng.uniform(0.1, 0.8)
    gpu_ns, cpu_ns = (slower_ns, other_ns) if limit == "gpu_bound" else (other_ns, slower_ns)
    part = rng.uniform(0.15, 0.8)
    threads = [cpu_ns * part, cpu_ns * (1 if world.threaded else 1 - part)]
    rng.shuffle(threads)
    return Stretch(replace(world, gpu_ns=round(gpu_ns), game_ns=round(threads[0]),
                           render_ns=round(threads[1])), limit)


def _overrun(rng: random.Random, world: World, limit: str) -> Stretch:
    """Too slow for the display, and yet about 30 fps or more"""
    while True:
        stretch = _bound(rng, world, limit, world.refresh_ns * rng.uniform(1.1, 2.6))
        slow = stretch.world
        if (slow.game_ns + slow.render_ns + slow.gpu_ns if slow.in_flight == 1 else
                _frame_ns(slow)) < 31 * MS:
            return stretch


def _log_uniform(rng: random.Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def _with_batches(rng: random.Random, world: World, count: int) -> World:
    return replace(world, batches=count, render_shares=shares(rng, count),
                   gpu_shares=shares(rng, count))


def _steady(rng: random.Random, story: str, timer: tuple[int, int]) -> Stretch:
    limit = f"{story[:3] if '_' in story else rng.choice(['gpu', 'gpu', 'cpu'])}_bound"
    if story == "paced":
        return Stretch(_paced(rng, rng.choice((30, 45, 144, *RATES))), "paced")
    if story == "timer":
        world = _paced(rng, timer[0])
        return Stretch(replace(world, hz=timer[1], pacing="timer"), "paced")
    world = _paced(rng, rng.choice(RATES))
    if story == "chosen":
        return Stretch(replace(world, interval=rng.randint(2, round(world.hz) // 30)), "paced")
    world = replace(world, jitter=rng.uniform(0.01, 0.08), swing=rng.uniform(0, 0.05))
    if story.endswith("synced"):
        return _overrun(rng, world, limit)
    world = replace(world, pacing="free")
    if story == "uncapped":
        ns = _log_uniform(rng, 0.6 * MS, 0.85 * world.refresh_ns)
        # It takes the CPU a while to queue each.
        return _bound(rng, _with_batches(rng, world, min(world.batches, math.ceil(ns / MS))),
                      limit, ns)
    if story == "compute":
        world = replace(world, threaded=False, eof=False, in_flight=rng.choice([1, 1, 2]))
        return _bound(rng, _with_batches(rng, world, rng.randint(1, 6)), limit,
                      _log_uniform(rng, 3 * MS, 30 * MS))
    return _overrun(rng, world, limit)


def _states(rng: random.Random, story: str) -> list[Stretch]:
    """A change from any of these to any other is a new phase."""
    if story == "display_rate":
        rates = rng.sample((60, 72, 90, 120), rng.randint(2, 3))
        world = _paced(rng, max(rates))
        return [Stretch(replace(world, hz=hz), "paced") for hz in rates]
    world = _paced(rng, rng.choice(RATES))
    if story == "chosen_rate":
        return [Stretch(replace(world, interval=interval), "paced")
                for interval in range(1, 1 + min(3, round(world.hz) // 30))]
    if story == "limit":
        return [Stretch(world, "paced"), _overrun(rng, world, "gpu_bound"),
                _overrun(rng, world, "cpu_bound")]
    if story == "cap":
        mhz = rng.choice([mhz for mhz in LEVELS_MHZ if 0.45 < mhz / world.mhz < 0.85])
        if rng.random() < 0.3:
            # It keeps up under the cap too.
            world = replace(world, gpu_ns=world.gpu_ns * mhz // world.mhz)
            return [Stretch(world, "paced"), Stretch(world, "paced", mhz)]
        while world.gpu_ns * world.mhz / LEVELS_MHZ[-2] < 1.15 * world.refresh_ns:
            world = _paced(rng, rng.choice(RATES))
        mhz = next(mhz for mhz in LEVELS_MHZ
                   if world.gpu_ns * world.mhz / mhz >= 1.15 * world.refresh_ns)
        return [Stretch(world, "paced"), Stretch(world, "gpu_bound", mhz)]
    world = replace(world, pacing=rng.choice(["free", "swap"]), in_flight=3)
    ns = (world.refresh_ns * rng.uniform(1.1, 1.3) if world.pacing == "swap" else
          _log_uniform(rng, 3 * MS, 20 * MS))
    light = _bound(rng, world, rng.choice(["gpu_bound", "cpu_bound"]), ns)
    world, more = light.world, rng.uniform(1.28, 1.6)
    return [light, replace(light, world=replace(
        world, gpu_ns=round(world.gpu_ns * more), game_ns=round(world.game_ns * more),
        render_ns=round(world.render_ns * more)))]


def _stretches(rng: random.Random, story: str, timer: tuple[int, int], long: bool) -> list[Stretch]:
    if story in STEADY:
        stretch = _steady(rng, story, timer)
        seconds, frames = ((240, 20_000) if long else (rng.uniform(10, 20), 2500)
                           if rng.random() < 0.25 else (rng.uniform(3, 5), 1200))
        return [replace(stretch, seconds=min(seconds, frames * _frame_ns(stretch.world) / SECOND))]
    states = _states(rng, story)
    chain = [rng.choice(states)]
    for _ in range(4 if long else rng.choice([1, 1, 2, 3])):
        chain.append(rng.choice([state for state in states if state is not chain[-1]]))
    return [replace(one, seconds=rng.uniform(4, 90 if long else 7)) for one in chain]


def _plants(rng: random.Random, stretches: list[Stretch]) -> tuple[Plant, ...]:
    """Single hitches, far apart"""
    frames = sum(one.seconds * SECOND / _frame_ns(one.world) for one in stretches)
    plants, frame = [], rng.randint(20, 200)
    while frame < frames:
        extra_ns = _frame_ns(stretches[0].world) * rng.uniform(1, 4)
        plants.append(Plant(rng.choice(["cpu_busy", "cpu_blocked", "gpu_load"]), frame, 1,
                            round(extra_ns), rng.randrange(60)))
        frame += rng.randint(150, 500)
    return tuple(plants)


def _recorded(rng: random.Random, story: str, eof: bool) -> tuple[frozenset[str], bool]:
    """The groups, and whether KGSL's are among them"""
    groups, kind = some(rng, GROUPS, rng.choice([0, 0.5, 0.5, 0.8])), rng.random()
    if story in CHANGING or kind < 0.55:
        groups |= {"queued", "sched", "vsync"} | (set() if eof else {"markers"})
        return groups | ({"cap"} if story == "cap" else set()), True
    if kind < 0.65 and story != "compute":
        return frozenset({"markers"} | some(rng, ("sched", "vsync"), 0.7)), False
    return groups, True


def draw(seed: int) -> Load:
    rng, story = random.Random(f"load {seed}"), STORIES[seed % len(STORIES)]
    timer = rng.choice(JUDDERS)
    stretches = _stretches(rng, story, timer, seed % LONG_EVERY == LONG_EVERY - 1)
    world = stretches[0].world
    display = story != "compute" and (story != "uncapped" or rng.random() < 0.7)
    recorded, batches = _recorded(rng, story, world.eof)
    plants = _plants(rng, stretches) if rng.random() < 0.4 else ()
    bystanders = some(rng, ("thread", "worker", "streamer", "governor"), 0.3)
    stretches = [replace(one, world=replace(
        one.world, plants=plants, bystanders=bystanders, compositor=world.compositor and display,
        recorded=recorded if display else recorded - {"vsync"})) for one in stretches]
    return Load(seed, story, tuple(stretches), display, timer[0] * (story == "timer"),
                rng.randint(1, min(2, world.batches)), batches)
