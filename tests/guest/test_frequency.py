# SPDX-License-Identifier: GPL-2.0
"""record and top give the frequency and the cap that the simulator was set to, events or none."""

import json
import re

import pytest

from tool.build import build_tool
from tool.run import run

from .capture_file import run_with_tool

LOAD = "xr-load period_ms=5 batch_us=1000"
# The governor leaves the clock low, and the GPU goes to sleep.
LEAVE_IT_LOW = f"{LOAD} ms=100; echo 285 >$SIM/gpu_mhz; sleep 0.3"


def rows_of(capture, table):
    return run(build_tool(), "convert", capture, "--table", table, "-o", "-").rows


def steps(capture, name):
    """The values in MHz, without repeats"""
    found = [row["value"] and int(row["value"]) // 10**6 for row in rows_of(capture, "series")
             if row["name"] == name]
    return [mhz for mhz, before in zip(found, [None] + found) if mhz != before]


def mhz_of_frames(capture):
    return [round(1000 * int(row["cycles"] or 0) / int(row["gpu_ns"]))
            for row in rows_of(capture, "frames") if row["gpu_ns"]]


@pytest.mark.parametrize("settings", ["quest3 governor=1", "gen8", "quest2 governor=1"])
def test_a_wake_goes_back_to_the_default_clock(boot, main_kernel, settings):
    result = run_with_tool(boot, main_kernel, f"""
        load_kgsl {settings} idle_ms=80 default_mhz=545
        load_tsync
        {LEAVE_IT_LOW}
        adreno-tsync record --gpu-only -o capture -- xr-load ms=500 variety=0 2>said
        {LEAVE_IT_LOW}
        (sleep 0.2; {LOAD} ms=1500) &
        adreno-tsync top -n 2 -d 0.5 --json >updates
        wait
        """)
    mhz = mhz_of_frames(result / "capture")
    assert len(mhz) > 50 and set(mhz) == {545}
    assert [(update["lowest_hz"], update["highest_hz"])
            for update in map(json.loads, result.text("updates").splitlines())] == [
        (545e6, 545e6)] * 2


@pytest.mark.parametrize("profile", ["quest3", "quest2"])
def test_the_simulator_wakes_as_the_real_drivers_do(boot, main_kernel, profile):
    trace = boot(main_kernel, f"""
        load_kgsl {profile} governor=1 idle_ms=80 default_mhz=545
        {LEAVE_IT_LOW}
        for system in kgsl power; do echo 1 >/tracing/events/$system/enable; done
        {LOAD} ms=20
        cat /tracing/trace >trace
        """).text("trace")
    found = re.findall(r"(?:buslevel|pwr_set_state|kgsl_pwrlevel|gpu_frequency): (?:d_name=\S+ )?"
                       r"(\S+)", trace)
    announced = ["state=545000"] * (profile == "quest2")
    assert found == ["pwrlevel=3", "state=AWARE", *announced, "state=ACTIVE"]


@pytest.mark.parametrize("profile", ["gen8", "quest2"])
def test_the_lower_of_two_caps_holds(boot, main_kernel, profile):
    """On gen8 both have one event. On quest2 the second has none."""
    result = run_with_tool(boot, main_kernel, f"""
        load_kgsl {profile} governor=1
        load_tsync
        {LOAD} ms=2500 &
        adreno-tsync record --gpu-only -o capture -- sh -c "
            echo 421 >$SIM/qos_mhz; sleep 0.4; echo 599 >$SIM/cap_mhz; sleep 0.4
            adreno-tsync top -n 1 -d 0.3 --json >update
            echo 690 >$SIM/qos_mhz; sleep 0.4" 2>said
        wait
        """)
    caps = steps(result / "capture", "gpu_frequency_cap")
    assert caps == [690, 421, 599]
    series = {line["name"]: line["value"] for line in json.loads(result.text("update"))["series"]}
    assert series["gpu_frequency_cap"] == 421e6


def test_a_cap_that_has_no_event_and_leaves_the_clock_alone_is_polled(boot, main_kernel):
    result = run_with_tool(boot, main_kernel, f"""
        load_kgsl quest2 governor=1
        load_tsync
        {LOAD} ms=1500 &
        sleep 0.1; echo 285 >$SIM/gpu_mhz
        adreno-tsync record --gpu-only -o capture -- sh -c "
            sleep 0.4; echo 599 >$SIM/qos_mhz; sleep 0.6" 2>said
        wait
        """)
    assert steps(result / "capture", "gpu_frequency") == [285]
    assert steps(result / "capture", "gpu_frequency_cap") == [690, 599]


def test_a_brief_cap_with_no_event_is_read_when_the_clock_falls(boot, main_kernel):
    """Each lasts under half the time between two polls."""
    result = run_with_tool(boot, main_kernel, f"""
        load_kgsl quest2 governor=1
        load_tsync
        {LOAD} ms=2000 &
        adreno-tsync record --gpu-only -o capture -- sh -c 'for mhz in 599 545 492 456 421; do
            sleep 0.1; echo $mhz >'$SIM'/qos_mhz; sleep 0.1; echo 690 >'$SIM'/qos_mhz
            done; sleep 0.1' 2>said
        wait
        """)
    assert set(steps(result / "capture", "gpu_frequency_cap")) == {690, 599, 545, 492, 456, 421}
