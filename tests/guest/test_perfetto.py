# SPDX-License-Identifier: GPL-2.0
"""Perfetto's real daemons record with the shipped configs, and its trace processor reads back."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace as Row

import pytest

from rig import perfetto, records
from rig.host import run
from tool.build import build_tool
from tool.report_input import run_report

SUSPEND_MS = 200
CONFIGS = {
    "kgsl-dense": perfetto.config("kgsl"),
    "kgsl-legacy": perfetto.config("kgsl", dense=False),
    "kgsl-long": perfetto.config("kgsl", seconds=45),
    "module-dense": perfetto.config("adreno_tsync"),
    "module-legacy": perfetto.config("adreno_tsync", dense=False),
    "module-long": perfetto.config("adreno_tsync", seconds=45),
}
AFTER_RELOAD = {name: perfetto.config("adreno_tsync") for name in ("stale", "restarted")}

SCRIPT = perfetto.FUNCTIONS + f"""
load() {{
    boot-offset >>offsets.csv
    xr-load "$@"
}}

# Long enough for several flushes, after which a trace processor takes no earlier events
load_across_suspend() {{
    load ms=22000 hz=20
    deep_suspend
    load ms=18000 hz=20 seed=2
}}

echo raw_ns,offset_ns >offsets.csv
load_kgsl quest3 drift_ppb=40000 suspend_ms={SUSPEND_MS}
start_perfetto
for source in kgsl module; do
    [ $source = kgsl ] || load_tsync
    for name in $source-dense $source-legacy; do
        record $name load ms=1500
        save_truth $name.truth
    done
    record $source-long load_across_suspend
    save_truth $source-long.truth
done

rmmod adreno_tsync
load_tsync
record stale load ms=300
save_truth stale.truth
kill $probes
wait $probes || true
start_probes
record restarted load ms=300
save_truth restarted.truth

plain=/tracing/instances/plain
mkdir $plain
echo boot >$plain/trace_clock
echo 'adreno_tsync:* sched:sched_switch sched:sched_waking' >$plain/set_event
load ms=400
deep_suspend
load ms=400 seed=3
cat $plain/trace >text.txt
save_truth text.truth
"""

GPU_SLICES = """
    SELECT ts AS start_ns, ts + dur AS end_ns,
        EXTRACT_ARG(arg_set_id, 'debug.ctx') AS ctx,
        EXTRACT_ARG(arg_set_id, 'debug.timestamp') AS timestamp,
        EXTRACT_ARG(arg_set_id, 'debug.error_ns') AS error_ns,
        id IN (SELECT slice_in FROM flow) AS has_flow
    FROM slice WHERE EXTRACT_ARG(arg_set_id, 'debug.start_ns')"""

needs_trace_processor = pytest.mark.skipif(
    not perfetto.TRACE_PROCESSOR, reason="TRACE_PROCESSOR names no trace_processor_shell")
each_recording = pytest.mark.parametrize("name", CONFIGS)


@dataclass
class Recording:
    trace: Path
    truth: list[Row]
    offsets: list[Row]
    outputs: Path

    def boot_ns(self, raw_ns):
        return raw_ns + [row.offset_ns for row in self.offsets if row.raw_ns <= raw_ns][-1]

    def truth_in_boottime(self):
        return [Row(**{**vars(true), **{
            time: self.boot_ns(getattr(true, time)) for time in ("start_ns", "end_ns")
            if getattr(true, time)}}) for true in self.truth]

    def convert(self, tool, suffix):
        output = self.outputs / (self.trace.stem + suffix)
        subprocess.run([tool, "convert", self.trace, "-o", output], check=True)
        return output


@pytest.fixture(scope="module")
def tool():
    return build_tool()


@pytest.fixture(scope="module")
def recordings(boot_once, main_kernel, tmp_path_factory):
    configs = {**CONFIGS, **AFTER_RELOAD}
    result = boot_once("recordings", main_kernel, SCRIPT, files={
        **perfetto.guest_files(), **{f"{name}.cfg": text for name, text in configs.items()}})
    offsets, found, earlier = records.table(result / "offsets.csv"), {}, 0
    for trace in [*(result / f"{name}.pftrace" for name in configs), result / "text.txt"]:
        truth = records.table(trace.with_suffix(".truth"))
        found[trace.stem] = Recording(trace, truth[earlier:], offsets,
                                      tmp_path_factory.mktemp("converted"))
        earlier = len(truth)
    return found


def assert_all_in_place(slices, truth):
    """Each batch that ran is there once, within its own bound."""
    ran = sorted((true for true in truth if true.fate == "retired"), key=lambda row: row.start_ns)
    slices = sorted(slices, key=lambda row: row.start_ns)
    assert len(ran) > 100
    assert [(row.ctx, row.timestamp) for row in slices] == [(row.ctx, row.timestamp) for row in ran]
    errors = [records.error_ns(ours, true) for ours, true in zip(slices, ran)]
    print(f"{len(errors)} batches, p99 {records.percentile(errors, 0.99)} ns, max {max(errors)} ns")
    assert [ours for ours, error in zip(slices, errors) if error > ours.error_ns] == []
    assert records.percentile(errors, 0.99) <= 5000


def timed_rows(path):
    return [row for row in records.table(path) if row.start_ns]


@pytest.mark.parametrize("source, event", [("kgsl", b"kgsl_context_create"),
                                           ("module", b"adreno_tsync_clock")])
def test_the_two_encodings_really_differ(recordings, source, event):
    def has_legacy_event(encoding):
        # FtraceEvent's field 327, its length, and the event's name as its field 1
        return re.search(rb"(?s)\xba\x14.{1,4}\x0a." + event,
                         recordings[f"{source}-{encoding}"].trace.read_bytes())

    assert has_legacy_event("legacy") and not has_legacy_event("dense")


@each_recording
def test_converted_recording_matches_the_truth(recordings, tool, name):
    recording = recordings[name]
    truth = recording.truth if name.startswith("module") else recording.truth_in_boottime()
    assert_all_in_place(timed_rows(recording.convert(tool, ".csv")), truth)


@pytest.mark.parametrize("name", ["kgsl-dense", "module-dense"])
def test_report_agrees_with_the_truth(recordings, tool, name):
    recording = recordings[name]
    ran = [true for true in recording.truth if true.fate == "retired"]
    report = run_report(tool, recording.trace)
    totals = {int(pid): cells for row, cells in report.rows("GPU time").items()
              for pid in re.findall(r"\(pid (\d+)\)", row)}
    assert totals.keys() == {true.pid for true in ran}
    for pid, (timed, _, _, gpu_ms, _, preempted_ms) in totals.items():
        own = [true for true in ran if true.pid == pid]
        assert int(timed) == len(own)
        assert float(gpu_ms) == pytest.approx(sum(true.active_ns for true in own) / 1e6, abs=0.1)
        assert float(preempted_ms) == pytest.approx(
            sum(true.end_ns - true.start_ns - true.active_ns for true in own) / 1e6, abs=0.1)


@pytest.mark.parametrize("name", ["kgsl-long", "module-long"])
def test_long_recordings_span_a_suspend(recordings, name):
    recording = recordings[name]
    first, *_, last = (true.start_ns for true in recording.truth if true.start_ns)
    assert last - first > 39e9
    assert recording.boot_ns(last) - recording.boot_ns(first) - (last - first) > SUSPEND_MS * 0.9e6


def test_reloaded_module_is_silent_until_traced_probes_restarts(recordings, tool):
    assert b"start_ticks" not in recordings["stale"].trace.read_bytes()
    cured = recordings["restarted"]
    assert_all_in_place(timed_rows(cured.convert(tool, ".csv")), cured.truth)


@pytest.mark.parametrize("name", ["module-dense", "module-legacy", "kgsl-dense"])
def test_unloading_in_mid_recording_leaves_a_sign(boot, main_kernel, tool, name):
    result = boot(main_kernel, perfetto.FUNCTIONS + """
        load_kgsl quest3
        load_tsync
        # 'adreno-tsync record' needs no sign, because its open device keeps the module in.
        refused rmmod adreno_tsync </dev/adreno_tsync

        plain=/tracing/instances/plain
        mkdir $plain
        echo 'adreno_tsync:* module:module_free' >$plain/set_event
        cat $plain/trace_pipe >text.txt &
        unload_midway() {
            xr-load ms=500 variety=0
            sleep 0.2
            rmmod adreno_tsync
            xr-load ms=500 variety=0
        }
        start_perfetto
        record cut unload_midway
        """, files={**perfetto.guest_files(), "cut.cfg": CONFIGS[name]})
    for trace in "cut.pftrace", "text.txt":
        said = run([tool, "report", result / trace])
        assert "adreno_tsync was unloaded during the recording" in said
        assert "Verdict: incomplete" in said and "Hole (trace): the module was unloaded" in said


@needs_trace_processor
@each_recording
def test_trace_processor_shows_our_slices_at_the_right_time(recordings, tool, name):
    recording = recordings[name]
    merged = recording.convert(tool, ".pftrace")
    assert_all_in_place(perfetto.query(merged, GPU_SLICES), recording.truth_in_boottime())
    # From KGSL's events the trace processor back-dates slices of its own, and on a long trace
    # drops the odd one as out of order. It does that to the original too.
    inherited = perfetto.complaints(recording.trace) if name == "kgsl-long" else {}
    assert inherited.keys() <= {"sorter_push_event_out_of_order"}
    assert perfetto.complaints(merged) == inherited
    originals = "SELECT COUNT(*) AS events, SUM(ts) AS times FROM ftrace_event"
    assert perfetto.query(merged, originals) == perfetto.query(recording.trace, originals)


@needs_trace_processor
def test_trace_processor_reads_a_stand_alone_trace_with_flows_and_scheduling(recordings, tool):
    recording = recordings["text"]
    trace = recording.convert(tool, ".pftrace")
    slices = perfetto.query(trace, GPU_SLICES)
    assert_all_in_place(slices, recording.truth_in_boottime())
    assert all(row.has_flow for row in slices)
    # The kernel does not trace a CPU's last switch as it goes offline for the suspend.
    inherited = perfetto.complaints(recording.trace)
    assert inherited.keys() <= {"mismatched_sched_switch_tids"}
    assert perfetto.complaints(trace) == inherited
    [switches] = perfetto.query(trace, "SELECT COUNT(*) AS count FROM sched")
    assert switches.count == recording.trace.read_text().count(" sched_switch: ") > 0


@needs_trace_processor
@pytest.mark.parametrize("name", [name for name in CONFIGS if name.startswith("module")])
def test_shipped_query_draws_slices_at_the_right_time(recordings, name):
    recording = recordings[name]
    rows = perfetto.query(recording.trace, (perfetto.SHIPPED / "batches.sql").read_text())
    assert_all_in_place([Row(**vars(row), start_ns=row.ts, end_ns=row.ts + row.dur)
                         for row in rows if not row.name.startswith("untimed")],
                        recording.truth_in_boottime())
    assert perfetto.complaints(recording.trace) == {}
    assert [row.dur for row in rows if row.name.startswith("untimed")] == [
        0 for true in recording.truth if true.fate == "abandoned"]
    # A useful bound is 100 us plus a thousandth of the time in flight.
    ran = sorted((true for true in recording.truth if true.fate == "retired"),
                 key=lambda true: true.start_ns)
    placed = [row for row in rows if not row.name.startswith("untimed")]
    assert not [row for row, true in zip(placed, ran, strict=True) if row.name.startswith("batch")
                and row.error_ns > 100_000 + (true.end_ns - true.submit_ns) / 1000]
