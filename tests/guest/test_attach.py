# SPDX-License-Identifier: GPL-2.0
"""Finding KGSL, letting go of it, CPU hotplug, and doing nothing when no one is listening."""

import pytest

from rig import records

from .checks import against_truth, any_profile, batches

BLIND, DETACHED = 3, 4


def losses(result):
    return records.of_kind(records.ring(result / "ring"), "lost")


def test_kgsl_comes_later_goes_and_returns(boot, kernel):
    if kernel.kgsl_built_in:
        pytest.skip("a built-in KGSL is always there")
    result = boot(kernel, """
        load_tsync
        cat $TSYNC/state >states
        echo 1 >/tracing/events/adreno_tsync/enable
        exec 3</dev/adreno_tsync
        load_kgsl quest2
        cat $TSYNC/state >>states
        ring-reader read -- xr-load ms=300 >ring
        save_truth

        refused rmmod kgsl_sim
        echo 0 >$TSYNC/attach
        rmmod kgsl_sim
        cat $TSYNC/state >>states
        echo 1 >$TSYNC/attach
        cat $TSYNC/state >>states
        load_kgsl gen8
        ring-reader read -- xr-load ms=300 >ring2
        save_truth truth2.csv
        """)
    assert result.text("states").split() == ["waiting", "attached", "detached", "waiting"]
    assert result.text("dmesg").count("adreno_tsync: waiting for KGSL to load") == 2
    assert len(against_truth(result)) > 80
    assert len(against_truth(result, "ring2", "truth2.csv")) > 80


def test_detaching_is_reported_and_repeats_no_batch(boot, kernel, route):
    result = boot(kernel, f"""
        load_kgsl {any_profile(kernel)}
        load_tsync
        cycle="sleep 0.2; echo 0 >$TSYNC/attach; sleep 0.1; echo 1 >$TSYNC/attach"
        ring-reader read -- sh -c "xr-load ms=4000 variety=0 & $cycle; $cycle; $cycle; wait" >ring
        save_truth
        """)
    assert [lost.where for lost in losses(result)] == [DETACHED] * 6
    notices, holes = losses(result)[::2], losses(result)[1::2]
    assert [hole.from_ns for hole in holes] == [notice.from_ns for notice in notices]
    keys = [(batch.ctx, batch.timestamp) for batch in batches(result)]
    recorded = set(keys)
    assert len(recorded) == len(keys) > 200

    truth = records.table(result / "truth.csv")
    missed = [true for true in truth if (true.ctx, true.timestamp) not in recorded]
    assert len(missed) > 60
    for true in missed:
        assert any(hole.from_ns - 1e6 < true.submit_ns < hole.to_ns for hole in holes), true


def test_hotplug_misses_nothing_outside_blind_intervals(boot, kernel):
    result = boot(kernel, f"""
        load_kgsl {any_profile(kernel)}
        load_tsync
        online() {{ echo $2 >/sys/devices/system/cpu/cpu$1/online; }}
        online 2 0
        ring-reader read -- sh -c '
            for state in 0 1 0 1; do echo $state >/sys/devices/system/cpu/cpu1/online; done
            echo 1 >/sys/devices/system/cpu/cpu2/online
            sleep 0.2
            taskset 2 xr-load ms=300
            taskset 4 xr-load ms=300' >ring
        save_truth
        save_sysfs
        """, cpus=3)
    pairs = against_truth(result)
    assert len(pairs) > 160
    assert all(batch.tid == true.tid for batch, true in pairs if true.submissions)
    assert int(result.sysfs()["stats/blind_intervals"]) == len(losses(result))
    for lost in losses(result):
        assert lost.where == BLIND and 0 < lost.to_ns - lost.from_ns < 1e9
    assert {lost.cpu for lost in losses(result)} == {1, 2}


def test_hotplug_wakes_no_counter_that_has_no_consumer(boot, kernel):
    result = boot(kernel, f"""
        load_kgsl {any_profile(kernel)}
        load_tsync
        deep_suspend
        taskset 2 xr-load ms=100
        save_sysfs
        """)
    assert result.sysfs()["stats/events"] == "0"


def test_no_consumer_no_work_and_no_wakeups_while_idle(boot, main_kernel):
    result = boot(main_kernel, """
        load_kgsl quest3 idle_ms=80
        load_tsync
        echo 1 >/tracing/events/workqueue/workqueue_execute_start/enable
        wakeups() {
            sleep 0.2
            echo >/tracing/trace
            "$@"
            grep -c adreno_tsync /tracing/trace >>wakeups || true
            grep -c adreno_tsync /proc/timer_list >>timers || true
        }
        wakeups xr-load ms=500
        save_sysfs
        exec 3</dev/adreno_tsync
        wakeups sleep 10
        wakeups xr-load ms=1000
        wakeups sleep 10
        (for i in 1 2 3 4 5; do sleep 0.1; cat /proc/timer_list; done >busy) &
        xr-load ms=1000
        exec 3<&-
        wakeups xr-load ms=500
        """)
    before, idle, busy, idle_again, after = map(int, result.text("wakeups").split())
    assert (before, idle, idle_again, after) == (0, 0, 0, 0)
    assert 50 < busy < 120
    # The third count is taken straight after a load, when the timer may rightly still be set.
    timers = result.text("timers").split()
    assert timers[:2] + timers[3:] == ["0"] * 4 and "adreno_tsync" in result.text("busy")
    assert result.sysfs()["stats/events"] == "0"


def test_one_consumer_leaving_does_not_stop_another(boot, main_kernel):
    result = boot(main_kernel, """
        load_kgsl quest3
        load_tsync
        (for i in 1 2 3; do
            for state in 1 0; do echo $state >/tracing/events/adreno_tsync/enable; sleep 0.1; done
            ring-reader read -- sleep 0.1 >/dev/null
        done) &
        ring-reader debugfs -- xr-load ms=1500 >ring
        wait
        save_truth
        save_sysfs
        """)
    against_truth(result)
    assert result.sysfs()["consumers"] == "0"


def test_events_enabled_before_the_module_has_initialised(boot, main_kernel):
    result = boot(main_kernel, """
        load_kgsl quest3
        for attempt in $(seq 40); do
            (until echo 1 >/tracing/events/adreno_tsync/enable; do usleep $((attempt * 25)); done
                [ -e $TSYNC ] || echo yes >early) 2>/dev/null &
            load_tsync queue_events=1048576
            wait
            [ ! -e early ] || break
            echo 0 >/tracing/events/adreno_tsync/enable
            rmmod adreno_tsync
        done
        sleep 0.1
        xr-load ms=300
        grep -c adreno_tsync_cmdbatch /tracing/trace >count
        save_truth
        """)
    assert result.text("early") == "yes\n"
    assert int(result.text("count")) == len(records.table(result / "truth.csv"))


@pytest.mark.parametrize("parameter, complaint", [
    ("nominal_hz=0", "not between"), ("nominal_hz=2000000000", "not between"),
    ("max_batches=1", "not between"), ("queue_events=1000", "not a power of two"),
    ("ring_records=2147483648", "not between"), ("hang_ms=0", "not between"),
    ("direct=2", "not between")])
def test_bad_parameter(boot, main_kernel, parameter, complaint):
    result = boot(main_kernel, f"refused load_tsync {parameter}")
    assert f"{parameter} is {complaint}" in result.text("dmesg")
    assert "nvalid" in result.text("log")
