# SPDX-License-Identifier: GPL-2.0
"""The flight recorder on a real KGSL, against the troubles that are planted in a game."""

import pytest

from guest import rare_troubles


@pytest.mark.parametrize("load", ["load_tsync", ""], ids=["module", "kgsl"])
def test_flight_recorder(run, load):
    troubles = "4:gpu_load 7:cpu_busy 7.5:gpu_load 10:marker 12:rest 18:preempted 21:fault"
    result = run(f"load_kgsl\n{load}" + rare_troubles.script(24, troubles, last=2), cpus=1)
    assert rare_troubles.judge(result, last=2) == rare_troubles.Outcome(events=5, files=5)
