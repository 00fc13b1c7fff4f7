# SPDX-License-Identifier: GPL-2.0
from pathlib import Path

import pytest

from .build import build_tool


@pytest.fixture(scope="session")
def tool() -> Path:
    return build_tool()
