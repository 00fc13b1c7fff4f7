# SPDX-License-Identifier: GPL-2.0
"""The HTML report bears out what it says of each hitch."""

import re

import pytest
from selenium.webdriver.common.keys import Keys

from scenes.truth import simulate
from scenes.world import GROUPS, Plant, draw

from . import events, wire
from .browsers import wait_until
from .build import SHARED_DATA
from .page import (FREEZE, HOUR, choose, click, colors_at, find, in_sight, lane_of, load,
                   load_in_frame, move_to, ms_on_page, point, press, report_long_session, shaded_ms,
                   show_button, spot, text_of, tip_at, words_on)
from .report_input import COMPOSITOR, EOF, GAME, Event, ns, run_report, write_trace
from .test_android_frames import DISK, INFLATE, RENDER, STARVED

# A thread's states and its outermost markers are this far down its lane.
STATES_Y, MARKERS_Y = 5, 20
needs_shared = pytest.mark.skipif(not SHARED_DATA.exists(), reason="../shared is absent")


def open_hitch(browser, hitch):
    show_button(browser, hitch).click()
    return text_of(browser, "sentence")


def assert_shaded(browser, from_ns, to_ns, within_ms=0.4):
    """Returns the middle."""
    wanted = [ms_on_page(browser, from_ns), ms_on_page(browser, to_ns)]
    assert shaded_ms(browser) == pytest.approx(wanted, abs=within_ms)
    return sum(wanted) / 2


def test_the_shading_is_the_wait_for_a_cpu_and_its_holder_is_marked(minute, browser):
    assert "camera_hal" in open_hitch(browser, minute.first("cpu_starved"))
    start = minute.times("next_comm=camera_hal")[0]
    during = assert_shaded(browser, start, minute.times("prev_comm=camera_hal")[0])
    victim = re.findall(r"prev_comm=\S+ prev_pid=(\d+) .* next_comm=camera_hal", minute.text)[0]
    for name, did, color, state in ((f"(tid {victim})", "waited for a CPU", "ring", "Runnable"),
                                    ("camera_hal", "held the CPU", "active", "Running on CPU")):
        top, words = lane_of(browser, name)
        assert words == [did]
        assert colors_at(browser, "timeline", during, top + STATES_Y, 6) == {color}
        assert "ink" in colors_at(browser, "timeline", during, top, 3)
        assert state in tip_at(browser, during, top + STATES_Y + 3)
    top, words = lane_of(browser, "pid 2100")
    assert words == ["ctx 3 compositor"]
    assert "ink" not in colors_at(browser, "timeline", during, top, 3)


def test_the_shading_is_the_marker_that_ran_long(minute, browser):
    assert "GC.Collect" in open_hitch(browser, minute.first("cpu_busy"))
    start = minute.times("GC.Collect")[0]
    during = assert_shaded(browser, start, start + 24e6, within_ms=1.5)
    top, words = lane_of(browser, "(tid 4321)")
    assert words == ["ran long"]
    assert {"Render", "GC.Collect"} <= {text for text, *_ in words_on(browser, "timeline")}
    assert re.search(r"\nGC.Collect\n.*\nin Render$", tip_at(browser, during, top + MARKERS_Y + 14))
    assert "Asleep" in tip_at(browser, during, lane_of(browser, "(tid 4300)")[0] + STATES_Y + 3)


@pytest.mark.parametrize("cause, name, ctx, did", [
    ("preempted", "pid 5200", "ctx=12", "held the GPU"),
    ("fence", "pid 5600", "ctx=15", "held the fence")])
def test_the_context_in_the_way_is_marked(minute, browser, cause, name, ctx, did):
    end = minute.times(f"adreno_cmdbatch_retired: {ctx} ")[0]
    open_hitch(browser, next(hitch for hitch in minute.truth.hitches if hitch.end_ns > end))
    assert text_of(browser, "sentence").endswith(f"({cause}).")
    start = minute.times(f"adreno_cmdbatch_queued: {ctx} ")[0]
    # It may have to wait for the frame's earlier batches.
    during = assert_shaded(browser, start, end, within_ms=4)
    top, words = lane_of(browser, name)
    assert words[-1] == did and "ink" in colors_at(browser, "timeline", during, top, 3)
    assert "compositor" not in tip_at(browser, during, top + 20).splitlines()[0]


def test_a_sleep_is_drawn_with_its_waker(minute, browser):
    assert "slept" in open_hitch(browser, minute.first("cpu_blocked"))
    first, last = shaded_ms(browser)
    assert last == pytest.approx(ms_on_page(browser, minute.times("sched_waking: comm=R")[0]),
                                 abs=0.4)
    top, words = lane_of(browser, "(tid 4321)")
    assert words == ["slept"]
    assert colors_at(browser, "timeline", (first + last) / 2, top + STATES_Y, 6) == {"app"}
    assert lane_of(browser, "binder")[1] == ["woke it"]


def test_stepping_gives_every_hitch_its_sentence_advice_and_threads(minute, browser):
    assert len(minute.truth.hitches) == 29
    for n, hitch in enumerate(minute.truth.hitches):
        sentence = press(browser, "j", "sentence")
        assert float(re.findall(r"at ([\d.]+) s", sentence)[0]) == pytest.approx(
            hitch.start_ns / 1e9, abs=0.01)
        assert f"({hitch.cause})" in sentence and shaded_ms(browser)
        assert f"{hitch.cause}: {text_of(browser, 'advice')}</p>" in minute.page.read_text()
        assert lane_of(browser, "(tid 4300)") and text_of(browser, "place") == f"{n + 1} of 29"
    assert press(browser, "j", "place") == "29 of 29" and press(browser, "k", "place") == "28 of 29"
    click(browser, "#previous")
    assert text_of(browser, "place") == "27 of 29"
    assert browser.switch_to.active_element == find(browser, "#previous")


def test_stepping_can_take_the_worst_first(minute, browser):
    choose(browser, "#order", "worst")
    missed = [int(press(browser, "j", "sentence").split()[0]) for _ in minute.truth.hitches]
    assert missed == sorted((hitch.missed for hitch in minute.truth.hitches), reverse=True)


@pytest.mark.parametrize("select", ["#cause", "select.cause"])
def test_hitches_can_be_filtered_by_cause(minute, browser, select):
    fences = sum(hitch.cause == "fence" for hitch in minute.truth.hitches)
    marked = [ms_on_page(browser, minute.first(cause).start_ns) for cause in ("fence", "gpu_load")]
    choose(browser, select, "fence")
    listed = browser.execute_script("""return [...document.querySelectorAll(".hitch")]
        .filter(card => card.offsetParent).map(card => card.textContent)""")
    assert len(listed) == fences and all("(fence)" in text for text in listed)
    assert "(fence)" in press(browser, "jj", "sentence")
    assert text_of(browser, "place") == f"2 of {fences}"
    click(browser, "#zoom-all")
    assert ["bad" in colors_at(browser, "timeline", ms, 3, 2) for ms in marked] == [True, False]


@pytest.mark.parametrize("width, height", [(1200, 600), (390, 700)])
def test_the_sentence_and_its_advice_stay_in_view(minute, browser, width, height):
    load_in_frame(browser, minute.page, width, height)
    open_hitch(browser, minute.first("cpu_starved"))
    assert in_sight(browser, "#sentence, #advice, #back, #next, #rows")
    browser.execute_script("scrollBy(0, 150)")
    assert in_sight(browser, "#sentence, #advice")


def test_pointing_at_any_hitch_gives_its_sentence(minute, browser):
    for hitch in minute.truth.hitches[-3:]:
        assert re.fullmatch(rf"{hitch.missed} refresh.*\({hitch.cause}\)\.",
                            tip_at(browser, ms_on_page(browser, hitch.start_ns), 4))
    move_to(browser, spot(browser, ms_on_page(browser, hitch.start_ns), 4)).click().perform()
    assert text_of(browser, "place") == "29 of 29"


def loop(stalls_ms, frames=400, idle=()):
    """A game at 100 Hz beside a compositor. Some frames, by number, take longer on the GPU."""
    batches, free = [], 0.0
    for n in range(frames):
        batches.append(COMPOSITOR.prompt(n + 1, 10 * n + 8, 10 * n + 9, flags=EOF))
        if 10 * n >= free and n not in idle:
            free = 10 * n + 3 + stalls_ms.get(n, 0)
            batches.append(GAME.prompt(len(batches) - n, 10 * n, free, flags=EOF))
    return batches


def test_of_hitches_that_miss_as_much_the_longest_is_the_worst(show, browser):
    text = show(loop({100: 8, 200: 13, 300: 10}), ("--late", "1"))
    assert text.says("The worst was in game (pid 100) ctx 5. 1 refresh missed at 102.0")
    assert re.findall(r"1 refresh missed at (\d+)", find(browser, ".cards").text) == [
        "102", "103", "101"]


def test_late_all_adds_no_card_for_a_normal_frame(show, browser):
    def cards(unusual):
        show([GAME.batch(n + 1, *[10 * n] * 3, 10 * n + 12, 10 * n + (19 if n in unusual else 14),
                         flags=EOF) for n in range(500)], ("--hz", "100", "--late", "all"))
        return browser.execute_script("return document.querySelectorAll('.frame table').length")

    assert [cards(()), cards((50, 90)), cards(range(0, 500, 5))] == [0, 2, 20]


@pytest.mark.parametrize("width, height", [(1200, 600), (390, 700)])
def test_the_first_screen_has_faults_limits_headroom_and_phases(tool, tmp_path, browser, width,
                                                                height):
    # 3 ms of GPU time a frame for 3 s, and then 15
    trace = loop({n: 12 for n in range(300, 700)}, 700) + [Event(
        ns(7100 + 20 * n), "adreno_tsync_fault",
        dict(ctx=5, timestamp=900 + n, pid=100, tid=100, fault_ns=ns(7095 + 20 * n), thread="game",
             began_ns=ns(7090 + 20 * n), resumed_ns=ns(7099 + 20 * n), boot_offset_ns=0))
        for n in range(12)]
    run_report(tool, write_trace(tmp_path / "trace.txt", trace), "--html", tmp_path / "page.html")
    load_in_frame(browser, tmp_path / "page.html", width, height)
    assert in_sight(browser, ".faults, .limit, .gauge, .phase")
    assert find(browser, ".faults").text.startswith("12 GPU faults, the first at 107.095 s")
    assert find(browser, ".limit").text == (
        "in its main phase, paced at 100.0 fps, headroom unknown")
    assert find(browser, ".phase.gpu_bound").text == "GPU-bound at 50.0 fps"
    assert find(browser, ".gauge").text == "GPU 3.0 of 10.0 ms"
    bar, strip = find(browser, ".gauge .bar span").rect, find(browser, ".phases").rect
    assert bar["width"] / find(browser, ".gauge .bar").rect["width"] == pytest.approx(0.3, abs=0.01)
    assert (find(browser, ".phase.gpu_bound").rect["x"] - strip["x"]) / strip["width"] == (
        pytest.approx(3000 / 7319, abs=0.02))
    click(browser, ".phase.gpu_bound")
    assert "GPU-bound" in text_of(browser, "sentence")
    assert float(text_of(browser, "range").split()[0]) == pytest.approx(103, abs=0.1)
    click(browser, "#first-fault")
    assert "batch 900 of game" in text_of(browser, "sentence")


def test_the_first_screen_leads_to_the_worst_hitch(minute, browser):
    headroom = re.findall(r"Its headroom is (\S+) ms", minute.page.read_text())[0]
    assert find(browser, ".limit").text.endswith(f" fps, {headroom} ms of headroom")
    assert browser.execute_script("return document.querySelectorAll('.phases i').length") == 29
    click(browser, ".worst")
    assert text_of(browser, "place") == f"{FREEZE + 1} of 29"


def test_steady_slowness_is_shown_by_one_of_its_frames(show, browser):
    show(loop({n: 12 for n in range(300, 700)}, 700), ())
    assert re.search(r"missed steadily.* This is one of its \d+ late frames",
                     press(browser, "j", "sentence"))
    first, last = shaded_ms(browser)
    assert first >= 3000 and last - first == pytest.approx(15, abs=0.3)


def test_show_keeps_nothing_of_the_last_hitch(minute, browser):
    open_hitch(browser, minute.truth.hitches[0])
    assert press(browser, "nm", "record") and text_of(browser, "measured")
    open_hitch(browser, minute.truth.hitches[1])
    assert (text_of(browser, "record"), text_of(browser, "measured")) == ("", "")


def wait_for_state(browser, is_shown):
    wait_until(lambda: browser.execute_script(
        "return [history.state !== null, !byId('why').hidden]") == [is_shown] * 2)


def test_the_browsers_back_returns_to_the_list_and_forward_to_the_hitch(minute, browser):
    whole, button = text_of(browser, "range"), show_button(browser, minute.truth.hitches[3])
    button.click()
    sentence = press(browser, "jj", "sentence")
    browser.execute_script("history.back()")
    wait_for_state(browser, False)
    assert browser.current_url == minute.page.as_uri() and text_of(browser, "range") == whole
    assert browser.switch_to.active_element == button and in_sight(browser, ":focus")
    browser.execute_script("history.forward()")
    wait_for_state(browser, True)
    assert text_of(browser, "sentence") == sentence and in_sight(browser, "#sentence")


def test_back_after_two_shows_restores_the_first_view(minute, browser):
    whole = text_of(browser, "range")
    for hitch in minute.truth.hitches[:2]:
        button = show_button(browser, hitch)
        button.click()
    click(browser, "#back")
    wait_for_state(browser, False)
    assert text_of(browser, "range") == whole and not shaded_ms(browser)
    assert browser.switch_to.active_element == button and in_sight(browser, ":focus")


def on_frame_plot(browser, ns):
    return point(browser, "frames", browser.execute_script(
        "return frameX(arguments[0] - data.origin)", ns), 120)


def test_back_from_the_frame_plot_leaves_the_focus_on_it(minute, browser):
    move_to(browser, on_frame_plot(browser, minute.truth.hitches[2].start_ns)).click().perform()
    assert text_of(browser, "place") == "3 of 29"
    press(browser, Keys.ESCAPE)
    wait_for_state(browser, False)
    assert browser.switch_to.active_element == find(browser, "#frames")


@pytest.mark.parametrize("ms", [1030, 1200, 1380])
def test_a_click_inside_a_freeze_goes_to_the_freeze(show, browser, ms):
    show(loop({100: 400}), ())
    move_to(browser, on_frame_plot(browser, ns(ms))).click().perform()
    assert text_of(browser, "sentence").startswith("40 refreshes missed")


def test_a_click_on_a_healthy_frame_goes_to_that_frame(show, browser):
    show(loop({20: 400}, 100), ())
    move_to(browser, on_frame_plot(browser, ns(708))).click().perform()
    assert text_of(browser, "sentence") == "A frame of 10 ms, which ended at 100.713000 s"
    assert_shaded(browser, ns(703), ns(713))


def test_tall_bars_differ_in_height_and_have_their_values(show, browser):
    show(loop({50: 100, 150: 200, 250: 400}), ())
    heights = [browser.execute_script("""return byId("frames").getContext("2d")
        .getImageData(frameX(arguments[0]), 0, 1, 140).data
        .filter((red, i, all) => i % 4 == 0 && red > 2 * all[i + 1] && all[i + 3] == 255).length""",
                                      ms * 1e6) for ms in (550, 1600, 2700)]
    assert 0 < heights[0] < heights[1] - 10 < heights[2] - 20
    assert {"110 ms", "210 ms", "410 ms"} <= {text for text, *_ in words_on(browser, "frames")}


def test_the_frame_plot_has_a_tooltip(show, browser):
    show(loop({100: 400}), ())
    move_to(browser, on_frame_plot(browser, ns(1200))).perform()
    assert text_of(browser, "tip").startswith(
        "A frame of 410 ms, which ended at 101.403000 s\n40 refreshes missed")


def test_the_frame_plot_has_keys(show, browser):
    show(loop({100: 50, 200: 80}), ())
    browser.execute_script("byId('frames').focus()")
    first = press(browser, Keys.ARROW_RIGHT, "frame-record")
    assert first.startswith("A frame of 10 ms")
    assert press(browser, Keys.ARROW_RIGHT, "frame-record") != first
    assert press(browser, Keys.ARROW_LEFT, "frame-record") == first
    move_to(browser, point(browser, "frames", 0, 0)).key_down(Keys.SHIFT).send_keys(
        Keys.ARROW_RIGHT * 2).key_up(Keys.SHIFT).perform()
    assert text_of(browser, "frame-record").startswith("A frame of 90 ms")
    assert press(browser, Keys.ENTER, "sentence").startswith("8 refreshes missed")


def test_names_in_sentences_and_the_first_screen_stay_text(show, browser, tmp_path):
    name = "\"'><hr x='&lt;"
    world = draw(3, frames=150, hz=90, interval=1, pacing="xr", compositor=True, tgid=True,
                 threaded=True, recorded=frozenset(GROUPS),
                 plants=(Plant("cpu_busy", 60, 1, 30_000_000, 1),))
    trace = tmp_path / "trace.txt"
    with trace.open("w") as file:
        simulate(world, file)
    trace.write_text(re.sub("game|GC.Collect", name, trace.read_text()))
    show(trace, ())
    assert press(browser, "j", "sentence").count(name) == 2
    assert name in find(browser, ".name").text
    assert browser.execute_script("""return [document.querySelectorAll("hr, [x]").length,
        document.querySelector(".phase").title.includes(arguments[0])]""", name) == [0, True]


def test_a_hitch_with_no_batches_has_its_threads(show, browser, tmp_path):
    (tmp_path / "retail").write_bytes(wire.as_perfetto(INFLATE))
    show(tmp_path / "retail", ())
    assert "inflate" in press(browser, "j", "sentence") and shaded_ms(browser)
    assert "inflate" in {text for text, *_ in words_on(browser, "timeline")}
    assert not find(browser, "#batch-legend").text


def test_a_wait_for_a_cpu_that_came_in_pieces_is_shaded_whole(show, browser, tmp_path):
    (tmp_path / "phone").write_bytes(wire.as_perfetto(sorted(
        [*STARVED, events.switch(ns(210), 5, DISK, 0, RENDER),
         events.switch(ns(211), 5, RENDER, 0, DISK)], key=lambda event: event.ns)))
    show(tmp_path / "phone", ())
    assert "waited for a CPU for 19.0 ms" in press(browser, "j", "sentence")
    assert_shaded(browser, ns(202), ns(222))


def test_a_pause_can_be_shown(show, browser):
    show(loop({}, 700, idle=range(200, 500)), ())
    move_to(browser, on_frame_plot(browser, ns(3500))).click().perform()
    assert text_of(browser, "sentence").startswith("No frame for 3.0")
    assert_shaded(browser, ns(2000), ns(5000), within_ms=20)


@needs_shared
@pytest.mark.parametrize("name", ["adreno840.txt", "android/android15-start.pftrace.gz",
                                  "android/compose-120hz.pftrace.gz",
                                  "android/flutter-transition.txt.gz"])
def test_each_hitch_of_a_real_trace_is_shaded_before_it_ends(show, browser, name):
    text = show(SHARED_DATA / name, ()).text
    count = sum(map(int, re.findall(r"^Hitches of .*: (\d+),", text, re.M)))
    assert count
    for n in range(count):
        assert press(browser, "j", "place") == f"{n + 1} of {count}"
        assert shaded_ms(browser)[0] < browser.execute_script("return marks.card.span.to") / 1e6
        assert text_of(browser, "advice")


@pytest.fixture(scope="module")
def hour(tool, tmp_path_factory):
    return report_long_session(tool, tmp_path_factory.mktemp("hour") / "page.html", *HOUR)


def assert_starved(browser):
    """As every hitch of a long session is"""
    first, last = shaded_ms(browser)
    assert last - first == pytest.approx(22.2, abs=0.4)
    for name, color in ("game (tid", "ring"), ("camera_hal", "active"):
        assert colors_at(browser, "timeline", first + 11, lane_of(browser, name)[0] + STATES_Y,
                         6) == {color}
    assert "Update" in {text for text, *_ in words_on(browser, "timeline")}


def hitches_lacking_threads(browser):
    return browser.execute_script("""return hitches.filter(({ shaded }) =>
        ![...itemsIn(threadsByTid.get(300).states, shaded)].length).length""")


def test_an_hours_page_is_small_and_bears_out_every_hitch(hour, browser):
    assert hour.stat().st_size < 10e6
    load(browser, hour)
    assert hitches_lacking_threads(browser) == 0
    choose(browser, "#order", "worst")
    assert press(browser, "j" * 5, "place") == "5 of 600" and not text_of(browser, "outline")
    assert_starved(browser)
    # Half way to the next hitch there is only the load, which is 42%.
    between = shaded_ms(browser)[0] + 3000
    browser.execute_script("show(arguments[0] - 5e7, arguments[0] + 5e7)", between * 1e6)
    assert re.search(r"--range [\d.]+\.\.[\d.]+$", text_of(browser, "outline"))
    assert ["active" in colors_at(browser, "timeline", between, y, 1) for y in (18, 23)] == [
        False, True]


def test_late_all_does_not_bloat_an_hours_page(tool, tmp_path, hour):
    page = report_long_session(tool, tmp_path / "page.html", *HOUR, "--late", "all")
    assert page.stat().st_size < hour.stat().st_size + 50_000


@pytest.mark.parametrize("launched", ["chromium"], indirect=True)
def test_short_markers_give_way_before_any_hitch_does(tool, tmp_path, browser):
    page = report_long_session(tool, tmp_path / "page.html", 40, 12, 180)
    assert page.stat().st_size < 10e6
    load(browser, page)
    assert hitches_lacking_threads(browser) == 0 and "Short markers" in press(browser, "j", "more")
    assert_starved(browser)


@pytest.mark.parametrize("launched", ["chromium"], indirect=True)
def test_of_too_many_hitches_the_worst_keep_their_threads(tool, tmp_path, browser):
    page = report_long_session(tool, tmp_path / "page.html", 800, 12, 0)
    assert page.stat().st_size < 10e6
    load(browser, page)
    assert 0 < hitches_lacking_threads(browser) < 4000
    choose(browser, "#order", "worst")
    assert press(browser, "j", "place") == "1 of 5000"
    assert_starved(browser)
    browser.execute_script("hitches.at(-1).button.click()")
    assert "--range" in text_of(browser, "outline") and shaded_ms(browser)


@pytest.mark.parametrize("launched", ["chromium"], indirect=True)
def test_the_range_that_the_page_suggests_has_the_detail(tool, tmp_path, browser):
    def outline(*options):
        load(browser, report_long_session(tool, tmp_path / "page.html", 40, 9000, 100, *options))
        browser.execute_script("show(35e9, 36e9)")
        return text_of(browser, "outline")

    assert not outline(*outline().split()[-2:])
