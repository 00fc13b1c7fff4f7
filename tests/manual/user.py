# SPDX-License-Identifier: GPL-2.0
"""A user who follows a page from top to bottom, in a folder laid out like a release archive."""

import json
import os
import shlex
import shutil
import subprocess
import tarfile
from dataclasses import dataclass
from pathlib import Path

from rig import guest, records
from tool.test_adb_capture import MOCKS
from tool.test_open import ask, serving
from tool.timeline import decode

from .pages import quotes, steps

# The guest is both the device and, in /host, the folder that adb is run from.
ADB = """
mkdir -p /data/local/tmp /out/pulled
cp /adreno_tsync.ko /host/
[ ! -e /benchmark ] || cp /benchmark /data/local/tmp/

adb() {
    local verb=$1
    shift
    case $verb in
    root) ;;
    push)
        # As from Windows, which has no execute bit
        (cd /host && chmod -R a-x+X . && cp "$@")
        ;;
    pull) cp -r "$1" /out/pulled/ ;;
    shell)
        if [ "$1" = -t ]; then
            shift
            "$@" &
            sleep 0.3
            play >&2
            kill -INT $!
            wait $!
        else
            "$@"
        fi
        ;;
    *) return 1 ;;
    esac
}
"""


@dataclass(frozen=True)
class Release:
    """The tool under test, and the folder that has its pages and its sample"""

    tool: Path
    root: Path

    def device_tool(self):
        shipped = self.root / "arm64/adreno-tsync"
        return shipped if shipped.exists() else guest.tool()


class User:
    def __init__(self, release, page, folder):
        self.release, self.folder = release, folder
        self.left = steps((release.root / page).read_text())
        self.output, self.guest, self.guest_outputs = "", None, []
        shutil.copytree(release.root / "samples", folder / "samples")
        for name in "device", "tmp":
            (folder / name).mkdir()

    def _next(self, words):
        assert self.left and self.left[0].is_command, f"the page has no '{words}' here"
        line = self.left.pop(0).text
        assert words in line
        return line

    def run(self, line, status=0):
        name, *arguments = shlex.split(line)
        assert name == "adreno-tsync"
        done = subprocess.run(
            [self.release.tool, *arguments], cwd=self.folder, capture_output=True, text=True,
            timeout=60, env={**os.environ, "ADB": str(MOCKS / "adb"), "API": "34",
                             "PATH": f"{MOCKS}:{os.environ['PATH']}",
                             "DEVICE": str(self.folder / "device"),
                             "TMPDIR": str(self.folder / "tmp")})
        assert done.returncode == status, f"{line}\n{done.stdout}{done.stderr}"
        return done.stdout

    def types(self, words, status=0):
        """Runs the page's next command, which must have these words, and returns its line."""
        line = self._next(words)
        self.output = self.run(line, status)
        return line

    def asks(self, words, status=0):
        """The same for report or compare. Returns the answer's figures."""
        name, command, rest = self.types(words, status).split(" ", 2)
        return json.loads(self.run(f"{name} {command} --json - {rest}", status))

    def plays(self, trace):
        """What the stand-in for adb records from now on"""
        (self.folder / "device.pftrace").write_bytes(trace)

    def opens(self):
        """Returns the timeline that open serves. Its port is any free one, for parallel tests."""
        _, _, trace, *options = shlex.split(self._next("adreno-tsync open "))
        with serving(self.release.tool, trace, *options, cwd=self.folder) as server:
            return decode(ask(server)[2])

    def connects(self, boot, kernel, before, play=":", after="", files=None):
        """Runs all of the page's adb commands in a guest, and returns the simulator's truth.

        The script `before` prepares the device. `play` runs while "adb shell -t" does, which then
        gets Ctrl-C. What was pulled appears in the user's folder.
        """
        lines = [step.text for step in self.left
                 if step.is_command and step.text.startswith("adb ")]
        script = [ADB, f"play() {{\n{play}\n}}", before,
                  *(f"{line} >/out/said-{number}" for number, line in enumerate(lines)),
                  after, "save_truth"]
        # Under icount a second CPU would make the compositor late whenever the game computes.
        self.guest = boot(kernel, "\n".join(script), cpus=1, files={
            "host/arm64/adreno-tsync": self.release.device_tool(), **(files or {})})
        self.guest_outputs = [self.guest.text(f"said-{number}") for number in range(len(lines))]
        shutil.copytree(self.guest / "pulled", self.folder, dirs_exist_ok=True)
        return records.table(self.guest / "truth.csv")

    def types_adb(self, words):
        """Goes on through the commands that the guest ran, up to the one with these words."""
        while True:
            line, self.output = self._next("adb "), self.guest_outputs.pop(0)
            if words in line:
                return self.output

    def sees_what_is_quoted(self):
        """A guest's pids and times change with any change to the rig, so they are not compared."""
        assert self.left and not self.left[0].is_command, "the page quotes no output here"
        quotation = self.left.pop(0).text
        found = quotes(quotation, self.output, any_numbers=self.guest is not None)
        assert found, f"the page quotes\n{quotation}but the tool printed\n{self.output}"

    def is_done(self):
        assert not self.left, f"no test runs or checks this: {self.left[0].text}"

    def text(self, name):
        return (self.folder / name).read_text()

    def unpacks(self, name):
        with tarfile.open(self.folder / name) as archive:
            return {Path(member.name).name: archive.extractfile(member).read()
                    for member in archive if member.isfile()}
