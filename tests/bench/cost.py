# SPDX-License-Identifier: GPL-2.0
"""What the module costs, by the PMU's count of instructions, beside KGSL's own ftrace events.

The load is 1,000 batches a second on the Quest 3 profile, with default settings. Both sides of a
ratio are net of a run with neither. The total has the worker, its wake-ups and the
adreno_tsync_cmdbatch event; the core takes about half of it. Caches and bus time are not modelled.
A lighter load costs more a batch, since fewer batches share a bound and a wake-up.
"""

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
MEMORY_CPUS = 8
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
USUAL = "kgsl-script flood batches=1000 per_second=1000 contexts=4 in_flight=8"
CROWD = "kgsl-script flood batches=10000 per_second=20000 in_flight=10000"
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
    return guest.boot(kernel, script, BUILD / f"bench/cost-{name}", cpus=cpus, qemu=qemu,
                      route="typed")


def read_meter(result: guest.Result) -> dict[str, int]:
    """The meter's counts and the trace buffer's, from the file where a script has put both"""
    return {key: int(value)
            for key, value in re.findall(r"(\w+)(?:=|: )(\d+)", result.text("meter"))}


def _meter(kernel: Kernel, name: str, script: str) -> Meter:
    with tempfile.TemporaryDirectory() as folder:
        direct = name == "direct"
        result = _boot(
            kernel, name,
            f"load_kgsl quest3 hda_cpu_hz={board.CPU_HZ * direct}\n"
            f"echo 8192 >/tracing/buffer_size_kb\n{script}",
            qemu=board.qemu_options(Path(folder), board.SOCS["anorak"], 1) if direct else ())
    count = read_meter(result)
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


def _live_bytes(trace: Path) -> int:
    """What the slab and per-CPU allocators gave in a trace, and did not get back."""
    live: dict[tuple[bool, str], int] = {}
    for row in records.ftrace(trace):
        if "free" in row.kind:
            live.pop((row.kind.startswith("percpu"), row.ptr), None)
        elif row.kind.startswith("percpu"):
            live[True, row.ptr] = row.size * MEMORY_CPUS
        else:
            live[False, row.ptr] = row.bytes_alloc
    assert len(live) > MEMORY_CPUS, "the trace does not tell its pointers apart"
    return sum(live.values())


def _memory_kib(kernel: Kernel, name: str, load: str) -> int:
    """What the module holds with a reader, by name so that perf's counters stay, after load.

    /proc/meminfo counts whole slabs and cached stacks, which vary by 200 KiB from boot to boot.
    So count objects as they are allocated, and vmalloc's pages apart from stacks.
    """
    result = _boot(kernel, f"memory-{name}", f"""
        load_kgsl quest3
        sleep 2
        cat /proc/vmallocinfo >before
        echo 0 >/tracing/options/hash-ptr
        echo kmem:kmalloc kmem:kfree kmem:kmem_cache_alloc kmem:kmem_cache_free \\
            percpu:percpu_alloc_percpu percpu:percpu_free_percpu >/tracing/set_event
        load_tsync scalar_probes=0
        exec 3</dev/adreno_tsync
        {load} >/dev/null
        sleep 5
        echo 0 >/tracing/tracing_on
        cat /proc/vmallocinfo >after
        cat /tracing/trace >allocations
        """, cpus=MEMORY_CPUS)
    before, after = (sum(int(pages) for line in result.text(name).splitlines()
                         if "copy_process" not in line and "kernel_clone" not in line
                         for pages in re.findall(r"pages=(\d+)", line))
                     for name in ("before", "after"))
    return 4 * (after - before) + _live_bytes(result / "allocations") // 1024


def _delivery(kernel: Kernel) -> list[Figure]:
    result = _boot(kernel, "delivery", """
        load_kgsl quest3
        load_tsync
        echo 1 >/tracing/events/workqueue/workqueue_execute_start/enable
        ring-reader read stamp=1 -- xr-load hz=250 ms=4000 variety=0 >ring
        grep -c tsync_worker_run /tracing/trace >wakes
        ring-reader read stamp=1 -- xr-load hz=30 ms=3000 awake_min_ms=1 awake_max_ms=200 \\
            sleep_ms=1200 >>ring
        """)
    waits = [batch.before - batch.retired_ns
             for batch in records.of_kind(records.ring(result / "ring"), "batch")
             if batch.retired_ns]
    return [Figure("record_latency_max_ms", max(waits) / 1e6, "retired event to reader", 20),
            Figure("wakeups_per_s", int(result.text("wakes")) / 4, "at 1,000 batches a second")]


def figures(kernel: Kernel) -> list[Figure]:
    guest.typed_files(kernel)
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
               f"{in_kgsl['ours']:.0f} against {in_kgsl['stock']:.0f} a batch", 0.45),
        Figure("total_cost_ratio", total["ours"] / total["stock"],
               f"{total['ours']:.0f} against {total['stock']:.0f} a batch", 1.5),
        Figure("perf_only_kgsl_path_ratio", in_kgsl["perf"] / in_kgsl["stock"],
               "by name, as when built without KGSL_SRC", 1.1),
        Figure("perf_only_total_cost_ratio", total["perf"] / total["stock"],
               f"{total['perf']:.0f} a batch", 2.1),
        Figure("trace_bytes_ratio", meters["ours"].trace_bytes / meters["stock"].trace_bytes,
               at_most=0.75),
        Figure("irqs_off_max_insns", max(meters[run].worst for run in ("start", "direct", "ours")),
               "with direct reads, wake-ups and overflow", 1500),
        Figure("idle_insns_per_event", in_kgsl["idle"] / EVENTS_PER_BATCH,
               "added to a tracepoint that is off", 60),
        Figure("sustained_batches_per_s", max(rates), "source, module and reader on one CPU",
               at_least=100000),
        Figure("memory_kib", _memory_kib(kernel, "usual", USUAL), "8 CPUs, by name", 1500),
        Figure("memory_most_kib", _memory_kib(kernel, "most", CROWD), "with 10,000 in flight"),
        Figure("scaling_cost_ratio", max(flooded) / min(flooded),
               f"1 or 800 contexts, 1 or 10,000 in flight: {[round(n) for n in flooded]}"),
        *_delivery(kernel),
    ]
