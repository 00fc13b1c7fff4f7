# SPDX-License-Identifier: GPL-2.0
"""adreno-tsync record shares a device with other tracers, and harms none of them."""

import json
import re
import subprocess

import pytest

from tool.build import build_tool

from . import capture_file
from .capture_file import MARKER, run_with_tool, series
from .checks import any_profile

HELPERS = """
    settings() {
        (cd /tracing && cat trace_clock tracing_on trace_options && ls instances)
    }
    size() {
        sed 's/.*: //; s/)//' /tracing/buffer_size_kb
    }
    until_it_is() {
        until grep -q "$2" "$1"; do sleep 0.05; done
    }
    trace_some() {
        echo 1 >/tracing/events/kgsl/adreno_cmdbatch_retired/enable
        echo 1 >/tracing/tracing_on
        xr-load ms=200
        echo 0 >/tracing/events/enable
    }
    """
# Stand-ins for Android's two programs, with its property in a file
ANDROID = {
    "system/bin/getprop": b"#!/bin/sh\ncat /tags\n",
    "system/bin/atrace": b"""#!/bin/sh
echo "$*" >>/out/atrace.log
if [ "$1" = --async_start ]; then echo 0xa; else echo 0; fi >/tags
"""}


@pytest.fixture
def run(boot, main_kernel):
    return lambda script, kernel=main_kernel, files=None: run_with_tool(
        boot, kernel, f"{HELPERS}load_kgsl {any_profile(kernel)}\nload_tsync\n{script}", files)


def markers(result, name):
    return series(capture_file.read(result / name), MARKER)


def test_what_others_recorded_stays_and_the_cure_works(run, kernel):
    result = run("""
        try() {
            grep -v '^#' /tracing/trace >$1.before || true
            outcome $1 adreno-tsync record -o $1 -- xr-load ms=100
            grep -v '^#' /tracing/trace >$1.after || true
        }
        trace_some
        try events_off
        echo 0 >/tracing/tracing_on
        try tracing_off
        echo 1 >/tracing/events/kgsl/adreno_cmdbatch_queued/enable
        try events_on
        echo 0 >/tracing/events/enable
        echo >/tracing/trace
        echo 1 >/tracing/tracing_on
        echo their note >/tracing/trace_marker
        try marker

        echo 0 >/tracing/tracing_on
        echo >/tracing/trace
        outcome read adreno-tsync record -o read -- xr-load ms=100 markers=1 3</tracing/trace_pipe
        for name in cured again; do
            outcome $name adreno-tsync record -o $name -- xr-load ms=100 markers=1
        done
        """, kernel)
    for name in "events_off", "tracing_off", "events_on", "marker":
        assert result.text(f"{name}.after") == result.text(f"{name}.before") != ""
        assert re.search("going without app markers: .*echo > trace", result.text(f"{name}.err"))
        assert capture_file.read(result / name).batch
    unread = result.text("events_off.before").count("\n")
    assert f"holds {unread} unread records" in result.text("events_off.err")
    assert "write 0 to its events/enable" in result.text("events_on.err")
    assert "another tracer is using" in result.text("read.err") and not markers(result, "read")
    for name in "cured", "again":
        assert markers(result, name) and "markers" not in result.text(f"{name}.err")


def test_the_next_run_puts_back_what_a_killed_one_changed(run, kernel):
    result = run("""
        chmod +x /system/bin/*
        echo 0 >/tags
        kill_one() {
            adreno-tsync record -o killed --app game 2>/dev/null &
            until_it_is /dev/adreno-tsync.ftrace atrace 2>/dev/null
            xr-load ms=50 markers=1
            kill -KILL $!
            wait
            xr-load ms=50 markers=1
        }
        echo 0 >/tracing/tracing_on
        echo 1 >/tracing/options/latency-format
        echo 256 >/tracing/buffer_size_kb
        { settings; size; cat /tags; } >before
        kill_one
        { settings; size; cat /tags; } >left
        outcome next adreno-tsync record -o next -- xr-load ms=100 markers=1
        { settings; size; cat /tags; } >after

        kill_one
        trace_some
        grep -c retired /tracing/trace >theirs.before
        adreno-tsync top -n 1 -d 0.1 >/dev/null
        grep -c retired /tracing/trace >theirs.after
        echo >/tracing/trace
        adreno-tsync top -n 1 -d 0.1 >/dev/null
        { settings; size; cat /tags; } >at_last

        echo 0x40 >/tags
        rm atrace.log
        outcome tagged adreno-tsync record -o tagged -t 0.1
        cp /tags tags
        """, kernel, ANDROID)
    assert result.text("left") != result.text("before")
    assert result.text("after") == result.text("at_last") == result.text("before")
    assert "an earlier run left" in result.text("next.err") and markers(result, "next")
    assert int(result.text("theirs.after")) == int(result.text("theirs.before")) > 0
    assert result.text("tags") == "0x40\n" and not (result / "atrace.log").exists()
    assert "left as another has set them" in result.text("tagged.err")


def test_a_tracer_that_comes_later_keeps_its_records(run):
    result = run("""
        size >size.before
        adreno-tsync record -o gpu_only -t 0.1 --gpu-only
        size >size.after
        mkdir /tracing/instances/adreno-tsync.1-notes /tracing/instances/adreno-tsync.1
        adreno-tsync record -o capture 2>said &
        until_it_is /tracing/trace_clock '.mono_raw]'
        ls /tracing/instances >instances
        trace_some
        kill $!
        wait
        grep -c retired /tracing/trace >count

        echo >/tracing/trace
        adreno-tsync top -n 1 -d 0.1 >/dev/null
        cp /tracing/trace_clock clock
        adreno-tsync record -o second 2>second.err &
        until_it_is /tracing/trace_clock '.mono_raw]'
        echo 4096 >/tracing/buffer_size_kb
        until_it_is second.err 'markers end here'
        echo their marker >/tracing/trace_marker
        kill $!
        wait
        adreno-tsync top -n 1 -d 0.1 >/dev/null
        cp /tracing/trace theirs
        """)
    assert int(result.text("size.after")) >= int(result.text("size.before")) > 1000
    names = result.text("instances").split()
    assert "adreno-tsync.1-notes" in names and "adreno-tsync.1" not in names
    assert "app markers end here" in result.text("said") and "[local]" in result.text("clock")
    assert "their marker" in result.text("theirs")
    retired = [batch for batch in capture_file.read(result / "capture").batch if batch.retired_ns]
    assert int(result.text("count")) == len(retired) > 0


def test_a_batch_that_hangs_to_the_end_is_in_the_capture(run):
    result = run("""
        echo 4000 | tee /sys/module/*kgsl*/parameters/snapshot_ms
        adreno-tsync record -o capture -t 2.5 &
        until_it_is /tracing/trace_clock '.mono_raw]'
        echo 0 >/tracing/instances/adreno-tsync.$!/events/kgsl/enable
        xr-load ms=500 variety=0 mishap=1 mishap_at=20
        wait
        """)
    done = subprocess.run([build_tool(), "report", "--json=-", result / "capture"], check=True,
                          capture_output=True)
    summary = json.loads(done.stdout)
    assert summary["verdict"] == "incomplete"
    assert re.search(r"Batch \d+ of \w+ .* had not retired", " ".join(summary["findings"]))
    assert 0 < len(capture_file.read(result / "capture").submit) < 20


def test_a_newline_in_a_threads_name_costs_no_event(run):
    result = run("""
        outcome record adreno-tsync record -o capture -- sh -c '
            echo $$ >pid; printf "two\\nlines" >/proc/$$/comm; xr-load ms=100; sleep 0.1; :'
        """)
    switches = capture_file.read(result / "capture").switch
    assert "warning" not in result.text("record.err")
    assert sum(row.next_tid == int(result.text("pid")) for row in switches) >= 3
