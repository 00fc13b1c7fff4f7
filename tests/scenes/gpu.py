# SPDX-License-Identifier: GPL-2.0
"""KGSL and its GPU: rings that preempt each other, a clock speed, slumber and fences."""

import random
from collections import deque
from dataclasses import dataclass, field
from typing import Callable

from .clock import MS, SECOND, US, Clock, Task
from .cpu import Thread
from .phone import Phone
from .world import LEVELS_MHZ, World

TICKS_HZ = 19_200_000
IDLE_TIMEOUT_NS = 80 * MS
# Each with the core that it runs on
WORKER = Task(493, 493, "kgsl_hwsched"), 1
GMU = Task(494, 494, "gmu_f2h"), 0


@dataclass(eq=False)
class Context:
    id: int
    prio: int
    timestamp: int = 0
    retired: int = 0
    # Queued in KGSL, and then sent to the GPU but not yet on a ring
    queued: deque["Batch"] = field(default_factory=deque)
    sent: deque["Batch"] = field(default_factory=deque)


@dataclass
class Fence:
    """It is a fence "fd", another context's "timestamp", or one that the GMU waits for."""

    kind: str
    name: str
    ctx: int = 0
    timestamp: int = 0
    signalled: bool = False
    holds: "Batch | None" = None


@dataclass(eq=False)
class Batch:
    context: Context
    timestamp: int
    # What is left of it, at the usual frequency
    work_ns: float
    flags: str
    fence: Fence | None
    on_end: Callable[[], None] | None
    on_retired: Callable[[], None] | None
    ring_ns: int = 0
    start_ns: int = 0
    active_ns: int = 0

    @property
    def ring(self) -> int:
        return self.context.prio // 4

    @property
    def label(self) -> str:
        return f"ctx={self.context.id} ctx_prio={self.context.prio} ts={self.timestamp}"

    def waits(self, in_gmu: bool) -> bool:
        return bool(self.fence and not self.fence.signalled
                    and (self.fence.kind == "gmu") == in_gmu)


class Gpu:
    def __init__(self, clock: Clock, world: World | Phone, rng: random.Random) -> None:
        self._clock, self._world, self._rng = clock, world, rng
        self._contexts: list[Context] = []
        self._rings: list[deque[Batch]] = [deque() for _ in range(4)]
        self._ring = 2
        self._running: Batch | None = None
        self._switching = False
        self._since_ns = self._seen_ns = self._sent_ns = self._turn = self._in_flight = 0
        self._zero_ns = clock.now - rng.randint(SECOND, 900 * SECOND)
        self._state = "ACTIVE"
        self._wake_ns = 0.0
        self._asked_mhz = self._mhz = world.mhz
        self._cap_mhz = LEVELS_MHZ[0]
        self.first_frequency_ns: int | None = None

    def context(self, number: int, prio: int) -> Context:
        timestamp = self._rng.randint(0, 90_000)
        self._contexts.append(Context(number, prio, timestamp, timestamp))
        return self._contexts[-1]

    def _ticks(self, ns: int) -> int:
        return (ns - self._zero_ns) * TICKS_HZ // SECOND

    def queue(self, thread: Thread, context: Context, work_ns: float, eof: bool = False,
              fence: Fence | None = None, on_end: Callable[[], None] | None = None,
              on_retired: Callable[[], None] | None = None) -> Batch:
        context.timestamp += 1
        batch = Batch(context, context.timestamp, work_ns, "CTX_SWITCH" + "|EOF" * eof, fence,
                      on_end, on_retired)
        caller = thread.task, thread.core
        if fence:
            self._await(caller, batch, fence)
        context.queued.append(batch)
        self._clock.trace("queued", *caller, f"adreno_cmdbatch_queued: {batch.label} "
                          f"queued={len(context.queued)} flags={batch.flags}")
        self._dispatch(caller if self._rng.random() < 0.8 else WORKER)
        return batch

    def _await(self, caller: tuple[Task, int], batch: Batch, fence: Fence) -> None:
        context, fence.holds = batch.context, batch
        self._clock.trace("waits", *caller, {
            "fd": f"syncpoint_fence: ctx={context.id} fence={fence.name}",
            "timestamp": f"syncpoint_timestamp: ctx={context.id} sync ctx={fence.ctx} "
                         f"ts={fence.timestamp}",
            "gmu": f"adreno_syncobj_submitted: ctx={context.id} ts={batch.timestamp} num_sync=1 "
                   f"ticks={self._ticks(self._clock.now)}"}[fence.kind])
        self._clock.trace("queued", *caller, f"adreno_cmdbatch_queued: ctx={context.id} "
                          f"ctx_prio={context.prio} ts=0 queued=1 flags=none")

    def signal(self, fence: Fence) -> None:
        assert fence.holds
        context, fence.signalled = fence.holds.context, True
        self._clock.trace("waits", *WORKER, {
            "fd": f"syncpoint_fence_expire: ctx={context.id} fence={fence.name}",
            "timestamp": f"syncpoint_timestamp_expire: ctx={context.id} sync ctx={fence.ctx} "
                         f"ts={fence.timestamp}",
            "gmu": f"adreno_syncobj_retired: ctx={context.id} ts={fence.holds.timestamp}"
        }[fence.kind])
        self._dispatch(WORKER)
        self._fill_ring(context)

    def _dispatch(self, caller: tuple[Task, int]) -> None:
        for context in self._contexts:
            while context.queued and not context.queued[0].waits(in_gmu=False):
                if self._state != "ACTIVE":
                    self._wake()
                    return
                self._send(caller, context.queued.popleft())

    def _send(self, caller: tuple[Task, int], batch: Batch) -> None:
        clock, rng = self._clock, self._rng
        self._in_flight += 1
        read_ns = max(self._sent_ns, clock.now) + round(15 * US * rng.lognormvariate(0, 0.5))
        sync_ns = read_ns + round(700 * rng.lognormvariate(0, 0.7))
        self._sent_ns = sync_ns + rng.randint(3 * US, 12 * US)
        ticks = self._ticks(read_ns)

        def arrive() -> None:
            batch.context.sent.append(batch)
            self._fill_ring(batch.context)

        def submit() -> None:
            clock.trace("batches", *caller, f"adreno_cmdbatch_submitted: {batch.label} "
                        f"inflight={self._in_flight} flags={batch.flags} ticks={ticks} "
                        f"time={sync_ns // SECOND}.{sync_ns // US % 10**6} rb_id={batch.ring} "
                        f"r/w=0/0, q_inflight=0" + " dq_id=-1" * self._world.gmu)
            clock.after(self._world.doorbell_ns, arrive)

        clock.trace("queued", *caller, f"adreno_cmdbatch_ready: {batch.label} requeue_cnt=0")
        clock.after(sync_ns - clock.now, lambda: clock.trace(
            "sync", *caller, f"adreno_cmdbatch_sync: {batch.label} ticks={ticks}"))
        clock.after(self._sent_ns - clock.now, submit)

    def _fill_ring(self, context: Context) -> None:
        while context.sent and not context.sent[0].waits(in_gmu=True):
            batch = context.sent.popleft()
            batch.ring_ns = self._clock.now
            self._rings[batch.ring].append(batch)
        self._schedule()

    def _pause(self) -> None:
        self._turn += 1
        if self._running:
            ran_ns = self._clock.now - self._since_ns
            self._running.active_ns += ran_ns
            self._running.work_ns -= ran_ns * self._mhz / self._world.mhz
            self._running = None

    def _schedule(self) -> None:
        batch = next((ring[0] for ring in self._rings if ring), None)
        if self._switching or not batch or batch is self._running:
            return
        level = int(bool(self._running))
        self._pause()
        if batch.ring != self._ring:
            self._switch_ring(batch.ring, level)
            return
        self._running, self._since_ns, turn = batch, self._clock.now, self._turn
        batch.start_ns = batch.start_ns or self._clock.now
        started = batch
        self._clock.after(batch.work_ns * self._world.mhz / self._mhz,
                          lambda: self._end(started) if turn == self._turn else None)

    def _switch_ring(self, ring: int, level: int) -> None:
        old, self._ring, self._switching = self._ring, ring, True
        # Under GMU scheduling the driver does not see the switches.
        group = "" if self._world.gmu else "waits"

        def done() -> None:
            self._clock.trace(group, *WORKER, f"adreno_preempt_done: done switch to id={ring} "
                              f"from id={old} level={level}")
            self._switching = False
            self._schedule()

        self._clock.trace(group, *WORKER,
                          f"adreno_preempt_trigger: trigger from id={old} to id={ring} cntl=341")
        self._clock.after(self._rng.uniform(*((60, 130) if level else (15, 60))) * US, done)

    def _end(self, batch: Batch) -> None:
        clock, end_ns = self._clock, self._clock.now
        self._pause()
        self._rings[batch.ring].popleft()
        if batch.on_end:
            batch.on_end()
        late_ns = 40 * US + round(25 * US * self._rng.lognormvariate(0, 0.9))
        self._seen_ns = max(self._seen_ns + 2 * US, end_ns + late_ns)
        clock.after(self._seen_ns - end_ns, lambda: self._retire(batch, end_ns))
        self._schedule()

    def _retire(self, batch: Batch, end_ns: int) -> None:
        gmu, ticks = self._world.gmu, self._ticks
        self._in_flight -= 1
        text = (f"adreno_cmdbatch_retired: {batch.label} inflight={0 if gmu else self._in_flight} "
                f"recovery=none flags={'none' if gmu else batch.flags} "
                f"start={ticks(batch.start_ns)} retire={ticks(end_ns)} rb_id={batch.ring}, "
                "r/w=0/0, q_inflight=0")
        if gmu:
            text += (f", dq_id=4294967295, submitted_to_rb={ticks(batch.ring_ns) - 130} "
                     f"retired_on_gmu={ticks(end_ns) + 480} "
                     f"active={batch.active_ns * TICKS_HZ // SECOND}")
        self._clock.trace("batches", *GMU, text)
        batch.context.retired = batch.timestamp
        if batch.on_retired:
            batch.on_retired()
        if not self._in_flight:
            turn = self._turn
            self._clock.after(IDLE_TIMEOUT_NS, lambda: self._time_out(turn))

    def _time_out(self, turn: int) -> None:
        if turn == self._turn:
            self.slumber(self._rng.uniform(3, 12) * MS)

    def slumber(self, wake_ns: float) -> bool:
        """Only an idle GPU goes to sleep. Waking it will take wake_ns."""
        if self._in_flight or self._state != "ACTIVE":
            return False
        self._wake_ns = wake_ns
        self._request("SLUMBER")
        self._set_state("SLUMBER")
        return True

    def _request(self, state: str) -> None:
        self._clock.trace("power", *WORKER,
                          f"kgsl_pwr_request_state: d_name=kgsl-3d0 state={state}")

    def _set_state(self, state: str) -> None:
        self._state = state
        self._clock.trace("power", *WORKER, f"kgsl_pwr_set_state: d_name=kgsl-3d0 state={state}")

    def _wake(self) -> None:
        def awake() -> None:
            self._set_state("ACTIVE")
            self._dispatch(WORKER)

        if self._state != "SLUMBER":
            return
        self._request("ACTIVE")
        self._state = "waking"
        if self._world.counter_restarts:
            self._zero_ns = self._clock.now
        self._clock.after(self._wake_ns / 4, lambda: self._set_state("AWARE"))
        self._clock.after(self._wake_ns, awake)

    def ask(self, mhz: int) -> None:
        """The governor's choice"""
        self._asked_mhz = mhz
        self._set_frequency()

    def cap(self, mhz: int) -> None:
        self._cap_mhz = mhz
        self._clock.trace("cap", *WORKER,
                          f"kgsl_thermal_constraint: Thermal max freq={mhz * 10**6}"
                          if self._world.gmu else
                          f"kgsl_opp_notify: min freq={LEVELS_MHZ[-1] * 10**6} "
                          f"max freq={mhz * 10**6}")
        self._clock.after(50 * US, self._set_frequency)

    def _set_frequency(self) -> None:
        old, new = self._mhz, min(self._asked_mhz, self._cap_mhz)
        if new != old:
            self._pause()
            self._mhz = new
            self.trace_frequency(old)
            self._schedule()

    def trace_frequency(self, old: int) -> None:
        clock, new = self._clock, self._mhz
        if clock.records("frequency"):
            self.first_frequency_ns = self.first_frequency_ns or clock.now
        if "pwrlevel" in self._world.frequency_events:
            clock.trace("frequency", *GMU, "kgsl_pwrlevel: d_name=kgsl-3d0 "
                        f"pwrlevel={LEVELS_MHZ.index(new)} freq={new * 10**6} "
                        f"prev_pwrlevel={LEVELS_MHZ.index(old)} prev_freq={old * 10**6}")
        if "gpu_frequency" in self._world.frequency_events:
            clock.trace("frequency", *GMU, f"gpu_frequency: gpu_freq={new * 1000}Khz gpu_id=0")
