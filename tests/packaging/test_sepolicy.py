# SPDX-License-Identifier: GPL-2.0
"""What can be checked of the SELinux rules without Android's own policy."""

import re

import pytest

from rig.host import ROOT, run

RULES = ROOT / "tools/packaging/android/sepolicy/adreno_tsync.te"
COUNTERS = "perf_event { cpu tracepoint }"


@pytest.mark.parametrize("release, granted", [
    (10, ["capability sys_admin"]),
    (11, [COUNTERS, "capability sys_admin"]),
    (12, [COUNTERS, "capability2 perfmon"]),
    (None, [COUNTERS, "capability2 perfmon"]),
])
def test_rules_name_only_what_that_android_has(release, granted):
    chosen = [f"-Dadreno_tsync_android={release}"] if release else []
    policy = run(["m4", "--fatal-warnings", *chosen, RULES])
    assert re.findall(r"^allow .* self:(.*);$", policy, re.M) == granted
