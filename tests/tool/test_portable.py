# SPDX-License-Identifier: GPL-2.0
"""The host's commands need no Linux header and no glibc: they build with musl, and agree."""

import subprocess
from pathlib import Path

from . import events
from .build import BUILD, OUT, ROOT, make
from .run import run
from .samples import busy_system, steady

HEADERS = ["pb*.h", "nanopb/pb*.h", "uthash.h", "utlist.h", "zconf.h", "zlib.h", "zstd*.h"]
ARCHIVES = ["libprotobuf-nanopb.a", "libz.a", "libzstd.a"]


def build_with_musl():
    # Only these libraries are lent, so that nothing else of the system's can be found.
    lent = BUILD / "musl/lent"
    lent.mkdir(parents=True, exist_ok=True)
    for path in [*(path for pattern in HEADERS for path in Path("/usr/include").glob(pattern)),
                 *(Path(subprocess.check_output(["gcc", f"-print-file-name={name}"],
                                                text=True).strip()) for name in ARCHIVES)]:
        (lent / path.name).unlink(missing_ok=True)
        (lent / path.name).symlink_to(path)
    make("tools", f"O={OUT}/musl", "CC=musl-gcc", "DEVICE=0", "TRACECMD=0", "CFLAGS=-O0",
         f"CPPFLAGS=-isystem {lent}", f"LDFLAGS=-static -L{lent}")
    return BUILD / "musl/adreno-tsync"


def test_musl_build_gives_the_same_results(tool):
    other = build_with_musl()
    trace = events.as_text(sorted(steady(60) + busy_system()[-9:], key=lambda event: event.ns))
    for arguments in (["convert", "-", "-o-"], ["convert", "-", "-o-", "-f", "pftrace"],
                      ["report", "-"], ["report", "--html", "-", "-"], ["redact", "-", "-o-"]):
        result = run(other, *arguments, data=trace)
        assert result.status == 0 and result.output
        assert result == run(tool, *arguments, data=trace)
    assert "No such file" in run(other, "report", "absent").messages
    assert "'record' runs on the device" in run(other, "record").messages


def test_embedded_text_survives_link_time_optimization(tmp_path):
    """Distributions build with -flto, which splits a program as large as the tool into parts."""
    (tmp_path / "page.txt").write_text("embedded")
    (tmp_path / "main.c").write_text("""
        #include <stdio.h>
        #include "util/macros.h"
        EMBED_TEXT(page, "page.txt");
        __attribute__((noinline)) void print_again(void) { fputs(page, stdout); }
        int main(void) { fputs(page, stdout); print_again(); }
    """)
    subprocess.run(["gcc", "-O2", "-flto", "-flto-partition=max", f"-I{ROOT}/tools/adreno-tsync",
                    "main.c"], cwd=tmp_path, check=True)
    assert subprocess.check_output([tmp_path / "a.out"]) == b"embedded" * 2
