# SPDX-License-Identifier: GPL-2.0
"""The cases and real traces in ../shared. The right answers are those of the READMEs there."""

import json

import pytest

from scenes import real

from .report_input import run_report


@pytest.fixture
def case(tool, shared_data):
    """The report, and its first entry that is not the compositor's"""
    def of(name):
        (path,) = shared_data.parent.glob(f"*/{name}.[tp][xfs]*")
        report = json.loads(run_report(tool, path, "--json", "-").text)
        return report, next(one for one in report["contexts"] if not one["compositor"])

    return of


def hitches(report):
    return [hitch for context in report["contexts"] for hitch in context["hitches"]]


def causes(report):
    return {part["causes"][0]["cause"] for hitch in hitches(report)
            for part in [hitch, *hitch["parts"]]}


@pytest.mark.parametrize("name", [
    "android/rest-for-input", "android/rest-empty-frames", "android/queue-full-at-start",
    "android/latch-after-signal", "pacing/rate-up", "pacing/sim-okcpu", "sources/latch-unsignaled"])
def test_no_hitch(case, name):
    report, app = case(name)
    assert app["missed"] == 0 and app["judged"] >= app["frames"] - 2 > 40
    assert report["headline"].startswith(f"No hitches in {app['judged']} frames of ")


# A cause of None: the README names none.
@pytest.mark.parametrize("name, times, missed, cause, words", [
    ("android/no-kgsl", [100.350], 2, "cpu_busy", "40.0 ms in inflate"),
    ("android/no-kgsl-timeline", [100.527], 3, None, "the app missed its deadline"),
    ("android/rest-timeline", [101.360], 3, None, "the app"),
    ("android/first-bundle-clock", [100.527], 3, None, "the app"),
    ("android/two-windows", [100.250, 100.467, 100.683], 1, "cpu_blocked", "20.0 ms in obtainView"),
    ("android/dropped-buffer", [100.517, 100.650, 100.783], 1, None, ""),
    ("android/queue-deepens", [100.217], 1, "cpu_busy", "ms in inflate"),
    ("android/nested-markers", [100.350], 2, None, "in prefetchItem"),
    ("android/little-core", [100.350], 1, "cpu_slow", "RenderThread (tid 910) ran on little CPU 0"),
    ("android/low-cpu-frequency", [100.350], 1, "cpu_slow", "MHz, usually 2419"),
    ("android/compositor-late-timeline", [100.527], 1, "compositor", "work on the CPU"),
    ("android/compositor-late", [100.350], 1, "compositor", "ms in presentAndGetReleaseFences"),
    ("pacing/hang-gmu", [5001.517], 61, "gpu_fault", "ctx 7"),
    ("pacing/hang-dispatcher", [5001.517], 61, "gpu_fault", "ctx 7")])
def test_each_hitch_at_its_time(case, name, times, missed, cause, words):
    report, _ = case(name)
    assert [(round(hitch["start_ns"] / 1e9, 3), hitch["missed"]) for hitch in hitches(report)] == [
        (at, missed) for at in times]
    assert all(words in hitch["sentence"] for hitch in hitches(report))
    assert not cause or causes(report) == {cause}
    assert "android" not in name or all("/Main#" in one["surface"] for one in hitches(report))


@pytest.mark.parametrize("name, hz, count, missed, cause, words", [
    ("android/unsteady", 60, 12, 20, None, "in inflate"),
    ("pacing/vsync-sf-skips", 60, 45, 45, "cpu_busy", "in Physics"),
    ("pacing/thermal-long", 60, 1, 44, "thermal", "421 MHz, usually 690"),
    ("pacing/gpu-bound", 60, 1, 49, "gpu_load", "20.0 ms, in a budget of 16.7"),
    ("pacing/cpu-bound", 60, 1, 48, "cpu_busy", "in each frame, in a budget of 16.7"),
    ("pacing/regular-stalls", 72, 29, 29, None, ""),
    ("pacing/rate-two", 72, 1, 25, "gpu_load", ""),
    ("pacing/priority-4", 60, 2, 9, None, ""),
    ("sources/vsync-sf-skips", 60, 36, 36, None, ""),
    ("sources/vsync-sf-skips-90", 90, 36, 72, None, ""),
    ("sources/vsync-sf-half-rate", 120, 1, 1, None, ""),
    ("sources/retail", 60, 1, 1, "gpu_load", ""),
    ("sources/late-frequency", 60, 1, 1, "low_clock", ""),
    ("sources/merged-fence", 60, 1, 1, "fence", "sde_fence:crtc151"),
    ("sources/cut-fence-name", 60, 1, 1, "fence", "(4120): 45'"),
    ("sources/two-caps", 60, 4, 4, "thermal", "")])
def test_counts_and_causes(case, name, hz, count, missed, cause, words):
    report, app = case(name)
    assert (round(report["refresh_hz"]), len(hitches(report)), app["missed"]) == (hz, count, missed)
    assert all(words in hitch["sentence"] and "which is batch" not in hitch["sentence"]
               for hitch in hitches(report))
    assert not cause or causes(report) == {cause}


@pytest.mark.parametrize("name, first, last", [
    ("android/unsteady", 100.267, 100.750), ("pacing/priority-4", 5001.35, 5003.25)])
def test_first_and_last_hitch(case, name, first, last):
    times = [hitch["start_ns"] / 1e9 for hitch in hitches(case(name)[0])]
    assert (times[0], times[-1]) == pytest.approx((first, last), abs=0.005)


@pytest.mark.parametrize("name, frames, rates", [
    ("rate-up", 497, [60, 120]), ("regular-stalls", 327, [72])])
def test_frames_that_no_marker_ends(case, name, frames, rates):
    report, app = case(f"pacing/{name}")
    assert (app["frames"], [round(one["hz"]) for one in report["refresh_rates"]]) == (frames, rates)


@pytest.mark.parametrize("way", ["atrace", "track_event"])
def test_a_headsets_frames(case, way):
    _, app = case(f"sources/quest-xrendframe-{way}")
    assert (round(app["hz"]), len(app["hitches"])) == (72, 2)


def test_the_simulators_captures(case):
    report, _ = case("pacing/sim-gpubound")
    assert causes(report) == {"gpu_load"} and "in a budget of 11.1" in report["headline"]
    report, app = case("pacing/sim-cpubound")
    assert app["frames"] == 180 and "45 Hz on a display of 90" in report["headline"]
    assert "13.1 ms of CPU time" in report["apps"][0]["sentence"]
    report, app = case("pacing/sim-periodic")
    assert len(app["hitches"]) == 6 and "every 2.01 s" in report["headline"]


def test_a_long_freeze_is_listed(case):
    report, app = case("safety/freeze-2.1s")
    assert [round((one["end_ns"] - one["start_ns"]) / 1e9, 1) for one in app["pauses"]] == [2.1]
    assert "drew nothing for 2.1 s" in report["headline"]


def test_a_fault_explains_a_pause_and_leaves_no_doubt(case):
    report, _ = case("real-kgsl/q3-causes/timeout")
    assert "4.6 s from 5.667 s; the GPU had a fault" in report["headline"]
    report, _ = case("real-kgsl/q3-causes/firsthang")
    assert [(one["causes"][0]["cause"], one["cannot_tell"]) for one in hitches(report)] == [
        ("gpu_fault", None)] * 2


def test_the_gpus_thermal_zones_come_first(tool, shared_data):
    text = run_report(tool, shared_data.parent / "cases/pacing/thermal-zones.txt.gz").text
    assert text.split("Temperature, ")[1].startswith("gpuss-")


def test_frames_in_a_hole_are_not_counted_as_smooth(case):
    report, _ = case("loss/ring-wrapped")
    assert {one["process"]: (one["judged"], one["missed"]) for one in report["contexts"]
            if one["pid"] in (72, 73)} == {"compositor": (1, 0), "game": (0, None)}
    assert "in 1 frame of compositor" in report["headline"]
    assert "could be looked for in game (pid 73) ctx 3: the frames lie in" in report["headline"]


def test_a_driver_that_gives_no_times(case):
    report, _ = case("adreno3xx-no-ticks")
    assert {(one["missed"], one["unjudged"]) for one in report["contexts"]} == {(None, "no_times")}
    assert "no batch has a GPU time" in report["headline"]


def test_an_apps_own_rate_is_not_the_displays(case):
    report, app = case("adreno840")
    assert (report["refresh_hz"], report["refresh_rates"], round(app["hz"])) == (None, [], 30)
    assert len(app["hitches"]) == 2


def test_the_targets_on_real_phones_spliced_and_as_recorded(tool, shared_data):
    figures = real.figures(tool)
    assert len(figures) == 8 and [str(one) for one in figures if "MISSED" in str(one)] == []


@pytest.mark.parametrize("name, limit, budget, headroom, phases", [
    ("gpu-bound", "gpu_bound", 16.7, -3.3, 1), ("cpu-bound", "cpu_bound", 16.7, -3, 1),
    ("thermal-long", "gpu_bound", 16.7, -3, 2), ("sim-gpubound", "gpu_bound", 11.1, -1.9, 1),
    ("sim-cpubound", "cpu_bound", 11.1, -1.9, 1), ("sim-okcpu", "paced", 11.1, 7.1, 1)])
def test_limits(case, name, limit, budget, headroom, phases):
    report, app = case(f"pacing/{name}")
    assert (app["limit"], len(report["apps"][0]["phases"])) == (limit, phases)
    assert (app["budget_ns"] / 1e6, app["headroom_ns"] / 1e6) == pytest.approx((budget, headroom),
                                                                               abs=0.2)


@pytest.mark.parametrize("name, hz", [("sim-llmA", 41), ("sim-llmB", 30), ("uncapped-a", 217)])
def test_work_with_no_display(case, name, hz):
    report, _ = case(f"pacing/{name}")
    assert (round(report["apps"][0]["hz"]), report["refresh_hz"], hitches(report)) == (hz, None, [])


def test_the_gpus_own_sensors_are_shown(tool, shared_data):
    text = run_report(tool, shared_data.parent / "cases/pacing/thermal-zones.txt.gz")
    assert "Temperature, gpuss-10" in text.rows("System")


@pytest.mark.parametrize("name", ["android15-start", "android7-rest", "compose-120hz"])
def test_real_apps_that_stutter_now_and_then_are_paced_and_do_not_judder(case, name):
    app = case(f"android/{name}")[0]["apps"][0]
    assert (app["limit"], app["judder"]) == ("paced", False)
