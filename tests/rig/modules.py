# SPDX-License-Identifier: GPL-2.0
"""Builds kernel modules under build/, from links to their sources."""

import re
import shutil
from pathlib import Path
from typing import Mapping, Sequence

from .host import BUILD, ROOT, locked, run
from .kernel import SIMULATOR, Kernel

MODEL = ROOT / "tests/hardware"

# By name in the build folder: a file to link to, or generated text
Sources = Mapping[str, Path | str]
Edits = Sequence[tuple[str, str]]


def _under(base: Path, *folders: str) -> dict[str, Path | str]:
    return {str(path.relative_to(base)): path for folder in folders
            for path in (base / folder).rglob("*")
            if path.name == "Kbuild" or path.suffix in (".c", ".h") and ".mod." not in path.name}


def product_sources() -> Sources:
    return {"Kbuild": ROOT / "Kbuild", **_under(ROOT, "drivers", "include")}


def _lay_out(folder: Path, sources: Sources) -> None:
    for file, source in sources.items():
        path = folder / file
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(source, Path):
            if not path.is_symlink():
                path.symlink_to(source)
        elif not path.exists() or path.read_text() != source:
            path.write_text(source)


def build(kernel: Kernel, name: str, sources: Sources, *arguments: str) -> Path:
    """Build the Kbuild among sources. Returns the folder, whose build.log has make's output."""
    folder = BUILD / kernel.name / name
    with locked(folder):
        stamp, identity = folder / "made-from", f"{kernel.objects} {ROOT} {sorted(sources)}"
        if not stamp.exists() or stamp.read_text() != identity:
            shutil.rmtree(folder, ignore_errors=True)
        _lay_out(folder, sources)
        stamp.write_text(identity)
        (folder / "build.log").write_text(run(kernel.make(f"M={folder}", *arguments, "modules")))
    return folder


def product(kernel: Kernel) -> Path:
    """As built with no KGSL_SRC"""
    return build(kernel, "product", product_sources(), "KGSL_SRC=") / "adreno_tsync.ko"


def kgsl_source(name: str, scheduler: str, edits: Edits = ()) -> Path:
    """A folder for KGSL_SRC: the simulator's headers with one scheduler's half, as real ones are.

    Each edit replaces a text, to make headers that do not match the simulator.
    """
    headers = {}
    for header in "adreno.h", "adreno_trace.h", "kgsl_device.h", "kgsl_trace.h":
        headers[header] = re.sub(r"#if SIM_HARDWARE_SCHEDULER\n(.*?)(?:#else\n(.*?))?#endif\n",
                                 r"\1" if scheduler == "hardware" else r"\2",
                                 (SIMULATOR / header).read_text(), flags=re.S)
    for old, new in edits:
        assert any(old in text for text in headers.values()), old
        headers = {header: text.replace(old, new) for header, text in headers.items()}
    folder = BUILD / "kgsl-source" / name
    with locked(folder):
        _lay_out(folder, headers)
    return folder


def typed(kernel: Kernel, source: Path, *arguments: str, name: str = "typed") -> Path:
    """As built with KGSL_SRC=source. Only one file sees that, so all sources share a folder."""
    module = BUILD / kernel.name / f"{name}-{source.name}" / "adreno_tsync.ko"
    with locked(BUILD / kernel.name / f"{name}-in-use"):
        folder = build(kernel, name, product_sources(), f"KGSL_SRC={source}", "KGSL_CFLAGS=",
                       *arguments)
        module.parent.mkdir(exist_ok=True)
        shutil.copyfile(folder / module.name, module.with_suffix(".new"))
        module.with_suffix(".new").replace(module)
    return module


def simulator(kernel: Kernel, scheduler: str) -> Path:
    """The simulated KGSL with the events of the 'software' or the 'hardware' scheduler."""
    return build(kernel, f"sim-{scheduler}", _under(SIMULATOR, "."),
                 f"SCHEDULER={scheduler}") / "kgsl_sim.ko"


def model(kernel: Kernel) -> Path:
    """The hardware model. Module.symvers, beside it, has what a real driver may import."""
    return build(kernel, "hardware", _under(MODEL, ".")) / "adreno_model.ko"


def instrument(kernel: Kernel, name: str) -> Path:
    """One of the modules that go with the model. They are written for the main kernel."""
    sources: Sources = {**_under(MODEL, "."), "Kbuild": "obj-m := instruments/\n"}
    symbols = model(kernel).with_name("Module.symvers")
    return build(kernel, "instruments", sources,
                 f"KBUILD_EXTRA_SYMBOLS={symbols}") / f"instruments/{name}.ko"


def kunit(kernel: Kernel) -> Path:
    kernel.build()
    sources = {**_under(ROOT / "tests/kunit", "."), **_under(ROOT, "include"),
               **_under(ROOT / "drivers/gpu/adreno_tsync", "core")}
    return build(kernel, "kunit", sources) / "adreno_tsync_kunit.ko"
