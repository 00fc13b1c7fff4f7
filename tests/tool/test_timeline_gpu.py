# SPDX-License-Identifier: GPL-2.0
"""What Perfetto shows in its own GPU group, and the series in a timeline."""

from dataclasses import replace

import pytest

from . import events as ev
from .model import MS, US
from .run import run
from .samples import OTHER, T0, batch, busy_system, module_records, steady
from .test_series import EXAMPLES, with_batches
from .test_timeline import draw, pftrace, query
from .wire import as_perfetto

MIB = 1 << 20


def line(after_us, text, task=ev.KERNEL):
    seconds, ns = divmod(T0 + after_us * US, 10**9)
    return f"{task.comm:>16}-{task.tid} ({task.pid:7}) [001] .... {seconds}.{ns // US:06}: {text}\n"


def with_lines(*lines):
    """Five batches and these lines, in order of time"""
    batches = [ev.text_line(event) for event in steady(5)]
    return ev.with_header(sorted(
        [*batches, *lines], key=lambda text: float(text.split(": ")[0].split()[-1])))


def marker(after_us, text):
    return line(after_us, f"tracing_mark_write: {text}", ev.APP)


def poll(after_us, total_us, busy_us, beats=0, stalls=0):
    return line(after_us, f"kgsl_pwrstats: d_name=kgsl-3d0 total={total_us} busy={busy_us} "
                          f"ram_time={beats} ram_wait={stalls} context_count=1")


def fence(after_us, name, end=False):
    return line(after_us, f"syncpoint_fence{'_expire' * end}: ctx=7 fence={name}")


MARKERS = ["B|1000|Draw|Scene", "C|1000|Triangles|-12", "I|1000|Tap", "S|1000|Load|5",
           "F|1000|Load|5", "E|1000"]
EVERYTHING = with_lines(
    line(100, "kgsl_pwrlevel: d_name=kgsl-3d0 pwrlevel=1 freq=545000000 prev_pwrlevel=4 "
              "prev_freq=285000000"),
    line(20_000, "gpu_frequency: gpu_freq=690000Khz gpu_id=0"),
    line(200, f"gpu_mem_total: gpu_id=0 pid=1000 size={5000 * MIB}"),
    line(300, f"gpu_mem_total: gpu_id=0 pid=777 size={MIB}"),
    line(400, f"gpu_mem_total: gpu_id=0 pid=0 size={5001 * MIB}"),
    line(500, "cpu_frequency: state=2400000 cpu_id=3"),
    line(600, "drm_vblank_event: crtc=1, seq=88, time=0, high-prec=true"),
    line(700, "thermal_temperature: thermal_zone=gpuss-0 id=4 temp_prev=60000 temp=61500"),
    line(800, "kgsl_thermal_constraint: Thermal max freq=421000000"),
    line(900, "kgsl_buslevel: d_name=kgsl-3d0 pwrlevel=1 bus=7"),
    *(marker(1000 + 100 * n, text) for n, text in enumerate(MARKERS)),
    fence(3000, "display"), fence(4000, "display", end=True),
    poll(10_000, 10_000, 2500, 3000, 1000), poll(20_050, 10_000, 5000, 6000, 2000),
    poll(45_000, 5000, 5000, 3000, 0))
# The nth is at n ms.
EVERY_SERIES = ev.as_text(with_batches(*(replace(example, cpu=1 + n % 7)
                                         for n, (example, _) in enumerate(EXAMPLES.values()))))
BUSY = [(T0, T0 + 10 * MS, 25), (T0 + 10 * MS, T0 + 20_050 * US, 50),
        (T0 + 20_050 * US, T0 + 40 * MS, 0), (T0 + 40 * MS, T0 + 45 * MS, 100)]


@pytest.mark.parametrize("encode", [ev.as_text, as_perfetto])
def test_each_batch_is_a_render_stage_on_its_ring_linked_to_its_thread(tool, encode):
    events = steady(3) + batch(T0 + 30 * MS, 11, 1, OTHER, rb=0)
    timeline = draw(tool, encode(events))
    threads = {id: mark.tid for mark in timeline.of("gpu_queue") for id in mark.submitted}
    assert [(stage.queue, stage.name, stage.pid, threads[stage.id], stage.extra["ctx"],
             stage.extra["timestamp"]) for stage in timeline.stages] == [
        *(("KGSL ring 2", "batch", 1000, 1010, "7", str(n)) for n in (1, 2, 3)),
        ("KGSL ring 0", "batch", 4321, 4387, "11", "1")]
    for n, stage in enumerate(timeline.stages):
        assert (stage.start, stage.end) == pytest.approx(
            (T0 + (10 * n + 1) * MS, T0 + (10 * n + 3) * MS), rel=0, abs=3 * US)
        assert int(stage.extra["error_ns"]) == timeline.of("gpu")[n].arguments["error_ns"]


@pytest.mark.parametrize("encode", [ev.as_text, as_perfetto])
def test_the_link_to_a_render_stage_is_declared_once_and_as_perfetto_declares_it(tool, encode):
    """Perfetto v55 refuses a trace whose declaration has another type than its own."""
    timeline = draw(tool, pftrace(tool, encode(steady(3))))
    [file] = timeline.extensions()
    [extension], [message] = file.extension, file.message_type
    [ids] = message.field
    assert (extension.extendee, extension.name, extension.number, extension.label, extension.type,
            extension.type_name) == (
        ".perfetto.protos.TrackEvent", "gpu_correlation", 3000, ids.LABEL_OPTIONAL,
        ids.TYPE_MESSAGE, ".perfetto.protos.GpuCorrelation")
    assert (f".{file.package}.{message.name}", ids.name, ids.number, ids.label, ids.type) == (
        extension.type_name, "render_stage_submission_event_ids", 1, ids.LABEL_REPEATED,
        ids.TYPE_UINT64)
    assert next(packet for packet in timeline.packets if packet.HasField("track_event")
                or packet.HasField("extension_descriptor")).HasField("extension_descriptor")


def test_a_doubtful_batch_is_another_stage_and_an_untimed_one_is_none(tool):
    events = module_records(3)
    events[1].fields["quality"] = 0x1
    events[2].fields |= dict(quality=0x40, start_ns=0, end_ns=0)
    timeline = draw(tool, as_perfetto(events))
    assert [(stage.queue, stage.name) for stage in timeline.stages] == [
        ("KGSL ring unknown", "batch"), ("KGSL ring unknown", "doubtful batch")]
    assert [len(mark.submitted) for mark in timeline.of("gpu_queue")] == [1, 1, 0]


def test_cpu_tracks_alone_leave_the_gpu_group_out(tool):
    timeline = draw(tool, ev.as_text(busy_system()), "--tracks", "cpu")
    assert (timeline.stages, timeline.gpu_counters, timeline.counters) == ([], {}, {})


def test_what_perfetto_understands_is_carried_over_as_its_own_events(tool):
    timeline = draw(tool, EVERYTHING)

    def carried(kind, *fields):
        return [((event.timestamp - T0) // US, *(getattr(getattr(event, kind), f) for f in fields))
                for event in timeline.ftrace(kind)]

    assert carried("gpu_frequency", "state") == [(100, 545_000), (20_000, 690_000)]
    assert carried("kgsl_gpu_frequency") == []
    assert carried("gpu_mem_total", "pid", "size") == [
        (200, 1000, 5000 * MIB), (300, 777, MIB), (400, 0, 5001 * MIB)]
    assert carried("cpu_frequency", "cpu_id", "state") == [(500, 3, 2_400_000)]
    assert carried("drm_vblank_event", "crtc", "seq") == [(600, 1, 88)]
    assert carried("thermal_temperature", "thermal_zone", "temp") == [(700, "gpuss-0", 61_500)]
    assert carried("print", "buf") == [(1000 + 100 * n, f"{text}\n")
                                       for n, text in enumerate(MARKERS)]
    assert {event.pid for event in timeline.ftrace("print")
            if event.print.buf[0] in "BEI"} == {1010}


def test_a_carried_event_stays_on_its_cpu(tool):
    capture = run(tool, "redact", "-k1000", "-o-", "-", data=EVERY_SERIES).output
    for data in EVERY_SERIES, capture, pftrace(tool, EVERY_SERIES):
        cpus = {(event.timestamp - T0) // MS: packet.ftrace_events.cpu
                for packet in draw(tool, data).packets for event in packet.ftrace_events.event}
        assert len(cpus) > len(EXAMPLES) // 2 and cpus == {n: 1 + n % 7 for n in cpus}


def test_every_other_series_gets_a_track(tool):
    timeline = draw(tool, EVERYTHING)
    del timeline.counters["GPU time error bound"]
    assert timeline.counters == {
        "GPU frequency": [(T0 + 100 * US, 545e6), (T0 + 20 * MS, 690e6)],
        "GPU frequency cap": [(T0 + 800 * US, 421e6)],
        "GPU bus level": [(T0 + 900 * US, 7)],
        "GPU busy": [(T0, 25), (T0 + 10 * MS, 50), (T0 + 20_050 * US, 0), (T0 + 40 * MS, 100),
                     (T0 + 45 * MS, 0)]}
    assert [(item.track, item.name, item.start, item.end)
            for item in timeline.of("gpu_series")] == [
        ("Fence waits ctx 7", "display", T0 + 3 * MS, T0 + 4 * MS)]


def test_the_governors_figures_are_gpu_counters_over_the_time_that_they_sum_up(tool):
    counters = draw(tool, EVERYTHING).gpu_counters
    assert {name: counter.unit for name, counter in counters.items()} == {
        "GPU busy (KGSL)": "%", "GPU memory traffic (inferred)": "B/s",
        "GPU memory stalls (inferred)": "%"}
    assert counters["GPU busy (KGSL)"].spans() == BUSY
    assert counters["GPU memory traffic (inferred)"].spans()[0] == (T0, T0 + 10 * MS,
                                                                    3000 * 32 * 100)


def test_spans_keep_their_own_ends_and_half_a_span_is_an_instant(tool):
    timeline = draw(tool, with_lines(
        fence(100, "old", end=True), fence(1000, "a"), fence(2000, "b"), fence(2500, "stuck"),
        fence(3000, "a", end=True), fence(4000, "b", end=True),
        *(line(us, f"adreno_syncobj_{what}: ctx=7 ts={ts} num_syncobj=1 ticks=5")
          for us, what, ts in [(5000, "submitted", 1), (6000, "submitted", 2),
                               (7000, "retired", 1), (8000, "retired", 2)])))
    assert [(item.name, item.start - T0, item.end and item.end - T0, item.arguments)
            for item in timeline.of("gpu_series")] == [
        ("old (no start seen)", 100 * US, None, {}), ("a", MS, 3 * MS, {}),
        ("b", 2 * MS, 4 * MS, {}), ("stuck (no end seen)", 2500 * US, None, {}),
        ("hardware_fence", 5 * MS, 7 * MS, dict(timestamp=1)),
        ("hardware_fence", 6 * MS, 8 * MS, dict(timestamp=2))]


def test_thousands_of_spans_that_never_end_are_all_shown(tool):
    timeline = draw(tool, with_lines(*(fence(n, f"f{n}") for n in range(5000))))
    assert [item.name for item in timeline.of("gpu_series")] == [
        f"f{n} (no end seen)" for n in range(5000)]


@pytest.mark.parametrize("clock, number", [("boot", 6), ("mono", 3), ("mono_raw", 5)])
def test_the_real_trace_processor_treats_us_as_a_gpu(tool, tmp_path, clock, number):
    path = tmp_path / "out.pftrace"
    path.write_bytes(pftrace(tool, EVERYTHING, "--trace-clock", clock))
    assert draw(tool, EVERYTHING, "--trace-clock", clock).primary_clock == number
    rows = query(path, f"""
        INCLUDE PERFETTO MODULE android.gpu.frequency;
        INCLUDE PERFETTO MODULE android.gpu.memory;
        SELECT what, CAST(ROUND((ts - {T0}) / 1e4) AS INT) * 10, CAST(value AS INT) FROM (
          SELECT t.name || ' ' || s.name || ' from ' || q.tid AS what, s.ts, p.pid AS value
            FROM gpu_slice s JOIN gpu_track t ON t.id = s.track_id JOIN process p USING (upid)
            JOIN flow ON slice_in = s.id JOIN slice o ON o.id = slice_out
            JOIN thread_track u ON u.id = o.track_id JOIN thread q USING (utid)
          UNION ALL SELECT 'frequency', ts, gpu_freq FROM android_gpu_frequency
          UNION ALL SELECT 'memory ' || pid, ts, gpu_memory
            FROM android_gpu_memory_per_process JOIN process USING (upid)
          UNION ALL SELECT name || unit, ts, value
            FROM counter JOIN gpu_counter_track t ON t.id = track_id
            WHERE name = 'GPU busy (KGSL)'
          UNION ALL SELECT name, ts, value FROM counter JOIN counter_track t ON t.id = track_id
            WHERE name IN ('cpufreq', 'Triangles')
          UNION ALL SELECT name, ts, dur FROM slice
            WHERE name IN ('Draw|Scene', 'Tap', 'Load', 'signal')
          UNION ALL SELECT name, 0, value FROM stats WHERE severity != 'info' AND value > 0)""")
    assert sorted((what, int(us), int(value)) for what, us, value in rows) == sorted([
        *(("KGSL ring 2 batch from 1010", 1000 + n * 10_000, 1000) for n in range(5)),
        ("frequency", 100, 545_000), ("frequency", 20_000, 690_000),
        ("memory 1000", 200, 5000 * MIB), ("memory 777", 300, MIB),
        *(("GPU busy (KGSL)%", (start - T0) // US, value) for start, _, value in BUSY),
        ("GPU busy (KGSL)%", 45_000, 0), ("cpufreq", 500, 2_400_000), ("signal", 600, 0),
        ("Draw|Scene", 1000, 500 * US), ("Triangles", 1100, -12), ("Tap", 1200, 0),
        ("Load", 1300, 100 * US)])
