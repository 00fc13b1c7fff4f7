# SPDX-License-Identifier: GPL-2.0
"""A measured figure, and running many guests to get it."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Callable, Iterable, TypeVar

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    note: str = ""
    at_most: float | None = None
    at_least: float | None = None

    @property
    def text(self) -> str:
        return f"{self.value:.0f}" if abs(self.value) >= 100 else f"{self.value:.3g}"

    def __str__(self) -> str:
        target = ""
        if self.at_most is not None:
            target = f"<= {self.at_most:g} " + ("met" if self.value <= self.at_most else "MISSED")
        if self.at_least is not None:
            target = f">= {self.at_least:g} " + ("met" if self.value >= self.at_least else "MISSED")
        return f"  {self.name:<42}{self.text:>12}  {target:<16}{self.note}".rstrip()


def in_parallel(work: Callable[[Job], Outcome], jobs: Iterable[Job]) -> list[Outcome]:
    """Guest time is counted in instructions, so running side by side changes no figure."""
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(work, jobs))
