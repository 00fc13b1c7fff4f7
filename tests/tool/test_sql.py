# SPDX-License-Identifier: GPL-2.0
"""batches.sql in plain SQLite, which is what Perfetto runs it in, over a stand-in table."""

import sqlite3

from . import events as ev
from .build import ROOT
from .model import MS, SECOND, US
from .samples import T0, module_records

BOOT_T0 = T0 + 30 * SECOND
NO_OFFSET = -2**63


def query(events):
    database = sqlite3.connect(":memory:")
    database.create_function("EXTRACT_ARG", 2, lambda row, name: events[row].fields[name])
    database.execute("CREATE TABLE ftrace_event (ts, name, arg_set_id)")
    database.executemany("INSERT INTO ftrace_event VALUES (?, ?, ?)",
                         [(event.ns, event.name, row) for row, event in enumerate(events)])
    return [row[:4] for row in database.execute((ROOT / "tools/perfetto/batches.sql").read_text())]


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
