# SPDX-License-Identifier: GPL-2.0
"""dist.py BUILD VERSION HOST...: packs the tools that are in BUILD as a release, in BUILD/dist."""

import hashlib
import os
import platform
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import NamedTuple, Sequence

import cross
from rig.host import ROOT, RigError, run

DOCUMENTS = ["README.md", "CHANGELOG.md", "COPYING", "Documentation", "samples"]
INSTALLED = Path("/usr/share/doc")
# Debian's copyright files refer to these.
COMMON_LICENCES = [Path("/usr/share/common-licenses", name) for name in ("GPL-3", "LGPL-2.1")]


class Archive(NamedTuple):
    """One host's. `runtime` names Debian's packages of what its compiler links in."""

    name: str
    program: str
    format: str
    runtime: Sequence[str]


ARCHIVES = {
    "linux": [Archive(f"linux-{platform.machine()}", "linux/adreno-tsync", "gztar",
                      ["libc6-dev", "libgcc-12-dev"])],
    "windows": [Archive("windows-x86_64", "windows/adreno-tsync.exe", "zip",
                        ["mingw-w64-common", "gcc-mingw-w64-base"])],
    "macos": [Archive(f"macos-{cpu}", f"macos-{cpu}/adreno-tsync", "gztar", [])
              for cpu in ("arm64", "x86_64")],
}
DEVICE_RUNTIME = ["libc6-dev-arm64-cross", "libgcc-12-dev-arm64-cross"]


def tracked(*paths: str) -> list[str]:
    """As they stand in the working tree, which is what the tools were built from"""
    names = run(["git", "ls-files", "-z", "--", *paths], ROOT).split("\0")
    return [name for name in names if (ROOT / name).is_file()]


def put(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(source, target)


def put_licences(folder: Path, runtime: Sequence[str]) -> None:
    for package in cross.LIBRARIES:
        put(cross.arm64() / "usr/share/doc" / package / "copyright", folder / f"{package}.txt")
    for package in runtime:
        put(INSTALLED / package / "copyright", folder / f"{package}.txt")
    for text in COMMON_LICENCES:
        put(text, folder / f"{text.name}.txt")
    (folder / "README.txt").write_text(
        "adreno-tsync is under GPL-2.0: see ../COPYING. Its source is in the source archive of\n"
        "this release. Here are the licences of what is linked into it and into the device's\n"
        "tool. Each is named for the package of Debian 12 that has that code, and whose source\n"
        "'apt-get source' fetches.\n")


def lay_out(folder: Path, build: Path, archive: Archive) -> None:
    program = build / archive.program
    put(program, folder / program.name)
    (folder / "arm64").mkdir()
    run(["aarch64-linux-gnu-strip", "-o", folder / "arm64/adreno-tsync",
         build / "arm64/adreno-tsync"])
    for name in tracked(*DOCUMENTS):
        put(ROOT / name, folder / name)
    for name in tracked("tools/perfetto"):
        if not name.endswith(".c"):
            put(ROOT / name, folder / name.removeprefix("tools/"))
    # Windows has no man.
    page = folder / "Documentation/adreno-tsync.1"
    page.with_suffix(".html").write_text(run(["mandoc", "-Thtml", page]))
    put_licences(folder / "licenses", [*DEVICE_RUNTIME, *archive.runtime])


def pack(folder: Path, form: str, release: Path) -> None:
    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid = member.gid = 0
        member.uname = member.gname = "root"
        return member

    if form == "zip":
        shutil.make_archive(str(release / folder.name), form, folder.parent, folder.name)
    else:
        with tarfile.open(release / f"{folder.name}.tar.gz", "w:gz") as tar:
            tar.add(folder, folder.name, filter=anonymous)


def main(build: Path, version: str, hosts: Sequence[str]) -> None:
    if not (ROOT / ".git").exists():
        raise RigError("a release is made from a git checkout, which says what belongs in it")
    # An earlier release stays until this one is whole.
    with tempfile.TemporaryDirectory(dir=build) as work:
        source, release = Path(work, f"adreno-tsync-{version}"), Path(work, "dist")
        release.mkdir()
        for name in tracked():
            put(ROOT / name, source / name)
        pack(source, "gztar", release)
        for archive in (archive for host in hosts for archive in ARCHIVES[host]):
            folder = Path(work, f"{source.name}-{archive.name}")
            lay_out(folder, build, archive)
            pack(folder, archive.format, release)
        sums = "".join(f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n"
                       for path in sorted(release.iterdir()))
        (release / "SHA256SUMS").write_text(sums)
        shutil.rmtree(build / "dist", ignore_errors=True)
        release.rename(build / "dist")
    print("\n".join(os.path.relpath(path) for path in sorted((build / "dist").iterdir())))


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]).absolute(), sys.argv[2], sys.argv[3:])
    except RigError as error:
        sys.exit(f"error: {error}")
