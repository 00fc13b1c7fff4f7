# SPDX-License-Identifier: GPL-2.0
"""What the flight recorder saves, with traces played to it as if they were happening."""

import random
import subprocess
from dataclasses import replace
from types import SimpleNamespace as Row

import pytest

from scenes import score, world

from . import android as a, loops
from .build import BUILD, OUT, make
from .loops import Part, game
from .report_input import ns, run_report
from .run import run

SECOND = 10**9


def stall(ms, **changes):
    """One frame that takes this long on the CPU. At 100 Hz it misses a refresh for each 10."""
    return Part(0.01, cpu=ms, marker="LoadLevel", **changes)


@pytest.fixture(scope="session")
def player():
    make(f"{OUT}/watch_trace", f"O={OUT}")
    return BUILD / "watch_trace"


@pytest.fixture
def watch(tool, player, tmp_path):
    """Returns the report on each file, with its path and its line."""
    def play(trace, *rules, last=2):
        path = loops.write(tmp_path / "trace", trace) if isinstance(trace, list) else trace
        done = subprocess.run([player, path, tmp_path / "clip.tsync", str(last), *rules],
                              capture_output=True, text=True, check=True)
        clips = [Row(path=line.split(": ")[0], line=line) for line in done.stdout.splitlines()]
        assert sorted(map(str, tmp_path.glob("clip*"))) == [clip.path for clip in clips]
        for clip in clips:
            vars(clip).update(loops.report(tool, clip.path))
        return clips
    return play


def seconds(clip):
    """From when to when, to a tenth of a second"""
    return tuple(round((each - ns(0)) / SECOND, 1) for each in (clip.start_ns, clip.end_ns))


def hitches(found):
    return [part for context in found.contexts for hitch in context["hitches"]
            for part in hitch["parts"] or [hitch]]


# The reviews come every five seconds, and each leaves its last half second to the next.
@pytest.mark.parametrize("at", [2.1, 4.42, 4.46, 4.48, 4.5, 4.96, 5, 6.5, 9.47, 10.9])
def test_a_hitch_gets_one_file_wherever_it_falls(watch, at):
    clip, = watch(game(Part(at), stall(35), Part(12 - at)), "hitch")
    assert seconds(clip) == pytest.approx((at - 2, at + 1), abs=0.11)
    hitch, = hitches(clip)
    trigger, = clip.triggers
    assert (trigger["on"], trigger["ns"]) == ("hitch", hitch["start_ns"])
    assert trigger["sentence"] in clip.line and hitch["sentence"] in clip.line
    assert clip.line.endswith("in LoadLevel (cpu_busy). Verdict: trusted.")


def test_the_end_of_the_recording_cuts_a_file_short_and_loses_none(watch):
    clip, = watch(game(Part(7), stall(35), Part(0.2)), "hitch")
    assert len(hitches(clip)) == 1


@pytest.mark.parametrize("rule, saved_at", [
    ("hitch=3", [3, 6]), ("hitch=4", [6]), ("hitch=7", []),
    ("batch=8", [9]), ("batch=9.5", []), ("wait=3", [12]), ("wait=5", []),
    ("marker=Menu", [15]), ("marker=Men", []), ("cap", [18]), ("fault", [])])
def test_each_rule_picks_its_own(watch, rule, saved_at):
    one = Part(0.01, cpu=0.5)
    usual = Part(3, cpu=0.5, cap=690, mhz=690)
    clips = watch(game(usual, stall(35), usual, stall(65), usual, replace(one, gpu=9), usual,
                       replace(one, aside=4), usual, replace(one, marker="Menu"), usual,
                       replace(usual, cap=545, mhz=545), usual), rule)
    assert [seconds(clip)[0] + 2 for clip in clips] == pytest.approx(saved_at, abs=0.11)
    assert all(f".tsync: {rule}: " in clip.line for clip in clips)


def test_a_burst_is_one_file_that_names_each_rule_once(watch):
    burst = [stall(25), Part(0.8), stall(25), Part(0.8), stall(55, gpu=9), Part(0.8), stall(25)]
    first, second = watch(game(Part(3), *burst, Part(3.5), stall(25), Part(2)), "hitch", "batch=8")
    assert [len(hitches(clip)) for clip in (first, second)] == [4, 1]
    assert [trigger["on"] for trigger in first.triggers] == ["hitch", "batch=8"]
    assert "4 hitches. The worst" in first.line


def test_steady_slowness_is_one_file_and_hides_nothing_that_stands_out(watch):
    slow = Part(16, gpu=14)
    clips = watch(game(Part(3), slow, stall(95), replace(slow, seconds=6),
                       Part(0.05, gpu=14, marker="Menu"), replace(slow, seconds=6), Part(3),
                       stall(25), Part(2)), "hitch", "marker=Menu")
    assert [seconds(clip) for clip in clips] == [
        pytest.approx(span, abs=0.21) for span in [(1, 14), (17, 20), (23, 26), (32, 35)]]


@pytest.mark.parametrize("freeze", [1, 6, 17])
def test_a_freeze_that_outlasts_a_review_is_saved_from_before_it(watch, freeze):
    clip, = watch(game(Part(3.2), stall(1000 * freeze), Part(freeze + 2)), "hitch=50")
    assert seconds(clip) == pytest.approx((1.2, 4.2 + freeze), abs=0.11)
    assert "LoadLevel" in clip.line


def test_a_freeze_that_never_ends_is_saved_and_an_app_that_quits_is_not(watch):
    quits = game(Part(3), refresh=0) + loops.vblanks(40_000, 10)
    assert not watch(quits, "hitch")
    stuck, _ = a.mark(a.RENDER, "AwaitServer", 3010, 0)
    clip, = watch(quits + [stuck], "hitch")
    assert "drew nothing for 21.0 s" in clip.line and "it was in AwaitServer" in clip.line


def test_a_file_too_short_to_judge_says_so(watch, tool):
    clip, = watch(game(Part(3), stall(35), Part(0.01)), "hitch", last=0.01)
    assert run_report(tool, clip.path).says("which this file alone does not bear out")


# In the first three, a cut at the nominal end would leave the last batch in doubt.
@pytest.mark.parametrize("seed", [15, 46, 49, 1, 6])
def test_without_the_module_files_are_trusted_and_lose_no_hitch(watch, tool, tmp_path, seed):
    scene, dice, plants = world.draw(seed, frames=1800), random.Random(seed), []
    for plant in scene.plants:
        apart_ns = (plant.frame - plants[-1].frame) * scene.period_ns if plants else 9e9
        plants += [plant] * (apart_ns >= dice.uniform(4e9, 9e9))
    truth, trace = score.act(replace(scene, plants=tuple(plants)))
    (tmp_path / "scene").write_bytes(trace)
    clips = watch(tmp_path / "scene", "hitch", last=3)
    assert {clip.verdict for clip in clips} == {"trusted"}
    for true in truth.hitches:
        assert any(clip.start_ns < true.start_ns < clip.end_ns for clip in clips)
    # Judging a few seconds at a time invents none that judging the whole does not.
    whole = hitches(Row(**loops.report(tool, tmp_path / "scene")))
    for clip in clips:
        assert any(abs(clip.triggers[0]["ns"] - each["start_ns"]) < SECOND / 10 for each in whole)


def test_the_hitches_of_real_phones_are_all_in_their_files(watch, tool, tmp_path, shared_data):
    traces = sorted((shared_data / "android").glob("*.gz"))
    assert len(traces) == 5
    for trace in traces:
        saved = {hitch["start_ns"] for clip in watch(trace, "hitch", last=10)
                 for hitch in hitches(clip)}
        for hitch in hitches(Row(**loops.report(tool, trace))):
            assert any(abs(hitch["start_ns"] - each) < SECOND / 50 for each in saved), trace
        for path in tmp_path.glob("clip*"):
            path.unlink()


def test_report_sums_files_by_cause_and_counts_an_overlap_once(watch, tool):
    heavy = Part(0.01, gpu=32)
    usual = Part(2.5, mhz=690)
    clips = watch(game(usual, stall(35), usual, heavy, usual, stall(55), usual), "hitch", last=4)
    assert [len(hitches(clip)) for clip in clips] == [1, 2, 2]
    paths = [clip.path for clip in clips]
    summed = loops.report(tool, *paths)
    assert [(cause["cause"], cause["hitches"], cause["missed"], cause["worst_trace"])
            for cause in summed["causes"]] == [("cpu_busy", 2, 8, "clip-003.tsync"),
                                               ("gpu_load", 1, 3, "clip-002.tsync")]
    assert (summed["hitches"], summed["missed"], summed["repeated"]) == (3, 11, 2)
    assert [f"{clip.path}: {trace['sentence']}" for clip, trace in zip(clips, summed["traces"])
            ] == [clip.line for clip in clips]
    text = run_report(tool, *paths)
    assert text.says("Hitches: 3, with 11 refreshes missed") and text.says("counted once")


def test_report_on_several_is_all_or_nothing_but_a_process_may_be_absent(tool, tmp_path):
    other = replace(a.RENDER, pid=77, tid=78)
    ours = loops.write(tmp_path / "<b>ours\033[2J", game(Part(2), stall(35), Part(1)))
    theirs = loops.write(tmp_path / "theirs", game(Part(2), stall(55), Part(1), task=other))
    assert loops.report(tool, ours, theirs)["missed"] == 8
    assert b"\033" not in run(tool, "report", ours, theirs).output
    page = run(tool, "report", "--html", "-", ours, theirs).output.decode()
    assert "<h2>Hitches: 2, with 8" in page and "&#60;b&#62;ours" in page and "<b>" not in page
    only = loops.report(tool, ours, theirs, "--process", "77")
    assert only["missed"] == 5 and only["traces"][0]["sentence"].startswith("Not counted")
    for arguments, cause in [
            ([tmp_path / "absent"], "absent: No such file"),
            ([theirs, "--process", "9"], "no batches of a process '9'")]:
        result = run(tool, "report", "--json", tmp_path / "sum", ours, *arguments)
        assert (result.status, result.output) == (1, b"") and cause in result.messages
        assert not (tmp_path / "sum").exists()
