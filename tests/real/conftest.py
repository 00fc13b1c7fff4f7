# SPDX-License-Identifier: GPL-2.0
"""Fixtures for the driver that KGSL_MODULE names."""

import pytest

from guest.capture_file import OUTCOME
from rig import guest, real


def pytest_generate_tests(metafunc):
    if "gpu" in metafunc.fixturenames:
        metafunc.parametrize("gpu", real.driver().gpus if real.driver() else ["no-driver"])


@pytest.fixture
def real_kernel():
    if not real.driver():
        pytest.skip("KGSL_MODULE names no real driver")
    return real.driver().kernel


@pytest.fixture
def run(request, real_kernel, gpu, guest_folder):
    """Boots each of the driver's GPUs, with the tool, and by the test's route if it has one."""
    route = request.getfixturevalue("route") if "route" in request.fixturenames else "by-name"
    if route == "typed" and not real.driver().source:
        pytest.skip("the typed route needs KGSL_SRC")
    return lambda script, **options: real.boot(
        real.driver(), gpu, OUTCOME + script, guest_folder, route=route,
        files={"bin/adreno-tsync": guest.tool()}, **options)
