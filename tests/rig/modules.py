# SPDX-License-Identifier: GPL-2.0
"""Builds kernel modules under build/, from links to their sources."""

import shutil
from pathlib import Path
from typing import Mapping

from .host import BUILD, ROOT, locked, run
from .kernel import SIMULATOR, Kernel

# By name in the build folder: a file to link to, or generated text
Sources = Mapping[str, Path | str]


def _under(base: Path, *folders: str) -> dict[str, Path | str]:
    return {str(path.relative_to(base)): path for folder in folders
            for path in (base / folder).rglob("*")
            if path.name == "Kbuild" or path.suffix in (".c", ".h") and ".mod." not in path.name}


def product_sources() -> Sources:
    return {"Kbuild": ROOT / "Kbuild", **_under(ROOT, "drivers", "include")}


def build(kernel: Kernel, name: str, sources: Sources, *arguments: str) -> Path:
    """Build the Kbuild among sources. Returns the folder, whose build.log has make's output."""
    folder = BUILD / kernel.name / name
    with locked(folder):
        stamp, identity = folder / "made-from", f"{kernel.objects} {ROOT} {sorted(sources)}"
        if not stamp.exists() or stamp.read_text() != identity:
            shutil.rmtree(folder, ignore_errors=True)
        for file, source in sources.items():
            path = folder / file
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(source, Path):
                if not path.is_symlink():
                    path.symlink_to(source)
            elif not path.exists() or path.read_text() != source:
                path.write_text(source)
        stamp.write_text(identity)
        (folder / "build.log").write_text(run(kernel.make(f"M={folder}", *arguments, "modules")))
    return folder


def product(kernel: Kernel, coverage: bool = False) -> Path:
    name, *arguments = ("coverage", "GCOV_PROFILE=y") if coverage else ("product",)
    return build(kernel, name, product_sources(), *arguments) / "adreno_tsync.ko"


def simulator(kernel: Kernel, scheduler: str) -> Path:
    """The simulated KGSL with the events of the 'software' or the 'hardware' scheduler."""
    return build(kernel, f"sim-{scheduler}", _under(SIMULATOR, "."),
                 f"SCHEDULER={scheduler}") / "kgsl_sim.ko"


def kunit(kernel: Kernel) -> Path:
    kernel.build()
    sources = {**_under(ROOT / "tests/kunit", "."), **_under(ROOT, "include"),
               **_under(ROOT / "drivers/gpu/adreno_tsync", "core")}
    return build(kernel, "kunit", sources) / "adreno_tsync_kunit.ko"
