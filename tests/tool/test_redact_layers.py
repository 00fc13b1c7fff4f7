# SPDX-License-Identifier: GPL-2.0
"""What redaction keeps of SurfaceFlinger's counters and of markers, in traces with no batches"""

import random
import re
from dataclasses import replace

import pytest

from scenes.score import report_of

from . import events as ev, wire
from .model import MS, US
from .samples import OTHER, T0
from .test_redact import redact
from .test_redact_answer import compare_each_process
from .test_redact_secrets import FLINGER, other_process, word, written

PERIOD = 10 * MS
LATE = 20
MAIN = ev.Task(ev.APP.pid, ev.APP.pid, ev.APP.process[-15:], ev.APP.process)
OWN = f"{ev.APP.process}/Main#0"
PREFIXES = pytest.mark.parametrize("prefix", ["", "BufferTX - "], ids=["android 11", "android 12"])


def at(ns, task, *texts):
    return [replace(event, ns=ns + i * 10 * US) for i, event in enumerate(written(task, *texts))]


def ticks():
    return [*at(T0, MAIN, "I|1000|start"), *(
        event for n in range(42) for event in at(T0 + n * PERIOD, FLINGER,
                                                 f"C|600|VSYNC-sf|{n % 2}"))]


def window(task, counter, offset_ns=3 * MS, floor=0):
    """It has a frame for each tick but one."""
    events = []
    for ns in (T0 + n * PERIOD for n in range(40) if n != LATE):
        events += [*at(ns + offset_ns, task, f"B|{task.pid}|queueBuffer"),
                   *at(ns + offset_ns + 200 * US, task, f"E|{task.pid}")]
        if counter:
            events += [*at(ns + offset_ns + 100 * US, FLINGER, f"C|600|{counter}|{floor + 1}"),
                       *at(ns + PERIOD + MS, FLINGER, f"C|600|{counter}|{floor}")]
    return events


def recorded(events):
    return wire.as_perfetto(ticks() + events, "dense")


def surfaces(tool, trace):
    return {surface["name"]: surface["unjudged"] or surface["due"]
            for context in report_of(tool, trace)["contexts"] for surface in context["surfaces"]}


@PREFIXES
@pytest.mark.parametrize("form, keep", [
    (recorded, "1000"), (recorded, ev.APP.process),
    *((lambda events, tgid=tgid: ev.as_text(ticks() + events, tgid), keep)
      for tgid in (True, False) for keep in ("1000", MAIN.comm))])
def test_a_kept_apps_layer_stays_and_anothers_goes(tool, prefix, form, keep):
    trace = form(window(ev.APP, prefix + OWN) + window(OTHER, f"{prefix}Secret#0", 6 * MS))
    output = redact(tool, trace, keep)
    assert surfaces(tool, output) == {OWN: "latches"} and b"ecret" not in output
    assert [[hitch["missed"] for hitch in context["hitches"]]
            for context in report_of(tool, output)["contexts"]] == [[1]]


@PREFIXES
@pytest.mark.parametrize("keep", [[], ["1000"], ["1000", "600"]], ids=str)
def test_no_secret_of_a_layer_or_a_display_changes_a_byte(tool, prefix, keep):
    """One hidden layer rises just as the kept app queues, and so passes for that app's."""
    def trace(secrets):
        main, thread = other_process(secrets)
        names = [f"{prefix}{word(secrets)}/{word(secrets).title()}#{n}" for n in range(2)]
        return recorded(window(ev.APP, names[0]) + window(thread, names[1], 6 * MS)
                        + at(T0, thread, f"C|{main.pid}|HW_VSYNC_{secrets.getrandbits(60)}|1",
                             f"C|{main.pid}|PrevFramePending {word(secrets)}|{main.pid}",
                             f"B|{main.pid}|xrWait {word(secrets)}", "E"))

    one, other = (redact(tool, trace(random.Random(seed)), *keep) for seed in range(2))
    assert one == other
    assert not keep or "latches" in surfaces(tool, one).values()


def test_a_counter_that_passes_for_a_layers_keeps_no_large_value(tool):
    one, other = (redact(tool, recorded(window(ev.APP, f"BufferTX - {OWN}", floor=floor)), "1000")
                  for floor in (1234, 5678))
    assert one == other and OWN.encode() in one


@PREFIXES
def test_an_app_with_no_layer_stays_off_the_screen(tool, prefix):
    trace = recorded(window(ev.APP, None) + window(OTHER, f"{prefix}Secret#0", 8 * MS))
    output = redact(tool, trace, "1000")
    assert surfaces(tool, trace)[None] == "off_screen"
    assert surfaces(tool, output) == {None: "off_screen"} and b"ecret" not in output


@PREFIXES
def test_hidden_apps_are_not_judged_by_a_kept_surfaceflingers_counters(tool, prefix):
    output = redact(tool, recorded(window(OTHER, f"{prefix}Secret#0")), "600")
    assert list(surfaces(tool, output).values()) == ["off_screen"]


@PREFIXES
def test_windows_that_differ_only_in_a_number_stay_apart(tool, prefix):
    trace = recorded(window(ev.APP, f"{prefix}Popup#1")
                     + window(ev.APP, f"{prefix}Popup#2", 7 * MS))
    assert list(surfaces(tool, redact(tool, trace, "1000")).values()) == ["latches"] * 2


@pytest.mark.parametrize("name", [
    "Popup#1", f"Splash Screen {OTHER.process}#1", f"{ev.APP.process}/{'Long' * 18}#1"])
def test_a_layers_counter_and_its_frames_still_agree(tool, name):
    frames = b"".join(
        wire.app_frame(ns + MS, ns + 4 * MS, 4 * n + actual, n + 1, ev.APP.pid, f"TX - {name}",
                       actual, n + 1001)
        + wire.display_frame(ns + 6 * MS, ns + PERIOD, 4 * n + 2 + actual, n + 1001, 600, actual)
        for n, ns in enumerate(range(T0, T0 + 40 * PERIOD, PERIOD)) for actual in (False, True)
        if n != LATE)
    trace = recorded(window(ev.APP, f"BufferTX - {name}") + at(T0, OTHER, "I|0|x")) + frames
    assert list(surfaces(tool, trace).values()) == ["frame_timeline"]
    assert compare_each_process(tool, trace) and b"ecret" not in redact(tool, trace, "1000")


def test_a_late_surfaceflinger_is_still_to_blame(tool):
    """It works through one tick, and so latches two buffers at the next."""
    tick_ns, counter = T0 + 11 * PERIOD, f"C|600|{OWN}|"
    trace = recorded([
        *(event for event in window(ev.APP, OWN)
          if event.task != FLINGER or not tick_ns < event.ns < tick_ns + PERIOD),
        *at(tick_ns - 8 * MS, FLINGER, "B|600|composite secret"),
        *at(tick_ns + 2 * MS, FLINGER, "E|600"), *at(tick_ns + 3100 * US, FLINGER, counter + "2")])
    output = redact(tool, trace, "1000")
    for one in trace, output:
        assert "compositor" in [hitch["causes"][0]["cause"]
                                for hitch in report_of(tool, one)["contexts"][0]["hitches"]]
    assert b"secret" not in output


def test_two_displays_stay_apart(tool):
    trace = wire.as_perfetto(window(ev.APP, None) + [
        event for display, period_ns in enumerate((PERIOD, 17 * MS)) for n in range(60 - display)
        for event in at(T0 + n * period_ns, FLINGER, f"C|600|HW_VSYNC_{display}|{n % 2}")], "dense")
    assert report_of(tool, redact(tool, trace, "1000"))["refresh_hz"] == pytest.approx(100)


def test_a_trace_that_was_cut_short_keeps_its_length(tool):
    trace = ev.as_text(ticks() + window(ev.APP, OWN)
                       + at(T0 + 2000 * MS, OTHER, "I|0|x", "I|0|y"))[:-1]
    assert report_of(tool, trace)["contexts"][0]["pauses"] and compare_each_process(tool, trace)


def test_markers_have_equal_stems_afterwards_exactly_if_they_had_before(tool):
    texts = [f"lock of pid {OTHER.tid} held", f"lock of pid {ev.APP.tid} held",
             f"lock of pid {OTHER.tid} free", f"bind {OTHER.process} 1 of 2",
             f"bind {OTHER.process} 33 of 44", f"bind {OTHER.process}.more", "bind 5", "bind 66",
             f"{'7' * 70} {OTHER.process}", f"7 {OTHER.process}"]
    output = redact(tool, recorded(at(T0, OTHER, "I|0|x") + [
        event for n, text in enumerate(texts)
        for event in at(T0 + n * MS, ev.APP, f"B|1000|<{text}", "E")]), "1000")
    shown = [text.decode() for text in re.findall(rb"<(?:lock|bind|7* )[ -~]*", output)]

    def classes(names):
        stems = [re.sub(r"\d", "", name) for name in names]
        return [stems.index(stem) for stem in stems]

    assert b"ecret" not in output and classes(shown) == classes(texts)


def test_a_hidden_threads_name_takes_no_role_from_a_marker(tool):
    trace = recorded(window(ev.APP, OWN) + at(T0, replace(OTHER, comm="queueBuffer"), "I|0|x"))
    assert surfaces(tool, redact(tool, trace, "1000")) == {OWN: "latches"}
