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


def p99_ns(pairs):
    return records.percentile([records.error_ns(*pair) for pair in sure(pairs)], 0.99)
