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
    ("record -o x --on stutter", "the events are hitch[=N], batch=MS"),
    ("record -o x --on hitch=0", "a whole number of refreshes"),
    ("record -o x --on hitch=1.5", "a whole number of refreshes"),
    ("record -o x --on hitch=", "a whole number of refreshes"),
    ("record -o x --on batch", "batch takes milliseconds"),
    ("record -o x --on wait=5ms", "wait takes milliseconds"),
    ("record -o x --on wait=nan", "wait takes milliseconds"),
    ("record -o x --on fault=1", "fault takes no value"),
    ("record -o x --on marker=", "marker takes a name"),
    ("record -o x --on marker=" + "x" * 89, "over 95 bytes"),
    ("record -o x --on marker=x --gpu-only", "leaves out the markers"),
    ("record -o x" + " --on cap" * 17, "at most 16 times"),
    ("record -o - --on hitch", "give -o a file's name"),
    ("record -o /dev/null --on hitch", "give -o a file's name"),
    ("record -o x --max-files 3", "limit the files of --last"),
    ("record -o x --last 1 --process game", "among the events of --on"),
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
