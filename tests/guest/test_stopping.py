# SPDX-License-Identifier: GPL-2.0
"""Stopping is safe, and is never silent."""

import pytest

from rig import modules, records

DETACHED = "where=detached"
# Stands for a handler that another CPU is slow to finish: it holds up a grace period.
SLOW_READER = {"Kbuild": "obj-m := slow_reader.o\n", "slow_reader.c": """
    #include <linux/delay.h>
    #include <linux/module.h>
    static int stage;
    module_param(stage, int, 0400);
    static int run(const char *text, const struct kernel_param *param)
    {
        kernel_param_unlock(THIS_MODULE);
        rcu_read_lock();
        WRITE_ONCE(stage, 1);
        mdelay(100);
        WRITE_ONCE(stage, 2);
        rcu_read_unlock();
        kernel_param_lock(THIS_MODULE);
        return 0;
    }
    static const struct kernel_param_ops ops = { .set = run };
    module_param_cb(run, &ops, NULL, 0200);
    MODULE_LICENSE("GPL");
    """}
# Like Perfetto, it takes what ftrace has only now and then. The unloading empties the buffer, even
# in the middle of a read, so a shorter copy must not replace a whole one.
POLLER = """(: >ftrace; while sleep 1; do
    cat /tracing/trace >/tmp/seen
    [ $(wc -l </tmp/seen) -lt $(wc -l <ftrace) ] || mv /tmp/seen ftrace
    done) &"""


def test_detach_waits_for_handlers_beside_another_perf_user(boot, main_kernel, route):
    main_kernel.build()
    reader = modules.build(main_kernel, "slow-reader", SLOW_READER) / "slow_reader.ko"
    result = boot(main_kernel, """
        load_kgsl quest3
        load_tsync
        insmod /slow_reader.ko
        perf-user $(cat /tracing/events/kgsl/*/id)
        exec 3</dev/adreno_tsync
        xr-load ms=200
        sleep 1
        cd /sys/module/slow_reader/parameters
        echo 1 >run &
        until [ $(cat stage) != 0 ]; do usleep 100; done
        read -r before <stage
        echo 0 >$TSYNC/attach
        read -r after <stage
        echo $before $after >/out/stages
        """, files={"slow_reader.ko": reader}, cpus=1)
    assert result.text("stages") == "1 2\n"


@pytest.mark.parametrize("delay", [0.1, 0.45, 0.8])
def test_rmmod_tells_those_who_are_tracing(boot, main_kernel, route, delay):
    result = boot(main_kernel, f"""
        load_kgsl quest3
        load_tsync
        echo 1 >/tracing/events/adreno_tsync/enable
        sleep 0.1
        {POLLER}
        xr-load hz=30 ms=3000 variety=0 &
        load=$!
        sleep {1 + delay}
        rmmod adreno_tsync
        wait $load
        save_truth
        """, cpus=1)
    rows = records.ftrace(result / "ftrace")
    (lost,) = records.of_kind(rows, "adreno_tsync_lost")
    assert DETACHED in lost.text
    recorded = {(row.ctx, row.timestamp) for row in records.of_kind(rows, "adreno_tsync_cmdbatch")}
    missed = [true for true in records.table(result / "truth.csv")
              if (true.ctx, true.timestamp) not in recorded]
    assert len(recorded) > 100 and len(missed) > 100
    assert all(true.submit_ns > lost.from_ns - 1e6 for true in missed)


def test_rmmod_while_detached_reports_the_hole(boot, main_kernel):
    result = boot(main_kernel, f"""
        load_kgsl quest3
        load_tsync
        echo 0 >$TSYNC/attach
        echo 1 >/tracing/events/adreno_tsync/enable
        {POLLER}
        sleep 2
        rmmod adreno_tsync
        """, cpus=1)
    (lost,) = records.of_kind(records.ftrace(result / "ftrace"), "adreno_tsync_lost")
    assert DETACHED in lost.text and lost.to_ns - lost.from_ns >= 2e9
