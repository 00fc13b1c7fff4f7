# SPDX-License-Identifier: GPL-2.0
"""One binary reads every KGSL's records by field name, or says which field is missing."""

import pytest

from rig import modules

from . import layouts
from .checks import batches


def layout_modules(kernel, group, chosen):
    if kernel.kgsl_built_in:
        pytest.skip("this kernel has a KGSL already")
    sources = {"Kbuild": "ccflags-y := -I$(src) -std=gnu11\n" +
                         "".join(f"obj-m += {name}.o\n" for name in chosen)}
    for name, events in chosen.items():
        sources[f"{name}.h"] = layouts.header(name, events)
        sources[f"{name}.c"] = layouts.source(name, events)
    kernel.build()
    folder = modules.build(kernel, f"layouts-{group}", sources)
    return {f"{name}.ko": folder / f"{name}.ko" for name in chosen}


def run_layouts(boot, kernel, group, chosen):
    return boot(kernel, f"""
        load_tsync
        for name in {" ".join(chosen)}; do
            insmod /$name.ko
            ring-reader read -- sh -c "echo 1 >/sys/module/$name/parameters/run
                cat $TSYNC/scalar_probes >$name.scalar" >$name.ring
            save_sysfs $name.sysfs
            for event in /tracing/events/kgsl/adreno*; do
                cat $event/format >$name.${{event##*/}}
            done
            echo 0 >$TSYNC/attach
            rmmod $name
            echo 1 >$TSYNC/attach
        done
        """, files=layout_modules(kernel, group, chosen), cpus=1)


def check_records(result, name, events):
    def value(field, known, unknown, *kinds):
        return known if any(field == each for kind in kinds for _, each in
                            events.get(f"adreno_cmdbatch_{kind}", [])) else unknown
    rows = batches(result, f"{name}.ring")
    assert result.sysfs(f"{name}.sysfs")["state"] == "attached"
    assert result.text(f"{name}.scalar") == "0\n"
    assert [row.timestamp for row in rows] == list(range(1, layouts.BATCHES + 1))
    for row in rows[10:]:
        assert not row.quality - {"clamped"}, (name, row)
        assert (row.ctx, row.flags, row.prio, row.rb, row.thread) == (
            layouts.CTX, value("flags", layouts.FLAGS, 0, "queued", "submitted", "retired"),
            value("prio", layouts.PRIO, -1, "queued", "submitted"),
            value("rb_id", layouts.RB, -1, "submitted", "retired"),
            value("id", "sh", "", "queued")), name
        assert 2**31 < row.start_ticks < 2**32, name
        got = [row.start_ns - row.submit_ns, row.end_ns - row.start_ns, row.active_ns,
               row.ring_ns and row.ring_ns - row.submit_ns,
               row.gmu_retire_ns and row.gmu_retire_ns - row.end_ns]
        assert got == pytest.approx([
            200000, 1000000, value("active", 500000, 0, "retired"),
            value("submitted_to_rb", 100000, 0, "retired"),
            value("retired_on_gmu", 10000, 0, "retired")], rel=1e-3), name


def check_refused(result, name, reason):
    assert result.sysfs(f"{name}.sysfs")["state"] == f"incompatible: {reason}"
    assert not batches(result, f"{name}.ring")


def test_known_and_altered_layouts(boot, kernel):
    unusable = {name: events for name, (events, _) in layouts.UNUSABLE.items()}
    result = run_layouts(boot, kernel, "known", {**layouts.USABLE, **unusable})
    for name, events in layouts.USABLE.items():
        check_records(result, name, events)
    for name, (_, reason) in layouts.UNUSABLE.items():
        check_refused(result, name, reason)
        assert result.text("dmesg").count(reason) == 1


def test_layouts_of_real_devices(boot, main_kernel, shared_data):
    devices = {f"device{number}": layouts.from_formats(folder) for number, folder in
               enumerate(sorted((shared_data / "formats").glob("*/")))}
    result = run_layouts(boot, main_kernel, "real",
                         {name: events for name, (events, _) in devices.items()})
    usable = 0
    for name, (events, offsets) in devices.items():
        for event, fields in offsets.items():
            built = layouts.fields_in(result.text(f"{name}.{event}"))
            assert [field[:3] for field in built] == fields
        if "ticks" in [field for _, field in events["adreno_cmdbatch_submitted"]]:
            check_records(result, name, events)
            usable += 1
        else:
            check_refused(result, name, "adreno_cmdbatch_submitted lacks ticks")
    assert 0 < usable < len(devices)


def test_kgsl_that_is_on_its_way_out_is_left_alone(boot, main_kernel):
    result = boot(main_kernel, """
        insmod /slow.ko exit_ms=2000
        rmmod slow &
        until grep -q going /sys/module/slow/initstate; do sleep 0.01; done
        load_tsync
        ls /tracing/events/kgsl >listed
        save_sysfs
        wait
        """, files=layout_modules(main_kernel, "slow", {"slow": layouts.USABLE["minimal"]}))
    assert "adreno_cmdbatch_retired" in result.text("listed")
    assert result.sysfs()["state"] == "waiting"
