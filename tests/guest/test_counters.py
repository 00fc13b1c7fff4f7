# SPDX-License-Identifier: GPL-2.0
"""Hardware counters, against the simulated KGSL's ioctls and its log of what each read saw.

Each generation runs with stalled and failing reads, sleeps, faults and counter steps. A recording's
totals must be within 1% of the simulator's truth, each read inside its bound, and the GPU asleep
within 100 ms of its last batch. top's shares of one interval are allowed 5%.
"""

import bisect
import json
import re
import statistics
import subprocess

import pytest

from rig import records
from tool.build import build_tool

from . import capture_file
from .capture_file import KGSL_POWER, NOBODY, run_with_tool, series, status

GAP, RAW, UTILIZATION, SHADERS_BUSY, L1_MISS, BYTES_READ, BYTES_WRITTEN, VERTICES = (
    62, 63, 65, 66, 76, 78, 79, 81)
SLUMBER = 0x80
SWITCH = "/sys/class/kgsl/kgsl-3d0/perfcounter"
RECORD = "adreno-tsync record --gpu-only --enable-perfcounter"
# What the simulator's countables come to, for so many busy cycles and bus beats
TOTALS = {
    BYTES_READ: lambda cycles, beats: 0.7 * 32 * beats,
    BYTES_WRITTEN: lambda cycles, beats: 0.3 * 32 * beats,
    VERTICES: lambda cycles, beats: 0.09 * cycles,
}
SHARES = {
    SHADERS_BUSY: lambda cycles, beats: 60 + 50 * beats / cycles,
    L1_MISS: lambda cycles, beats: 100 * (0.05 + 0.6 * beats / cycles) / 1.5,
}


@pytest.fixture
def run(boot, main_kernel):
    return lambda script, files=None: run_with_tool(boot, main_kernel, script, files)


def with_reads(intervals, reads, slack_ns=0):
    """Each interval with the reads at its ends, which must lie within its bound."""
    times = [read.first_ns for read in reads]

    def read_at(ns, error_ns):
        after = bisect.bisect(times, ns)
        read = min(reads[max(after - 1, 0):after + 1], key=lambda read: abs(read.first_ns - ns))
        assert max(ns - read.first_ns, read.last_ns - ns) <= error_ns + slack_ns
        return read
    return [(row, read_at(row.ns, row.error), read_at(row.ns + row.total, row.error))
            for row in intervals]


def growth(triples):
    return (sum(last.busy_cycles - first.busy_cycles for _, first, last in triples),
            sum(last.bus_beats - first.bus_beats for _, first, last in triples))


def assert_true_to(capture, reads, slack_ns=0):
    for number, total in TOTALS.items():
        triples = with_reads(series(capture, number), reads, slack_ns)
        assert sum(row.value * row.total for row, _, _ in triples) / 1e12 == pytest.approx(
            total(*growth(triples)), rel=0.01)
    for number, share in SHARES.items():
        triples = with_reads(series(capture, number), reads, slack_ns)
        mean = statistics.fmean([row.value for row, _, _ in triples],
                                [row.weight for row, _, _ in triples])
        assert mean / 1000 == pytest.approx(share(*growth(triples)), rel=0.01)


@pytest.mark.parametrize("profile, module", [
    ("quest2", True), ("quest3", True), ("gen8", True), ("quest3", False)])
def test_totals_times_and_owners_are_true(run, profile, module):
    result = run(f"""
        load_kgsl {profile} drift_ppb=30000 stall_every=20 fail_every=30 handshake_us=200
        {"load_tsync" if module else ""}
        {RECORD} --counters --counter-period 2 -o capture -- xr-load ms=1500 2>said
        save_truth
        save_reads
        """)
    capture, reads = capture_file.read(result / "capture"), records.table(result / "reads.csv")
    truth = records.table(result / "truth.csv")
    # With no suspend and no NTP, the guest's BOOTTIME is its MONOTONIC_RAW to within a microsecond.
    slack_ns = 0 if module else 1000
    assert_true_to(capture, reads, slack_ns)
    triples = with_reads(series(capture, UTILIZATION), reads, slack_ns)
    busy_ns = sum(true.active_ns for true in truth)
    assert sum(row.value * row.total for row, _, _ in triples) / 1e5 == pytest.approx(busy_ns,
                                                                                      rel=0.01)
    assert not series(capture, GAP)
    assert max(row.value for row in series(capture, SHADERS_BUSY) if row.weight > 10**5) < 85000
    # The ioctl alone would give 100 us.
    assert statistics.median(row.error for row, _, _ in triples) < 40000

    alone = 0
    for row, first, last in triples:
        ran = {true.pid for true in truth if true.start_ns and true.start_ns < last.last_ns
               and true.end_ns > first.first_ns}
        assert not row.pid or ran <= {row.pid}
        alone += bool(row.pid)
    assert len(triples) / 10 < alone < len(triples)
    assert not module or {row.event for row in capture.kgsl} == {KGSL_POWER}

    report = json.loads(subprocess.check_output(
        [build_tool(), "report", "--json", "-", result / "capture"]))
    line, = [line for line in report["series"] if line["name"].startswith("bytes_read")
             and not line["alone"]]
    assert line["doubted"] and line["mean"] * line["known_ns"] / 1e9 == pytest.approx(
        TOTALS[BYTES_READ](*growth(triples)), rel=0.01)


@pytest.mark.parametrize("settings", ["quest2", "quest3", "quest3 retain=1",
                                      "quest3 chip_id=0x06050002"])
def test_the_gpu_still_sleeps_and_no_interval_holds_a_sleep(run, settings):
    result = run(f"""
        load_kgsl {settings} idle_ms=80
        load_tsync
        {RECORD} --counters -o capture -- sh -c 'xr-load ms=900 awake_min_ms=300 \
            awake_max_ms=300 sleep_ms=300 variety=0; sleep 0.5' 2>said
        save_truth
        save_reads
        """)
    capture, reads = capture_file.read(result / "capture"), records.table(result / "reads.csv")
    truth = records.table(result / "truth.csv")
    assert not any(read.woke for read in reads[1:])
    sleeps = [row.ns for row in capture.kgsl if row.value == SLUMBER and row.ns > truth[0].end_ns]
    assert len(sleeps) == 3
    for ns in sleeps:
        assert ns - max(true.end_ns for true in truth if true.end_ns < ns) < 100e6
        assert not [row for row in series(capture, VERTICES) if row.ns < ns < row.ns + row.total]
    assert [row.name for row in series(capture, GAP)] == ["sleep"] * 4
    assert "discarded 2 more for: sleep" in result.text("said")
    assert_true_to(capture, reads)


@pytest.mark.parametrize("mishap, reasons", [
    ("mishap=1", {"fault", "sleep", "decrease"}),
    ("mishap=2", {"decrease", "clock step"}),
    ("mishap=5 mishap_ticks=400000", {"clock step"}),
    ("mishap=5 mishap_ticks=-700", set()),
], ids=["fault", "silent_fault", "step", "small_step"])
def test_what_a_mishap_spoils_is_discarded(run, mishap, reasons):
    result = run(f"""
        load_kgsl quest3 handshake_us=200
        load_tsync
        {RECORD} --counters -o capture -- xr-load ms=1500 {mishap} mishap_odds=100
        save_reads
        """)
    capture, reads = capture_file.read(result / "capture"), records.table(result / "reads.csv")
    discarded = {row.name for row in series(capture, GAP)}
    assert discarded <= reasons and bool(discarded) == bool(reasons)
    assert_true_to(capture, reads)


def test_a_lost_retired_event_does_not_keep_the_reads_going(run):
    result = run(f"""
        load_kgsl quest3 idle_ms=80
        load_tsync
        {RECORD} --counters -o capture -- xr-load ms=200 awake_min_ms=100 awake_max_ms=100 \
            sleep_ms=1000 variety=0 mishap=3 mishap_odds=1
        save_truth
        save_reads
        """)
    submits = [true.submit_ns for true in records.table(result / "truth.csv")]
    assert max(read.last_ns - max(ns for ns in submits if ns < read.last_ns)
               for read in records.table(result / "reads.csv")
               if read.last_ns > min(submits)) < 50e6


def test_a_long_batch_from_before_the_start_is_sampled_and_given_to_nobody_else(run):
    result = run(f"""
        load_kgsl quest3
        load_tsync
        echo 1 >{SWITCH}
        xr-load ms=100 period_ms=100 batch_us=1500000 &
        sleep 0.1
        {RECORD} --counters -o capture -- sh -c 'sleep 0.3; xr-load ms=300 period_ms=50'
        wait
        save_truth
        """)
    long = max(records.table(result / "truth.csv"), key=lambda true: true.active_ns)
    during = [row for row in series(capture_file.read(result / "capture"), UTILIZATION)
              if row.ns < long.end_ns - 10e6]
    assert len(during) > 150 and all(row.value > 98000 for row in during)
    assert {row.pid for row in during} <= {0, long.pid}


def test_the_switch_and_the_slots_are_given_back_on_every_way_out(run):
    result = run(f"""
        load_kgsl quest3
        load_tsync
        xr-load ms=20000 period_ms=20 &
        adreno-tsync counters >before
        look() {{
            echo $1 $(cat {SWITCH}) $(adreno-tsync counters | cmp -s - before && echo same) >>ends
        }}
        outcome unasked adreno-tsync record --counters -t 0.2 -o capture
        cat $SIM/power_cycles >unasked.cycles
        {RECORD} --counters -t 0.2 -o capture
        look timed
        for signal in INT TERM HUP SEGV USR1; do
            {RECORD} --counters -o capture &
            sleep 0.3
            [ $(cat {SWITCH}) = 1 ]
            kill -$signal $!
            wait $! || true
            look $signal
        done
        outcome no_command {RECORD} --counters -o capture -- no-such-program
        look no_command
        outcome no_space {RECORD} --counters -o /dev/full
        look no_space
        {RECORD} --counters -o capture -- sh -c "echo 2 >$SIM/switch_refusals"
        look busy_gpu

        {RECORD} --counters -t 0.3 -o first &
        sleep 0.15
        adreno-tsync record --gpu-only --counters -t 0.6 -o second 2>second.err
        look shared

        {RECORD} --counters -o capture &
        sleep 0.3
        kill -KILL $!
        wait $! || true
        [ $(cat {SWITCH}) = 1 ]
        adreno-tsync top -n 1 -d 0.1 >/dev/null 2>next.err
        look killed

        echo 1 >{SWITCH}
        {RECORD} --counters -t 0.1 -o capture
        cat {SWITCH} >left_on
        outcome taken_away {RECORD} --counters -o taken_away -- sh -c "sleep 0.2; echo 0 >{SWITCH}
            sleep 0.2"
        """)
    assert status(result, "unasked") == 1 and "--enable-perfcounter" in result.text("unasked.err")
    assert result.text("unasked.cycles") == "0\n"
    assert result.text("ends").splitlines() == [f"{way} 0 same" for way in (
        "timed INT TERM HUP SEGV USR1 no_command no_space busy_gpu shared killed".split())]
    assert "end here" not in result.text("second.err")
    assert "an earlier run left" in result.text("next.err")
    assert result.text("left_on") == "1\n"
    assert status(result, "taken_away") == 1 and "has turned" in result.text("taken_away.err")
    assert series(capture_file.read(result / "taken_away"), VERTICES)


def test_a_shell_that_may_use_the_switch_needs_neither_root_nor_events(run):
    result = run(f"""
        load_kgsl quest3 idle_ms=80
        load_tsync
        mkdir -p /data/local/tmp
        chmod 777 /data/local/tmp
        chmod 666 {SWITCH}
        (xr-load ms=600 variety=0; sleep 1; xr-load ms=1200 variety=0) &
        su nobody -c '{RECORD} --counters -t 4 -o -' >capture 2>said
        save_reads
        save_truth
        cat {SWITCH} >ends
        xr-load ms=1000 variety=0 &
        su nobody -c 'adreno-tsync top --enable-perfcounter --counters -n 1 -d 0.5' >shown
        su nobody -c 'exec {RECORD} --counters -o /dev/null' &
        sleep 0.3
        kill -KILL $!
        wait $! || true
        cat {SWITCH} >>ends
        adreno-tsync counters >/dev/null
        cat {SWITCH} >>ends
        ls /data/local/tmp >>ends
        """, NOBODY)
    capture, reads = capture_file.read(result / "capture"), records.table(result / "reads.csv")
    assert_true_to(capture, reads, 1000)
    assert result.text("ends").split() == ["0", "1", "0"]
    assert "only counters" in result.text("said") and "no work" not in result.text("said")
    assert re.match(r"(?s)From the counters alone.*GPU utilization [1-9]", result.text("shown"))

    last_ns = max(true.end_ns for true in records.table(result / "truth.csv"))
    assert [read.woke for read in reads if read.first_ns > last_ns + 150e6] == [1, 1]
    intervals = series(capture, UTILIZATION)
    assert max(row.total for row in intervals) < 80e6 and not any(row.pid for row in intervals)
    # Of the 1.8 s of work, up to half a second goes by before a read notices the second run.
    assert sum(row.total for row in intervals if row.value) > 1.1e9
    assert {row.name for row in series(capture, GAP)} == {"sleep"}


def test_what_cannot_be_counted_is_refused_by_name(run):
    result = run(f"""
        outcome no_kgsl adreno-tsync counters
        load_kgsl quest2
        load_tsync
        refuse() {{ outcome $1 {RECORD} -t 0.1 -o refused --counters $2; }}
        refuse full TSE:1,TSE:2,TSE:3,primitives_rejected
        refuse reserved VBIF:1
        refuse no_group BV_SP:1
        refuse no_formula shaders_stalled
        refuse misspelt vertexes
        refuse fixed VBIF_PWR:7
        outcome no_root su nobody -c '{RECORD} -t 0.1 -o /dev/null --counters'
        cat $SIM/power_cycles >cycles
        echo 1 >$SIM/fail_every
        echo 110 >$SIM/fail_errno
        outcome silent {RECORD} --counters -o capture -- xr-load ms=200
        """, NOBODY)
    for name, (code, cause) in {
        "no_kgsl": (1, "cannot open /dev/kgsl-3d0: No such file"),
        "full": (1, "group TSE is full: it has 4 slots, 4 free, and this needs 5. "
                    "No room for TSE:6 for primitives_rejected"),
        "reserved": (1, "group VBIF is full: it has 4 slots, 0 free"),
        "no_group": (1, "cannot give BV_SP:1: it has no such group"),
        "no_formula": (1, "cannot give shaders_stalled"),
        "misspelt": (2, "'vertexes' is neither"),
        "fixed": (1, "VBIF_PWR:7: the group has no such countable"),
        "no_root": (1, "needs root"),
        "silent": (1, "the counters end here: Connection timed out"),
    }.items():
        assert (status(result, name), cause in result.text(f"{name}.err")) == (code, True), name
    assert result.text("cycles") == "0\n" and not (result / "refused").exists()
    assert capture_file.read(result / "capture").batch


@pytest.mark.parametrize("profile, name, group", [
    ("quest2", r"Adreno650v3 \(a6xx", r"UCHE +12 +12"),
    ("quest3", r"Adreno740v3 \(a7xx", r"BV_SP +12 +12"),
    ("gen8", r"Adreno830v2 \(a8xx", r"VBIF +8 +4"),
])
def test_the_list_and_top(run, profile, name, group):
    result = run(f"""
        load_kgsl {profile}
        load_tsync
        adreno-tsync counters >list
        save_reads unread.csv
        xr-load ms=2000 variety=0 &
        adreno-tsync top --enable-perfcounter --counters all,cp:2,CP:3 -n 2 -d 0.5 --json >updates
        adreno-tsync top --enable-perfcounter --counters=default,SP:4 -n 1 -d 0.5 >shown
        wait
        save_truth
        """)
    listed = result.text("list")
    for pattern in name, group, r"VBIF +\d +\d  47 46 35 34", r"\* bytes_read.*\n +Doubted: ":
        assert re.search(pattern, listed)
    assert not records.table(result / "unread.csv")

    update = json.loads(result.text("updates").splitlines()[1])
    values = {line["text"] if line["name"] == "gpu_counter" else line["name"]: line["value"]
              for line in update["series"]}
    offered = set(re.findall(r"(?m)^[* ] ([a-z]\w+) ", listed))
    assert len(offered) > 20 and offered <= values.keys()
    busy = sum(true.active_ns for true in records.table(result / "truth.csv")) / 2e7
    assert values["gpu_utilization"] == pytest.approx(busy, rel=0.05)
    assert values["gpu_clock"] == pytest.approx(690e6, rel=0.01)
    assert values["CP:3" if profile == "gen8" else "CP:2"] == pytest.approx(6.9e6 * busy, rel=0.05)
    assert sum(values[f"{stage}_share"] for stage in ("vertex", "fragment", "compute")) == (
        pytest.approx(100, rel=0.01))
    assert re.search(r"GPU counter \d+/s \(SP:4\).*GPU utilization \d+%.*MB/s \(doubted\)",
                     result.text("shown"), re.S)


def test_utilization_is_of_all_time_when_the_clock_stops_between_batches(run):
    result = run("""
        load_kgsl quest3 ifpc=1
        load_tsync
        xr-load ms=2000 variety=0 &
        adreno-tsync top --enable-perfcounter --counters all -n 2 -d 0.5 --json >updates
        wait
        save_truth
        """)
    update = json.loads(result.text("updates").splitlines()[1])
    values = {line["name"]: line["value"] for line in update["series"]}
    busy = sum(true.active_ns for true in records.table(result / "truth.csv")) / 2e7
    assert busy < 90 and values["gpu_clock"] == pytest.approx(6.9e6 * busy, rel=0.05)
    assert values["gpu_utilization"] == pytest.approx(busy, rel=0.05)


def test_an_adreno_702_is_an_a6xx_with_a_narrow_bus(run):
    result = run(f"""
        load_kgsl quest2 chip_id=0x07000200
        adreno-tsync counters >listed
        {RECORD} --counters vertices,bytes_read -o capture -- xr-load ms=300 2>said
        save_reads
        """)
    assert "a6xx" in result.text("listed").splitlines()[0]
    capture, reads = capture_file.read(result / "capture"), records.table(result / "reads.csv")
    for number, factor in (VERTICES, 1), (BYTES_READ, 16 / 32):
        triples = with_reads(series(capture, number), reads, 1000)
        assert sum(row.value * row.total for row, _, _ in triples) / 1e12 == pytest.approx(
            factor * TOTALS[number](*growth(triples)), rel=0.01)


@pytest.mark.parametrize("settings, doubted", [
    ("quest2", True), ("quest3", False), ("gen8 chip_id=0x44050a01", True)])
def test_the_two_busy_metrics_are_offered_and_doubted_where_mesa_differs(run, settings, doubted):
    listed = run(f"""
        load_kgsl {settings}
        adreno-tsync counters >listed
        """).text("listed")
    for metric in "shaders_busy", "gpu_utilization":
        assert bool(re.search(rf"^\* {metric} .*\n( +Doubted)?", listed, re.M)[1]) == doubted
    assert "* texture_fetch_stall" in listed


def test_a_set_names_the_metrics_that_it_goes_without(run):
    said = run(f"""
        load_kgsl gen8 chip_id=0x44ff0000
        {RECORD} --counters -o capture -- xr-load ms=100 2>said
        """).text("said")
    assert re.findall(r"going without (\w+) on this GPU: its number of shader cores", said) == [
        "shaders_busy", "texture_fetch_stall"]
