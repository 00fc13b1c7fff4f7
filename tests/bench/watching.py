# SPDX-License-Identifier: GPL-2.0
"""record --on over a long game with rare troubles: what it catches, and what that costs.

The game draws at 90 Hz, on the recorder's one CPU. Each planted hitch, burst, freeze, fault, cap or
marker must get one file, from 10 s before it to 1 s after. A rest must get none. Cost is the CPU
time of the recorder and its forks, saving included. A file is untrusted if the module doubts one of
its batches, as it does when the simulator stalls a stamp; faults' files are not counted in that.
"""

import os
import random
import re

from guest import rare_troubles
from rig import guest
from rig.host import BUILD
from rig.kernel import Kernel

from .table import Figure, in_parallel

LAST = 10
# Its source, and for how many seconds. Plain --last costs the same each second, so less will do.
RUNS = {"module": ("load_tsync", 3600), "kgsl": ("", 600)}
PLAIN_SECONDS = 120
STORIES = ["0:gpu_load", "0:cpu_busy", "0:preempted", "0:freeze", "0:marker", "0:fault",
           "0:cap599 5:cap690", "0:rest", "0:cpu_busy 0.4:gpu_load 1.1:preempted"]
SAMPLE_MEMORY = "while grep VmRSS /proc/$recorder/status; do sleep 7; done >resident 2>&1"


def _troubles(seconds: int) -> str:
    """Every story in turn, about once a minute"""
    dice, second = random.Random(os.environ.get("SEED", "1")), 0.0
    words: list[str] = []
    while True:
        for story in dice.sample(STORIES, len(STORIES)):
            second += dice.uniform(20, 100)
            if second > seconds - 20:
                return " ".join(words)
            words += [f"{second + float(after):.2f}:{kind}"
                      for after, kind in (word.split(":") for word in story.split())]


def _cost(result: guest.Result, name: str) -> tuple[float, float]:
    """CPU seconds and peak MiB, with those of the recorder's forks"""
    user, system, peak = map(float, result.text(name).split())
    # BusyBox takes the kernel's KiB for pages, and so prints four times as many.
    return user + system, peak / 4 / 1024


def _measure(kernel: Kernel, source: str) -> list[Figure]:
    load, seconds = RUNS[source]
    script = f"""
        load_kgsl quest3
        {load}
        time -o plain -f '%U %S %M' adreno-tsync record --last {LAST} -o /tmp/plain \
            -t {PLAIN_SECONDS + 1} &
        sleep 0.3
        rare-trouble {PLAIN_SECONDS}
        wait
        {rare_troubles.script(seconds, _troubles(seconds), LAST, SAMPLE_MEMORY)}
        """
    result = guest.boot(kernel, script, BUILD / "bench" / f"watch-{source}", cpus=1,
                        timeout=4 * seconds + 1000, files={"bin/adreno-tsync": guest.tool()})
    outcome = rare_troubles.judge(result, LAST)
    (busy, peak), (plain_busy, plain_peak) = _cost(result, "cost"), _cost(result, "plain")
    share, plain_share = 100 * busy / seconds, 100 * plain_busy / PLAIN_SECONDS
    resident = [int(kib) / 1024 for kib in re.findall(r"(\d+) kB", result.text("resident"))]
    early, late = max(resident[:len(resident) // 2]), max(resident[len(resident) // 2:])
    return [
        Figure(f"watch_{source}_events", outcome.events, f"planted in {seconds // 60} minutes"),
        *(Figure(f"watch_{source}_{name}", len(faults), "; ".join(faults), at_most=0)
          for name, faults in [("missed", outcome.missed), ("other_files", outcome.others),
                               ("wrong_causes", outcome.misnamed),
                               ("untrusted", outcome.untrusted)]),
        Figure(f"watch_{source}_cost_ratio", share / plain_share, at_most=2,
               note=f"{share:.2f}% of a CPU, against {plain_share:.2f}% for --last alone"),
        Figure(f"watch_{source}_memory_growth", late / early, at_most=1.05,
               note=f"at most {early:.1f} MiB in the first half, and {late:.1f} in the second"),
        Figure(f"watch_{source}_peak_mib", peak, f"of a fork; --last alone has {plain_peak:.1f}")]


def figures(kernel: Kernel) -> list[Figure]:
    return [figure for table in in_parallel(lambda source: _measure(kernel, source), RUNS)
            for figure in table]
