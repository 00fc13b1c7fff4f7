# SPDX-License-Identifier: GPL-2.0
"""cost.py's ratios, on the driver that KGSL_MODULE names.

Documentation/benchmarks.md quotes them for Qualcomm's gfx-kernel.le.0.0, as a gen7-9-0.
"""

import functools

from rig import kernel, modules, real
from rig.host import BUILD, RigError

from .cost import OURS, STOCK, read_meter
from .table import Figure, in_parallel

SETUPS = {"none": "", "stock": STOCK, "ours": f"load_tsync; {OURS}",
          "perf": f"load_tsync scalar_probes=0; {OURS}"}


def _count(driver: real.Driver, job: tuple[str, bool]) -> dict[str, int]:
    """Counting inside the events turns them on, so the total is counted in another boot."""
    name, in_events = job
    result = real.boot(driver, driver.gpus[0], f"""
        load_kgsl
        insmod /meter.ko events={int(in_events)}
        echo 8192 >/tracing/buffer_size_kb
        {SETUPS[name]}
        xr-load hz=250 ms=6000 variety=0 &
        sleep 1
        echo >/tracing/trace
        echo 1 >/sys/module/meter/parameters/meter
        sleep 4
        cat /sys/module/meter/parameters/meter /tracing/per_cpu/cpu0/stats >meter
        wait
        """, BUILD / f"bench/real-cost-{name}-{int(in_events)}", route="typed",
                       files={"meter.ko": modules.instrument(driver.kernel, "meter")})
    return read_meter(result)


def figures() -> list[Figure]:
    driver = real.driver()
    if not driver or not driver.source or driver.kernel.name != kernel.MAIN:
        raise RigError(f"these figures need KGSL_MODULE, for Linux {kernel.MAIN}, and KGSL_SRC")
    driver.kernel.build()
    jobs = [(name, in_events) for name in SETUPS for in_events in (False, True)]
    counts = dict(zip(jobs, in_parallel(functools.partial(_count, driver), jobs)))
    batches = counts["none", True]["batches"]

    def ratio(label: str, name: str, key: str) -> Figure:
        ours, stock = ((counts[setup, key == "in_events"][key] -
                        counts["none", key == "in_events"][key]) / batches
                       for setup in (name, "stock"))
        return Figure(f"real_{label}_ratio", ours / stock,
                      f"{ours:.0f} against {stock:.0f} a batch")

    return [ratio("kgsl_path", "ours", "in_events"), ratio("total_cost", "ours", "all"),
            ratio("perf_only_kgsl_path", "perf", "in_events"),
            ratio("perf_only_total_cost", "perf", "all"), ratio("trace_bytes", "ours", "bytes")]
