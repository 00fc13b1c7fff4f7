# SPDX-License-Identifier: GPL-2.0
"""Where things live on the host, and how the rig runs commands there."""

import contextlib
import fcntl
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Iterator, Sequence

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
CACHE = Path(
    os.environ.get("TSYNC_CACHE")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "adreno_tsync"
).resolve()
JOBS = f"-j{len(os.sched_getaffinity(0))}"
CROSS = "aarch64-linux-gnu-"
PROGRESS_SECONDS = 30


class RigError(Exception):
    """A failure whose message is all that the user needs."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def clean_environment() -> dict[str, str]:
    """The environment less what an outer make would pass to a kernel's."""
    outer = {"MAKEFLAGS", "MFLAGS", "MAKELEVEL", "KERNEL", "KDIR", "KERNEL_SRC", "TRACE"}
    return {name: value for name, value in os.environ.items() if name not in outer}


def run(command: Sequence[str | Path], cwd: Path | None = None) -> str:
    """Return the command's output, or raise with its end."""
    done = subprocess.run(command, cwd=cwd, env=clean_environment(), text=True, errors="replace",
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT)
    if done.returncode:
        raise RigError(f"{' '.join(map(str, command))} failed:\n{done.stdout[-6000:]}")
    return done.stdout


def run_long(what: str, command: Sequence[str | Path], log: Path) -> None:
    """Run a slow build into a log, showing that it is alive."""
    began = time.monotonic()
    with log.open("w") as out:
        child = subprocess.Popen(command, env=clean_environment(), stdin=subprocess.DEVNULL,
                                 stdout=out, stderr=subprocess.STDOUT)
        while child.returncode is None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(PROGRESS_SECONDS)
            if child.returncode is None:
                steps = log.read_bytes().count(b"\n")
                say(f"  {what}: {steps} steps in {time.monotonic() - began:.0f} s")
    if child.returncode:
        raise RigError(f"{what} failed; {log} ends:\n{log.read_text(errors='replace')[-4000:]}")


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other runs of the rig away from path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{path}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
