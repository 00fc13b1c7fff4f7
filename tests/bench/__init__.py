# SPDX-License-Identifier: GPL-2.0
"""make bench: prints the tables and writes build/bench.csv."""

import csv
from typing import Callable

from rig import guest, kernel, real
from rig.host import BUILD, RigError, say

from . import accuracy, bound, cost, real_cost, watching
from .table import Figure


def _tool() -> list[Figure]:
    from tool import bench
    return [Figure(name, value) for name, value in bench.rows()]


def _frames() -> list[Figure]:
    from scenes import figures
    return figures.figures()


def _limits() -> list[Figure]:
    from scenes import limits
    return limits.figures()


def _gate() -> list[Figure]:
    from scenes import gate
    return gate.figures()


def _page() -> list[Figure]:
    from . import page
    return page.figures()


def main(only: str) -> None:
    main_kernel = kernel.find(kernel.MAIN)
    tables: dict[str, tuple[str, Callable[[], list[Figure]]]] = {
        "accuracy": ("Accuracy against a simulated KGSL in QEMU",
                     lambda: accuracy.figures(main_kernel)),
        "bound": ("The bound on simulated healthy devices", lambda: bound.figures(main_kernel)),
        "cost": ("Cost in instructions, under QEMU's -icount shift=0",
                 lambda: cost.figures(main_kernel)),
        "watch": ("The flight recorder, over an hour of a simulated game",
                  lambda: watching.figures(main_kernel)),
        "frames": ("Hitches and their causes, in real traces and generated scenes", _frames),
        "limits": ("Limits, headroom and phases, in generated scenes", _limits),
        "gate": ("compare --fail-over 5, on generated pairs", _gate),
        "page": ("The HTML report of a generated hour, on this machine", _page),
        "tool": ("The tool, on this machine", _tool),
    }
    if real.driver() or only == "real":
        tables["real"] = ("Cost in instructions, on a real KGSL over the hardware model",
                          real_cost.figures)
    if only and only not in tables:
        raise RigError(f"ONLY={only} is none of {', '.join(tables)}")
    guest.standard_files(main_kernel)

    figures = []
    for name, (title, measure) in tables.items():
        if only in ("", name):
            say(f"Measuring: {name}")
            table = measure()
            print(f"\n{title}", *table, sep="\n", flush=True)
            figures += table

    partial = BUILD / "bench.csv.partial"
    with partial.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [("name", "value"), *((figure.name, figure.text) for figure in figures)])
    partial.replace(BUILD / "bench.csv")
    print("\nWritten to build/bench.csv. No figure here comes from an Adreno.")
