# SPDX-License-Identifier: GPL-2.0
"""record --on and SIGUSR1, and top's frames, against troubles that are planted in a game."""

import json
import re

import pytest

from rig import records
from tool.build import build_tool
from tool.loops import report

from . import capture_file, rare_troubles, steady_loads
from .capture_file import FREQUENCY, MARKER, MEMORY, run_with_tool, series, status
from .rare_troubles import SECOND, TRIGGER, Outcome

SOURCES = {"module": "load_tsync", "kgsl": ""}
TROUBLES = ("2.5:gpu_load 5:cpu_busy 5.4:gpu_load 6:cpu_busy 8:fault 11:marker 13.5:cap599 "
            "14:cap690 15:rest 21:preempted")


@pytest.fixture
def run(boot, main_kernel):
    # Under icount a second CPU would make the compositor late whenever the game computes.
    return lambda script: run_with_tool(boot, main_kernel, f"load_kgsl quest3\n{script}", cpus=1)


@pytest.mark.parametrize("source", SOURCES)
def test_each_burst_gets_one_file_that_stands_by_itself(run, source):
    result = run(f"""
        {SOURCES[source]}
        state() {{
            (cd /tracing && ls instances && cat trace_clock tracing_on)
        }}
        state >before
        {rare_troubles.script(23, TROUBLES, last=2)}
        state >after
        """)
    assert rare_troubles.judge(result, last=2) == Outcome(events=6, files=6)
    assert result.text("after") == result.text("before")
    assert "saved 6 numbered files" in result.text("said")
    assert not re.search("warning|error", result.text("said"))

    last = result / "rare-006.tsync"
    found = report(build_tool(), last)
    assert (found["source"], found["verdict"], found["clock"]) == (source, "trusted", "boot")
    assert [(app["process"], app["limit"]) for app in found["apps"]][0] == ("game", "paced")
    assert f"rare-006.tsync: {found['triggers'][0]['sentence']}." in result.text("lines")
    capture = capture_file.read(last)
    assert series(capture, FREQUENCY)[0].value == 690000 and series(capture, MEMORY)
    # A thread has come and gone five times a second since the recording began.
    assert len({name.tid for name in capture.name}) < 50

    summed = report(build_tool(), *sorted(result.folder.glob("rare-*")))
    assert {cause["cause"]: cause["hitches"] for cause in summed["causes"]} == {
        "gpu_load": 2, "cpu_busy": 2, "preempted": 1}
    assert summed["faults"] == 1


def test_files_are_cut_in_the_right_place_after_a_suspend(run):
    result = run("""
        load_tsync
        echo 3000 >$SIM/suspend_ms
        """ + rare_troubles.script(9, "1:rest 7:cpu_busy", last=2,
                                   beside="sleep 2.5; deep_suspend"))
    _, trouble = records.table(result / "planted.csv")
    assert trouble.boot_ns - trouble.ns > 2 * SECOND
    assert rare_troubles.judge(result, last=2) == Outcome(events=1, files=1)


def test_sigusr1_saves_a_file_and_the_recording_goes_on(run):
    result = run("""
        load_tsync
        poke() {
            name=$1
            shift
            outcome $name adreno-tsync record -t 2.5 -o $name.tsync "$@" >$name.out &
            sleep 0.2
            rare-trouble 2 0.7:cpu_busy >/dev/null &
            sleep 1.3
            killall -USR1 adreno-tsync
            sleep 0.5
            ls $name*.tsync >$name.soon || true
            wait
        }
        echo mine >alone-001.tsync
        poke alone --last 1
        poke watching --last 1 --on fault
        poke piped --last 1 -o -
        """)
    assert sorted(path.name for path in result.folder.glob("*.tsync")) == [
        "alone-001.tsync", "alone-002.tsync", "alone.tsync", "watching-001.tsync"]
    assert result.text("alone-001.tsync") == "mine\n"
    for name in ("alone-002.tsync", "watching-001.tsync"):
        run_name = name.split("-")[0]
        assert name in result.text(f"{run_name}.soon") and status(result, run_name) == 0
        assert re.fullmatch(rf"{name}: SIGUSR1 at .*1 hitch.*LoadLevel.*trusted\.\n",
                            result.text(f"{run_name}.out"))
        capture = capture_file.read(result / name)
        asked, = series(capture, TRIGGER)
        assert asked.ns - capture.batch[0].ns == pytest.approx(SECOND, rel=0.03)
        assert asked.ns - capture.batch[-1].ns < 0.02 * SECOND
    assert status(result, "piped") == 0 and "a file's name after -o" in result.text("piped.err")
    assert capture_file.read(result / "piped.out").batch


@pytest.mark.parametrize("source", SOURCES)
def test_a_cut_makes_no_hole_in_an_awkward_load(run, source):
    """Its contexts come and go, and KGSL skips some of their batches with no event."""
    result = run(f"""
        {SOURCES[source]}
        adreno-tsync record --last 1 -t 12 --gpu-only -o cut >lines &
        recorder=$!
        sleep 0.2
        xr-load ms=12000 &
        for i in $(seq 22); do
            sleep 0.5
            kill -USR1 $recorder
        done
        wait
        """)
    cuts = sorted(result.folder.glob("cut-*"))
    assert len(cuts) == 22
    assert [cut.name for cut in cuts if report(build_tool(), cut)["losses"]] == []


def test_limits_and_a_full_disk_lose_nothing_that_was_saved(run):
    result = run("""
        load_tsync
        mkdir small
        mount -t tmpfs -o size=1500k none small
        watch() {
            name=$1
            shift
            outcome $name adreno-tsync record --last 0.2 --on batch=20 --gpu-only -t 9 "$@" \
                >$name.out &
        }
        outcome full adreno-tsync record --last 2 --on batch=20 -t 9 -o small/full >full.out &
        sleep 0.3
        watch count --max-files 2 -o count.tsync
        watch other --process compositor -o other.tsync
        outcome size adreno-tsync record --last 2 --on batch=20 -t 9 --max-mib 1 -o size >size.out &
        sleep 0.3
        rare-trouble 8 2:gpu_load 4.2:gpu_load 6.4:gpu_load >/dev/null
        wait
        """)
    for name, saved, why, exit_status in [
            ("count", ["count-001.tsync", "count-002.tsync"], "--max-files", 0),
            ("size", ["size-001"], "--max-mib", 0),
            ("full", ["small/full-001"], "cannot write small/full-002: No space left", 1)]:
        lines = result.text(f"{name}.out").splitlines()
        assert [line.split(":")[0] for line in lines[:len(saved)]] == saved
        assert len(lines) == 3 and all(line.startswith(f"not saved ({why}")
                                       and "(pid" in line for line in lines[len(saved):])
        assert all(capture_file.read(result / one).batch for one in saved)
        assert status(result, name) == exit_status
        assert re.search(f"{3 - len(saved)} file", result.text(f"{name}.err"))
    assert [path.name for path in (result / "small").iterdir()] == ["full-001"]
    assert not list(result.folder.glob("other-*")) and status(result, "other") == 0


@pytest.mark.parametrize("source", SOURCES)
def test_top_shows_frames_limits_and_hitches(run, source):
    result = run(f"""
        {SOURCES[source]}
        adreno-tsync top -n 12 --json >updates &
        sleep 0.2
        rare-trouble 12.5 1.3:cpu_busy 3.5:gpu_load 7.3:cap350 >planted.csv &
        sleep 11
        adreno-tsync top -n 1 --gpu-only >shown
        wait
        save_truth
        """)
    updates = [json.loads(line)["processes"] for line in result.text("updates").splitlines()]
    game, compositor = ([next(row for row in rows if row["process"] == name) for rows in updates]
                        for name in ("game", "compositor"))
    # The cap leaves the game steadily too slow, which is one hitch more.
    assert [row["hitches"] for row in game] == [0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 3]
    assert {(row["hitches"], round(row["fps"])) for row in compositor[1:]} == {(0, 90)}
    assert [(row["limit"], round(row["fps"])) for row in game[5:7]] == [("paced", 90)] * 2

    capped_ns = records.table(result / "planted.csv")[-1].ns
    frames = sum(true.pid == game[0]["pid"] and 1 <= (true.end_ns - capped_ns) / SECOND < 4
                 for true in records.table(result / "truth.csv")) / 2
    for row in game[9:]:
        assert (row["limit"], row["fps"]) == ("gpu_bound", pytest.approx(frames / 3, rel=0.02))
    fps = re.search(r" (\S+) +\S+  gpu_bound  game\n", result.text("shown"))[1]
    assert float(fps) == pytest.approx(frames / 3, rel=0.03)


def test_tops_first_update_counts_no_more_than_its_own_time(run):
    result = run("""
        load_tsync
        echo 0 >/tracing/tracing_on
        rare-trouble 1.5 >/dev/null &
        sleep 0.3
        adreno-tsync top -n 1 -d 0.5 --json >update
        """)
    rows = json.loads(result.text("update"))["processes"]
    assert sum(row["gpu_percent"] or 0 for row in rows) == pytest.approx(8.6 * 9, rel=0.05)


def test_top_names_a_cpu_bound_game_and_gives_compute_no_frames(run):
    loads = {name: steady_loads.LOADS[name] for name in ("cpu-bound", "tokens")}
    result = run("load_tsync\n" + "".join(f"""
        adreno-tsync top -n 2 --json >{name} &
        sleep 0.2
        {load.command()}
        wait
        """ for name, load in loads.items()))
    for name, load in loads.items():
        app = json.loads(result.text(name).splitlines()[-1])["processes"][0]
        assert app["limit"] == load.limit
        if load.tokens:
            assert app["fps"] is app["hitches"] is None
        else:
            # It begins a frame only at a refresh, and so at every second one.
            assert app["fps"] == pytest.approx(45, rel=0.03)


def test_top_keeps_up_where_no_cpu_is_ever_idle(run):
    result = run("""
        load_tsync
        steady-load cpu_us=11000 gpu_us=1000 &
        yes >/dev/null &
        adreno-tsync top -n 2 --json >updates
        """)
    rows = json.loads(result.text("updates").splitlines()[-1])["processes"]
    assert [round(row["fps"] or 0) for row in rows if row["process"] == "compositor"] == [90]


def test_top_leaves_the_markers_to_a_recording(run):
    result = run("""
        load_tsync
        echo 0 >/tracing/tracing_on
        adreno-tsync top -n 5 --json >updates 2>top.err &
        sleep 0.2
        rare-trouble 5 >/dev/null &
        sleep 2
        adreno-tsync record -t 1 -o capture 2>record.err
        wait
        cat /tracing/tracing_on >on
        """)
    assert len(series(capture_file.read(result / "capture"), MARKER)) > 150
    assert "warning" not in result.text("record.err") + result.text("top.err")
    assert result.text("on") == "0\n"
    for line in result.text("updates").splitlines()[1:]:
        game, = (row for row in json.loads(line)["processes"] if row["process"] == "game")
        assert (round(game["fps"]), game["hitches"]) == (90, 0)
