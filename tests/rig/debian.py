# SPDX-License-Identifier: GPL-2.0
"""Unpacks Debian packages of any suite or architecture into the cache, without installing them."""

import shutil
import tempfile
from pathlib import Path
from typing import Sequence

from .host import CACHE, RigError, locked, run, say

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def _mirror(label: str) -> str:
    """The mirror that this machine already uses for that Debian archive."""
    uris = run(["apt-get", "indextargets", "--format", "$(REPO_URI)", f"Label: {label}"]).split()
    if not uris:
        raise RigError(f"apt has no '{label}' archive here; run 'apt-get update', or name a "
                       "kernel tree with KERNEL=/path")
    return uris[0]


def _private_apt(work: Path, suites: Sequence[str]) -> list[str]:
    (work / "lists/partial").mkdir(parents=True)
    (work / "status").touch()
    (work / "sources.list").write_text("".join(
        f"deb [signed-by={KEYRING}] "
        f"{_mirror('Debian-Security' if suite.endswith('-security') else 'Debian')} {suite} main\n"
        for suite in suites))
    options = {
        "Dir::Etc::sourcelist": work / "sources.list",
        "Dir::Etc::sourceparts": "-",
        "Dir::State::lists": work / "lists",
        "Dir::State::status": work / "status",
        "Dir::Cache": work,
        "APT::Architecture": "arm64",
        "APT::Architectures": "arm64",
        "Acquire::Languages": "none",
        "Acquire::Retries": 3,
        # A suite past its end of life is still signed, but no longer re-dated.
        "Acquire::Check-Valid-Until": "false",
    }
    return ["apt-get", "-q"] + [f"-o{name}={value}" for name, value in options.items()]


def unpack(name: str, suites: Sequence[str], packages: Sequence[str]) -> Path:
    """Return a folder that holds the files of these arm64 packages."""
    root = CACHE / "debian" / name
    with locked(root):
        if root.exists():
            return root
        if not shutil.which("apt-get"):
            raise RigError(f"without apt, unpack Debian's arm64 {', '.join(packages)} "
                           f"({suites[0]}) into {root} yourself")
        say(f"Downloading {', '.join(packages)} from Debian {suites[0]}")
        with tempfile.TemporaryDirectory(dir=root.parent) as folder:
            work = Path(folder)
            apt = _private_apt(work, suites)
            run(apt + ["update"])
            run(apt + ["download", *packages], cwd=work)
            for deb in work.glob("*.deb"):
                run(["dpkg", "-x", deb, work / "root"])
            (work / "root").rename(root)
    return root


def busybox() -> Path:
    return unpack("busybox", ["bookworm"], ["busybox-static"]) / "bin/busybox"
