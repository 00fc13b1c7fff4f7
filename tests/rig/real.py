# SPDX-License-Identifier: GPL-2.0
"""Runs a real KGSL that the user has built, over the hardware model.

The model exports the calls to firmware in hardware/platform.h. The rig's kernels lack
CONFIG_QCOM_MDT_LOADER and CONFIG_QCOM_COMMAND_DB, so a driver that is compiled without them gets
their headers' stubs instead, and gives "No such device" or oopses as it loads.

Quest 2's driver has run with no procfs and no governor; Meta's governor there never changes the
clock anyway. It is meant to be built into its kernel, and leaves two sysfs folders behind when it
is unloaded, which a stand-in must allow for.

The rig boots the kernel that KGSL_MODULE was built for. KGSL_GPU defaults to every GPU that the
driver knows; the demo and the benchmark take the first.
"""

import collections
import functools
import os
import re
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace as Row
from typing import Any, Iterable

from . import guest, hardware, kernel as kernels, modules, records
from .host import RigError

# A flag of a batch
MARKER = 0x2
# Warnings that a driver draws by itself
OWN_WARNINGS = "|".join([
    "The snapshot size was not specified",  # Meta's, on an a610, which no Quest has
    "Device 'kgsl-busmon' does not have a release",  # Meta's, when unloaded
    "I/O coherency is not supported on this target"])  # Qualcomm's default config, on an a610
# Comes after prelude.sh. load_kgsl takes the model's parameters, and no profile.
PRELUDE = """
    load_kgsl() {
        [ -e /proc/adreno_model_truth ] || insmod /adreno_model.ko "$@"
        insmod /kgsl.ko
        test -e /dev/kgsl-3d0
    }
    unload_kgsl() {
        rmmod "$(tr '\\0' '\\n' </kgsl.ko | sed -n 's/^name=//p' | head -1)"
    }
    save_truth() {
        cat /proc/adreno_model_truth >hardware.csv
        { echo ctx,timestamp,queued_ns,pid,tid,flags; cat /tmp/queued.csv; } >queued.csv
    }
    """


@dataclass(frozen=True)
class Driver:
    """gpus names those of the model's that it knows. source is None if it was not given."""
    module: Path
    kernel: kernels.Kernel
    gpus: tuple[str, ...]
    source: Path | None
    has_governor: bool


def _kernel_of(module: Path, content: bytes) -> kernels.Kernel:
    built_for = re.search(rb"\0vermagic=(\d+\.\d+)\.(\d+)", content)
    if not built_for or b"adreno_cmdbatch_retired" not in content:
        raise RigError(f"KGSL_MODULE={module} is not an uncompressed KGSL kernel module")
    series, release = built_for[1].decode(), int(built_for[2])
    if series not in kernels.NAMES or kernels.find(series).version[2] != release:
        raise RigError(f"KGSL_MODULE={module} is for Linux {series}.{release}, which is not one of "
                       "the rig's kernels; 'make model KERNEL=...' says what to build against")
    return kernels.find(series)


@functools.cache
def driver() -> Driver | None:
    """As KGSL_MODULE, KGSL_GPU and KGSL_SRC describe it"""
    if not os.environ.get("KGSL_MODULE"):
        return None
    module, source = Path(os.environ["KGSL_MODULE"]).resolve(), os.environ.get("KGSL_SRC")
    try:
        content = module.read_bytes()
    except OSError as error:
        raise RigError(f"cannot read KGSL_MODULE={module}: {error.strerror}") from None
    kernel = _kernel_of(module, content)
    known = [name for name, gpu in hardware.GPUS.items() if gpu.mark.encode() in content]
    gpus = os.environ.get("KGSL_GPU", "").split() or known
    if not gpus or not set(gpus) <= set(known):
        raise RigError(f"of the model's GPUs, {module.name} knows {', '.join(known) or 'none'}; "
                       "KGSL_GPU can name only those")
    return Driver(module, kernel, tuple(gpus), Path(source).resolve() if source else None,
                  b"qcom_scm_dcvs_update" in content)


def boot(chosen: Driver, gpu: str, script: str, out: Path, *, route: str = "by-name",
         files: guest.Files | None = None, **options: Any) -> guest.Result:
    """hardware.boot() with the driver as /kgsl.ko. The typed route needs its source."""
    own = {"kgsl.ko": chosen.module}
    if route == "typed":
        assert chosen.source
        chosen.kernel.build()
        own["adreno_tsync.ko"] = modules.typed(chosen.kernel, chosen.source,
                                               f"KGSL_CFLAGS={os.environ.get('KGSL_CFLAGS', '')}",
                                               name="real")
    # KGSL warns if it cannot make its files in debugfs.
    return hardware.boot(chosen.kernel, hardware.GPUS[gpu], PRELUDE + script, out,
                         files={**own, **(files or {})}, excused=OWN_WARNINGS,
                         append="kmemleak=off debugfs=on", **options)


def truth(result: guest.Result) -> list[Row]:
    """Each batch that a load queued, with the model's account of its last run.

    Its fate is 'ran' or 'hung'; 'unrun' if the hardware never finished it; or 'marker' if it had
    no work, and so nothing by which the model could know it.
    """
    runs = {row.value: row for row in records.table(result / "hardware.csv")
            if row.what in ("ran", "hung")}
    rows = []
    for batch in records.table(result / "queued.csv"):
        run = runs.get(batch.queued_ns) or Row(what="marker" if batch.flags & MARKER else "unrun",
                                               start_ns=0, ns=0, active_ns=0)
        rows.append(Row(**vars(batch), fate=run.what, start_ns=run.start_ns, end_ns=run.ns,
                        active_ns=run.active_ns))
    return rows


def paired(batches: Iterable[Row], queued: Iterable[Row]) -> list[tuple[Row, Row]]:
    """Each record with its truth. What reached the hardware must be there, and nothing twice."""
    # Context ids are reused, so a record is of the latest batch of its name.
    named = collections.defaultdict(list)
    for true in sorted(queued, key=lambda true: -int(true.queued_ns)):
        named[true.ctx, true.timestamp].append(true)
    pairs = {}
    for batch in batches:
        ns = batch.submit_ns or batch.retired_ns
        earlier = [true for true in named[batch.ctx, batch.timestamp] if true.queued_ns < ns]
        assert earlier and earlier[0].queued_ns not in pairs, f"extra: {batch}"
        pairs[earlier[0].queued_ns] = batch, earlier[0]
    missing = [true for group in named.values() for true in group
               if true.fate in ("ran", "hung") and true.queued_ns not in pairs]
    assert not missing, f"missing: {missing[:9]}"
    return [pairs[ns] for ns in sorted(pairs)]
