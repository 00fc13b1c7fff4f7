# SPDX-License-Identifier: GPL-2.0
"""The phones' traces agree with their truth and have what real ones have; the score is fair."""

import bisect
import re
import subprocess
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import Any, Iterator

import pytest

from tool import events as ev, wire
from tool.build import build_tool

from . import real, score, world
from .clock import MS, SECOND
from .phone import GROUPS, KGSL, MARKERS, Phone, draw
from .phone_truth import simulate
from .soc import LITTLE, LOW_KHZ
from .trouble import APP_PID
from .truth import Hitch, Truth
from .world import Plant

LINE = re.compile(r"-(\d+) +\(.*?\) \[(\d+)\] \S+ +(\d+)\.(\d+): (?:tracing_mark_write: )?(.*)")
PLAIN: dict[str, Any] = dict(
    frames=150, app="views", windows=1, interval=1, drops=False, unsignaled=False,
    status_bar=False, perfetto=False, tgid=True, recorded=GROUPS)


class Text:
    """A phone's text trace: each line's time, thread, core and event"""

    def __init__(self, seed: int, **fixed: Any) -> None:
        self.phone = draw(seed, **PLAIN | fixed)
        self.truth, trace = simulate(self.phone)
        self.lines = [(int(seconds + us) * 1000, int(tid), int(core), text)
                      for tid, core, seconds, us, text in LINE.findall(trace.decode())]

    def times(self, pattern: str) -> list[int]:
        return [ns for ns, _, _, text in self.lines if re.match(pattern, text)]

    def depths(self) -> list[tuple[int, int]]:
        return [(ns, int(text.split("|")[-1])) for ns, _, _, text in self.lines
                if re.match(r"C\|711\|.*MainActivity", text)]

    def gaps(self) -> Iterator[tuple[int, int, int]]:
        """Latches that are too far apart, and the refreshes missed, by the panel's own count"""
        blanks, period_ns = self.times("drm_vblank"), SECOND / self.phone.rates[0][1]
        # A latch comes just after its tick, which may come just before a refresh.
        latches = {bisect.bisect(blanks, ns + period_ns * (self.phone.sf_work - 0.5)): ns
                   for (_, old), (ns, new) in pairwise(self.depths()) if new < old}
        for (first, from_ns), (second, to_ns) in pairwise(latches.items()):
            if second - first > self.phone.interval:
                yield from_ns, to_ns, second - first - self.phone.interval


def inside(truth: Truth, from_ns: int, to_ns: int) -> list[Hitch]:
    return [hitch for hitch in truth.hitches if from_ns < hitch.start_ns < to_ns - 2 * MS]


@pytest.mark.parametrize("app, interval", [("views", 1), ("swap", 1), ("swap", 2),
                                           ("choreographer", 1), ("choreographer", 2)])
def test_each_gap_between_latches_is_a_hitch_or_a_rest(app: str, interval: int) -> None:
    seen = Counter[str]()
    for seed, story in enumerate(["cpu_busy", "cpu_starved", "cpu_blocked", "gpu_load"]):
        text = Text(seed, story=story, app=app, interval=interval, rates=((0, 90),),
                    drops=app != "swap" and seed > 1)
        starts = text.times(r"B\|4300\|Choreographer#doFrame( \d+)?$")
        draws = text.times(r"B\|4300\|traversal")
        rests = text.times(r"B\|4300\|deliverInputEvent") + [
            ns for ns, end_ns in pairwise(starts)
            if app == "views" and bisect.bisect(draws, ns) == bisect.bisect(draws, end_ns)]
        required = {hitch for hitch in text.truth.hitches if not hitch.optional}
        for from_ns, to_ns, missed in text.gaps():
            if hitches := required.intersection(inside(text.truth, from_ns, to_ns)):
                assert [(hitch.missed, hitch.cause) for hitch in hitches] == [(missed, story)]
                required -= hitches
                seen["hitches"] += 1
            elif not inside(text.truth, from_ns, to_ns):
                assert any(from_ns - 40 * MS < ns < to_ns for ns in rests)
                seen["rests"] += 1
        assert not required
    assert seen["hitches"] >= 4 and bool(seen["rests"]) == (app == "views")


def timeline(trace: bytes) -> dict[int, list[dict[int | str, Any]]]:
    """FrameTimeline's frames by their kind, each with its fields, "start" and "end\""""
    def parse(message: Any) -> dict[int | str, Any]:
        return {number: value for number, value, _ in real.fields(message)}

    kinds: dict[int, list[dict[int | str, Any]]] = {kind: [] for kind in range(1, 5)}
    begun = {}
    for packet in (parse(packet) for _, packet, _ in real.fields(trace)):
        for kind, message, _ in real.fields(packet.get(76, b"")):
            frame = parse(message)
            if kind in kinds:
                begun[frame[1]] = frame | {"start": packet[8]}
                kinds[kind].append(begun[frame[1]])
            else:
                begun[frame[1]]["end"] = packet[8]
    return kinds


@pytest.mark.parametrize("story, jank", [("compositor", 16), ("gpu_load", 64), ("cpu_busy", 64)])
def test_frame_timeline_shows_each_hitch_and_whose_it_is(story: str, jank: int) -> None:
    checked = 0
    for seed in range(4):
        truth, trace = simulate(draw(seed, **PLAIN | dict(
            story=story, android=13, perfetto=True, unsignaled=seed > 1, windows=1 + seed % 2,
            rates=((0, 120),), recorded=frozenset({"timeline", "app"}))))
        kinds = timeline(trace)
        presents = {frame[2]: frame["end"] for frame in kinds[2]}
        for hitch in (hitch for hitch in truth.hitches if not hitch.optional):
            shown = [frame for frame in kinds[4] if frame[5].decode() == f"TX - {hitch.surface}"]
            (before, late), = ((before, frame) for before, frame in pairwise(shown)
                               if presents[frame[3]] == hitch.end_ns)
            assert round((hitch.end_ns - presents[before[3]]) * 120 / SECOND) == hitch.missed + 1
            assert late[6] == 2 and (late[9] | before[9]) & jank
            checked += 1
    assert checked >= 4


@pytest.mark.parametrize("drops", [False, True])
def test_a_late_frame_deepens_the_queue_unless_one_is_dropped(drops: bool) -> None:
    text = Text(0, app="choreographer", threaded=False, android=11, rates=((0, 60),), app_work=1,
                drops=drops, ui_ns=MS, render_ns=MS, gpu_ns=MS, frames=60,
                plants=(Plant("cpu_busy", 30, 1, 17 * MS, 0),))
    hitch, = text.truth.hitches
    assert max(depth for ns, depth in text.depths() if ns < hitch.start_ns) == 1
    assert {depth for ns, depth in text.depths()
            if ns > hitch.end_ns + 50 * MS} == ({0, 1} if drops else {1, 2})


def test_vsync_stops_in_a_rest_and_the_panel_goes_on_at_its_rates() -> None:
    text = Text(1, story="healthy", frames=300, rates=((0, 60), (150, 120)))
    assert all(hitch.optional for hitch in text.truth.hitches)
    for name in "app", "sf":
        assert max(b - a for a, b in pairwise(text.times(rf"C\|711\|VSYNC-{name}"))) > 100 * MS
    assert {round(SECOND / (b - a), -1) for a, b in pairwise(text.times("drm_vblank"))} == {60, 120}


@pytest.mark.parametrize("low_frequency", [False, True])
def test_a_slow_cpu_is_in_the_trace(low_frequency: bool) -> None:
    text = Text(3, story="cpu_slow", app="choreographer", threaded=False, app_work=1, frames=60,
                plants=(Plant("cpu_slow", 30, 5, 0, low_frequency),))
    assert {hitch.cause for hitch in text.truth.hitches} == {"cpu_slow"}
    assert bool(text.times(f"cpu_frequency: state={LOW_KHZ}")) == low_frequency
    assert any(tid == APP_PID + 25 and core in LITTLE
               for _, tid, core, _ in text.lines) != low_frequency


@pytest.mark.parametrize("android", [10, 12, 15])
def test_markers_nest_and_come_from_the_thread_that_runs(android: int) -> None:
    running, depths = {}, Counter[int]()
    text = Text(6, android=android, windows=2, status_bar=True)
    for _, tid, core, event in text.lines:
        if switch := re.search(r"next_pid=(\d+)", event):
            running[core] = int(switch[1])
        elif event[1] == "|":
            assert running.get(core, tid) == tid
            depths[tid] = max(0, depths[tid] + (event[0] == "B") - (event[0] == "E"))
            assert depths[tid] < 8
    assert text.times(r"C\|711\|" + "BufferTX - " * (android >= 12) + "PopupWindow")


def test_text_and_perfetto_have_the_same_batches() -> None:
    def batches(phone: Phone) -> list[tuple[str, str]]:
        header, *rows = subprocess.run(
            [build_tool(), "convert", "-", "-o", "-"], input=simulate(phone)[1],
            capture_output=True, check=True).stdout.decode().splitlines()
        return [(row["timestamp"], row["start_ticks"])
                for row in (dict(zip(header.split(","), row.split(","))) for row in rows)]

    phone = draw(5, **PLAIN | dict(android=13, frames=60))
    assert len(batches(phone)) > 50 and batches(phone) == batches(replace(phone, perfetto=True))


def hitch_at(seconds: int, optional: bool = False) -> Hitch:
    return Hitch(seconds * SECOND, seconds * SECOND + 30 * MS, 1, MS, "cpu_slow", True, None,
                 optional, APP_PID, "Main")


def judged(scene: score.Scene, *reports: tuple[int, int], **context: Any) -> score.Score:
    """Each report is its second, and the refreshes that it claims."""
    hitches = [dict(start_ns=at * SECOND, end_ns=at * SECOND + 16 * MS, missed=missed,
                    surface="Main", causes=[{"cause": "cpu_slow"}]) for at, missed in reports]
    return score.judge(scene, Truth(0, 9 * SECOND, 0, 98, [hitch_at(2), hitch_at(4, True)]), {
        "refresh_hz": 60, "contexts": [dict(ctx=None, pid=APP_PID, hitches=hitches) | context]})


@pytest.mark.parametrize("reports, pid, found, false", [
    ([(2, 1)], APP_PID, 1, 0), ([(2, 1), (4, 1)], APP_PID, 1, 0), ([(4, 1)], APP_PID, 0, 0),
    ([(2, 1), (6, 1)], APP_PID, 1, 1), ([(2, 1), (4, 40)], APP_PID, 1, 1), ([(2, 1)], 1900, 0, 1)])
def test_a_report_is_matched_by_process_time_and_size(reports: list[tuple[int, int]], pid: int,
                                                      found: int, false: int) -> None:
    counts = judged(draw(0), *reports, pid=pid).counts
    assert [counts[name] for name in ("hitches", "found", "named", "well_placed", "false")] == [
        1, found, found, found, false]


@pytest.mark.parametrize("scene, excused", [
    (draw(0, recorded=KGSL), True), (draw(0, recorded=KGSL | MARKERS), False),
    (world.draw(0, recorded=frozenset()), True),
    (world.draw(0, recorded=frozenset({"markers"})), False)])
def test_cannot_tell_counts_apart_only_without_markers(scene: score.Scene, excused: bool) -> None:
    result = judged(scene, ctx=7, ambiguous=True, hitches=None)
    assert [result.counts[name] for name in ("untold_frames", "untold_hitches", "hitches",
                                             "healthy")] == ([100, 1, 0, 98] if excused else
                                                             [0, 0, 1, 98])
    assert [fault.split(":")[0] for fault in result.faults] == ["untold", "lost"] * (not excused)


def test_only_the_spliced_events_leave_a_real_trace() -> None:
    kept = [ev.switch(1, 0, ev.KERNEL, 1, ev.APP), ev.power(9, 2)]
    spliced = [ev.queued(2, 7, 1), ev.sync(3, 7, 1, 5), ev.submitted(4, 7, 1, 5),
               ev.retired(5, 7, 1, 6, 7)]
    rest = wire.started(0) + wire.packet(wire.double(99, 0.5))
    cut = real.unspliced(rest + wire.bundle([kept[0], *spliced, kept[1]]))
    assert cut == real.unspliced(rest + wire.bundle(kept))
    assert cut.startswith(rest) and b"RenderThread" in cut and b"kgsl-3d0" in cut
