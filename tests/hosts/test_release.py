# SPDX-License-Identifier: GPL-2.0
"""make dist, and its archives unpacked and used outside the checkout"""

import platform
import shutil

from rig import guest
from rig.host import JOBS, ROOT, run
from tool.build import BUILD, OUT, make
from tool.test_adb_capture import Host, STARTS_NS

from .main_job import VERSION, check_main_job
from .test_compilers import HAS_ZIG
from .test_windows_programs import WindowsHost
from .wine import standing_in

NAME = f"adreno-tsync-{VERSION}"
LINUX, WINDOWS = f"linux-{platform.machine()}", "windows-x86_64"
MACS = ["macos-arm64", "macos-x86_64"] if HAS_ZIG else []
# A line from the licence of each thing that the device's tool has in it
LICENSED = ["Jean-loup Gailly", "Yann Collet", "Petteri Aimonen", "Troy D. Hanson",
            "GNU LESSER GENERAL PUBLIC LICENSE", "GCC RUNTIME LIBRARY EXCEPTION"]


def check_contents(folder):
    for name in ("README.md", "COPYING", "Documentation/tasks/stutter.md", "perfetto/kgsl.cfg",
                 "Documentation/adreno-tsync.html", "perfetto/adreno_tsync/batches.sql"):
        assert (folder / name).stat().st_size
    licences = "".join(path.read_text() for path in (folder / "licenses").iterdir())
    assert [line for line in LICENSED if line not in licences] == []
    assert ("mingw-w64" in licences) == (WINDOWS in folder.name)
    headers = run(["readelf", "--file-header", "--program-headers", folder / "arm64/adreno-tsync"])
    assert "AArch64" in headers and "INTERP" not in headers


def check_use(host, folder):
    assert run([host.tool, "--version"]).split() == NAME.rsplit("-", 1)
    assert host.capture("-o", "gpu.csv")[0] == 0 and host.starts_ns("gpu.csv") == STARTS_NS
    check_main_job(host.tool, folder / "samples/stutter.tsync", host.folder)


# One test, so that parallel workers do not each make the release.
def test_a_release_is_whole_and_works(wine, tmp_path):
    guest.tool()  # under the lock that other workers take for it
    make("dist", f"O={OUT}", *([] if HAS_ZIG else ["HOSTS=linux windows"]))
    checked = run(["sha256sum", "--check", "SHA256SUMS"], BUILD / "dist").splitlines()
    names = [f"{NAME}.tar.gz", f"{NAME}-{WINDOWS}.zip",
             *(f"{NAME}-{host}.tar.gz" for host in (LINUX, *MACS))]
    assert sorted(checked) == sorted(f"{name}: OK" for name in names)
    for name in names:
        shutil.unpack_archive(BUILD / "dist" / name, tmp_path)
    folders = {host: tmp_path / f"{NAME}-{host}" for host in (LINUX, WINDOWS, *MACS)}
    for host, folder in folders.items():
        check_contents(folder)
        (tmp_path / host).mkdir()
    for host in MACS:
        assert (folders[host] / "adreno-tsync").read_bytes() == (
            BUILD / host / "adreno-tsync").read_bytes()

    assert "INTERP" not in run(["readelf", "--program-headers", folders[LINUX] / "adreno-tsync"])
    check_use(Host(folders[LINUX] / "adreno-tsync", tmp_path / LINUX), folders[LINUX])
    with standing_in(ROOT / "tests/tool/mock_adb/adb") as adb:
        check_use(WindowsHost(wine, wine.launcher(folders[WINDOWS] / "adreno-tsync.exe"),
                              tmp_path / WINDOWS, adb), folders[WINDOWS])

    source = tmp_path / NAME
    run(["make", JOBS, "tools", "CFLAGS=-O0"], source)
    check_main_job(source / "build/adreno-tsync", source / "samples/stutter.tsync", tmp_path)
