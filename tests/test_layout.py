# SPDX-License-Identifier: GPL-2.0
"""The tool's data runs one way. Documentation/architecture.md has the picture."""

import graphlib
import re
import subprocess
from collections import Counter

from rig.host import ROOT
from tool.build import BUILD, build_tool

TOOL = ROOT / "tools/adreno-tsync"
LAYERS = ["util", "formats", "sources", "model", "analysis", "render", "commands", "device"]
SOURCES = {path.relative_to(TOOL): path.read_text() for path in TOOL.rglob("*.[ch]")}


def test_includes_point_one_way():
    assert not [f"{path} includes {layer}/" for path, text in SOURCES.items()
                for layer in re.findall(r'#include "(\w+)/', text)
                if layer in LAYERS and LAYERS.index(layer) > LAYERS.index(path.parts[0])]


def symbols_of(path):
    symbols = subprocess.check_output(["nm", "-gP", BUILD / "tool-objects/tools/adreno-tsync"
                                       / path.with_suffix(".o")], text=True)
    return dict(line.split()[:2] for line in symbols.splitlines())


def test_no_files_call_each_other_in_a_cycle():
    build_tool()
    defined, needed = {}, {}
    for path in (path for path in SOURCES if path.suffix == ".c" and "windows" not in path.name):
        kinds = symbols_of(path)
        defined.update({name: path for name, kind in kinds.items() if kind == "T"})
        needed[path] = [name for name, kind in kinds.items() if kind == "U"]
    calls = {path: {defined[name] for name in names if name in defined}
             for path, names in needed.items()}
    assert sum(map(len, calls.values())) > len(calls)
    graphlib.TopologicalSorter(calls).prepare()


def test_the_model_and_the_analysis_return_errors_and_keep_no_input():
    inner = {path: re.sub(r"/\*.*?\*/", "", text, flags=re.S) for path, text in SOURCES.items()
             if path.parts[0] in ("model", "analysis")}
    exits = r"\b(die|die_on|_?exit|abort|usage_error|failure|warning|note)\("
    assert [str(path) for path, text in inner.items() if re.search(exits, text)] == []
    assert [str(path) for path, text in inner.items() if path.parts[0] == "analysis"
            and re.search(r"\bstruct input\b|\binput_\w+\(", text)] == []
    assert [str(path) for path, text in inner.items() if path.suffix == ".h"
            and re.search(r"\bstruct input \*\w+;", text)] == []


def test_no_name_means_two_things():
    tags = Counter(tag for text in SOURCES.values()
                   for tag in re.findall(r"^(?:static const )?struct (\w+) {", text, re.M))
    files = Counter(path.name for path in SOURCES)
    assert [name for name, count in (tags + files).items() if count > 1] == []


def test_only_the_device_folder_needs_linux():
    assert [str(path) for path, text in SOURCES.items() if path.parts[0] != "device" and re.search(
        r"<(linux/|sys/(prctl|epoll|signalfd|sendfile|syscall)|sched\.h)|%m\"|/proc/", text)] == []


def test_only_one_file_asks_which_system_it_is_on():
    assert [path.name for path, text in SOURCES.items()
            if re.search(r"_WIN32|__APPLE__|__linux__", text)] == ["os_posix.c"]
