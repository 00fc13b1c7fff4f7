# SPDX-License-Identifier: GPL-2.0
"""compare, on runs whose true GPU time a frame is known."""

import json
import random
from dataclasses import replace

import pytest

from .report_input import COMPOSITOR, EOF, GAME, ORIGIN_NS, write_trace
from .run import run


def game(seed, ms=5.0, frames=400, memory=0.0, who=GAME, start=0, skip_every=0):
    """Each frame's noise keeps `memory` of the one before, as a scene's load does."""
    dice, noise, events = random.Random(seed), 0.0, []
    for n in range(frames):
        noise = memory * noise + dice.gauss(0, 0.04) * (1 - memory**2) ** 0.5
        if not skip_every or n % skip_every != 5:
            at = start + 10 * n
            events.append(who.prompt(start // 10 + len(events) + 1, at, at + ms * (1 + noise),
                                     flags=EOF))
    return events


def line(ms, text):
    return f"  game-100 (    100) [000] ..... {(ORIGIN_NS / 1e6 + ms) / 1e3:.6f}: {text}\n"


@pytest.fixture
def compare(tool, tmp_path):
    def of(a, b, *options, mhz=(0, 0)):
        for name, events, clock in zip("ab", (a, b), mhz):
            text = write_trace(tmp_path / name, events).read_text().split("\n", 1)[1]
            if clock:
                text = line(-1, f"gpu_frequency: gpu_freq={clock * 1000}Khz gpu_id=0") + text
            (tmp_path / name).write_text(text)
        result = run(tool, "compare", tmp_path / "a", tmp_path / "b", "--json", tmp_path / "out",
                     *options)
        return (result.status, json.loads((tmp_path / "out").read_text()),
                " ".join(result.output.decode().split()))

    return of


@pytest.mark.parametrize("ms, frames, status, words", [
    (5.5, 400, 3, "Failed: B is worse by more than 5%"), (5.1, 400, 0, "Passed"),
    (4, 400, 0, "less GPU time"), (9, 10, 4, "cannot judge. A has 400 whole frames and B 10")])
def test_gate(compare, ms, frames, status, words):
    result = compare(game(1), game(2, ms, frames), "--fail-over", "5")
    assert result[0] == status and words in result[2]
    assert compare(game(1), game(2, ms, frames))[0] == 0


@pytest.mark.parametrize("memory", [0, 0.9])
def test_equal_runs_do_not_fail_and_intervals_hold(compare, memory):
    results = [compare(game(seed, memory=memory), game(1000 + seed, memory=memory),
                       "--fail-over", "0") for seed in range(150)]
    changes = [summary["contexts"][0]["frame_gpu_ns"]["change_percent"]
               for _, summary, _ in results]
    assert sum(status == 3 for status, _, _ in results) <= 1
    assert sum(not change["low"] <= 0 <= change["high"] for change in changes) <= 4
    assert memory or all(status != 4 for status, _, _ in results)


def test_a_slower_clock_is_told_from_more_work(compare):
    _, summary, text = compare(game(1), game(2, 7.5), mhz=(600, 400))
    assert "for much the same cycles: the clock changed" in text
    assert "600 MHz in A, 400 in B" in summary["warnings"][0]
    assert summary["contexts"][0]["frame_cycles"]["b"]["value"] == pytest.approx(3e6, rel=0.01)
    assert [(one["name"], one["a"], one["b"]) for one in summary["series"]] == [
        ("gpu_frequency", 600e6, 400e6)]
    _, summary, text = compare(game(1), game(2, 7.5), mhz=(600, 600))
    assert "the work changed" in text and not summary["warnings"]


def test_more_hitches_are_put_down_to_their_cause(compare):
    _, summary, text = compare(game(1, frames=1000), game(2, frames=1000, skip_every=20))
    assert "B hitches more often, chiefly from no_work" in text
    assert summary["contexts"][0]["hitches_per_1000"]["b"]["value"] == pytest.approx(50_000 / 950)


def matches(summary):
    return {tuple(pair[side] and pair[side]["ctx"] for side in "ab")
            for pair in summary["contexts"]}


def test_contexts_match_by_name_though_their_ids_are_swapped(compare):
    a = game(1) + game(2, 1, who=COMPOSITOR, start=7)
    b = (game(3, who=replace(GAME, pid=900, ctx=1))
         + game(4, 1, who=replace(COMPOSITOR, pid=901, ctx=5), start=7))
    status, summary, _ = compare(a, b, "--fail-over", "5")
    assert (status, matches(summary)) == (0, {(5, 1), (1, 5)})


def test_contexts_with_no_name_match_by_load_and_not_by_id(compare):
    nameless = [replace(GAME, pid=0, ctx=ctx, thread="") for ctx in (5, 6)]
    a = game(1, who=nameless[0]) + game(2, 1, who=nameless[1], start=7)
    b = game(3, 1, who=nameless[0], start=7) + game(4, who=nameless[1])
    status, summary, _ = compare(a, b, "--fail-over", "5")
    assert (status, matches(summary)) == (0, {(5, 6), (6, 5)})


def test_work_may_have_moved_between_contexts_with_no_name(compare):
    nameless = [replace(GAME, pid=0, ctx=ctx, thread="") for ctx in (5, 6)]
    a = game(1, 5, who=nameless[0]) + game(2, 1, who=nameless[1], start=7)
    moved = game(3, 3.5, who=nameless[0]) + game(4, 2, who=nameless[1], start=7)
    added = game(3, 5, who=nameless[0]) + game(4, 2, who=nameless[1], start=7)
    assert [compare(a, b, "--fail-over", "5")[0] for b in (moved, added)] == [4, 3]


def test_contexts_with_no_name_may_be_matched_wrongly(compare):
    nameless = [replace(GAME, pid=0, ctx=ctx, thread="") for ctx in (5, 6, 7)]
    overlay = game(1, 1, who=nameless[2], start=8)[::4]
    a = game(2, 3, who=nameless[0]) + game(3, 1.5, who=nameless[1], start=5) + overlay
    b = game(4, 3, who=nameless[0]) + overlay
    assert compare(a, b, "--fail-over", "5")[0] != 3
    split = game(5, 3, who=nameless[0], frames=800)[::2] + game(6, 2, who=nameless[1], start=5)
    assert compare(game(2, 3, who=nameless[0]), split, "--fail-over", "5")[0] == 4


def test_another_app_is_not_compared(compare):
    status, summary, _ = compare(game(1), game(2, who=replace(GAME, thread="other")),
                                 "--fail-over", "5")
    assert (status, matches(summary)) == (4, {(5, None), (None, 5)})


def test_three_render_paths_in_one_run(tool, tmp_path):
    paths = {"forward": 4, "deferred": 6, "tiled": 4}
    events = [event for n, ms in enumerate(paths.values())
              for event in game(n, ms, 200, start=2000 * n)]
    lines = write_trace(tmp_path / "trace", events).read_text().splitlines(True)[1:]
    for n, name in enumerate(paths):
        lines += [line(2000 * n - 0.5, f"tracing_mark_write: B|100|{name}"),
                  line(2000 * n + 1999, "tracing_mark_write: E|100")]
    (tmp_path / "trace").write_text("".join(sorted(lines,
                                                   key=lambda text: text.split("..... ")[1])))

    def change(b):
        result = run(tool, "compare", tmp_path / "trace", "--range-a=forward", f"--range-b={b}",
                     "--json=-", "--fail-over=10")
        pair = json.loads(result.output)["contexts"][0]
        assert pair["a"]["frames"] == pair["b"]["frames"] == 200
        return result.status, round(pair["frame_gpu_ns"]["change_percent"]["value"], -1)

    assert (change("deferred"), change("tiled")) == ((3, 50), (0, 0))


def test_one_trace_needs_two_ranges(tool):
    result = run(tool, "compare", "a")
    assert result.status == 2 and "name two traces" in result.messages
