# SPDX-License-Identifier: GPL-2.0
"""The debug kernel on four parallel CPUs. Any report from it fails; 'make soak' runs longer."""

import re

import pytest

from rig import faults, guest, records
from rig.host import BUILD, locked

from .checks import batches, check_flood, check_whole

# Android expedites grace periods too. kmemleak ignores what is younger than five seconds.
OPTIONS = "debugfs=on rcupdate.rcu_expedited=1"
SCAN_FOR_LEAKS = """
    sleep 6
    echo scan >/sys/kernel/debug/kmemleak
    echo scan >/sys/kernel/debug/kmemleak
    cat /sys/kernel/debug/kmemleak >leaks
    grep debug_locks /proc/lockdep_stats >lockdep
    """
HELPERS = """
    echo scan=off >/sys/kernel/debug/kmemleak
    # until_stopped COMMAND...: again and again in the background, failing or not
    until_stopped() {
        (until [ -e /tmp/stop ]; do "$@" >/dev/null 2>&1 || sleep 0.1; done) &
    }
    progress() { read -r seconds _ </proc/uptime; echo "$1 after $seconds s" >/dev/console; }
    stop() { touch /tmp/stop; wait; rm /tmp/stop; }
    toggle() { echo $2 >$1 && sleep 0.05 && echo $3 >$1 && sleep 0.05; }
    """
STILL_WORKS = """
    ring-reader read -- sh -c 'xr-load ms=1000 hz=30 variety=0; sleep 2' >after
    """


@pytest.fixture
def torture(boot, debug_kernel, request):
    soak = request.config.getoption("--soak")

    def run(script, files=None, cpus=4):
        # One at a time: virtual CPUs that wait for each other suffer badly from a crowded host.
        with locked(BUILD / "torture"):
            result = boot(debug_kernel, HELPERS + script + SCAN_FOR_LEAKS, cpus=cpus, icount=False,
                          append=OPTIONS, files=files, timeout=3 * 3600 if soak else 1800)
        assert result.text("leaks") == ""
        assert result.text("lockdep").split()[-1] == "1", "lockdep turned itself off"
        return result
    return run


@pytest.fixture
def rounds(request):
    return lambda short, long: long if request.config.getoption("--soak") else short


def check_still_works(result):
    assert len([row for row in batches(result, "after") if row.retired_ns]) == 4 * 31


def test_load_and_unload_under_traffic(torture, rounds, route):
    cycles = rounds(8, 1000)
    result = torture(f"""
        load_kgsl quest3
        until_stopped kgsl-script flood batches=2000 per_second=200
        until_stopped xr-load ms=5000 hz=10
        for cycle in $(seq {cycles}); do
            load_tsync
            case $((cycle % 4)) in
            0) ring-reader mmap -- sh -c '! rmmod adreno_tsync' >/dev/null 2>&1 ;;
            1) toggle /tracing/events/adreno_tsync/enable 1 0 ;;
            2) ring-reader debugfs -- sleep 0.1 >/dev/null ;;
            esac
            read -r count <$TSYNC/stats/events
            echo $count >>events
            rmmod adreno_tsync
            progress "cycle $cycle"
        done
        stop
        """)
    events = list(map(int, result.text("events").split()))
    assert len(events) == cycles and sum(map(bool, events)) >= cycles // 2
    print(f"{cycles} load and unload cycles, which took in {sum(events)} events")


def test_everything_comes_and_goes_at_once(torture, rounds, route):
    count = rounds(2, 25)
    result = torture(f"""
        load_tsync
        until_stopped toggle /tracing/events/adreno_tsync/enable 1 0
        until_stopped ring-reader perf -- sleep 0.3
        until_stopped timeout -s KILL 1 ring-reader mmap -- sleep 2
        for round in $(seq {count}); do
            load_kgsl $([ $((round % 2)) = 0 ] && echo quest2 || echo gen8)
            xr-load seed=$round ms=3000 hz=20 &
            load=$!
            for cpu in 1 3 2; do toggle /sys/devices/system/cpu/cpu$cpu/online 0 1; done
            toggle /tracing/events/kgsl/enable 1 0
            toggle $TSYNC/attach 0 1
            deep_suspend
            deep_suspend
            wait $load
            echo 0 >$TSYNC/attach
            rmmod kgsl_sim
            echo 1 >$TSYNC/attach
            progress "round $round"
        done
        stop
        sleep 2
        load_kgsl quest3
        {STILL_WORKS}
        save_sysfs
        rmmod adreno_tsync
        """)
    check_still_works(result)
    sysfs = result.sysfs()
    assert result.text("dmesg").count("PM: suspend exit") == 2 * count
    assert int(sysfs["stats/blind_intervals"]) > 0 and sysfs["consumers"] == "0"
    print(f"{count} KGSL reloads, {2 * count} suspends, {3 * count} other CPU hotplugs: "
          f"{sysfs['stats/batches']} records, {sysfs['stats/blind_intervals']} blind intervals")


def test_overload_is_counted_and_no_record_is_torn(torture, rounds, route):
    each = rounds(6000, 150000)
    flood = (f"kgsl-script flood batches={each} per_second=1000000 burst=128 contexts=5 "
             "in_flight=20 vanish_every=13")
    result = torture("""
        load_kgsl quest3
        load_tsync queue_events=64 ring_records=64 hang_ms=3600000
        until_stopped timeout -s KILL 1 dd if=/dev/adreno_tsync bs=176
        ring-reader read -- sh -c 'ring-reader read stall_ms=700 -- sh -c "
            ring-reader mmap -- sh /floods >mapped" >stalled' >ring
        stop
        """, files={"floods": "".join(f"{flood} first_context={first} &\n"
                                      for first in (100, 200, 300)).encode() + b"wait; sleep 2\n"})
    delivered, lost = check_flood(result / "ring", 3 * each)
    assert lost > delivered > 0
    slow = check_flood(result / "stalled", 3 * each)
    check_whole(records.ring(result / "mapped"))
    assert batches(result, "mapped")
    print(f"{3 * each} batches: {delivered} delivered and {lost} reported lost; {slow[0]} and "
          f"{slow[1]} to a stalling reader; {len(batches(result, 'mapped'))} read whole by mmap")


def test_nonsense_leaves_later_batches_right(torture, rounds):
    events = rounds(4000, 150000)
    result = torture(f"""
        load_kgsl quest3
        load_tsync max_batches=256
        exec 3</dev/adreno_tsync
        echo 1 >/tracing/events/adreno_tsync/enable
        grep -c adreno_tsync /proc/vmallocinfo >memory
        for seed in 1 2 3; do kgsl-script nonsense seed=$seed events={events} & done
        kgsl-script flood batches=2000 vanish_every=1 per_second=2000
        wait
        xr-load ms=4000 hz=30 variety=0
        {STILL_WORKS}
        grep -c adreno_tsync /proc/vmallocinfo >>memory
        save_truth
        save_sysfs
        """)
    check_still_works(result)
    assert len(set(result.text("memory").split())) == 1
    # Leftovers of the nonsense may be given up on meanwhile.
    after = [row for row in batches(result, "after") if row.retired_ns]
    pairs = records.paired(after, records.table(result / "truth.csv")[-len(after):])
    assert all(batch.tid == true.tid for batch, true in pairs)
    print(f"{3 * events} nonsense events gave {result.sysfs()['stats/batches']} records")


def test_every_failure_at_load_unwinds(torture, debug_kernel, rounds):
    files, calls = faults.files(debug_kernel, guest.typed_files(debug_kernel)[
        "adreno_tsync_hardware.ko"])
    result = torture(f"load_kgsl quest3\n{faults.SCRIPT}\nload_tsync\n{STILL_WORKS}", files,
                     cpus=rounds(1, 4))
    check_still_works(result)
    failed = re.findall(r"failing (\w+)$", result.text("dmesg"), re.M)
    # Nothing is mapped unless the device tree has a GPU.
    assert set(failed) == {call for call in calls if "ioremap" not in call} and len(calls) >= 12
    print(f"{len(failed)} failures injected, in {len(set(failed))} kinds of call")
