# SPDX-License-Identifier: GPL-2.0
"""Builds the tool under test."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED_DATA = ROOT.parent / "shared/data"
# TSYNC_TOOL_DIR keeps the build apart from any other in this checkout.
OUT = os.environ.get("TSYNC_TOOL_DIR", "build")
BUILD = ROOT / OUT


def make(*arguments: str) -> None:
    outer = {"MAKEFLAGS", "MFLAGS", "MAKELEVEL"}
    subprocess.run(["make", "-s", f"-j{len(os.sched_getaffinity(0))}", *arguments], cwd=ROOT,
                   env={name: value for name, value in os.environ.items() if name not in outer},
                   stdout=subprocess.DEVNULL, check=True)


def build_tool() -> Path:
    make("tools", f"O={OUT}")
    return BUILD / "adreno-tsync"


def build_big_trace() -> Path:
    program = BUILD / "big_trace"
    subprocess.run(["cc", "-O2", "-o", program, Path(__file__).with_name("big_trace.c")],
                   check=True)
    return program
