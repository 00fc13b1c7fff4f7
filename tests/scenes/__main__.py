# SPDX-License-Identifier: GPL-2.0
"""PYTHONPATH=tests python3 -m scenes: writes one scene, or lists those that the tool gets wrong."""

import argparse
import json
import pickle
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Callable, Iterator, TypeVar

from tool.build import build_tool

from . import (figures, gate, limits, load, load_score, load_truth, pair, pair_score, pair_trace,
               phone, phone_load, phone_truth, real, score)
from .score import Scene
from .truth import Hitch, Truth
from .world import STORIES, draw

Acted = TypeVar("Acted")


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


def cached(folder: Path | None, name: str, act: Callable[[], Acted]) -> Acted:
    if not folder:
        return act()
    path = folder / f"{name}.pickle"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(act()))
    acted: Acted = pickle.loads(path.read_bytes())
    return acted


def seeds(options: argparse.Namespace, stories: tuple[str, ...]) -> Iterator[int]:
    return (seed for seed in range(options.first, options.first + options.count)
            if options.story in (None, stories[seed % len(stories)]))


def act_load(options: argparse.Namespace, seed: int) -> tuple[list[load_truth.Phase], bytes]:
    if options.phones:
        return [], phone_truth.simulate(phone_load.draw(seed))[1]
    return load_truth.simulate(load.draw(seed))


def check_limits(options: argparse.Namespace) -> None:
    tool, scores = options.tool or build_tool(), []
    for seed in seeds(options, phone_load.STORIES if options.phones else load.STORIES):
        phases, trace = cached(options.keep, f"{'phone_' * options.phones}load{seed}",
                               lambda: act_load(options, seed))
        scores.append(load_score.rate_phone(tool, phone_load.draw(seed), trace) if options.phones
                      else load_score.rate(tool, load.draw(seed), phases, trace))
        if faults := [fault for fault in scores[-1].faults if fault.startswith(options.fault)]:
            print(scores[-1].load, *phases, *faults, sep="\n    ")
    print(*limits.accuracy(scores), sep="\n")


def check_gate(options: argparse.Namespace) -> None:
    tool, scores = options.tool or build_tool(), []
    for one in map(pair.draw, seeds(options, pair.STORIES)):
        runs = cached(options.keep, f"pair{one.seed}", lambda: pair_trace.simulate(one))
        scores.append(pair_score.rate(tool, one, runs))
        if scores[-1].wrong or options.unsure and scores[-1].outcome == "cannot_judge":
            print(scores[-1])
    print(*gate.accuracy(scores), sep="\n")


def write_one(options: argparse.Namespace) -> None:
    if options.limits:
        phases, trace = act_load(options, options.seed)
        options.trace.write_bytes(trace)
        print((phone_load.draw if options.phones else load.draw)(options.seed), *phases,
              sep="\n    ")
    elif options.gate:
        two = pair.draw(options.seed)
        options.trace.mkdir(parents=True, exist_ok=True)
        print(f"{two}\n    compare", *pair_score.save(pair_trace.simulate(two), options.trace))
    else:
        world = drawn(options, options.seed)
        print(world, *map(score.describe, write(world, options.trace).hitches), sep="\n    ")


def add_check(command: argparse.ArgumentParser, stories: tuple[str, ...],
              count: int) -> argparse.ArgumentParser:
    command.add_argument("--first", type=int, default=0, help="the first seed")
    command.add_argument("--count", type=int, default=count)
    command.add_argument("--story", choices=sorted(set(stories)))
    command.add_argument("--tool", type=Path, help="an adreno-tsync that is already built")
    command.add_argument("--keep", type=Path, metavar="FOLDER",
                         help="keep the scenes there, and use them again; empty it when they "
                              "change")
    return command


def main() -> None:
    parser = argparse.ArgumentParser(prog="scenes", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    one = commands.add_parser("write", help="write a trace, and its truth beside it")
    one.add_argument("seed", type=int)
    one.add_argument("trace", type=Path)
    family = one.add_mutually_exclusive_group()
    family.add_argument("--limits", action="store_true", help="a load, whose truth is printed")
    family.add_argument("--gate", action="store_true", help="a pair's runs, into a folder")
    many = add_check(commands.add_parser("check", help="list the failing scenes, then the figures"),
                     (*STORIES, *phone.STORIES), 10 * len(STORIES))
    many.add_argument("--fault", default="",
                      choices=["lost", "false", "cause", "blamed", "untold", "refused"])
    many.add_argument("--lines", type=int, default=3, help="faults to list for each scene")
    loads = add_check(commands.add_parser("limits", help="the same for limits and phases"),
                      load.STORIES + phone_load.STORIES, 6 * len(load.STORIES))
    loads.add_argument("--fault", default="", choices=load_score.CHECKS)
    for command in one, many, loads:
        command.add_argument("--phones", action="store_true",
                             help="of the phones, some of whose traces are Perfetto's")
    pairs = add_check(commands.add_parser("gate", help="the same for compare"),
                      pair.STORIES, 30 * len(pair.STORIES))
    pairs.add_argument("--unsure", action="store_true", help="also list what it cannot judge")
    recorded = commands.add_parser("real", help="score the real phones' traces in ../shared")
    recorded.add_argument("--tool", type=Path, help="an adreno-tsync that is already built")
    recorded.add_argument("-v", "--verbose", action="store_true", help="list each trace's hitches")
    recorded.add_argument("--keep", type=Path, metavar="FOLDER",
                          help="leave the copies without KGSL's events there")
    options = parser.parse_args()

    if options.command == "check":
        check(options)
    elif options.command == "limits":
        check_limits(options)
    elif options.command == "gate":
        check_gate(options)
    elif options.command == "real":
        print(*real.figures(options.tool or build_tool(), options.verbose, options.keep), sep="\n")
    else:
        write_one(options)


if __name__ == "__main__":
    try:
        main()
    except (OSError, RuntimeError) as error:
        sys.exit(f"error: {error}")
