# SPDX-License-Identifier: GPL-2.0
"""The Windows build and other programs, under Wine: adb, the browser, and cmd.exe."""

import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from tool import events as ev, test_adb_capture as capture, test_open as opening, wire
from tool.run import convert, run, wait_until
from tool.samples import OTHER, steady

from .wine import standing_in, windows_path


class WindowsHost(capture.Host):
    """adb.exe is on PATH, in a folder with a space, and runs the same mock as on Linux."""

    def __init__(self, wine, tool, folder, adb):
        super().__init__(tool, folder)
        self.adb = adb
        (folder / "platform tools").mkdir()
        shutil.copy(wine.build("stand_in"), folder / "platform tools/adb.exe")

    def start(self, *arguments, **variables):
        self.adb.variables = {"PATH": f"{capture.MOCKS}:/usr/bin:/bin",
                              "DEVICE": self.folder / "device", **variables}
        return super().start(*arguments, **variables, **self.adb.address,
                             TMPDIR=windows_path(self.folder / "tmp"),
                             WINEPATH=windows_path(self.folder / "platform tools"))

    def finish(self, process):
        """The mock is ended only once the server has seen its adb.exe go."""
        result = super().finish(process)
        wait_until(lambda: not self.adbs_running())
        return result


@pytest.fixture
def host(wine, tool, tmp_path):
    with standing_in(capture.MOCKS / "adb") as adb:
        yield WindowsHost(wine, tool, tmp_path, adb)
        (tmp_path / "device.tracing").unlink(missing_ok=True)


@pytest.fixture
def trace(tmp_path):
    path = tmp_path / "my game & more!.txt"
    path.write_bytes(opening.TEXT)
    return path


test_capture = capture.test_one_command_gives_a_converted_trace_and_leaves_nothing_behind
test_capture_asks = capture.test_apps_and_the_render_stages_on_offer_are_asked_for
test_capture_fails = capture.test_failure_names_its_cause_and_keeps_the_old_output
test_capture_ends_on_ctrl_c = capture.test_ctrl_c_ends_the_trace_early_and_keeps_it
test_capture_gives_up = capture.test_second_ctrl_c_gives_up_and_leaves_no_adb_running
test_open_has_a_secret_path = opening.test_only_the_secret_path_is_answered
test_open_waits_for_no_client = opening.test_idle_and_broken_connections_hold_nothing_up
test_open_reads_standard_input = opening.test_standard_input_and_another_ui
test_open_without_a_browser = opening.test_a_missing_browser_leaves_it_serving
test_open_names_mistakes = opening.test_mistakes_are_named
test_open_serves_until_ctrl_c = opening.test_it_serves_the_timeline_again_and_again_until_ctrl_c


@pytest.mark.parametrize("serial", [
    'a "b" c', "ends in \\", 'a\\"b\\\\" \\\\', "", "& echo >made %PATH% ^ * 游戏", "a\tb\nc"])
def test_an_argument_reaches_adb_as_it_was_given(host, serial):
    assert host.capture("-s", serial, "-o", "gpu.csv")[0] == 1
    assert host.adb.calls == [["-s", serial, "get-state"]]


def test_a_batch_file_is_not_run_as_adb(host):
    (host.folder / "adb.bat").write_text("echo >made\r\n")
    status, messages = host.capture("-o", "gpu.csv", ADB="adb.bat")
    assert status == 1 and "cannot run adb.bat" in messages
    assert not (host.folder / "made").exists()


def test_a_config_that_powershell_saved_is_explained(host):
    (host.folder / "mine.cfg").write_text("duration_ms: 1000\r\n", "utf-16")
    status, messages = host.capture("--config", "mine.cfg", "-o", "gpu.csv")
    assert status == 1 and "PowerShell" in messages and host.adb.calls == []


def test_open_listens_on_loopback_alone(tool, trace):
    with opening.serving(tool, trace, "-n") as server:
        rows = [line.split() for table in Path("/proc/net").glob("tcp*")
                for line in table.read_text().splitlines()]
        listening = "0A"
        assert [row[1] for row in rows if row[1].endswith(f":{server.port:04X}")
                and row[3] == listening] == [f"0100007F:{server.port:04X}"]


@pytest.mark.parametrize("chosen", [True, False], ids=["BROWSER", "the desktop's"])
def test_the_browser_gets_the_whole_link(wine, tool, trace, monkeypatch, chosen):
    browser = windows_path(wine.build("stand_in"))
    key = r"HKCR\https\shell\open"
    for change in (["delete", key, "/f"],
                   ["add", rf"{key}\command", "/ve", "/d", f'"{browser}" "%1"', "/f"]):
        assert run(wine.launcher("reg"), *change).status == 0
    with standing_in("/bin/true") as stand_in:
        monkeypatch.setenv("STAND_IN_PORT", stand_in.address["STAND_IN_PORT"])
        with opening.serving(tool, trace, browser=browser * chosen,
                             stdin=subprocess.DEVNULL) as server:
            wait_until(lambda: stand_in.calls)
            assert stand_in.calls == [[server.link]]


NAMES = ['a"&echo>made&"', "$(touch made)", "`touch made`", "%OS% !OS!", "ends in \\", "it's * ^|"]


@pytest.mark.parametrize("name", NAMES)
def test_a_name_that_redact_offers_can_be_pasted_into_cmd_and_sh(wine, exe, tool, linux, tmp_path,
                                                                 name):
    (tmp_path / "trace").write_bytes(wire.as_perfetto(
        steady(5, task=replace(ev.APP, process=name))
        + steady(5, 9, replace(OTHER, process=name))))
    said = run(tool, "redact", tmp_path / "trace", "--keep", name, "-o-").messages
    choice = re.search(rf'"{OTHER.pid}:[^"]*"', said)[0]
    command = f"redact trace --keep {choice} -o kept"
    (tmp_path / "paste.bat").write_text(f'"{windows_path(exe)}" {command}\r\n')
    for shell in [wine.launcher("cmd"), "/v:on", "/c", "paste.bat"], [
            "sh", "-c", f"{linux} {command}"]:
        subprocess.run(shell, cwd=tmp_path, check=True, stdin=subprocess.DEVNULL)
        rows = convert(linux, (tmp_path / "kept").read_bytes()).rows
        assert {row["ctx"] for row in rows if row["pid"] == str(OTHER.pid)} == {"9"}
        (tmp_path / "kept").unlink()
        assert sorted(path.name for path in tmp_path.iterdir()) == ["paste.bat", "trace"]
