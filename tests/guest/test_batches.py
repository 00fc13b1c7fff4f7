# SPDX-License-Identifier: GPL-2.0
"""The main job: every batch, once, at the right time, by every output."""

import json
import re

import pytest

from rig import demo, records, replay
from rig.host import BUILD

from .checks import (PROFILES, against_truth, any_profile, batches, check_durations, check_flood,
                     need_profile, p99_ns, sure)

LOAD = "xr-load ms=2500 awake_min_ms=600 awake_max_ms=1200 sleep_ms=1200"
FIELDS = ("ctx timestamp prio rb flags pid tid queued_ns ready_ns submit_ns ring_ns start_ns "
          "end_ns gmu_retire_ns retired_ns active_ns start_ticks end_ticks epoch boot_offset_ns "
          "error_ns quality").split()


def contents(rows):
    return sorted(str([sorted(row.quality) if name == "quality" else getattr(row, name)
                       for name in FIELDS] + [row.thread]) for row in rows)


@pytest.mark.parametrize("profile", PROFILES)
def test_every_batch_once_in_ftrace_perf_and_ring(boot, kernel, profile, route):
    need_profile(kernel, profile)
    result = boot(kernel, f"""
        load_kgsl {profile} drift_ppb=-70000 first_timestamp=4294967200
        load_tsync
        echo 1 >/tracing/events/adreno_tsync/enable
        cat /tracing/events/adreno_tsync/*/format >formats
        ring-reader perf -- sh -c 'ring-reader mmap -- sh -c "
            ring-reader read -- {LOAD} >ring" >mapped' >perf
        cat /tracing/trace >ftrace
        save_truth
        save_sysfs
        """)
    pairs = against_truth(result)
    assert len(pairs) > 800
    assert p99_ns(pairs) <= 5000
    ran = [pair for pair in pairs if pair[1].fate == "retired"]
    # The last batches before a sleep have only their retired event to vouch for them, and on the
    # debug kernel that can be unusually late. There is no other excuse.
    assert len(sure(ran)) >= 0.99 * len(ran)
    assert all(batch.retired_ns - true.end_ns > 250000 and "late_retire" in batch.quality
               for batch, true in ran if records.doubtful(batch))

    for batch, true in pairs:
        assert batch.pid == true.pid
        assert ("never_retired" in batch.quality) == (true.fate == "abandoned")
        assert ("skipped" in batch.quality) == (true.fate == "skipped")
        if true.fate != "skipped":
            assert batch.tid == true.tid
            assert batch.thread == {0: "compositor", 8: "RenderThread", 12: "panel"}[batch.prio]
            assert batch.rb == batch.prio // 4
            assert true.queued_ns - 20000 <= batch.queued_ns <= batch.submit_ns
    for batch, true in sure(pairs):
        assert abs(batch.submit_ns - true.submit_ns) <= batch.error_ns
        if profile == "quest2":
            assert not (batch.ready_ns or batch.ring_ns or batch.gmu_retire_ns or batch.active_ns)
        else:
            assert batch.queued_ns <= batch.ready_ns <= batch.submit_ns <= batch.ring_ns
            assert batch.end_ns <= batch.gmu_retire_ns <= batch.retired_ns
            assert abs(batch.active_ns - true.active_ns) <= 200 + true.active_ns // 5000
    assert any(true.active_ns < true.end_ns - true.start_ns for _, true in ran), "no preemption"

    ring = contents(batches(result))
    assert contents(batches(result, "mapped")) == ring
    submitted = [true for _, true in pairs if true.submissions]
    for rows in records.ftrace(result / "ftrace"), records.perf(result / "perf",
                                                                result.text("formats")):
        assert contents(records.of_kind(rows, "adreno_tsync_cmdbatch")) == ring
        traced = records.paired(records.of_kind(rows, "adreno_tsync_cmdbatch"),
                                [true for _, true in pairs])
        check_durations(traced)
        assert sum(bool(row.gpu_ns) for row, _ in traced) >= 0.98 * len(ran)
        submits = records.paired(records.of_kind(rows, "adreno_tsync_submit"), submitted)
        assert records.percentile([abs(row.submit_ns - true.submit_ns)
                                   for row, true in submits], 0.9) <= 5000
        assert records.of_kind(rows, "adreno_tsync_clock")
        assert not records.of_kind(rows, "adreno_tsync_lost")

    sysfs = result.sysfs()
    assert (sysfs["state"], sysfs["verdict"], sysfs["source"]) == ("attached", "locked", "sync")
    assert int(sysfs["stats/batches"]) == len(pairs)
    assert abs(int(sysfs["rate_ppb"]) + 70000) < 2000
    assert int(sysfs["stats/epochs"]) == len({true.life for _, true in ran})
    assert sysfs["route"] == ("typed" if route == "typed" else "by name: built without KGSL_SRC")
    assert int(sysfs["scalar_probes"]) == (route == "typed") * (12 if profile == "quest2" else 14)
    assert sysfs["folded"] == ("0" if profile == "quest2" else "1")


def test_published_fit_converts_ticks(boot, main_kernel):
    result = boot(main_kernel, """
        load_kgsl gen8 drift_ppb=150000 first_ticks=4686848353692
        load_tsync
        ring-reader mmap -- xr-load ms=3000 variety=0 >ring
        save_truth
        """)
    fit = records.ring(result / "ring")[-1]
    assert (fit.kind, fit.state, fit.width) == ("clock", 1, 64)
    for batch, true in against_truth(result):
        ns = fit.anchor_ns + ((batch.end_ticks - fit.anchor_ticks) * fit.mult >> fit.shift)
        assert abs(ns - true.end_ns) <= fit.error_ns + abs(ns - fit.sample_ns) * fit.error_ppb / 1e9


def test_kgsl_events_are_the_same_with_and_without_the_module(boot, kernel, route):
    result = boot(kernel, f"""
        load_kgsl {any_profile(kernel)}
        observe() {{
            echo >/tracing/trace
            $2 kgsl-script nonsense events=1500
            cat /tracing/trace >$1
            cat /tracing/events/kgsl/*/enable >$1.enabled
        }}
        echo 1 >/tracing/events/kgsl/enable
        echo 0 >/tracing/events/kgsl/adreno_cmdbatch_fault/enable
        observe without
        load_tsync
        ring-reader read -- xr-load ms=200 >/dev/null
        sleep 1.5
        cat $TSYNC/stats/events >before
        observe with "ring-reader read --" >/dev/null
        save_sysfs
        """)

    def events(name):
        return [(row.kind, re.sub(r" time=\S+", "", row.text))
                for row in records.ftrace(result / name)]
    assert len(events("without")) > 800
    assert events("with") == events("without")
    assert result.text("with.enabled") == result.text("without.enabled")
    assert int(result.sysfs()["stats/events"]) > 800 + int(result.text("before"))
    assert (result.sysfs()["route"] == "typed") == (route == "typed")


@pytest.mark.parametrize("event", ["submit", "cmdbatch", "clock", "lost"])
def test_each_tracepoint_works_alone(boot, main_kernel, event):
    result = boot(main_kernel, f"""
        load_kgsl quest3
        load_tsync queue_events=64
        echo 1 >/tracing/events/adreno_tsync/adreno_tsync_{event}/enable
        cat /tracing/events/adreno_tsync/adreno_tsync_{event}/format >formats
        xr-load ms=200
        ring-reader perf -- kgsl-script flood burst=500 >perf
        cat /tracing/trace >ftrace
        """, cpus=1)
    assert {row.kind for row in records.ftrace(result / "ftrace")} == {f"adreno_tsync_{event}"}
    assert result.text("formats").count("field:") - 4 <= 31


def test_lost_tracepoint_reaches_perf(boot, main_kernel):
    result = boot(main_kernel, """
        load_kgsl quest3
        load_tsync queue_events=64
        cat /tracing/events/adreno_tsync/*/format >formats
        ring-reader perf -- kgsl-script flood burst=500 >perf
        """, cpus=1)
    rows = records.perf(result / "perf", result.text("formats"))
    lost = sum(row.batches for row in records.of_kind(rows, "adreno_tsync_lost"))
    assert 0 < lost == 1000 - len(records.of_kind(rows, "adreno_tsync_cmdbatch"))


def test_the_pool_grows_to_max_batches_and_no_further(boot, main_kernel):
    result = boot(main_kernel, """
        load_kgsl quest3
        load_tsync
        flood="kgsl-script flood batches=11000 per_second=20000 contexts=7"
        ring-reader read -- $flood in_flight=10000 >ring
        ring-reader read -- $flood in_flight=11000 >crowded
        """, cpus=1)
    assert check_flood(result / "ring", 11000) == (11000, 0)
    assert all(batch.retired_ns and batch.queued_ns for batch in batches(result))
    assert any("cut_short" in batch.quality for batch in batches(result, "crowded"))


def test_hung_batch_is_reported_with_its_cpu_side(boot, kernel):
    result = boot(kernel, f"""
        load_kgsl {any_profile(kernel)}
        load_tsync hang_ms=300
        ring-reader read stamp=1 -- sh -c 'kgsl-script replay stamp=1 </steps >fired; sleep 1' >ring
        """, files={"steps": steps(("queued", 0), ("submitted", 1000))}, cpus=1)
    (batch,) = batches(result)
    assert batch.quality == {"never_retired", "no_gpu_time"}
    assert (batch.ctx, batch.timestamp, batch.thread) == (7, 42, "hangs")
    # Against the times at which they fired: the debug kernel may wake the replay late.
    assert [batch.queued_ns, batch.submit_ns] == pytest.approx(
        [int(ns) for ns in result.text("fired").split()], abs=25000)
    assert 300e6 <= batch.before - batch.submit_ns < 330e6


def test_retire_without_submit_is_flagged_and_counted(boot, main_kernel):
    result = boot(main_kernel, """
        load_kgsl quest3
        load_tsync
        ring-reader read -- sh -c 'kgsl-script replay </steps' >ring
        save_sysfs
        """, files={"steps": steps(("retired", 0))})
    (batch,) = batches(result)
    assert {"no_submit", "no_gpu_time"} <= batch.quality and not batch.submit_ns
    assert result.sysfs()["stats/no_submit"] == "1"


def test_dense_replay_is_on_time_and_starves_nothing(boot, main_kernel):
    events = [records.Row(kind=f"adreno_cmdbatch_{kind}", ns=ts * 100_000 + i * 33_000, task="",
                          ctx=7, ts=ts)
              for ts in range(1, 10001)
              for i, kind in enumerate(("queued", "submitted", "retired"))]
    result = boot(main_kernel, """
        load_kgsl quest3
        load_tsync
        ring-reader read -- sh -c 'kgsl-script replay stamp=1 </steps >fired' >ring
        """, files={"steps": replay.script(events)}, cpus=1)
    assert len(batches(result)) == 10000
    assert replay.slip_ns(events, result / "fired") < 25000


def steps(*events):
    return replay.script([records.Row(kind=f"adreno_cmdbatch_{kind}", ns=us * 1000, task="hangs",
                                      ctx=7, ts=42, ticks=5000, start=6000, retire=7000)
                          for kind, us in events])


def check_demo(out, printed, cap_has_event=True):
    pairs = zip(*(sorted(records.table(out / name), key=lambda row: (row.end_ns, row.timestamp))
                  for name in ("batches.csv", "truth.csv")), strict=True)
    errors = [records.error_ns(*pair) for pair in pairs]
    assert len(errors) >= 1000 and records.percentile(errors, 0.99) <= 5000
    assert (out / "trace.pftrace").stat().st_size
    assert "not a device's" in printed

    planted = records.table(out / "guest/planted.csv")
    report = json.loads((out / "report.json").read_text())
    hitches = [hitch for context in report["contexts"] for hitch in context["hitches"]]
    found = [(hitch["start_ns"], hitch["causes"][0]["cause"]) for hitch in hitches]
    if not cap_has_event:
        # Until record has read the cap from sysfs, all that shows is the clock.
        assert "thermal" in {cause for _, cause in found}
        found = [(ns, cause.replace("low_clock", "thermal")) for ns, cause in found]
    assert {cause for _, cause in found} == {trouble.cause for trouble in planted}
    for ns, cause in found:
        assert [trouble.cause for trouble in planted if 0 < ns - trouble.ns < 2e8] == [cause]
    assert "LoadLevel" in (out / "report.html").read_text()

    [hot_ns] = [trouble.ns for trouble in planted if trouble.cause == "thermal"]
    assert [hitch["steady"] for hitch in hitches] == [False, False, False, True]
    [game] = [app for app in report["apps"] if app["process"] == "game"]
    assert game["limit"] == "paced"
    cool, hot = game["phases"]
    assert (cool["limit"], hot["limit"]) == ("paced", "gpu_bound")
    assert hot["gpu_cap_hz"] == 350 * 10**6 != cool["gpu_cap_hz"]
    assert hot["start_ns"] == pytest.approx(hot_ns, abs=1e9)
    assert all(each["sentence"] in printed for each in (game, cool, hot, *hitches))


def test_demo(main_kernel, capsys):
    demo.on_simulator(main_kernel, None, BUILD / "test/demo")
    check_demo(BUILD / "test/demo", capsys.readouterr().out)


def test_demo_replays_a_real_phone(main_kernel, shared_data):
    out = BUILD / "test/demo-replay"
    demo.on_simulator(main_kernel, shared_data / "adreno840.txt", out)
    rows = records.table(out / "batches.csv")
    assert [row.timestamp for row in rows] == [
        row.ts for row in records.ftrace(shared_data / "adreno840.txt") if "retired" in row.kind]
    assert len(rows) == 60
    assert replay.slip_ns(replay.read(shared_data / "adreno840.txt"), out / "guest/fired") < 25000
    assert {row.quality for row in rows} == {"ok"}
    assert all(0 < row.retired_ns - row.end_ns < 300000 for row in rows)
