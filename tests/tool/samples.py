# SPDX-License-Identifier: GPL-2.0
"""Small traces whose right answers can be read off by eye."""

from . import events as ev
from .model import MS, SECOND, US

T0 = 1000 * SECOND
IDLE = ev.Task(0, 0, "<idle>")
OTHER = ev.Task(4321, 4387, "SecretWorker", "com.secret.bank")


def ticks_at(ns: int, hz: int = ev.HZ, zero_ns: int = 900 * SECOND) -> int:
    return (ns - zero_ns) * hz // SECOND


def batch(ns: int, ctx: int, timestamp: int, task: ev.Task = ev.APP, hz: int = ev.HZ,
          zero_ns: int = 900 * SECOND, wait_ns: int = MS, rb: int = 2) -> list[ev.Event]:
    """Queued 100 us before ns, synced at ns, started wait_ns later and 2 ms long"""
    read, start, end = (ticks_at(ns + after, hz, zero_ns)
                        for after in (0, wait_ns, wait_ns + 2 * MS))
    return [ev.queued(ns - 100 * US, ctx, timestamp, task, ev.EOF, cpu=2),
            ev.sync(ns, ctx, timestamp, read),
            ev.submitted(ns + 4 * US, ctx, timestamp, read, ev.EOF, rb),
            ev.retired(ns + wait_ns + 2 * MS + 60 * US, ctx, timestamp, start, end, rb, cpu=1)]


def steady(count: int = 20, ctx: int = 7, task: ev.Task = ev.APP, first_ns: int = T0,
           hz: int = ev.HZ, zero_ns: int = 900 * SECOND) -> list[ev.Event]:
    """Batch n + 1 starts at first_ns + n * 10 ms + 1 ms."""
    return [event for n in range(count)
            for event in batch(first_ns + n * 10 * MS, ctx, n + 1, task, hz, zero_ns)]


def busy_system() -> list[ev.Event]:
    """Two processes on the GPU, with something of each other kind that the tool reads"""
    return steady(8) + steady(8, 11, OTHER, T0 + 5 * MS) + [
        ev.power(T0 - 2 * MS, 2),
        ev.Event(T0 - MS, "gpu_frequency", dict(gpu_freq=545_000, gpu_id=0)),
        ev.waking(T0 - 400 * US, 2, IDLE, ev.APP, 2),
        ev.switch(T0 - 300 * US, 2, IDLE, 0, ev.APP),
        ev.waking(T0 + MS, 2, ev.APP, OTHER, 3),
        ev.switch(T0 + 2 * MS, 2, ev.APP, 0x100, OTHER),
        ev.switch(T0 + 6 * MS, 2, OTHER, 1, IDLE),
        ev.Event(T0 + 90 * MS, "kgsl_gpubusy",
                 dict(device_name="kgsl-3d0", busy=250, elapsed=1000)),
        ev.power(T0 + 170 * MS, 0x80)]


def module_records(count: int = 5, boot_offset_ns: int = 30 * SECOND) -> list[ev.Event]:
    """Stamped in BOOTTIME. Batch n + 1 starts at T0 + n * 10 ms of MONOTONIC_RAW."""
    return [ev.module_batch(T0 + n * 10 * MS + 3 * MS + boot_offset_ns, T0 + n * 10 * MS, n + 1,
                            boot_offset_ns=boot_offset_ns) for n in range(count)]
