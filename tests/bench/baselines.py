# SPDX-License-Identifier: GPL-2.0
"""Other ways to convert ticks, from their descriptions. Each maps a batch to its start or None."""

import bisect
from types import SimpleNamespace as Row
from typing import Callable, Sequence

NOMINAL_NS_PER_TICK = 1e9 / 19.2e6
Method = Callable[[Row], float | None]


def one_sync_point(syncs: Sequence[Row]) -> Method:
    """Perfetto's reverted method: the first sync, and the nominal rate."""
    first = syncs[0]
    return lambda batch: float(first.ns + (batch.start_ticks - first.ticks) * NOMINAL_NS_PER_TICK)


def sync_per_batch(syncs: Sequence[Row]) -> Method:
    """Perfetto today: the sync that names the batch, and the nominal rate.

    Its key is mended here to include the context, which flatters it.
    """
    named = {(sync.ctx, sync.ts): sync for sync in reversed(syncs)}

    def convert(batch: Row) -> float | None:
        sync = named.get((batch.ctx, batch.timestamp))
        if not sync:
            return None
        return float(sync.ns + (batch.start_ticks - sync.ticks) * NOMINAL_NS_PER_TICK)
    return convert


def two_point_doubling(syncs: Sequence[Row]) -> Method:
    """The i915 patch with exact arithmetic: each period's ends give the next one's line."""
    anchors, slopes, period_ns = [syncs[0]], [NOMINAL_NS_PER_TICK], 20e6
    for sync in syncs:
        if sync.ns >= anchors[-1].ns + period_ns:
            slopes.append((sync.ns - anchors[-1].ns) / (sync.ticks - anchors[-1].ticks))
            anchors.append(sync)
            period_ns = min(2 * period_ns, 60e9)
    times = [anchor.ns for anchor in anchors]

    def convert(batch: Row) -> float:
        index = bisect.bisect(times, batch.retired_ns) - 1
        return float(anchors[index].ns + (batch.start_ticks - anchors[index].ticks) * slopes[index])
    return convert


ALL = [one_sync_point, sync_per_batch, two_point_doubling]
