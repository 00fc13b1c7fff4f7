# SPDX-License-Identifier: GPL-2.0
"""Small traces of the module's events, written in milliseconds, and a reader for their reports."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable

ORIGIN_NS = 100_000_000_000
EOF = 0x100


def ns(ms: float | None) -> int:
    return 0 if ms is None else ORIGIN_NS + round(ms * 1e6)


@dataclass(frozen=True)
class Event:
    at_ns: int
    name: str
    fields: dict[str, int | str]


@dataclass(frozen=True)
class Context:
    pid: int
    ctx: int
    thread: str
    rb: int = 2

    def batch(self, timestamp: int, queued: float | None, ready: float | None,
              submit: float | None, start: float | None, end: float | None,
              active: float | None = None, **changes: int | str) -> Event:
        """A time of None is unknown. The batch is active throughout unless told otherwise."""
        retired = max(ns(submit), ns(end), ns(queued)) + 60_000
        return Event(retired, "adreno_tsync_cmdbatch", {
            "ctx": self.ctx, "timestamp": timestamp, "prio": 4 * self.rb, "rb": self.rb,
            "flags": 0, "pid": self.pid, "tid": self.pid, "queued_ns": ns(queued),
            "ready_ns": ns(ready), "submit_ns": ns(submit), "ring_ns": 0, "start_ns": ns(start),
            "end_ns": ns(end), "gmu_retire_ns": 0, "retired_ns": retired,
            "active_ns": ns(end) - ns(start) if active is None else round(active * 1e6),
            "start_ticks": 0, "end_ticks": 0, "epoch": 1, "boot_offset_ns": 0,
            "error_ns": 2000 if start is not None else 0, "quality": "ok", **changes,
            "thread": self.thread})

    def prompt(self, timestamp: int, start: float, end: float, **changes: int | str) -> Event:
        """A batch that did not wait."""
        event = self.batch(timestamp, start, start, start, start, end)
        event.fields.update(changes)
        return event


GAME = Context(100, 5, "game")
COMPOSITOR = Context(200, 1, "compositor", rb=0)
BROWSER = Context(300, 7, "browser")


def clock(at: float, **changes: int | str) -> Event:
    return Event(ns(at), "adreno_tsync_clock", {
        "cause": "resync", "state": "locked", "reason": "none", "source": "sync", "epoch": 1,
        "sample_ns": ns(at), "anchor_ticks": 1_000_000, "anchor_ns": ns(at), "mult": 873813333,
        "shift": 24, "width": 64, "error_ns": 2000, "error_ppb": 1000, "nominal_hz": 19_200_000,
        "rate_ppb": 12_500, "period_ms": 1000, "spread_ns": 300, "step_ns": 0,
        "boot_offset_ns": 0, **changes})


def lost(begin: float, end: float, events: int, batches: int) -> Event:
    return Event(ns(end), "adreno_tsync_lost", {
        "where": "queue", "events": events, "batches": batches, "on_cpu": -1,
        "from_ns": ns(begin), "to_ns": ns(end)})


def write_trace(path: Path, events: Iterable[Event]) -> Path:
    """Write ftrace text in which each process's main thread has its context's thread name."""
    with path.open("w") as out:
        out.write("# tracer: nop\n")
        for event in sorted(events, key=lambda event: event.at_ns):
            fields = " ".join(f"{key}={hex(int(value)) if key == 'flags' else value}"
                              for key, value in event.fields.items())
            task, pid = event.fields.get("thread", "kworker"), event.fields.get("pid", 9)
            out.write(f"{task:>16}-{pid:<7} ({pid:7}) [000] ..... {event.at_ns / 1e9:.6f}: "
                      f"{event.name}: {fields}\n")
    return path


@dataclass
class Report:
    text: str

    def says(self, words: str) -> bool:
        """Wherever the lines happen to be wrapped"""
        return words in " ".join(self.text.split())

    @property
    def verdict(self) -> str:
        return str(re.findall(r"^Verdict: (\w+)$", self.text, re.M)[0])

    def rows(self, heading: str) -> dict[str, list[str]]:
        """The cells of the table under that heading, by the name of their row."""
        section = self.text.split(f"\n{heading}")[1].split("\n\n")[0]
        rows = [re.split(r"\s{2,}", line.strip()) for line in section.splitlines()[1:]]
        return {row[0]: row[1:] for row in rows}

    @property
    def late_frames(self) -> list[tuple[str, dict[str, tuple[float, str]]]]:
        """Each one's title, and the milliseconds and holders of each phase."""
        text = re.sub(r"\n +and by ", ", ", self.text)
        return [(title, {name: (float(ms), holders) for name, ms, holders in re.findall(
            r"^    ([a-z ]+?) +([\d.]+) ms(?:  GPU held by (.*))?$", body, re.M)})
            for title, body in re.findall(r"^  At (.*)\n((?:    .*\n)+)", text, re.M)]


def run_report(tool: Path, *arguments: str | Path) -> Report:
    done = subprocess.run([tool, "report", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return Report(done.stdout)
