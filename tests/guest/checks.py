# SPDX-License-Identifier: GPL-2.0
"""What the guest tests ask of any run."""

import pytest

from rig import records

PROFILES = ["quest2", "quest3", "gen8"]


def need_profile(kernel, profile):
    if kernel.kgsl_built_in and profile != "quest2":
        pytest.skip("this kernel's KGSL is a built-in quest2")


def any_profile(kernel):
    return "quest2" if kernel.kgsl_built_in else "quest3"


def batches(result, name="ring"):
    return records.of_kind(records.ring(result / name), "batch")


def against_truth(result, name="ring", truth="truth.csv"):
    """Every batch is there once, and none has a time outside its bound. Returns the pairs."""
    pairs = records.paired(batches(result, name), records.table(result / truth))
    assert pairs
    for batch, true in pairs:
        assert bool(batch.start_ns) == bool(batch.end_ns) == ("no_gpu_time" not in batch.quality)
        if batch.start_ns:
            assert true.fate == "retired"
            assert records.error_ns(batch, true) <= batch.error_ns, (batch, true)
            assert batch.submit_ns <= batch.start_ns <= batch.end_ns, batch
    return pairs


def sure(pairs):
    return [(batch, true) for batch, true in pairs if not records.doubtful(batch)]


def check_durations(pairs):
    """Of the tracepoint's rows. Only a GPU time that the module must infer may be left out."""
    for row, true in pairs:
        if records.doubtful(row) or true.fate != "retired":
            assert (row.gpu_ns, row.wait_ns, row.latency_ns) == (0, 0, 0), row
            continue
        if row.gpu_ns or row.active_ns:
            assert abs(row.gpu_ns - true.active_ns) <= 2000 + true.active_ns // 5000, (row, true)
        for ns, true_ns in (row.wait_ns, true.start_ns), (row.latency_ns, true.end_ns):
            assert bool(ns) == bool(row.queued_ns), row
            assert not ns or abs(row.queued_ns + ns - true_ns) <= row.error_ns, row


def p99_ns(pairs):
    return records.percentile([records.error_ns(*pair) for pair in sure(pairs)], 0.99)


def check_whole(rows):
    """A flood's flags are a function of other fields, so a torn record shows."""
    for row in records.of_kind(rows, "batch"):
        if row.retired_ns:
            assert row.flags == (row.ctx ^ row.timestamp ^ row.end_ticks) << 16 & 0xffffffff, row


def check_flood(path, total):
    """Records delivered and reported lost add up to the flood. Returns the two."""
    rows = records.ring(path)
    check_whole(rows)
    keys = [(row.ctx, row.timestamp) for row in records.of_kind(rows, "batch")]
    lost = sum(row.batches for row in records.of_kind(rows, "lost"))
    assert len(set(keys)) == len(keys)
    assert len(keys) + lost == total
    return len(keys), lost
