# SPDX-License-Identifier: GPL-2.0
"""The ring's readers: exact loss, whole records of a fixed layout, and the right errno."""

import re
import struct

import pytest

from rig import guest, records
from rig.host import CROSS, ROOT, run

from .checks import against_truth, any_profile, batches, check_flood

QUEUE, READER = 1, 2


def test_slow_reader_loses_alone_and_knows_how_much(boot, main_kernel):
    result = boot(main_kernel, """
        load_kgsl quest3
        load_tsync ring_records=256
        ring-reader read -- sh -c 'ring-reader read stall_ms=300 -- \\
            kgsl-script flood batches=8000 per_second=5000 >slow' >quick
        """)
    assert check_flood(result / "quick", 8000) == (8000, 0)
    delivered, lost = check_flood(result / "slow", 8000)
    assert delivered > 500 and lost > 4000
    rows = records.ring(result / "slow")
    assert {row.where for row in records.of_kind(rows, "lost")} == {READER}
    for row, following in zip(rows, rows[1:]):
        assert following.seq == row.seq + (row.events if row.kind == "lost" else 1)


def test_timers_bring_each_record_within_20_ms_of_guest_time(boot, main_kernel):
    result = boot(main_kernel, """
        load_kgsl quest3
        load_tsync
        ring-reader read stamp=1 -- sh -c 'xr-load ms=500 variety=0
            xr-load ms=1000 hz=15 variety=0' >ring
        """, cpus=1)
    waits_ns = [batch.before - batch.retired_ns for batch in batches(result)]
    assert len(waits_ns) > 200 and max(waits_ns) < 20e6


def test_half_full_queue_is_drained_ahead_of_the_timer(boot, main_kernel):
    # A period of the timer brings over twice what this queue holds.
    result = boot(main_kernel, """
        load_kgsl quest3
        load_tsync queue_events=128
        ring-reader read -- sh -c 'sleep 0.1; kgsl-script flood batches=2000 per_second=4000' >ring
        """, cpus=1)
    assert check_flood(result / "ring", 2000) == (2000, 0)


def test_full_queue_counts_retired_and_abandoned_batches(boot, main_kernel):
    result = boot(main_kernel, """
        load_kgsl quest3
        load_tsync queue_events=256
        ring-reader read -- kgsl-script flood batches=20000 per_second=20000 burst=1000 \\
            contexts=7 in_flight=30 vanish_every=11 >ring
        save_sysfs
        """, cpus=1)
    delivered, lost = check_flood(result / "ring", 20000)
    assert lost > 10 * delivered > 0
    rows = records.of_kind(records.ring(result / "ring"), "lost")
    assert {row.where for row in rows} == {QUEUE}
    assert int(result.sysfs()["stats/lost_batches"]) == lost
    assert int(result.sysfs()["stats/lost_events"]) == sum(row.events for row in rows)


def test_slot_loses_its_number_before_its_contents(boot, main_kernel):
    result = boot(main_kernel, """
        load_kgsl quest3
        load_tsync ring_records=1024
        ring-midwrite kgsl-script flood batches=20000 per_second=25000 >counts
        """, cpus=1)
    torn, marked = map(int, result.text("counts").split())
    assert torn == 0
    assert marked >= 10, "the writer was too seldom caught at work for that to mean anything"


def test_no_member_of_a_record_has_moved(tmp_path):
    facts = ["sizeof(struct adreno_tsync_record) == 176", "ADRENO_TSYNC_RECORD_SIZE == 176",
             "offsetof(struct adreno_tsync_page, clock) == 32"]
    for kind, layout, names in [("header", "<HHIQQ", "type size version seq batches"),
                                *((f"body.{kind}", *rest) for kind, *rest in
                                  records.BODIES.values())]:
        cells = [cell for count, code in re.findall(r"(\d*)(\w)", layout)
                 for cell in ([count + code] if code == "s" else [code] * int(count or 1))]
        offset = 0 if kind == "header" else 24
        for name, cell in zip(names.split(), cells, strict=True):
            facts.append(f"offsetof(struct adreno_tsync_record, {kind}.{name}) == {offset}")
            offset += struct.calcsize(f"<{cell}")
    (tmp_path / "layout.c").write_text("#include <stddef.h>\n#include <linux/adreno_tsync.h>\n" +
                                       "".join(f'_Static_assert({fact}, "");\n' for fact in facts))
    run([f"{CROSS}gcc", "-fsyntax-only", f"-I{ROOT}/include/uapi", tmp_path / "layout.c"])


@pytest.mark.parametrize("header", ["include/uapi/linux", "../shared/compat"],
                         ids=["today", "first-release"])
def test_reader_built_against_a_header_of(boot, main_kernel, tmp_path, header):
    if not (ROOT / header).is_dir():
        pytest.skip(f"{header} is absent")
    (tmp_path / "linux").symlink_to(ROOT / header)
    reader = guest.compile_program(guest.PROGRAMS / "ring-reader.c", tmp_path / "reader",
                                   f"{CROSS}gcc", "-static", f"-I{tmp_path}")
    result = boot(main_kernel, """
        load_kgsl quest3
        load_tsync
        reader read -- sh -c 'reader mmap -- xr-load ms=500 >mapped' >ring
        save_truth
        """, files={"bin/reader": reader})
    assert len(against_truth(result)) == len(against_truth(result, "mapped")) > 150
    assert {fields[1:3] for fields in
            records.RECORD.iter_unpack((result / "ring").read_bytes())} == {(176, 1)}
    fit = records.ring(result / "mapped")[-1]
    assert (fit.kind, fit.epoch, fit.nominal_hz, fit.state) == ("clock", 1, 19_200_000, 1)


def test_misuse_gets_its_errno(boot, kernel):
    result = boot(kernel, f"""
        load_kgsl {any_profile(kernel)}
        load_tsync
        ring-reader read -- xr-load ms=300 >/dev/null
        sleep 0.1
        ring-errors >tried
        rmmod adreno_tsync
        """)
    assert int(result.text("tried")) > 40
