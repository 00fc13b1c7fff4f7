# SPDX-License-Identifier: GPL-2.0
"""Builds the tests' programs for the host, compiling only what has changed."""

import tempfile
from pathlib import Path
from typing import Iterable

from .host import CACHE, ROOT, run

CCACHE = ["env", f"CCACHE_DIR={CACHE}/ccache", "CCACHE_MAXSIZE=500M", "ccache"]


def program(output: Path, sources: Iterable[Path], *flags: str, folder: Path = ROOT) -> Path:
    """Compiles in folder. Copies of a folder share their objects if all paths are relative."""
    with tempfile.TemporaryDirectory() as work:
        objects = {Path(work, f"{number}.o"): path for number, path in enumerate(sorted(sources))}
        for target, source in objects.items():
            run([*CCACHE, "gcc", *flags, "-c", source, "-o", target], cwd=folder)
        run(["gcc", *flags, *objects, "-lm", "-o", output], cwd=folder)
    return output
