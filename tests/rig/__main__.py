# SPDX-License-Identifier: GPL-2.0
"""What the Makefile's demo, test, bench, soak and module targets run."""

import argparse
import os
import shutil
import sys
from pathlib import Path

from . import guest, kernel, modules
from .host import BUILD, ROOT, RigError, clean_environment, say


def build_module(name: str) -> None:
    chosen = kernel.find(name)
    chosen.build()
    target = BUILD / chosen.name / "adreno_tsync.ko"
    shutil.copyfile(modules.product(chosen), target)
    print(target.relative_to(ROOT))


def run_tests(name: str, *arguments: str) -> None:
    # Built here, where their progress shows and one at a time has all the cores.
    for each in [name] if name else kernel.NAMES:
        say(f"Preparing Linux {each}")
        guest.standard_files(kernel.find(each))
    workers = str(min(len(os.sched_getaffinity(0)), 8))
    command = [sys.executable, "-B", "-m", "pytest", "-n", workers, f"--kernel={name}", *arguments]
    os.execve(sys.executable, command, clean_environment())


def main() -> None:
    parser = argparse.ArgumentParser(prog="make")
    parser.add_argument("target", choices=["demo", "test", "bench", "soak", "module"])
    for option in ("--kernel", "--trace", "--only"):
        parser.add_argument(option, default="")
    options = parser.parse_args()

    if options.target == "module":
        build_module(options.kernel or kernel.MAIN)
    elif options.target == "demo":
        from . import demo
        demo.main(options.kernel or kernel.MAIN, Path(options.trace) if options.trace else None)
    elif options.target == "bench":
        import bench
        bench.main(options.only)
    elif options.target == "soak":
        say("This takes over an hour. For its progress, watch build/test/*/console")
        run_tests(kernel.DEBUG, "--soak", "-rPfE", "-k", options.only,
                  "tests/guest/test_torture.py")
    else:
        run_tests(options.kernel, "-k", options.only, "tests")


if __name__ == "__main__":
    try:
        main()
    except RigError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
