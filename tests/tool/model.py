# SPDX-License-Identifier: GPL-2.0
"""A simulated GPU and stock KGSL, which knows when each batch truly ran.

It chooses true times first, and derives ticks and stamps from them. It shares no code with
the tool, and never turns ticks into time.
"""

import math
import random
import statistics
from dataclasses import dataclass, field
from typing import Iterable, Mapping

from . import events as ev

US, MS, SECOND = 10**3, 10**6, 10**9
FRAME_NS = SECOND // 90
CPUS = 4
TASKS = {3: ev.COMPOSITOR, 4: ev.APP, 9: ev.Task(3000, 3001, "overlay", "com.example.overlay")}

FLOOR_NS, MEDIAN_NS, P99_NS = 300, 1000, 5000
SIGMA = (math.log((P99_NS - FLOOR_NS) / (MEDIAN_NS - FLOOR_NS))
         / statistics.NormalDist().inv_cdf(0.99))
# A batch that is further off than this, and than its own bound, is in the wrong place.
MISPLACED_NS = 10 * US

Key = tuple[int, int]


@dataclass(frozen=True)
class Scenario:
    """Contexts always count in step, so their timestamps collide. No power event is traced.

    A frame has 3 to 9 batches, or one if the load is light.
    """

    on_sleep: str = "continue"
    drift_ppm: float = 0
    bits: int = 64
    backlog: bool = False
    lost_syncs: float = 0
    faults: float = 0
    queued: bool = True
    light: bool = False


SCENARIOS = {
    "colliding": Scenario(),
    "backlog": Scenario(backlog=True),
    "restarts": Scenario(on_sleep="restart"),
    "pauses": Scenario(on_sleep="pause"),
    "drift": Scenario(drift_ppm=80),
    "wrap": Scenario(bits=32),
    "lost_syncs": Scenario(lost_syncs=0.2),
    "faults": Scenario(on_sleep="restart", faults=0.005),
    "all": Scenario("restart", -80, 32, backlog=True, lost_syncs=0.2, faults=0.005),
    "light": Scenario(drift_ppm=80, light=True),
    "no_syncs": Scenario(lost_syncs=1, queued=False),
    "all_no_syncs": Scenario("pause", 80, 32, True, lost_syncs=1, faults=0.005, queued=False),
}


@dataclass
class Device:
    scenario: Scenario
    rng: random.Random
    now: int = 5000 * SECOND
    events: list[ev.Event] = field(default_factory=list)
    truth: dict[Key, tuple[int, int]] = field(default_factory=dict)
    newest: int = 0
    zero_ns: int = 0

    def __post_init__(self) -> None:
        # The low word wraps 200 ms in.
        self.zero_ns = self.now + 200 * MS - round(2**32 / self.ticks_per_ns())

    def ticks_per_ns(self) -> float:
        return ev.HZ * (1 + self.scenario.drift_ppm / 1e6) / SECOND

    def ticks(self, ns: int) -> int:
        return int((ns - self.zero_ns) * self.ticks_per_ns()) % (1 << self.scenario.bits)

    def stamp_delay(self) -> int:
        return FLOOR_NS + round(self.rng.lognormvariate(math.log(MEDIAN_NS - FLOOR_NS), SIGMA))

    def queue(self, keys: Iterable[Key]) -> None:
        for ctx, timestamp in keys:
            self.now += self.rng.randint(5 * US, 60 * US)
            if self.scenario.queued:
                self.events.append(ev.queued(self.now, ctx, timestamp, TASKS[ctx], cpu=ctx % CPUS))

    def submit(self, ctx: int, timestamp: int) -> None:
        self.now += self.rng.randint(20 * US, 200 * US)
        ticks, cpu = self.ticks(self.now), self.rng.randrange(CPUS)
        self.now += self.stamp_delay()
        if self.rng.random() >= self.scenario.lost_syncs:
            named = self.newest if self.scenario.backlog else timestamp
            self.events.append(ev.sync(self.now, ctx, named, ticks, cpu))
        self.now += 3 * US + round(self.rng.expovariate(1 / 300))
        self.events.append(ev.submitted(self.now, ctx, timestamp, ticks, cpu=cpu))

    def fault(self, keys: list[Key]) -> None:
        """The first batch hangs. The reset restarts the counter, and all are sent again."""
        for key in keys:
            self.submit(*key)
        self.now += self.rng.randint(5 * MS, 200 * MS)
        self.events.append(ev.Event(self.now, "adreno_cmdbatch_fault",
                                    dict(id=keys[0][0], timestamp=keys[0][1])))
        self.now += self.rng.randint(2 * MS, 20 * MS)
        self.zero_ns = self.now - MS

    def frame(self) -> None:
        began, count = self.now, 1 if self.scenario.light else self.rng.randint(1, 3)
        keys = [(ctx, self.newest + 1 + i) for ctx in TASKS for i in range(count)]
        if self.scenario.light:
            del keys[1:]
        self.newest += count
        self.queue(keys)
        if self.rng.random() < self.scenario.faults:
            self.fault(keys)
        free = seen = 0
        for key in keys:
            self.submit(*key)
            start = max(free + 2 * US, self.now + self.rng.randint(10 * US, 300 * US))
            free = start + self.rng.randint(50 * US, 1500 * US)
            seen = max(seen + US, free + self.rng.randint(40 * US, 250 * US))
            self.truth[key] = start, free
            self.events.append(ev.retired(seen, *key, self.ticks(start), self.ticks(free), cpu=1))
        self.now = max(seen, began + FRAME_NS)

    def sleep(self) -> None:
        asleep = self.rng.randint(10 * MS, 2 * SECOND)
        self.now += 80 * MS + asleep
        if self.scenario.on_sleep == "pause":
            self.zero_ns += asleep
        elif self.scenario.on_sleep == "restart":
            self.zero_ns = self.now - self.rng.randint(MS, 8 * MS)


def simulate(scenario: Scenario, batches: int, seed: int) -> Device:
    device = Device(scenario, random.Random(seed))
    frames = 90
    while len(device.truth) < batches:
        for _ in range(frames):
            device.frame()
        device.sleep()
        frames = round(270 ** device.rng.random())
    return device


@dataclass
class Score:
    """Placed batches are those with times that are not flagged as doubtful."""

    placed: float
    misplaced: int
    p99_ns: int
    inside_bound: float
    median_bound_ns: float


def score(truth: Mapping[Key, tuple[int, int]], rows: Iterable[Mapping[str, str]]) -> Score:
    errors, bounds, sure = [], [], 0
    for row in rows:
        if row["start_ns"]:
            start, end = truth[int(row["ctx"]), int(row["timestamp"])]
            errors.append(max(abs(int(row["start_ns"]) - start), abs(int(row["end_ns"]) - end)))
            bounds.append(int(row["error_ns"]))
            sure += "unlocked" not in row["quality"]
    return Score(
        placed=sure / len(truth),
        misplaced=sum(error > max(bound, MISPLACED_NS) for error, bound in zip(errors, bounds)),
        p99_ns=sorted(errors)[len(errors) * 99 // 100],
        inside_bound=sum(error <= bound for error, bound in zip(errors, bounds)) / len(errors),
        median_bound_ns=statistics.median(bounds))
