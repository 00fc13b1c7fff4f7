# SPDX-License-Identifier: GPL-2.0
"""The HTML report, in a real browser."""

import subprocess
from dataclasses import replace

import pytest
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from scenes.truth import simulate
from scenes.world import GROUPS, Plant, draw

from .browsers import wait_until
from .page import SCENE, colors_at, ms_on_page, press, settle, shaded_ms, spot, text_of, tip_at
from .report_input import BROWSER, GAME, Event, clock, ns, write_trace


def test_page_says_all_that_the_text_does_and_loads_nothing(show, browser):
    words = show(SCENE).text.split()
    shown = iter(browser.find_element(By.TAG_NAME, "body").text.split())
    assert [word for word in words if word != "-" and word not in shown] == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_timeline_draws_each_kind_of_batch_in_its_place(show, browser):
    show(SCENE)
    assert colors_at(browser, "timeline", 7, 10, 18) == {"active"}
    assert colors_at(browser, "timeline", 25, 0, 38) == set()
    assert colors_at(browser, "timeline", 51, 0, 28) == {"active", "latency"}
    assert colors_at(browser, "timeline", 45.5, 10, 18) == {"preempted"}
    assert colors_at(browser, "timeline", 75, 10, 18) == {"warn"}
    assert "active" not in colors_at(browser, "timeline", 90, 0, 38)


def test_a_fault_comes_first_and_is_marked_across_the_timeline(show, browser):
    show(SCENE + [Event(ns(31), "adreno_tsync_fault", dict(
        ctx=5, timestamp=9, pid=100, tid=100, fault_ns=ns(25), began_ns=ns(20), resumed_ns=ns(30),
        boot_offset_ns=0, thread="game"))])
    assert browser.find_element(By.TAG_NAME, "h2").text == "GPU faults: 1"
    assert [browser.execute_script("""
        const [red, green, , alpha] = byId("timeline").getContext("2d")
            .getImageData(xOf(arguments[0]), 100, 1, 1).data;
        return alpha > 0 && red > 2 * green;""", ms * 1e6)
            for ms in (17, 23, 28, 33)] == [False, True, True, False]
    browser.find_element(By.CSS_SELECTOR, "button.show").click()
    assert browser.execute_script("return marks.frame") == {"from": 20e6, "to": 30e6}


def test_tips_give_the_record(show, browser):
    show(SCENE)
    assert tip_at(browser, 50).splitlines() == [
        "game (pid 100), ctx 5 game", "Batch 2", "Started at 100.042000 s ± 2 µs",
        "Start to end: 12 ms", "Active: 11 ms",
        "Preempted by compositor (pid 200), ctx 1 compositor for 1 ms",
        "Queued to start: 2 ms", "Ring wait: 1 ms", "Since the batch before ended: 34 ms",
        "Quality: ok"]
    assert "Doubtful" in tip_at(browser, 75)
    assert "GPU time is unknown" in tip_at(browser, 90) and "Start" not in tip_at(browser, 90)
    assert tip_at(browser, 25) == ""


def test_late_frame_can_be_shown_and_the_view_moved(show, browser):
    def after(action):
        action()
        settle(browser)
        return browser.find_element(By.ID, "range").text

    show(SCENE)
    assert after(browser.find_element(By.CSS_SELECTOR, ".frame button").click) == (
        "100.033000 s to 100.061000 s")
    assert after(browser.find_element(By.ID, "zoom-in").click) == "100.040000 s to 100.054000 s"
    assert after(ActionChains(browser).send_keys("d" * 100).perform) == (
        "100.086000 s to 100.100000 s")
    assert after(browser.find_element(By.ID, "zoom-all").click) == "100.000000 s to 100.100000 s"


def test_residuals_of_module_records_are_distances_from_the_published_fit(show, browser):
    # 19200 ticks are 1 ms. The boot offset's drift is not the fit's fault.
    show([clock(0, boot_offset_ns=5000),
          GAME.prompt(1, 1.003, 2, start_ticks=1_019_200, boot_offset_ns=5000),
          GAME.prompt(2, 9.998, 11, start_ticks=1_192_000, boot_offset_ns=5700)])
    assert browser.execute_script("return [...residuals.value]") == pytest.approx(
        [3000, -2000], abs=1)
    assert "dispatch" in colors_at(browser, "clock", 9, 0, 150)
    assert "dispatch" not in colors_at(browser, "clock", 5, 0, 150)


def test_residuals_of_kgsl_events_are_the_lateness_of_samples(show, browser, tmp_path):
    lines = []
    for n in range(200):
        at, ticks, late_us = 100 + n / 100, 10**9 + n * 192_000, 7 if n == 150 else 0
        batch = f"ctx=1 ctx_prio=8 ts={n + 1} inflight=1"
        lines += [
            f"app-10 [000] ..... {at + late_us / 1e6:.6f}: adreno_cmdbatch_submitted: {batch} "
            f"flags=none ticks={ticks} time=0.0 rb_id=2 r/w=0/0, q_inflight=0\n",
            f"gmu-11 [000] ..... {at + 0.0021:.6f}: adreno_cmdbatch_retired: {batch} recovery=none "
            f"flags=none start={ticks + 19200} retire={ticks + 38400} rb_id=2, r/w=0/0, "
            "q_inflight=0\n"]
    (tmp_path / "kgsl.txt").write_text("".join(lines))
    show(tmp_path / "kgsl.txt")
    values = sorted(browser.execute_script("return [...residuals.value]"))
    assert len(values) > 190
    assert values[-2:] == pytest.approx([0, 7000], abs=500)


def test_names_stay_text(show, browser, tmp_path):
    names = ["</script><hr>", "<!--<script>", '"\\&amp;<hr>é']
    events = [replace(GAME, pid=100 + n, thread=name).batch(1, 0, 0, 0, 11 * n, 11 * n + 11)
              for n, name in enumerate(names)]
    show(write_trace(tmp_path / "<hr>.txt", events))
    assert browser.find_elements(By.TAG_NAME, "hr") == []
    assert browser.execute_script("return rows.map(row => row.context)") == [
        f"ctx 5 {name}" for name in names]
    assert all(name in browser.find_element(By.TAG_NAME, "table").text for name in names)


def test_large_trace_keeps_every_batch_and_shows_load(show, browser, tmp_path):
    busy = [GAME.prompt(n + 1, n, n + (0.9 if n < 15_000 else 0.2)) for n in range(30_000)]
    crowd = [replace(BROWSER, ctx=10 + n).prompt(1, n + 0.91, n + 0.99) for n in range(800)]
    show(busy + crowd)
    assert browser.execute_script("return rows.map(row => row.batches.start.length)") == (
        [30_000] + [1] * 800)
    assert colors_at(browser, "timeline", 7300, 13, 5) == {"active"}
    assert colors_at(browser, "timeline", 22300, 13, 5) == set()
    assert colors_at(browser, "timeline", 22300, 26, 2) == {"active"}


def test_trace_with_no_batches_gives_a_page_that_works(show, browser):
    assert show([clock(0)]).verdict == "untimed"
    assert browser.find_element(By.ID, "range").text


def test_page_on_standard_output_replaces_the_text(tool, tmp_path):
    page = subprocess.check_output(
        [tool, "report", write_trace(tmp_path / "trace.txt", SCENE), "--html", "-"], text=True)
    assert page.startswith("<!DOCTYPE html>") and page.endswith("</html>\n")
    assert page.count("Verdict: incomplete") == 1


@pytest.fixture
def story(show, tmp_path):
    """A game that a cap slows down, with everything recorded"""
    world = draw(3, frames=120, hz=90, interval=1, pacing="xr", compositor=True, tgid=True,
                 bystanders=frozenset(), recorded=frozenset(GROUPS), frequency_events="pwrlevel",
                 plants=(Plant("thermal", 60, 6, 15_000_000, 0),))
    with (tmp_path / "story.txt").open("w") as file:
        truth = simulate(world, file)
    show(tmp_path / "story.txt", ())
    return truth


def test_page_opens_with_the_answer_and_ends_with_the_clock(story, browser):
    parts = [element.text.split()[0] if element.text else element.get_attribute("id")
             for element in browser.find_elements(By.CSS_SELECTOR, "h2, #frames, #clock")]
    assert parts[:8] == ["Limit", "Verdict:", "GPU", "Frames", "frames", "Hitches", "What",
                         "Timeline"]
    assert parts[-2:] == ["Clock", "clock"]
    assert "the GPU was capped at" in browser.find_element(By.CLASS_NAME, "hitch").text
    assert browser.title == "story.txt" and "/story" not in browser.page_source


def test_timeline_has_hitches_vsync_frequency_and_markers(story, browser):
    hitch = story.hitches[0]
    during = ms_on_page(browser, hitch.end_ns - 1e6)
    assert "bad" in colors_at(browser, "timeline", during, 0, 5)
    assert {"active", "warn"} <= colors_at(browser, "system", during, 18, 40)
    assert browser.execute_script("return vsync.time.length") > 115
    assert "xrEndFrame" in browser.execute_script("return data.markerNames")
    assert "dispatch" in colors_at(browser, "timeline", during, 80, 80)


def test_show_marks_the_frame_and_back_returns(story, browser):
    before, button = text_of(browser, "range"), browser.find_element(By.CSS_SELECTOR,
                                                                     ".hitch button")
    button.click()
    assert text_of(browser, "range") != before and shaded_ms(browser)
    browser.find_element(By.ID, "back").click()
    wait_until(lambda: browser.execute_script("return history.state === null"))
    assert text_of(browser, "range") == before and not shaded_ms(browser)
    assert browser.switch_to.active_element == button


def test_tip_follows_a_keyboard_pan(show, browser):
    show(SCENE)
    press(browser, "ww")
    assert "Batch 2" in tip_at(browser, 53)
    assert press(browser, "dd", "tip") == ""


@pytest.mark.parametrize("letter, others", [
    ("w", "W+="), ("s", "S-"), ("a", "A" + Keys.ARROW_LEFT), ("d", "D" + Keys.ARROW_RIGHT)])
def test_arrows_signs_and_capitals_do_as_the_letters(show, browser, letter, others):
    show(SCENE)
    ranges = set()
    for key in letter + others:
        browser.find_element(By.ID, "zoom-all").click()
        before = press(browser, "www")
        ranges.add(press(browser, key))
    assert len(ranges) == 1 and before not in ranges


def test_record_by_keyboard(show, browser):
    show(SCENE)
    assert "Batch 1" in press(browser, "n", "record")
    assert "Batch 2" in press(browser, "N", "record")
    assert "compositor" in press(browser, Keys.ARROW_DOWN + Keys.ARROW_DOWN + Keys.ARROW_UP,
                                 "record")
    assert press(browser, Keys.ESCAPE, "record") == ""


def test_record_by_touch(show, browser):
    show(SCENE)
    finger = ActionBuilder(browser, mouse=PointerInput("touch", "finger"))
    finger.pointer_action.move_to(*spot(browser, 50)).pointer_down().pointer_up()
    finger.perform()
    assert "Batch 2" in text_of(browser, "record")


def test_a_gap_can_be_measured(show, browser):
    show(SCENE)
    browser.find_element(By.ID, "measure").click()
    ActionChains(browser, duration=0).move_to_element_with_offset(*spot(browser, 8)).click_and_hold(
        ).move_to_element_with_offset(*spot(browser, 42)).release().perform()
    assert float(text_of(browser, "measured").removesuffix(" ms")) == pytest.approx(34, abs=0.2)
    assert text_of(browser, "range") == "100.000000 s to 100.100000 s"


def test_hidden_rows_are_hinted_at(show, browser):
    show([replace(BROWSER, ctx=n).prompt(1, n, n + 0.5) for n in range(30)])
    assert text_of(browser, "more") == "Rows 1 to 12 of 30. Scroll for more."
    show(SCENE)
    assert text_of(browser, "more") == ""


@pytest.mark.parametrize("launched", ["chromium"], indirect=True)
def test_print_keeps_columns_legends_and_bars(show, browser):
    show([*SCENE, replace(GAME, pid=4_000_000, thread="w" * 15).prompt(1, 0, 1)])
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    try:
        # The width of A4, less the margins
        cut, adjusts = browser.execute_script("""document.body.style.width = "700px";
            return [[...document.querySelectorAll(".table")].filter(
                        box => box.scrollWidth > box.clientWidth).length,
                    [".bar span", ".legend .key"].map(one => getComputedStyle(
                        document.querySelector(one)).webkitPrintColorAdjust)]""")
    finally:
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    assert (cut, adjusts) == (0, ["exact", "exact"])


def test_no_clock_plot_without_ticks(show, browser):
    show([GAME.batch(n, n, n, n, None, None, quality="no_gpu_time") for n in (1, 2)])
    assert not browser.find_elements(By.ID, "clock")
    assert "There is no clock plot" in browser.find_element(By.TAG_NAME, "body").text


def test_no_axis_label_is_clipped(show, browser):
    show(SCENE)
    overruns = browser.execute_script("""const pen = byId("axis").getContext("2d"), overruns = [];
        pen.fillText = (text, x) => overruns.push(x + pen.measureText(text).width - width);
        for (let ms = 50; ms < 70; ms += 0.5) {
            show(0, ms * 1e6);
            draw();
        }
        return overruns;""")
    assert overruns and max(overruns) <= 0


def test_unknown_boot_offset_is_not_subtracted(show, browser):
    show([clock(0, boot_offset_ns=-2**63),
          GAME.prompt(1, 1.003, 2, start_ticks=1_019_200), GAME.prompt(2, 10, 11, epoch=2)])
    assert browser.execute_script("return [...residuals.value]") == pytest.approx([3000], abs=1)
