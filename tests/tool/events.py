# SPDX-License-Identifier: GPL-2.0
"""Trace events as the kernel records them, and as it prints them."""

from dataclasses import dataclass, field
from typing import Any, Iterable, Mapping, Sequence

HZ = 19_200_000
EOF = 0x100
BATCH_FLAGS = {0x2: "MARKER", 0x8: "CTX_SWITCH", EOF: "EOF", 0x400: "SYNC"}
POWER_STATES = {0: "NONE", 1: "INIT", 2: "ACTIVE", 4: "NAP", 0x20: "AWARE", 0x80: "SLUMBER",
                0x100: "RESET"}
QUALITIES = {0x1: "unlocked", 0x8: "replayed", 0x10: "faulted", 0x20: "never_retired",
             0x40: "no_gpu_time"}
TASK_STATES = {0: "R", 1: "S", 2: "D", 0x20: "Z", 0x80: "I", 0x100: "R+"}

HARD_IRQ, SOFT_IRQ = 0x08, 0x10
CONTEXTS = {0: ".", HARD_IRQ: "h", SOFT_IRQ: "s", HARD_IRQ | SOFT_IRQ: "H"}

Value = int | str


@dataclass(frozen=True)
class Task:
    pid: int
    tid: int
    comm: str
    process: str = ""


KERNEL = Task(90, 90, "gmu_f2h")
APP = Task(1000, 1010, "RenderThread", "com.example.game")
COMPOSITOR = Task(2000, 2000, "compositor", "/system/bin/compositor")


@dataclass
class Event:
    """The fields have the names and the order of the kernel's record."""

    ns: int
    name: str
    fields: dict[str, Value] = field(default_factory=dict)
    task: Task = KERNEL
    cpu: int = 0
    text: str | None = None  # what follows the name in text, for an event that FORMATS lacks
    flags: int = 0  # common_flags


def queued(ns: int, ctx: int, timestamp: int, task: Task = APP, flags: int = 0,
           cpu: int = 0) -> Event:
    return Event(ns, "adreno_cmdbatch_queued",
                 dict(id=ctx, timestamp=timestamp, queued=1, flags=flags, prio=8), task, cpu)


def sync(ns: int, ctx: int, timestamp: int, ticks: int, cpu: int = 0) -> Event:
    return Event(ns, "adreno_cmdbatch_sync",
                 dict(id=ctx, timestamp=timestamp, ticks=ticks, prio=8), cpu=cpu)


def submitted(ns: int, ctx: int, timestamp: int, ticks: int, flags: int = 0, rb: int = 2,
              cpu: int = 0) -> Event:
    return Event(ns, "adreno_cmdbatch_submitted",
                 dict(id=ctx, timestamp=timestamp, inflight=1, flags=flags, ticks=ticks,
                      secs=ns // 10**9, usecs=ns // 1000 % 10**6, prio=8, rb_id=rb, rptr=0,
                      wptr=0, q_inflight=0, dispatch_queue=-1), cpu=cpu)


def retired(ns: int, ctx: int, timestamp: int, start: int, end: int, rb: int = 2, cpu: int = 0,
            **others: int) -> Event:
    fields: dict[str, Value] = dict(
        id=ctx, timestamp=timestamp, inflight=0, recovery=0, flags=0, start=start, retire=end,
        prio=8, rb_id=rb, rptr=0, wptr=0, q_inflight=0, fault_recovery=0,
        dispatch_queue=2**32 - 1, submitted_to_rb=0, retired_on_gmu=0,
        active=(end - start) % 2**32)
    return Event(ns, "adreno_cmdbatch_retired", fields | others, cpu=cpu)


def power(ns: int, state: int) -> Event:
    return Event(ns, "kgsl_pwr_set_state", dict(device_name="kgsl-3d0", state=state))


def switch(ns: int, cpu: int, old: Task, state: int, new: Task) -> Event:
    return Event(ns, "sched_switch",
                 dict(prev_comm=old.comm, prev_pid=old.tid, prev_prio=120, prev_state=state,
                      next_comm=new.comm, next_pid=new.tid, next_prio=110), old, cpu)


def waking(ns: int, cpu: int, waker: Task, task: Task, target_cpu: int) -> Event:
    return Event(ns, "sched_waking",
                 dict(comm=task.comm, pid=task.tid, prio=110, target_cpu=target_cpu), waker, cpu)


def module_batch(ns: int, start_ns: int, timestamp: int, task: Task = APP, ctx: int = 7,
                 **others: Value) -> Event:
    """The module's record of a 2 ms batch. Only ns is in the trace's own clock."""
    fields: dict[str, Value] = dict(
        queued_ns=start_ns - 500_000, ready_ns=0, submit_ns=start_ns - 300_000, ring_ns=0,
        start_ns=start_ns, end_ns=start_ns + 2_000_000, gmu_retire_ns=0,
        retired_ns=start_ns + 2_050_000, active_ns=1_900_000, start_ticks=2**63 + timestamp,
        end_ticks=2**63 + timestamp + 38_400, boot_offset_ns=0, ctx=ctx, timestamp=timestamp,
        prio=8, rb=-1, flags=EOF, pid=task.pid, tid=task.tid, epoch=1, error_ns=1500, quality=0,
        thread=task.comm)
    return Event(ns, "adreno_tsync_cmdbatch", fields | others)


def module_submit(ns: int, start_ns: int, timestamp: int, **others: Any) -> Event:
    """What the module says when the batch of module_batch() goes to the GPU"""
    fields = module_batch(ns, start_ns, timestamp, **others).fields
    return Event(ns, "adreno_tsync_submit", {
        name: value for name, value in fields.items()
        if f"{{{name}" in FORMATS["adreno_tsync_submit"]})


FORMATS = {
    "adreno_tsync_submit":
        "ctx={ctx} timestamp={timestamp} prio={prio} rb={rb} flags={flags:#x} pid={pid} tid={tid} "
        "queued_ns={queued_ns} ready_ns={ready_ns} submit_ns={submit_ns} "
        "boot_offset_ns={boot_offset_ns} quality={quality_names} thread={thread}",
    "adreno_cmdbatch_queued":
        "ctx={id} ctx_prio={prio} ts={timestamp} queued={queued} flags={flag_names}",
    "adreno_cmdbatch_sync": "ctx={id} ctx_prio={prio} ts={timestamp} ticks={ticks}",
    "adreno_cmdbatch_submitted":
        "ctx={id} ctx_prio={prio} ts={timestamp} inflight={inflight} flags={flag_names} "
        "ticks={ticks} time={secs}.{usecs} rb_id={rb_id} r/w=0/0, q_inflight=0 dq_id=-1",
    "adreno_cmdbatch_retired":
        "ctx={id} ctx_prio={prio} ts={timestamp} inflight={inflight} recovery=none "
        "flags={flag_names} start={start} retire={retire} rb_id={rb_id}, r/w=0/0, q_inflight=0, "
        "dq_id={dispatch_queue}, submitted_to_rb={submitted_to_rb} "
        "retired_on_gmu={retired_on_gmu} active={active}",
    "adreno_cmdbatch_fault": "ctx={id} ts={timestamp} type=soft",
    "adreno_gpu_fault":
        "ctx={ctx} ts={ts} rb_id={rb_id} status={status:X} RB=1F40/1EB5 IB1=0/0 IB2=0/0",
    "adreno_tsync_fault":
        "ctx={ctx} timestamp={timestamp} pid={pid} tid={tid} fault_ns={fault_ns} "
        "began_ns={began_ns} resumed_ns={resumed_ns} boot_offset_ns={boot_offset_ns} "
        "thread={thread}",
    "adreno_drawctxt_switch": "rb level={rb_level} oldctx={oldctx} newctx={newctx}",
    "module_free": "{name}",
    "gmu_ao_sync": "ticks={ticks}",
    "kgsl_pwr_set_state": "d_name={device_name} state={state_name}",
    "kgsl_context_destroy": "d_name={device_name} ctx={id}",
    "kgsl_gpubusy": "d_name={device_name} busy={busy} elapsed={elapsed}",
    "gpu_frequency": "gpu_freq={gpu_freq}Khz gpu_id={gpu_id}",
    "sched_switch":
        "prev_comm={prev_comm} prev_pid={prev_pid} prev_prio={prev_prio} prev_state={task_state} "
        "==> next_comm={next_comm} next_pid={next_pid} next_prio={next_prio}",
    "sched_waking": "comm={comm} pid={pid} prio={prio} target_cpu={target_cpu:03}",
    "adreno_tsync_cmdbatch":
        "ctx={ctx} timestamp={timestamp} prio={prio} rb={rb} flags={flags:#x} pid={pid} tid={tid} "
        "queued_ns={queued_ns} ready_ns={ready_ns} submit_ns={submit_ns} ring_ns={ring_ns} "
        "start_ns={start_ns} end_ns={end_ns} gmu_retire_ns={gmu_retire_ns} "
        "retired_ns={retired_ns} active_ns={active_ns} start_ticks={start_ticks} "
        "end_ticks={end_ticks} epoch={epoch} boot_offset_ns={boot_offset_ns} error_ns={error_ns} "
        "quality={quality_names} thread={thread}",
}

HEADER = """\
# tracer: nop
#
# entries-in-buffer/entries-written: {kept}/{written}   #P:8
#
#           TASK-PID       TGID    CPU#  |||||  TIMESTAMP  FUNCTION
#              | |           |       |   |||||     |         |
"""


def _bit_names(names: Mapping[int, str], bits: Value, empty: str) -> str:
    return "|".join(name for bit, name in names.items() if int(bits) & bit) or empty


def text_line(event: Event, tgid: bool = True, flags: bool = True, decimals: int = 6) -> str:
    values, task = event.fields, event.task
    body = (event.text or FORMATS[event.name]).format(
        **values,
        flag_names=_bit_names(BATCH_FLAGS, values.get("flags", 0), "none"),
        quality_names=_bit_names(QUALITIES, values.get("quality", 0), "ok"),
        state_name=POWER_STATES.get(int(values.get("state", 0))),
        task_state=TASK_STATES[int(values.get("prev_state", 0))])
    name = "tracing_mark_write" if event.name == "print" else event.name
    columns = f"d.{CONTEXTS[event.flags & (HARD_IRQ | SOFT_IRQ)]}1. " if flags else ""
    unit = 10 ** (9 - decimals)
    seconds, fraction = divmod((event.ns + unit // 2) // unit, 10**decimals)
    return (f"{task.comm:>16}-{task.tid:<7} {f'({task.pid:7}) ' if tgid else ''}[{event.cpu:03}] "
            f"{columns}{seconds:5}.{fraction:0{decimals}}: {name}: "
            f"{body}\n")


def with_header(lines: Sequence[str], overwritten: int = 0) -> bytes:
    return (HEADER.format(kept=len(lines), written=len(lines) + overwritten)
            + "".join(lines)).encode()


def as_lines(events: Iterable[Event], tgid: bool = True, flags: bool = True,
             decimals: int = 6) -> list[str]:
    return [text_line(event, tgid, flags, decimals)
            for event in sorted(events, key=lambda event: event.ns)]


def as_text(events: Iterable[Event], tgid: bool = True, flags: bool = True,
            decimals: int = 6, overwritten: int = 0) -> bytes:
    return with_header(as_lines(events, tgid, flags, decimals), overwritten)
