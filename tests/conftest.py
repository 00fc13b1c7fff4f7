# SPDX-License-Identifier: GPL-2.0
"""Fixtures for tests that run in the guest, and the closing line."""

import re

import pytest

from rig import guest, kernel as kernels
from rig.host import BUILD, ROOT


def pytest_addoption(parser):
    parser.addoption("--kernel", default="", help="run guest tests on this kernel alone")
    parser.addoption("--soak", action="store_true", help="the long form of the torture tests")


def pytest_generate_tests(metafunc):
    if "kernel" in metafunc.fixturenames:
        chosen = metafunc.config.getoption("--kernel")
        names = [chosen] if chosen else kernels.NAMES
        metafunc.parametrize("kernel", names, indirect=True, scope="session",
                             ids=[name.rstrip("/").split("/")[-1] for name in names])


@pytest.fixture(scope="session")
def kernel(request):
    """Each of the rig's kernels in turn."""
    return kernels.find(request.param)


@pytest.fixture(scope="session")
def main_kernel():
    """The plain kernel, with KGSL as a module, for tests that one kernel serves."""
    return kernels.find(kernels.MAIN)


@pytest.fixture(scope="session")
def debug_kernel():
    return kernels.find(kernels.DEBUG)


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared/data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder


@pytest.fixture
def boot(request):
    """guest.boot(kernel, script, ...), leaving its files in build/test/ under the test's name."""
    out = BUILD / "test" / re.sub(r"[^\w.-]+", "-", request.node.name).strip("-")
    return lambda kernel, script, **options: guest.boot(kernel, script, out, **options)


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if not reporter or hasattr(config, "workerinput"):
        return
    passed, failed, errors, skipped = (len(reporter.stats.get(outcome, []))
                                       for outcome in ("passed", "failed", "error", "skipped"))
    print(f"{passed} passed, {failed + errors} failed" + f", {skipped} skipped" * bool(skipped))
