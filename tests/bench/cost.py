# SPDX-License-Identifier: GPL-2.0
"""What the module costs, by the PMU's count of instructions, beside KGSL's own ftrace events."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from rig import board, guest, records
from rig.host import BUILD
from rig.kernel import Kernel

from .table import Figure, in_parallel

EVENTS_PER_BATCH = 5
STOCK = "; ".join(f"echo 1 >/tracing/events/kgsl/adreno_cmdbatch_{event}/enable"
                  for event in ("queued", "sync", "submitted", "retired"))
OURS = "echo 1 >/tracing/events/adreno_tsync/adreno_tsync_cmdbatch/enable"
# Four batches a frame make 1,000 a second. The count starts once the load is steady.
STEADY = """
    xr-load hz=250 ms=6000 variety=0 &
    sleep 1
    echo >/tracing/trace
    echo 1 >$SIM/meter
    sleep 4
    cat $SIM/meter /tracing/per_cpu/cpu0/stats >meter
    """
FROM_THE_START = """
    echo 1 >$SIM/meter
    xr-load ms=2000 awake_min_ms=100 awake_max_ms=500 sleep_ms=200
    kgsl-script flood batches=5000 burst=2000
    cat $SIM/meter /tracing/per_cpu/cpu0/stats >meter
    """


@dataclass(frozen=True)
class Meter:
    """Instructions and ftrace bytes, per batch, and the most instructions in one tracepoint."""
    total: float
    in_kgsl: float
    trace_bytes: float
    worst: int


def _boot(kernel: Kernel, name: str, script: str, cpus: int = 1,
          qemu: Sequence[str] = ()) -> guest.Result:
    return guest.boot(kernel, script, BUILD / f"bench/cost-{name}", cpus=cpus, qemu=qemu)


def _meter(kernel: Kernel, name: str, script: str) -> Meter:
    with tempfile.TemporaryDirectory() as folder:
        direct = name == "direct"
        result = _boot(
            kernel, name,
            f"load_kgsl quest3 hda_cpu_hz={board.CPU_HZ * direct}\n"
            f"echo 8192 >/tracing/buffer_size_kb\n{script}",
            qemu=board.qemu_options(Path(folder), board.SOCS["anorak"], 1) if direct else ())
    count = {key: int(value) for key, value in re.findall(r"(\w+)(?:=|: )(\d+)",
                                                          result.text("meter"))}
    batches = count["batch_events"] / EVENTS_PER_BATCH
    return Meter(count["all"] / batches, count["in_events"] / batches, count["bytes"] / batches,
                 count["worst"])


def _flood(contexts: int, in_flight: int) -> str:
    return f"""
        echo 1 >$SIM/meter
        kgsl-script flood batches=60000 per_second=20000 contexts={contexts} in_flight={in_flight}
        cat $SIM/meter /tracing/per_cpu/cpu0/stats >meter
        """


def _sustained(kernel: Kernel, per_second: int) -> float:
    """The rate reached with a reader on the same CPU, or 0 if a batch was lost."""
    batches = per_second // 2
    result = _boot(kernel, f"sustained-{per_second}", f"""
        load_kgsl quest3
        load_tsync
        ring-reader read -- sh -c 'kgsl-script flood batches={batches} per_second={per_second} \\
            contexts=8 in_flight=8 burst=10 >took' >ring
        """)
    whole = len(records.of_kind(records.ring(result / "ring"), "batch")) == batches
    return batches * 1e9 / int(result.text("took")) if whole else 0


def _memory_kib(kernel: Kernel) -> int:
    result = _boot(kernel, "memory", """
        load_kgsl quest3
        sleep 2
        cat /proc/meminfo >before
        load_tsync
        exec 3</dev/adreno_tsync
        sleep 2
        cat /proc/meminfo >after
        """, cpus=8)
    before, after = (sum(map(int, re.findall(r"^(?:VmallocUsed|Slab|Percpu): +(\d+)",
                                             result.text(name), re.M)))
                     for name in ("before", "after"))
    return after - before


def _delivery(kernel: Kernel) -> list[Figure]:
    result = _boot(kernel, "delivery", """
        load_kgsl quest3
        load_tsync
        echo 1 >/tracing/events/workqueue/workqueue_execute_start/enable
        ring-reader read stamp=1 -- xr-load hz=250 ms=4000 variety=0 >ring
        grep -c pump_events /tracing/trace >wakes
        ring-reader read stamp=1 -- xr-load hz=30 ms=3000 awake_min_ms=1 awake_max_ms=200 \\
            sleep_ms=1200 >>ring
        """)
    waits = [batch.before - batch.retired_ns
             for batch in records.of_kind(records.ring(result / "ring"), "batch")
             if batch.retired_ns]
    return [Figure("record_latency_max_ms", max(waits) / 1e6, "retired event to reader", 20),
            Figure("wakeups_per_s", int(result.text("wakes")) / 4, "at 1,000 batches a second")]


def figures(kernel: Kernel) -> list[Figure]:
    loaded = f"load_tsync; {OURS}\n"
    shapes = [(1, 1), (800, 1), (1, 10000), (800, 10000)]
    scripts = {
        "none": STEADY, "stock": STOCK + STEADY, "idle": "load_tsync" + STEADY,
        "ours": loaded + STEADY, "perf": f"load_tsync scalar_probes=0; {OURS}" + STEADY,
        "start": loaded + FROM_THE_START,
        "direct": f"load_tsync direct=1 nominal_hz={board.HDA_HZ} scalar_probes=0; {OURS}\n"
                  + STEADY,
        **{f"{prefix}-{contexts}-{in_flight}": setup + _flood(contexts, in_flight)
           for contexts, in_flight in shapes for prefix, setup in (("bare", ""), ("flood", loaded))}
    }
    meters = dict(zip(scripts, in_parallel(lambda job: _meter(kernel, *job), scripts.items())))
    none = meters["none"]
    in_kgsl = {name: meter.in_kgsl - none.in_kgsl for name, meter in meters.items()}
    total = {name: meter.total - none.total for name, meter in meters.items()}
    flooded = [meters[f"flood-{contexts}-{in_flight}"].total -
               meters[f"bare-{contexts}-{in_flight}"].total for contexts, in_flight in shapes]
    rates = in_parallel(lambda rate: _sustained(kernel, rate), (105000, 130000, 160000, 200000))
    return [
        Figure("kgsl_path_ratio", in_kgsl["ours"] / in_kgsl["stock"],
               f"{in_kgsl['ours']:.0f} against {in_kgsl['stock']:.0f} a batch", 1),
        Figure("total_cost_ratio", total["ours"] / total["stock"],
               f"{total['ours']:.0f} against {total['stock']:.0f} a batch", 2),
        Figure("perf_only_kgsl_path_ratio", in_kgsl["perf"] / in_kgsl["stock"],
               "scalar_probes=0, as under the older CFI"),
        Figure("perf_only_total_cost_ratio", total["perf"] / total["stock"]),
        Figure("trace_bytes_ratio", meters["ours"].trace_bytes / meters["stock"].trace_bytes,
               at_most=0.7),
        Figure("irqs_off_max_insns", max(meters[run].worst for run in ("start", "direct", "ours")),
               "with direct reads, wake-ups and overflow", 1500),
        Figure("idle_insns_per_event", in_kgsl["idle"] / EVENTS_PER_BATCH,
               "added to a tracepoint that is off", 60),
        Figure("sustained_batches_per_s", max(rates), "source, module and reader on one CPU",
               at_least=100000),
        Figure("memory_kib", _memory_kib(kernel), "8 CPUs", 2048),
        Figure("scaling_cost_ratio", max(flooded) / min(flooded),
               f"1 or 800 contexts, 1 or 10,000 in flight: {[round(n) for n in flooded]}"),
        *_delivery(kernel),
    ]
