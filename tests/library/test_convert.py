# SPDX-License-Identifier: GPL-2.0
"""The conversion's rules one by one, on made-up timetables; and the library's build."""

import re

import pytest

from rig.host import CROSS, ROOT, run

from . import binding
from .binding import BOOTTIME, MONOTONIC, Doubt, Span, Stamp, Timetable, convert

MS = 10**6
# A tick is 64 ns, so tick 1000 of this span is at WRITTEN.
SPAN = dict(first_ns=1000 * MS, first_ticks=0, ticks=100_000, mult=64 << 20, shift=20,
            error_ns=20_000, epoch=1)
WRITTEN = 1000 * MS + 64_000
SUBMITTED, SEEN = 990 * MS, 1010 * MS
STEADY = dict(settled_ns=0, steady_epoch=1, steady_from_ns=SUBMITTED, steady_to_ns=SEEN)
IDLE = dict(settled_ns=SEEN - 1, idle=1)


def timetable(spans=({},), doubts=(), **members):
    made = Timetable(**{"settled_ns": SEEN, **members})
    for index, span in enumerate(spans):
        made.spans[-1 - index] = Span(**{**SPAN, **span})
    for index, doubt in enumerate(doubts):
        made.doubts[-1 - index] = Doubt(*doubt)
    return made


@pytest.mark.parametrize("answer, members", [
    ("known", {}),
    ("known", STEADY),
    ("known", IDLE),
    ("known", dict(spans=[{}, dict(error_ns=90_000, first_ns=1000 * MS + 50_000)])),
    ("known", dict(spans=[{}, dict(epoch=2, first_ns=1011 * MS)])),
    ("known", dict(doubts=[(0, SUBMITTED - 1), (SEEN + 1, SEEN + 2)])),
    ("pending", dict(seq=1)),
    ("pending", dict(settled_ns=SEEN - 1)),
    ("pending", dict(IDLE, stirred_ns=SEEN - 1)),
    ("pending", dict(STEADY, steady_epoch=2)),
    ("pending", dict(STEADY, steady_from_ns=SUBMITTED + 1)),
    ("pending", dict(STEADY, steady_to_ns=SEEN - 1)),
    ("pending", dict(STEADY, spans=[])),
    ("pending", dict(STEADY, spans=[dict(mult=1, shift=8)])),  # it may have wrapped
    ("forgotten", dict(kept_ns=SUBMITTED + 1)),
    ("doubted", dict(doubts=[(0, SUBMITTED)])),
    ("doubted", dict(STEADY, doubts=[(SEEN, SEEN + 1)])),
    ("ambiguous", dict(spans=[{}, dict(epoch=2)])),
    ("ambiguous", dict(spans=[{}, dict(first_ns=1005 * MS)])),
    ("no_match", dict(spans=[dict(ticks=400)])),
    ("no_match", dict(spans=[dict(first_ticks=1600)])),
    ("no_match", dict(spans=[dict(first_ns=980 * MS)])),
])
def test_answer(answer, members):
    got = convert(timetable(**members), 1000, SUBMITTED, SEEN)
    assert got.answer == answer
    assert answer != "known" or (got.ns, got.error_ns) == (WRITTEN, 20_001)


def test_ticks_are_taken_modulo_32_bits():
    wrapping = timetable([dict(first_ticks=2**32 - 500)])
    for ticks in 500, 2**32 + 500, 2**63 + 500:
        assert convert(wrapping, ticks, SUBMITTED, SEEN).ns == WRITTEN


def test_ticks_just_outside_a_span_get_a_wider_bound():
    got = convert(timetable([dict(first_ticks=1100)]), 1000, SUBMITTED, SEEN)
    assert (got.ns, got.error_ns) == (1000 * MS - 6400, 20_001 + 6400)


def test_bound_on_another_clock_covers_the_worst_slew():
    # The offset is the same at both stamps, yet may have climbed until the query and fallen since.
    stamps = [Stamp(ns, ns + 7 * MS, ns + 9 * MS) for ns in (SUBMITTED, SEEN)]
    for clock, offset in (MONOTONIC, 7 * MS), (BOOTTIME, 9 * MS):
        got = convert(timetable(), 1000, *stamps, clock)
        assert got.ns == WRITTEN + offset
        assert 0 < got.error_ns - 20_000 - (SEEN - WRITTEN) // 1000 < 100


def test_bound_on_another_clock_covers_a_brief_fast_slew():
    # All 500 us may have been gained between the submission and the query.
    stamps = (Stamp(SUBMITTED, SUBMITTED, SUBMITTED),
              Stamp(2000 * MS, 2000 * MS + 500_000, 2000 * MS + 500_000))
    got = convert(timetable(settled_ns=2000 * MS), 1000, *stamps, MONOTONIC)
    assert got.ns + got.error_ns >= WRITTEN + 500_000 + 20_000


def test_suspend_that_slew_could_explain_is_still_noticed():
    stamps = Stamp(SUBMITTED, SUBMITTED, SUBMITTED), Stamp(SEEN, SEEN, SEEN + 5000)
    assert convert(timetable(), 1000, *stamps, BOOTTIME).answer == "clock_moved"
    assert convert(timetable(), 1000, *stamps, MONOTONIC).answer == "known"


@pytest.mark.parametrize("submitted, seen, clock", [
    (SUBMITTED, SEEN, 0), (SEEN, SUBMITTED, MONOTONIC), (0, SEEN, MONOTONIC)])
def test_invalid_question(submitted, seen, clock):
    assert convert(timetable(), 1000, submitted, seen, clock).answer == "invalid"


def test_conversion_can_make_no_system_call():
    code = binding.archive(CROSS).parent / "tool-objects/lib/convert.o"
    assert run([f"{CROSS}nm", "--undefined-only", code]) == ""
    instructions = run([f"{CROSS}objdump", "-d", code])
    assert "<adreno_tsync_convert>:" in instructions
    assert not re.search(r"\t(svc|blr)\t", instructions)


def test_installed_library_builds_the_vulkan_example_and_cpp(tmp_path):
    run(["make", "install-lib", f"O={tmp_path}/objects", f"PREFIX={tmp_path}"], ROOT)
    flags = run(["pkg-config", "--cflags", "--libs", tmp_path / "lib/pkgconfig/adreno-tsync.pc",
                 "vulkan"]).split()
    strict = ["-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-Wl,--no-undefined"]
    for compiler, language in ("gcc", "c"), ("g++", "c++"):
        run([compiler, *strict, "-x", language, ROOT / "lib/examples/vulkan.c", *flags, "-o",
             tmp_path / "engine.so"])


def test_library_is_under_both_licences():
    sources = list((ROOT / "lib").rglob("*.[ch]"))
    assert sources and all("SPDX-License-Identifier: MIT OR GPL-2.0" in path.read_text()[:60]
                           for path in sources)
