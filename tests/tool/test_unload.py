# SPDX-License-Identifier: GPL-2.0
"""A trace in which the module was unloaded has a warning and a hole, whatever its format."""

import json

import pytest

from . import events as ev
from .model import SECOND
from .run import run
from .samples import T0, module_records, steady
from .trace_dat import as_trace_dat
from .wire import as_perfetto

UNLOAD_NS = T0 + 31 * SECOND
WARNING = "adreno_tsync was unloaded during the recording"
FORMATS = {
    "text": ev.as_text,
    "text with keys": lambda events: ev.as_text(events).replace(b"_free: ", b"_free: name="),
    "legacy": lambda events: as_perfetto(events, "legacy"),
    "dense": lambda events: as_perfetto(events, "dense"),
    "trace.dat": as_trace_dat,
}
each_format = pytest.mark.parametrize("form", FORMATS)
each_source = pytest.mark.parametrize("source", [module_records, steady])


def unload(name="adreno_tsync"):
    return ev.Event(UNLOAD_NS, "module_free", dict(name=name))


def report(tool, data):
    result = run(tool, "report", "-", data=data)
    assert result.status == 0, result.messages
    return " ".join(result.output.decode().split()), result.messages


@each_format
@each_source
def test_unload_is_a_warning_and_a_hole(tool, form, source):
    text, messages = report(tool, FORMATS[form]([*source(), unload()]))
    assert messages.count(WARNING) == 1
    assert "Verdict: incomplete" in text and "has 1 hole" in text
    assert "the module was unloaded" in text and "overflowed" not in text


@each_format
@pytest.mark.parametrize("name", ["wlan", "adreno_tsync_x", "adreno"])
def test_other_modules_do_not_matter(tool, form, name):
    text, messages = report(tool, FORMATS[form]([*module_records(), unload(name)]))
    assert "Verdict: trusted" in text and WARNING not in messages


@pytest.mark.parametrize("source, to_ns", [(module_records, None), (steady, UNLOAD_NS)])
def test_hole_begins_at_the_last_event_that_was_kept(tool, tmp_path, source, to_ns):
    run(tool, "convert", "-", "-o", tmp_path / "out.json", data=as_perfetto([*source(), unload()]))
    [hole] = json.loads((tmp_path / "out.json").read_text())["lost"]
    assert (hole["from_ns"], hole["to_ns"]) == (max(event.ns for event in source()), to_ns)


def test_redaction_keeps_the_hole(tool, tmp_path):
    redacted = tmp_path / "redacted.tsync"
    run(tool, "redact", "-", "--keep", "1000", "-o", redacted,
        data=as_perfetto([*module_records(), unload(), unload("secret_driver")]))
    text, messages = report(tool, redacted.read_bytes())
    assert "Verdict: incomplete" in text and WARNING in messages
    assert b"secret_driver" not in redacted.read_bytes()


def test_emptied_buffer_is_explained(tool):
    result = run(tool, "report", "-", data=ev.as_text([unload()]))
    assert result.status and WARNING in result.messages
