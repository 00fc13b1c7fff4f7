# SPDX-License-Identifier: GPL-2.0
"""The verdict, the totals and the command line. Expected figures are worked out by hand."""

import json
import os
import re
import signal
import struct
import subprocess
import zlib
from dataclasses import replace

import pytest

from .report_input import BROWSER, COMPOSITOR, GAME, clock, lost, run_report, write_trace
from .samples import module_records, steady
from .wire import as_perfetto

HEALTHY = [clock(0), GAME.prompt(1, 0, 4), GAME.prompt(2, 10, 14)]


@pytest.fixture
def report(tool, tmp_path):
    return lambda events: run_report(tool, write_trace(tmp_path / "trace.txt", events))


def test_healthy_trace_is_trusted(report):
    result = report(HEALTHY)
    assert result.verdict == "trusted"
    assert result.says("Timed: 2 of 2 batches.")
    assert result.says("Error bound: median 2.0 us, p99 2.0 us, worst 2.0 us.")
    assert result.says("locked, on sync events, taking the rate as 19.2 MHz +12.50 ppm")


@pytest.mark.parametrize("event, verdict, reason", [
    (GAME.prompt(3, 20, 24, quality="unlocked"), "incomplete", "1 unlocked: the error bound is"),
    (GAME.prompt(3, 20, 24, quality="unlocked|far_sample"), "incomplete",
     "1 far_sample: the clocks may have drifted"),
    (GAME.batch(3, 20, 20, 20, None, None, quality="disjoint|no_gpu_time"), "incomplete",
     "1 disjoint: the counter stepped"),
    (GAME.batch(3, 20, 20, 20, None, None, quality="no_gpu_time"), "incomplete",
     "1 no_gpu_time: KGSL gave no start"),
    (GAME.batch(3, 20, 20, 20, None, None, quality="no_gpu_time|unreliable"), "unreliable",
     "1 unreliable: the device's ticks"),
    (lost(5, 6, events=7, batches=2), "incomplete",
     "(queue): KGSL's events outran the module. From 100.005 to 100.006 s: 0.001 s, 3% of the "
     "recording. It may touch game (pid 100) ctx 5. Load it with a larger queue_events or "
     "max_batches. - Lost: at least 7 events and 2 batches"),
    (clock(5, state="unreliable", reason="end_after_retired"), "unreliable",
     "(end_after_retired): batches end after KGSL saw them finish"),
    (clock(5, cause="wake", epoch=2), "trusted", "The counter stepped 2 times"),
    (GAME.batch(3, 20, 20, 20, None, None, quality="never_retired|no_gpu_time|cut_short"),
     "trusted", "1 still in flight at the end"),
    (GAME.batch(3, -2000, -2000, -2000, None, None, quality="never_retired|no_gpu_time|cut_short"),
     "incomplete", "1 never_retired"),
    (GAME.batch(3, 20, None, None, None, None, quality="no_gpu_time|skipped"), "trusted",
     "1 that KGSL retired without running"),
])
def test_verdict_gives_its_reason_though_the_clock_ends_locked(report, event, verdict, reason):
    result = report([*HEALTHY, event, clock(30)])
    assert result.verdict == verdict
    assert result.says(reason), result.text


def test_file_cut_short_is_incomplete(tool, tmp_path):
    trace = write_trace(tmp_path / "trace.txt", HEALTHY)
    trace.write_bytes(trace.read_bytes()[:-150])
    result = run_report(tool, trace)
    assert result.verdict == "incomplete"
    assert result.says("Timed: 1 of 1 batch. - The file is cut short.")


def test_batches_that_the_module_missed_make_it_incomplete(tool, tmp_path):
    trace = tmp_path / "trace"
    trace.write_bytes(as_perfetto(module_records(5, 0) + steady(300)))
    result = run_report(tool, trace)
    assert result.verdict == "incomplete"
    assert result.says("It took 295 batches of")
    assert run_report(tool, trace, "--from-kgsl").verdict == "trusted"


def test_totals_by_process_and_context(report):
    loader = replace(GAME, ctx=6)
    result = report([GAME.batch(1, 0, 0, 0, 1, 11, active=8), COMPOSITOR.prompt(1, 4, 6),
                     loader.prompt(1, 20, 23), GAME.prompt(2, 38, 50)])
    rows = result.rows("GPU time")
    assert list(rows.items())[1:] == [
        ("game (pid 100)", ["3", "0", "0", "23.000", "46.0", "2.000"]),
        ("ctx 5 game", ["2", "0", "0", "20.000", "40.0", "2.000"]),
        ("ctx 6 game", ["1", "0", "0", "3.000", "6.0", "0.000"]),
        ("compositor (pid 200)", ["1", "0", "0", "2.000", "4.0", "0.000"]),
        ("ctx 1 compositor", ["1", "0", "0", "2.000", "4.0", "0.000"]),
    ]


def test_percentiles_are_by_nearest_rank(report):
    # Batch n runs for n/100 ms after waiting (201 - n)/10 ms.
    batches = [GAME.batch(n, 50 * n, None, 50 * n, 50 * n + (201 - n) / 10,
                          50 * n + (201 - n) / 10 + n / 100) for n in range(1, 201)]
    assert report(batches).rows("Per batch")["ctx 5 game"] == [
        "1.000", "1.800", "1.980", "10.000", "18.000", "19.800", "11.010", "18.210", "19.830"]


def test_a_doubtful_batch_has_a_duration_but_no_wait(report):
    result = report([GAME.prompt(1, 0, 4), GAME.batch(2, 5, 5, 5, 10, 100, quality="unlocked"),
                     BROWSER.batch(1, 20, 20, 20, None, None, quality="no_gpu_time")])
    assert result.says("but 2 batches have no usable time") and result.says("Timed: 1 of 3")
    assert result.rows("GPU time")["ctx 5 game"] == ["1", "1", "0", "94.000", "94.0", "0.000"]
    assert result.rows("GPU time")["ctx 7 browser"] == ["0", "0", "1", "-", "-", "-"]
    assert result.rows("Per batch")["ctx 5 game"][3:] == ["0.000"] * 3 + ["4.000"] * 3
    assert "ctx 7 browser" not in result.rows("Per batch")


def test_a_batch_with_several_flags_is_listed_once(report):
    flags = "never_retired|no_gpu_time|detached"
    result = report([*HEALTHY, *(GAME.batch(n, n, n, n, None, None, quality=flags)
                                 for n in range(3, 7))])
    assert re.findall(r"^  - (\d+) (\w+):", result.text, re.M) == [("4", "detached")]


def test_json_has_the_figures_of_the_text(tool, tmp_path):
    trace = write_trace(tmp_path / "trace.txt", [
        *HEALTHY, GAME.prompt(3, 20, 25, quality="unlocked"),
        replace(BROWSER, thread='"\\\x1b').batch(1, 20, 20, 20, None, None, quality="no_gpu_time")])
    text = run_report(tool, trace, "--json", tmp_path / "out.json")
    summary = json.loads((tmp_path / "out.json").read_text())
    assert (summary["version"], summary["verdict"], summary["refresh_hz"]) == (1, text.verdict,
                                                                               None)
    assert summary["batches"] == dict(total=4, timed=2, doubtful=1, untimed=1, skipped=0)
    assert [[context[key] for key in ("ctx", "pid", "process", "gpu_ns", "frames", "hitches")]
            for context in summary["contexts"]] == [
        [5, 100, "game", 13_000_000, 0, []], [7, 300, '"\\?', None, 0, []]]
    assert json.loads(run_report(tool, trace, "--json", "-").text) == summary


def test_preemption_is_inferred_where_kgsl_gives_no_active_time(report):
    middle, compute = replace(BROWSER, rb=1), replace(BROWSER, ctx=8, rb=4)
    rows = report([GAME.prompt(1, 0, 10, active_ns=0), middle.prompt(1, 2, 7, active_ns=0),
                   COMPOSITOR.prompt(1, 3, 4, active_ns=0),
                   compute.prompt(1, 1, 9, active_ns=0)]).rows("GPU time")
    assert rows["ctx 5 game ~"][3:] == ["5.000", "50.0", "5.000"]
    assert rows["ctx 7 browser ~"][3:] == ["4.000", "40.0", "1.000"]
    assert rows["ctx 1 compositor ~"][3:] == ["1.000", "10.0", "0.000"]
    assert rows["ctx 8 browser ~"][3:] == ["8.000", "80.0", "0.000"]


def test_reused_context_id_is_charged_to_each_owner(report):
    rows = report([GAME.prompt(1, 0, 4), replace(BROWSER, ctx=5).prompt(1, 9, 10)]).rows("GPU time")
    assert (rows["ctx 5 game"][3], rows["ctx 5 browser"][3]) == ("4.000", "1.000")


def test_names_cannot_drive_the_terminal(report):
    result = report([replace(GAME, thread="a\x1b[2J%s%n").prompt(1, 0, 4)])
    assert "ctx 5 a?[2J%s%n" in result.rows("GPU time")
    assert "\x1b" not in result.text


def test_real_adreno_840_trace(tool, shared_data):
    trace = shared_data / "adreno840.txt"
    active_ms = sum(map(int, re.findall(r"active=(\d+)", trace.read_text()))) / 19200
    result = run_report(tool, trace, "--hz", "20", "--frame-gap", "0")
    timed, doubtful, untimed, gpu_ms = result.rows("GPU time")["unknown process"][:4]
    assert (result.verdict, timed, doubtful, untimed) == ("trusted", "60", "0", "0")
    assert float(gpu_ms) == pytest.approx(active_ms, rel=1e-4)
    assert result.rows("Latency of")["unknown process ctx 45 *"][::5] == ["59", "0"]


def test_real_trace_without_ticks_gets_no_figures(tool, shared_data):
    result = run_report(tool, shared_data / "adreno3xx-no-ticks.txt", "--hz", "60")
    assert result.verdict == "untimed"
    assert result.says("carry no GPU ticks")
    assert not result.says("Per batch") and not result.late_frames


def test_standard_input(tool, tmp_path):
    with write_trace(tmp_path / "trace.txt", HEALTHY).open() as trace:
        done = subprocess.run([tool, "report", "-"], stdin=trace, capture_output=True, text=True)
    assert done.returncode == 0 and "Timed: 2 of 2" in done.stdout


@pytest.mark.parametrize("arguments, complaint", [
    ([], "name a trace"),
    (["a", "--hz", "0"], "--hz takes a number from 1 to 1000"),
    (["a", "--hz", "nan"], "--hz takes a number"),
    (["a", "--range", "1..2", "--to", "3"], "either --range, or --from and --to"),
    (["a", "--json", "-", "--html", "-"], "cannot both write"),
    (["a", "--hz", "90", "--late", "-1"], "--late takes a whole number"),
    (["a", "--html", "a"], "is also the input"),
])
def test_mistaken_arguments(tool, tmp_path, arguments, complaint):
    write_trace(tmp_path / "a", HEALTHY)
    done = subprocess.run([tool, "report", *arguments], cwd=tmp_path, capture_output=True,
                          text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert complaint in done.stderr


def test_bad_input_leaves_the_page_as_it_was(tool, tmp_path):
    (tmp_path / "notes.txt").write_text("not a trace\n")
    (tmp_path / "page.html").write_text("old")
    done = subprocess.run([tool, "report", "notes.txt", "--html", "page.html"], cwd=tmp_path,
                          capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert "notes.txt" in done.stderr
    assert (tmp_path / "page.html").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["notes.txt", "page.html"]


def test_page_is_written_though_nobody_reads_the_text(tool, tmp_path):
    frames = [GAME.prompt(n + 1, 50 * n, 50 * n + 20) for n in range(300)]
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([tool, "report", write_trace(tmp_path / "trace.txt", frames), "--hz=100",
                           "--late=all", "--html", tmp_path / "page.html"], stdout=writer)
    os.close(writer)
    assert done.returncode == -signal.SIGPIPE
    assert (tmp_path / "page.html").read_text().endswith("</html>\n")


def record(kind, *words):
    rest = struct.pack(f"<BBhQ{len(words)}Q", kind, len(words), 0, 1, *words)
    return struct.pack("<I", zlib.crc32(rest)) + rest


TOO_MANY = {
    "5000001 batches, and --html takes up to 5000000":
        lambda: record(1, 1, 1, 1, 1, 1, 1) * 5_000_001,
    "5000001 holes, and --html takes up to 5000000": lambda: record(3) * 5_000_001,
    "over 100000 contexts": lambda: b"".join(record(1, *12 * [0], ctx) for ctx in range(100_001)),
}


@pytest.mark.parametrize("complaint", TOO_MANY)
def test_trace_too_large_for_a_page_is_refused(tool, tmp_path, complaint):
    header = b"\x89TSYNC\r\n" + struct.pack("<III", 1, 5, 0)
    capture = header + struct.pack("<I", zlib.crc32(header)) + TOO_MANY[complaint]() + record(255)
    done = subprocess.run([tool, "report", "-", "--html", tmp_path / "page.html"], input=capture,
                          capture_output=True)
    assert done.returncode == 1 and not list(tmp_path.iterdir())
    assert complaint in done.stderr.decode()
