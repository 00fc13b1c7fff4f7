# SPDX-License-Identifier: GPL-2.0
"""Two traces that differ only in other processes' secrets must redact to the same bytes."""

import random
import string
import struct
from dataclasses import replace

import pytest

from . import events as ev, wire
from .model import MS, US
from .run import convert, run
from .samples import IDLE, OTHER, T0, batch, steady
from .series_events import examples, marker
from .test_capture_format import CAPTURE, END, record
from .test_redact import redact, stage

FLINGER = ev.Task(600, 600, "surfaceflinger", "/system/bin/surfaceflinger")


def word(dice):
    return "".join(dice.choices(string.ascii_lowercase, k=7))


def other_process(secrets):
    pid, package = secrets.randrange(20_000, 4_000_000), f"com.{word(secrets)}.app"
    return [ev.Task(pid, pid, package, package),
            ev.Task(pid, pid + secrets.randrange(1, 999), word(secrets), package)]


def written(task, *texts):
    return [replace(marker(text), task=task) for text in texts]


def doings(task, secrets):
    """Every event that can fire in a task, and all that it or the system can say of it"""
    value, title = secrets.randrange(10**9), f"{word(secrets).title()} {word(secrets)}"
    layer = f"{task.process}/{title}#{secrets.randrange(99)}"
    return [
        *(replace(event, task=task) for event, _ in examples(task).values()
          if not event.name.startswith("sched")),
        *written(task, f"C|0|{title}|{value}", f"C|{ev.APP.pid}|{title}|{value}",
                 f"S|0|{title}|{value}", f"B|{ev.APP.pid}|{title}", "E", f"{title} {value}",
                 f"B|{task.pid}|queueBuffer {layer}", f"E|{task.pid}|{title}",
                 f"C|{task.pid}|VSYNC-app|{value + 1}"),
        *written(FLINGER, f"C|600|BufferTX - {layer}|1", f"B|600|{title}#3: 0", "E|600",
                 f"B|600|latch {title}#4", "E|600", f"S|600|{layer}|1", f"F|600|{layer}|1",
                 f"I|600|{title}", f"I|600|{word(secrets).title()}", f"I|600|kill {task.pid}"),
        *written(ev.APP, f"I|1000|bind {task.process}/.{title}",
                 f"I|1000|open com.{word(secrets)}.absent", f"I|1000|open com.{word(secrets)}",
                 f"I|1000|jit_{task.process}", f"I|1000|owner {task.comm} ({task.tid})",
                 f"I|1000|reply from pid {task.pid}", f"I|1000|owner ({task.tid})",
                 f"I|1000|BufferTX - {title}",
                 f"I|1000|{'a long text ' * 6}androidx.{word(secrets)}.cut.off.at.its.end"),
        ev.Event(0, "gpu_mem_total", dict(gpu_id=0, pid=task.pid, size=value), task,
                 text="gpu_id={gpu_id} pid={pid} size={size}"),
        ev.Event(0, "kgsl_context_create", dict(device_name="kgsl-3d0", id=11), task,
                 text="d_name={device_name} ctx={id}"),
        ev.waking(0, 1, task, ev.APP, 2), ev.waking(0, 2, ev.APP, task, 1),
        ev.switch(0, 1, IDLE, 0, task), ev.switch(0, 1, task, 1, IDLE)]


def trace(form, seed, secret_seed):
    dice, secrets = random.Random(seed), random.Random(secret_seed)
    tasks = other_process(secrets) + other_process(secrets)
    events, packets = steady(20), b""
    for n, task in enumerate(tasks):
        ns = T0 + (5 + 40 * n) * MS
        events += [replace(event, ns=ns + i * 10 * US)
                   for i, event in enumerate(doings(task, secrets)) if dice.random() < 0.9]
        events += batch(ns + 3 * MS, 20 + n, 1, task)
        if form == "module":
            events += [ev.module_submit(ns + 3 * MS, ns + 3 * MS, 1, task=task, ctx=20 + n),
                       ev.module_batch(ns + 6 * MS, ns + 3 * MS, 1, task, 20 + n),
                       ev.Event(ns + 7 * MS, "adreno_tsync_fault", dict(
                           ctx=20 + n, timestamp=1, pid=task.pid, tid=task.tid, began_ns=0,
                           fault_ns=ns + 7 * MS, resumed_ns=0, boot_offset_ns=0, thread=task.comm))]
        packets += stage(task, word(secrets)) + b"".join(
            wire.app_frame(ns, ns + MS, 2 * n + actual, n, task.pid, word(secrets), actual)
            for actual in (False, True))
    return ev.as_text(events) if form == "text" else wire.as_perfetto(events, "dense") + packets


@pytest.mark.parametrize("keep", [[], ["1000"], ["1000", "surfaceflinger"]], ids=str)
@pytest.mark.parametrize("form", ["text", "perfetto", "module"])
@pytest.mark.parametrize("seed", range(6))
def test_no_secret_changes_a_byte(tool, form, seed, keep):
    """With nothing kept, this is also what the bundle of `check` holds."""
    one, other = (trace(form, seed, 2 * seed + n) for n in range(2))
    output = redact(tool, one, *keep)
    assert one != other and output == redact(tool, other, *keep)
    assert len(convert(tool, output).rows) == len(convert(tool, one).rows) > 0


def test_a_kept_apps_own_words_stay(tool):
    texts = ["Choreographer#doFrame 12", "com.example.game.Level/load", "android.view.View$Tick",
             "a.b 1.5.2", "com.example.game.ui.view.Main", "DrawFrames 4321", "RenderThread (1010)"]
    events = steady(5) + steady(5, 9, OTHER) + [replace(event, ns=T0 + MS) for event in written(
        ev.APP, *(f"B|1000|{text}" for text in texts))]
    output = redact(tool, wire.as_perfetto(events, "dense"), "1000")
    assert [text for text in texts if text.encode() not in output] == []


def test_a_name_that_begins_like_a_kept_one_is_hidden(tool):
    other = replace(OTHER, process="com.example.game.secret")
    events = steady(5) + steady(5, 9, other) + [
        replace(event, ns=T0 + MS) for task in (ev.APP, ev.Task(1000, 1000, "com.example.gam"))
        for event in written(task, f"I|1000|to {other.process}")]
    assert b"secret" not in redact(tool, wire.as_perfetto(events, "dense"), "1000")


@pytest.mark.parametrize("kind, body", [
    (200, b"SECRET!!"), (5, struct.pack("<6i", 99, 0, 0, 0, 0, 0) + b"SECRET!!"),
    (5, struct.pack("<6i", 2, 0, 0, 0, 0, 0) + b"SECRET!!"),
    (6, struct.pack("<2i48x", 27, 0) + b"SECRET!!"),
    (6, struct.pack("<2i48x", 13, 0) + b"SECRET!!")],
    ids=["type", "kind", "spare member", "unlisted series", "spare text"])
def test_what_is_not_listed_does_not_stay(tool, kind, body):
    assert b"SECRET" not in redact(tool, CAPTURE[:-len(END)] + record(kind, body) + END, "1000")


def refused(tool, data, keep):
    result = run(tool, "redact", "-", "-o", "-", "-k", keep, data=data)
    assert (result.status, result.output) == (1, b"")
    return result.messages


@pytest.mark.parametrize("tgid", [True, False])
def test_a_thread_name_in_two_apps_is_refused_with_the_choices(tool, tgid):
    data = ev.as_text(steady(5) + steady(5, 9, replace(OTHER, comm="RenderThread")), tgid)
    said = refused(tool, data, "RenderThread")
    assert '"1010:RenderThread"' in said and '"4387:RenderThread"' in said
    assert struct.pack("<i", OTHER.tid) not in redact(tool, data, "1010:RenderThread")


def test_threads_of_one_name_in_one_app_are_one_choice(tool):
    data = ev.as_text(steady(5) + steady(5, 9, replace(ev.APP, tid=1011)))
    assert {row["tid"] for row in convert(tool, redact(tool, data, "RenderThread")).rows} == {
        "1010", "1011"}


def test_a_process_name_that_two_have_is_refused(tool):
    data = wire.as_perfetto(steady(5) + steady(5, 9, replace(OTHER, process=ev.APP.process)))
    assert '"4321:com.example.game"' in refused(tool, data, "com.example.game")


def renamed(first, first_batch_ns):
    """A main thread says something under one name, and a second later under another."""
    return ev.as_text([
        *(replace(event, ns=T0 - 500 * MS)
          for event in written(ev.Task(1000, 1000, first), "I|1000|early words")),
        *(replace(event, ns=T0 + 500 * MS)
          for event in written(ev.Task(1000, 1000, "game"), "I|1000|late words")),
        *steady(120, first_ns=first_batch_ns)])


def test_a_reused_pid_does_not_keep_its_other_owner(tool):
    data = renamed("bank", T0)
    output = redact(tool, data, "game")
    assert b"early words" not in output and b"late words" in output
    assert {row["process"] for row in convert(tool, output).rows} == {"game"}
    assert '"1000:bank", "1000:game"' in refused(tool, data, "1000")
    assert b"late words" not in redact(tool, data, "1000:bank")


def test_two_apps_with_one_pid_may_share_a_tid_too(tool):
    assert b"early words" not in redact(tool, renamed("com.secret.bank", T0 - 600 * MS), "game")


@pytest.mark.parametrize("first, first_batch_ns", [("zygote64", T0), ("loader", T0 - 600 * MS)])
def test_a_process_that_renames_itself_stays_one(tool, first, first_batch_ns):
    assert b"early words" in redact(tool, renamed(first, first_batch_ns), "1000")


@pytest.mark.parametrize("name, keep", [
    ("two-renderthreads", "surfaceflinger"), ("pid-reused", "game"), ("pidless-counter", "4300")])
def test_known_cases(tool, shared_data, name, keep):
    output = redact(tool, (shared_data.parent / f"cases/safety/{name}.txt.gz").read_bytes(), keep)
    for secret in b"secret", b"Transfer", b"Balance", struct.pack("<q", 987654321):
        assert secret not in output
