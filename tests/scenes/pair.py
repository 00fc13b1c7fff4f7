# SPDX-License-Identifier: GPL-2.0
"""What a pair's seed stands for: the runs on each side of `compare`, and how they truly differ."""

import random
from dataclasses import dataclass, replace

from .clock import MS, SECOND
from .world import LEVELS_MHZ, shares, some

LIMIT_PERCENT = 5
TWICE = 1 + 2 * LIMIT_PERCENT / 100
# The standard deviation of a whole run's work, in a noisy pair
NOISE = 0.03

EQUAL = ("equal", "equal_noisy")
SLOWER = ("more_work", "hidden_work", "longer_frames", "more_hitches", "halved_rate", "compute",
          "slower_noisy")
# Seeds take these in turn.
STORIES = (*EQUAL, *SLOWER, "faster", "power")
# Only KGSL's events can show these.
OF_WORK = ("more_work", "hidden_work", "compute", "power")


@dataclass(frozen=True)
class Run:
    frames: int
    # "vsync": a frame begins at a refresh. "free" and "compute": as soon as it can.
    pacing: str
    # The display's rate, or 0
    hz: float
    interval: int
    in_flight: int
    cpu_ns: float
    # At this run's frequency
    gpu_ns: float
    mhz: int
    gpu_shares: tuple[float, ...]
    # Each frame's first so many batches are a second context's.
    moved: int
    # Of each frame's times: the most that they scatter either way, and a slow drift's deviation
    scatter: float
    drift: float
    # The share of frames that stall by chance; how many more do; and for how long
    chance: float
    stalls: int
    stall_ns: float
    # Another process draws too.
    overlay: bool
    eof: bool
    recorded: frozenset[str]
    # The app's and the overlay's; of the contexts, the app has the first two.
    pids: tuple[int, ...] = (4300, 5200)
    contexts: tuple[int, ...] = (7, 8, 11)


@dataclass(frozen=True)
class Pair:
    seed: int
    story: str
    change: str
    a: tuple[Run, ...]
    b: tuple[Run, ...]

    @property
    def traits(self) -> list[str]:
        a, b = self.a[0], self.b[0]
        return [name for name, has in dict(
            restarted=a.pids != b.pids, moved=a.moved != b.moved,
            no_frame_ends=not a.eof and "markers" not in a.recorded,
            no_kgsl="batches" not in a.recorded).items() if has]

    def __str__(self) -> str:
        a = self.a[0]
        marks = self.traits + [name for name in ("eof", "overlay") if getattr(a, name)]
        return (f"pair {self.seed} {self.story}: {self.change}, {len(self.a)} a side, {a.frames} "
                f"frames {a.pacing} {a.hz:.0f}/{a.interval} Hz in_flight={a.in_flight} "
                f"batches={len(a.gpu_shares)} {' '.join(marks)} "
                f"recorded={','.join(sorted(a.recorded))}")


def _recorded(rng: random.Random, story: str, pacing: str) -> tuple[frozenset[str], bool]:
    """The groups, and whether the EOF flag is set"""
    groups = some(rng, ("queued", "vsync", "frequency"), 0.7) | {"batches"}
    if story == "hidden_work":
        groups |= {"frequency"}
    kind = rng.random()
    if kind < 0.15 and story not in OF_WORK and pacing != "compute":
        return groups & {"vsync"} | {"markers"}, False
    if kind > 0.8 and story != "power":
        return groups, False
    if pacing == "compute" or rng.random() < 0.6:
        return groups | {"markers", "queued"}, pacing != "compute" and rng.random() < 0.4
    return groups, True


def _base(rng: random.Random, story: str) -> Run:
    pacing = rng.choice({"compute": ["compute"], "longer_frames": ["free"],
                         "more_hitches": ["vsync"], "halved_rate": ["vsync"], "power": ["vsync"]
                         }.get(story, ["vsync", "vsync", "vsync", "free", "free", "compute"]))
    hz = rng.choice([60, 72, 90, 120]) * (pacing == "vsync" or pacing == "free"
                                          and rng.random() < 0.5)
    if pacing == "vsync":
        frame_ns = SECOND / hz
        cpu_ns, gpu_ns = frame_ns * rng.uniform(0.1, 0.6), frame_ns * rng.uniform(0.2, 0.65)
    else:
        frame_ns = rng.uniform(2, 30) * MS
        cpu_ns, gpu_ns = frame_ns, frame_ns * rng.uniform(0.2, 0.6)
        if story != "longer_frames" and rng.random() < 0.7:
            cpu_ns, gpu_ns = gpu_ns, cpu_ns
    recorded, eof = _recorded(rng, story, pacing)
    batches = rng.choice([1, 1, 2, 3])
    return Run(frames=rng.randint(120, 240) if "noisy" in story else rng.randint(200, 500),
               pacing=pacing, hz=hz, interval=1,
               in_flight=1 if pacing == "compute" else rng.randint(2, 3), cpu_ns=cpu_ns,
               gpu_ns=gpu_ns, mhz=rng.choice(LEVELS_MHZ[2:9]), gpu_shares=shares(rng, batches),
               moved=rng.choice([0, rng.randrange(batches)]), scatter=rng.uniform(0.01, 0.2),
               drift=rng.choice([0, rng.uniform(0, 0.02)]), chance=rng.choice([0, 0, 0.005]),
               stalls=0, stall_ns=frame_ns * rng.uniform(1, 2),
               overlay=bool(hz) and rng.random() < 0.3, eof=eof, recorded=recorded)


def _scaled(run: Run, cpu: float = 1, gpu: float = 1) -> Run:
    return replace(run, cpu_ns=run.cpu_ns * cpu, gpu_ns=run.gpu_ns * gpu)


def _clocked_up(run: Run) -> Run:
    """The same work, at the next frequency that is a tenth higher"""
    mhz = min(mhz for mhz in LEVELS_MHZ if mhz >= run.mhz * TWICE)
    return replace(_scaled(run, gpu=run.mhz / mhz), mhz=mhz)


def _hitching(rng: random.Random, run: Run) -> Run:
    """Each stall costs a few refreshes. Together they add a tenth to the mean frame time."""
    missed = rng.randint(1, 4)
    return replace(run, stalls=int(run.frames * (TWICE - 1) / missed) + 1, chance=0,
                   stall_ns=missed * SECOND / run.hz)


def _speed_up(rng: random.Random, run: Run) -> tuple[str, Run, Run]:
    less = rng.choice([0.99, rng.uniform(0.9, 0.99), rng.uniform(0.5, 0.9)])
    choices = [(f"{less:.2f} of the GPU work", run, _scaled(run, gpu=less)),
               (f"{less:.2f} of the CPU work", run, _scaled(run, cpu=less)),
               (f"{less:.2f} of all work", run, _scaled(run, less, less)),
               ("a higher clock", run, _clocked_up(run))]
    if run.pacing == "vsync":
        choices += [("fewer hitches", _hitching(rng, run), replace(run, chance=0)),
                    ("twice the rate", replace(run, interval=2), run)]
    return rng.choice(choices)


def _sides(rng: random.Random, story: str, run: Run) -> tuple[str, Run, Run]:
    match story:
        case "more_work" | "compute":
            return "10% more GPU work", run, _scaled(run, gpu=TWICE)
        case "hidden_work":
            return "10% more GPU work, clocked up", run, _clocked_up(_scaled(run, gpu=TWICE))
        case "longer_frames":
            return "10% more CPU work", run, _scaled(run, cpu=TWICE)
        case "more_hitches":
            return "hitches add 10%", replace(run, chance=0), _hitching(rng, run)
        case "halved_rate":
            return "half the rate", run, replace(run, interval=2)
        case "slower_noisy":
            if run.pacing == "vsync" and "batches" not in run.recorded:
                # The display would hide it.
                run = replace(run, pacing="free")
            return "10% more of all work", run, _scaled(run, TWICE, TWICE)
        case "faster":
            return _speed_up(rng, run)
        case "power":
            run = replace(run, frames=900, scatter=0.2, drift=0, chance=0)
            return "8% more GPU work", run, _scaled(run, gpu=1.08)
    return "no change", run, run


def _restarted(rng: random.Random, run: Run) -> Run:
    """The old ids come back, perhaps as another's."""
    return replace(run, pids=tuple(rng.sample(range(1000, 30_000, 100), 2)),
                   contexts=tuple(rng.sample((*run.contexts, 12), 3)))


def draw(seed: int) -> Pair:
    rng, story = random.Random(f"pair {seed}"), STORIES[seed % len(STORIES)]
    change, a, b = _sides(rng, story, _base(rng, story))
    if rng.random() < 0.3:
        b = replace(b, moved=rng.randrange(len(b.gpu_shares)))
    count, noise = (rng.randint(3, 5), NOISE) if "noisy" in story else (1, 0)
    runs = [_scaled(run, rng.gauss(1, noise), rng.gauss(1, noise))
            for run in [a] * count + [b] * count]
    if rng.random() < 0.5:
        runs[1:] = [_restarted(rng, run) for run in runs[1:]]
    return Pair(seed, story, change, tuple(runs[:count]), tuple(runs[count:]))
