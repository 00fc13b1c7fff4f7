# SPDX-License-Identifier: GPL-2.0
"""Linters and type checkers, and the module's build errors."""

import collections
import re
import subprocess
from pathlib import Path

import pytest

from rig import kernel as kernels, lint, modules
from rig.host import ROOT, RigError, run

SKIPPED = {"build", ".git", "__pycache__"}
# By a text that marks the file: what checkpatch cannot help saying of it
EXCUSED = {
    "TRACE_HEADER_MULTI_READ": "SPACING,COMPLEX_MACRO",
    "TSYNC_COMPAT_H": "LINUX_VERSION_CODE,CONSTANT_COMPARISON",
    "KGSL_SIM_COMPAT_H": "LINUX_VERSION_CODE,CONSTANT_COMPARISON",
    "MODEL_COMPAT_H": "LINUX_VERSION_CODE,CONSTANT_COMPARISON",
    "TSYNC_NAMES_H": "COMPLEX_MACRO",
}


def files(*patterns):
    found = [path.relative_to(ROOT) for top in ROOT.iterdir() if top.name not in SKIPPED
             for path in [top, *top.rglob("*")] if path.is_file()
             and any(map(path.match, patterns)) and not path.name.endswith(".mod.c")]
    assert found
    return sorted(found)


@pytest.fixture(scope="module")
def scripts():
    """Linux's own, which run from its source, unbuilt"""
    return kernels.find(kernels.MAIN).source / "scripts"


@pytest.mark.parametrize("folder", ["drivers", "include", "lib", "tools", "tests"])
def test_checkpatch(scripts, folder):
    groups = collections.defaultdict(list)
    for path in files("*.c", "*.h"):
        if path.parts[0] == folder:
            text = (ROOT / path).read_text()
            groups[next((EXCUSED[mark] for mark in EXCUSED if mark in text), "")].append(path)
    assert groups
    for excused, paths in groups.items():
        lint.each([scripts / "checkpatch.pl", "--terse", "--no-summary",
                   f"--ignore={excused or 'NONE'}", "-f"], paths,
                  rules=[scripts / "checkpatch.pl", scripts / "spelling.txt",
                         ROOT / ".checkpatch.conf"])


def test_c_lines_fit_100_columns_unless_they_hold_a_string():
    assert not [f"{path}:{number}" for path in files("*.c", "*.h")
                for number, line in enumerate((ROOT / path).read_text().splitlines(), 1)
                if len(line.expandtabs()) > 100 and not re.search(r'".{20,}"', line)]


def test_kernel_doc(scripts):
    sources = [path for path in files("*.c", "*.h")
               if path.parts[0] in ("drivers", "include", "lib")]
    lint.each([scripts / "kernel-doc", "-none"], sources, rules=[scripts / "kernel-doc"])


def test_sparse_and_extra_warnings(main_kernel):
    main_kernel.build()
    source = modules.kgsl_source("hardware", "hardware")
    folder = modules.build(main_kernel, "checked", modules.product_sources(), "W=1", "C=2",
                           "KCFLAGS=-Werror", f"KGSL_SRC={source}")
    log = (folder / "build.log").read_text()
    assert log.count("CHECK ") > 20
    assert not re.findall(r".*(?:warning|error).*", log)


def test_sparse_on_the_library():
    assert run(["sparse", "-D_GNU_SOURCE", "-Iinclude/uapi", *ROOT.glob("lib/*.c")], cwd=ROOT) == ""


def test_no_compiler_warnings(kernel):
    kernel.build()
    assert modules.build(kernel, "strict", modules.product_sources(), "KCFLAGS=-Werror")


def test_uapi_header_stands_alone_in_c90():
    run(["gcc", "-std=c90", "-pedantic", "-Wall", "-Wpadded", "-Werror", "-fsyntax-only", "-xc",
         ROOT / "include/uapi/linux/adreno_tsync.h"])


def test_names_match_the_uapi():
    uapi = (ROOT / "include/uapi/linux/adreno_tsync.h").read_text()
    names = (ROOT / "drivers/gpu/adreno_tsync/core/names.h").read_text()
    for group, prefix in dict(QUALITY="Q", STATE="STATE", REASON="REASON", CAUSE="CAUSE",
                              SOURCE="SOURCE", FLOOR="FLOOR", WHERE="LOST").items():
        listed = names.split(f"TSYNC_{group}_NAMES")[1].split("#")[0]
        assert re.findall(r'{ (\w+), "(\w+)" }', listed) == [
            (value, name.lower()) for name, value in
            re.findall(rf"ADRENO_TSYNC_{prefix}_(\w+)\s+(?:= )?(\d\w*)", uapi)] != []


def test_version_tests_are_in_compat_alone():
    testing = [path.name for path in files("*.c", "*.h") if path.parts[0] in ("drivers", "include")
               and re.search(r"LINUX_VERSION_CODE|CONFIG_", (ROOT / path).read_text())]
    assert testing == ["compat.h"]


@pytest.fixture
def compat_options(tmp_path):
    """With these, a preprocessor reads compat.h as if for Linux 6.1."""
    (tmp_path / "linux").mkdir()
    compat = ROOT / "drivers/gpu/adreno_tsync/compat.h"
    for header in re.findall(r"#include <(linux/\w+\.h)>", compat.read_text()):
        (tmp_path / header).touch()
    (tmp_path / "linux/version.h").write_text("#define KERNEL_VERSION(a, b, c) (a << 16 | b << 8)")
    return [f"-I{tmp_path}", "-DLINUX_VERSION_CODE=0x060100", "-DCONFIG_64BIT",
            "-DCONFIG_PERF_EVENTS", "-DCONFIG_EVENT_TRACING", compat]


@pytest.mark.parametrize("flags, message", [
    ("-DLINUX_VERSION_CODE=0x041200", "needs Linux 4.19 or later"),
    ("-UCONFIG_PERF_EVENTS", "needs CONFIG_PERF_EVENTS"),
    ("-UCONFIG_EVENT_TRACING", "needs CONFIG_EVENT_TRACING")])
def test_unsupported_kernel_is_a_clear_build_error(compat_options, flags, message):
    command = ["cpp", "-w", *compat_options]
    run(command)
    with pytest.raises(RigError, match=f'error: #error "adreno_tsync {message}'):
        run([*command, flags])


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
@pytest.mark.parametrize("version, untested", [(0x0703ff, False), (0x070400, True)])
def test_newer_kernel_is_a_warning_even_under_werror(compat_options, tmp_path, compiler, version,
                                                     untested):
    options = [*compat_options, "-ULINUX_VERSION_CODE", f"-DLINUX_VERSION_CODE={version}"]
    assert ("define TSYNC_UNTESTED_KERNEL" in run([compiler, "-E", "-dM", *options])) == untested
    # The rest of the header needs a real kernel, so compile its directives alone.
    lines = run([compiler, "-E", "-Werror", *options]).splitlines()
    (tmp_path / "said.c").write_text("".join(f"{line}\n" for line in lines
                                             if line.startswith("#pragma")))
    said = run([compiler, "-Wall", "-Werror", "-fsyntax-only", tmp_path / "said.c"])
    assert ("warning: adreno_tsync is untested" in said) == untested


def test_make_without_a_kernel_tree_says_what_to_do():
    done = subprocess.run(["make", "KDIR=/nonexistent"], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode and "name one with KDIR=" in done.stderr


def test_shellcheck():
    run(["shellcheck", *(path for path in files("*") if re.match(
        rb"#!\S*(/| )(ba|busybox )?sh\b", (ROOT / path).read_bytes()) or path.suffix == ".sh")],
        cwd=ROOT)


def test_flake8():
    flake8 = ["/usr/bin/python3", "-m", "flake8"]
    lint.each(flake8, files("*.py"), rules=[ROOT / "setup.cfg", run([*flake8, "--version"])])


def test_lint_passes_over_only_what_passed_unchanged(tmp_path, monkeypatch):
    monkeypatch.setattr(lint, "PASSED", tmp_path / "passed")
    one, other, rules, log = (tmp_path / name for name in ("one", "other", "rules", "log"))

    def seen():
        log.write_text("")
        lint.each(["sh", "-c", f'echo "$@" >>{log}; grep -h bad "$@"; ! grep -q worse "$@"', "-"],
                  [one, other], rules=[rules])
        return [Path(word) for word in log.read_text().split()]

    for path in one, other, rules:
        path.write_text("good")
    assert (seen(), seen()) == ([one, other], [])
    other.write_text("fine")
    assert seen() == [other]
    rules.write_text("strict")
    assert seen() == [one, other]
    for text in "bad", "bad", "worse", "worse":
        one.write_text(text)
        with pytest.raises(RigError):
            seen()


def test_mypy():
    typed = [path for path in files("*.py")
             if path.parts[0] == "tools" or path.parent in (
                 Path("tests/rig"), Path("tests/bench"), Path("tests/scenes"))]
    run(["/usr/bin/python3", "-m", "mypy", "--follow-imports=silent", *typed], cwd=ROOT)


def test_every_source_has_an_spdx_line():
    assert not [path for path in files("*.c", "*.h", "*.py", "*.sh", "*.mk", "*.dtso", "Kbuild")
                if "SPDX-License-Identifier" not in (ROOT / path).read_text()[:200]]
