# SPDX-License-Identifier: GPL-2.0
"""The HTML report's keys and tooltips, and the page on a phone and on paper."""

import base64
import re
import subprocess

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.common.print_page_options import PrintOptions

from .browsers import wait_until
from .page import SCENE, click, find, load_in_frame, press, shaded_ms, text_of, tip_at, words_on
from .report_input import BROWSER, COMPOSITOR, GAME, lost


def view_ms(browser):
    return [1000 * (float(word) - 100) for word in text_of(browser, "range").split()[::3]]


def test_zoom_keys_keep_the_chosen_batch_in_the_middle(show, browser):
    show(SCENE)
    assert "Batch 3" in press(browser, "nnn", "record")
    press(browser, "w" * 5)
    assert view_ms(browser) == pytest.approx([75 - 8.4, 75 + 8.4], abs=0.1)


def test_arrows_scroll_the_page_while_the_timeline_is_out_of_sight(minute, browser):
    before = press(browser, "wwwn"), text_of(browser, "record")
    browser.execute_script("scrollTo(0, 0)")
    press(browser, Keys.ARROW_RIGHT + Keys.ARROW_DOWN)
    assert (text_of(browser, "range"), text_of(browser, "record")) == before
    wait_until(lambda: browser.execute_script("return scrollY"))


def test_arrows_are_left_to_a_table_beside_the_timeline(minute, browser):
    before = press(browser, "www")
    browser.execute_script("""const table = document.querySelector("#plots ~ .table");
        table.tabIndex = 0;
        table.style.width = "200px";
        table.focus();""")
    assert press(browser, Keys.ARROW_RIGHT) == before
    wait_until(lambda: browser.execute_script("return document.activeElement.scrollLeft"))


def test_a_key_measures_a_gap(show, browser):
    show(SCENE)
    assert [press(browser, keys, "measured") for keys in ("nm", "n", Keys.ARROW_DOWN * 2, "m")] == [
        "4 ms", "34 ms", "91 ms", ""]


def test_a_hole_has_a_tooltip(show, browser):
    show([*SCENE, lost(15, 30, 9, 3)])
    assert tip_at(browser, 22).splitlines() == [
        "Data was lost from 100.015000 s for 15 ms:",
        "KGSL's events outran the module. Load it with a larger queue_events or max_batches."]
    assert tip_at(browser, 35) == ""


def test_a_preempted_batch_names_who_preempted_it(show, browser):
    show([GAME.batch(1, 0, 0, 0, 0, 30, active=23), GAME.prompt(2, 40, 70),
          BROWSER.batch(1, 5, 5, 5, 5, 11, active=5), COMPOSITOR.prompt(1, 7, 8),
          COMPOSITOR.prompt(2, 20, 21), COMPOSITOR.prompt(3, 35, 36)])
    assert re.findall("Preempted by (.*)", tip_at(browser, 25)) == [
        "browser (pid 300), ctx 7 browser for 5 ms",
        "compositor (pid 200), ctx 1 compositor for 2 ms"]
    assert "Batch 2" in tip_at(browser, 50) and "Preempted" not in tip_at(browser, 50)


def test_the_shading_is_in_the_legend(minute, browser):
    press(browser, "j")
    key = next(key for key in browser.find_elements(By.CSS_SELECTOR, ".key")
               if "shading" in key.text)
    swatch, *pixel = browser.execute_script("""return [
        getComputedStyle(arguments[0], "::before").backgroundColor, ...byId("timeline")
            .getContext("2d").getImageData(xOf(arguments[1] * 1e6) + 3, 0, 1, 1).data]""",
                                            key, shaded_ms(browser)[0])
    assert list(map(int, re.findall(r"\d+", swatch))) == pytest.approx(pixel[:3], abs=4)


def test_a_phone_shows_every_figure_of_a_table_with_its_title(minute, browser):
    load_in_frame(browser, minute.page, 390, 800)
    cells = browser.execute_script("""return [...document.querySelectorAll(".table td + td")].map(
        cell => [getComputedStyle(cell, "::before").content.replace("attr(data-title)",
                     `"${cell.dataset.title}"`), cell.textContent,
                 cell.getBoundingClientRect().right <= document.body.clientWidth])""")
    assert all(fits for *_, fits in cells)
    assert ['"hitches"', "29", True] in cells
    assert {'"GPU %"', '"latency p99"'} <= {title for title, *_ in cells}
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 390


def test_a_phone_has_labels_on_the_time_axis(minute, browser):
    load_in_frame(browser, minute.page, 390, 800)
    click(browser, "#zoom-all")
    for _ in range(12):
        labels = [word for word in words_on(browser, "axis") if re.fullmatch(r"[\d.]+ s", word[0])]
        assert labels and labels[-1][2] <= find(browser, "#axis").rect["width"]
        assert all(before[2] < after[1] for before, after in zip(labels, labels[1:]))
        press(browser, "wwd")


@pytest.mark.parametrize("height_cm", [9, 11, 20, 29.7])
def test_no_heading_ends_a_printed_page_and_every_hitch_is_printed(minute, browser, height_cm):
    # Pictures are not among the text, so the timeline needs a sentence to follow its heading.
    press(browser, "j")
    options = PrintOptions()
    options.page_width, options.page_height = 21, height_cm
    text = subprocess.check_output(["pdftotext", "-layout", "-", "-"],
                                   input=base64.b64decode(browser.print_page(options))).decode()
    headings = {"".join(heading.text.split())
                for heading in browser.find_elements(By.CSS_SELECTOR, "h2, h3")}
    pages = [["".join(line.split()) for line in page.splitlines() if line.strip()]
             for page in text.split("\f") if page.strip()]
    assert len(pages) > 1 and len(headings & {line for page in pages for line in page}) > 8
    assert [page[-1] for page in pages if page[-1] in headings] == []
    assert len(re.findall(r"^\s*\d+ refresh(es)? missed at", text, re.M)) >= 29
