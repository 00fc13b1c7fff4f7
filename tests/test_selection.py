# SPDX-License-Identifier: GPL-2.0
"""What `make check` leaves out, and which kernels `make test` prepares."""

import re
import subprocess
import sys

import pytest

from rig import kernel as kernels
from rig.host import ROOT

SAMPLE = """
import pytest, sys
from rig import guest, kernel as kernels
from rig.host import run

@pytest.fixture
def real_kernel(): pass
@pytest.fixture
def scene(debug_kernel): pass

def test_plain(): pass
def test_each(kernel): assert False
def test_main(main_kernel): assert False
def test_indirect(scene): assert False
def test_real(real_kernel): assert False
def test_boot(boot): assert False

def test_builds_unsaid(tmp_path): kernels.Kernel("x", tmp_path, ()).build()
def test_boots_unsaid(tmp_path): guest.boot(kernels.Kernel("x", tmp_path, ()), "", tmp_path / "o")
def test_child_builds_unsaid(tmp_path):
    run([sys.executable, "-c", "from rig.kernel import *; Kernel('x', Path(), ()).build()"])
"""


@pytest.fixture
def said(tmp_path, monkeypatch):
    monkeypatch.delenv(kernels.REFUSAL)
    (tmp_path / "test_sample.py").write_text(SAMPLE)
    return lambda *arguments: subprocess.run(
        [sys.executable, "-Bm", "pytest", "-p", "conftest", "--tb=short", tmp_path, *arguments],
        cwd=ROOT / "tests", capture_output=True, text=True).stdout


def test_check_leaves_out_what_needs_linux_and_fails_what_hides_it(said):
    output = said("--no-kernel")
    assert "3 failed, 1 passed, 7 deselected" in output
    assert len(re.findall(r"(?m)^E .*RigError: this test builds or boots", output)) == 3


@pytest.mark.parametrize("arguments, expected", [
    (["-k", "test_each"], ["5.10", "6.1", "6.12"]), (["-k", "test_plain or test_real"], []),
    (["--kernel=6.18"], ["6.1", "6.12", "6.18"])])
def test_only_what_the_chosen_tests_use_is_prepared(said, arguments, expected):
    output = said("--list-kernels", *arguments)
    assert re.findall(r"^uses Linux (.+)$", output, re.M) == expected
    assert "0 passed, 0 failed" in output
