# SPDX-License-Identifier: GPL-2.0
"""What can be told of other systems without running anything on them"""

import os
import re
import shutil
import struct

import pytest

from rig.host import ROOT, run
from tool.build import BUILD, OUT, make

# A type that is spelled so, by a declaration, a literal's suffix or a library's function.
# size_t and its like have the right width on each system, and are passed over.
LONGS = """match expr(hasType(qualType(anyOf(asString("long"), asString("unsigned long")))),
    unless(isExpansionInSystemHeader()))""".replace("\n", "")
# Nanoseconds within a second fit, and so does the truth value that the compiler is told of.
HARMLESS = re.compile(r"tv_nsec|\blikely\(")
HAS_ZIG = any([os.environ.get("ZIG"), shutil.which("zig"), shutil.which("micromamba")])


def compile_commands(*variables):
    """Those of a build, without making it"""
    lines = run(["make", "-nB", "tools", f"O={OUT}/unmade", *variables], ROOT)
    return [line.split() for line in lines.replace("\\\n", "").splitlines() if " -c " in line]


def lines_with_long(sources, flags):
    said = run(["clang-query-19", "-c", LONGS, *sources, "--", "--target=x86_64-w64-mingw32", "-w",
                *flags], ROOT)
    assert "error" not in re.findall(r"^\S+:\d+:\d+: (\w+)", said, re.M), said
    places = re.findall(r'^(\S+):(\d+):\d+: note: "root" binds here\n.*?\|(.*)', said, re.M)
    return {f"{path}:{line}" for path, line, text in places if not HARMLESS.search(text)}


def test_nothing_is_computed_in_a_long_which_has_32_bits_on_windows(tmp_path):
    commands = compile_commands("SYSTEM=Windows", "TRACECMD=0")
    sources = [command[-1] for command in commands if "windows" not in command[-1]]
    flags = [*commands[-1][1:commands[-1].index("-MMD")], "-idirafter", "/usr/include"]
    assert len(sources) > 150
    assert lines_with_long(sources, flags) == set()

    planted = tmp_path / "planted.c"
    planted.write_text("""#include <stdlib.h>
        long long literal(int seconds) { return seconds * 1000000000L; }
        long long parsed(const char *text) { return strtoul(text, 0, 10); }
        long long narrowed(long long ns) { return labs(ns); }
        long long right(size_t count) { return count * 1000000000LL; }
    """)
    assert lines_with_long([planted], flags) == {f"{planted}:{line}" for line in (2, 3, 4)}


@pytest.mark.skipif(not HAS_ZIG, reason="there is no Zig, and no micromamba to fetch it")
def test_it_links_for_both_kinds_of_mac():
    make("tools-macos", f"O={OUT}")
    for cpu, number in ("arm64", 0x0100000c), ("x86_64", 0x01000007):
        program = BUILD / f"macos-{cpu}/adreno-tsync"
        mach_o_64, executable = 0xfeedfacf, 2
        assert struct.unpack_from("<II4xI", program.read_bytes()) == (mach_o_64, number, executable)
        needed = run(["llvm-objdump-19", "--macho", "--dylibs-used", program])
        assert re.findall(r"^\t(\S+)", needed, re.M) == ["/usr/lib/libSystem.B.dylib"]


def test_plain_make_on_a_mac_builds_the_tool_with_homebrews_libraries(tmp_path, monkeypatch):
    for name, answer in ("uname", "Darwin"), ("brew", "/opt/homebrew"), ("pkg-config", "; false"):
        (tmp_path / name).write_text(f"#!/bin/sh\necho {answer}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    said = run(["make", "-n", f"O={tmp_path}/build"], ROOT)
    assert "-isystem /opt/homebrew/include/nanopb" in said and "-L/opt/homebrew/lib" in said
    assert "os_posix.c" in said and not re.search(r"/device/|windows|-Werror", said)
