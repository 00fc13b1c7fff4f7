# SPDX-License-Identifier: GPL-2.0
"""Short scenes, of which tests/real/recordings has what real drivers traced.

To record a driver anew, as the simulator's PROFILE:

    KGSL_MODULE=... KGSL_GPU=... PYTHONPATH=tests python3 -m rig.recordings PROFILE
"""

import csv
import lzma
import sys

from . import real
from .host import BUILD, ROOT
from .scenarios import FAULT, TIMEOUT

FOLDER = ROOT / "tests/real/recordings"
# One app queues two batches at a time, so that the order of events does not turn on timing.
PAIRS = "period_ms=20 batch_us=2000 burst_min=2 burst_max=2 variety=0"
SCENES = {
    "wake": f"xr-load {PAIRS} ms=80 awake_min_ms=40 awake_max_ms=40 sleep_ms=1500",
    "hang": f"xr-load {PAIRS} period_ms=3000 ms=9000 mishap={FAULT} mishap_at=3",
    "timeout": f"xr-load {PAIRS} period_ms=5000 ms=15000 mishap={TIMEOUT} mishap_at=3",
    "suspend": f"(sleep 0.2; deep_suspend) & xr-load {PAIRS} period_ms=400 ms=800; wait $!",
    "frames": "xr-load ms=350 seed=3",
}
# The GPU is kept open, as a compositor would keep it, and is asleep between scenes.
SCRIPT = """
    exec 3</dev/kgsl-3d0
    echo mono_raw >/tracing/trace_clock
    echo 1 >/tracing/events/kgsl/enable
    for chatter in /tracing/events/kgsl/kgsl_*; do
        case ${chatter##*/} in
        *regwrite | *hfi* | *pool* | *mem* | *mmu*) echo 0 >$chatter/enable ;;
        esac
    done
    sleep 2
    """ + "".join(f"""
    echo >/tracing/trace
    {load}
    sleep 2
    cat /tracing/trace >{name}.txt
    """ for name, load in SCENES.items()) + "save_truth\n"


def main(profile: str) -> None:
    driver = real.driver()
    assert driver, "KGSL_MODULE names no driver"
    result = real.boot(driver, driver.gpus[0], "load_kgsl drift_ppb=30000\n" + SCRIPT,
                       BUILD / "recording")
    (FOLDER / profile).mkdir(parents=True, exist_ok=True)
    for name in SCENES:
        (FOLDER / profile / f"{name}.txt.xz").write_bytes(
            lzma.compress((result / f"{name}.txt").read_bytes()))
    rows = [vars(true) for true in real.truth(result)]
    with (FOLDER / profile / "truth.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
