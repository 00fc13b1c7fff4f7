# SPDX-License-Identifier: GPL-2.0
"""The commands of Documentation/ftrace.md, as they stand there, against the simulator's truth."""

import collections
import json
import re
import shlex

import pytest

from rig import records, tracers
from rig.host import ROOT, run
from tool.build import build_tool
from tool.timeline import decode

MS = 1_000_000
# More than the error of any time here
MARGIN_NS = 50_000
BATCH = "adreno_tsync_cmdbatch"
# Each recipe's folder in the guest, by its heading
FOLDERS = {"Batches over 5 ms": "filter", "GPU time by process": "histogram",
           "A snapshot on a slow batch": "snapshot", "perf record": "perf",
           "trace-cmd": "trace-cmd"}
# The app draws while the recipe sleeps.
FUNCTIONS = """
draw() {
    until pidof sleep >/dev/null; do usleep 10000; done
    xr-load ms=1500
}

leftovers() {
    cat $E/enable $E/filter $E/trigger $T/set_event | grep -v '^#'
}
"""


def commands():
    """The lines of the page's blocks, by heading. Those above the first are under the title."""
    page = (ROOT / "Documentation/ftrace.md").read_text()
    sections = (section.split("\n", 1) for section in re.split(r"(?m)^## ", page))
    return {heading: "".join(re.findall(r"```sh\n(.*?)```", text, re.S)).splitlines()
            for heading, text in sections if "```" in text}


def for_the_host(line):
    return line.startswith("adreno-tsync ")


@pytest.fixture(scope="module", params=["quest2", "quest3"])
def result(request, boot_once, main_kernel):
    (_, names), *recipes = commands().items()
    script = [FUNCTIONS, f"load_kgsl {request.param}", "load_tsync", *names]
    for heading, lines in recipes:
        script += [f"mkdir /out/{FOLDERS[heading]}", f"cd /out/{FOLDERS[heading]}",
                   "save_truth earlier.csv", "draw &",
                   *(line for line in lines if not for_the_host(line)),
                   "wait $!", "save_truth", "leftovers >leftovers"]
    return boot_once(request.param, main_kernel, "\n".join([*script, "cd /out"]),
                     files=tracers.guest_files())


def on_host(result, heading, folder):
    for file in (result / FOLDERS[heading]).iterdir():
        (folder / file.name).symlink_to(file)
    (line,) = filter(for_the_host, commands()[heading])
    run([build_tool(), *shlex.split(line)[1:]], cwd=folder)


def ran(result, folder):
    earlier = len(records.table(result / folder / "earlier.csv"))
    return [true for true in records.table(result / folder / "truth.csv")[earlier:]
            if true.fate == "retired"]


def key(row):
    return row.ctx, row.timestamp


def listed(path):
    """Each tracer begins its lines in a way of its own."""
    return [records.Row(**{name: int(value) for name, value in re.findall(r"(\w+)=(\d+) ", line)})
            for line in path.read_text().splitlines() if f"{BATCH}: " in line]


@pytest.mark.parametrize("folder, file, length, limit_ns", [
    ("filter", "slow.txt", lambda true: true.active_ns, 5 * MS),
    ("perf", "waits.txt", lambda true: true.start_ns - true.queued_ns, 2 * MS),
    ("trace-cmd", "late.txt", lambda true: true.end_ns - true.queued_ns, 10 * MS),
], ids=["ftrace", "perf", "trace-cmd"])
def test_a_filter_gives_the_batches_over_its_limit(result, folder, file, length, limit_ns):
    truth = ran(result, folder)
    over, nearly = ({key(true) for true in truth if length(true) > limit_ns + more_ns}
                    for more_ns in (MARGIN_NS, -MARGIN_NS))
    assert 2 <= len(over) < len(truth) / 2
    assert over <= set(map(key, listed(result / folder / file))) <= nearly


def test_the_histogram_sums_each_process(result):
    rows = re.findall(r"{ pid: +(\d+) } hitcount: +(\d+) +gpu_ns: +(\d+)",
                      result.text("histogram/by-process.txt"))
    truth = collections.defaultdict(list)
    for true in ran(result, "histogram"):
        truth[true.pid].append(true.active_ns)
    assert len(truth) == 3
    assert [tuple(map(int, row)) for row in rows] == [
        (pid, len(times), pytest.approx(sum(times), rel=0.001))
        for pid, times in sorted(truth.items(), key=lambda item: -sum(item[1]))]


def test_the_snapshot_ends_with_the_first_slow_batch(result, tmp_path):
    truth = sorted(ran(result, "snapshot"), key=lambda true: true.end_ns)
    first, *later = (index for index, true in enumerate(truth) if true.active_ns > 8 * MS)
    kept = [key(row) for row in listed(result / "snapshot/snapshot.txt") if row.start_ns]
    assert later and kept == [key(true) for true in truth[:first + 1]]
    assert "sched_switch" in result.text("snapshot/snapshot.txt")
    on_host(result, "A snapshot on a slow batch", tmp_path)
    timeline = decode((tmp_path / "snapshot.pftrace").read_bytes())
    slow = max(timeline.stages, key=lambda stage: stage.end - stage.start)
    assert timeline.sched and slow.pid == truth[first].pid
    assert slow.end == pytest.approx(truth[first].end_ns, abs=MARGIN_NS)


def test_the_report_reads_what_trace_cmd_recorded(result, tmp_path):
    on_host(result, "trace-cmd", tmp_path)
    report = json.loads((tmp_path / "report.json").read_text())
    truth = ran(result, "trace-cmd")
    assert (report["source"], report["batches"]["timed"]) == ("module", len(truth))
    for context in report["contexts"]:
        own = [true for true in truth if (true.pid, true.ctx) == (context["pid"], context["ctx"])]
        assert context["gpu_ns"] == pytest.approx(sum(true.active_ns for true in own), rel=0.001)


@pytest.mark.parametrize("file", ["filter/slow.txt", "perf/waits.txt", "trace-cmd/late.txt"])
def test_each_tracers_text_converts_and_redacts(result, tmp_path, file):
    tool, rows = build_tool(), listed(result / file)
    run([tool, "redact", result / file, "--trace-clock=boot", "-o", tmp_path / "redacted.tsync"])
    for trace in result / file, tmp_path / "redacted.tsync":
        run([tool, "convert", trace, "--trace-clock=boot", "-o", tmp_path / "batches.csv"])
        assert sorted(row.end_ns - row.queued_ns for row in records.table(
            tmp_path / "batches.csv")) == sorted(row.latency_ns for row in rows)


def test_the_recipes_leave_nothing_on(result):
    for folder in FOLDERS.values():
        assert result.text(f"{folder}/leftovers").split() == ["0", "none"], folder
