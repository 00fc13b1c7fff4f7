# SPDX-License-Identifier: GPL-2.0
"""The typed route: its handover, its fall-backs, and folding. Other tests take both routes."""

import pytest

from rig import board, modules, records, scenarios
from rig.host import RigError
from rig.scenarios import SCENARIOS, Scenario

from .checks import against_truth, batches, p99_ns, sure

RUN = "ring-reader read -- xr-load ms=600 >ring; save_truth; save_sysfs"
MISREADS = "KGSL_SRC misreads adreno_cmdbatch_"
# By name: the KGSL that runs, the scheduler of the headers, their edits, and the reason
MISMATCHES = {
    "wild-pointer": ("quest3", "hardware", [("\tstruct kgsl_device *device;\n", "\tlong x[2];\n")],
                     MISREADS + "queued.id"),
    "moved-member": ("quest2", "software", [("u32 type;", "u64 type;")],
                     MISREADS + "queued.timestamp"),
    "swapped-ticks": ("quest3", "hardware", [("u64 sop;\n\tu64 eop;", "u64 eop;\n\tu64 sop;")],
                      MISREADS + "retired.start"),
    "older": ("quest3", "software", [],
              "KGSL_SRC differs in adreno_cmdbatch_retired.submitted_to_rb"),
    "newer": ("quest2", "hardware", [],
              "KGSL_SRC differs in adreno_cmdbatch_retired.submitted_to_rb"),
    "wide-addresses": ("quest3", "hardware", [("unsigned int ib1base", "u64 ib1base"),
                                              ("unsigned int ib2base", "u64 ib2base")],
                       "KGSL_SRC differs in adreno_gpu_fault.ib1base"),
    "no-gmu-sync": ("quest3", "hardware", [("gmu_ao_sync", "other_event")],
                    "KGSL_SRC differs in gmu_ao_sync"),
}


def built_against(kernel, name, scheduler, edits, *arguments):
    kernel.build()
    source = modules.kgsl_source(name if edits else scheduler, scheduler, edits)
    return {"adreno_tsync.ko": modules.typed(kernel, source, *arguments)}


def check_by_name(result, reason):
    assert result.sysfs()["route"] == f"by name: {reason}"
    assert result.text("dmesg").count(f"adreno_tsync: route: by name: {reason}") == 1
    assert result.sysfs()["scalar_probes"] == "0"
    assert len(sure(against_truth(result))) > 150


@pytest.mark.parametrize("name", MISMATCHES)
def test_mismatched_headers_fall_back(boot, main_kernel, name):
    profile, scheduler, edits, reason = MISMATCHES[name]
    check_by_name(boot(main_kernel, f"load_kgsl {profile}; load_tsync; {RUN}", route="by-name",
                       files=built_against(main_kernel, name, scheduler, edits)), reason)


def test_another_prototype_does_not_trap_under_kcfi(boot, debug_kernel):
    # To the hash this is another type, though the events and their records are the same.
    files = built_against(debug_kernel, "renamed", "hardware",
                          [("submission_info", "submission_facts")],
                          "KGSL_CFLAGS=-Dsubmission_info=submission_facts")
    check_by_name(boot(debug_kernel, f"load_kgsl quest3; load_tsync; {RUN}", files=files,
                       route="by-name"),
                  "KGSL_SRC has another prototype for adreno_cmdbatch_submitted")


def test_an_untested_kernel_stays_by_name(boot, main_kernel):
    files = built_against(main_kernel, "untested", "hardware", [("SPDX", "SPDX")],
                          "KGSL_CFLAGS=-DTSYNC_UNTESTED_KERNEL")
    check_by_name(boot(main_kernel, f"load_kgsl quest3; load_tsync; {RUN}", files=files,
                       route="by-name"), "this kernel is newer than any tested")


def test_the_parameter_keeps_it_by_name(boot, main_kernel):
    check_by_name(boot(main_kernel, f"load_kgsl quest3; load_tsync scalar_probes=0; {RUN}",
                       route="typed"), "scalar_probes=0")


def test_an_unknown_prototype_or_a_wrong_folder_stops_the_build(main_kernel, tmp_path):
    with pytest.raises(RigError, match="check_trace_callback_type_adreno_cmdbatch_queued"):
        built_against(main_kernel, "unknown", "hardware",
                      [("drawobj, unsigned int queued", "drawobj, long queued")])
    with pytest.raises(RigError, match="has no adreno_trace.h: name KGSL's own folder"):
        modules.typed(main_kernel, tmp_path)


@pytest.mark.parametrize("profile", ["quest2", "quest3"])
def test_both_routes_give_the_same_records(boot, main_kernel, profile):
    def run(route):
        result = boot(main_kernel, f"""
            load_kgsl {profile}
            load_tsync
            ring-reader read -- xr-load ms=1500 variety=0 mishap={scenarios.FAULT} \\
                mishap_odds=100 >ring
            save_sysfs
            """, cpus=1, route=route)
        assert result.sysfs()["route"].startswith(route.replace("-", " "))
        # An event that the handover gave twice would show in the first, or as repeated.
        return [result.sysfs()[f"stats/{name}"] for name in ("events", "repeated")], sorted(
            (row.ctx, row.timestamp, row.prio, row.rb, row.flags, row.thread,
             "faulted" in row.quality, bool(row.ring_ns), bool(row.gmu_retire_ns),
             bool(row.active_ns)) for row in batches(result))
    typed = run("typed")
    assert typed == run("by-name") and any(row[6] for row in typed[1])


@pytest.mark.parametrize("name", ["restart", "restart-with-gmu-sync", "fault-software",
                                  "fault-hardware", "lost-submit", "no-sync-events",
                                  "ftrace-before"])
def test_typed_route_through_discontinuities(boot, main_kernel, name):
    result = boot(main_kernel, SCENARIOS[name].script(), cpus=1, route="typed")
    pairs = against_truth(result)
    ran = [(batch, true) for batch, true in pairs if true.fate == "retired"]
    assert len(sure(ran)) >= len(ran) - 2
    assert (result.sysfs()["route"], result.sysfs()["verdict"]) == ("typed", "locked")
    for batch, true in ran:
        assert ("replayed" in batch.quality) == (true.submissions > 1)
        assert ("no_submit" in batch.quality) == (true.mishap == scenarios.LOSE_SUBMIT)
    if name == "no-sync-events":
        assert result.sysfs()["folded"] == "0"
    if name == "ftrace-before":
        assert p99_ns(pairs[len(pairs) // 3:]) < 600, "ftrace's probe ran before the stamp"


def test_a_folded_sync_that_is_lost(boot, main_kernel, route):
    """KGSL cannot fire submitted without it, but a BPF program can hide it from perf."""
    script = Scenario("quest3", f"ms=2000 mishap={scenarios.LOSE_SYNC} mishap_odds=50").script()
    result = boot(main_kernel, script, cpus=1)
    ran = [pair for pair in against_truth(result)[50:] if pair[1].fate == "retired"]
    assert result.sysfs()["folded"] == "1" and any(true.mishap for _, true in ran)
    for batch, true in ran:
        assert ("no_submit" in batch.quality) == (route == "by-name" and bool(true.mishap))


def test_typed_route_reads_the_register(boot, main_kernel, tmp_path):
    result = boot(main_kernel, f"""
        load_kgsl quest3 hda_cpu_hz={board.CPU_HZ}
        load_tsync direct=1 nominal_hz={board.HDA_HZ}
        {RUN}
        """, cpus=1, route="typed", qemu=board.qemu_options(tmp_path, board.SOCS["anorak"], 1))
    assert [result.sysfs()[name] for name in ("route", "folded", "source")] == [
        "typed", "1", "direct"]
    assert max(records.error_ns(*pair) for pair in sure(against_truth(result))[-50:]) < 200


def test_typed_route_is_not_blinded_by_hotplug_and_pins_kgsl(boot, main_kernel):
    result = boot(main_kernel, """
        load_kgsl quest3
        load_tsync
        cat $TSYNC/route >routes
        (sleep 1.5; deep_suspend; sleep 0.3; deep_suspend) &
        ring-reader read -- xr-load ms=3000 >ring
        wait $!
        save_truth
        cat $TSYNC/route >>routes
        refused rmmod kgsl_sim
        echo 0 >$TSYNC/attach
        cat $TSYNC/route >>routes
        rmmod kgsl_sim
        """, cpus=3, route="typed")
    assert result.text("dmesg").count("PM: suspend exit") == 2
    assert result.text("routes").split() == ["checking", "typed", "none"]
    assert len(against_truth(result)) > 800
    assert not records.of_kind(records.ring(result / "ring"), "lost")
