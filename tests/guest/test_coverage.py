# SPDX-License-Identifier: GPL-2.0
"""Line coverage of the module and its core, by the kernel's gcov, over one tour of the tests."""

import json

from rig import board, faults, modules
from rig.host import CROSS, run
from rig.scenarios import SCENARIOS

TOUR = ("restart suspend-reseed fault-software step-back-in-flight wild-early stale-start "
        "lost-submit no-sync-events hours-idle-32-bit 38.4-mhz").split()
UNLOAD = "\nrmmod adreno_tsync; rmmod kgsl_sim\n"
OTHERS = [f"""
    load_kgsl quest3 hda_cpu_hz={board.CPU_HZ}
    load_tsync direct=1 nominal_hz={board.HDA_HZ}
    ring-reader mmap -- xr-load ms=500 >ring
    ring-errors
    """, """
    load_kgsl quest3
    load_tsync direct=1
    ring-reader debugfs -- xr-load ms=500 >ring
    save_sysfs
    """, """
    load_kgsl quest2
    load_tsync
    { xr-load ms=500 mishap=1 mishap_odds=20; echo 0 >$TSYNC/attach; } 4</dev/adreno_tsync_clock
    """, """
    refused load_tsync ring_records=100
    refused load_tsync hang_ms=1
    load_tsync queue_events=64 ring_records=64 max_batches=64 hang_ms=100
    echo 1 >/tracing/events/adreno_tsync/enable
    load_kgsl gen8 ramp_ppb_per_s=200
    ring-reader read stall_ms=500 -- sh -c 'xr-load ms=12000
        kgsl-script flood burst=100 in_flight=30 vanish_every=7
        kgsl-script nonsense; sleep 1' >ring
    echo 0 >$TSYNC/attach
    rmmod kgsl_sim
    echo 1 >$TSYNC/attach
    load_kgsl quest3 skew_us=22222
    xr-load ms=500
    echo 0 >/tracing/events/adreno_tsync/enable
    """]


def test_line_coverage(boot, main_kernel, tmp_path):
    main_kernel.build()
    module = modules.typed(main_kernel, modules.kgsl_source("hardware", "hardware"),
                           "GCOV_PROFILE=y", name="coverage")
    objects = module.parent.with_name("coverage") / "drivers/gpu/adreno_tsync"
    files, _ = faults.files(main_kernel, module)
    script = UNLOAD.join([*(SCENARIOS[name].script() for name in TOUR), *OTHERS,
                          "load_kgsl quest3" + faults.SCRIPT])
    script += f"""
        cd /sys/kernel/debug/gcov{objects}
        for file in *.gcda */*.gcda; do cat $file >/out/$(basename $file); done
        """
    result = boot(main_kernel, script, files={**files, "adreno_tsync.ko": module}, timeout=1200,
                  qemu=board.qemu_options(tmp_path, board.SOCS["anorak"], 2))

    lines = {}
    for notes in objects.rglob("*.gcno"):
        (result / notes.name).write_bytes(notes.read_bytes())
        report = json.loads(run([f"{CROSS}gcov", "--json-format", "--stdout", notes.name],
                                cwd=result.folder))
        for file in report["files"]:
            for line in file["lines"] if str(objects) in file["file"] else []:
                key = file["file"].removeprefix(f"{objects}/"), line["line_number"]
                lines[key] = lines.get(key) or line["count"] > 0
    (result / "uncovered").write_text("".join(f"{file}:{line}\n" for file, line in sorted(lines)
                                              if not lines[file, line]))
    for part, in_core in ("module", False), ("core", True):
        hits = [hit for (file, _), hit in lines.items() if file.startswith("core/") == in_core]
        print(f"{part}: {sum(hits)} of {len(hits)} lines")
        assert len(hits) > 500 and sum(hits) >= 0.9 * len(hits)
