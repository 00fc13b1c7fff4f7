# SPDX-License-Identifier: GPL-2.0
"""Each row of the series table reads its events alike from every format."""

import subprocess
from dataclasses import replace

import pytest

from . import events as ev
from .model import MS
from .run import convert
from .samples import OTHER, T0, steady
from .series_events import Point, event, examples, marker
from .trace_dat import as_trace_dat
from .wire import bundles

EXAMPLES = examples()
BATCHES = steady(2)


def points_of(printer, data):
    lines = subprocess.run([printer, "-"], input=data, stdout=subprocess.PIPE, check=True).stdout
    rows = (line.split("\t") for line in lines.decode().splitlines())
    return [(int(ns),
             Point(name, float(value), edge, int(pid), int(tid), int(key), text, *map(int, more)))
            for ns, name, edge, pid, tid, key, value, *more, text in rows]


def with_batches(*events, task=ev.APP):
    return BATCHES + [replace(one, ns=T0 + n * MS, task=task) for n, one in enumerate(events)]


def as_fields(events):
    """As Perfetto's export and trace-cmd report -R print events: by the record's own names"""
    def pairs(one):
        return " ".join(f"{name}={{{name}}}" for name in one.fields)

    return ev.as_text(replace(one, text=pairs(one)) for one in events)


FORMS = {"text": ev.as_text, "fields": as_fields, "trace.dat": as_trace_dat,
         "perfetto": lambda events: b"".join(bundles(events, "legacy")),
         "perfetto typed": lambda events: b"".join(bundles(events, "typed"))}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_event_means_the_same_in_every_format(printer, name):
    example, expected = EXAMPLES[name]
    for form, write in FORMS.items():
        found = points_of(printer, write(with_batches(example)))
        assert found == [(T0, point) for point in expected], form
        for (_, point), wanted in zip(found, expected):
            assert wanted.second in (None, point.second), form
            assert wanted.third in (None, point.third), form


def test_every_row_has_an_example(printer):
    tried = {point.name for _, points in EXAMPLES.values() for point in points}
    assert set(subprocess.check_output(printer, text=True).split()) - tried == {"vsync_panel"}


@pytest.mark.parametrize("fields, text", [
    (lambda letter: dict(trace_type=ord(letter), pid=1000, trace_name="vblank_irq", value=0),
     "{trace_type:c}|{pid}|{trace_name}|{value}"),
    (lambda letter: dict(pid=1000, trace_name="vblank_irq", trace_begin=int(letter == "B")),
     "LETTER|{pid}|{trace_name}")], ids=["sde", "mdss"])
def test_the_panels_interrupt_is_a_marker_and_a_vsync(printer, fields, text):
    events = with_batches(*(event("tracing_mark_write", text.replace("LETTER", letter),
                                  **fields(letter)) for letter in "BE"))
    for form, write in FORMS.items():
        assert [(ns, p.name, p.edge, p.tid) for ns, p in points_of(printer, write(events))] == [
            (T0, "marker", "B", 1010), (T0, "vsync_panel", "-", 0),
            (T0 + MS, "marker", "E", 1010)], form


@pytest.mark.parametrize("before", [
    "0:", "print: tracing_mark_write:", "print:                0xffffffc0101d4e38:", "print:",
    "ftrace:print: ffffffc0101d4e38", "dpu_tracing_mark_write:",
    "print:  ip=tracing_mark_write buf="])
def test_a_marker_by_any_name(printer, before):
    text = ev.as_text(with_batches(marker("B|1000|draw: sky")))
    before += "" if before.endswith("=") else " "
    assert points_of(printer, text.replace(b"tracing_mark_write: ", before.encode())) == [
        (T0, Point("marker", 0, "B", 1000, 1010, text="draw: sky"))]


def test_a_tasks_ends_pair_by_name_and_cookie_on_any_thread(printer):
    begins = with_batches(*map(marker, ["S|1000|load|0", "S|1000|save|0", "S|1000|load|1",
                                        "G|1000|disk|read|0"]))
    ends = with_batches(*map(marker, ["F|1000|load|0", "F|1000|save|0", "F|1000|load|1",
                                      "H|1000|disk|0"]), task=OTHER)
    first, last = ([p for _, p in points_of(printer, ev.as_text(part))] for part in (begins, ends))
    assert [(p.name, p.edge, p.text, p.value) for p in first] == [
        ("app_task", "B", text, cookie)
        for text, cookie in (("load", 0), ("save", 0), ("load", 1), ("disk|read", 0))]
    assert len({p.key for p in first}) == 4
    assert [(p.edge, p.pid, p.tid, p.key) for p in last] == [
        ("E", p.pid, p.tid, p.key) for p in first]


def test_a_rings_address_is_not_taken_for_its_number(printer):
    switch = event("adreno_preempt_trigger", "", cur=0xffffffc012345600, next=0xffffffc012345700)
    ((_, point),) = points_of(printer, as_trace_dat(with_batches(switch)))
    assert (point.value, point.second) == (-1, -1)


@pytest.mark.parametrize("form", ["text", "trace.dat"])
def test_a_vendors_own_form_of_a_series_costs_no_batch(tool, printer, form):
    data = FORMS[form](with_batches(event("kgsl_buslevel", "level=high", level=3)))
    result = convert(tool, data)
    assert len(result.rows) == 2 and "kgsl_buslevel" in result.messages
    assert points_of(printer, data) == []
