# SPDX-License-Identifier: GPL-2.0
"""Holds what `compare` says of a pair against how its sides truly differ."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from .pair import EQUAL, LIMIT_PERCENT, SLOWER, Pair
from .pair_trace import Written

STATUS = {"pass": 0, "worse": 3, "cannot_judge": 4}


@dataclass(frozen=True)
class Score:
    pair: Pair
    # Or "refused"
    outcome: str
    # With a limit of 0, for equal runs
    strict: str | None
    # B's means over A's, as the runs came out
    frame_time: float
    work: float

    @property
    def wrong(self) -> bool:
        if self.outcome == "refused":
            return True
        if self.pair.story == "power":
            return self.outcome != "worse"
        return self.outcome == ("pass" if self.pair.story in SLOWER else "worse")

    def __str__(self) -> str:
        return (f"{self.pair}\n    said {self.outcome}; frame time came to "
                f"{self.frame_time - 1:+.1%}, and work to {self.work - 1:+.1%}")


def changes(runs: list[Written]) -> tuple[float, float]:
    """Of frame time and of work"""
    a, b = runs[:len(runs) // 2], runs[len(runs) // 2:]
    return (fmean(run.frame_ns for run in b) / fmean(run.frame_ns for run in a),
            fmean(run.cycles for run in b) / fmean(run.cycles for run in a))


def save(runs: list[Written], folder: Path) -> list[str]:
    """The arguments that name them to `compare`"""
    arguments, count = [], len(runs) // 2
    for index, run in enumerate(runs):
        side = "ab"[index // count]
        path = folder / f"{side}{index % count + 1}.txt"
        path.write_bytes(run.trace)
        arguments += [f"-{side}"] * (count > 1) + [str(path)]
    return arguments


def _outcome(tool: Path, percent: int, arguments: list[str]) -> str:
    done = subprocess.run([tool, "compare", "--fail-over", str(percent), "--json", "-", *arguments],
                          capture_output=True, text=True)
    if done.returncode in (1, 2):
        return "refused"
    outcome = json.loads(done.stdout)["outcome"] if done.returncode >= 0 else "a crash"
    if STATUS.get(outcome) != done.returncode:
        raise RuntimeError(f"compare ended in {outcome}, with {done.returncode}: {done.stderr}")
    return str(outcome)


def rate(tool: Path, pair: Pair, runs: list[Written]) -> Score:
    with tempfile.TemporaryDirectory() as folder:
        arguments = save(runs, Path(folder))
        return Score(pair, _outcome(tool, LIMIT_PERCENT, arguments),
                     _outcome(tool, 0, arguments) if pair.story in EQUAL else None, *changes(runs))
