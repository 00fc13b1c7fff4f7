# SPDX-License-Identifier: GPL-2.0
from pathlib import Path

import pytest

from .build import BUILD, OUT, build_tool, make


@pytest.fixture(scope="session")
def tool() -> Path:
    return build_tool()


@pytest.fixture(scope="session")
def printer():
    make(f"{OUT}/print_points", f"O={OUT}")
    return BUILD / "print_points"
