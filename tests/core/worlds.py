# SPDX-License-Identifier: GPL-2.0
"""Builds and runs property.c, which puts the core through random worlds."""

from pathlib import Path
from types import SimpleNamespace as Row

from rig import compiler
from rig.host import ROOT, run

CORE = ROOT / "drivers/gpu/adreno_tsync/core"
FRAMES, SPARSE, COMPUTE, DEEP = range(4)
FROM_SYNC, FROM_SUBMITTED, FROM_DIRECT = range(3)
# The worlds of the tests
HEALTHY = dict(seed=2001, worlds=250, healthy=1)
MISHAPS = dict(seed=1, worlds=125)
# Healthy traces, each with a coincidence that those above lack
RARE = {name: dict(seed=seed, worlds=1, healthy=1, traced=1)
        for name, seed in {"held up": 705, "held up in compute": 104, "slewed": 159}.items()}
# Stamps are as late as these floors make them, and not cut down to what is assumed.
SLOW = dict(seed=1, worlds=60, healthy=1, unruly=1)


def build(program: Path, *flags: str, core: Path = CORE) -> Path:
    sources = [*ROOT.glob("tests/core/*.c"),
               *(path.relative_to(core.parent) for path in core.glob("*.c"))]
    return compiler.program(program, sources, *flags, "-D_GNU_SOURCE", f"-I{ROOT}/include",
                            f"-I{ROOT}/tools/include", "-I.", folder=core.parent)


def visit(program: Path, **settings: int) -> list[Row]:
    """A row of counts for each world."""
    lines = run([program, *(f"{name}={int(value)}" for name, value in settings.items())])
    return [Row(**{name: int(value) for name, value in (word.split("=") for word in line.split())})
            for line in lines.splitlines() if not line.startswith("#")]


def total(worlds: list[Row], name: str) -> int:
    return sum(getattr(world, name) for world in worlds)
