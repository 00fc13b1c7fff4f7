# SPDX-License-Identifier: GPL-2.0
import struct

import pytest

from . import events as ev
from .model import MS
from .run import convert, run
from .samples import IDLE, OTHER, T0, busy_system, steady
from .timeline import decode
from .wire import as_perfetto, nest, packet, put

IDENTITY = ("pid", "tid", "thread", "process")
OTHERS = 2**22 + 1


def stage(task, name):
    interned = nest(12, nest(23, put(1, task.tid), put(2, task.pid)),
                    nest(24, put(1, 1), put(2, name)))
    return packet(put(8, T0 + MS), interned,
                  nest(53, put(1, 1), put(2, MS), put(5, task.tid), put(14, 1)), sequence=task.pid)


INPUTS = {
    "text": ev.as_text(busy_system()),
    "perfetto": as_perfetto(busy_system()) + stage(ev.APP, "Sky") + stage(OTHER, "Secret pass"),
    "module": as_perfetto(busy_system() + [ev.module_batch(T0 + 9 * MS, T0, 1),
                                           ev.module_batch(T0 + 9 * MS, T0, 1, OTHER, 11)]),
}


def redact(tool, data, *keep):
    result = run(tool, "redact", "-", "-o", "-", *(f"--keep={name}" for name in keep), data=data)
    assert result.status == 0, result.messages
    return result.output


@pytest.mark.parametrize("form", INPUTS)
def test_timing_stays_and_other_identities_go(tool, form):
    output = redact(tool, INPUTS[form], "1000")
    for secret in (b"ecret", b"gmu_f2h", struct.pack("<i", OTHER.pid),
                   struct.pack("<i", OTHER.tid)):
        assert secret not in output

    before, after = convert(tool, INPUTS[form]).rows, convert(tool, output).rows
    thread = (str(OTHERS), "Other-Processes") if form == "module" else ("4194308", "cpu-4194308")
    assert {row["ctx"] for row in before} == {"7", "11"}
    for row in before:
        if row["ctx"] == "11":
            row.update(zip(IDENTITY, (str(OTHERS), *thread, "Other-Processes")))
    assert after == before


def test_other_threads_merge_by_cpu(tool):
    output = redact(tool, INPUTS["perfetto"], "com.example.game")
    timeline = decode(convert(tool, output, "-f", "pftrace").output)
    assert [(e.timestamp - T0, e.sched_switch.next_pid or e.sched_waking.pid)
            for _, e in timeline.sched[2:]] == [(MS, OTHERS + 4), (2 * MS, OTHERS + 3), (6 * MS, 0)]
    assert timeline.processes == {1000: "com.example.game", OTHERS: "Other-Processes"}
    assert timeline.threads[OTHERS + 3] == (OTHERS, "cpu-4194308")
    assert [(item.pid, item.name, item.start, item.end) for item in timeline.of("gpu_stage")] == [
        (1000, "Sky", T0 + MS, T0 + 2 * MS), (OTHERS, "stage", T0 + MS, T0 + 2 * MS)]


@pytest.mark.parametrize("event", [
    ev.waking(T0, 0, OTHER, ev.APP, 0),
    ev.Event(T0, "kgsl_context_create", dict(device_name="kgsl-3d0", id=11), OTHER),
], ids=lambda event: event.name)
def test_the_thread_that_an_event_fired_in_goes_too(tool, event):
    output = redact(tool, as_perfetto([event, *steady()]), "1000")
    assert struct.pack("<i", OTHER.tid) not in output


def test_a_trace_that_was_cut_short_still_says_so(tool):
    assert "cut short" in convert(tool, redact(tool, INPUTS["text"][:-9], "1000")).messages


def test_a_reused_thread_id_does_not_carry_its_earlier_name(tool):
    earlier = ev.Task(OTHER.pid, ev.APP.tid, OTHER.comm)
    events = [ev.waking(T0 - 9 * MS, 0, IDLE, earlier, 0),
              ev.switch(T0 - 8 * MS, 0, IDLE, 0, earlier),
              ev.switch(T0 - 7 * MS, 0, earlier, 1, IDLE), *steady()]
    output = redact(tool, ev.as_text(events), "1000")
    assert b"ecret" not in output and b"RenderThread" in output


def test_a_name_that_promises_another_format_gets_a_warning(tool, tmp_path):
    for name, warns in ("out.pftrace", True), ("out.tsync", False):
        result = run(tool, "redact", "-", "-k", "1000", "-o", tmp_path / name, data=INPUTS["text"])
        assert (result.status, "will be a capture" in result.messages) == (0, warns)


def test_several_processes_can_be_kept(tool):
    output = redact(tool, INPUTS["perfetto"], "com.example.game", OTHER.process)
    assert convert(tool, output).rows == convert(tool, INPUTS["perfetto"]).rows


def test_an_unknown_process_is_an_error(tool, tmp_path):
    result = run(tool, "redact", "-", "-k", "nobody", "-o", tmp_path / "out", data=INPUTS["text"])
    assert result.status == 1
    assert "no process 'nobody'" in result.messages
    assert not list(tmp_path.iterdir())


NO_TGID = ev.as_text(busy_system(), tgid=False)


@pytest.mark.parametrize("keep, threads", [
    (["RenderThread"], {"RenderThread"}), ([str(ev.APP.tid)], {"RenderThread"}),
    (["ctx:7"], {"RenderThread"}), ([], set())])
def test_with_no_tgid_a_thread_a_context_or_nothing_is_kept(tool, keep, threads):
    output = redact(tool, NO_TGID, *keep)
    rows = convert(tool, output).rows
    assert b"ecret" not in output and len(rows) == 16
    assert {row["thread"] for row in rows if not row["thread"].startswith("cpu-")} == threads


def test_a_context_with_two_owners_cannot_be_kept(tool):
    data = ev.as_text(steady(5) + steady(5, task=OTHER, first_ns=T0 + 100 * MS), tgid=False)
    result = run(tool, "redact", "-", "-k", "ctx:7", "-o", "-", data=data)
    assert result.status == 1 and "more than one owner" in result.messages
