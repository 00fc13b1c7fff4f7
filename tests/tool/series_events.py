# SPDX-License-Identifier: GPL-2.0
"""An example of each event behind a series, with its kernel's field names, and what it means."""

from dataclasses import dataclass, field

from .events import APP, Event, Task, Value


@dataclass(frozen=True)
class Point:
    name: str
    value: float = 0
    edge: str = "-"
    pid: int = 0
    tid: int = 0
    key: int = 0
    text: str = ""
    second: int | None = field(default=None, compare=False)  # numbers[1], where that matters
    third: int | None = field(default=None, compare=False)


def event(name: str, text: str, /, **fields: Value) -> Event:
    return Event(0, name, fields, text=text)


def kgsl(name: str, text: str, /, **fields: Value) -> Event:
    return event(name, "d_name={device_name} " + text, device_name="kgsl-3d0", **fields)


def marker(text: str) -> Event:
    return event("print", "{buf}", ip=1, buf=text)


def work_period(uid: int, start_ns: int, length_ns: int, active_ns: int) -> Event:
    return event("gpu_work_period", "gpu_id={gpu_id} uid={uid} start_time_ns={start_time_ns} "
                 "end_time_ns={end_time_ns} total_active_duration_ns={total_active_duration_ns}",
                 gpu_id=1, uid=uid, start_time_ns=start_ns, end_time_ns=start_ns + length_ns,
                 total_active_duration_ns=active_ns)


def examples(task: Task = APP) -> dict[str, tuple[Event, list[Point]]]:
    """Each fires in the task, at time 0. Wherever a kernel or an app would name it, it is named."""
    pid, tid, comm = task.pid, task.tid, task.comm
    fence = f"kgsl-timeline kgsl-3d0_3-{comm}({pid})-{comm}({tid}): 97"
    timeline = f"kgsl-3d0_3-{comm}({pid})"
    sde = "{trace_type:c}|{pid}|{trace_name}|{value}"
    waits = "ctx={syncobj_context_id} sync ctx={context_id} ts={timestamp}"
    signalled = "driver={driver} timeline={timeline} context={context} seqno={seqno}"
    cpu = "state={state} cpu_id={cpu_id}"
    woken = "comm={comm} pid={pid} prio={prio} target_cpu={target_cpu:03}"
    table = {
        "begin": (marker(f"B|{pid}|{comm} a|b=1"),
                  [Point("marker", 0, "B", pid, tid, text=f"{comm} a|b=1")]),
        "end": (marker(f"E|{pid}"), [Point("marker", 0, "E", pid, tid)]),
        "bare end": (marker("E"), [Point("marker", 0, "E", tid=tid)]),
        "counter": (marker(f"C|{pid}|{comm}|-5000000000"),
                    [Point("app_value", -5e9, pid=pid, text=comm)]),
        "counter with a fraction and a category": (
            marker(f"C|{pid}|{comm}|-2.25|gpu"), [Point("app_value", -2.25, pid=pid, text=comm)]),
        "counter with no value": (marker(f"C|{pid}|{comm}"),
                                  [Point("app_instant", 0, "-", pid, tid, text=comm)]),
        "instant": (marker(f"I|{pid}|{comm}"), [Point("app_instant", 0, "-", pid, tid, text=comm)]),
        "plain text": (marker(f"{comm} says: hello"),
                       [Point("app_instant", tid=tid, text=f"{comm} says: hello")]),
        "vsync counter": (marker(f"C|{pid}|VSYNC-app|0"), [
            Point("app_value", 0, pid=pid, text="VSYNC-app"),
            Point("vsync_signal", 1, text="VSYNC-app")]),
        "display counter": (
            event("tracing_mark_write", sde, trace_type=ord("C"), pid=pid,
                  trace_name="wb_trigger_tears", value=3),
            [Point("app_value", 3, pid=pid, text="wb_trigger_tears")]),
        "vblank": (event("drm_vblank_event", "crtc={crtc}, seq={seq}, time={time}, high-prec=true",
                         crtc=1, seq=96, time=2**40, high_prec=1), [Point("vsync", 96, key=1)]),
        "frequency": (event("gpu_frequency", "gpu_freq={gpu_freq}Khz gpu_id={gpu_id}",
                            gpu_freq=421_000, gpu_id=0), [Point("gpu_frequency", 421e6)]),
        "frequency, in the power system": (
            event("gpu_frequency", "state={state} gpu_id={gpu_id}", state=545_000, gpu_id=0),
            [Point("gpu_frequency", 545e6)]),
        "power level": (
            kgsl("kgsl_pwrlevel", "pwrlevel=2 freq={freq} prev_pwrlevel=0 prev_freq={prev_freq}",
                 freq=421_000_000, prev_freq=690_000_000),
            [Point("gpu_frequency", 421e6, second=690_000)]),
        "cap": (event("kgsl_thermal_constraint", "Thermal max freq={max_freq}",
                      max_freq=421_000_000), [Point("gpu_frequency_cap", 421e6)]),
        "cap, on 4.19": (event("kgsl_opp_notify", "min freq={min_freq} max freq={max_freq}",
                               min_freq=305_000_000, max_freq=525_000_000),
                         [Point("gpu_frequency_cap", 525e6)]),
        "active": (kgsl("kgsl_pwr_set_state", "state=ACTIVE", state=2),
                   [Point("gpu_power_state", 3)]),
        "asleep": (kgsl("kgsl_pwr_set_state", "state=SLUMBER", state=0x80),
                   [Point("gpu_power_state", 0)]),
        "busy": (kgsl("kgsl_gpubusy", "busy={busy} elapsed={elapsed}", busy=250, elapsed=1000),
                 [Point("gpu_busy", 25)]),
        "governor's poll": (
            kgsl("kgsl_pwrstats", "total={total_time} busy={busy_time} ram_time={ram_time} "
                 "ram_wait={ram_wait} context_count=2",
                 total_time=10_000, busy_time=7500, ram_time=3_000_000, ram_wait=1_000_000),
            [Point("gpu_busy", 75), Point("memory_traffic", 9.6e9), Point("memory_stall", 25)]),
        "memory": (event("gpu_mem_total", "gpu_id={gpu_id} pid={pid} size={size}", gpu_id=0,
                         pid=pid, size=5 << 30), [Point("gpu_memory", 5 << 30, pid=pid)]),
        "the device's memory": (event("gpu_mem_total", "gpu_id={gpu_id} pid={pid} size={size}",
                                      gpu_id=0, pid=0, size=6 << 30),
                                [Point("gpu_memory", 6 << 30)]),
        "bus": (kgsl("kgsl_buslevel", "pwrlevel={pwrlevel} bus={bus} avg_bw={avg_bw}", pwrlevel=2,
                     bus=7, avg_bw=900), [Point("bus_level", 7)]),
        "battery's limit": (
            event("kgsl_bcl_clock_throttling", "crc_25={crc_25pct} crc_58={crc_58pct} "
                  "crc_75={crc_75pct}", crc_25pct=1, crc_58pct=20, crc_75pct=300),
            [Point("gpu_throttling", 321)]),
        "current limit": (
            event("kgsl_clock_throttling", "idle_10={idle_10pct} crc_50={crc_50pct} "
                  "crc_more50={crc_more50pct} crc_less50={crc_less50pct} adj=-7",
                  idle_10pct=4000, crc_50pct=1, crc_more50pct=20, crc_less50pct=300),
            [Point("gpu_throttling", 321)]),
        "constraint": (kgsl("kgsl_constraint", "constraint_type=Pwrlevel constraint_value=4 "
                            "status=ON", type=1, value=4, on=1), [Point("gpu_constraint", 1)]),
        "constraint ends": (kgsl("kgsl_constraint", "constraint_type=Pwrlevel constraint_value=4 "
                                 "status=OFF", type=1, value=4, on=0), [Point("gpu_constraint")]),
        "frost": (event("thermal_temperature", "thermal_zone={thermal_zone} id={id} "
                        "temp_prev={temp_prev} temp={temp}", thermal_zone="gpuss-0", id=20,
                        temp_prev=1000, temp=-4500), [Point("temperature", -4.5, text="gpuss-0")]),
        "cooling": (event("cdev_update", "type={type} target={target}", type="gpu fan", target=2),
                    [Point("cooling", 2, text="gpu fan")]),
        "page fault": (kgsl("kgsl_mmu_pagefault", "page={page:#x} pt={pt} op={op} name={name}",
                            page=2**40, pt=pid, name=comm, op="read"),
                       [Point("gpu_page_fault", 1, pid=pid)]),
        "CPU frequency": (event("cpu_frequency", cpu, state=2_841_600, cpu_id=7),
                          [Point("cpu_frequency", 2_841_600_000, key=7)]),
        "CPU's kind": (event("cpu_kind", "capacity={capacity} cpu_id={cpu_id}", capacity=325,
                             cpu_id=2), [Point("cpu_capacity", 325, key=2)]),
        "a uid's work": (work_period(10_000 + pid, 2**40, 900_000_000, 225_000_000),
                         [Point("gpu_work", 25, key=10_000 + pid)]),
        "more work than time": (work_period(10_000 + pid, 2**40, 900, 901), []),
        "CPU sleeps": (event("cpu_idle", cpu, state=1, cpu_id=3), [Point("cpu_idle", 1, key=3)]),
        "CPU wakes": (event("cpu_idle", cpu, state=2**32 - 1, cpu_id=3),
                      [Point("cpu_idle", -1, key=3)]),
        "fence wait, on 3.10": (
            event("syncpoint_fence", "ctx={cmdbatch_context_id} fence={fence_name}",
                  fence_name=fence, cmdbatch_context_id=7),
            [Point("fence_wait", 0, "B", key=7, text=fence)]),
        "thread waits": (
            kgsl("kgsl_waittimestamp_entry", "ctx={context_id} curr_ts={curr_ts} ts={wait_ts} "
                 "timeout=0", context_id=7, curr_ts=8, wait_ts=9),
            [Point("thread_wait", 9, "B", tid=tid, second=7)]),
        "thread goes on": (kgsl("kgsl_waittimestamp_exit", "curr_ts={curr_ts} result=-110",
                                curr_ts=9), [Point("thread_wait", 9, "E", tid=tid)]),
        "switch of rings": (
            event("adreno_preempt_trigger", "trigger from id={cur} to id={next} cntl=3c1 ticks=5",
                  cur=2, next=0), [Point("preemption", 0, "B", second=2)]),
        "rings switched": (
            event("adreno_preempt_done", "done switch to id={next} from id={cur} level=1",
                  cur=0, next=3), [Point("preemption", 3, "E", second=0)]),
    }
    for name in "dma_fence_signaled", "fence_signaled":
        table[name] = (event(name, signalled, driver="kgsl-timeline", timeline=timeline, context=3,
                             seqno=97),
                       [Point("fence_signal", 97, text=timeline, second=3, third=1)])
    for driver, number in ("sde_fence:crtc97:55", 2), ("detached-driver", 0):
        table[driver] = (event("dma_fence_signaled", signalled, driver=driver, timeline="crtc97",
                               context=4, seqno=55),
                         [Point("fence_signal", 55, text="crtc97", third=number)])
        table[f"{driver} makes a fence"] = (
            event("dma_fence_init", signalled, driver=driver, timeline="crtc97", context=4,
                  seqno=55), [])
    for name in "dma_fence_init", "fence_init":
        table[name] = (event(name, signalled, driver="kgsl-timeline", timeline=timeline, context=3,
                             seqno=97),
                       [Point("fence_made", 97, tid=tid, text=timeline, second=3, third=1)])
    for name, kind in ("sched_waking", "waking"), ("sched_wakeup", "woken"):
        table[name] = (event(name, woken, comm=comm, pid=tid, prio=110, target_cpu=5),
                       [Point(kind, tid=tid, key=5, text=comm, second=tid)])
    for edge, fenced, awaited, full, synced in (
            ("B", "syncpoint_fence", "syncpoint_timestamp", "adreno_drawctxt_sleep",
             "adreno_syncobj_submitted"),
            ("E", "syncpoint_fence_expire", "syncpoint_timestamp_expire", "adreno_drawctxt_wake",
             "adreno_syncobj_retired")):
        table[fenced] = (event(fenced, "ctx={syncobj_context_id} fence={fence_name}",
                               fence_name=fence, syncobj_context_id=7),
                         [Point("fence_wait", 0, edge, key=7, text=fence)])
        table[awaited] = (event(awaited, waits, syncobj_context_id=7, context_id=3, timestamp=97),
                          [Point("batch_wait", 97, edge, key=7, second=3)])
        table[full] = (event(full, "ctx={id} priority={priority}", id=7, priority=8),
                       [Point("queue_full", 0, edge, key=7)])
        table[synced] = (event(synced, "ctx={id} ts={timestamp}", id=7, timestamp=40),
                         [Point("hardware_fence", 40, edge, key=7)])
    for example, _ in table.values():
        example.task = task
    return table
