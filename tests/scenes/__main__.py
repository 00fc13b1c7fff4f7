# SPDX-License-Identifier: GPL-2.0
"""PYTHONPATH=tests python3 -m scenes: writes one scene, or lists those that the tool gets wrong."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

from tool.build import build_tool

from . import figures, phone, real, score
from .score import Scene
from .truth import Hitch, Truth
from .world import STORIES, draw


def write(world: Scene, trace: Path) -> Truth:
    """The truth goes beside the trace."""
    truth, data = score.act(world)
    trace.write_bytes(data)
    trace.with_suffix(".truth.json").write_text(
        json.dumps(asdict(truth) | {"world": asdict(world)}, indent=1, default=sorted))
    return truth


def kept(world: Scene, folder: Path) -> tuple[Truth, bytes]:
    trace = folder / f"{world.seed}.txt"
    if isinstance(world, phone.Phone):
        trace = folder / f"phone{world.seed}.{'pftrace' if world.perfetto else 'txt'}"
    if not trace.with_suffix(".truth.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        write(world, trace)
    truth = json.loads(trace.with_suffix(".truth.json").read_text())
    del truth["world"]
    truth["hitches"] = [Hitch(**hitch) for hitch in truth["hitches"]]
    return Truth(**truth), trace.read_bytes()


def drawn(options: argparse.Namespace, seed: int) -> Scene:
    return phone.draw(seed) if options.phones else draw(seed)


def check(options: argparse.Namespace) -> None:
    tool, scores = options.tool or build_tool(), []
    for seed in range(options.first, options.first + options.count):
        world = drawn(options, seed)
        if options.story not in (None, world.story):
            continue
        scores.append(score.rate(tool, world, *(kept(world, options.keep) if options.keep else
                                                score.act(world))))
        faults = [fault for fault in scores[-1].faults if fault.startswith(options.fault)]
        if faults:
            print(f"{world}: {len(faults)} wrong", *faults[:options.lines], sep="\n    ")
    print(*figures.accuracy(scores), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scenes", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    one = commands.add_parser("write", help="write a trace, and its truth beside it")
    one.add_argument("seed", type=int)
    one.add_argument("trace", type=Path)
    many = commands.add_parser("check", help="list the failing scenes, then the figures")
    many.add_argument("--first", type=int, default=0, help="the first seed")
    many.add_argument("--count", type=int, default=10 * len(STORIES))
    many.add_argument("--story", choices=sorted({*STORIES, *phone.STORIES}))
    many.add_argument("--fault", default="",
                      choices=["lost", "false", "cause", "blamed", "untold", "refused"])
    many.add_argument("--lines", type=int, default=3, help="faults to list for each scene")
    many.add_argument("--tool", type=Path, help="an adreno-tsync that is already built")
    many.add_argument("--keep", type=Path, metavar="FOLDER",
                      help="keep the scenes there, and use them again; empty it when they change")
    for command in one, many:
        command.add_argument("--phones", action="store_true",
                             help="of the phones, some of whose traces are Perfetto's")
    recorded = commands.add_parser("real", help="score the real phones' traces in ../shared")
    recorded.add_argument("--tool", type=Path, help="an adreno-tsync that is already built")
    recorded.add_argument("-v", "--verbose", action="store_true", help="list each trace's hitches")
    recorded.add_argument("--keep", type=Path, metavar="FOLDER",
                          help="leave the copies without KGSL's events there")
    options = parser.parse_args()

    if options.command == "check":
        check(options)
    elif options.command == "real":
        print(*real.figures(options.tool or build_tool(), options.verbose, options.keep), sep="\n")
    else:
        world = drawn(options, options.seed)
        print(world, *map(score.describe, write(world, options.trace).hitches), sep="\n    ")


if __name__ == "__main__":
    try:
        main()
    except (OSError, RuntimeError) as error:
        sys.exit(f"error: {error}")
