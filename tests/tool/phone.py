# SPDX-License-Identifier: GPL-2.0
"""Healthy phones whose stamps, loads and clocks are as awkward as real ones.

As in model.py, true times come first, and ticks and stamps are derived from them.
"""

import bisect
import math
import random
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import SimpleNamespace as Row

from rig import promise

from . import events as ev
from .model import MS, SECOND, US
from .run import convert
from .wire import as_perfetto

BEGIN_NS = 5000 * SECOND


@dataclass(frozen=True)
class Scene:
    """The phone wakes `wakes` times, and each time queues `frames` bursts of batches."""

    kind: str
    wakes: int = 1
    frames: int = 900
    period_ns: int = SECOND // 90
    burst: tuple[int, int] = (1, 4)
    batch_ns: int = 2 * MS
    idle_ns: int = 80 * MS
    asleep_ns: int = 400 * MS
    restarts: bool = True
    # The least delay of a sync stamp on each core. Submitted follows by twice that, or 3 us.
    floors_ns: tuple[int, ...] = (300,)
    cold_ns: int = 0
    skew_ns: int = 0
    late_ns: int = 0
    coalesce_ns: int = 0
    slew_ppm: int = 0
    events: str = "queued sync gmu power"


CORES = (100, 1500, 10 * US)
SPARSE = Scene("sparse", wakes=150, frames=1, burst=(1, 3), floors_ns=CORES, cold_ns=30 * US)
LONG = Scene("long", wakes=10, frames=1, burst=(1, 1), batch_ns=2 * SECOND, cold_ns=30 * US)
DEEP = Scene("deep", frames=5, period_ns=900 * MS, burst=(200, 200), batch_ns=4 * MS)
SCENES = {
    "fast-core": Scene("sync", floors_ns=(100,), skew_ns=-2 * US),
    "slow-core": Scene("sync", floors_ns=(10 * US,), skew_ns=2 * US),
    "one-a-frame-at-30-hz": Scene("sync", period_ns=SECOND // 30, burst=(1, 1), batch_ns=8 * MS),
    "cores": Scene("sync_cores", floors_ns=CORES, skew_ns=2 * US),
    "bare": Scene("no_sync", events=""),
    "bare-slow-core": Scene("no_sync", floors_ns=(10 * US,), skew_ns=2 * US, events=""),
    "bare-cores": Scene("no_sync_cores", floors_ns=CORES, skew_ns=2 * US, events=""),
    "animations": Scene("sync_cores", wakes=20, frames=30, floors_ns=CORES, cold_ns=30 * US),
    "naps-bare": Scene("sparse", wakes=100, frames=2, burst=(1, 1), idle_ns=5 * MS,
                       asleep_ns=15 * MS, events=""),
    "blink": SPARSE,
    "blink-no-gmu-sync": replace(SPARSE, events="queued sync power"),
    "blink-bare": replace(SPARSE, events=""),
    "1-hz": replace(SPARSE, burst=(1, 1), asleep_ns=900 * MS, restarts=False, events="sync"),
    "1-hz-slewed": replace(SPARSE, burst=(1, 1), asleep_ns=900 * MS, restarts=False, slew_ppm=500),
    "compute-2-s": LONG,
    "compute-8-s": replace(LONG, batch_ns=8 * SECOND, restarts=False, events=""),
    "compute-8-s-slewed": replace(LONG, batch_ns=8 * SECOND, restarts=False, slew_ppm=500),
    "deep": DEEP,
    "deep-late-slewed": replace(DEEP, late_ns=20 * MS, slew_ppm=500, events=""),
    "late-6-ms": Scene("sync", late_ns=6 * MS),
    "late-50-ms": Scene("sync", wakes=5, frames=180, late_ns=50 * MS),
    "late-blink": replace(SPARSE, late_ns=20 * MS),
    "coalesced": Scene("no_sync", coalesce_ns=50 * MS, events=""),
    "slewed": Scene("sync", frames=2700, slew_ppm=500),
    "slewed-bare-cores": Scene("no_sync_cores", frames=2700, floors_ns=CORES, slew_ppm=500,
                               events=""),
}
# One batch a frame at 30 Hz, ending half-way between two samples, where the bound is widest.
# Most miss the target for its width, so each is a row of its own in the benchmark.
SLOW = Scene("sync", period_ns=SECOND // 30, burst=(1, 1), batch_ns=16 * MS, floors_ns=(10 * US,),
             skew_ns=-2 * US)
SLOW_WAKES = replace(SLOW, wakes=40, frames=10, cold_ns=30 * US)
SLOW_SCENES = {
    "30_hz_sync": SLOW,
    "30_hz_no_sync": replace(SLOW, kind="no_sync", events=""),
    "30_hz_wakes_sync": SLOW_WAKES,
    "30_hz_wakes_no_sync": replace(SLOW_WAKES, kind="no_sync", events=""),
}
SLOW_SCENES |= {f"{name}_slewed": replace(scene, slew_ppm=500)
                for name, scene in SLOW_SCENES.items()}


@dataclass
class Phone:
    scene: Scene
    rng: random.Random
    now: int = BEGIN_NS
    events: list[ev.Event] = field(default_factory=list)
    truth: list[Row] = field(default_factory=list)
    # From each time on: how far the trace's clock is behind the crystal, and how fast that grows
    slews: list[tuple[int, float, float]] = field(default_factory=lambda: [(0, 0, 0)])
    zero_ns: float = 0
    floor_ns: int = 0
    moves_ns: int = 0
    read_ns: int = 0
    free_ns: int = 0
    seen_ns: int = 0

    def stretch(self, shortest_ns: int, longest_ns: int) -> int:
        return round(shortest_ns * (longest_ns / shortest_ns) ** self.rng.random())

    def crystal_ns(self, ns: int) -> float:
        while self.slews[-1][0] <= ns:
            from_ns, behind_ns, rate = self.slews[-1]
            to_ns = max(from_ns, BEGIN_NS) + self.stretch(300 * MS, 10 * SECOND)
            share = self.rng.choice([-1, 1, self.rng.uniform(-1, 1)])
            self.slews.append((to_ns, behind_ns + rate * (to_ns - from_ns),
                               share * self.scene.slew_ppm / 1e6))
        from_ns, behind_ns, rate = self.slews[bisect.bisect(self.slews, (ns, math.inf)) - 1]
        return ns + behind_ns + rate * (ns - from_ns)

    def ticks(self, ns: int) -> int:
        return int((self.crystal_ns(ns) - self.zero_ns) * ev.HZ / SECOND)

    def trace(self, name: str, event: ev.Event) -> None:
        if name in self.scene.events:
            self.events.append(event)

    def read_counter(self) -> int:
        """Time passes until the sync event is stamped."""
        cold, self.read_ns = self.now - self.read_ns > 40 * MS, self.now
        if self.now > self.moves_ns:
            self.floor_ns = self.rng.choice(self.scene.floors_ns)
            self.moves_ns = self.now + self.stretch(2 * MS, 5 * SECOND)
        jitter_ns = max(700, self.floor_ns / 5) * self.rng.lognormvariate(0, 0.75)
        cold_ns = cold * self.rng.uniform(0, self.scene.cold_ns)
        self.now += round(self.floor_ns + jitter_ns + cold_ns)
        return self.ticks(self.read_ns)

    def batch(self) -> None:
        scene, rng, key = self.scene, self.rng, (7, len(self.truth) + 1)
        self.now += rng.randint(5 * US, 60 * US)
        ticks = self.read_counter()
        self.trace("sync", ev.sync(self.now, *key, ticks))
        # KGSL's own stamp is in a clock that is never slewed.
        secs, usecs = divmod(int(self.crystal_ns(self.now)) // US, 10**6)
        self.now += max(3 * US, 2 * self.floor_ns) + rng.randint(0, US)
        self.events.append(ev.submitted(self.now, *key, ticks))
        self.events[-1].fields.update(secs=secs, usecs=usecs)

        start = max(self.free_ns + 2 * US, self.now + rng.randint(10 * US, 300 * US))
        end = self.free_ns = start + rng.randint(scene.batch_ns * 4 // 5, scene.batch_ns)
        due = end + scene.late_ns + -end % (scene.coalesce_ns or 1)
        self.seen_ns = max(self.seen_ns + US, due + rng.randint(40 * US, 250 * US))
        self.events.append(ev.retired(self.seen_ns, *key, self.ticks(start + scene.skew_ns),
                                      self.ticks(end + scene.skew_ns), cpu=1))
        self.truth.append(Row(submit_ns=self.read_ns, start_ns=start, end_ns=end))

    def power_up(self) -> None:
        if self.scene.restarts:
            self.zero_ns = self.crystal_ns(self.now) - self.rng.randint(MS, 2 * MS)
        if "gmu" in self.scene.events:
            ticks = self.read_counter()
            self.events.append(ev.Event(self.now, "gmu_ao_sync", dict(ticks=ticks)))
        self.now += self.rng.randint(MS, 8 * MS)
        self.trace("power", ev.power(self.now, 2))

    def wake(self) -> None:
        for frame in range(self.scene.frames):
            began = self.now
            for number in range(self.rng.randint(*self.scene.burst)):
                self.now += self.rng.randint(5 * US, 60 * US)
                self.trace("queued", ev.queued(self.now, 7, len(self.truth) + 1, cpu=2))
                if not frame and not number:
                    self.power_up()
                self.batch()
            self.now = max(self.now, began + self.scene.period_ns)
        self.now = max(self.now, self.seen_ns) + self.scene.idle_ns
        self.trace("power", ev.power(self.now, 0x80))
        self.now += self.scene.asleep_ns


def simulate(scene: Scene, seed: int) -> Phone:
    phone = Phone(scene, random.Random(seed))
    for _ in range(scene.wakes):
        phone.wake()
    return phone


def record_of(row: dict[str, str]) -> Row:
    return Row(quality=set(row["quality"].split("|")),
               **{name: int(row[name] or 0) for name in ("start_ns", "end_ns", "error_ns")})


def tallies(tool: Path, scene: Scene, seed: int) -> list[promise.Tally]:
    """One for the text of the trace and one for its Perfetto form. Each batch must have one row."""
    phone, found = simulate(scene, seed), []
    for data in ev.as_text(phone.events), as_perfetto(phone.events):
        result = convert(tool, data)
        rows = result.rows
        assert [int(row["timestamp"]) for row in rows] == list(range(1, len(phone.truth) + 1))
        found.append(promise.tally(scene.kind, list(zip(map(record_of, rows), phone.truth)),
                                   "unreliable" in result.messages))
    return found


def condemned_ms(tool: Path, skew_ns: int, seed: int) -> float:
    """How soon a phone whose GPU ticks are that far off has a batch flagged unreliable."""
    phone = simulate(Scene("sync", frames=200, skew_ns=skew_ns, restarts=False), seed)
    rows = convert(tool, ev.as_text(phone.events)).rows
    assert all("unlocked" in row["quality"] for row in rows if row["start_ns"])
    return min([(int(row["retired_ns"]) - BEGIN_NS) / MS for row in rows
                if "unreliable" in row["quality"]] or [math.inf])
