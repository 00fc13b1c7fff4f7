# SPDX-License-Identifier: GPL-2.0
"""adreno-tsync capture, with stand-ins for adb and for the device's perfetto."""

import csv
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from . import events, wire
from .build import ROOT

MOCKS = Path(__file__).parent / "mock_adb"
STARTS_NS = [10**9 + frame * 11_000_000 for frame in range(5)]
TRACE = wire.as_perfetto([events.module_batch(ns + 3_000_000, ns, timestamp)
                          for timestamp, ns in enumerate(STARTS_NS, 1)])


class Host:
    def __init__(self, tool, folder):
        self.tool, self.folder = tool, folder
        for name in "device", "tmp":
            (folder / name).mkdir()
        (folder / "device.pftrace").write_bytes(TRACE)

    def start(self, *arguments, **variables):
        environment = {"PATH": f"{MOCKS}:/usr/bin:/bin", "DEVICE": self.folder / "device",
                       "TMPDIR": self.folder / "tmp", **variables}
        return subprocess.Popen([self.tool, "capture", *arguments], cwd=self.folder, text=True,
                                env=environment, stderr=subprocess.PIPE, start_new_session=True)

    def capture(self, *arguments, **variables):
        return self.finish(self.start(*arguments, **variables))

    def finish(self, process):
        messages = process.communicate(timeout=60)[1]
        return process.returncode, messages

    def press_ctrl_c(self, process, once_there):
        deadline = time.monotonic() + 60
        while not (self.folder / once_there).exists():
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGINT)

    def text(self, name):
        return (self.folder / name).read_text()

    def files(self, name):
        return list((self.folder / name).iterdir())

    def starts_ns(self, name):
        return [int(row["start_ns"]) for row in csv.DictReader(self.text(name).splitlines())]


@pytest.fixture
def host(tool, tmp_path):
    yield Host(tool, tmp_path)
    # This ends a stand-in for perfetto that a failed test left running.
    (tmp_path / "device.tracing").unlink(missing_ok=True)


def test_one_command_gives_a_converted_trace_and_leaves_nothing_behind(host):
    status, messages = host.capture("-s", "quest", "-t", "2.5", "-o", "gpu.pftrace")
    assert status == 0 and "5 batches from the module" in messages
    converted = (host.folder / "gpu.pftrace").read_bytes()
    assert converted.endswith(TRACE[100:]) and len(converted) > len(TRACE)
    assert all(line.startswith("-s quest ") for line in host.text("device.log").splitlines())
    assert host.text("device.cfg").startswith("duration_ms: 2500\n")
    assert host.files("device") == host.files("tmp") == []


def test_config_has_the_shipped_configs_events_and_scheduling(host):
    def asked(text):
        return set(re.findall(r'(?:ftrace_events|name): "(.*)"', text))

    assert host.capture("-o", "gpu.csv")[0] == 0
    assert host.starts_ns("gpu.csv") == STARTS_NS
    assert host.text("device.cfg").startswith("duration_ms: 10000\n")
    shipped = "".join(path.read_text() for path in (ROOT / "tools/perfetto").glob("*.cfg"))
    assert asked(host.text("device.cfg")) - asked(shipped) == {
        "sched/sched_switch", "sched/sched_waking", "sched/sched_process_free"}
    assert asked(shipped) <= asked(host.text("device.cfg"))


def test_ctrl_c_ends_the_trace_early_and_keeps_it(host):
    process = host.start("-t", "600", "-o", "gpu.csv", FAULT="slow")
    host.press_ctrl_c(process, "device.tracing")
    assert host.finish(process)[0] == 0
    assert host.starts_ns("gpu.csv") == STARTS_NS
    assert host.files("device") == host.files("tmp") == []


@pytest.mark.parametrize("fault", ["deaf", "hung"])
def test_second_ctrl_c_gives_up_and_leaves_no_adb_running(host, fault):
    process = host.start("-t", "600", "-o", "gpu.csv", FAULT=fault)
    host.press_ctrl_c(process, "device.tracing")
    host.press_ctrl_c(process, "device.asked")
    status, messages = host.finish(process)
    assert status == 1 and "interrupted; the device may still hold /data/misc/" in messages
    assert not (host.folder / "gpu.csv").exists() and host.files("tmp") == []
    assert not Path("/proc", host.text("device.pid").strip()).exists()


@pytest.mark.parametrize("arguments, variables, causes, left_on_device", [
    (["-s", "other"], {}, ["device 'other' not found", "cannot reach other"], 0),
    ([], {"ADB": "/absent/adb"}, ["cannot run /absent/adb", "platform tools"], 0),
    ([], {"FAULT": "absent"}, ["the device has no perfetto"], 0),
    ([], {"FAULT": "no_daemon"}, ["?[31mCould not connect", "persist.traced.enable"], 0),
    ([], {"FAULT": "unplugged"}, ["may still hold a trace", "status 255"], 0),
    ([], {"FAULT": "pull"}, ["Permission denied", "still on the device as /data/misc/"], 1),
], ids=["no_device", "no_adb", "no_perfetto", "no_daemon", "unplugged", "pull_fails"])
def test_failure_names_its_cause_and_keeps_the_old_output(host, arguments, variables, causes,
                                                          left_on_device):
    (host.folder / "gpu.csv").write_text("old")
    status, messages = host.capture(*arguments, "-o", "gpu.csv", **variables)
    assert status == 1
    assert all(cause in messages for cause in causes), messages
    assert host.text("gpu.csv") == "old" and host.files("tmp") == []
    assert len(host.files("device")) == left_on_device


def test_trace_with_no_gpu_events_is_kept_unconverted(host):
    trace = wire.as_perfetto([events.switch(10**9, 0, events.APP, 1, events.KERNEL)])
    (host.folder / "device.pftrace").write_bytes(trace)
    status, messages = host.capture("-o", "gpu.pftrace")
    assert status == 1 and "no GPU batches" in messages
    assert Path(re.search("kept, unconverted, as (.*)", messages)[1]).read_bytes() == trace
    assert not (host.folder / "gpu.pftrace").exists() and host.files("device") == []


@pytest.mark.parametrize("arguments, expected, cause", [
    ([], 2, "name the output"),
    (["-o", "gpu.txt"], 2, "does not end in"),
    (["-o", "gpu.csv", "-t", "0"], 2, "--time takes a number"),
    (["-o", "gpu.csv", "stray"], 2, "unexpected argument 'stray'"),
    (["-o", "absent/gpu.csv"], 1, "cannot write absent/gpu.csv: No such file"),
    (["-o", "folder.csv"], 1, "cannot write folder.csv: Is a directory"),
])
def test_mistakes_are_caught_before_the_device_is_touched(host, arguments, expected, cause):
    (host.folder / "folder.csv").mkdir()
    status, messages = host.capture(*arguments)
    assert status == expected and cause in messages
    assert not (host.folder / "device.log").exists()
