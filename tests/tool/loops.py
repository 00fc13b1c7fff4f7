# SPDX-License-Identifier: GPL-2.0
"""Apps whose every frame is scripted in milliseconds, so that the right answer is the script."""

import itertools
import json
import math
import random
from dataclasses import dataclass, replace

from . import android as a, events as ev
from .report_input import ns, run_report
from .series_events import event, kgsl

LEVELS = (690, 545, 421, 345)
WORKER = replace(a.RENDER, tid=1030, comm="Worker")


@dataclass(frozen=True)
class Part:
    """Each frame begins at the next multiple of `every`, or at once if that is 0."""

    seconds: float
    cpu: float = 3
    gpu: float = 4
    every: float = 10
    in_flight: int = 2
    mhz: int = 0
    cap: int = 0
    # GPU time on a second context, and the name of the marker that holds the CPU's work
    aside: float = 0
    marker: str = "Update"


def batch(task, ctx, number, queued, start, end, flags=0):
    return ev.module_batch(ns(end) + 50_000, ns(start), number, task, ctx, flags=flags,
                           queued_ns=ns(queued), submit_ns=ns(queued), end_ns=ns(end),
                           retired_ns=ns(end) + 50_000, active_ns=ns(end) - ns(start))


def clocks(ms, part):
    level = part.mhz and kgsl("kgsl_pwrlevel", "pwrlevel={pwrlevel} freq={freq}",
                              pwrlevel=LEVELS.index(part.mhz), freq=part.mhz * 10**6)
    cap = part.cap and event("kgsl_thermal_constraint", "Thermal max freq={hz}",
                             hz=part.cap * 10**6)
    return [a.at(ms, one) for one in (cap, level) if one]


def vblanks(until, refresh):
    return [a.at(n * refresh, event("drm_vblank_event", "crtc=0, seq={seq}", seq=n))
            for n in range(round(until / refresh))]


def game(*parts, refresh=10, sched=True, markers=True, batches=True, jitter=0.02, seed=0,
         task=a.RENDER, ctx=7):
    """A refresh of 0 records no display."""
    dice, events, ends, now, until = random.Random(seed), [], [0.0] * 3, 0.0, 0.0
    numbers = itertools.count(1)
    for part in parts:
        events += clocks(max(now, ends[-1]), part)
        until += 1000 * part.seconds
        while now < until:
            now = max(now, ends[-part.in_flight]) + 0.05
            now = math.ceil(now / part.every) * part.every if part.every else now
            begin, number = now + dice.uniform(0.02, 0.05), next(numbers)
            now = begin + part.cpu * dice.uniform(1 - jitter, 1 + jitter)
            start = max(now - 0.02, ends[-1])
            middle = start + part.aside
            ends.append(middle + part.gpu * dice.uniform(1 - jitter, 1 + jitter))
            events += a.running(task, 5, begin, now) * sched
            events += [*a.mark(task, part.marker, begin, now - 0.05),
                       *a.mark(task, "eglSwapBuffers", now - 0.04, now - 0.005)] * markers
            if batches:
                events += [batch(task, ctx + 1, number, now - 0.03, start, middle)] * (
                    part.aside > 0) + [batch(task, ctx, number, now - 0.02, middle, ends[-1])]
    return events + (vblanks(ends[-1], refresh) if refresh else [])


def tokens(count=60, sample=5, kernels=20, kernel=1, markers=True, sched=True, wait="clFinish",
           spins=False, seed=0, pause=0, prompt=12):
    """A prompt, then tokens: queue the kernels, wait for them, and sample.

    After every twentieth, it sleeps for `pause`.
    """
    dice, events, now, numbers = random.Random(seed), [], 0.0, itertools.count(1)
    for index in range(count + 1):
        begin, queued, end = now, now + 0.02 * kernels, now + 0.01
        for place in range(kernels):
            start, end = end, end + kernel * (1 if index else prompt) * dice.uniform(0.9, 1.1)
            events.append(batch(a.RENDER, 7, next(numbers), begin + 0.01 + 0.02 * place,
                                start, end))
        now = end + 0.1 + sample * dice.uniform(0.9, 1.1)
        if sched and not spins:
            events += [ev.switch(ns(queued), 5, a.RENDER, 1, a.IDLE),
                       *a.running(a.RENDER, 5, end + 0.1, 0)[:2]]
        events += [*a.mark(a.RENDER, f"token {index}" if index else "prompt", begin, now - 0.002),
                   *a.mark(a.RENDER, wait, queued, end + 0.1),
                   *a.mark(a.RENDER, "sample", end + 0.102, now - 0.004)] * markers
        if pause and index % 20 == 10:
            events += [ev.switch(ns(now), 5, a.RENDER, 1, a.IDLE),
                       *a.running(a.RENDER, 5, now + pause, 0)[:2]]
            now += pause
    return events + (a.running(WORKER, 2, 0, 0.1) + a.running(WORKER, 2, now, now + 1)) * sched


def write(path, events):
    path.write_bytes(ev.as_text(sorted(events, key=lambda one: one.ns)))
    return path


def report(tool, path, *options):
    return json.loads(run_report(tool, path, "--json", "-", *options).text)
