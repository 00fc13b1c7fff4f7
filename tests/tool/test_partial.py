# SPDX-License-Identifier: GPL-2.0
"""A part of a recording is never trusted, and the report says what is missing and the cure."""

import json
import random
import re

import pytest

from . import events as ev, wire
from .model import MS, SECOND
from .run import convert, run
from .samples import OTHER, T0, batch, module_records, steady
from .wire import as_perfetto, nest, packet, put


def report(tool, data, *options):
    result = run(tool, "report", "--json=-", "--trace-clock=boot", *options, "-", data=data)
    assert result.status == 0, result.messages
    summary = json.loads(result.output)
    summary["said"] = " ".join(summary["findings"])
    summary["messages"] = result.messages
    summary["hitches"] = sum(len(context["hitches"]) for context in summary["contexts"])
    return summary


def as_recorded(tool, data):
    return data


def as_timeline(tool, data):
    return convert(tool, data, "--format=pftrace", "--trace-clock=boot").output


def as_redacted(tool, data):
    return run(tool, "redact", "-k", "1000", "--trace-clock=boot", "-o", "-", "-", data=data).output


each_copy = pytest.mark.parametrize("copy", [as_recorded, as_timeline, as_redacted])


def submits(count):
    return [ev.module_submit(T0 + n * 10 * MS - 200_000, T0 + n * 10 * MS, n + 1)
            for n in range(count)]


def kgsl_events(count):
    return steady(count, first_ns=T0 - MS)


def unfinished(source):
    """Fifty batches, and one more that goes to the GPU at 0.5 s"""
    if source == "kgsl":
        return kgsl_events(51)[:-1]
    return module_records(50, 0) + (submits(51) if source == "module" else kgsl_events(51)[:-1])


def other_event(ns):
    return ev.Event(ns, "irq_handler_exit", text="irq=5 ret=handled")


@each_copy
@pytest.mark.parametrize("source", ["kgsl", "module", "both"])
@pytest.mark.parametrize("after_ms, verdict", [(900, "trusted"), (3000, "incomplete")])
def test_a_batch_that_is_overdue_when_the_recording_ends(tool, copy, source, after_ms, verdict):
    text = ev.as_text([*unfinished(source), other_event(T0 + (500 + after_ms) * MS)])
    summary = report(tool, copy(tool, text))
    assert summary["verdict"] == verdict
    overdue = verdict == "incomplete"
    assert ("Batch 51 of" in summary["said"] and "ended 3.0 s later" in summary["said"]) == overdue
    assert ("never finished" in summary["headline"]) == overdue
    assert [context["pid"] for context in summary["contexts"]] == [1000]


def last_flush(ns):
    return packet(nest(34, put(1, 2), nest(2, put(1, 0), wire.double(7, ns / SECOND))))


@pytest.mark.parametrize("flush, verdict", [
    (b"", "incomplete"), (last_flush(T0 + 3 * SECOND), "incomplete"),
    (last_flush(T0 + 510 * MS), "trusted")])
def test_perfetto_says_when_a_silent_recording_ended(tool, flush, verdict):
    data = wire.started(T0 - SECOND) + as_perfetto(unfinished("kgsl")) + flush
    assert report(tool, data + wire.ended(T0 + 4 * SECOND))["verdict"] == verdict


@each_copy
@pytest.mark.parametrize("witness", [submits, kgsl_events])
@pytest.mark.parametrize("missing", [range(21, 151), range(1, 41), range(70, 71)], ids=str)
def test_each_batch_without_a_record_is_counted(tool, copy, witness, missing):
    records = [one for one in module_records(150, 0) if one.fields["timestamp"] not in missing]
    summary = report(tool, copy(tool, ev.as_text(records + witness(150))))
    [loss] = summary["losses"]
    # KGSL's events may start 200 ms before the module's, which is 20 batches here.
    slack = 20 if missing[0] == 1 and witness is kgsl_events else 0
    assert (summary["verdict"], summary["hitches"]) == ("incomplete", 0)
    assert (loss["cause"], loss["contexts"]) == ("unrecorded", [7])
    assert len(missing) - slack <= loss["batches"] <= len(missing)
    assert loss["start_ns"] == pytest.approx(T0 + (missing[0] - 1) * 10 * MS, abs=2 * MS)


@pytest.mark.parametrize("witness", [submits, kgsl_events])
def test_records_may_lag_at_the_end(tool, witness):
    assert report(tool, ev.as_text(module_records(147, 0) + witness(150)))["verdict"] == "trusted"


@pytest.mark.parametrize("witness", ["module", "kgsl"])
def test_an_app_that_goes_on_submitting_to_a_hung_gpu_lacks_no_record(tool, witness):
    hung = [(T0 + (500 + 200 * n) * MS, 51 + n) for n in range(15)]
    events = submits(50) + [ev.module_submit(ns, ns, n) for ns, n in hung]
    if witness == "kgsl":
        events = kgsl_events(50) + [event for ns, n in hung for event in batch(ns, 7, n)[:-1]]
    summary = report(tool, ev.as_text(module_records(50, 0) + events))
    assert (summary["verdict"], summary["losses"]) == ("incomplete", [])
    assert "Batch 51 of" in summary["said"]


def test_a_hole_excuses_only_what_is_near_it(tool):
    records = module_records(300, 0)
    lines = ev.as_lines(records[:10] + records[13:200] + records[203:] + submits(300))
    lines.insert(22, "CPU:0 [LOST 3 EVENTS]\n")
    summary = report(tool, "".join(lines).encode())
    assert [(loss["cause"], loss["batches"]) for loss in summary["losses"]] == [
        ("overflow", None), ("unrecorded", 3)]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("witnesses", [submits(400), []], ids=["submits", "alone"])
def test_a_filter_invents_no_hitch(tool, seed, witnesses):
    kept = random.Random(seed).sample(module_records(400, 0), 120)
    summary = report(tool, ev.as_text(kept + witnesses))
    assert (summary["verdict"], summary["hitches"]) == ("incomplete", 0)
    assert "filter" in summary["said"] and "No hitches in 120" not in summary["headline"]


@pytest.mark.parametrize("seed", range(5))
def test_timestamps_that_a_driver_chooses_are_no_filter(tool, seed):
    dice, records, timestamp = random.Random(seed), module_records(400, 0), 0
    for record in records:
        timestamp = record.fields["timestamp"] = timestamp + dice.randint(1, 6)
    assert report(tool, ev.as_text(records))["verdict"] == "trusted"


def numbered(source, count):
    return kgsl_events(count) if source == "kgsl" else module_records(count, 0)


@each_copy
@pytest.mark.parametrize("source", ["kgsl", "module"])
@pytest.mark.parametrize("share", [0.2, 0.4, 0.8])
def test_a_filter_on_every_event_shows_in_the_timestamps(tool, copy, source, share):
    kept = random.Random(1).sample(range(1, 301), round(300 * share))
    text = ev.as_text(one for one in numbered(source, 300) if one.fields["timestamp"] in kept)
    summary = report(tool, copy(tool, text))
    assert (summary["verdict"], summary["hitches"]) == ("incomplete", 0)


@pytest.mark.parametrize("source", ["kgsl", "module"])
@pytest.mark.parametrize("pause, own_jump", [(range(5, 101), 0), (range(100, 200), 3)], ids=str)
def test_a_pause_shows_however_early_and_after_a_drivers_own_jump(tool, source, pause, own_jump):
    events = [one for one in numbered(source, 300) if one.fields["timestamp"] not in pause]
    for fields in (one.fields for one in events if one.fields["timestamp"] > 20):
        fields["timestamp"] += own_jump
    summary = report(tool, ev.as_text(events))
    [loss] = summary["losses"]
    assert (summary["verdict"], summary["hitches"]) == ("incomplete", 0)
    assert [loss["start_ns"], loss["end_ns"]] == pytest.approx(
        [T0 + (pause[0] - 2) * 10 * MS, T0 + pause[-1] * 10 * MS], abs=4 * MS)


@pytest.mark.parametrize("source", ["kgsl", "module"])
def test_a_marker_that_the_gmu_skips_is_no_loss(tool, source):
    """Three batches a frame. After every tenth, a marker takes a timestamp and never retires."""
    events, timestamp = [], 0
    for n in range(300):
        ns, timestamp = T0 + n // 3 * 16 * MS + n % 3 * 3 * MS, timestamp + 1
        events += (batch(ns, 7, timestamp) if source == "kgsl" else
                   [ev.module_batch(ns + 3 * MS, ns, timestamp)])
        if n % 30 == 29:
            timestamp += 1
            events += [ev.queued(ns + MS, 7, timestamp, flags=2)] * (source == "kgsl")
    assert report(tool, ev.as_text(events))["verdict"] == "trusted"


def named(events, ending):
    return [event for event in events if event.name.endswith(ending)]


def busy(percent):
    return [ev.Event(T0 + n * 100 * MS, "kgsl_gpubusy",
                     dict(device_name="kgsl-3d0", busy=1000 * percent, elapsed=100_000))
            for n in range(1, 31)]


@each_copy
@pytest.mark.parametrize("source", ["kgsl", "module"])
@pytest.mark.parametrize("witness, kept, hole_ms", [
    ("queued", range(1, 51), (500, 2990)), ("queued", range(251, 301), (0, 2500)),
    ("queued", range(1, 256), (2550, 2990)), (20, range(1, 51), (490, 3000)),
    (95, range(1, 51), (490, 3000)), (20, range(251, 301), (100, 2500))], ids=str)
def test_batches_stop_or_start_late_while_the_work_goes_on(tool, copy, source, witness, kept,
                                                           hole_ms):
    events = [one for one in numbered(source, 300) if one.fields["timestamp"] in kept]
    events += busy(witness) if witness != "queued" else [
        one for one in named(kgsl_events(300), "queued") if one not in events]
    summary = report(tool, copy(tool, ev.as_text(events)))
    [loss] = summary["losses"]
    assert (summary["verdict"], summary["hitches"]) == ("incomplete", 0)
    assert [loss["start_ns"], loss["end_ns"]] == pytest.approx(
        [T0 + ms * MS for ms in hole_ms], abs=4 * MS)


def test_batches_that_wait_for_a_fence_are_no_loss(tool):
    held = [event for n in range(40) for event in batch(T0 + (700 + 3 * n) * MS, 7, 31 + n)]
    for n, event in enumerate(named(held, "queued")):
        event.ns = T0 + (300 + 10 * n) * MS
    assert report(tool, ev.as_text(steady(30) + held))["verdict"] == "trusted"


@pytest.mark.parametrize("witness", [submits(60), named(kgsl_events(60), "submitted")])
def test_records_that_stop_in_the_last_second(tool, witness):
    assert report(tool, ev.as_text(module_records(12, 0) + witness))["verdict"] == "incomplete"


def test_a_prompt_after_all_that_the_header_counts(tool):
    assert report(tool, ev.as_text(steady(20)) + b"quest:/ # ")["verdict"] == "trusted"


@each_copy
def test_text_cut_at_a_line(tool, copy):
    lines = ev.as_text(steady(100)).splitlines(keepends=True)
    summary = report(tool, copy(tool, b"".join(lines[:-240])))
    [loss] = summary["losses"]
    assert summary["verdict"] == "incomplete" and "240 of 400 events, 60%" in summary["said"]
    assert (loss["start_ns"], loss["end_ns"]) == (T0 + 393_060_000, None)


def test_perfettos_export_has_a_header_that_counts_nothing(tool):
    text = ev.as_text(steady(100)).replace(b"400/400   #P:8", b"30624/30624   #P:4")
    assert report(tool, text)["verdict"] == "trusted"


def test_no_width_gives_a_wrong_time(tool):
    events = steady(120)
    for fields in (event.fields for event in events if event.name.endswith("retired")):
        fields.update(submitted_to_rb=fields["start"] - 400, retired_on_gmu=fields["retire"] + 400)
    lines = ev.as_text(events).splitlines()
    verdicts = set()
    for width in range(150, max(map(len, lines)) + 1):
        result = run(tool, "report", "--json=-", "-",
                     data=b"".join(line[:width] + b"\n" for line in lines))
        if result.status:
            assert "cut off at one width" in result.messages, width
            continue
        summary = json.loads(result.output)
        verdicts.add(summary["verdict"])
        timed = summary["batches"]["timed"]
        assert timed == 120 or summary["verdict"] != "trusted"
        if timed:
            assert summary["processes"][0]["gpu_ns"] == pytest.approx(timed * 2 * MS, 1e-3), width
    assert {"trusted", "incomplete"} <= verdicts and "unreliable" not in verdicts


def test_a_batch_that_was_mostly_preempted_is_not_cut(tool):
    events = []
    for n in range(50):
        ns = T0 + n * 10 * MS
        inner = batch(ns + 50_000, 8, n + 1, OTHER)
        outer = batch(ns, 777, n + 100_001)
        outer[-1].ns += 200_000
        outer[-1].fields.update(retire=inner[-1].fields["retire"] + 960, active=1920)
        events += inner + outer
    assert report(tool, ev.as_text(events))["verdict"] == "trusted"


def test_colours_from_grep(tool):
    text = ev.as_text(steady(20))
    coloured = text.replace(b"adreno_cmdbatch", b"\033[01;31m\033[Kadreno_cmdbatch\033[m\033[K")
    assert convert(tool, coloured).rows == convert(tool, text).rows


def test_a_hole_has_its_time_share_owner_and_cure_on_every_page(tool, tmp_path):
    kept = [event for event in steady(1000) if event.ns >= T0 + 9250 * MS]
    overwritten = packet(nest(35, nest(1, put(3, 9))))
    data = wire.started(T0) + as_perfetto(kept) + overwritten + wire.ended(T0 + 10 * SECOND)
    result = run(tool, "report", "--html", tmp_path / "page.html", "-", data=data)
    cure = "Raise the config's size_kb, or set write_into_file"
    assert cure in result.messages
    for page in result.output.decode(), (tmp_path / "page.html").read_text():
        said = " ".join(page.replace("&#39;", "'").split())
        assert re.search(r"From 1000\.000 to 1009\.[23]\d+ s: \S+ s, 9[23]% of the", said)
        assert "It may touch com.example.game (pid 1000) ctx 7" in said and cure in said


@pytest.mark.parametrize("source, verdict", [
    ("android.surfaceflinger.frametimeline", "incomplete"), ("linux.process_stats", "trusted")])
def test_another_buffer_matters_if_it_holds_the_frames(tool, source, verdict):
    config = packet(nest(33, nest(2, nest(1, put(1, "linux.ftrace"))),
                         nest(2, nest(1, put(1, source), put(2, 1)))))
    stats = packet(nest(35, nest(1), nest(1, put(3, 9))))
    assert report(tool, config + as_perfetto(steady(20)) + stats)["verdict"] == verdict


@pytest.mark.parametrize("name, words", [
    ("gpu-hang.txt.gz", "ended 3.0 s later"), ("cut-at-a-line.txt.gz", "300 of 500 events"),
    ("cut-at-a-width.txt.gz", "cut off at one width"), ("module-stops.pftrace", "took 100 batches"),
    ("filtered.txt.gz", "took 450 batches")])
def test_known_cases(tool, shared_data, name, words):
    summary = report(tool, (shared_data.parent / "cases/safety" / name).read_bytes())
    assert (summary["verdict"], summary["hitches"]) == ("incomplete", 0)
    assert words in summary["said"]
