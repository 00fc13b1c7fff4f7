# SPDX-License-Identifier: GPL-2.0
import os
from pathlib import Path

import pytest

from rig.host import ROOT
from tool.build import build_tool

from .user import Release, User


@pytest.fixture(scope="session")
def release():
    """TSYNC_MANUAL_TOOL names another executable than the checkout's.

    If it is in an unpacked release archive, that archive's pages, sample and device tool are used.
    """
    named = os.environ.get("TSYNC_MANUAL_TOOL")
    if not named:
        return Release(build_tool(), ROOT)
    tool = Path(named).absolute()
    return Release(tool, tool.parent if (tool.parent / "samples").is_dir() else ROOT)


@pytest.fixture
def user(request, release, tmp_path):
    """test_NAME follows the task page of that name, and fails if it stops short of the end."""
    name = request.function.__name__.removeprefix("test_").replace("_", "-")
    failed = request.session.testsfailed
    user = User(release, f"Documentation/tasks/{name}.md", tmp_path)
    yield user
    if request.session.testsfailed == failed:
        user.is_done()
