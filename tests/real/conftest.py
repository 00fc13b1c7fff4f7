# SPDX-License-Identifier: GPL-2.0
"""Fixtures for the driver that KGSL_MODULE names."""

import re

import pytest

from guest.capture_file import OUTCOME
from rig import guest, real
from rig.host import BUILD


def pytest_generate_tests(metafunc):
    if "gpu" in metafunc.fixturenames:
        metafunc.parametrize("gpu", real.driver().gpus if real.driver() else ["no-driver"])


@pytest.fixture
def real_kernel():
    if not real.driver():
        pytest.skip("KGSL_MODULE names no real driver")
    return real.driver().kernel


@pytest.fixture
def out(request, real_kernel):
    return BUILD / "test/real" / re.sub(r"[^\w.-]+", "-", request.node.name).strip("-")


@pytest.fixture
def run(request, gpu, out):
    """Boots each of the driver's GPUs, with the tool, and by the test's route if it has one."""
    route = request.getfixturevalue("route") if "route" in request.fixturenames else "by-name"
    if route == "typed" and not real.driver().source:
        pytest.skip("the typed route needs KGSL_SRC")
    return lambda script, **options: real.boot(
        real.driver(), gpu, OUTCOME + script, out, route=route,
        files={"bin/adreno-tsync": guest.tool()}, **options)
