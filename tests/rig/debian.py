# SPDX-License-Identifier: GPL-2.0
"""Unpacks Debian packages of any suite or architecture into the cache, without installing them."""

import contextlib
import re
import shutil
import tempfile
from pathlib import Path
from typing import Callable, Iterator, Sequence

from .host import CACHE, RigError, locked, run, say

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def _mirror(label: str) -> str:
    """The mirror that this machine already uses for that Debian archive."""
    uris = run(["apt-get", "indextargets", "--format", "$(REPO_URI)", f"Label: {label}"]).split()
    if not uris:
        raise RigError(f"apt has no '{label}' archive here; run 'apt-get update', or name a "
                       "kernel tree with KERNEL=/path")
    return uris[0]


def _private_apt(work: Path, suites: Sequence[str], kind: str) -> list[str]:
    (work / "lists/partial").mkdir(parents=True)
    (work / "status").touch()
    (work / "sources.list").write_text("".join(
        f"{kind} [signed-by={KEYRING}] "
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
    return ["-q"] + [f"-o{name}={value}" for name, value in options.items()]


@contextlib.contextmanager
def _archive(suites: Sequence[str], kind: str = "deb") -> Iterator[tuple[Path, list[str]]]:
    """A folder to work in, and the options that show apt these suites alone."""
    (CACHE / "debian").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE / "debian") as folder:
        options = _private_apt(Path(folder), suites, kind)
        run(["apt-get", *options, "update"])
        yield Path(folder), options


def _cached(name: str, what: str, fetch: Callable[[Path, list[str]], None], suites: Sequence[str],
            kind: str) -> Path:
    """Return the cache's folder of this name. The first time, fetch() makes it, as "root"."""
    root = CACHE / "debian" / name
    with locked(root):
        if root.exists():
            return root
        if not shutil.which("apt-get"):
            raise RigError(f"without apt, unpack Debian's {what} ({suites[0]}) into {root} "
                           "yourself")
        say(f"Downloading {what} from Debian {suites[0]}")
        with _archive(suites, kind) as (work, options):
            (work / "root").mkdir()
            fetch(work, options)
            (work / "root").rename(root)
    return root


def unpack(name: str, suites: Sequence[str], packages: Sequence[str]) -> Path:
    """Return a folder that holds the files of these arm64 packages."""
    def fetch(work: Path, options: list[str]) -> None:
        run(["apt-get", *options, "download", *packages], cwd=work)
        for deb in work.glob("*.deb"):
            run(["dpkg", "-x", deb, work / "root"])

    return _cached(name, f"arm64 {', '.join(packages)}", fetch, suites, "deb")


def unpack_sources(name: str, suite: str, packages: Sequence[str]) -> Path:
    """Return a folder with a subfolder for each of these source packages, with Debian's patches."""
    def fetch(work: Path, options: list[str]) -> None:
        run(["apt-get", *options, "source", "--download-only", *packages], cwd=work)
        for package in packages:
            run(["dpkg-source", "--no-copy", "-x", next(work.glob(f"{package}_*.dsc")),
                 work / "root" / package])

    return _cached(name, f"source folders {', '.join(packages)}", fetch, [suite], "deb-src")


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def newest_linux(suite: str) -> str:
    """The newest series, such as 7.2, of which the suite has a linux-source package."""
    with _archive([suite]) as (_, options):
        names = run(["apt-cache", *options, "pkgnames", "linux-source-"])
    series = re.findall(r"^linux-source-(\d+\.\d+)$", names, re.M)
    if not series:
        raise RigError(f"Debian {suite} has no linux-source package")
    return str(max(series, key=_numbers))


def unpack_superseded_linux(series: str, suite: str, target: Path) -> None:
    """A series' source package stays in a suite for a while after its linux-source has gone."""
    with _archive([suite], "deb-src") as (work, options):
        versions = re.findall(rf"^Version: ({re.escape(series)}\.\S+)",
                              run(["apt-cache", *options, "showsrc", "linux"]), re.M)
        if not versions:
            raise RigError(f"Debian {suite} no longer has Linux {series}; name a kernel tree "
                           "with KERNEL=/path")
        version = max(versions, key=_numbers)
        say(f"Downloading and unpacking Linux {version} from Debian {suite}")
        run(["apt-get", *options, "source", "--download-only", f"linux={version}"], cwd=work)
        (work / "tree").mkdir()
        run(["tar", "-I", "xz -T0", "-xf", next(work.glob("*.orig.tar.xz")), "-C", work / "tree",
             "--strip-components=1"])
        (work / "tree").rename(target)


def busybox() -> Path:
    return unpack("busybox", ["bookworm"], ["busybox-static"]) / "bin/busybox"
