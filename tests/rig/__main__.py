# SPDX-License-Identifier: GPL-2.0
"""What the Makefile's demo, check, test, bench, soak, module and model targets run."""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Sequence

from . import guest, kernel, modules, real
from .host import BUILD, ROOT, RigError, clean_environment, say

PYTEST = [sys.executable, "-B", "-m", "pytest"]


def build_module(name: str) -> None:
    chosen = kernel.find(name)
    chosen.build()
    target = BUILD / chosen.name / "adreno_tsync.ko"
    shutil.copyfile(modules.product(chosen), target)
    print(target.relative_to(ROOT))


def build_model(name: str) -> None:
    """Print the arguments with which Linux's make builds a driver for the model."""
    chosen = kernel.find(name)
    chosen.build()
    symbols = modules.model(chosen).with_name("Module.symvers")
    print(shlex.join(chosen.make(f"KBUILD_EXTRA_SYMBOLS={symbols}")[1:]))


def prepare_kernels(arguments: Sequence[str]) -> None:
    """Build those that the chosen tests use: here, where progress shows and each has all cores."""
    # If collecting fails, the run that follows says why.
    listing = subprocess.run([*PYTEST, "--list-kernels", *arguments], env=clean_environment(),
                             capture_output=True, text=True).stdout
    for name in re.findall(r"^uses Linux (.+)$", listing, re.M):
        say(f"Preparing Linux {name}")
        guest.standard_files(kernel.find(name))


def run_tests(*arguments: str) -> None:
    if "--no-kernel" not in arguments:
        real.driver()  # so that a wrong KGSL_MODULE is one clear error
        prepare_kernels(arguments)
    workers = str(min(len(os.sched_getaffinity(0)), 8))
    os.execve(sys.executable, [*PYTEST, "-n", workers, *arguments], clean_environment())


def main() -> None:
    parser = argparse.ArgumentParser(prog="make")
    parser.add_argument("target",
                        choices=["demo", "check", "test", "bench", "soak", "module", "model"])
    for option in ("--kernel", "--trace", "--only"):
        parser.add_argument(option, default="")
    options = parser.parse_args()

    if options.target == "module":
        build_module(options.kernel or kernel.MAIN)
    elif options.target == "model":
        build_model(options.kernel or kernel.MAIN)
    elif options.target == "demo":
        from . import demo
        demo.main(options.kernel, Path(options.trace) if options.trace else None)
    elif options.target == "bench":
        import bench
        bench.main(options.only)
    elif options.target == "soak":
        say("This takes over an hour. For its progress, watch build/test/*/console")
        run_tests(f"--kernel={kernel.DEBUG}", "--soak", "-rPfE", "-k", options.only,
                  "tests/guest/test_torture.py")
    elif options.target == "check":
        run_tests("--no-kernel", "-k", options.only, "tests")
    else:
        run_tests(f"--kernel={options.kernel}", "-k", options.only, "tests")


if __name__ == "__main__":
    try:
        main()
    except RigError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
