# SPDX-License-Identifier: GPL-2.0
"""The simulated KGSL's own frequency, cap, statistics and memory, on which other tests rest."""

import re

import pytest

from rig import records

FREQUENCY = {"quest2": " gpu_frequency: state=421000 gpu_id=0",
             "quest3": " gpu_frequency: gpu_freq=421000Khz gpu_id=0",
             "gen8": " kgsl_gpu_frequency: gpu_freq=421000Khz gpu_id=0"}


@pytest.mark.parametrize("profile", FREQUENCY)
def test_a_cap_slows_the_batches_and_kgsl_says_so(boot, main_kernel, profile):
    result = boot(main_kernel, f"""
        load_kgsl {profile} governor=1 idle_ms=80
        for system in kgsl power gpu_mem; do
            [ ! -e /tracing/events/$system ] || echo 1 >/tracing/events/$system/enable
        done
        load="xr-load ms=200 period_ms=5 batch_us=2000 memory_mb=3"
        $load
        echo 421 >$SIM/cap_mhz
        $load &
        sleep 0.1
        cd /sys/class/kgsl
        cat kgsl/pagetables/*/mapped kgsl-3d0/gpuclk kgsl-3d0/max_gpuclk >/out/files
        cd /out
        wait
        sleep 0.1
        grep -v ' cpu_idle: ' /tracing/trace >trace
        save_truth
        rmmod kgsl_sim
        """)
    truth, trace = records.table(result / "truth.csv"), result.text("trace")
    assert len(truth) == 80
    for fast, slow in zip(truth[:40], truth[40:]):
        assert slow.active_ns == pytest.approx(fast.active_ns * 690 / 421, abs=1)
    assert result.text("files").split() == [str(3 << 20), "421000000", "421000000"]

    assert FREQUENCY[profile] in trace and "max freq=421000000" in trace
    assert "pwrlevel=6 freq=421000000 prev_pwrlevel=0 prev_freq=690000000" in trace
    assert re.findall(r"kgsl_buslevel: .* bus=(\d+)", trace) == ["9", "3", "0"]
    assert (f"gpu_id=0 pid={truth[0].pid} size={3 << 20}" in trace) == (profile != "quest2")
    busy_us, beats = (sum(map(int, re.findall(rf"kgsl_pwrstats: .* {key}=(\d+)", trace)))
                      for key in ("busy", "ram_time"))
    assert busy_us == pytest.approx(sum(true.active_ns for true in truth) / 1000, rel=0.05)
    cycles = 2 * sum(true.active_ns for true in truth[:40]) * 0.69
    assert beats == pytest.approx(cycles / 10, rel=0.05)


@pytest.mark.parametrize("profile, chip, model, uche, bv_tp, vbif", [
    ("quest2", "0x6050002", "ENODEV", 12, None, 4),
    ("quest3", "0x43050b00", "Adreno740v3", 24, 6, 4),
    ("gen8", "0x44050001", "Adreno830v2", 24, 8, 8)])
def test_the_counter_ioctls_answer_as_kgsl_does(boot, main_kernel, profile, chip, model, uche,
                                                bv_tp, vbif):
    result = boot(main_kernel, f"""
        load_kgsl {profile} idle_ms=80
        echo 1 >/tracing/events/kgsl/kgsl_pwr_set_state/enable
        kgsl-ioctl property:1 property:0x29 query:8 query:0x30 query:0xd query:0x37 sleep:100 \
            get:0x37:0 get:0xc:0 get:0x1b:1 get:0xd:256 get:0xd:34 put:0xd:34 put:0xd:35 \
            get:0x17:1 get:0x17:999 get:0x17:1 get:0x17:2 query:0x17 read:0x17:1 >off
        echo 1 >/sys/class/kgsl/kgsl-3d0/perfcounter
        echo >/tracing/trace
        kgsl-ioctl query:0x17 get:0x1b:0 sleep:100 query:1 sleep:10 read:1:6 read:0x37:0 \
            read:0x1b:0:0 read:0x1b:0:101 read:0x1b:0:100 sleep:100 >on
        cat /tracing/trace >trace
        save_reads
        rmmod kgsl_sim
        """)
    off, on = (dict(line.partition(" ")[::2] for line in result.text(name).splitlines())
               for name in ("off", "on"))
    assert (off["property:1"], off["property:0x29"]) == (chip, model)
    assert off["query:8"].split() == ["-1"] * uche
    assert off["query:0x30"].split() == (["-1"] * bv_tp if bv_tp else ["EINVAL"])
    assert off["query:0xd"].split() == ["-1"] * (vbif - 4) + ["47", "46", "35", "34"]
    assert off["query:0x17"] == "999 1" and on["query:0x17"] == "-1 -1"
    assert {call: answer for call, answer in off.items() if answer[:1] == "E"
            and call not in ("property:0x29", "query:0x30")} == {
        "query:0x37": "EINVAL", "get:0x37:0": "EINVAL", "get:0xc:0": "EBUSY",
        "get:0x1b:1": "EINVAL", "get:0xd:256": "EBUSY" if vbif == 4 else "EINVAL",
        "put:0xd:35": "ENODEV", "get:0x17:2": "EBUSY", "read:0x17:1": "EPERM"}

    assert on["read:1:6"] == "0" and int(on["read:0x1b:0:100"]) > 0
    assert on["read:0x37:0"] == on["read:0x1b:0:0"] == on["read:0x1b:0:101"] == "EINVAL"
    assert [read.woke for read in records.table(result / "reads.csv")] == [1, 0]
    assert re.findall(r"state=(ACTIVE|SLUMBER)", result.text("trace")) == ["ACTIVE", "SLUMBER"] * 2
