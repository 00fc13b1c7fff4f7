# SPDX-License-Identifier: GPL-2.0
"""Runs a phone, and reads its hitches off the panel."""

import random
from dataclasses import replace
from typing import Iterator

from .clock import SECOND
from .flinger import Buffer, Commit, Flinger, Layer
from .gpu import Gpu
from .phone import Phone
from .phone_apps import SYSTEM_UI_PID, Game, StatusBar, Views
from .phone_trace import Recorder, encode
from .phone_trouble import Trouble
from .soc import Soc
from .trouble import APP_PID
from .truth import AFTERMATH_FRAMES, WARM_UP_FRAMES, Hitch, Truth

# A trace shows the cause if it has all the groups of one of these.
EVIDENCE = {"cpu_busy": [{"sched"}], "cpu_starved": [{"sched"}], "cpu_blocked": [{"sched"}],
            "cpu_slow": [{"sched", "cpufreq"}], "compositor": [{"gfx"}, {"timeline"}],
            "gpu_load": [{"batches", "frequency"}]}


def _cause(phone: Phone, first: Buffer, commit: Commit) -> tuple[str | None, bool, str | None]:
    newest = max(buffer.number for _, buffer in commit.buffers)
    for plant in phone.plants:
        if plant.frame <= newest and first.number < plant.frame + plant.frames + AFTERMATH_FRAMES:
            evident = any(groups <= phone.recorded for groups in EVIDENCE[plant.cause])
            return plant.cause, evident, "cpu_busy" if plant.cause == "cpu_slow" else None
    return None, False, None


def _showings(phone: Phone, flinger: Flinger, layer: Layer,
              start_ns: int) -> Iterator[Hitch | None]:
    """For each frame that reached the panel: the hitch before it, if there was one"""
    last, since = 0, list[Buffer]()
    for buffer in layer.history:
        since.append(buffer)
        if buffer.dropped or not buffer.commit or not buffer.commit.shown:
            continue
        first, shown, due = since[0], buffer.commit.shown, last + layer.interval
        if first.after_rest:
            due = max(due, first.asked)
        due_ns, known, last, since = flinger.sf_vsync.ns(due), last, shown, []
        if not known or flinger.ns(shown) < start_ns:
            continue
        # One that came when it was asked for follows a late frame, which was late in asking.
        optional = first.after_rest or shown <= first.asked or layer.pid != APP_PID
        yield None if shown <= due else Hitch(
            due_ns, flinger.ns(shown), shown - due,
            max(first.queued_ns, first.finished_ns) - due_ns, *_cause(phone, first, buffer.commit),
            optional, layer.pid, layer.name)


def _hitches(phone: Phone, flinger: Flinger, start_ns: int) -> tuple[int, list[Hitch]]:
    """Two windows that stop together are one stutter, so the second's hitch is optional."""
    healthy, hitches = 0, list[Hitch]()
    for layer in flinger.layers:
        others = [hitch for hitch in hitches if not hitch.optional]
        for hitch in _showings(phone, flinger, layer, start_ns):
            if not hitch:
                healthy += 1
            elif any(one.start_ns < hitch.end_ns and hitch.start_ns < one.end_ns for one in others):
                hitches.append(replace(hitch, optional=True))
            else:
                hitches.append(hitch)
    return healthy, sorted(hitches, key=lambda hitch: hitch.start_ns)


def simulate(phone: Phone) -> tuple[Truth, bytes]:
    """The trace begins and ends while the app is drawing."""
    rng = random.Random(f"phone scene {phone.seed}")
    clock = Recorder(rng.randint(100 * SECOND, 90_000 * SECOND), phone)
    soc, gpu = Soc(clock, rng), Gpu(clock, phone, rng)
    trouble = Trouble(soc, phone.plants)
    flinger = Flinger(soc, phone, trouble)
    app = (Views if phone.app == "views" else Game)(flinger, gpu, trouble, phone, APP_PID,
                                                    -WARM_UP_FRAMES)
    if phone.status_bar:
        StatusBar(flinger, gpu, trouble, phone, SYSTEM_UI_PID, -1)

    def run_to(frame: int) -> int:
        while app.number < frame:
            clock.run_until(clock.now + rng.random() * phone.period_ns)
        return clock.now

    start_ns = run_to(0)
    clock.recording = True
    gpu.trace_frequency(phone.mhz)
    end_ns = run_to(phone.frames)
    trace = encode(phone, clock, flinger, start_ns)
    healthy, _ = _hitches(phone, flinger, start_ns)
    # A hitch that the trace's end cuts is still no false one.
    clock.recording = False
    run_to(phone.frames + AFTERMATH_FRAMES)
    return Truth(start_ns, end_ns, clock.events, healthy,
                 _hitches(phone, flinger, start_ns)[1], trouble.deeds.all), trace
