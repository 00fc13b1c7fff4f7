# SPDX-License-Identifier: GPL-2.0
from pathlib import Path

import pytest

from .browsers import BROWSERS
from .build import BUILD, OUT, build_tool, make
from .page import load, write_minute
from .report_input import run_report, write_trace


@pytest.fixture(scope="session")
def tool() -> Path:
    return build_tool()


@pytest.fixture(scope="session")
def printer():
    make(f"{OUT}/print_points", f"O={OUT}")
    return BUILD / "print_points"


@pytest.fixture(scope="module", params=BROWSERS)
def launched(request):
    with BROWSERS[request.param]() as driver:
        yield driver


@pytest.fixture
def browser(launched):
    """No script on the test's page may fail. Only Chromium tells of those that ran at its load."""
    yield launched
    assert launched.execute_script("return window.errors ?? []") == []
    if launched.name != "firefox":
        assert [entry for entry in launched.get_log("browser") if entry["level"] == "SEVERE"] == []


@pytest.fixture
def show(tool, tmp_path, browser):
    def open_page(trace, options=("--hz", "100")):
        if isinstance(trace, list):
            trace = write_trace(tmp_path / "trace.txt", trace)
        result = run_report(tool, trace, *options, "--html", tmp_path / "page.html")
        load(browser, tmp_path / "page.html")
        return result

    return open_page


@pytest.fixture(scope="session")
def minute_written(tool, tmp_path_factory):
    return write_minute(tool, tmp_path_factory.mktemp("minute"))


@pytest.fixture
def minute(minute_written, browser):
    load(browser, minute_written.page)
    return minute_written
