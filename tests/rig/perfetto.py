# SPDX-License-Identifier: GPL-2.0
"""Perfetto itself: Debian's daemons for the guest, and a trace processor if the host has one.

No package has a trace processor, so build one from Perfetto's source, and name it:

    TRACE_PROCESSOR=/path/to/trace_processor_shell /usr/bin/python3 -m pytest \\
        tests/guest/test_perfetto.py tests/tool/test_timeline*.py tests/tool/test_sql.py

v58.2 has run those, but before timelines had hitches' flows and declared gpu_correlation. For UIs
from v55.0 to commit ec5d16b14b74, only the source was read: for the command that pins, the order of
tracks, and that they accept that declaration. The reading of track events was checked against SDK
v14.0, in one process; incremental clocks came later, and follow the SDK's source.
"""

import csv
import io
import os
import re
import subprocess
from pathlib import Path
from types import SimpleNamespace as Row

from . import debian
from .host import ROOT, RigError

SHIPPED = ROOT / "tools/perfetto"
TRACE_PROCESSOR = os.environ.get("TRACE_PROCESSOR")
LIBRARIES = ("ld-linux-aarch64.so.1", "libc.so.6", "libm.so.6", "libstdc++.so.6", "libgcc_s.so.1",
             "libz.so.1")

# Shell functions for a guest that has guest_files(). The daemons' sockets are in its /tmp.
FUNCTIONS = """
start_probes() {
    traced_probes >>probes.log 2>&1 &
    probes=$!
    until perfetto --query 2>/dev/null | grep -q linux.ftrace; do sleep 0.1; done
}

start_perfetto() {
    traced >traced.log 2>&1 &
    start_probes
}

# record NAME COMMAND...: runs the command while /NAME.cfg is recorded into NAME.pftrace
record() {
    local name="$1" recorder
    shift
    perfetto --txt -c "/$name.cfg" -o "$name.pftrace" &
    recorder=$!
    until grep -q 1 /tracing/events/kgsl/kgsl_pwr_set_state/enable; do
        kill -0 $recorder
        sleep 0.1
    done
    sleep 0.2
    "$@"
    wait $recorder
}
"""


def guest_files() -> dict[str, Path | bytes]:
    # Only testing has Perfetto, whose version moves with it. Stable's libraries are new enough.
    root = debian.unpack("perfetto", ["forky", "trixie"], [
        "perfetto", "libc6/trixie", "libstdc++6/trixie", "libgcc-s1/trixie", "zlib1g/trixie"])
    return {
        "bin/perfetto": root / "usr/bin/perfetto",
        "bin/traced": root / "usr/sbin/traced",
        "bin/traced_probes": root / "usr/sbin/traced_probes",
        "lib/libperfetto.so": root / "usr/lib/perfetto/libperfetto.so",
        **{f"lib/{name}": root / "usr/lib/aarch64-linux-gnu" / name for name in LIBRARIES},
    }


def config(name: str, dense: bool = True, seconds: int | None = None) -> bytes:
    """A shipped config. Left as it is, it gets the dense encoding from Debian's daemons."""
    text = (SHIPPED / f"{name}.cfg").read_text()
    if not dense:
        text = text.replace("ftrace_config {",
                            "ftrace_config { denser_generic_event_encoding: false")
    if seconds:
        text = re.sub(r"(?m)^duration_ms: \d+", f"duration_ms: {seconds * 1000}", text)
    return text.encode()


def _cell(text: str) -> int | str | None:
    if text == "[NULL]":
        return None
    return int(text) if re.fullmatch(r"-?\d+", text) else text


def query(trace: Path, sql: str) -> list[Row]:
    """The rows that the real trace processor gives for one statement."""
    done = subprocess.run([str(TRACE_PROCESSOR), "-q", "/dev/stdin", trace], input=sql, text=True,
                          capture_output=True)
    if done.returncode:
        raise RigError(f"the trace processor failed on {trace}:\n{done.stderr[-3000:]}")
    return [Row(**{name: _cell(text) for name, text in row.items()})
            for row in csv.DictReader(io.StringIO(done.stdout.lstrip("\n")))]


def complaints(trace: Path) -> dict[str, int]:
    """The trace processor's error and data-loss counts that are not 0."""
    return {row.name: row.total for row in query(
        trace, "SELECT name, SUM(value) AS total FROM stats "
               "WHERE severity IN ('error', 'data_loss') AND value != 0 GROUP BY name")}
