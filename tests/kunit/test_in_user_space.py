# SPDX-License-Identifier: GPL-2.0
"""The KUnit cases in user space, under the sanitizers. guest/test_kunit.py has them in Linux."""

import re
from pathlib import Path

import pytest

from rig import compiler
from rig.host import ROOT, RigError, run

HERE = Path(__file__).parent
DRIVER = ROOT / "drivers/gpu/adreno_tsync"
SUITES = sorted(HERE.glob("*.c"))
CASES = [name for path in SUITES for name in re.findall(r"KUNIT_CASE\((\w+)", path.read_text())]


def build(program, *sources):
    return compiler.program(
        program, [HERE / "user/main.c", *sources], "-O1", "-g", "-Wall", "-Werror", "-fwrapv",
        "-fsanitize=address,undefined", "-fno-sanitize-recover=all", f"-I{HERE}/user",
        f"-I{DRIVER}", "-Iinclude", "-Itools/include")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    assert len(CASES) > 20
    return build(tmp_path_factory.mktemp("kunit") / "cases", *SUITES, *DRIVER.glob("core/*.c"))


@pytest.mark.parametrize("case", CASES)
def test_case(program, case):
    run([program, case])


def test_runner_tells_false_claims_from_true(tmp_path):
    # Each claim with arguments that make it true, and with some that make it false
    claims = {"EQ": ("1LL << 32, 1LL << 32", "1LL << 32, 0"), "NE": ("1, 2", "1, 1"),
              "LT": ("-1, 0", "1, 1"), "LE": ("1, 1", "abs(-(1LL << 32)), 1"),
              "GT": ("U64_MAX, 0", "1, 1"), "GE": ("1, 1", "0, 1"), "TRUE": ("1LL << 32", "0"),
              "FALSE": ("0", "1LL << 32"), "NOT_NULL": ("test", "NULL")}
    cases = {f"{kind}_{claim}_{holds}": f"KUNIT_{kind}_{claim}(test, {arguments});"
             for kind in ("EXPECT", "ASSERT") for claim, both in claims.items()
             for holds, arguments in zip((True, False), both)}
    (tmp_path / "suite.c").write_text(
        "#include <kunit/test.h>\n"
        + "".join(f"static void {name}(struct kunit *test) {{ {body} }}\n"
                  for name, body in cases.items())
        + f"struct kunit_case cases[] = {{ {''.join(f'KUNIT_CASE({c}), ' for c in cases)} {{}} }};"
        + "struct kunit_suite suite = { .test_cases = cases }; kunit_test_suite(suite);")
    program = build(tmp_path / "suite", tmp_path / "suite.c")
    for name in cases:
        if name.endswith("True"):
            run([program, name])
        else:
            with pytest.raises(RigError, match=r"suite\.c:\d+: expected") as failure:
                run([program, name])
            assert ("cannot go on" in str(failure.value)) == name.startswith("ASSERT")
    with pytest.raises(RigError, match="no suite has that case"):
        run([program, "absent"])
