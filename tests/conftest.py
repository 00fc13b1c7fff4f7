# SPDX-License-Identifier: GPL-2.0
"""Which tests need a kernel, their fixtures, and the closing line."""

import re
import uuid

import pytest

from rig import guest, kernel as kernels
from rig.host import BUILD, ROOT, locked

FIXED_KERNELS = {"main_kernel": kernels.MAIN, "debug_kernel": kernels.DEBUG, "gki_kernel": "5.10"}
# A test needs a kernel if it uses one of these, itself or through another fixture.
KERNEL_FIXTURES = {*FIXED_KERNELS, "kernel", "real_kernel", "boot", "boot_once"}

pytest.register_assert_rewrite("guest.steady_loads")


def pytest_addoption(parser):
    parser.addoption("--kernel", default="", help="run guest tests on this kernel alone")
    parser.addoption("--route", choices=guest.ROUTES, help="run every guest by this route alone")
    parser.addoption("--soak", action="store_true", help="the long form of the torture tests")
    parser.addoption("--no-kernel", action="store_true", help="only tests that need no kernel")
    parser.addoption("--list-kernels", action="store_true",
                     help="run nothing, and name the rig's kernels that the chosen tests use")


def _needs_kernel(item):
    return not KERNEL_FIXTURES.isdisjoint(item.fixturenames)


def _kernels_of(item):
    names = dict(FIXED_KERNELS)
    if "kernel" in item.fixturenames:
        names["kernel"] = item.callspec.params["kernel"]
    return {names[fixture] for fixture in item.fixturenames if fixture in names}


def pytest_collection_modifyitems(config, items):
    if config.getoption("--no-kernel"):
        config.hook.pytest_deselected(items=list(filter(_needs_kernel, items)))
        items[:] = [item for item in items if not _needs_kernel(item)]


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session):
    if not session.config.getoption("--list-kernels"):
        return None
    for name in sorted(set().union(*map(_kernels_of, session.items))):
        print(f"\nuses Linux {name}")
    return True


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    """By the environment, so that the refusal reaches the test's child processes too."""
    with pytest.MonkeyPatch.context() as patch:
        if not _needs_kernel(item):
            patch.setenv(kernels.REFUSAL, "this test builds or boots a kernel, so it must use one "
                         f"of the fixtures {', '.join(sorted(KERNEL_FIXTURES))}")
        yield


def pytest_generate_tests(metafunc):
    if "kernel" in metafunc.fixturenames:
        chosen = metafunc.config.getoption("--kernel")
        names = [chosen] if chosen else kernels.NAMES
        metafunc.parametrize("kernel", names, indirect=True, scope="session",
                             ids=[name.rstrip("/").split("/")[-1] for name in names])
    if "route" in metafunc.fixturenames:
        chosen = metafunc.config.getoption("--route")
        metafunc.parametrize("route", [chosen] if chosen else guest.ROUTES, indirect=True)


@pytest.fixture
def route(request):
    """Each route in turn. The test's guests follow it."""
    return request.param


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
def gki_kernel():
    """Of the series whose GKI symbol list the module is held to"""
    return kernels.find(FIXED_KERNELS["gki_kernel"])


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared/data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder


def _folder(request, name):
    return BUILD / "test" / request.path.stem / re.sub(r"[^\w.-]+", "-", name).strip("-")


@pytest.fixture(scope="module")
def boot_once(request):
    """boot_once(name, kernel, script, ...): a guest for a fixture that a module's tests share.

    Each of pytest's workers runs such a fixture. The first boots the guest, and the others wait
    and get the same files. So tests only read those, and write in their own tmp_path.
    """
    this_run = getattr(request.config, "workerinput", {}).get("testrunuid") or uuid.uuid4().hex

    def once(name, kernel, script, **options):
        out = _folder(request, name)
        done = out / f"done-{this_run}"
        with locked(out):
            if not done.exists():
                guest.boot(kernel, script, out, **options)
                done.touch()
        return guest.Result(out)
    return once


@pytest.fixture
def guest_folder(request):
    """build/test/MODULE/TEST, where the test's guest leaves its files"""
    return _folder(request, request.node.name)


@pytest.fixture
def boot(request, guest_folder):
    """guest.boot(kernel, script, ...), into guest_folder."""
    route = (request.getfixturevalue("route") if "route" in request.fixturenames else
             request.config.getoption("--route") or guest.ROUTES[0])
    return lambda kernel, script, **options: guest.boot(kernel, script, guest_folder,
                                                        **{"route": route, **options})


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if not reporter or hasattr(config, "workerinput"):
        return
    passed, failed, errors, skipped = (len(reporter.stats.get(outcome, []))
                                       for outcome in ("passed", "failed", "error", "skipped"))
    print(f"{passed} passed, {failed + errors} failed" + f", {skipped} skipped" * bool(skipped))
