# SPDX-License-Identifier: GPL-2.0
"""What limits an app on a real KGSL, against the hardware model's truth."""

from guest import steady_loads
from rig import real


def test_limits(run):
    result = run(steady_loads.script())
    truth = real.truth(result)
    for load in steady_loads.LOADS:
        steady_loads.check(result, load, truth)
