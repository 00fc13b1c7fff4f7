# SPDX-License-Identifier: GPL-2.0
"""Runs a shell script in QEMU, with the module, the simulated KGSL and the test programs.

The script's load_kgsl takes one of the simulator's profiles:

    quest2  software scheduling, so sync names the newest queued batch and markers retire unrun;
            retires in a worker; the counter restarts after sleep
    quest3  GMU scheduling; retires in hard IRQ; the counter restarts after sleep
    gen8    GMU scheduling; retires in a thread; the counter runs on, also through suspend

Stamps are late in stretches, as a thread moves between cores with floors of 0.1 to 10 us, and later
still after idleness. The simulator is held to recordings of real drivers. Those cannot tell it the
counter's first value, the register's latency, or where firmware takes its stamps.
"""

import functools
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping, Sequence

from . import debian, modules
from .host import BUILD, CROSS, JOBS, ROOT, RigError, locked, run
from .kernel import Kernel

HERE = Path(__file__).parent
PROGRAMS = ROOT / "tests/programs"
ROUTES = ("by-name", "typed")
DISK_BYTES = 1 << 30
KERNEL_REPORT = re.compile(
    r"WARNING:|BUG:|Oops|Call trace:|UBSAN:|INFO: |kmemleak: \d+ new|CFI failure|Kernel panic|"
    r"ODEBUG:|rcu: .*stall")

Files = Mapping[str, Path | bytes]


@dataclass(frozen=True)
class Result:
    """What the script left in its working directory."""
    folder: Path

    def __truediv__(self, name: str) -> Path:
        return self.folder / name

    def text(self, name: str) -> str:
        return (self.folder / name).read_text(errors="replace")

    def sysfs(self, name: str = "sysfs") -> dict[str, str]:
        return dict(line.split(":", 1) for line in self.text(name).splitlines())


def compile_program(source: Path, binary: Path, *command: str) -> Path:
    inputs = [source, *source.parent.glob("*.h"), ROOT / "tests/kgsl_sim/ioctl.h",
              ROOT / "tests/hardware/job.h", ROOT / "include/uapi/linux/adreno_tsync.h"]
    with locked(binary):
        if not binary.exists() or max(p.stat().st_mtime for p in inputs) > binary.stat().st_mtime:
            run([*command, "-O2", "-Wall", "-Wextra", "-Werror", "-D_GNU_SOURCE",
                 f"-I{ROOT}/include/uapi", source, "-o", binary, "-lm", "-pthread"])
    return binary


@functools.cache
def tool() -> Path:
    """The static arm64 adreno-tsync; pass it as files={'bin/adreno-tsync': tool()}."""
    with locked(BUILD / "arm64"):
        run(["make", JOBS, "-C", ROOT, "tools-arm64"])
    return BUILD / "arm64/adreno-tsync"


@functools.cache
def standard_files(kernel: Kernel) -> Files:
    kernel.build()
    files = {"init": HERE / "init.sh", "bin/busybox": debian.busybox(),
             "adreno_tsync.ko": modules.product(kernel)}
    if not kernel.kgsl_built_in:
        for scheduler in ("software", "hardware"):
            files[f"kgsl_sim_{scheduler}.ko"] = modules.simulator(kernel, scheduler)
    for source in PROGRAMS.glob("*.c"):
        files[f"bin/{source.stem}"] = compile_program(source, BUILD / "programs" / source.stem,
                                                      f"{CROSS}gcc", "-static", "-s")
    return files


@functools.cache
def typed_files(kernel: Kernel) -> Files:
    """The module as built against each simulator's headers. load_tsync prefers these."""
    kernel.build()
    schedulers = ["software"] + ["hardware"] * (not kernel.kgsl_built_in)
    return {f"adreno_tsync_{each}.ko": modules.typed(kernel, modules.kgsl_source(each, each))
            for each in schedulers}


def _write_initramfs(archive: Path, files: Files) -> None:
    root = archive.with_suffix("")
    for name in ("dev", "proc", "sys", "out", "tmp"):
        (root / name).mkdir(parents=True)
    for name, content in files.items():
        path = root / name.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path) and content.is_dir():
            shutil.copytree(content, path, symlinks=True, dirs_exist_ok=True)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.read_bytes())
            path.chmod(0o755)
    names = b"\0".join(bytes(path.relative_to(root)) for path in sorted(root.rglob("*")))
    with archive.open("wb") as out:
        subprocess.run(["cpio", "-o0", "-Hnewc", "-R0:0", "--quiet"], cwd=root, input=names,
                       stdout=out, check=True)


def machine(cpus: int) -> list[str]:
    return ["qemu-system-aarch64", "-M", "virt", "-cpu", "cortex-a76", "-smp", str(cpus),
            "-m", "1024", "-nodefaults", "-display", "none", "-no-reboot"]


def device_tree(folder: Path, cpus: int) -> str:
    """The machine's own, as source."""
    run([*machine(cpus), "-machine", f"dumpdtb={folder}/virt.dtb"])
    return run(["dtc", "-q", "-Idtb", "-Odts", folder / "virt.dtb"])


def _without_sockets(folder: Path, cpus: int) -> list[str]:
    """Linux 4.19 knows only clusters, and Qualcomm's scheduler warns if it finds none."""
    (folder / "old.dts").write_text(device_tree(folder, cpus).replace("socket0 {", "cluster0 {"))
    run(["dtc", "-q", "-o", folder / "old.dtb", folder / "old.dts"])
    return ["-dtb", str(folder / "old.dtb")]


def boot(kernel: Kernel, script: str, out: Path, *, files: Files | None = None, cpus: int = 2,
         icount: bool = True, append: str = "kmemleak=off", qemu: Sequence[str] = (),
         timeout: int = 600, route: str = "by-name", image: Path | None = None,
         excused: str = "") -> Result:
    """Run script, after prelude.sh, under sh -e. Raises if it fails or the kernel complains.

    With icount a nanosecond is one instruction and idle time is skipped; without it the CPUs
    run in parallel, in real time. files maps guest paths to host files, folders or contents.
    route is one of ROUTES. image replaces the kernel's usual one. A complaint is let pass if its
    message matches excused.
    """
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    console = out / "console"
    whole_script = ((HERE / "prelude.sh").read_text() + script).encode()
    with tempfile.TemporaryDirectory() as folder:
        initramfs, disk = Path(folder, "root.cpio"), Path(folder, "disk")
        _write_initramfs(initramfs, {**standard_files(kernel), "script": whole_script,
                                     **(typed_files(kernel) if route == "typed" else {}),
                                     **(files or {})})
        disk.touch()
        os.truncate(disk, DISK_BYTES)
        if kernel.version < (5, 0):
            qemu = [*_without_sockets(Path(folder), cpus), *qemu]
        timing = ["-icount", "shift=0,sleep=off"] if icount else ["-accel", "tcg,thread=multi"]
        command = machine(cpus) + timing + [
            "-kernel", str(image or kernel.image), "-initrd", str(initramfs),
            "-serial", f"file:{console}",
            "-append", f"console=ttyAMA0 loglevel=5 panic=-1 oops=panic log_buf_len=4M {append}",
            "-drive", f"file={disk},format=raw,if=none,id=out,cache=unsafe",
            "-device", "virtio-blk-device,drive=out", *qemu]
        try:
            subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                           timeout=timeout, check=True)
        except subprocess.CalledProcessError as error:
            raise RigError(f"QEMU failed: {error.stderr}") from None
        except subprocess.TimeoutExpired:
            raise RigError(f"the guest was still running after {timeout} s:\n"
                           f"{console.read_text(errors='replace')[-4000:]}") from None
        with tarfile.open(disk, "r:") as archive:
            archive.extractall(out)
    return _checked(Result(out), excused)


def _checked(result: Result, excused: str) -> Result:
    if not (result / "status").exists():
        raise RigError(f"the guest died:\n{result.text('console')[-6000:]}")
    said = result.text("dmesg")
    if excused:
        said = re.sub(rf"(?:{excused}).*?end trace", "", said, flags=re.S)
    report = KERNEL_REPORT.search(said)
    if report:
        raise RigError("the kernel complained:\n"
                       + said[max(report.start() - 300, 0):report.start() + 6000])
    if result.text("status").strip() != "0":
        raise RigError(f"the guest's script failed:\n{result.text('log')[-4000:]}\n"
                       f"{result.text('dmesg')[-600:]}")
    return result
