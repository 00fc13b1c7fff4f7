# SPDX-License-Identifier: GPL-2.0
"""Turns a recorded KGSL text trace into the input of the guest's 'kgsl-script replay'."""

import struct
from pathlib import Path
from types import SimpleNamespace as Row

from . import records
from .host import RigError

STEP = struct.Struct("<7Q8I16s")
MAX_BYTES = 64 << 20
MAX_SPAN_NS = 3600 * 10**9
# In the order of enum sim_event_type
EVENTS = ("adreno_cmdbatch_queued adreno_cmdbatch_ready adreno_cmdbatch_sync "
          "adreno_cmdbatch_submitted adreno_cmdbatch_retired adreno_cmdbatch_done "
          "adreno_cmdbatch_fault adreno_cmdbatch_recovery adreno_gpu_fault gmu_ao_sync "
          "kgsl_pwr_set_state kgsl_pwr_request_state kgsl_context_create kgsl_context_detach "
          "kgsl_context_destroy kgsl_pwrlevel").split()
WORDS = {"MARKER": 2, "IB_LIST": 4, "CTX_SWITCH": 8, "PROFILING": 0x10, "EOF": 0x100,
         "SYNC": 0x400, "PWR_CONSTRAINT": 0x800, "INIT": 1, "ACTIVE": 2, "NAP": 4, "SUSPEND": 0x10,
         "AWARE": 0x20, "SLUMBER": 0x80, "RESET": 0x100, "MINBW": 0x100, "replay": 2, "skipib": 4,
         "skipframe": 8, "skipcmd": 0x80}


def _number(event: Row, *keys: str) -> int:
    """The first of these fields that the event has, with any symbols as bits."""
    value = next((vars(event)[key] for key in keys if key in vars(event)), 0)
    if isinstance(value, int):
        return value
    return sum(WORDS.get(word, 0) for word in value.split("|"))


def step(event: Row, at_ns: int) -> bytes:
    wide = ("ticks", "start", "retire", "submitted_to_rb", "retired_on_gmu", "active")
    narrow = (["ctx"], ["ts"], ["flags"], ["ctx_prio", "prio"], ["rb_id"], ["inflight"],
              ["recovery", "action", "state", "freq", "priority"])
    return STEP.pack(at_ns, *(_number(event, key) % 2**64 for key in wide),
                     EVENTS.index(event.kind), *(_number(event, *keys) % 2**32 for keys in narrow),
                     event.task.encode()[:15])


def read(trace: Path) -> list[Row]:
    """The trace's KGSL events, in order."""
    try:
        if trace.stat().st_size > MAX_BYTES:
            raise RigError(f"{trace} is over {MAX_BYTES >> 20} MiB; 'adreno-tsync convert' "
                           "reads a trace of any size")
        events = sorted((event for event in records.ftrace(trace) if event.kind in EVENTS),
                        key=lambda event: int(event.ns))
    except OSError as error:
        raise RigError(f"{trace}: {error.strerror}") from None

    retired = [event for event in events if event.kind == "adreno_cmdbatch_retired"]
    if not retired:
        raise RigError(f"{trace} is not an ftrace text trace with adreno_cmdbatch_retired events")
    if not any(_number(event, "retire") for event in retired):
        raise RigError(f"the events in {trace} carry no GPU ticks, so there is nothing to time")
    if events[-1].ns - events[0].ns > MAX_SPAN_NS:
        raise RigError(f"{trace} spans more than an hour, which is too long to replay")
    return events


def script(events: list[Row]) -> bytes:
    return b"".join(step(event, event.ns - events[0].ns) for event in events)


def slip_ns(events: list[Row], fired: Path) -> int:
    """The most by which the time between two events changed. fired is what stamp=1 printed."""
    offsets = [int(ns) - int(event.ns)
               for ns, event in zip(fired.read_text().split(), events, strict=True)]
    return max(offsets) - min(offsets)
