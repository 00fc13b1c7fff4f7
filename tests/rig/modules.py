# SPDX-License-Identifier: GPL-2.0
"""Builds kernel modules under build/, from links to their sources."""

import shutil
from pathlib import Path
from typing import Iterable

from .host import BUILD, ROOT, locked, run
from .kernel import SIMULATOR, Kernel


def _sources(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*")
            if path.suffix in (".c", ".h") and not path.name.endswith(".mod.c")]


def product_sources() -> list[Path]:
    return [ROOT / "Kbuild", *_sources(ROOT / "drivers"), *_sources(ROOT / "include")]


def build(kernel: Kernel, name: str, base: Path, sources: Iterable[Path], *arguments: str) -> Path:
    """Build the Kbuild among sources, laid out as under base; return the folder of objects."""
    folder = BUILD / kernel.name / name
    with locked(folder):
        stamp = folder / "kernel"
        if not stamp.exists() or stamp.read_text() != f"{kernel.objects} {ROOT}":
            shutil.rmtree(folder, ignore_errors=True)
        for source in sources:
            link = folder / source.relative_to(base)
            if not link.is_symlink():
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(source)
        stamp.write_text(f"{kernel.objects} {ROOT}")
        (folder / "build.log").write_text(run(kernel.make(f"M={folder}", *arguments, "modules")))
    return folder


def product(kernel: Kernel, coverage: bool = False) -> Path:
    if coverage:
        return build(kernel, "coverage", ROOT, product_sources(),
                     "GCOV_PROFILE=y") / "adreno_tsync.ko"
    return build(kernel, "product", ROOT, product_sources()) / "adreno_tsync.ko"


def simulator(kernel: Kernel, scheduler: str) -> Path:
    """The simulated KGSL with the events of the 'software' or the 'hardware' scheduler."""
    return build(kernel, f"sim-{scheduler}", SIMULATOR, [SIMULATOR / "Kbuild", *_sources(SIMULATOR)],
                 f"SCHEDULER={scheduler}") / "kgsl_sim.ko"


def kunit(kernel: Kernel) -> Path:
    tests = ROOT / "tests/kunit"
    folder = BUILD / kernel.name / "kunit"
    sources = [tests / "Kbuild", *_sources(tests)]
    return build(kernel, folder.name, tests, sources, f"TSYNC={ROOT}") / "adreno_tsync_kunit.ko"
