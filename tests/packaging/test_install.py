# SPDX-License-Identifier: GPL-2.0
"""Installs into a private root, from the Debian packages and from a git URL, and uses it."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from hosts.main_job import VERSION, check_main_job
from rig import records
from rig.host import CROSS, JOBS, ROOT, clean_environment, run
from tool.build import BUILD, build_tool

SOURCE = f"usr/src/adreno-tsync-{VERSION}"


def from_debian_packages(work, root):
    tree = work / "adreno-tsync"
    for name in run(["git", "ls-files", "-z", "-co", "--exclude-standard"], ROOT).split("\0"):
        if (ROOT / name).is_file():
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, tree / name)
    run(["dpkg-buildpackage", "--build=binary", "--no-sign", "--no-pre-clean"], tree)
    tool, = work.glob("adreno-tsync_*.deb")
    module, = work.glob("adreno-tsync-dkms_*_all.deb")
    assert "dkms" in run(["dpkg-deb", "--field", module, "Depends"])
    assert f"DKMS_VERSION={VERSION}\n" in run(["dpkg-deb", "--info", module, "postinst"])
    # Their scripts would act on the host's DKMS tree, so the tests take that step themselves.
    for package in tool, module:
        run(["dpkg-deb", "--extract", package, root])


def from_git_url(work, root):
    run(["git", "clone", "--quiet", "--depth=1", ROOT.as_uri(), work / "clone"])
    run(["make", JOBS, "install", "install-dkms", f"DESTDIR={root}", "PREFIX=/usr"], work / "clone")


@pytest.fixture(scope="module", params=[from_debian_packages, from_git_url])
def root(request, tmp_path_factory):
    work, root = tmp_path_factory.mktemp("work"), tmp_path_factory.mktemp("root")
    request.param(work, root)
    shutil.rmtree(work)
    return root


def check_files(root, work):
    assert run([root / "usr/bin/adreno-tsync", "--version"]) == f"adreno-tsync {VERSION}\n"
    assert list(root.glob("usr/share/man/man1/adreno-tsync.1*"))
    assert {path.name for path in (root / "usr/share/adreno-tsync").iterdir()} >= {
        "adreno_tsync.cfg", "kgsl.cfg", "batches.sql", "macros.json"}
    assert (root / "usr/share/adreno-tsync/adreno_tsync/batches.sql").is_file()
    check_main_job(root / "usr/bin/adreno-tsync", ROOT / "samples/stutter.tsync", work)
    (work / "user.c").write_text("#include <linux/adreno_tsync.h>\n"
                                 "struct adreno_tsync_record record;\n")
    run(["cc", "-Wall", "-Werror", "-fsyntax-only", f"-I{root}/usr/include", work / "user.c"])
    described, = root.glob("usr/lib/**/pkgconfig/adreno-tsync.pc")
    assert run(["pkg-config", "--modversion", described]) == f"{VERSION}\n"
    (work / "engine.c").write_text("#include <adreno-tsync.h>\n"
                                   "int main(void) { return !adreno_tsync_now().raw_ns; }\n")
    places = [run(["pkg-config", f"--variable={name}", described]).strip()
              for name in ("includedir", "libdir")]
    run(["cc", work / "engine.c", f"-I{root}{places[0]}", f"-L{root}{places[1]}", "-ladreno-tsync",
         "-o", work / "engine"])
    run([work / "engine"])


def check_dkms(root, work):
    headers = max(Path("/lib/modules").glob("*-amd64/build"), key=os.path.getmtime)
    release = headers.parent.name
    for folder in "dkms", f"modules/{release}":
        (work / folder).mkdir(parents=True)
    # Left to itself, DKMS would make its signing key in /var/lib/dkms.
    keys = {"mok_signing_key": str(work / "mok.key"), "mok_certificate": str(work / "mok.pub")}
    done = subprocess.run(
        ["fakeroot", "/usr/sbin/dkms", "install", f"adreno-tsync/{VERSION}", "-k", release,
         "--no-depmod", "--dkmstree", work / "dkms", "--sourcetree", root / "usr/src",
         "--installtree", work / "modules"],
        env=clean_environment() | keys | {"PATH": os.environ["PATH"] + ":/usr/sbin:/sbin"},
        capture_output=True, text=True)
    log = "".join(path.read_text() for path in (work / "dkms").glob("*/*/**/make.log"))
    assert done.returncode == 0, done.stdout + done.stderr + log
    assert "MODPOST" in log and "warning" not in log.lower()
    module, = (work / "modules").rglob("adreno_tsync.ko")
    assert run(["/sbin/modinfo", "--field", "vermagic", module]).startswith(f"{release} ")


def build_for_guest(root, work, kernel):
    kernel.build()
    shutil.copytree(root / SOURCE, work / "source")
    for target in "modules", "modules_install":
        run(["make", JOBS, target, f"KDIR={kernel.objects}", "ARCH=arm64",
             f"CROSS_COMPILE={CROSS}", f"INSTALL_MOD_PATH={work}/guest"], work / "source")
    module, = (work / "guest").rglob("adreno_tsync.ko")
    return module


# One test, so that parallel workers do not each build the packages.
def test_installed_product_works(root, tmp_path, boot, main_kernel):
    check_files(root, tmp_path)
    check_dkms(root, tmp_path)
    result = boot(main_kernel, """
        load_kgsl quest3
        load_tsync
        echo mono_raw >/tracing/trace_clock
        echo 1 >/tracing/events/adreno_tsync/enable
        xr-load ms=500 variety=0
        cat /tracing/trace >trace.txt
        save_truth
        """, files={"adreno_tsync.ko": build_for_guest(root, tmp_path, main_kernel)})

    run([root / "usr/bin/adreno-tsync", "convert", result / "trace.txt", "-o", "batches.csv"],
        tmp_path)
    pairs = records.paired(records.table(tmp_path / "batches.csv"),
                           records.table(result / "truth.csv"))
    assert len(pairs) > 150
    assert all(records.error_ns(batch, true) <= batch.error_ns for batch, true in pairs)


def test_uninstall_removes_what_install_put(tmp_path):
    build_tool()
    places = [f"DESTDIR={tmp_path}/with space", "PREFIX=/opt/gpu",
              f"O={os.path.relpath(BUILD, ROOT)}"]
    run(["make", "install", *places], ROOT)
    assert (tmp_path / "with space/opt/gpu/bin/adreno-tsync").is_file()
    run(["make", "uninstall", *places], ROOT)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_the_version_stands_in_one_place():
    """CHANGELOG.md heads each release's notes with its number."""
    assert run(["git", "grep", "-IlwF", VERSION], ROOT).split() == ["CHANGELOG.md",
                                                                    "debian/changelog"]


@pytest.mark.parametrize("release, served", [
    ("4.14.190", False), ("4.19.157-perf", True), ("5.4.0", True), ("5.15.123-android14", True),
    ("6.1.0-18-amd64", True), ("6.12.9+bpo-arm64", True), ("6.18.15", True), ("7.0.0", True),
    ("10.1.0", True), ("4.9.337", False), ("3.18.140", False),
])
def test_dkms_passes_over_other_kernels(release, served):
    match = subprocess.run(["bash", "-c", '. "$0" && [[ $1 =~ $BUILD_EXCLUSIVE_KERNEL ]]',
                            ROOT / "dkms.conf", release])
    assert (match.returncode == 0) == served
