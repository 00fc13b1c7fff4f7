# SPDX-License-Identifier: GPL-2.0
"""The core in user space, under the sanitizers, through random mixes of every discontinuity."""

import pytest

from rig.host import ROOT, run


@pytest.fixture(scope="module")
def totals(tmp_path_factory):
    program = tmp_path_factory.mktemp("core") / "property"
    run(["gcc", "-O1", "-g", "-Wall", "-Wextra", "-Werror", "-D_GNU_SOURCE",
         "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-Iinclude",
         "-Itools/include", "-Idrivers/gpu/adreno_tsync", *ROOT.glob("tests/core/*.c"),
         *ROOT.glob("drivers/gpu/adreno_tsync/core/*.c"), "-lm", "-o", program], cwd=ROOT)

    def run_worlds(**settings):
        words = run([program, *(f"{name}={int(value)}" for name, value in settings.items())])
        return {name: int(value) for name, value in (word.split("=") for word in words.split())}
    return run_worlds


@pytest.mark.parametrize("look_ahead", [False, True])
def test_bound_holds_through_every_mishap(totals, look_ahead):
    got = totals(seed=1, worlds=100, look_ahead=look_ahead)
    assert got["batches"] == 1000000
    assert got["timed"] > 990000 and got["direct_timed"] > 200000
    assert got["violations"] <= got["timed"] * 100e-6
    assert got["misplaced"] == 0
    assert got["steps"] > 1000 and got["unflagged_steps"] == 0


@pytest.mark.parametrize("look_ahead", [False, True])
def test_healthy_device_is_placed_and_never_condemned(totals, look_ahead):
    got = totals(seed=1001, worlds=50, healthy=True, look_ahead=look_ahead)
    assert got["doubtful"] <= got["batches"] * 1000e-6
    assert got["violations"] == got["misplaced"] == got["condemned"] == 0


def test_every_dropped_batch_is_counted(totals):
    got = totals(seed=2001, worlds=50, gap_odds=2000)
    assert got["lost"] > 10000 and got["batches"] + got["lost"] == 500000
    assert got["violations"] <= got["timed"] * 100e-6
    assert got["misplaced"] == 0
