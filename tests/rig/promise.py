# SPDX-License-Identifier: GPL-2.0
"""What is promised of a healthy device, and a tally of one run against it. For module and tool."""

import statistics
from dataclasses import dataclass
from types import SimpleNamespace as Row
from typing import Sequence

from . import records
from .guest import Result

SECOND = 10**9
UNRELIABLE = 2
MAX_UNTIMED_PERCENT = 1
MAX_UNLOCKED_PERCENT = 5
# By kind of scene. A deep queue has no target: its batches run far from their samples.
MEDIAN_BOUND_NS = {"sync": 40_000, "no_sync": 40_000, "sync_cores": 50_000,
                   "no_sync_cores": 80_000, "sparse": 100_000, "long": 5_000_000, "deep": None}


@dataclass(frozen=True)
class Tally:
    """Batches in flight for a second or more may be unlocked, and are not counted as such."""
    kind: str
    batches: int
    outside: int
    unreliable: bool
    untimed_percent: float
    unlocked_percent: float
    median_bound_ns: float

    def shortfalls(self) -> list[str]:
        bound_ns = MEDIAN_BOUND_NS[self.kind]
        return [name for name, failed in {
            "outside": self.outside, "unreliable": self.unreliable,
            "untimed": self.untimed_percent > MAX_UNTIMED_PERCENT,
            "unlocked": self.unlocked_percent > MAX_UNLOCKED_PERCENT,
            "bound": bound_ns and self.median_bound_ns > bound_ns}.items() if failed]


def tally(kind: str, pairs: Sequence[tuple[Row, Row]], unreliable: bool) -> Tally:
    """Each pair is the record and the truth of a batch that ran."""
    timed = [(batch, true) for batch, true in pairs if batch.start_ns]
    unlocked = [batch for batch, true in timed
                if "unlocked" in batch.quality and true.end_ns - true.submit_ns < SECOND]
    return Tally(kind, len(pairs),
                 sum(records.error_ns(batch, true) > batch.error_ns for batch, true in timed),
                 unreliable or any("unreliable" in batch.quality for batch, _ in pairs),
                 100 - 100 * len(timed) / len(pairs), 100 * len(unlocked) / len(pairs),
                 statistics.median([batch.error_ns for batch, _ in timed] or [float("inf")]))


def tally_guest(kind: str, result: Result) -> Tally:
    """Of a scenario's ring and truth. Each batch must be there, once."""
    ring = records.ring(result / "ring")
    pairs = records.paired(records.of_kind(ring, "batch"), records.table(result / "truth.csv"))
    return tally(kind, [pair for pair in pairs if pair[1].fate == "retired"],
                 any(clock.state == UNRELIABLE for clock in records.of_kind(ring, "clock")))
