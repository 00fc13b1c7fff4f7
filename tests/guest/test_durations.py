# SPDX-License-Identifier: GPL-2.0
"""gpu_ns, wait_ns and latency_ns: true, as the report has them, or else 0."""

import json

import pytest

from rig import records
from rig.host import run
from rig.scenarios import ZERO_START
from tool.build import build_tool

from .checks import PROFILES, check_durations, sure

ENABLE = "echo 1 >/tracing/events/adreno_tsync/enable"


def traced(boot, kernel, profile, script):
    result = boot(kernel, f"""
        load_kgsl {profile}
        load_tsync
        echo 8192 >/tracing/buffer_size_kb
        {script}
        cat /tracing/trace >ftrace
        save_truth
        """)
    rows = records.of_kind(records.ftrace(result / "ftrace"), "adreno_tsync_cmdbatch")
    pairs = records.paired(rows, records.table(result / "truth.csv"))
    check_durations(pairs)
    return result, pairs


@pytest.mark.parametrize("profile", ["quest2", "quest3"])
def test_they_are_the_reports(boot, main_kernel, profile):
    result, pairs = traced(boot, main_kernel, profile, f"{ENABLE}; xr-load ms=1000 variety=0")
    report = json.loads(run([build_tool(), "report", result / "ftrace", "--json", "-"]))
    assert len(report["contexts"]) == 3
    for context in report["contexts"]:
        for name in "gpu_ns", "wait_ns", "latency_ns":
            ours = sorted(getattr(row, name) for row, _ in pairs if row.ctx == context["ctx"])
            spread = context[f"batch_{name}"]
            assert (spread["p50"], spread["worst"]) == (ours[(len(ours) - 1) // 2], ours[-1])


@pytest.mark.parametrize("profile", PROFILES)
def test_an_unknown_or_doubtful_time_is_0(boot, main_kernel, profile):
    _, pairs = traced(boot, main_kernel, profile, f"""
        {ENABLE}
        xr-load ms=1500 mishap={ZERO_START} mishap_odds=10
        sleep 2
        xr-load ms=1500 period_ms=300 retire_late_us=3000
        """)
    assert any("no_gpu_time" in row.quality and true.fate == "retired" for row, true in pairs)
    assert any(row.start_ns and "unlocked" in row.quality for row, _ in pairs)
    # KGSL's own count does not depend on the batches around it.
    assert all(row.gpu_ns for row, _ in sure(pairs)) == (profile != "quest2")
    assert sum(bool(row.gpu_ns) for row, _ in pairs) > len(pairs) / 2


def test_a_batch_whose_beginning_was_missed_has_no_wait(boot, main_kernel):
    _, pairs = traced(boot, main_kernel, "quest2", f"""
        xr-load ms=1 period_ms=1 batch_us=500000 &
        usleep 100000
        {ENABLE}
        xr-load ms=1000 variety=0
        wait
        """)
    ((row, _),) = ((row, true) for row, true in pairs if true.active_ns > 300_000_000)
    assert not records.doubtful(row) and (row.gpu_ns, row.wait_ns, row.latency_ns) == (0, 0, 0)


def test_a_batch_that_is_preempted_again_and_again(boot, main_kernel):
    _, pairs = traced(boot, main_kernel, "quest2", f"""
        {ENABLE}
        xr-load ms=1000 variety=0 &
        usleep 300000
        xr-load ms=1 period_ms=1 batch_us=200000
        wait
        """)
    row, long = max(pairs, key=lambda pair: pair[1].active_ns)
    assert row.gpu_ns and sum(long.start_ns < true.start_ns < long.end_ns for _, true in pairs) > 10
