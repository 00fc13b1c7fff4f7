# SPDX-License-Identifier: GPL-2.0
"""Builds and runs property.c, which puts the core through random worlds."""

from pathlib import Path
from types import SimpleNamespace as Row

from rig.host import ROOT, run

CORE = ROOT / "drivers/gpu/adreno_tsync/core"
FRAMES, SPARSE, COMPUTE, DEEP = range(4)
FROM_SYNC, FROM_SUBMITTED, FROM_DIRECT = range(3)
# The worlds of the tests
HEALTHY = dict(seed=2001, worlds=250, healthy=1)
MISHAPS = dict(seed=1, worlds=125)


def build(program: Path, *flags: str, core: Path = CORE) -> Path:
    run(["gcc", *flags, "-D_GNU_SOURCE", "-Iinclude", "-Itools/include", f"-I{core.parent}",
         *ROOT.glob("tests/core/*.c"), *core.glob("*.c"), "-lm", "-o", program], cwd=ROOT)
    return program


def visit(program: Path, **settings: int) -> list[Row]:
    """A row of counts for each world."""
    lines = run([program, *(f"{name}={int(value)}" for name, value in settings.items())])
    return [Row(**{name: int(value) for name, value in (word.split("=") for word in line.split())})
            for line in lines.splitlines() if not line.startswith("#")]


def total(worlds: list[Row], name: str) -> int:
    return sum(getattr(world, name) for world in worlds)
