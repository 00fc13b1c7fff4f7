# SPDX-License-Identifier: GPL-2.0
"""The shipped SQL, in plain SQLite over stand-in tables, and in a real trace processor."""

import json
import re
import sqlite3

import pytest

from . import events as ev, loops
from .build import ROOT
from .model import MS, SECOND, US
from .report_input import ns, write_trace
from .samples import T0, module_records
from .test_hitches import GAPS
from .test_timeline import draw, pftrace, query as ask_trace_processor
from .wire import as_perfetto

BOOT_T0 = T0 + 30 * SECOND
NO_OFFSET = -2**63
SHIPPED = ROOT / "tools/perfetto"


def query(events):
    database = sqlite3.connect(":memory:")
    database.create_function("EXTRACT_ARG", 2, lambda row, name: events[row].fields[name])
    database.execute("CREATE TABLE ftrace_event (ts, name, arg_set_id)")
    database.executemany("INSERT INTO ftrace_event VALUES (?, ?, ?)",
                         [(event.ns, event.name, row) for row, event in enumerate(events)])
    return [row[:4] for row in database.execute((SHIPPED / "batches.sql").read_text())]


def test_each_kind_of_record():
    events = module_records(4)
    events[1].fields["quality"] = 0x1
    events[2].fields |= dict(quality=0x40, start_ns=0, end_ns=0, pid=0)
    events[3].fields |= dict(quality=0x240, start_ns=0, end_ns=0)
    assert query([*events, ev.power(T0, 2)]) == [
        (BOOT_T0, 2 * MS, "batch 1", "pid 1000 ctx 7"),
        (BOOT_T0 + 10 * MS, 2 * MS, "doubtful 2", "pid 1000 ctx 7"),
        (BOOT_T0 + 20 * MS - 300 * US, 0, "untimed 3", "ctx 7")]


def test_a_record_with_no_boot_offset_is_an_instant_at_its_event():
    event = ev.module_batch(BOOT_T0, T0, 1, boot_offset_ns=NO_OFFSET)
    assert query([event]) == [(BOOT_T0, 0, "untimed 1", "pid 1000 ctx 7")]


def bare(sql):
    return " ".join(re.sub(r"--.*", "", sql).split())


def test_the_package_and_the_macro_have_the_same_query():
    original = bare((SHIPPED / "batches.sql").read_text())
    assert bare((SHIPPED / "adreno_tsync/batches.sql").read_text()) == (
        f"CREATE PERFETTO VIEW adreno_tsync_batches AS {original};")
    [macro] = json.loads((SHIPPED / "macros.json").read_text())
    assert macro["run"][0]["args"][:2] == [original, "track"]


def over_timeline(timeline, sql):
    database, slices = sqlite3.connect(":memory:"), timeline.slices
    database.create_function("EXTRACT_ARG", 2, lambda row, name: slices[row].arguments.get(
        name.removeprefix("debug.")))
    database.execute("CREATE TABLE slice (id, ts, dur, name, category, arg_set_id)")
    database.executemany("INSERT INTO slice VALUES (?, ?, ?, ?, ?, ?)", [
        (row, item.start, (item.end or item.start) - item.start, item.name, item.category, row)
        for row, item in enumerate(slices)])
    database.executescript((SHIPPED / "adreno_tsync/timeline.sql").read_text().replace(
        "PERFETTO VIEW", "VIEW"))
    return list(database.execute(sql))


def test_the_package_finds_a_timelines_batches_under_any_name(tool):
    events = module_records(3)
    events[1].fields["quality"] = 0x1
    events[2].fields |= dict(quality=0x40, start_ns=0, end_ns=0)
    sql = "SELECT ts, dur, pid, ctx, timestamp, doubtful FROM adreno_tsync_gpu_batches"
    for options in [], ["--name-context", "7=mine:Eyes"]:
        assert over_timeline(draw(tool, as_perfetto(events), *options), sql) == [
            (BOOT_T0, 2 * MS, 1000, 7, 1, 0), (BOOT_T0 + 10 * MS, 2 * MS, 1000, 7, 2, 1)]
    assert over_timeline(draw(tool, as_perfetto(events), "--tracks", "cpu"), sql) == []


def test_every_column_of_the_frames_and_hitches_is_filled(tool, tmp_path):
    clock = b"kworker-5 (5) [000] .... 99.000000: gpu_frequency: gpu_freq=500000Khz gpu_id=0\n"
    head, first, rest = re.split(rb"(?m)^([^#])", write_trace(tmp_path / "trace.txt",
                                                              GAPS).read_bytes(), maxsplit=1)
    timeline = draw(tool, head + clock + first + rest)
    assert over_timeline(timeline, "SELECT * FROM adreno_tsync_hitches")[0][1:] == (
        ns(310), 10 * MS, 100, 5, 30, 1, "no_work", 10 * MS,
        "the app queued nothing for 10.0 ms longer than usual")
    assert [row[1:] for row in over_timeline(
        timeline, "SELECT * FROM adreno_tsync_frames WHERE missed = 1")] == [
        (ns(312), 4 * MS, 100, 5, 30, 20 * MS, 4 * MS, 0, 2_000_000, 1)]


def test_every_column_of_the_phases_is_filled(tool):
    events = sorted(loops.game(loops.Part(1, cpu=13)), key=lambda one: one.ns)
    ((_, start, length, *rest, why),) = over_timeline(draw(tool, ev.as_text(events)),
                                                      "SELECT * FROM adreno_tsync_phases")
    assert (start, length) == pytest.approx((ns(23), 985 * MS), abs=5 * MS)
    assert rest == [1000, "cpu_bound"] and "CPU-bound at 50.0 fps" in why


def test_the_real_trace_processor_loads_the_package(tool, tmp_path):
    def ask(trace, sql):
        (tmp_path / "out.pftrace").write_bytes(trace)
        return ask_trace_processor(tmp_path / "out.pftrace", "INCLUDE PERFETTO MODULE " + sql,
                                   "--add-sql-package", SHIPPED / "adreno_tsync")

    timeline = pftrace(tool, write_trace(tmp_path / "trace.txt", GAPS).read_bytes())
    assert ask(timeline, """adreno_tsync.timeline;
        SELECT ts, dur, missed, cause FROM adreno_tsync_hitches WHERE pid = 100""") == [
        [str(ns(310)), str(10 * MS), "1", "no_work"], [str(ns(710)), str(20 * MS), "2", "no_work"]]
    assert ask(timeline, """adreno_tsync.timeline;
        SELECT (SELECT COUNT(*) FROM adreno_tsync_frames WHERE pid = 100),
               (SELECT COUNT(*) FROM adreno_tsync_gpu_batches WHERE pid = 100)""") == [["97", "97"]]
    assert ask(as_perfetto(module_records(2)),
               "adreno_tsync.batches; SELECT ts, dur FROM adreno_tsync_batches") == [
        [str(BOOT_T0 + n * 10 * MS), str(2 * MS)] for n in range(2)]
