# SPDX-License-Identifier: GPL-2.0
"""Traces for the HTML report, and ways to use it and to see what it has drawn."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By

from scenes.truth import Truth, simulate
from scenes.world import GROUPS, Plant, draw

from .build import build_generator
from .report_input import BROWSER, COMPOSITOR, EOF, GAME, run_report

SCENE = [GAME.batch(1, 0, 1, 2, 4, 8, flags=EOF), COMPOSITOR.prompt(1, 45, 46),
         GAME.batch(2, 40, 40, 41, 42, 54, active=11, flags=EOF),
         GAME.prompt(3, 70, 80, flags=EOF, quality="unlocked"),
         GAME.batch(4, 90, 90, 90, None, None, flags=EOF, quality="disjoint|no_gpu_time"),
         BROWSER.prompt(1, 99, 100)]
GAME_ROW_Y = 20
MINUTE_CAUSES = ("gpu_load", "cpu_busy", "preempted", "cpu_starved", "fence", "cpu_blocked")
# For report_long_session(): 600 hitches
HOUR = 3600, 540, 0
# The minute's longest plant, which is a cpu_busy one
FREEZE = 13


@dataclass(frozen=True)
class Minute:
    """A game with everything recorded, and 29 hitches"""

    page: Path
    truth: Truth
    text: str

    def times(self, words):
        """Of the trace's lines that have them, in ns"""
        return [round(float(seconds) * 1e6) * 1000
                for seconds in re.findall(rf" (\d+\.\d+): [^\n]*?{re.escape(words)}", self.text)]

    def first(self, cause):
        return next(hitch for hitch in self.truth.hitches if hitch.cause == cause)


def write_minute(tool, folder):
    plants = [Plant(MINUTE_CAUSES[n % 6], 100 + 180 * n, 1,
                    10**6 * (400 if n == FREEZE else 20 + n % 5 * 4), n + 1) for n in range(29)]
    world = draw(3, frames=5400, hz=90, interval=1, pacing="xr", compositor=True, tgid=True,
                 threaded=True, batches=2, bystanders=frozenset(), recorded=frozenset(GROUPS),
                 frequency_events="pwrlevel", plants=tuple(plants))
    with (folder / "minute.txt").open("w") as file:
        truth = simulate(world, file)
    run_report(tool, folder / "minute.txt", "--html", folder / "minute.html")
    rare = re.compile("camera_hal|overlay|decoder|kworker|binder|GC.Collect|ctx=1[125] ")
    with (folder / "minute.txt").open() as file:
        return Minute(folder / "minute.html", truth, "".join(filter(rare.search, file)))


def report_long_session(tool: Path, page: Path, seconds: int, frames_to_a_hitch: int, calls: int,
                        *options: str) -> Path:
    with subprocess.Popen([build_generator("long_session"), str(seconds), str(frames_to_a_hitch),
                           str(calls)], stdout=subprocess.PIPE) as generator:
        subprocess.run([tool, "report", "-", "--html", page, *options], stdin=generator.stdout,
                       stdout=subprocess.DEVNULL, check=True)
    return page


def settle(browser):
    browser.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")


def load(browser, page):
    # To load the same address again would keep its state.
    browser.get("about:blank")
    browser.get(page.as_uri())
    browser.execute_script("window.errors = []; window.onerror = error => errors.push(error)")
    settle(browser)


def load_in_frame(browser, page, width, height):
    """A browser's window cannot be as narrow as a phone."""
    outer = page.with_name("outer.html")
    outer.write_text(f'<link rel="icon" href="data:,"><iframe src="{page.name}" width={width} '
                     f'height={height} style="border: 0"></iframe>')
    load(browser, outer)
    browser.switch_to.frame(0)
    settle(browser)


def find(browser, selector):
    return browser.find_element(By.CSS_SELECTOR, selector)


def click(browser, selector):
    find(browser, selector).click()
    settle(browser)


def choose(browser, selector, value):
    browser.execute_script("""const [select, value] = arguments;
        select.value = value;
        select.dispatchEvent(new Event("change"));""", find(browser, selector), value)


def ms_on_page(browser, ns):
    return (ns - browser.execute_script("return data.origin")) / 1e6


def show_button(browser, hitch):
    """That of the card whose sentence has the hitch's time"""
    buttons = browser.execute_script("""return [...document.querySelectorAll(".hitch")]
        .filter(card => Math.abs(card.textContent.match(/at (\\S+) s/)[1] - arguments[0]) < 0.01)
        .map(card => card.querySelector("button"))""", hitch.start_ns / 1e9)
    assert len(buttons) == 1
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", buttons[0])
    return buttons[0]


def point(browser, canvas, x, y):
    element = browser.find_element(By.ID, canvas)
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    return element, x - element.size["width"] / 2, y - element.size["height"] / 2


def move_to(browser, place):
    return ActionChains(browser, duration=0).move_to_element_with_offset(*place)


def spot(browser, ms, y=GAME_ROW_Y):
    """That moment of the timeline, as an element and an offset from its middle"""
    return point(browser, "timeline", browser.execute_script("return xOf(arguments[0])", ms * 1e6),
                 y)


def tip_at(browser, ms, y=GAME_ROW_Y):
    move_to(browser, spot(browser, ms, y)).perform()
    return text_of(browser, "tip")


def text_of(browser, name):
    settle(browser)
    return browser.find_element(By.ID, name).text


def press(browser, keys, name="range"):
    ActionChains(browser).send_keys(keys).perform()
    return text_of(browser, name)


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


def shaded_ms(browser):
    """The first and last moment that is shaded yellow, going by the lanes' top line of pixels"""
    return browser.execute_script("""
        const pixels = byId("timeline").getContext("2d").getImageData(0, 0, width, 1).data;
        const xs = [...Array(width).keys()].filter(x =>
            Math.min(pixels[4 * x], pixels[4 * x + 1]) > pixels[4 * x + 2] + 40);
        return xs.length ? [xs[0], xs.at(-1) + 1].map(x => timeAt(x) / 1e6) : null;""")


def words_on(browser, canvas):
    """Each text that is drawn there, with its left edge, its right edge and how far down it is"""
    return browser.execute_script("""const pen = byId(arguments[0]).getContext("2d"), words = [];
        pen.fillText = (text, x, y) =>
            words.push([`${text}`, x, x + pen.measureText(text).width, y]);
        redrawAll();
        draw();
        delete pen.fillText;
        return words;""", canvas)


def lane_of(browser, name):
    """The top of the lane that has that label, and what is written under the label"""
    labels = [(y, text) for text, left, _, y in words_on(browser, "timeline") if left < 10]
    top = next(y for y, text in labels if name in text) - 13
    return top, [text for y, text in labels if top + 13 < y < top + 45]


def in_sight(browser, selector):
    return browser.execute_script("""const all = [...document.querySelectorAll(arguments[0])];
        return all.length > 0 && all.map(one => one.getBoundingClientRect()).every(box =>
            box.width && box.top > -1 && box.bottom <= innerHeight && box.left >= 0 &&
            box.right <= innerWidth);""", selector)
