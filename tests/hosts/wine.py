# SPDX-License-Identifier: GPL-2.0
"""Runs Windows programs under Wine, and lets them run scripts of this machine's."""

import contextlib
import os
import shlex
import shutil
import signal
import socketserver
import struct
import subprocess
import tempfile
import threading
from pathlib import Path

from rig.host import run

MINGW = "x86_64-w64-mingw32-gcc"


def windows_path(path):
    """Wine's drive Z: is this machine's root."""
    return "Z:" + str(path).replace("/", "\\")


class Wine:
    """A Windows of its own, so that parallel workers cannot start or stop each other's."""

    def __init__(self, folder):
        self.folder = folder
        # Wine decodes arguments and file names by the locale.
        self.variables = {"WINEPREFIX": str(folder / "prefix"), "WINEDEBUG": "-all",
                          "LC_ALL": "C.UTF-8", "HOME": str(folder), "DISPLAY": "",
                          "WINEDLLOVERRIDES": "mscoree,mshtml=;winemenubuilder.exe=d"}

    def _call(self, *command):
        # Wine's services would hold a pipe open for as long as they run.
        subprocess.run(command, env={"PATH": os.environ["PATH"], **self.variables}, check=True,
                       timeout=300, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                       stderr=subprocess.DEVNULL)

    def __enter__(self):
        (self.folder / "prefix").mkdir()
        self._call("wineserver", "--persistent")
        self._call("wine", "wineboot", "--init")
        return self

    def __exit__(self, *error):
        self._call("wineserver", "--kill")
        self._call("wineserver", "--wait")
        shutil.rmtree(self.folder / "prefix")

    def launcher(self, program):
        """An executable of this machine's that becomes the Windows program"""
        script = Path(tempfile.mkdtemp(dir=self.folder)) / "launch"
        settings = shlex.join(f"{name}={value}" for name, value in self.variables.items())
        # Wine finds its own server by TMPDIR. To a Windows program, "tmpdir" is the same name.
        script.write_text('#!/bin/sh\nexec env -u TMPDIR ${TMPDIR:+"tmpdir=$TMPDIR"} '
                          f'{settings} wine {shlex.quote(str(program))} "$@"\n')
        script.chmod(0o755)
        return script

    def build(self, name):
        program = self.folder / f"{name}.exe"
        if not program.exists():
            run([MINGW, "-Wall", "-Werror", "-municode", "-o", program,
                 Path(__file__).with_name(f"{name}.c"), "-lws2_32"])
        return program


class _Call(socketserver.StreamRequestHandler):
    """The other end of stand_in.c"""

    def part(self):
        return self.rfile.read(struct.unpack("<I", self.rfile.read(4))[0])

    def handle(self):
        given = self.part()
        arguments = [word.decode("utf-16-le") for word in iter(self.part, b"\0")]
        self.server.calls.append(arguments)
        command = [word[2:].replace("\\", "/") if word.startswith("Z:") else word
                   for word in arguments]
        with tempfile.TemporaryFile() as stdin:
            stdin.write(given)
            stdin.seek(0)
            child = subprocess.Popen([self.server.script, *command], stdin=stdin,
                                     stdout=self.request, stderr=self.request,
                                     env=self.server.variables, start_new_session=True)
        watcher = threading.Thread(target=self.end_with_caller, args=[child])
        watcher.start()
        with contextlib.suppress(OSError):
            self.request.sendall(bytes([0, child.wait() & 255]))
        watcher.join()

    def end_with_caller(self, child):
        with contextlib.suppress(OSError):
            self.request.recv(1)
        with contextlib.suppress(ProcessLookupError):
            if child.returncode is None:
                os.killpg(child.pid, signal.SIGTERM)


@contextlib.contextmanager
def standing_in(script):
    """Yields a server on a free port of 127.0.0.1, which runs the script for stand_in.exe.

    Give that program the server's `address` as variables. The server's `variables` are the
    script's, and its `calls` are the arguments as Windows' own C library split them.
    """
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Call) as server:
        server.script, server.variables, server.calls = script, {}, []
        server.address = {"STAND_IN_PORT": str(server.server_address[1])}
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield server
        finally:
            server.shutdown()
