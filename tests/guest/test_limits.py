# SPDX-License-Identifier: GPL-2.0
"""What limits an app, from record to report, against the simulator's truth."""

import pytest

from rig import guest, records

from . import steady_loads


@pytest.fixture(scope="module")
def recorded(boot_once, main_kernel):
    # Under icount a second CPU would make the compositor late whenever the app computes.
    return boot_once("loads", main_kernel, steady_loads.script("quest3"), cpus=1,
                     files={"bin/adreno-tsync": guest.tool()})


@pytest.mark.parametrize("load", steady_loads.LOADS)
def test_limit(recorded, load):
    steady_loads.check(recorded, load, records.table(recorded / "truth.csv"))
