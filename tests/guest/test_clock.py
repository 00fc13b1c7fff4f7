# SPDX-License-Identifier: GPL-2.0
"""Every discontinuity, and the verdict."""

import itertools

import pytest

from rig import records, replay, scenarios
from rig.scenarios import SCENARIOS

from .checks import against_truth, any_profile, batches, p99_ns, sure

LOCKED, UNRELIABLE = 1, 2
STEP_OR_WAKE = (2, 3)


def clocks(result):
    return records.of_kind(records.ring(result / "ring"), "clock")


def check_rings_keep_their_order(pairs):
    timed = sorted(((true.start_ns, batch) for batch, true in pairs if batch.start_ns),
                   key=lambda item: (item[1].rb, item[0]))
    for (_, first), (_, second) in itertools.pairwise(timed):
        assert first.rb != second.rb or first.end_ns <= second.start_ns, (first, second)


@pytest.mark.parametrize("name", SCENARIOS)
def test_discontinuity(boot, main_kernel, name):
    scenario = SCENARIOS[name]
    result = boot(main_kernel, scenario.script(), cpus=scenario.cpus)
    pairs = against_truth(result)
    ran = [(batch, true) for batch, true in pairs if true.fate == "retired"]
    check_rings_keep_their_order(ran)
    # With no sync, every stamp is a further 3 to 4 us late.
    assert p99_ns(pairs) <= 5000 + 3000 * (name == "no-sync-events")
    assert len(sure(ran)) >= len(ran) - (2 if scenario.all_placed else len(ran) // 20)
    assert UNRELIABLE not in {clock.state for clock in clocks(result)}
    assert result.sysfs()["verdict"] == "locked"

    for batch, true in pairs:
        if true.stepped or true.mishap in (scenarios.ZERO_START, scenarios.STALE_START):
            assert "no_gpu_time" in batch.quality, (batch, true)
        assert ("replayed" in batch.quality) == (true.submissions > 1)
        assert ("no_submit" in batch.quality) == (true.mishap == scenarios.LOSE_SUBMIT and
                                                  true.fate == "retired")
        assert "faulted" in batch.quality or true.mishap != scenarios.FAULT
    assert "mishap" not in scenario.load or any(true.mishap for _, true in pairs)

    # No epoch spans a step, and each step starts the schedule again with the rate kept.
    lives = {(batch.epoch, true.life) for batch, true in sure(ran)}
    assert len(lives) == len({epoch for epoch, _ in lives})
    for clock in clocks(result):
        if clock.cause in STEP_OR_WAKE and clock.sample_ns > pairs[0][1].submit_ns + 1e9:
            assert clock.period_ms <= 40 and abs(clock.rate_ppb - 90000) < 20000
    if name.endswith("mhz"):
        assert int(result.sysfs()["nominal_hz"]) == float(name.split("-")[0]) * 1e6
    if name.startswith("suspend"):
        assert sure(ran)[-1][0].boot_offset_ns - sure(ran)[0][0].boot_offset_ns > 149e6
    # Perf's probe keeps its place in the order of arrival. test_routes.py has the typed one's.
    if name in ("ftrace-after", "ftrace-mid-run"):
        assert p99_ns(pairs[len(pairs) // 3:]) < 600, "ftrace's probe ran before the stamp"


def test_deep_suspend(boot, kernel):
    result = boot(kernel, f"""
        load_kgsl {any_profile(kernel)}
        load_tsync
        (sleep 0.6; deep_suspend; sleep 0.6; deep_suspend) &
        ring-reader read -- xr-load ms=2000 >ring
        wait
        save_truth
        """, cpus=3)
    pairs = sure(against_truth(result))
    offsets = [round((batch.boot_offset_ns - pairs[0][0].boot_offset_ns) / 50e6)
               for batch, _ in pairs]
    assert sorted(offsets) == offsets
    assert set(zip(offsets, (batch.epoch for batch, _ in pairs))) == {(0, 1), (1, 2), (2, 3)}


def test_attach_with_batches_in_flight(boot, main_kernel):
    result = boot(main_kernel, """
        load_kgsl quest3
        load_tsync
        xr-load ms=3000 variety=0 &
        for i in 1 2 3 4 5 6 7 8; do
            sleep 0.1013
            ring-reader read -- sleep 0.1 >ring$i
        done
        wait
        save_truth
        """)
    truth = {(true.ctx, true.timestamp): true for true in records.table(result / "truth.csv")}
    seen = [batch for i in range(1, 9) for batch in batches(result, f"ring{i}")]
    assert len({(batch.ctx, batch.timestamp) for batch in seen}) == len(seen) > 200
    assert any("no_submit" in batch.quality and batch.start_ns for batch in seen)
    for batch in seen:
        true = truth[batch.ctx, batch.timestamp]
        assert batch.pid in (0, true.pid)
        assert not batch.start_ns or records.error_ns(batch, true) <= batch.error_ns


@pytest.mark.parametrize("profile", ["quest2", "quest3"])
@pytest.mark.parametrize("skew_us, reason", [(22222, "end_after_retired"),
                                             (-22222, "start_before_submit")])
def test_two_frames_off_is_unreliable_within_a_second(boot, main_kernel, profile, skew_us, reason):
    result = boot(main_kernel, f"""
        load_kgsl {profile} skew_us={skew_us} first_ticks=100000000
        load_tsync
        ring-reader read -- xr-load ms=1500 >ring
        save_truth
        save_sysfs
        """)
    pairs = against_truth(result)
    assert not sure(pairs)
    assert result.sysfs()["verdict"] == f"unreliable: {reason}"
    states = [(clock.state, clock.sample_ns - pairs[0][1].submit_ns) for clock in clocks(result)]
    assert LOCKED not in dict(states)
    assert {state for state, ns in states if ns > 0.5e9} == {UNRELIABLE}


def test_early_ticks_hidden_by_a_backlog_are_unreliable(boot, main_kernel):
    result = boot(main_kernel, """
        load_kgsl quest3 first_ticks=100000000
        load_tsync
        ring-reader read -- sh -c 'kgsl-script replay </steps' >ring
        save_sysfs
        """, files={"steps": backlog_two_frames_early()}, cpus=1)
    assert result.sysfs()["verdict"] == "unreliable: end_long_before_retired"
    assert len(batches(result)) == 90 and all(map(records.doubtful, batches(result)))


def backlog_two_frames_early():
    """Each batch waits 40 ms, so a start that is 22 ms early still follows its submission."""
    events = []
    for ts in range(1, 91):
        ns = ts * 11_000_000
        start, end = (int((ns + offset) * 0.0192) for offset in (18e6, 20e6))
        events += [
            records.Row(kind="adreno_cmdbatch_submitted", ns=ns, ticks=int(ns * 0.0192), ts=ts),
            records.Row(kind="adreno_cmdbatch_retired", ns=ns + 42_060_000, start=start,
                        retire=end, ts=ts)]
    return replay.script([records.Row(**vars(event), ctx=1, task="")
                          for event in sorted(events, key=lambda event: event.ns)])


def test_times_are_right_again_after_nonsense(boot, main_kernel):
    result = boot(main_kernel, """
        load_kgsl quest3
        load_tsync max_batches=256
        exec 3</dev/adreno_tsync
        for seed in 1 2 3 4; do
            kgsl-script nonsense seed=$seed events=5000
            xr-load seed=$seed ms=1000 variety=0
            ring-reader read -- xr-load seed=$seed ms=500 variety=0 >ring$seed
            save_truth truth$seed
        done
        """)
    for seed in range(1, 5):
        rows = [row for row in batches(result, f"ring{seed}") if row.retired_ns]
        pairs = records.paired(rows, records.table(result / f"truth{seed}")[-4 * 46:])
        assert len(sure(pairs)) == len(pairs) and p99_ns(pairs) < 5000
        assert all(records.error_ns(batch, true) <= batch.error_ns for batch, true in pairs)
