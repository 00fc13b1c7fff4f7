# SPDX-License-Identifier: GPL-2.0
"""Files as people really save them, files that earlier releases wrote, and our own timelines"""

import gzip
import json
import zlib

import pytest
import zstandard

from . import events as ev
from .model import MS
from .run import Result, convert, run
from .samples import T0, busy_system, module_records
from .test_hitches import GAPS
from .report_input import lost, write_trace
from .trace_dat import as_trace_dat
from .wire import as_perfetto

TEXT = ev.as_text(busy_system())
PROMPT = b"kona:/ # exit\n"
OLD_SYSTRACE = (b'<!DOCTYPE HTML>\n<script>\nvar linuxPerfData = "\\\n'
                + TEXT.replace(b"\n", b"\\n\\\n")[:-2] + b'";\n</script>\n')


@pytest.mark.parametrize("data", [
    *(b"TRACE:\n" + zlib.compress(TEXT, level) for level in (0, 1, 5, 9)), zlib.compress(TEXT),
    OLD_SYSTRACE, OLD_SYSTRACE.replace(b"\n", b"\r\n")], ids=lambda data: data[:10].hex())
def test_reads_like_plain_text(tool, data):
    result = convert(tool, data)
    assert result.rows == convert(tool, TEXT).rows and "warning" not in result.messages


@pytest.mark.parametrize("whole", [
    b"TRACE:\n" + zlib.compress(TEXT), gzip.compress(TEXT), zstandard.compress(TEXT),
    as_perfetto(busy_system())], ids=["atrace", "gzip", "zstd", "perfetto"])
def test_other_bytes_after_a_whole_trace_get_a_warning(tool, whole):
    result = convert(tool, whole + PROMPT)
    assert result.rows == convert(tool, whole).rows and "ignoring what follows" in result.messages


def test_interrupted_line_is_left_out(tool):
    cut = TEXT[:TEXT.rindex(b"active=") + 9]
    result = convert(tool, cut + b"^C\n130|" + PROMPT)
    assert "cut short" in result.messages
    assert [row["quality"] for row in result.rows].count("ok") == 15


@pytest.mark.parametrize("form", [ev.as_text, as_perfetto, as_trace_dat])
def test_a_conversion_says_once_what_it_left_out(tool, form):
    strange = [ev.Event(T0 + n * MS, "vendor_thing", dict(n=n), text="n={n}") for n in range(3)]
    assert convert(tool, form(busy_system() + strange)).messages.count(
        "left out 3 events of 1 kind that this tool does not read: vendor_thing (3)") == 1


def summary(tool, data):
    result = json.loads(run(tool, "report", "--json=-", "-", data=data).output)
    return (result["verdict"], result["batches"], result["render_stages"],
            [(one["ctx"], one["process"], one["gpu_ns"], one["hitches"])
             for one in result["contexts"]],
            [(one["name"], one["mean"]) for one in result["series"]])


def test_a_timeline_of_ours_reports_as_its_input_did(tool, tmp_path):
    stutter = write_trace(tmp_path / "trace", [*GAPS, lost(500, 510, 3, 1)]).read_bytes()
    for data in TEXT, TEXT[:-9], stutter, ev.as_text(module_records()), as_perfetto(busy_system()):
        timeline = convert(tool, data, "-f", "pftrace").output
        assert summary(tool, timeline) == summary(tool, data)
        assert convert(tool, timeline).rows == convert(tool, data).rows
        assert len(convert(tool,
                           run(tool, "redact", "-", "-o-", data=timeline).output).rows) == len(
            convert(tool, data).rows)


@pytest.mark.parametrize("name, timed, words", [
    ("traceconv.txt", 48, ""), ("perf-script.txt", 20, ""), ("level9.ctrace", 20, ""),
    ("atrace-z-tail.bin", 20, "ignoring what follows"), ("old-systrace.html", 20, ""),
    ("interrupted.txt", 39, "cut short"), ("log-after.pftrace", 40, "ignoring what follows"),
    ("atrace-z-crlf.bin", None, "adb shell"), ("chrome.json", None, "Chrome's JSON"),
    ("drm-msm.txt", None, "upstream drm/msm")])
def test_known_cases(tool, shared_data, name, timed, words):
    result = convert(tool, (shared_data.parent / "cases/inputs" / name).read_bytes())
    assert words in result.messages
    assert (f": {timed} timed" in result.messages) if timed else (result.status,
                                                                  result.output) == (1, b"")


@pytest.mark.parametrize("name", ["record-module", "redacted", "record-kgsl"])
def test_released_captures_give_their_csv(tool, shared_data, name):
    folder = shared_data.parent / "compat"
    then = Result(0, (folder / f"{name}.csv").read_bytes(), "").rows
    now = convert(tool, (folder / f"{name}.tsync").read_bytes()).rows
    # From KGSL's events the bound is worked out afresh, and the first release's was too narrow.
    columns = [column for column in then[0] if (name, column) != ("record-kgsl", "error_ns")]
    assert [[row[column] for column in columns] for row in now] == [
        [row[column] for column in columns] for row in then]
