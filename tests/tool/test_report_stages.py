# SPDX-License-Identifier: GPL-2.0
"""The offset between gpu.renderstages and batches, from Perfetto traces that hold both."""

import random

import pytest

from .report_input import COMPOSITOR, GAME, ns, run_report
from .wire import nest, packet, put

FRAME_MS = 1000 / 90


def batch_packet(event):
    fields = {**event.fields, "quality": int(event.fields["quality"] == "unlocked")}
    generic = nest(327, put(1, event.name), *(
        nest(2, put(1, name), put(3 if isinstance(value, str) else 5, value))
        for name, value in fields.items()))
    return packet(nest(1, put(1, 0), nest(2, put(1, event.at_ns), put(2, 9), generic)))


def stage_packets(stages):
    """Each stage is a pid, a start and an end. Its context is interned under the pid."""
    contexts = [nest(23, put(1, pid), put(2, pid)) for pid in {pid for pid, _, _ in stages}]
    names = [nest(24, put(1, 1), put(2, "queue")), nest(24, put(1, 2), put(2, "Surface"))]
    yield packet(put(13, 1), nest(12, *contexts, *names), sequence=7)
    for number, (pid, start, end) in enumerate(stages, 1):
        yield packet(put(8, ns(start)), put(13, 2), nest(
            53, put(1, number), put(2, ns(end) - ns(start)), put(5, pid), put(13, 1), put(14, 2)),
            sequence=7)


def scene(offset_ms, frames=200, jitter_ms=1.0, context=GAME, phase_ms=0.0):
    """A batch a frame, filled with two stages but for 0.1 ms at each end."""
    dice, batches, stages = random.Random(context.pid), [], []
    for frame in range(frames):
        start = frame * FRAME_MS + phase_ms + dice.uniform(0, jitter_ms)
        end = start + 3 + dice.uniform(0, jitter_ms)
        batches.append(context.prompt(frame + 1, start, end))
        stages += [(context.pid, start + 0.1 + offset_ms, start + 1 + offset_ms),
                   (context.pid, start + 1 + offset_ms, end - 0.1 + offset_ms)]
    return batches, stages


@pytest.fixture
def report(tool, tmp_path):
    def run(batches, stages):
        packets = [*map(batch_packet, batches), *stage_packets(stages)]
        (tmp_path / "trace").write_bytes(b"".join(packets))
        return run_report(tool, tmp_path / "trace")

    return run


def test_stages_inside_their_batches_agree(report):
    result = report(*scene(0))
    assert result.says("game (pid 100): the stages agree with the batches.")
    assert result.says("400 of 400 stages lie inside a batch")
    assert result.says("+0.100 ms at the start, -0.100 ms at the end")


@pytest.mark.parametrize("frames", [8, 200, 3000])
@pytest.mark.parametrize("offset_ms", [2 * FRAME_MS, -2 * FRAME_MS, 0.4])
def test_offset_is_found_even_if_it_is_whole_frames(report, offset_ms, frames):
    result = report(*scene(offset_ms, frames))
    assert result.says(f"disagree with the batches, by {offset_ms:+.3f} ms"), result.text
    assert result.says(f"{offset_ms + 0.1:+.3f} ms at the start, {offset_ms - 0.1:+.3f} ms at the")


def test_identical_frames_are_not_said_to_agree(report):
    result = report(*scene(2 * FRAME_MS, jitter_ms=0))
    assert result.says("undecided") and not result.says("agree")


def test_each_process_is_compared_with_its_own_batches(report):
    game, compositor = scene(0), scene(-5.5, context=COMPOSITOR, phase_ms=5.5)
    result = report(game[0] + compositor[0], game[1] + compositor[1])
    assert result.says("game (pid 100): the stages agree")
    assert result.says("(pid 200): the stages disagree with the batches, by -5.500 ms")


def test_stages_that_start_and_stop_at_other_times_still_agree(report):
    batches, stages = scene(0)
    assert report(batches[20:], stages[:300]).says("the stages agree")


def test_lost_batches_do_not_hide_the_offset(report):
    batches, stages = scene(2 * FRAME_MS)
    del batches[50:60]
    assert report(batches, stages).says("by +22.222 ms")


def test_offset_beyond_the_search_is_not_guessed(report):
    assert report(*scene(500)).says("no offset within 100 ms puts its 400 stages inside")


def test_doubtful_batches_are_no_witness(report):
    batches, stages = scene(0)
    for batch in batches:
        batch.fields["quality"] = "unlocked"
    assert report(batches, stages).says("too few stages or timed batches")


def test_no_section_without_stages(report):
    assert not report(scene(0)[0], []).says("Render stages")
