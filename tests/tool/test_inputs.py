# SPDX-License-Identifier: GPL-2.0
"""Every format gives the same rows, however it was saved, and bad input is refused by name."""

import bz2
import gzip
import io
import json
import lzma
import re
import subprocess
import tarfile
import zlib

import pytest
import zstandard

from . import events as ev
from .build import ROOT, build_generator
from .model import MS, SECOND, US
from .run import convert, run
from .samples import T0, busy_system, module_records, steady
from .timeline import decode
from .trace_dat import as_trace_dat
from .wire import (BOOT, ENCODINGS, FTRACE_SEQUENCE, MONO_RAW, as_perfetto, bundle, bundles, nest,
                   packet, put, snapshot, varint)

TEXT = ev.as_text(busy_system())
PERFETTO = as_perfetto(busy_system())
LINES = TEXT.splitlines(keepends=True)
SYSTRACE = b"""<!DOCTYPE html>
<html><script>var viewer = "%s";</script>
<!-- BEGIN TRACE -->
  <script class="trace-data" type="application/text">
%s  </script>
<!-- END TRACE -->
</html>"""


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def timing(rows):
    return [(row["ctx"], row["timestamp"], row["tid"], row["thread"], row["flags"], row["quality"],
             round(int(row["start_ns"]), -3), round(int(row["end_ns"]), -3)) for row in rows]


def test_a_row_holds_what_the_events_said(tool):
    events = steady()
    events[-1].fields |= dict(submitted_to_rb=events[-1].fields["start"] - 192, active=19_200,
                              retired_on_gmu=events[-1].fields["retire"] + 384)
    row, ns = convert(tool, as_perfetto(events)).rows[-1], T0 + 190 * MS
    times = dict(queued_ns=ns - 100 * US, submit_ns=ns, ring_ns=ns + 990 * US, start_ns=ns + MS,
                 end_ns=ns + 3 * MS, gmu_retire_ns=ns + 3020 * US, retired_ns=ns + 3060 * US,
                 active_ns=MS)
    assert {name: int(row.pop(name)) for name in times} == pytest.approx(times, rel=0, abs=100)
    assert 100 * US < int(row.pop("error_ns")) < 105 * US  # from its queued event
    assert row == dict(
        ctx="7", timestamp="20", prio="8", rb="2", flags="256", pid="1000", tid="1010",
        thread="RenderThread", process="com.example.game", ready_ns="", epoch="1",
        start_ticks=str(events[-1].fields["start"]), end_ticks=str(events[-1].fields["retire"]),
        boot_offset_ns="0", quality="ok", clock="boot")


PERFETTO_FORMS = {
    "legacy": as_perfetto(busy_system(), "legacy"),
    "dense": as_perfetto(busy_system(), "dense"),
    "gzip": gzip.compress(PERFETTO),
    "two gzip members": gzip.compress(PERFETTO[:999]) + gzip.compress(PERFETTO[999:]),
    "zstd": zstandard.compress(PERFETTO),
    "zlib packets": packet(put(50, zlib.compress(PERFETTO))),
    "zstd packets": packet(put(133, zstandard.compress(PERFETTO))),
    "zlib packets in gzip": gzip.compress(packet(put(50, zlib.compress(PERFETTO)))),
}


@pytest.mark.parametrize("form", PERFETTO_FORMS)
def test_perfetto_forms_read_alike(tool, form):
    result = convert(tool, PERFETTO_FORMS[form], "-q")
    assert len(result.rows) == 16
    assert (result.rows, result.messages) == (convert(tool, PERFETTO).rows, "")


TEXT_FORMS = {
    "CRLF": TEXT.replace(b"\n", b"\r\n"),
    "CR CR LF": TEXT.replace(b"\n", b"\r\r\n"),
    "CR": TEXT.replace(b"\n", b"\r"),
    "BOM": b"\xef\xbb\xbf" + b"".join(LINES[6:]),
    "UTF-16": TEXT.decode().replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian": ("\ufeff" + TEXT.decode()).encode("utf-16-be"),
    "chatter": b"* daemon started successfully\ncapturing trace... done\nTRACE:\n" + TEXT,
    "blank lines": b"\n\n" + TEXT.replace(b"\n", b"\n\n"),
    "a prompt after it": TEXT + b"quest:/ $ n=1\n",
    "no flags": ev.as_text(busy_system(), flags=False),
    "tabs": re.sub(b" +", b"\t", ev.as_text(e for e in busy_system() if "sched" not in e.name)),
    "gzip": gzip.compress(TEXT),
    "atrace -z": b"capturing trace... done\nTRACE:\n" + zlib.compress(TEXT),
    "systrace": SYSTRACE % (b"x" * 200_000, TEXT),
    "new fields": TEXT.replace(b" rb_id=", b" colour=blue rb_id="),
    "5.4's spelling": TEXT.replace(b"ctx_prio=", b"prio=").replace(b"to_rb=0", b"to_rb=0,"),
    "5.4's unwritten recovery": TEXT.replace(b"recovery=none", b"recovery=replay|skipib"),
}


@pytest.mark.parametrize("form", TEXT_FORMS)
def test_text_forms_read_alike(tool, form):
    result = convert(tool, TEXT_FORMS[form], "-q")
    assert len(result.rows) == 16
    assert (result.rows, result.messages) == (convert(tool, TEXT).rows, "")


def test_text_and_perfetto_agree(tool):
    assert timing(convert(tool, TEXT).rows) == timing(convert(tool, PERFETTO).rows)


def test_without_a_tgid_column_the_process_is_unknown(tool):
    rows = convert(tool, ev.as_text(steady(), tgid=False)).rows
    assert set(columns(rows, "pid", "tid", "process")) == {("", "1010", "")}


def test_systrace_names_processes_by_its_dump(tool):
    dump = (b"PROCESS DUMP\nUSER PID PPID VSZ RSS WCHAN PC S NAME COMM\n"
            b"u0_a12 1000 600 3700 200 SyS_epoll+ 0 S com.example.game app_process64\n"
            b"USER PID TID CMD\nu0_a12 1000 1010 RenderThread\n")
    rows = convert(tool, SYSTRACE % (b"", dump + ev.as_text(steady(), tgid=False))).rows
    assert set(columns(rows, "pid", "process")) == {("1000", "com.example.game")}


def test_recovery_is_believed_before_5_4(tool):
    text = re.sub(rb", dq_id=.*", b"", ev.as_text(steady())).replace(b"y=none", b"y=replay", 1)
    assert [row["quality"] for row in convert(tool, text).rows[:2]] == ["faulted", "ok"]


@pytest.mark.parametrize("comm, in_csv, in_json", [
    ("Jit thread pool", None, None), ("a-1-2", None, None), ("[x] (7) [001]", None, None),
    ('say "a,b"', None, None), ("-1 [0] 1.0: a:", "'-1 [0] 1.0: a:", None),
    ("=1+1", "'=1+1", None), ("back\\slash", None, None), ("渲染\U0001f3ae", None, None),
    ("\x1b[2J\u202e", "?[2J?", "?[2J?"), ("x thread=y", None, None), ("a\u200fb", "a?b", "a?b"),
    ("+1", "'+1", None), ("@SUM(A1)", "'@SUM(A1)", None)])
def test_thread_names_stay_text(tool, comm, in_csv, in_json):
    task = ev.Task(50, 51, comm)
    for events in steady(task=task), [ev.module_batch(T0, T0, 1, task)]:
        for data in ev.as_text(events), ev.as_text(events).decode().encode("utf-16"):
            rows = convert(tool, data).rows
            assert set(columns(rows, "pid", "tid", "thread")) == {("50", "51", in_csv or comm)}
        batches = json.loads(convert(tool, ev.as_text(events), "-f", "json").output)["batches"]
        assert batches[0]["thread"] == (in_json or comm)


@pytest.mark.parametrize("form", ["text", "trace.dat", *ENCODINGS[1:]])
def test_the_modules_records_come_through_unchanged(tool, form):
    events = module_records(boot_offset_ns=-5)
    events[1].fields["quality"] = 0x18
    data = (ev.as_text(events) if form == "text" else as_trace_dat(events) if form == "trace.dat"
            else as_perfetto(events, form))
    rows = convert(tool, data).rows
    assert columns(rows[:2], "quality", "rb", "clock") == [
        ("ok", "", "mono_raw"), ("replayed|faulted", "", "mono_raw")]
    for row, event in zip(rows, events, strict=True):
        for name in event.fields.keys() - {"quality", "rb"}:
            assert row[name] == str(event.fields[name] or "")


def test_the_modules_records_are_preferred_to_kgsls_events(tool):
    data = as_perfetto(module_records(5, 0) + steady(20))
    assert len(convert(tool, data).rows) == 5
    assert len(convert(tool, data, "--from-kgsl").rows) == 20


@pytest.mark.parametrize("events", [module_records(20), steady(20)], ids=["module", "kgsl"])
def test_a_trace_saved_twice_into_one_file_has_each_batch_once(tool, events):
    result = convert(tool, 2 * ev.as_text(events))
    assert [int(row["timestamp"]) for row in result.rows] == list(range(1, 21))
    assert "20 retired events repeat" in result.messages


def test_the_modules_other_events_in_text(tool):
    prefix = "     kworker/1:1-30 [001] ..... 1030.500000: adreno_tsync_"
    submit = (f"{prefix}submit: ctx=3 timestamp=9 prio=8 rb=2 flags=0x100 pid=5 tid=6 queued_ns=70 "
              "ready_ns=0 submit_ns=90 boot_offset_ns=0 quality=ok thread=a b\n")
    clock = (f"{prefix}clock: cause=verdict state=unreliable reason=end_after_retired source=sync "
             "epoch=2 sample_ns=5 anchor_ticks=6 anchor_ns=7 mult=8 shift=9 width=64 error_ns=1 "
             "error_ppb=2 nominal_hz=19200000 rate_ppb=-3 period_ms=20 spread_ns=4 step_ns=-5 "
             "boot_offset_ns=0\n")
    lost = f"{prefix}lost: where=queue events=8 batches=2 on_cpu=-1 from_ns=10 to_ns=20\n"
    result = convert(tool, (submit + clock + lost).encode(), "-f", "json")
    output = json.loads(result.output)
    assert columns(output["batches"], "timestamp", "thread", "submit_ns", "quality") == [
        (9, "a b", 90, "no_gpu_time|cut_short")]
    assert columns(output["lost"], "where", "cpu", "events", "batches") == [("queue", None, 8, 2)]
    assert (output["state"], output["reason"]) == ("unreliable", "end_after_retired")
    assert "lacks adreno_tsync_cmdbatch" in result.messages
    assert "are unreliable" in result.messages


def test_a_trace_too_big_for_memory_is_sorted_on_disk(tool, tmp_path, monkeypatch):
    batches = 150_000
    data = subprocess.check_output([build_generator("big_trace"), "protobuf", str(4 * batches)])
    lines = convert(tool, data).output.splitlines()[1:]
    assert [line.split(b",", 2)[:2] for line in lines] == [
        [b"%d" % (1 + n % 3), b"%d" % (1 + n // 3)] for n in range(1, batches + 1)]
    assert all(line.endswith(b",ok,boot") for line in lines)

    (tmp_path / "in").write_bytes(data)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    assert "set TMPDIR" in run(tool, "convert", tmp_path / "in", "-o", "-").messages


def test_a_raw_ftrace_clock_is_kept_and_named(tool):
    data = snapshot({BOOT: T0 + 7 * SECOND, MONO_RAW: T0}) + b"".join(
        bundles(steady(), extra=put(5, 4)))
    row = convert(tool, data).rows[0]
    assert (row["clock"], row["boot_offset_ns"]) == ("mono_raw", str(7 * SECOND))
    assert abs(int(row["start_ns"]) - T0 - MS) < US


def test_a_clock_that_time_keeping_steers_gets_a_wider_bound(tool):
    def bounds(*options):
        return sum(int(row["error_ns"]) for row in convert(tool, text, *options).rows)

    text = ev.as_text(steady(2000))
    assert bounds() == bounds("--trace-clock=boot") > bounds("--trace-clock=mono_raw")


def test_another_machines_events_are_left_out(tool):
    other = packet(put(98, 1), nest(1, put(1, 0), nest(2, put(1, T0), nest(535, put(1, 99)))))
    result = convert(tool, PERFETTO + other)
    assert result.rows == convert(tool, PERFETTO).rows
    assert "skipped 1 packets from other machines" in result.messages


def test_compact_sched_names_threads(tool):
    compact = nest(4, put(5, "other"), put(5, "FromCompact"), put(1, varint(T0) + varint(9)),
                   put(2, b"\0\1"), put(3, varint(5) + varint(1010)), put(4, b"\x78\x78"),
                   put(6, b"\0\1"))
    data = b"".join(bundles(steady())) + packet(nest(1, put(1, 2), compact))
    assert convert(tool, data).rows[0]["thread"] == "FromCompact"


def test_a_short_lived_thread_is_known_by_its_birth(tool):
    shell, app = ev.Task(9, 9, "sh"), ev.Task(1000, 1000, "game")
    lives = [
        ev.Event(T0 - 9 * MS, "task_newtask", dict(pid=1000, comm="sh", clone_flags=17), shell),
        ev.Event(T0 - 8 * MS, "task_rename", dict(pid=1000, oldcomm="sh", newcomm="game"), app, 1),
        ev.Event(T0 - 7 * MS, "task_newtask", dict(pid=1010, comm="game", clone_flags=0x10f00),
                 app, 2),
        ev.Event(T0 - 6 * MS, "task_rename", dict(pid=1010, oldcomm="game", newcomm="draw"),
                 ev.APP, 3)]
    rows = convert(tool, b"".join(bundles(lives + steady()))).rows
    assert set(columns(rows, "pid", "thread", "process")) == {("1000", "draw", "game")}


def trace_cmd(*arguments):
    return subprocess.run(["trace-cmd", *arguments], capture_output=True, check=True).stdout


def test_trace_dat_and_its_report_read_alike(tool, tmp_path):
    old, new = tmp_path / "6.dat", tmp_path / "7.dat"
    old.write_bytes(as_trace_dat(busy_system(), "local"))
    trace_cmd("convert", "-i", old, "-o", new, "--file-version", "7", "--compression", "zstd")
    expected = timing(convert(tool, PERFETTO).rows)
    for data in (old.read_bytes(), new.read_bytes(), gzip.compress(old.read_bytes()),
                 trace_cmd("report", old), trace_cmd("report", "-t", "-R", old)):
        assert timing(convert(tool, data).rows) == expected

    old.write_bytes(as_trace_dat(busy_system(), "boot"))
    rows = convert(tool, old.read_bytes()).rows
    assert (timing(rows), rows[0]["clock"]) == (expected, "boot")
    assert timing(convert(tool, trace_cmd("report", old), "--trace-clock", "boot").rows) == expected


def test_a_damaged_chunk_of_a_trace_dat_is_not_taken_for_its_end(tool, tmp_path):
    old, new = tmp_path / "6.dat", tmp_path / "7.dat"
    old.write_bytes(as_trace_dat(steady(200) + [ev.waking(T0, 5, ev.APP, ev.KERNEL, 0)]))
    trace_cmd("convert", "-i", old, "-o", new, "--file-version", "7", "--compression", "zstd")
    data = new.read_bytes()
    assert len(convert(tool, data).rows) == 200
    result = convert(tool, flip(data, data.index(b"\x28\xb5\x2f\xfd", len(data) * 2 // 3)))
    assert result.status == 1 and "trace.dat is damaged" in result.messages


def lossy(form):
    """Batch 11 is in flight while CPU 1 loses events."""
    events = steady()
    retire = events[43]
    if form == "trace.dat":
        return as_trace_dat(events, loss_before=retire)
    if form == "perfetto":
        return (b"".join(bundles(events[:43])) + bundle([retire], extra=put(3, 1))
                + b"".join(bundles(events[44:])))
    line = ev.text_line(retire).encode()
    # As from trace_pipe, there is no header to say how many events were kept.
    return "".join(ev.as_lines(events)).encode().replace(line, form.encode() + b"\n" + line)


@pytest.mark.parametrize("form, count", [
    ("CPU:1 [LOST 12 EVENTS]", 12), ("CPU:1 [LOST EVENTS]", None),
    ("CPU:1 [12 EVENTS DROPPED]", 12), ("##### CPU 1 buffer started ####", None),
    ("perfetto", None), ("trace.dat", None)])
def test_loss_is_reported_and_flags_the_batches_in_it(tool, form, count):
    result = convert(tool, lossy(form), "-f", "json")
    assert "events were lost in 1 place" in result.messages
    output = json.loads(result.output)
    assert [(hole["cpu"], hole["from_ns"], hole["to_ns"], hole["events"])
            for hole in output["lost"]] == [(1, T0 + 93_060 * US, T0 + 103_060 * US, count)]
    assert [b["timestamp"] for b in output["batches"] if "events_lost" in b["quality"]] == [11]


def test_dropped_perfetto_packets_are_a_hole_as_long_as_they_were(tool):
    parts = list(bundles(steady(100)))
    data = b"".join(parts[:9]) + packet(put(42, 1), sequence=FTRACE_SEQUENCE) + b"".join(parts[17:])
    output = json.loads(convert(tool, data, "-f", "json").output)
    (hole,) = output["lost"]
    whole = {batch["timestamp"] for batch in output["batches"] if batch["submit_ns"]}
    harmed = [T0 + n * 10 * MS for n in range(100) if n + 1 not in whole]
    assert len(harmed) == 30
    assert harmed[0] - 110 * MS <= hole["from_ns"] <= harmed[0]
    assert harmed[-1] <= hole["to_ns"] <= harmed[-1] + 110 * MS


def test_a_sequences_first_packet_tells_of_no_loss(tool):
    assert convert(tool, packet(put(42, 1), sequence=FTRACE_SEQUENCE) + PERFETTO,
                   "-q").messages == ""


def test_text_cut_anywhere_yields_only_whole_batches(tool):
    text = ev.as_text(steady())
    last = text.rindex(b"\n", 0, -1) + 1
    for size in *range(last + 20, len(text) - 7, 7), *range(len(text) - 7, len(text) - 1):
        result = convert(tool, text[:size])
        assert "cut short" in result.messages
        assert columns(result.rows[-2:], "quality") == [
            ("ok",), ("never_retired|no_gpu_time|cut_short",)]
    unended = convert(tool, text[:-1], "-q")
    assert (unended.rows, unended.messages) == (convert(tool, text).rows, "")


@pytest.mark.parametrize("zeroes", [700, 70_000])
def test_text_that_ends_in_zeroes_is_cut_short(tool, zeroes):
    result = convert(tool, TEXT + bytes(zeroes))
    assert "cut short" in result.messages
    assert result.rows == convert(tool, TEXT).rows


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_wrapped_text_is_refused_at_any_width(tool, newline):
    lines = ev.as_text(steady(3)).splitlines()
    for width in range(len(lines[-1]) - 1, 100, -3):
        result = convert(tool, b"".join(line[at:at + width] + newline for line in lines
                                        for at in range(0, len(line), width)))
        assert result.status == 1, width
        assert re.search(r"line \d+: .*(was wrapped|has no|bad value)", result.messages)


@pytest.mark.parametrize("name", ["two\nlines", "a\nb\n\nc", "last\n"])
def test_a_newline_in_a_name_costs_no_scheduling_event(tool, name):
    odd = ev.Task(5, 5, name)
    text = ev.as_text(steady() + [
        ev.waking(T0, 0, ev.APP, odd, 0), ev.switch(T0 + MS, 0, ev.APP, 1, odd),
        ev.switch(T0 + 2 * MS, 0, odd, 1, ev.APP),
        ev.Event(T0 + 3 * MS, "task_rename", dict(oldcomm=name),
                 text="pid=5 oldcomm={oldcomm} newcomm=plain oom_score_adj=0")])
    assert convert(tool, text).rows == convert(tool, ev.as_text(steady())).rows
    result = convert(tool, text, "-q", "-f", "pftrace")
    assert result.messages == "" and [
        event.timestamp - T0 for _, event in decode(result.output).sched] == [0, MS, 2 * MS]


def test_each_header_of_joined_text_tells_of_its_own_loss(tool):
    second = ev.as_text(steady(5, 8, first_ns=T0 + SECOND), overwritten=40)
    output = json.loads(convert(tool, ev.as_text(steady(5)) + second, "-f", "json").output)
    assert columns(output["lost"], "from_ns", "to_ns", "events") == [
        (T0 + 43_060 * US, T0 + SECOND - 100 * US, 40)]


@pytest.mark.parametrize("wrap", [bytes, gzip.compress, zstandard.compress])
def test_perfetto_cut_short_yields_whole_packets(tool, wrap):
    whole = wrap(b"".join(bundles(steady(2000))))
    result = convert(tool, whole[:len(whole) * 3 // 4])
    assert result.messages.count("cut short") == 1
    assert 500 < sum(row["quality"] == "ok" for row in result.rows) < 2000


def test_trace_dat_cut_short_yields_whole_pages(tool):
    result = convert(tool, as_trace_dat(steady())[:-5 * 4096 + 30])
    assert "the file is cut short" in result.messages
    # The last CPU has the queued events, one to a page.
    assert [row["tid"] for row in result.rows] == 15 * ["1010"] + 5 * [""]
    assert {row["quality"] for row in result.rows} == {"ok"}


def flip(data, offset):
    return data[:offset] + bytes([data[offset] ^ 0xff]) + data[offset + 1:]


def in_tar(data):
    archive, member = io.BytesIO(), tarfile.TarInfo("trace.txt")
    member.size = len(data)
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        tar.addfile(member, io.BytesIO(data))
    return archive.getvalue()


FIRST = snapshot({BOOT: 1})
CAPTURE = (ROOT / "tests/tool/version-1.tsync").read_bytes()
BAD_INPUTS = {
    "empty": (b"", "is empty"),
    "prose": (b"Dear sir,\nno trace today.\n", "no line of it is an ftrace event"),
    "image": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" * 9, "not a capture"),
    "header alone": (ev.as_text([]), "was tracing on"),
    "zip": (b"PK\3\4" + bytes(40), "zip archive"),
    "tar": (in_tar(TEXT), "tar archive"),
    "xz": (lzma.compress(TEXT), "with xz"),
    "bzip2": (bz2.compress(TEXT), "with bzip2"),
    "gzip twice": (gzip.compress(gzip.compress(TEXT)), "compressed twice"),
    "our own table": (b"ctx,timestamp,prio\n1,2,3\n", "converted table"),
    "JSON": (b'{"version": 1}', "is JSON"),
    "Chrome's JSON": (json.dumps({"traceEvents": [], "systemTraceEvents": TEXT.decode()},
                                 indent=1).encode(), "Chrome's JSON"),
    "atrace through a terminal": ((b"TRACE:\n" + zlib.compress(TEXT)).replace(b"\n", b"\r\n"),
                                  "'adb shell'"),
    "drm/msm": (b"  render-4310 [004] ..... 100.000000: msm_gpu_submit_flush: id=0 pid=4300\n",
                "upstream drm/msm driver"),
    "unmarked UTF-16": (TEXT.decode().encode("utf-16-le"), "no byte order mark"),
    "Perfetto through a terminal": (PERFETTO.replace(b"\n", b"\r\n"), "line ends were altered"),
    "Perfetto through PowerShell": (PERFETTO.decode("cp437").encode("utf-16"), "PowerShell"),
    "capture through PowerShell": (CAPTURE.decode("cp437").encode("utf-16"), "PowerShell"),
    **{f"{name} through PowerShell 7, read as {page}": (
        data.decode(page, "replace").replace("\r\n", "\n").replace("\n", "\r\n").encode(),
        "PowerShell") for page in ("cp437", "cp1252", "utf-8")
       for name, data in dict(Perfetto=PERFETTO, capture=CAPTURE, gz=gzip.compress(TEXT)).items()},
    "Perfetto through PowerShell on a Mac": (PERFETTO.decode(errors="replace").encode(),
                                             "PowerShell"),
    "capture after messages": (b"adreno-tsync: hello\n" + CAPTURE, "other output before"),
    "no GPU events": (b"".join(line for line in LINES if b"sched" in line), "no GPU batches"),
    "events refused": (FIRST + packet(nest(34, put(7, "kgsl/adreno_cmdbatch_retired"),
                                           put(6, "adreno_tsync/adreno_tsync_cmdbatch"))),
                       "could not enable kgsl/adreno_cmdbatch_retired"),
    "bad number": (TEXT.replace(b" start=", b" start=x", 1), r"line 16: .*'start=x\d+'"),
    "huge number": (TEXT.replace(b" ticks=", b" ticks=99999999999", 1), "line 12: .*bad value"),
    "huge id": (TEXT.replace(b"ctx=7", b"ctx=4294967303", 1), "line 11: .*bad value"),
    "joined lines": (b"".join(LINES[:15]) + LINES[15][:-60] + b"".join(LINES[16:]),
                     "line 16: .*twice"),
    "lost field": (TEXT + LINES[15].split(b" retire=")[0] + b"\n", "has no retire"),
    "lost prefix": (TEXT.replace(b"[001]", b"", 1), "line 16: .*TASK-PID"),
    "counter clock": (re.sub(rb"(\d)\.(\d{6}):", rb"\1\2:", TEXT), "not seconds"),
    "zeroes in text": (TEXT[:5000] + bytes(512) + TEXT[5512:], r"line \d+: .*binary data"),
    "many zeroes in text": (b"".join(LINES[:20]) + bytes(70_000) + b"\n" + b"".join(LINES[40:]),
                            "line 21: .*binary data"),
    "endless line": (TEXT[:-1] + b" x" * 50_000 + b"\n", "longer than 65536"),
    "no packet": (FIRST + b"\x55" + PERFETTO, f"byte {len(FIRST)}: .*no packet starts here"),
    "bad protobuf": (FIRST + packet(put(1, b"\x12\x7f")), f"byte {len(FIRST)}: .*not valid"),
    "huge packet": (FIRST + b"\x0a" + varint(2**31), "limit is 32 MiB"),
    "bad gzip": (flip(gzip.compress(PERFETTO), -6), "compressed data is damaged"),
    "bad zlib packet": (packet(put(50, flip(zlib.compress(PERFETTO), -2))), "compressed packet"),
    "nested compression": (packet(put(50, zlib.compress(PERFETTO_FORMS["zlib packets"]))),
                           "holds another"),
    "bomb": (zstandard.compress((b"x" * 999 + b"\n") * 80_000), "expands to over 200 times"),
    "two ftrace clocks": (PERFETTO + bundle(steady(1)[:1], extra=put(5, 4)), "change clock"),
    "missing field": (bundle([ev.Event(T0, "adreno_cmdbatch_retired", dict(id=1))], "dense"),
                      "no field 'timestamp'"),
    "impossible time": (bundle([ev.sync(2**63, 1, 1, 1)]), "impossible time"),
    "bad trace.dat": (as_trace_dat(steady())[:300], "trace.dat is damaged"),
    "tsc clock": (as_trace_dat(steady(), "x86-tsc"), "does not count nanoseconds"),
}


@pytest.mark.parametrize("name", BAD_INPUTS)
def test_bad_input_is_named_and_leaves_the_output_alone(tool, tmp_path, name):
    data, message = BAD_INPUTS[name]
    (tmp_path / "in").write_bytes(data)
    (tmp_path / "out.csv").write_text("earlier")
    result = run(tool, "convert", tmp_path / "in", "-o", tmp_path / "out.csv")
    assert result.status == 1
    assert re.fullmatch(f"adreno-tsync: error: {tmp_path}/in.*{message}.*\n", result.messages)
    assert (tmp_path / "out.csv").read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out.csv"]


@pytest.mark.parametrize("arguments, status, message", [
    ("in -o out.xlsx", 2, "--format"), ("in", 2, "-o"), ("-o out.csv", 2, "one input"),
    ("in -o out.csv --bogus", 2, "--bogus"), ("in -o in -f csv", 2, "also the input"),
    ("in -o out.csv --tracks gpu", 2, "Perfetto output"),
    ("in -o out.csv --no-frames", 2, "Perfetto output"),
    ("in -o o.pftrace --tracks all", 2, "cpu, gpu or both"),
    ("in -o o.pftrace --name-context eye=x", 2, "whole number"),
    ("in -o out.csv --trace-clock sundial", 2, "mono_raw"),
    ("absent -o out.csv", 1, "No such file"), (". -o out.csv", 1, "Is a directory"),
    ("/dev/zero -o out.csv", 1, "not a trace"), ("in -o no/out.csv", 1, "cannot write no/out.csv"),
    ("in -o /dev/full -f csv", 1, "No space left")])
def test_mistaken_arguments(tool, tmp_path, monkeypatch, arguments, status, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").write_bytes(TEXT)
    result = run(tool, "convert", *arguments.split())
    assert result.status == status
    assert message in result.messages
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("in", TEXT)]


def test_json_and_csv_hold_the_same(tool):
    output = json.loads(convert(tool, PERFETTO, "-f", "json").output)
    assert [{name: "" if value is None else str(value) for name, value in batch.items()}
            for batch in output.pop("batches")] == convert(tool, PERFETTO).rows
    assert output == dict(version=1, source="kgsl", cut_short=False, lost=[], state="locked",
                          reason="none")
