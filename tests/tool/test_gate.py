# SPDX-License-Identifier: GPL-2.0
"""compare --fail-over 5 on scripted apps, and on the pairs in ../shared"""

import json
from dataclasses import replace

import pytest

from . import android as a, loops
from .loops import Part, game, tokens
from .run import run

STATUS = {"pass": 0, "worse": 3, "cannot_judge": 4}
USUAL = Part(2, mhz=690, cap=690)


def gate(tool, *arguments):
    result = run(tool, "compare", "--fail-over", "5", "--json", "-", *arguments)
    summary = json.loads(result.output)
    assert result.status == STATUS[summary["outcome"]]
    return summary


@pytest.fixture
def compare(tool, tmp_path):
    def of(a_runs, b_runs, *options):
        return gate(tool, *options, *(
            word for side, runs in zip("ab", (a_runs, b_runs)) for n, events in enumerate(runs)
            for word in (f"-{side}", loops.write(tmp_path / f"{side}{n}", events))))

    return of


@pytest.mark.parametrize("changes, outcome, words", [
    ({}, "pass", "no sure change"),
    (dict(cpu=6), "pass", "No sure change in its rate: 100.0 fps"),
    (dict(gpu=4.5), "worse", "the work changed"),
    (dict(cpu=13), "worse", "50.0 fps, for 100.0. It is paced in A, and CPU-bound in B"),
    (dict(gpu=1, aside=2.5), "pass", "less GPU time"),
    (dict(aside=1), "worse", "more GPU time"),
    (dict(gpu=8, mhz=345), "pass", "the clock changed"),
    (dict(gpu=9, mhz=345), "worse", "+12."),
    (dict(gpu=8, mhz=345, cap=345), "pass", "the clock changed")])
def test_work_and_frame_time(compare, changes, outcome, words):
    summary = compare([game(USUAL)], [game(replace(USUAL, **changes), seed=1)])
    assert summary["outcome"] == outcome and words in summary["apps"][0]["sentence"]
    assert summary["contexts"][0]["outcome"] == outcome


@pytest.mark.parametrize("changes, outcome", [
    ({}, "cannot_judge"), (dict(mhz=0), "cannot_judge"), (dict(gpu=18), "worse"),
    (dict(cpu=40), "worse")])
def test_a_slowdown_that_a_cap_alone_explains_is_not_judged(compare, changes, outcome):
    cool = replace(USUAL, gpu=8, mhz=changes.get("mhz", 690))
    hot = replace(Part(2, gpu=16, every=0, mhz=345, cap=345), **changes)
    assert compare([game(cool)], [game(hot, seed=1)])["outcome"] == outcome


@pytest.mark.parametrize("parts, outcome", [
    ([USUAL], "pass"), ([replace(USUAL, cpu=13)], "worse"),
    ([Part(0.08), Part(0.02, cpu=25)] * 25, "worse")])
def test_with_no_kgsl_events_it_judges_what_people_feel(compare, parts, outcome):
    summary = compare([game(USUAL, batches=False)], [game(*parts, batches=False, seed=1)])
    assert (summary["outcome"], summary["apps"][0]["work"]) == (outcome, None)


def test_a_restart_changes_nothing(compare):
    again = replace(a.RENDER, pid=3000, tid=3001)
    first, second = (compare([game(USUAL)], [game(replace(USUAL, gpu=4.4), seed=1, **who)])
                     for who in ({}, dict(task=again, ctx=2)))
    assert second["outcome"] == "worse" and second["apps"][0]["b"]["pid"] == 3000
    assert first["apps"][0]["frame_cycles"] == second["apps"][0]["frame_cycles"]


def stream(count, ms):
    return [loops.batch(a.RENDER, 7, n + 1, max(n - 2, 0) * ms + n / 1000, 1 + n * ms,
                        1 + (n + 1) * ms) for n in range(count)]


@pytest.mark.parametrize("b, outcome", [
    (stream(400, 4.6), "pass"), (stream(400, 6.1), "worse"),
    # Slower frames in the same time, or the same work in fewer batches
    (stream(300, 6.1), "cannot_judge"),
    # Faster frames, or the same frames in twice the batches
    (stream(800, 2.8), "cannot_judge"),
    # A job that has doubled, or a longer recording
    (stream(800, 4.6), "cannot_judge")], ids=["same", "slower", "fewer", "more", "longer"])
def test_it_never_turns_on_a_guess(compare, b, outcome):
    assert compare([stream(400, 4.6)], [b])["outcome"] == outcome


def test_the_same_batches_are_not_worse_for_being_cut_otherwise(compare):
    batches = game(Part(2, cpu=1, gpu=2, every=5), markers=False, refresh=0)
    summary = compare([batches + loops.vblanks(2000, 10)], [batches + loops.vblanks(2000, 20)])
    assert summary["apps"][0]["frame_gpu_ns"]["change_percent"]["low"] > 90
    assert summary["outcome"] == "cannot_judge"


def test_compute_is_judged_by_the_time_of_an_iteration(compare):
    (app,) = compare([tokens()], [tokens(sample=10, seed=1)])["apps"]
    assert app["outcome"] == "worse"
    assert app["frame_time_ns"]["change_percent"]["value"] == pytest.approx(20, abs=1)
    assert {(one["marker"], one["on"]) for one in app["markers"]} == {
        ("sample", "cpu"), ("token N", "cpu")}


@pytest.mark.parametrize("changes, outcome", [
    (dict(pause=2000), "pass"), (dict(pause=100, sample=10), "worse"),
    (dict(prompt=60), "cannot_judge")])
def test_a_wait_for_a_request_is_no_part_of_an_iteration(compare, changes, outcome):
    b = tokens(**{"pause": 400, "seed": 1, **changes})
    assert compare([tokens(pause=400)], [b])["outcome"] == outcome


def test_a_cap_excuses_a_loop_that_is_not_gpu_bound(compare):
    a_run = loops.clocks(0, USUAL) + tokens(sample=40)
    b_run = loops.clocks(0, Part(0, mhz=345, cap=345)) + tokens(sample=40, kernel=1.9, seed=1)
    assert compare([a_run], [b_run])["outcome"] == "cannot_judge"


def test_a_cap_does_not_excuse_stalls_on_the_cpu(compare):
    capped = replace(USUAL, seconds=0.08, gpu=5.06, mhz=545, cap=545)
    parts = [capped, replace(capped, seconds=0.02, cpu=25)] * 25
    assert compare([game(USUAL)], [game(*parts, seed=1)])["outcome"] == "worse"


def test_a_slowdown_in_half_of_the_run_is_no_noise(compare):
    assert compare([game(USUAL, USUAL)],
                   [game(USUAL, replace(USUAL, gpu=9), seed=1)])["outcome"] == "worse"


def test_more_heavy_frames_because_they_got_faster_is_not_worse(compare):
    light, heavy = Part(0.2, gpu=2), Part(0.2, gpu=8)
    summary = compare([game(*[light, replace(heavy, cpu=13)] * 40)],
                      [game(*[light, heavy] * 40, seed=1)])
    assert summary["apps"][0]["frame_gpu_ns"]["change_percent"]["low"] > 5
    assert summary["outcome"] == "cannot_judge"


def test_a_game_counts_beside_an_overlay_with_more_frames(compare):
    overlay = game(Part(2), batches=False, sched=False, refresh=0,
                   task=replace(a.RENDER, pid=3000, tid=3000, comm="overlay"))
    slow, slower = (game(Part(2, cpu=cpu), batches=False) + overlay for cpu in (25, 45))
    assert compare([slow], [slower])["outcome"] == "worse"


def test_frames_in_more_batches_do_not_pass_for_faster_ones(compare):
    """One batch of 22 ms a frame has become two of 15."""
    a_run, b_run = (stream(round(4000 / ms), ms) + loops.vblanks(4000, 10) for ms in (22, 15))
    assert compare([a_run], [b_run])["outcome"] == "cannot_judge"


def runs(*times):
    return [game(Part(0.6, gpu=ms), seed=n) for n, ms in enumerate(times)]


@pytest.mark.parametrize("a_ms, b_ms, outcome", [
    ([4], [4.4], "worse"), ([4, 4.4, 3.8], [4.4, 3.9, 4.1], "cannot_judge"),
    ([4, 4.4, 3.8], [6, 6.3, 5.9], "worse"), ([4, 4.02, 3.99], [4.01, 4, 4.02], "pass"),
    ([4, 4.02, 3.99, 4.01], [4.6], "worse")])
def test_several_runs_a_side(compare, a_ms, b_ms, outcome):
    summary = compare(runs(*a_ms), runs(*b_ms))
    assert (summary["outcome"], len(summary["a_runs"])) == (outcome, len(a_ms))
    assert summary["apps"][0]["frame_gpu_ns"]["a"]["value"] == pytest.approx(
        1e6 * sum(a_ms) / len(a_ms), rel=0.005)


def test_the_interval_between_runs_is_students(compare):
    """Shares of -10, 0 and +10% on both sides. With 4 degrees of freedom, t at 0.25% is 5.598."""
    change = compare(runs(3.6, 4, 4.4), runs(4.5, 5, 5.5))["apps"][0]["frame_gpu_ns"][
        "change_percent"]
    margin = 2.71828 ** (5.598 * 0.1 * (2 / 3) ** 0.5)
    assert (change["low"], change["high"]) == pytest.approx(
        (125 / margin - 100, 125 * margin - 100), abs=2)


def test_a_run_without_the_app_cannot_pass(compare):
    other = game(Part(0.6), task=replace(a.RENDER, comm="Other"))
    summary = compare(runs(4, 4, 4), [*runs(4, 4), other])
    assert summary["apps"][0]["outcome"] == "cannot_judge"


def test_twice_a_small_limit_does_not_pass(tool, tmp_path):
    first = loops.write(tmp_path / "a", game(Part(1), jitter=0.08))
    statuses = [run(tool, "compare", "--fail-over", "0.5", first, loops.write(
        tmp_path / "b", game(Part(1, gpu=4.04), jitter=0.08, seed=seed))).status
        for seed in range(1, 11)]
    assert set(statuses) <= {3, 4}


def test_markdown_keeps_names_as_text(tool, tmp_path):
    name = "<b>a|*b* @me #1 [x](http://y)"
    paths = [loops.write(tmp_path / side, game(Part(1, cpu=cpu, marker=name)))
             for side, cpu in zip("ab", (3, 13))]
    result = run(tool, "compare", "--fail-over", "5", "--markdown", tmp_path / "out.md", *paths)
    text = (tmp_path / "out.md").read_text()
    assert result.status == 3 and b"Is B slower?" in result.output
    assert text.startswith("### Failed: B is worse by more than 5% in frame time.\n")
    assert "|---|--:|--:|--:|\n| GPU ms a frame | 4.0" in text
    assert (r"- \<b\>a\|\*b\* @&#8288;me \#&#8288;1 \[x\](http:&#8288;//y): +10.0" in text)


@pytest.mark.parametrize("arguments, words", [
    (["-a", "x"], "each of B's with -b"), (["-a", "x", "-b", "y", "z"], "with -a"),
    (["-a", "x"] * 33, "at most 32 runs"),
    (["--json", "-", "--markdown", "-", "x", "y"], "cannot both")])
def test_mistakes_in_the_arguments(tool, arguments, words):
    result = run(tool, "compare", *arguments)
    assert result.status == 2 and words in result.messages


@pytest.mark.parametrize("first, second, outcome", [
    ("uncapped-a", "uncapped-b", "cannot_judge"), ("restart-a", "restart-b", "pass"),
    ("two-contexts-a", "two-contexts-b", "pass"), ("compute-a", "compute-b", "worse"),
    ("governor-a", "governor-b", "worse"), ("sim-okcpu", "sim-cpubound", "worse"),
    ("sim-llmA", "sim-llmB", "worse")])
def test_shared_pairs(tool, shared_data, first, second, outcome):
    paths = [next(shared_data.parent.glob(f"cases/pacing/{name}.*")) for name in (first, second)]
    assert gate(tool, *paths)["outcome"] == outcome
    assert outcome != "worse" or gate(tool, *reversed(paths))["outcome"] == "pass"
