# SPDX-License-Identifier: GPL-2.0
"""PYTHONPATH=tests python3 -m scenes: writes one scene, or lists those that the tool gets wrong."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

from tool.build import build_tool

from . import figures, real, score
from .truth import Hitch, Truth, simulate
from .world import STORIES, World, draw


def write(world: World, trace: Path) -> Truth:
    """The truth goes beside the trace."""
    with trace.open("w") as file:
        truth = simulate(world, file)
    trace.with_suffix(".truth.json").write_text(
        json.dumps(asdict(truth) | {"world": asdict(world)}, indent=1, default=sorted))
    return truth


def kept(world: World, folder: Path) -> tuple[Truth, bytes]:
    trace = folder / f"{world.seed}.txt"
    if not trace.with_suffix(".truth.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        write(world, trace)
    truth = json.loads(trace.with_suffix(".truth.json").read_text())
    del truth["world"]
    truth["hitches"] = [Hitch(**hitch) for hitch in truth["hitches"]]
    return Truth(**truth), trace.read_bytes()


def check(options: argparse.Namespace) -> None:
    tool, scores = options.tool or build_tool(), []
    for world in map(draw, range(options.first, options.first + options.count)):
        if options.story not in (None, world.story):
            continue
        if options.keep:
            truth, trace = kept(world, options.keep)
            scores.append(score.judge(world, truth, score.report_of(tool, trace)))
        else:
            scores.append(score.run(tool, world))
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
    many.add_argument("--story", choices=sorted(set(STORIES)))
    many.add_argument("--fault", choices=["lost", "false", "cause", "blamed"], default="")
    many.add_argument("--lines", type=int, default=3, help="faults to list for each scene")
    many.add_argument("--tool", type=Path, help="an adreno-tsync that is already built")
    many.add_argument("--keep", type=Path, metavar="FOLDER",
                      help="keep the scenes there, and use them again; empty it when they change")
    phones = commands.add_parser("real", help="score the real phones' traces in ../shared")
    phones.add_argument("--tool", type=Path, help="an adreno-tsync that is already built")
    phones.add_argument("-v", "--verbose", action="store_true", help="list each trace's hitches")
    phones.add_argument("--keep", type=Path, metavar="FOLDER",
                        help="leave the copies without KGSL's events there")
    options = parser.parse_args()

    if options.command == "check":
        check(options)
    elif options.command == "real":
        print(*real.figures(options.tool or build_tool(), options.verbose, options.keep), sep="\n")
    else:
        world = draw(options.seed)
        print(world, *map(score.describe, write(world, options.trace).hitches), sep="\n    ")


if __name__ == "__main__":
    try:
        main()
    except (OSError, RuntimeError) as error:
        sys.exit(f"error: {error}")
