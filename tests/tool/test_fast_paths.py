# SPDX-License-Identifier: GPL-2.0
"""What was written for speed gives what the C library or nanopb would."""

import subprocess

import pytest

from . import events as ev, samples
from .build import BUILD, OUT, make


@pytest.fixture(scope="module")
def program():
    make(f"{OUT}/fast_paths", f"O={OUT}")
    return BUILD / "fast_paths"


@pytest.mark.parametrize("check", ["decimals", "sorts", "varints"])
def test_agrees_with_the_library(program, check):
    subprocess.run([program, check], check=True)


def test_a_timeline_with_frames_takes_one_replay(program):
    timeline = subprocess.run([program, "replays", "-"], input=ev.as_text(samples.steady(100)),
                              stdout=subprocess.PIPE, check=True).stdout
    assert b"gpu_frame" in timeline and b"gpu_wait" in timeline
