# SPDX-License-Identifier: GPL-2.0
"""Runs the tool as a user would."""

import csv
import io
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

Row = dict[str, str]
# Whether these appear depends only on how long the host took.
PROGRESS = re.compile(r"^adreno-tsync: (reading|converting|copying): \d+%\n", re.M)


@dataclass
class Result:
    status: int
    output: bytes
    messages: str

    @property
    def rows(self) -> list[Row]:
        assert self.status == 0, self.messages
        return list(csv.DictReader(io.StringIO(self.output.decode(), newline="")))


def run(tool: Path, *arguments: str | Path, data: bytes = b"") -> Result:
    done = subprocess.run([tool, *arguments], input=data, capture_output=True, timeout=120)
    return Result(done.returncode, done.stdout, PROGRESS.sub("", done.stderr.decode()))


def wait_until(condition: Callable[[], object], seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"it did not happen in {seconds} s")
        time.sleep(0.02)


def convert(tool: Path, data: bytes, *options: str) -> Result:
    return run(tool, "convert", "-", "-o", "-", *options, data=data)
