# SPDX-License-Identifier: GPL-2.0
"""Writes a pair's runs. A gate takes thousands, so this model is a light one: a thread, a ring."""

import io
import math
import random
from dataclasses import dataclass

from .clock import SECOND, US, Clock, Task
from .display import INTERRUPT
from .gpu import GMU, TICKS_HZ
from .pair import Pair, Run

# How much of the drift is left after a frame
MEMORY = 0.95
OVERLAY_HZ, OVERLAY_CYCLES = 20, 180_000
# A frame's marker, the call that ends it, and the wait for the GPU
FRAME_MARKERS = "Render", "eglSwapBuffers", "vkWaitForFences"
COMPUTE_MARKERS = "graph_compute", "clFlush", "clWaitForEvents"


@dataclass(frozen=True)
class Written:
    trace: bytes
    # The means that the run came to
    frame_ns: float
    cycles: float


class Writer:
    def __init__(self, run: Run, rng: random.Random) -> None:
        self._run, self._rng = run, rng
        self._origin_ns = rng.randint(1000 * SECOND, 90_000 * SECOND)
        self._zero_ns = -rng.randint(SECOND, 900 * SECOND)
        self._thread = Task(run.pids[0], run.pids[0] + 21, "RenderThread"), 6
        self._overlay = Task(run.pids[1], run.pids[1] + 7, "overlay"), 1
        self._timestamps = {ctx: rng.randint(0, 90_000) for ctx in run.contexts}
        self._names = COMPUTE_MARKERS if run.pacing == "compute" else FRAME_MARKERS
        self._events: list[tuple[float, tuple[Task, int], str]] = []
        self._idle_ns = self._overlay_ns = 0.0

    def _add(self, group: str, ns: float, place: tuple[Task, int], text: str) -> None:
        if group in self._run.recorded:
            self._events.append((ns, place, text))

    def _mark(self, name: str, begin_ns: float, end_ns: float) -> None:
        pid = self._run.pids[0]
        self._add("markers", begin_ns, self._thread, f"tracing_mark_write: B|{pid}|{name}")
        self._add("markers", end_ns, self._thread, f"tracing_mark_write: E|{pid}")

    def _ticks(self, ns: float) -> int:
        return round(ns - self._zero_ns) * TICKS_HZ // SECOND

    def _batch(self, place: tuple[Task, int], ctx: int, ns: float, work_ns: float,
               eof: bool) -> None:
        self._timestamps[ctx] += 1
        label = f"ctx={ctx} ctx_prio=8 ts={self._timestamps[ctx]}"
        flags = "CTX_SWITCH" + "|EOF" * eof
        start_ns = max(self._idle_ns, ns + 80 * US)
        self._idle_ns = start_ns + work_ns
        stamp = self._origin_ns + round(ns) + 11 * US
        self._add("queued", ns, place, f"adreno_cmdbatch_queued: {label} queued=1 flags={flags}")
        self._add("batches", ns + 15 * US, place,
                  f"adreno_cmdbatch_submitted: {label} inflight=1 flags={flags} "
                  f"ticks={self._ticks(ns + 10 * US)} time={stamp // SECOND}.{stamp // US % 10**6} "
                  "rb_id=2 r/w=0/0, q_inflight=0")
        self._add("batches", self._idle_ns + 50 * US, GMU,
                  f"adreno_cmdbatch_retired: {label} inflight=0 recovery=none flags={flags} "
                  f"start={self._ticks(start_ns)} retire={self._ticks(self._idle_ns)} rb_id=2, "
                  "r/w=0/0, q_inflight=0")

    def _frame(self, begin_ns: float, cpu_ns: float, gpu_ns: float) -> None:
        """The thread queues its batches at even steps, and the last as it presents."""
        run, count, end_ns = self._run, len(self._run.gpu_shares), begin_ns + cpu_ns
        self._mark(self._names[0], begin_ns + 2 * US, end_ns - 52 * US)
        self._mark(self._names[1], end_ns - 50 * US, end_ns)
        for index, share in enumerate(run.gpu_shares):
            ns = begin_ns + cpu_ns * (index + 1) / count - 25 * US
            while run.overlay and self._overlay_ns < ns:
                self._batch(self._overlay, run.contexts[2], self._overlay_ns,
                            OVERLAY_CYCLES / run.mhz * US * self._rng.uniform(0.9, 1.1), run.eof)
                self._overlay_ns += SECOND / OVERLAY_HZ
            self._batch(self._thread, run.contexts[index < run.moved], ns, gpu_ns * share,
                        run.eof and index == count - 1)

    def _text(self) -> bytes:
        run, text = self._run, io.StringIO()
        self._add("frequency", 0, GMU, f"gpu_frequency: gpu_freq={run.mhz * 1000}Khz gpu_id=0")
        for refresh in range(int(self._idle_ns * run.hz / SECOND)):
            self._add("vsync", refresh * SECOND / run.hz + self._rng.uniform(4, 20) * US, INTERRUPT,
                      f"drm_vblank_event: crtc=0, seq={refresh}")
        text.write("# tracer: nop\n#\n")
        clock = Clock(0, text, frozenset(), True)
        clock.recording = True
        for ns, place, line in sorted(self._events, key=lambda event: event[0]):
            clock.now = self._origin_ns + round(ns)
            clock.trace("batches", *place, line)
        return text.getvalue().encode()

    def write(self) -> Written:
        run, rng = self._run, self._rng
        stalled = set(rng.sample(range(5, run.frames - 5), run.stalls))
        ends: list[float] = []
        now, work_ns, refresh, drift = 100.0 * US, 0.0, 0, rng.gauss(0, run.drift)
        for number in range(run.frames):
            if number >= run.in_flight and ends[-run.in_flight] > now:
                asleep_ns, now = now + US, ends[-run.in_flight] + 70 * US
                self._mark(self._names[2], asleep_ns, now)
            if run.pacing == "vsync":
                refresh = max(refresh + run.interval, math.ceil(now * run.hz / SECOND))
                now = refresh * SECOND / run.hz + rng.uniform(30, 90) * US
            drift = MEMORY * drift + rng.gauss(0, run.drift * math.sqrt(1 - MEMORY**2))
            cpu_ns, gpu_ns = (ns * (1 + drift) * (1 + rng.uniform(-run.scatter, run.scatter))
                              for ns in (run.cpu_ns, run.gpu_ns))
            cpu_ns += run.stall_ns * (number in stalled or rng.random() < run.chance)
            self._frame(now, cpu_ns, gpu_ns)
            now, work_ns = now + cpu_ns, work_ns + gpu_ns
            ends.append(self._idle_ns)
        return Written(self._text(), (ends[-1] - ends[0]) / (run.frames - 1),
                       work_ns / run.frames * run.mhz / 1000)


def simulate(pair: Pair) -> list[Written]:
    """A's runs, and then B's"""
    return [Writer(run, random.Random(f"run {index} of {pair.seed}")).write()
            for index, run in enumerate(pair.a + pair.b)]
