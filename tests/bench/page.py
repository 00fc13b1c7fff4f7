# SPDX-License-Identifier: GPL-2.0
"""The size of an hour's page, and how soon it can be used."""

import tempfile
from pathlib import Path

from tool.browsers import BROWSERS
from tool.build import build_tool
from tool.page import HOUR, report_long_session

from .table import Figure

# Seconds since the page was asked for, once that script's work is on the screen
PAINTED = "%s; requestAnimationFrame(() => setTimeout(() => arguments[0](performance.now() / 1e3)))"


def figures() -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        page = report_long_session(build_tool(), Path(folder, "hour.html"), *HOUR)
        table = [Figure("page_hour_mb", page.stat().st_size / 1e6, "600 hitches", at_most=10)]
        for name, launch in BROWSERS.items():
            with launch() as browser:
                browser.get(page.as_uri())
                first, second = (browser.execute_async_script(PAINTED % "stepHitch(1)")
                                 for _ in range(2))
            table += [Figure(f"page_hour_{name}_usable_s", first, "to a hitch shown", at_most=3),
                      Figure(f"page_hour_{name}_step_ms", 1e3 * (second - first), "to the next")]
    return table
