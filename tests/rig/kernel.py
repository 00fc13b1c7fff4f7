# SPDX-License-Identifier: GPL-2.0
"""The rig's kernels, cached by version and configuration."""

import hashlib
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from . import debian
from .host import CACHE, CROSS, JOBS, ROOT, RigError, locked, run, run_long, say

NAMES = ("5.10", "6.1", "6.12")
MAIN = "6.1"
DEBUG = "6.12"
# What this suite holds changes, so its kernels are not among NAMES and run only if asked for.
BACKPORTS = "trixie-backports"
CONFIGS = Path(__file__).parent / "configs"
SIMULATOR = ROOT / "tests/kgsl_sim"
GCC = ("ARCH=arm64", f"CROSS_COMPILE={CROSS}")
CLANG = ("ARCH=arm64", "LLVM=-19")
# While this environment variable is set, no kernel is built or booted. Its value says why.
REFUSAL = "TSYNC_NO_KERNEL"


@dataclass(frozen=True)
class Kernel:
    name: str
    source: Path
    configs: tuple[Path, ...]
    toolchain: tuple[str, ...] = GCC
    kgsl_built_in: bool = False

    @property
    def version(self) -> tuple[int, ...]:
        head = (self.source / "Makefile").read_text()
        return tuple(map(int, re.findall(r"^(?:VERSION|PATCHLEVEL|SUBLEVEL) = (\d+)", head, re.M)))

    @property
    def objects(self) -> Path:
        if REFUSAL in os.environ:
            raise RigError(os.environ[REFUSAL])
        recipe = [path.read_text() for path in self.configs]
        recipe += [*self.toolchain, str(self.source), str(self.kgsl_built_in)]
        digest = hashlib.sha256("\n".join(recipe).encode()).hexdigest()[:12]
        return CACHE / "kernels" / f"{'.'.join(map(str, self.version))}-{digest}"

    @property
    def image(self) -> Path:
        return self.objects / "arch/arm64/boot/Image"

    @property
    def image_without_kgsl(self) -> Path:
        """For a real driver, whose events would clash with those of a built-in simulator"""
        return self.objects / "Image-without-kgsl" if self.kgsl_built_in else self.image

    def make(self, *arguments: str) -> list[str]:
        return ["make", JOBS, "-C", str(self.source), f"O={self.objects}", *self.toolchain,
                *arguments]

    def build(self) -> None:
        """Build the kernel unless the cache holds it, with today's simulator if built in."""
        with locked(self.objects):
            stamp = self.objects / "built-with"
            wanted = self._graft_simulator() if self.kgsl_built_in else "no simulator"
            if stamp.exists() and stamp.read_text() == wanted:
                return
            self.objects.mkdir(exist_ok=True)
            stamp.unlink(missing_ok=True)
            if not self.image.exists():
                say(f"Building Linux {self.name} for arm64, once, in {self.objects}")
                merged = self.objects / "rig.config"
                merged.write_text("".join(path.read_text() for path in self.configs))
                run(self.make(f"KCONFIG_ALLCONFIG={merged}", "allnoconfig"))
            log = self.objects / "build.log"
            if self.kgsl_built_in and not self.image_without_kgsl.exists():
                run_long(f"Linux {self.name}", self.make("Image"), log)
                self.image.rename(self.image_without_kgsl)
            run_long(f"Linux {self.name}", self.make("Image", "modules", "RIG_SIMULATOR=y"), log)
            stamp.write_text(wanted)

    def _graft_simulator(self) -> str:
        """Put the simulated KGSL among the tree's drivers; return a digest of it."""
        home = self.source / "drivers/kgsl_sim"
        home.mkdir(exist_ok=True)
        digest = hashlib.sha256()
        for path in sorted([*SIMULATOR.glob("*.[ch]"), *SIMULATOR.glob("Kbuild")]):
            text = path.read_bytes()
            digest.update(text)
            if not (home / path.name).exists() or (home / path.name).read_bytes() != text:
                (home / path.name).write_bytes(text)
        makefile = self.source / "drivers/Makefile"
        rules = makefile.read_text()
        wanted = re.sub(r".*kgsl_sim.*\n", "", rules) + "obj-$(RIG_SIMULATOR) += kgsl_sim/\n"
        if rules != wanted:
            makefile.unlink()  # it may be a link into the user's tree
            makefile.write_text(wanted)
        return digest.hexdigest()


def _debian_source(series: str, suite: str) -> Path:
    package = f"linux-source-{series}"
    source = CACHE / "sources" / package
    with locked(source):
        if not source.exists():
            files = debian.unpack(package, [suite], [package])
            say(f"Unpacking {package}")
            run(["tar", "-I", "xz -T0", "-xf", files / f"usr/src/{package}.tar.xz", "-C", files])
            (files / package).rename(source)
            shutil.rmtree(files)
    return source


def _superseded_source(series: str) -> Path:
    source = CACHE / "sources" / f"linux-source-{series}"
    with locked(source):
        if not source.exists():
            debian.unpack_superseded_linux(series, BACKPORTS, source)
    return source


def _latest_source() -> Path:
    """Debian is asked once a run. The environment tells pytest's workers the answer."""
    if "TSYNC_LATEST" not in os.environ:
        os.environ["TSYNC_LATEST"] = debian.newest_linux(BACKPORTS)
    return _debian_source(os.environ["TSYNC_LATEST"], BACKPORTS)


def _linked_source(tree: Path) -> Path:
    """A copy made of links, so that the rig never writes into the user's tree."""
    source = CACHE / "sources" / f"{tree.name}-{hashlib.sha256(bytes(tree)).hexdigest()[:12]}"
    with locked(source):
        if not source.exists():
            partial = Path(f"{source}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            shutil.copytree(tree, partial, symlinks=True, copy_function=os.symlink,
                            ignore=shutil.ignore_patterns(".git"))
            partial.rename(source)
    return source


def find(name: str) -> Kernel:
    """5.10, 6.1, 6.12, 6.18, latest, or the path of a kernel tree."""
    base = CONFIGS / "base.config"
    own = (base, CONFIGS / "board.config", CONFIGS / f"{name}.config")
    if name == "5.10":
        return Kernel(name, _debian_source(name, "bullseye"), own, kgsl_built_in=True)
    if name == "6.1":
        return Kernel(name, _debian_source(name, "bookworm"), own)
    if name == "6.12":
        return Kernel(name, _debian_source(name, "trixie"), own, CLANG)
    if name == "6.18":
        return Kernel(name, _superseded_source(name), own, CLANG)
    if name == "latest":
        return Kernel(name, _latest_source(), own)

    tree = Path(name).resolve()
    if not (tree / "arch/arm64/Kconfig").exists():
        raise RigError(f"KERNEL={name} is neither 5.10, 6.1, 6.12, 6.18, latest nor a Linux "
                       "source tree")
    extra = [Path(path).resolve() for path in os.environ.get("KERNEL_CONFIG", "").split()]
    return Kernel(tree.name, _linked_source(tree), (base, *extra),
                  GCC + tuple(os.environ.get("KERNEL_MAKE", "").split()),
                  os.environ.get("KGSL") == "builtin")
