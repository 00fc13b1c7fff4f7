# SPDX-License-Identifier: GPL-2.0
"""Plants rare troubles under a flight recorder, and holds its files to what was planted."""

import re
from dataclasses import dataclass, field
from types import SimpleNamespace as Row

from rig import guest, records

from . import capture_file

SECOND = 10**9
TRIGGER = 38
RULES = "--on hitch=2 --on fault --on cap --on marker=Checkpoint"
# What the line of its file must say. The others must get no file.
SAID = {"gpu_load": r"hitch=2: .*\(gpu_load\)", "cpu_busy": r"hitch=2: .*LoadLevel \(cpu_busy\)",
        "preempted": r"hitch=2: .*\(preempted\)", "freeze": r"hitch=2: .*AwaitServer",
        "marker": "marker=Checkpoint: ", "fault": r"fault: the GPU faulted .* of game",
        "cap599": "cap: the GPU was capped at 599 MHz"}
LASTS_NS = {"freeze": 7 * SECOND}


@dataclass
class Outcome:
    events: int = 0
    files: int = 0
    missed: list[str] = field(default_factory=list)
    misnamed: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)
    untrusted: list[str] = field(default_factory=list)


def script(seconds: float, troubles: str, last: float, beside: str = "") -> str:
    """`beside` runs meanwhile, and can read the recorder's pid from $recorder."""
    return f"""
        time -o cost -f '%U %S %M' adreno-tsync record --last {last} {RULES} -o rare.tsync \
            -t {seconds + 1} >lines 2>said &
        sleep 0.3
        recorder=$(pidof adreno-tsync)
        ({beside or ":"}) &
        rare-trouble {seconds} {troubles} >planted.csv
        wait
        """


def bursts(planted: list[Row]) -> list[list[Row]]:
    groups: list[list[Row]] = []
    for trouble in (trouble for trouble in planted if trouble.kind in SAID):
        if not groups or trouble.ns - groups[-1][-1].ns > SECOND:
            groups.append([])
        groups[-1].append(trouble)
    return groups


def judge(result: guest.Result, last: float) -> Outcome:
    """Each burst has one file, from `last` before it to nearly a second after."""
    lines = dict(line.split(": ", 1) for line in result.text("lines").splitlines())
    files = {}
    for path in result.folder.glob("rare*.tsync"):
        capture = capture_file.read(path)
        stamps = [row.ns for row in capture.switch]
        files[path.name] = Row(
            began=min(stamps), ended=max(stamps),
            clock="boot_ns" if capture.timebase == capture_file.BOOT else "ns",
            set_off=min(row.ns for row in capture_file.series(capture, TRIGGER)))
    assert files.keys() == lines.keys()
    outcome = Outcome(files=len(files))
    for first, *rest in bursts(records.table(result / "planted.csv")):
        outcome.events += 1
        for name, file in files.items():
            from_ns, to_ns = (getattr(one, file.clock) for one in (first, [first, *rest][-1]))
            to_ns += LASTS_NS.get(first.kind, 0)
            if (abs(file.set_off - from_ns) < SECOND / 4
                    and abs(file.began - (from_ns - last * SECOND)) < SECOND / 4
                    and 0.9 * SECOND < file.ended - to_ns < 2 * SECOND):
                break
        else:
            outcome.missed.append(f"{first.kind} at {first.ns}")
            continue
        del files[name]
        if not re.search(SAID[first.kind], lines[name]):
            outcome.misnamed.append(lines[name])
        # The guilty batch of a fault has no time.
        if first.kind != "fault" and not lines[name].endswith("Verdict: trusted."):
            outcome.untrusted.append(f"{name}: {lines[name]}")
    outcome.others = [f"{name}: {lines[name]}" for name in files]
    return outcome
