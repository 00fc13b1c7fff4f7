# SPDX-License-Identifier: GPL-2.0
import pytest

from tool.build import BUILD, OUT, build_tool, make

from .wine import Wine


@pytest.fixture(scope="session")
def wine(tmp_path_factory):
    with Wine(tmp_path_factory.mktemp("wine")) as running:
        yield running


@pytest.fixture(scope="session")
def exe():
    make("tools-windows", f"O={OUT}")
    return BUILD / "windows/adreno-tsync.exe"


@pytest.fixture(scope="session")
def tool(wine, exe):
    """The Windows build. Tests of tests/tool that are imported here run on it."""
    return wine.launcher(exe)


@pytest.fixture(scope="session")
def linux():
    return build_tool()
