# SPDX-License-Identifier: GPL-2.0
"""adreno-tsync status, top and check, against the module and the simulated KGSL."""

import json
import random
import re
import string
import subprocess

import pytest

from rig import records
from tool.build import build_tool

from . import capture_file
from .capture_file import NOBODY, run_with_tool, status
from .checks import any_profile

REDACTED_PID = 2**22 + 1


def test_status_says_what_to_do_in_each_state(boot, main_kernel):
    result = run_with_tool(boot, main_kernel, """
        ask() {
            outcome $1.json adreno-tsync status -t 1 --json >$1.json &
            outcome $1 adreno-tsync status -t 1 >$1
            wait $!
        }
        ask absent
        load_tsync
        ask waiting
        load_kgsl quest3
        ask idle
        outcome no_root su nobody -c 'adreno-tsync status' >no_root
        xr-load ms=500 &
        ask locked
        wait
        echo 0 >$TSYNC/attach
        ask detached
        rmmod kgsl_sim
        load_kgsl quest3 skew_us=22000
        echo 1 >$TSYNC/attach
        xr-load ms=1200 &
        ask skewed
        """, NOBODY)
    for name, patterns in {
        "absent": ["Module: +not loaded", "no KGSL events", "insmod"],
        "waiting": ["KGSL: +waiting", "msm_kgsl"],
        "idle": ["KGSL: +attached", "Clock: +converging: no_samples", "GPU was idle"],
        "no_root": ["Module: +loaded", "Permission denied", "adb root"],
        "locked": ["Clock: +locked", r"Error: +[1-9]\d* ns", "Samples: +sync",
                   r"Bracket: +[1-9]\d* ns, proved"],
        "detached": ["KGSL: +detached", "can use KGSL's own events", "echo 1 >/sys/.*/attach"],
        "skewed": ["Clock: +unreliable: end_after_retired", "Do not trust"],
    }.items():
        assert status(result, name) == (name != "locked"), name
        for pattern in patterns:
            assert re.search(pattern, result.text(name)), name
    for name, expected in {
        "absent": {"loaded": False, "clock": None, "batches": None},
        "idle": {"attached": True, "reason": "no_samples", "error_ns": None},
        "locked": {"clock": "locked", "source": "sync", "lost_batches": 0, "advice": None},
        "detached": {"state": "detached", "attached": False, "fallback_obstacle": None},
        "skewed": {"clock": "unreliable", "reason": "end_after_retired"},
    }.items():
        assert status(result, f"{name}.json") == (name != "locked"), name
        assert expected.items() <= json.loads(result.text(f"{name}.json")).items(), name


def screens(text):
    """Each update's summary line, and its rows by pid, which is 0 if unknown."""
    for screen in text.split("\n\n")[:-1]:
        summary = screen.splitlines()[0]
        heading, *lines = screen[screen.index("    PID"):].splitlines()
        titles = heading.split()
        rows = [dict(zip(titles, line.split(maxsplit=len(titles) - 1))) for line in lines]
        yield summary, {int(row["PID"].replace("-", "0")): row for row in rows}


@pytest.mark.parametrize("source", ["the module", "KGSL's events"])
def test_top_agrees_with_the_truth(boot, main_kernel, source):
    """On one CPU: under icount, top's review on a second would hold up the simulator."""
    result = run_with_tool(boot, main_kernel, f"""
        load_kgsl quest3
        {"load_tsync" if source == "the module" else ""}
        adreno-tsync top -n 3 >shown &
        sleep 0.1
        xr-load ms=3200 variety=0
        wait $!
        save_truth
        """, cpus=1)
    truth = records.table(result / "truth.csv")
    _, *steady = screens(result.text("shown"))
    assert len(steady) == 2
    # top began about 0.11 s before the first batch.
    began_ns = min(true.queued_ns for true in truth) - 0.11e9
    for second, (summary, rows) in enumerate(steady, 1):
        assert summary == f"From {source}; clock locked; 690 MHz"
        assert rows.keys() == {true.pid for true in truth}
        shares = [float(row["GPU%"]) for row in rows.values()]
        assert shares == sorted(shares, reverse=True)
        for pid, row in rows.items():
            own = [true for true in truth if true.pid == pid
                   and second <= (true.end_ns - began_ns) / 1e9 < second + 1]
            active_ns = sum(true.active_ns for true in own)
            wait_ns = sum(true.start_ns - true.queued_ns for true in own)
            assert float(row["GPU%"]) == pytest.approx(active_ns / 1e7, rel=0.06)
            assert float(row["BATCHES/S"]) == pytest.approx(len(own), rel=0.03)
            assert float(row["GPU_MS"]) == pytest.approx(active_ns / len(own) / 1e6, rel=0.06)
            assert float(row["WAIT_MS"]) == pytest.approx(wait_ns / len(own) / 1e6, rel=0.15)
            assert row["UNTIMED"] == "0" and row["PROCESS"] != "(unknown)"


def test_top_shows_names_as_text_and_no_doubtful_times(boot, main_kernel):
    result = run_with_tool(boot, main_kernel, r"""
        load_kgsl quest3 skew_us=22000
        load_tsync
        evil=$(printf '/tmp/\033]0;title\007\nx')
        ln -s /bin/kgsl-script "$evil"
        "$evil" flood batches=600 >/dev/null &
        adreno-tsync top -n 2 -d 0.2 >named
        stty -F /dev/console rows 5 cols 80
        wait
        xr-load ms=2000 &
        adreno-tsync top -n 2 -d 0.5 >skewed
        adreno-tsync top -n 1 -d 0.2 >/dev/console
        adreno-tsync top -d 0.1 >/dev/null &
        sleep 0.3
        kill -INT $!
        wait $!
        """)
    assert "  /tmp/?]0;title??x\n" in result.text("named") and "\033" not in result.text("named")
    _, (summary, rows) = screens(result.text("skewed"))
    assert "clock unreliable" in summary and len(rows) == 3
    for row in rows.values():
        assert row["GPU%"] == row["GPU_MS"] == "-" and int(row["UNTIMED"]) > 30
    # A batch that was queued before top began has a row of its own.
    assert re.search(r"\033\[H\033\[JFrom (.*\n)+.*PID.*\n(.*\n)?and [234] more\n",
                     result.text("console"))


@pytest.mark.parametrize("profile", ["quest2", "quest3"])
def test_top_shows_memory_frequency_and_bandwidth(boot, main_kernel, profile):
    result = run_with_tool(boot, main_kernel, f"""
        load_kgsl {profile} governor=1 default_mhz=545
        load_tsync
        xr-load ms=3000 variety=0 memory_mb=10 &
        sleep 0.3
        adreno-tsync top -n 1 -d 0.5 >shown
        (sleep 0.8; echo 421 >$SIM/cap_mhz) &
        adreno-tsync top -n 3 -d 0.5 --json >updates
        """)
    (summary, rows), = screens(result.text("shown"))
    assert summary.endswith("; 545 MHz")
    memory = {"compositor": 20, "game": 40, "panel": 10}
    assert {row["PROCESS"]: float(row["MEM_MIB"]) for pid, row in rows.items() if pid} == memory
    assert re.search(r"GPU memory traffic \d+ MB/s \(inferred\)", result.text("shown"))

    updates = [json.loads(line) for line in result.text("updates").splitlines()]
    assert [(update["lowest_hz"] / 1e6, update["highest_hz"] / 1e6) for update in updates] == [
        (545, 545), (421, 545), (421, 421)]
    last = updates[-1]
    assert {row["process"]: row["memory_bytes"] / 2**20 for row in last["processes"]} == memory
    series = {line["name"]: line["value"] for line in last["series"]}
    assert series["gpu_frequency_cap"] == 421e6
    bus_share = {"compositor": 0.2, "game": 0.4, "panel": 0.1}
    assert series["memory_traffic"] == pytest.approx(32 * 421e6 * sum(
        row["gpu_percent"] / 100 * bus_share[row["process"]] for row in last["processes"]),
        rel=0.05)


def findings(text):
    return {line.split()[1]: line.split()[0] for line in text.splitlines()}


def unpack(bundle):
    folder = bundle.with_suffix(".unpacked")
    folder.mkdir()
    subprocess.run(["tar", "-xzf", bundle, "-C", folder], check=True)
    return folder / "adreno-tsync-check"


def test_check_passes_a_sound_device_and_its_bundle_names_nobody(boot, kernel):
    result = run_with_tool(boot, kernel, f"""
        hostname private-headset
        load_kgsl {any_profile(kernel)}
        load_tsync
        adreno-tsync check -o bundle.tar.gz -- xr-load ms=1500 >shown
        save_truth
        """)
    assert findings(result.text("shown")) == {"bracket": "info"} | dict.fromkeys(
        ["attachment", "load", "clock", "causality", "loss", "agreement"], "ok")
    bundle = unpack(result / "bundle.tar.gz")
    assert (bundle / "findings.txt").read_text() == result.text("shown")
    assert "/state: attached\n" in (bundle / "system.txt").read_text()
    assert "name: adreno_cmdbatch_retired\n" in (bundle / "formats.txt").read_text()
    assert (result / "bundle.tar.gz").stat().st_size < 200000

    everything = b"".join(path.read_bytes() for path in bundle.iterdir())
    for name in b"xr-load", b"compositor", b"RenderThread", b"panel", b"private-headset":
        assert name not in everything
    truth = records.table(result / "truth.csv")
    capture = capture_file.read(bundle / "capture.tsync")
    assert {n for batch in capture.batch for n in (batch.pid, batch.tid)} - {0} == {REDACTED_PID}
    for batch, true in records.paired(capture.batch, truth):
        assert not batch.start_ns or records.error_ns(batch, true) <= batch.error_ns

    # Whoever gets the bundle can run KGSL's events through the core again.
    subprocess.run([build_tool(), "convert", "--from-kgsl", bundle / "capture.tsync", "-o",
                    result / "replayed.csv"], check=True)
    assert len(records.table(result / "replayed.csv")) == len(truth)


@pytest.mark.parametrize("load", ["load_tsync", ""], ids=["module", "kgsl"])
def test_no_planted_secret_reaches_the_bundle(boot, main_kernel, load):
    """An app with secret names hangs the GPU, so that a fault tells of it too."""
    dice = random.Random(load)
    secrets = host, folder, app, thread, marker = [
        "".join(dice.choices(string.ascii_lowercase, k=12)) for _ in range(5)]
    result = run_with_tool(boot, main_kernel, f"""
        hostname {host}
        load_kgsl quest3
        {load}
        mkdir /{folder}
        cp "$(which xr-load)" /{folder}/{app}
        echo 1 >/tracing/tracing_on
        outcome check adreno-tsync check -o /{folder}/bundle.tar.gz -- sh -c '
            printf {thread} >/proc/$$/comm
            echo "C|0|{marker}|1" >/tracing/trace_marker
            /{folder}/{app} ms=1500 markers=1 memory_mb=1 mishap=1 mishap_at=20; :' >shown
        cp /{folder}/bundle.tar.gz .
        """)
    bundle = unpack(result / "bundle.tar.gz")
    everything = b"".join(path.read_bytes() for path in bundle.iterdir())
    names = [*secrets, "compositor", "game", "RenderThread", "panel"]
    assert [name for name in names if name.encode() in everything] == []
    capture = capture_file.read(bundle / "capture.tsync")
    ids = {n for row in capture.batch + capture.submit + capture.fault + capture.counter +
           capture.name for n in (row.pid, row.tid)}
    assert ids and all(n <= 0 or n >= REDACTED_PID for n in ids)
    assert bool(capture.fault) == bool(load) and capture.kgsl


def test_check_fails_for_the_right_reason_and_still_writes_its_bundle(boot, main_kernel):
    result = run_with_tool(boot, main_kernel, """
        check() {
            local name=$1
            shift
            outcome $name adreno-tsync check -o $name.tar.gz "$@" >$name
        }
        check no_kgsl
        load_kgsl quest3
        check no_module -- xr-load ms=600
        load_tsync
        check idle -t 0.2
        check blinded -- sh -c "xr-load ms=400; echo 0 >$TSYNC/attach
            xr-load ms=100; echo 1 >$TSYNC/attach"
        for skew in late:22000 early:-22000; do
            rmmod adreno_tsync
            echo ${skew#*:} >$SIM/skew_us
            load_tsync
            check ${skew%:*} -- xr-load ms=600
        done
        """)
    for name, failed in {
        "no_kgsl": {"attachment", "recording"},
        "no_module": {"attachment"},
        "idle": {"load"},
        "blinded": {"loss", "agreement"},
        "late": {"clock", "causality", "agreement"},
        "early": {"clock", "causality", "agreement"},
    }.items():
        shown = result.text(name)
        assert status(result, name) == 1
        assert {line for line, word in findings(shown).items() if word == "FAIL"} == failed, shown
        assert (unpack(result / f"{name}.tar.gz") / "findings.txt").read_text() == shown
    assert findings(result.text("no_module"))["causality"] == "ok"
