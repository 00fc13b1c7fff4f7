# SPDX-License-Identifier: GPL-2.0
"""The HTML report, in a real browser."""

import os
import shutil
import subprocess
from dataclasses import replace

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By

from .report_input import BROWSER, COMPOSITOR, EOF, GAME, clock, run_report, write_trace

SCENE = [GAME.batch(1, 0, 1, 2, 4, 8, flags=EOF), COMPOSITOR.prompt(1, 45, 46),
         GAME.batch(2, 40, 40, 41, 42, 54, active=11, flags=EOF),
         GAME.prompt(3, 70, 80, flags=EOF, quality="unlocked"),
         GAME.batch(4, 90, 90, 90, None, None, flags=EOF, quality="disjoint|no_gpu_time"),
         BROWSER.prompt(1, 99, 100)]
GAME_ROW_Y = 20


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                 "--disable-background-networking", "--disable-component-update", "--disable-sync",
                 "--window-size=1300,1200", *(["--no-sandbox"] if os.geteuid() == 0 else [])):
        options.add_argument(flag)
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        driver.set_script_timeout(300)
        yield driver


def settle(browser):
    browser.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")


@pytest.fixture
def show(tool, tmp_path, browser):
    def open_page(trace):
        if isinstance(trace, list):
            trace = write_trace(tmp_path / "trace.txt", trace)
        result = run_report(tool, trace, "--hz", "100", "--html", tmp_path / "page.html")
        browser.get((tmp_path / "page.html").as_uri())
        settle(browser)
        return result

    yield open_page
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []


def tip_at(browser, ms):
    canvas = browser.find_element(By.ID, "timeline")
    x = browser.execute_script("return xOf(arguments[0])", ms * 1e6)
    ActionChains(browser, duration=0).move_to_element_with_offset(
        canvas, x - canvas.size["width"] / 2, GAME_ROW_Y - canvas.size["height"] / 2).perform()
    settle(browser)
    return browser.find_element(By.ID, "tip").text


def colors_at(browser, canvas, ms, top, height):
    """The names of the page's colours that appear in a few columns of pixels there"""
    return set(browser.execute_script("""
        const [id, ns, top, height] = arguments, pen = byId(id).getContext("2d"), names = [];
        const pixels = pen.getImageData(xOf(ns) - 2, top, 5, height).data;
        for (const [name, color] of Object.entries(colors)) {
            pen.fillStyle = color;
            for (let i = 0; i < pixels.length; i += 4) {
                const hex = [...pixels.slice(i, i + 3)].map(v => v.toString(16).padStart(2, 0));
                if (pixels[i + 3] == 255 && pen.fillStyle == "#" + hex.join(""))
                    names.push(name);
            }
        }
        return names;""", canvas, ms * 1e6, top, height))


def test_page_says_all_that_the_text_does_and_loads_nothing(show, browser):
    words = show(SCENE).text.split()
    shown = iter(browser.find_element(By.TAG_NAME, "body").text.split())
    assert [word for word in words if word != "-" and word not in shown] == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_timeline_draws_each_kind_of_batch_in_its_place(show, browser):
    show(SCENE)
    assert colors_at(browser, "timeline", 7, 10, 18) == {"active"}
    assert colors_at(browser, "timeline", 25, 0, 38) == set()
    assert colors_at(browser, "timeline", 51, 0, 28) == {"active", "bad"}
    assert colors_at(browser, "timeline", 45.5, 10, 18) == {"preempted"}
    assert colors_at(browser, "timeline", 75, 10, 18) == {"warn"}
    assert "active" not in colors_at(browser, "timeline", 90, 0, 38)


def test_tips_give_the_record(show, browser):
    show(SCENE)
    assert tip_at(browser, 50).splitlines() == [
        "game (pid 100), ctx 5 game", "Batch 2", "Started at 100.042000 s ± 2 µs",
        "Start to end: 12 ms", "Active: 11 ms", "Queued to start: 2 ms", "Ring wait: 1 ms",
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
