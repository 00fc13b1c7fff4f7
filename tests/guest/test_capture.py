# SPDX-License-Identifier: GPL-2.0
"""adreno-tsync capture, through Debian's real adb, adbd and Perfetto, all in one guest.

The guest has no network, and both ends of adb are kept on Unix sockets.
"""

from pathlib import Path

import pytest

from rig import debian, guest, perfetto, records
from rig.host import BUILD, CROSS

from .capture_file import run_with_tool, status

ADB_PACKAGES = """adb adbd android-libbase android-libboringssl android-libcutils android-liblog
    android-libziparchive libbrotli1 libbsd0 libc6 libcap2 libgcc-s1 liblz4-1 libmd0
    libprotobuf32t64 libstdc++6 libsystemd0 libudev1 libusb-1.0-0 libxxhash0 libzstd1 zlib1g"""

FUNCTIONS = perfetto.FUNCTIONS + """
export ADB_SERVER_SOCKET=localfilesystem:/tmp/adb-server ADB_MDNS=0 ADB_USB=0 ADB_EMU=0 HOME=/tmp
mkdir -p /data/misc/perfetto-traces
LD_PRELOAD=/adbd_on_socket.so adbd >adbd.log 2>&1 &
adbd=$!
until [ -e /tmp/adbd ]; do kill -0 $adbd; sleep 0.1; done
adb server nodaemon >server.log 2>&1 &
until [ -e /tmp/adb-server ]; do kill -0 $!; sleep 0.1; done
connect() { adb connect localfilesystem:/tmp/adbd; adb wait-for-device; }
connect
load_kgsl quest3
start_perfetto

# begin NAME [OPTION]...: returns once Perfetto is tracing
begin() {
    local name=$1
    shift
    adreno-tsync capture -o $name.csv "$@" 2>$name.err &
    capturing=$!
    until grep -q 1 /tracing/events/kgsl/kgsl_pwr_set_state/enable; do
        kill -0 $capturing
        sleep 0.1
    done
    sleep 0.2
    cat /tracing/set_event >$name.events
}

finish() {
    local status=0
    wait $capturing || status=$?
    echo $status >$1.status
    save_truth $1.truth
    ls /data/misc/perfetto-traces >$1.left
}
"""

THEIRS = b"""
buffers { size_kb: 4096 }
data_sources { config { name: "linux.ftrace" ftrace_config { ftrace_events: "signal/*" } } }
duration_ms: 2000
"""


@pytest.fixture
def run(boot, main_kernel):
    root = debian.unpack("adb", ["trixie"], ADB_PACKAGES.split())
    preload = guest.compile_program(Path(__file__).with_name("adbd_on_socket.c"),
                                    BUILD / "programs/adbd_on_socket.so", f"{CROSS}gcc", "-shared")
    files = {**perfetto.guest_files(), "adbd_on_socket.so": preload, "my.cfg": THEIRS,
             "usr/lib/aarch64-linux-gnu": root / "usr/lib/aarch64-linux-gnu",
             **{f"bin/{name}": root / "usr/lib/android-sdk/platform-tools" / name
                for name in ("adb", "adbd")}}
    return lambda script: run_with_tool(boot, main_kernel, FUNCTIONS + script, files)


def test_with_and_without_the_module_and_with_a_config(run):
    result = run("""
        begin stock -t 600 --app com.example.game
        xr-load ms=300 variety=0
        kill -INT $capturing
        finish stock
        load_tsync
        begin module --config /my.cfg
        xr-load ms=300 variety=0
        finish module
        """)
    earlier = 0
    for name, source in ("stock", "KGSL's own events"), ("module", "the module"):
        truth = records.table(result / f"{name}.truth")[earlier:]
        earlier = len(truth)
        assert status(result, name) == 0 and not result.text(f"{name}.left")
        assert f"{len(truth)} batches from {source}" in result.text(f"{name}.err")
        for batch, true in records.paired(records.table(result / f"{name}.csv"), truth):
            assert records.error_ns(batch, true) <= batch.error_ns
        events = result.text(f"{name}.events")
        assert "sched_waking" in events and "sched_wakeup" not in events
    assert "signal_generate" in result.text("module.events")


def test_a_dropped_link_is_never_taken_for_a_whole_trace(run):
    result = run("""
        begin dropped -t 600
        xr-load ms=3000 variety=0
        kill -STOP $capturing
        adb disconnect
        sleep 0.2
        connect
        kill -CONT $capturing
        finish dropped
        """)
    assert status(result, "dropped") == 1 and result.text("dropped.left")
    for words in "connection to the device dropped", "the trace was cut short":
        assert words in result.text("dropped.err")
    assert 100 < len(records.table(result / "dropped.csv"))
