# SPDX-License-Identifier: GPL-2.0
"""The core in user space, under the sanitizers, through random devices, loads and mishaps."""

import statistics

import pytest

from rig import promise

from .worlds import (COMPUTE, FRAMES, FROM_DIRECT, FROM_SUBMITTED, FROM_SYNC, HEALTHY, MISHAPS,
                     RARE, SLOW, SPARSE, build, total, visit)

AS_MODULE_AND_TOOL = pytest.mark.parametrize("traced", [False, True], ids=["module", "tool"])


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("core") / "property", "-O1", "-g", "-Wall", "-Wextra",
                 "-Werror", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")


@AS_MODULE_AND_TOOL
def test_bound_holds_through_every_mishap(program, traced):
    worlds = visit(program, traced=traced, **MISHAPS)
    assert total(worlds, "timed") > 0.99 * total(worlds, "batches") == 495000
    assert traced or any(world.source == FROM_DIRECT for world in worlds)
    assert total(worlds, "violations") == 0
    assert total(worlds, "steps") > 500 and total(worlds, "blind") < total(worlds, "steps") / 50


@AS_MODULE_AND_TOOL
def test_healthy_device_is_placed_and_never_condemned(program, traced):
    worlds = visit(program, traced=traced, **HEALTHY)
    for world in worlds:
        assert world.violations == world.blind == world.condemned == 0, world
        assert world.batches - world.timed <= world.batches * promise.MAX_UNTIMED_PERCENT / 100
        assert world.unlocked <= world.batches * promise.MAX_UNLOCKED_PERCENT / 100, world
        assert world.bracket_ns >= world.least_delay_ns or world.source == FROM_DIRECT, world

    def bounds(load, *sources):
        return [world.median_bound_ns for world in worlds
                if world.load == load and world.source in (sources or [world.source])]
    # Short wakes at 30 Hz are mostly cold starts, so at frame rates this is of the typical world.
    assert statistics.median(bounds(FRAMES, FROM_SYNC)) <= promise.MEDIAN_BOUND_NS["sync"]
    assert statistics.median(bounds(FRAMES, FROM_SUBMITTED)) <= promise.MEDIAN_BOUND_NS["no_sync"]
    assert max(bounds(SPARSE)) <= promise.MEDIAN_BOUND_NS["sparse"]
    assert max(bounds(COMPUTE)) <= promise.MEDIAN_BOUND_NS["long"]


@AS_MODULE_AND_TOOL
@pytest.mark.parametrize("floors_ns", [(25_000, 25_000), (60_000, 60_000), (100, 40_000)], ids=str)
def test_sync_events_need_no_assumed_floor(program, traced, floors_ns):
    fast_ns, slow_ns = floors_ns
    worlds = visit(program, traced=traced, floor_ns=fast_ns, slow_floor_ns=slow_ns, **SLOW)
    synced = [world for world in worlds if world.load == FRAMES and world.source == FROM_SYNC]
    assert total(synced, "timed") > 10000
    assert total(synced, "violations") == total(synced, "blind") == total(synced, "assumed") == 0
    assert all(world.assumed for world in worlds
               if world.source == FROM_SUBMITTED and not world.ready)


@pytest.mark.parametrize("name", RARE)
def test_bound_holds_in_rare_worlds(program, name):
    (row,) = visit(program, **RARE[name])
    assert row.violations == row.blind == 0 < row.timed


def test_every_dropped_batch_is_counted(program):
    worlds = visit(program, seed=3001, worlds=125, hole_odds=2000)
    assert total(worlds, "lost") > 10000
    assert total(worlds, "batches") + total(worlds, "lost") == 500000
    assert total(worlds, "violations") == 0


def test_bound_holds_in_the_corners(program):
    assert total(visit(program, corners=True), "violations") == 0
