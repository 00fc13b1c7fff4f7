# SPDX-License-Identifier: GPL-2.0
"""Headless browsers for Selenium, kept off the network.

Debian has no geckodriver. That only relays WebDriver's commands to Firefox's Marionette, which
takes nearly the same ones, so they are sent there directly.
"""

import json
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Callable, Iterator

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.remote.command import Command

from . import run

WIDTH, HEIGHT = 1300, 1200
PATIENCE_S = 120
FIREFOX_PREFERENCES = {
    "marionette.port": 0, "network.dns.disabled": True, "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False, "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1", "app.normandy.enabled": False,
    "browser.region.network.url": "", "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False, "dom.push.connection.enabled": False,
    "extensions.update.enabled": False, "media.gmp-manager.updateEnabled": False,
    "browser.newtabpage.enabled": False, "general.smoothScroll": False}
MARIONETTE_NAMES = {
    Command.NEW_SESSION: "NewSession", Command.GET: "Navigate", Command.GO_BACK: "Back",
    Command.GO_FORWARD: "Forward", Command.REFRESH: "Refresh", Command.GET_TITLE: "GetTitle",
    Command.GET_CURRENT_URL: "GetCurrentURL", Command.GET_PAGE_SOURCE: "GetPageSource",
    Command.W3C_EXECUTE_SCRIPT: "ExecuteScript", Command.SET_TIMEOUTS: "SetTimeouts",
    Command.W3C_EXECUTE_SCRIPT_ASYNC: "ExecuteAsyncScript", Command.FIND_ELEMENT: "FindElement",
    Command.FIND_ELEMENTS: "FindElements", Command.FIND_CHILD_ELEMENT: "FindElement",
    Command.FIND_CHILD_ELEMENTS: "FindElements", Command.CLICK_ELEMENT: "ElementClick",
    Command.GET_ELEMENT_TEXT: "GetElementText", Command.GET_ELEMENT_RECT: "GetElementRect",
    Command.W3C_GET_ACTIVE_ELEMENT: "GetActiveElement", Command.W3C_ACTIONS: "PerformActions",
    Command.SWITCH_TO_FRAME: "SwitchToFrame", Command.PRINT_PAGE: "Print",
    Command.SCREENSHOT: "TakeScreenshot", Command.SET_WINDOW_RECT: "SetWindowRect"}

# Marionette runs scripts in a sandbox, which cannot see the page's constants.
IN_PAGE = """const script = document.createElement("script");
    script.textContent = "window.fromTest = function () {" + %s + "}";
    document.documentElement.appendChild(script).remove();
    return window.fromTest(...arguments);"""


def wait_until(condition: Callable[[], object]) -> None:
    run.wait_until(condition, PATIENCE_S)


@contextmanager
def chromium() -> Iterator[webdriver.Remote]:
    options = webdriver.ChromeOptions()
    options.binary_location = str(shutil.which("chromium"))
    for flag in ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                 "--disable-background-networking", "--disable-component-update", "--disable-sync",
                 "--host-resolver-rules=MAP * ~NOTFOUND", "--disable-smooth-scrolling",
                 f"--window-size={WIDTH},{HEIGHT}",
                 *(["--no-sandbox"] if os.geteuid() == 0 else [])):
        options.add_argument(flag)
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        driver.set_script_timeout(PATIENCE_S)
        yield driver


class Marionette:
    """Stands in for Selenium's connection. Each message is its length, a colon, and JSON."""

    def __init__(self, connection: socket.socket) -> None:
        self._stream = connection.makefile("rwb")
        self._receive()

    def _receive(self) -> Any:
        length = b""
        while (byte := self._stream.read(1)).isdigit():
            length += byte
        return json.loads(self._stream.read(int(length)))

    def execute(self, command: str, parameters: dict[str, Any]) -> dict[str, Any]:
        parameters.pop("sessionId", None)
        if command == Command.NEW_SESSION:
            parameters = {}
        elif command in (Command.FIND_CHILD_ELEMENT, Command.FIND_CHILD_ELEMENTS):
            parameters["element"] = parameters.pop("id")
        elif command in (Command.W3C_EXECUTE_SCRIPT, Command.W3C_EXECUTE_SCRIPT_ASYNC):
            parameters["script"] = IN_PAGE % json.dumps(parameters["script"])
        message = json.dumps([0, 0, f"WebDriver:{MARIONETTE_NAMES[command]}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        if error:
            raise RuntimeError(f"{error['error']}: {error['message']}")
        return result if isinstance(result, dict) and "value" in result else {"value": result}


@contextmanager
def firefox() -> Iterator[webdriver.Remote]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        port = Path(home, "MarionetteActivePort")
        Path(home, "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n'
            for name, value in FIREFOX_PREFERENCES.items()))
        process = subprocess.Popen(
            ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", home],
            env={**os.environ, "HOME": home, "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"},
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            wait_until(lambda: process.poll() is not None or port.exists() and port.read_text())
            with socket.create_connection(("127.0.0.1", int(port.read_text()))) as connection:
                driver = webdriver.Remote(Marionette(connection),
                                          options=webdriver.FirefoxOptions())
                driver.set_window_rect(width=WIDTH, height=HEIGHT)
                driver.set_script_timeout(PATIENCE_S)
                yield driver
        finally:
            process.terminate()
            process.wait()


BROWSERS = {"chromium": chromium, "firefox": firefox}
