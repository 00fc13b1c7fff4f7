# SPDX-License-Identifier: GPL-2.0
"""Prints where something that a cross build needs is, fetching it once into the rig's cache."""

import os
import shutil
import sys
from pathlib import Path

from rig import debian
from rig.host import CACHE, RigError, locked, run, say

LIBRARIES = ["libnanopb-dev", "libzstd-dev", "uthash-dev", "zlib1g-dev"]
ZIG_VERSION = "0.15.2"


def arm64() -> Path:
    """The libraries of the static tool. uthash is only headers, so it serves every system."""
    return debian.unpack("tool-libraries", ["bookworm"], LIBRARIES)


def sources() -> Path:
    """Debian builds these for neither Windows nor macOS."""
    return debian.unpack_sources("tool-sources", "bookworm", ["libzstd", "nanopb", "zlib"])


def zig() -> str:
    """The command. Debian 12 has no Zig."""
    if given := os.environ.get("ZIG") or shutil.which("zig"):
        return given
    root = CACHE / f"zig-{ZIG_VERSION}"
    with locked(root):
        if not (root / "complete").exists():
            if not shutil.which("micromamba"):
                raise RigError(f"the macOS build needs Zig {ZIG_VERSION}: put it on PATH or in "
                               "ZIG, or install micromamba, with which it is fetched")
            say(f"Downloading Zig {ZIG_VERSION} from conda-forge")
            shutil.rmtree(root, ignore_errors=True)
            run(["micromamba", "create", "-y", "-p", root, "--override-channels", "-c",
                 "conda-forge", f"zig={ZIG_VERSION}"])
            (root / "complete").touch()
    return str(root / "bin/zig")


if __name__ == "__main__":
    try:
        print({"arm64": arm64, "sources": sources, "zig": zig}[sys.argv[1]]())
    except RigError as error:
        sys.exit(f"error: {error}")
