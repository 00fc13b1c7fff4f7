# SPDX-License-Identifier: GPL-2.0
"""Builds the tool under test."""

import os
import subprocess
from pathlib import Path

from rig.host import JOBS, ROOT as ROOT, clean_environment, locked

SHARED_DATA = ROOT.parent / "shared/data"
# TSYNC_TOOL_DIR keeps the build apart from any other in this checkout.
OUT = os.environ.get("TSYNC_TOOL_DIR", "build")
BUILD = ROOT / OUT


def make(*arguments: str) -> None:
    # pytest's workers share the build folder. The demo takes this lock too.
    with locked(BUILD / "tools"):
        subprocess.run(["make", "-s", JOBS, *arguments], cwd=ROOT, env=clean_environment(),
                       stdout=subprocess.DEVNULL, check=True)


def build_tool() -> Path:
    make("tools", f"O={OUT}")
    return BUILD / "adreno-tsync"


def build_generator(name: str) -> Path:
    program = BUILD / name
    # Another worker may be running the old one, so it is replaced and never rewritten.
    with locked(program):
        subprocess.run(["cc", "-O2", "-o", f"{program}.new",
                        Path(__file__).with_name(f"{name}.c")], check=True)
        return Path(f"{program}.new").replace(program)
