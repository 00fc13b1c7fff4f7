# SPDX-License-Identifier: GPL-2.0
"""The device's commands refuse a mistake in their arguments before they touch anything."""

import pytest

from .run import run


@pytest.mark.parametrize("arguments, cause", [
    ("record -t 1", "name the capture with -o"),
    ("record -o - -t 0", "--time takes a number from 0.01"),
    ("record -o - -t 10s", "not '10s'"),
    ("record -o - --last nan", "--last takes a number"),
    ("record -o - --last", "--last needs a value"),
    ("top -n 0", "--iterations takes a whole number"),
    ("top -d 0.001", "--delay takes a number from 0.1"),
    ("top game", "unexpected argument 'game'"),
    ("status now", "unexpected argument 'now'"),
    ("check", "name the bundle with -o"),
    ("check -o - -t 121", "from 0.01 to 120"),
])
def test_mistake_is_a_usage_error(tool, arguments, cause):
    result = run(tool, *arguments.split())
    assert (result.status, result.output) == (2, b"")
    assert cause in result.messages
