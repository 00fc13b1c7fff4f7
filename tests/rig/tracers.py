# SPDX-License-Identifier: GPL-2.0
"""Debian's own perf and trace-cmd, for a guest."""

import re
from pathlib import Path

from . import debian
from .host import CROSS, run

PACKAGES = """linux-perf trace-cmd libbabeltrace1 libbz2-1.0 libc6 libcap2 libcrypt1 libdw1 libelf1
    libexpat1 libgcc-s1 libglib2.0-0 liblzma5 libnuma1 libopencsd1 libpcre2-8-0 libperl5.36
    libpython3.11 libslang2 libstdc++6 libtraceevent1 libtracefs1 libunwind8 libuuid1 libzstd1
    zlib1g""".split()


def guest_files() -> dict[str, Path | bytes]:
    """The two programs, and of those packages only the libraries that they load"""
    root = debian.unpack("tracers", ["bookworm"], PACKAGES)
    files = {f"bin/{name}": root / "usr/bin" / name for name in ("perf", "trace-cmd")}
    unread = list(files.values())
    while unread:
        for name in re.findall(r"NEEDED +(\S+)", run([f"{CROSS}objdump", "-p", unread.pop()])):
            if f"lib/{name}" not in files:
                files[f"lib/{name}"] = next(root.glob(f"**/aarch64-linux-gnu/{name}"))
                unread.append(files[f"lib/{name}"])
    return dict(files)
