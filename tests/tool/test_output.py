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


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "link"])
def test_standard_output_by_another_name_is_appended_to(tool, tmp_path, name):
    log, link = tmp_path / "log", tmp_path / "link"
    log.write_text("earlier\n")
    link.symlink_to("/dev/stdout")
    with log.open("a") as file:
        subprocess.run([tool, "convert", "-", "-f", "csv", "-o", name], input=TEXT, stdout=file,
                       cwd=tmp_path, check=True)
    assert log.read_text().startswith("earlier\nctx,") and link.is_symlink()


def test_another_descriptor_and_a_link_to_nothing_are_written_through(tool, tmp_path):
    (tmp_path / "link.csv").symlink_to("new.csv")
    with (tmp_path / "log").open("a") as file:
        file.write("earlier\n")
        file.flush()
        for name in f"/dev/fd/{file.fileno()}", tmp_path / "link.csv":
            subprocess.run([tool, "convert", "-", "-f", "csv", "-o", name], input=TEXT,
                           pass_fds=[file.fileno()], check=True)
    assert (tmp_path / "link.csv").is_symlink()
    assert (tmp_path / "log").read_text() == "earlier\n" + (tmp_path / "new.csv").read_text()
