# SPDX-License-Identifier: GPL-2.0
"""Discontinuities and awkward but healthy devices, as guest scripts for tests and benchmark."""

from dataclasses import dataclass

(FAULT, SILENT_FAULT, VANISH, BAD_SAMPLE, STEP, ZERO_START, STALE_START, LOSE_SYNC,
 LOSE_SUBMIT, TIMEOUT) = range(1, 11)
SLEEPY = "ms=3000 awake_min_ms=100 awake_max_ms=500 sleep_ms=200"
KGSL_EVENTS = "echo 1 >/tracing/events/kgsl/enable"
SUSPENDS = "(for i in 1 2 3; do sleep 0.7; deep_suspend; done) &"


@dataclass(frozen=True)
class Scenario:
    """kgsl goes to load_kgsl and load to xr-load. The hooks are shell, run at those moments."""
    kgsl: str
    load: str = "ms=3000"
    before_module: str = ""
    before_load: str = ""
    cpus: int = 1
    # Batches of a device that is healthy, as far as they can tell
    all_placed: bool = True

    def script(self, seed: int = 1, drift_ppb: int = 90000, floor_ns: int = 100) -> str:
        return f"""
            load_kgsl {self.kgsl} drift_ppb={drift_ppb}
            {self.before_module}
            load_tsync
            {self.before_load}
            ring-reader read -- xr-load seed={seed} floor_ns={floor_ns} {self.load} >ring
            wait
            save_truth
            save_sysfs
            """


def _mishap(profile: str, mishap: int, ticks: int = 0, all_placed: bool = True) -> Scenario:
    return Scenario(profile, f"ms=3000 mishap={mishap} mishap_odds=100 mishap_ticks={ticks}",
                    all_placed=all_placed)


SCENARIOS = {
    "restart": Scenario("quest2", SLEEPY),
    "restart-with-gmu-sync": Scenario("quest3 idle_ms=80", SLEEPY),
    "restart-ahead": Scenario("quest2 on_sleep=ahead", SLEEPY),
    "pause": Scenario("quest2 on_sleep=pause", SLEEPY),
    "run-on": Scenario("gen8", SLEEPY),
    "suspend-restart": Scenario("quest2", before_load=SUSPENDS, cpus=2),
    "suspend-run-on": Scenario("gen8", before_load=SUSPENDS, cpus=2),
    "suspend-reseed": Scenario("gen8 reseed_ns=-3000", before_load=SUSPENDS, cpus=2),
    "fault-software": _mishap("quest2", FAULT),
    "fault-hardware": _mishap("quest3", FAULT),
    "fault-no-power-event": _mishap("quest3", SILENT_FAULT),
    "vanished": _mishap("quest3", VANISH),
    "wrap-32-bit": Scenario(f"quest2 narrow=1 first_ticks={2**32 - 20_000_000}"),
    "torn-read": _mishap(f"quest2 first_ticks={2**32 - 20_000_000}", BAD_SAMPLE, 2**32),
    "wild-early": _mishap("quest3", BAD_SAMPLE, 6000),
    "wild-late": _mishap("quest3", BAD_SAMPLE, -9_000_000),
    "step-forward-in-flight": _mishap("gen8", STEP, 400_000, all_placed=False),
    "step-back-in-flight": _mishap(f"gen8 first_ticks={10**9}", STEP, -40_000, all_placed=False),
    "zero-start": _mishap("quest2", ZERO_START, all_placed=False),
    "stale-start": _mishap(f"quest2 first_ticks={10**9}", STALE_START, all_placed=False),
    "lost-sync": _mishap("quest2", LOSE_SYNC),
    "lost-submit": _mishap("quest3", LOSE_SUBMIT),
    "no-sync-events": Scenario("quest3 no_sync=1"),
    "hours-idle": Scenario("gen8", "ms=1500 awake_min_ms=600 awake_max_ms=600 sleep_ms=7200000"),
    "hours-idle-32-bit": Scenario("quest2 narrow=1 on_sleep=run",
                                  "ms=1000 awake_min_ms=600 awake_max_ms=600 sleep_ms=7200000"),
    "months-old": Scenario(f"gen8 first_ticks={200 * 86400 * 19_200_000}"),
    "38.4-mhz": Scenario("quest3 khz=38400", all_placed=False),
    "13-mhz": Scenario("quest2 khz=13000", all_placed=False),
    "ftrace-before": Scenario("quest2", before_module=KGSL_EVENTS),
    "ftrace-after": Scenario("quest2", before_load=KGSL_EVENTS),
    "ftrace-mid-run": Scenario("quest2", before_load=f"(sleep 1.5; {KGSL_EVENTS}) &"),
}

STEADY = "ms=6000"
CORES = "slow_floor_ns=10000 cold_ns=30000"
BLINK = f"ms=60000 period_ms=500 burst_max=3 batch_us=2000 {CORES}"
COMPUTE_2_S = f"ms=25000 period_ms=2500 batch_us=2000000 {CORES}"
COMPUTE_8_S = f"ms=50000 period_ms=8500 batch_us=8000000 {CORES}"
DEEP = "ms=4500 period_ms=900 burst_min=200 burst_max=200 batch_us=4000"

# Each with its kind in promise.MEDIAN_BOUND_NS
HEALTHY = {
    "fast-core": ("sync", Scenario("quest2 skew_ns=-2000", STEADY)),
    "slow-core": ("sync", Scenario("quest2 skew_ns=2000", f"{STEADY} floor_ns=10000")),
    "30-hz": ("sync", Scenario("quest2", "ms=10000 period_ms=33 batch_us=8000")),
    "cores": ("sync_cores", Scenario("quest3 skew_ns=2000", f"ms=12000 {CORES}")),
    "no-sync": ("no_sync", Scenario("quest3 no_sync=1", STEADY)),
    "no-sync-slow-core": ("no_sync", Scenario("quest2 no_sync=1 skew_ns=2000",
                                              f"{STEADY} floor_ns=10000")),
    "no-sync-cores": ("no_sync_cores", Scenario("quest2 no_sync=1", f"ms=12000 {CORES}")),
    "animations": ("sync_cores", Scenario("quest2", f"{SLEEPY} {CORES}")),
    "blink": ("sparse", Scenario("quest3 idle_ms=80", BLINK)),
    "blink-no-gmu-sync": ("sparse", Scenario("quest3 idle_ms=80 no_gmu_sync=1", BLINK)),
    "blink-no-sync": ("sparse", Scenario("quest2 no_sync=1", BLINK)),
    "1-hz": ("sparse", Scenario("quest3", f"ms=100000 period_ms=1000 {CORES}")),
    "compute-2-s": ("long", Scenario("quest2", COMPUTE_2_S)),
    "compute-8-s": ("long", Scenario("gen8", COMPUTE_8_S)),
    "deep": ("deep", Scenario("quest3 queue_limit=200", DEEP)),
    "late-6-ms": ("sync", Scenario("quest3", f"{STEADY} retire_late_us=6000")),
    "late-50-ms": ("sync", Scenario("gen8", f"{SLEEPY} retire_late_us=50000")),
    "late-blink": ("sparse", Scenario("quest2", f"{BLINK} retire_late_us=20000")),
    "coalesced": ("sync", Scenario("gen8 coalesce_us=50000", STEADY)),
}
