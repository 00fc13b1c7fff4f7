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

    def adbs_running(self):
        pids = self.text("device.pids").split() if (self.folder / "device.pids").exists() else []
        return [pid for pid in pids if Path("/proc", pid).exists()]

    def set_tracefs(self, files):
        for name, content in files.items():
            path = self.folder / "device.sys/tracing" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content)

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


def asked(text, field="(?:ftrace_events|name)"):
    return re.findall(rf'{field}: "(.*)"', text)


@pytest.mark.parametrize("has_waking", [False, True])
def test_config_asks_for_what_the_shipped_configs_do(host, has_waking):
    if has_waking:
        host.set_tracefs({"events/sched/sched_waking/enable": "0"})
    assert host.capture("-o", "gpu.csv")[0] == 0
    assert host.starts_ns("gpu.csv") == STARTS_NS
    assert host.text("device.cfg").startswith("duration_ms: 10000\n")
    shipped = "".join(path.read_text() for path in (ROOT / "tools/perfetto").glob("*.cfg"))
    assert set(asked(host.text("device.cfg"))) == set(asked(shipped)) | (
        set() if has_waking else {"sched/sched_wakeup"})


def test_apps_and_the_render_stages_on_offer_are_asked_for(host):
    (host.folder / "device.offers").write_text(
        "linux.ftrace            perfetto.traced_probes (1)\n"
        "gpu.renderstages.oculus    com.example.game (4)\n"
        '    name: "gpu.renderstages"\r\n'
        "gpu.renderstages.oculus    com.example.shell (5)\n")
    assert host.capture("--app", "com.example.game", "--app", "b", "-o", "gpu.csv")[0] == 0
    config = host.text("device.cfg")
    assert asked(config, "atrace_apps") == ["com.example.game", "b"]
    assert [name for name in asked(config) if "stages" in name] == [
        "gpu.renderstages.oculus", "gpu.renderstages"]

    assert host.capture("--gpu-only", "-o", "gpu.csv")[0] == 0
    assert not re.search("sched_switch|atrace", host.text("device.cfg"))


@pytest.mark.parametrize("api, categories", [
    ("29", []), ("30", ["xr_runtime_client", "xr_runtime_server"])])
def test_a_headsets_frames_are_asked_for_where_perfetto_knows_how(host, api, categories):
    assert host.capture("-o", "gpu.csv", API=api)[0] == 0
    config = host.text("device.cfg")
    assert asked(config, "enabled_categories") == categories
    assert asked(config, "disabled_categories") == ["*"] * bool(categories)
    assert {"power/gpu_work_period", "linux.system_info"} <= set(asked(config))


THEIRS = """\ufeff# buffers { duration_ms: 1
buffers: { size_kb: 1024 } buffers { size_kb: 2048 fill_policy: DISCARD }
data_sources { config { name: "linux.process_stats" target_buffer: 1 } }
data_sources: { config { name: "linux.ftrace"
    ftrace_config: { ftrace_events: "irq/*" atrace_apps: "a } # \\" b" } } }
duration_ms: 1500, write_into_file: false  # no line end""".replace("\n", "\r\n")


@pytest.mark.parametrize("arguments, duration_ms", [([], "1500"), (["-t", "3"], "3000")])
def test_a_config_of_the_users_is_merged_with_ours(host, arguments, duration_ms):
    (host.folder / "my.cfg").write_text(THEIRS)
    assert host.capture("--config", "my.cfg", *arguments, "-o", "gpu.csv")[0] == 0
    config = re.sub(r"(?m)(^| )# [^\\\n]*$", "", host.text("device.cfg"))
    assert re.findall(r"duration_ms: (\d+)", config) == [duration_ms]
    assert re.findall(r"write_into_file: (\w+)", config) == ["false"]
    assert re.findall(r"size_kb: (\d+)", config) == ["1024", "2048", "65536"]
    assert config.count("ftrace_config") == config.count("linux.process_stats") == 1
    assert re.search(r'(?s)ftrace_config: {.*"kgsl/adreno_cmdbatch_retired".*"irq/\*"', config)
    assert re.search(r'"android.gpu.memory"\s+target_buffer: 2\n', config)


@pytest.mark.parametrize("written, passed_on", [
    ("60000", ["60000"]), ("060000;", ["60000"]), ("1500.9", ["1500"]), ("0", []),
    ("600\n;", ["600"])])
def test_a_duration_keeps_the_meaning_that_perfetto_gives_it(host, written, passed_on):
    (host.folder / "my.cfg").write_text(f'duration_ms: {written} unique_session_name: "a" "b"')
    assert host.capture("--config", "my.cfg", "-o", "gpu.csv")[0] == 0
    assert re.findall(r"duration_ms: (\S+)", host.text("device.cfg")) == passed_on
    assert host.text("device.cfg").lstrip().startswith("unique_session_name")


@pytest.mark.parametrize("entries, read, tracing_on, saved", [
    (189, 0, 0, True), (189, 5, 0, True), (189, 0, 1, True), (189, 5, 1, False), (0, 0, 1, False)])
def test_records_that_perfetto_would_erase_are_saved_first(host, entries, read, tracing_on, saved):
    host.set_tracefs({"trace": "their records", "tracing_on": f"{tracing_on}\n",
                      "per_cpu/cpu0/stats": "entries: 0\nread events: 0\n",
                      "per_cpu/cpu1/stats": f"entries: {entries}\nread events: {read}\n"})
    status, messages = host.capture("-o", "gpu.csv")
    copies = [Path(name).read_text() for name in re.findall(r"they are kept as (\S+)", messages)]
    assert (status, copies) == (0, ["their records"] * saved)


def test_a_config_with_triggers_keeps_its_own_timing(host):
    (host.folder / "my.cfg").write_text("trigger_config { trigger_timeout_ms: 5000 }")
    assert host.capture("--config", "my.cfg", "-o", "gpu.csv")[0] == 0
    assert not re.search("duration_ms|write_into_file", host.text("device.cfg"))
    assert "kgsl/adreno_cmdbatch_retired" in asked(host.text("device.cfg"))


@pytest.mark.parametrize("content, cause", [
    (b"buffers {\n size_kb: 1\n", "my.cfg ends inside a '{'"),
    (b"buffers { }\n}", "my.cfg:2: a field and its value were expected"),
    (b'{"duration_ms": 5}', "my.cfg:1: a field"),
    *((f"\nduration_ms: {text}".encode(), f"my.cfg:2: duration_ms is {text}, but")
      for text in ("6e4", "60_000", "-1", "0xEA60", '"60"', "10s", "604800001", "2" * 30)),
    (b"duration_ms: 5\nduration_ms: 6", "my.cfg:2: duration_ms was already set on line 1"),
    (b"trigger_config {}\nduration_ms: 5", "my.cfg:2: Perfetto takes no duration_ms beside"),
    (b"\n\x06\x08\x80\x00", "not a Perfetto config in UTF-8 text"),
    (None, "cannot read my.cfg: No such file"),
])
def test_a_bad_config_is_refused_before_the_device_is_touched(host, content, cause):
    if content:
        (host.folder / "my.cfg").write_bytes(content)
    status, messages = host.capture("--config", "my.cfg", "-o", "gpu.csv")
    assert status == 1 and cause in messages
    assert not (host.folder / "device.log").exists()


STARTED, ENDED = wire.started(10**8), wire.ended(2 * 10**9)


@pytest.mark.parametrize("fault, trace, whole, left_on_device", [
    ("dropped", STARTED + TRACE, False, 1),
    ("dropped", TRACE, False, 1),
    ("dropped", STARTED + TRACE + ENDED, True, 0),
    ("", STARTED + TRACE, False, 0),
    ("", TRACE + TRACE[:9], False, 0),
    ("chatty", STARTED + TRACE + ENDED, True, 0),
], ids=["dropped", "old_dropped", "dropped_at_the_end", "daemon_died", "disk_full", "chatty"])
def test_a_trace_is_judged_by_its_own_end(host, fault, trace, whole, left_on_device):
    (host.folder / "device.pftrace").write_bytes(trace)
    status, messages = host.capture("-o", "gpu.csv", FAULT=fault)
    assert (status, "the trace was cut short" in messages) == (not whole, not whole), messages
    assert host.starts_ns("gpu.csv") == STARTS_NS
    assert len(host.files("device")) == left_on_device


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
    assert host.text("device.pids") and not host.adbs_running()


@pytest.mark.parametrize("arguments, variables, causes, left_on_device", [
    (["-s", "other"], {}, ["device 'other' not found", "cannot reach other"], 0),
    ([], {"ADB": "/absent/adb"}, ["cannot run /absent/adb", "platform tools"], 0),
    ([], {"FAULT": "absent"}, ["the device has no perfetto"], 0),
    ([], {"FAULT": "no_daemon"}, ["?[31mCould not connect", "persist.traced.enable"], 0),
    ([], {"FAULT": "unplugged"}, ["connection to the device dropped", "still on the device"], 1),
    ([], {"FAULT": "pull"}, ["Permission denied", "still on the device as /data/misc/"], 1),
    ([], {"FAULT": "crashed"}, ["status 134", "still on the device, as /data/misc/"], 1),
], ids=["no_device", "no_adb", "no_perfetto", "no_daemon", "unplugged", "pull_fails", "crashed"])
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
