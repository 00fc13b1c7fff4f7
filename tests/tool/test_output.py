# SPDX-License-Identifier: GPL-2.0
"""An output file appears whole or not at all, and takes the place of the old one faithfully."""

import signal
import subprocess

import pytest

from . import events as ev
from .run import run
from .samples import steady

TEXT = ev.as_text(steady())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP],
                         ids=lambda number: number.name)
def test_a_signal_leaves_the_old_file_and_no_other(tool, tmp_path, number):
    (tmp_path / "out.csv").write_text("earlier")
    with subprocess.Popen([tool, "convert", "-", "-o", tmp_path / "out.csv"], stdin=subprocess.PIPE,
                          preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        # No pipe holds this much, so the tool is reading, and has opened its output.
        process.stdin.write(b"#\n" * 2**21)
        process.stdin.flush()
        assert len(list(tmp_path.iterdir())) == 2
        process.send_signal(number)
        assert process.wait() == -number
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("out.csv", "earlier")]


def test_a_private_file_stays_private_and_a_link_stays_a_link(tool, tmp_path):
    target, link = tmp_path / "private.csv", tmp_path / "link.csv"
    target.touch(mode=0o600)
    link.symlink_to(target)
    assert run(tool, "convert", "-", "-o", link, data=TEXT).status == 0
    assert link.is_symlink() and target.read_text().startswith("ctx,")
    assert target.stat().st_mode & 0o777 == 0o600
