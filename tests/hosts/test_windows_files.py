# SPDX-License-Identifier: GPL-2.0
"""The Windows build's files and streams, under Wine. The truth is what the Linux build does."""

import gzip
import hashlib
import http.client
import lzma
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
import zstandard

from rig.host import ROOT, run as run_command
from scenes import phone, score
from tool import events as ev, wire
from tool.run import convert, run, wait_until
from tool.samples import busy_system, steady
from tool.test_open import serving

from .wine import windows_path

SAMPLE = ROOT / "samples/stutter.tsync"
TEXT = ev.as_text(busy_system())
TRACES = {
    "capture": SAMPLE.read_bytes,
    "first release": (ROOT / "tests/tool/version-1.tsync").read_bytes,
    "real driver's hang": lambda: lzma.decompress(
        (ROOT / "tests/real/recordings/quest3/hang.txt.xz").read_bytes()),
    "phone, Perfetto, zstd": lambda: zstandard.compress(score.act(phone.draw(1, perfetto=True))[1]),
    "phone, text, gzip": lambda: gzip.compress(score.act(phone.draw(2, perfetto=False))[1]),
}
JOBS = [["convert", "-f", "csv"], ["convert", "-f", "json"], ["convert", "-f", "pftrace"],
        *(["convert", "-f", "csv", "--table", table] for table in ("frames", "markers", "series")),
        ["redact"], ["report", "--json"], ["report", "--html"]]


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture
def work(tmp_path, monkeypatch):
    """The current folder, with a trace. Nothing may be left in the folder for temporary files."""
    for name in "work", "tmp":
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("TMPDIR", windows_path(tmp_path / "tmp"))
    Path("trace.txt").write_bytes(TEXT)
    yield tmp_path / "work"
    assert names(tmp_path / "tmp") == []


def on_linux(linux, *arguments, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("TMPDIR", raising=False)
        return run(linux, *arguments, **options)


def test_it_needs_only_what_windows_has(exe):
    needed = re.findall(r"DLL Name: (\S+)", run_command(["objdump", "-p", exe]))
    assert {name.lower() for name in needed} == {
        "advapi32.dll", "kernel32.dll", "msvcrt.dll", "shell32.dll", "ws2_32.dll"}


def test_it_has_the_hosts_commands_and_says_where_the_others_run(tool, linux):
    ours, all_of = (set(re.findall(r"^  (\w+)", run(one, "--help").output.decode(), re.M))
                    for one in (tool, linux))
    assert ours == {"capture", "compare", "convert", "open", "redact", "report"} < all_of
    for name in all_of - ours:
        assert f"'{name}' runs on the device" in run(tool, name).messages


def assert_same(tool, linux, data):
    Path("input").write_bytes(data)
    made = 0
    for command, *options in JOBS:
        options += [] if command == "report" else ["-o"]
        piped = on_linux(linux, command, "-", *options, "-", data=data)
        assert run(tool, command, "-", *options, "-", data=data) == piped
        assert run(tool, command, "input", *options, "ours") == on_linux(
            linux, command, "input", *options, "theirs")
        if not piped.status:
            assert Path("ours").read_bytes() == Path("theirs").read_bytes()
            made += 1
    assert made >= 7


@pytest.mark.parametrize("name", TRACES)
def test_every_output_is_byte_for_byte_that_of_linux(tool, linux, work, name):
    assert_same(tool, linux, TRACES[name]())


def test_real_traces_get_the_report_of_linux(tool, linux, work, shared_data):
    traces = sorted(shared_data.rglob("*.gz"))
    assert traces
    for trace in traces:
        data = trace.read_bytes()
        assert run(tool, "report", "--json", "-", "-", data=data) == on_linux(
            linux, "report", "--json", "-", "-", data=data), trace


def test_compare_agrees_with_linux(tool, linux, work):
    shutil.copy(SAMPLE, "a.tsync")
    for extra in [], ["--json", "-"], ["--markdown", "-"]:
        arguments = ["compare", "a.tsync", "--range-a", "1..7", "--range-b", "8..11.5",
                     "--fail-over", "5", *extra]
        result = run(tool, *arguments)
        assert result.status and result.output and result == on_linux(linux, *arguments)


def test_a_redirected_file_is_read_and_written_as_bytes(tool, linux, work):
    with SAMPLE.open("rb") as given, open("out", "wb") as out:
        subprocess.run([tool, "convert", "-q", "-", "-f", "pftrace", "-o", "-"], stdin=given,
                       stdout=out, check=True)
    assert Path("out").read_bytes() == on_linux(linux, "convert", SAMPLE, "-fpftrace", "-o-").output


def test_paths_with_spaces_and_any_letters(tool, linux, work, monkeypatch):
    folder = work / "Jürgen's Spiele & 游戏 🎮"
    (folder / "temp é").mkdir(parents=True)
    monkeypatch.setenv("TMPDIR", windows_path(folder / "temp é"))
    trace, page = folder / "трасса 1.txt", folder / "отчёт 100%.html"
    trace.write_bytes(TEXT)
    for _ in "new", "replaced":
        result = run(tool, "report", windows_path(trace), "--html", windows_path(page))
        assert result.status == 0, result.messages
        assert page.read_bytes() == on_linux(linux, "report", trace, "--html", "-").output
    assert names(folder) == ["temp é", page.name, trace.name] and names(folder / "temp é") == []
    assert "游戏 ÿ.txt: No such file" in run(tool, "report", "游戏 ÿ.txt").messages


def test_report_expands_wildcards_as_a_unix_shell_would(tool, linux, work):
    (work / "runs é").mkdir()
    traces = [shutil.copy(SAMPLE, f"runs é/stutter-{number}.tsync") for number in (1, 2, 3)]
    assert run(tool, "report", "runs é/*") == on_linux(linux, "report", *traces)
    assert run(tool, "report", "absent-*.tsync").status == 1
    assert "no process 'trace*'" in run(tool, "redact", "trace.txt", "-k", "trace*", "-ox").messages


def test_a_file_of_over_4_gib_is_read_written_and_served(tool, linux, work):
    """Packets of a kind that the tool only copies lie between two halves of a recording."""
    size = 30 << 20
    field = wire.varint(2000 << 3 | 2) + wire.varint(size)
    with open("big.pftrace", "wb") as file:
        file.write(wire.as_perfetto(steady(40)[:80]))
        while file.tell() < 2**32 + size:
            file.write(b"\n" + wire.varint(len(field) + size) + field)
            file.seek(size, os.SEEK_CUR)
        file.write(b"".join(wire.bundles(steady(40)[80:])))
    try:
        assert len(run(tool, "convert", "big.pftrace", "-o-").rows) == 40
        assert run(tool, "convert", "big.pftrace", "-o", "out.pftrace").status == 0
        assert Path("out.pftrace").stat().st_size > 2**32
        with subprocess.Popen([linux, "convert", "big.pftrace", "-qfpftrace", "-o-"],
                              stdout=subprocess.PIPE, env={}) as theirs:
            truth = hashlib.file_digest(theirs.stdout, "sha1").digest()
        with serving(tool, "out.pftrace", "-n") as server:
            connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=120)
            connection.request("GET", server.path)
            assert hashlib.file_digest(connection.getresponse(), "sha1").digest() == truth
    finally:
        for name in "big.pftrace", "out.pftrace":
            Path(name).unlink(missing_ok=True)


@pytest.mark.parametrize("end", ["finish", "bad input", signal.SIGINT, signal.SIGKILL])
def test_an_output_is_replaced_whole_or_not_at_all(tool, linux, work, end):
    """SIGINT is Wine's Ctrl-C, and SIGKILL is as Task Manager ends a program."""
    Path("out.json").write_text("old")
    with subprocess.Popen([tool, "report", "-", "--json", "out.json"], stdin=subprocess.PIPE,
                          stdout=subprocess.DEVNULL) as process:
        # It has a draft and a copy of its input once it has taken more than a pipe holds.
        process.stdin.write(TEXT + b"# comment\n" * 100_000)
        process.stdin.flush()
        assert len(names(work)) == 3 and Path("out.json").read_text() == "old"
        if end == "bad input":
            process.stdin.write(TEXT.replace(b" start=", b" start=x"))
        elif end != "finish":
            process.send_signal(end)
            process.wait(60)
    wait_until(lambda: (names(work), names(work.parent / "tmp")) == (["out.json", "trace.txt"], []))
    assert (process.returncode == 0) == (end == "finish")
    assert Path("out.json").read_bytes() == (
        on_linux(linux, "report", "-", "--json", "-", data=TEXT).output if end == "finish"
        else b"old")


def test_an_output_that_a_spreadsheet_holds_is_refused_and_kept(wine, tool, work):
    Path("out.csv").write_text("old")
    with subprocess.Popen([wine.launcher(wine.build("hold")), "out.csv"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline().strip() == b"held"
        result = run(tool, "convert", "trace.txt", "-o", "out.csv")
    assert result.status == 1 and "cannot write out.csv: Sharing violation\n" in result.messages
    assert Path("out.csv").read_text() == "old" and names(work) == ["out.csv", "trace.txt"]


def test_nul_is_written_through(tool, work):
    assert run(tool, "convert", "trace.txt", "-f", "csv", "-o", "NUL").status == 0
    assert subprocess.run([tool, "redact", "trace.txt", "-o-"],
                          stdout=subprocess.DEVNULL).returncode == 0
    assert names(work) == ["trace.txt"]


@pytest.mark.parametrize("arguments, status, cause", [
    (["redact", "trace.txt", "-o", ".\\TRACE.TXT"], 2, "is also the input"),
    (["report", "folder"], 1, "folder: Is a directory"),
    (["redact", "trace.txt", "-o", "folder"], 1, "folder: Is a directory"),
    (["convert", "trace.txt", "-o", "absent\\out.csv"], 1, "No such file"),
    (["convert", "trace.txt", "-o", "what?.csv"], 1, "cannot write what?.csv: Invalid name"),
    (["report", "trace.dat"], 1, "trace-cmd report -t trace.dat > trace.txt"),
])
def test_mistakes_are_named(tool, work, arguments, status, cause):
    Path("folder").mkdir()
    Path("trace.dat").write_bytes(b"\x17\x08\x44tracing6\0" + bytes(100))
    result = run(tool, *arguments)
    assert result.status == status and cause in result.messages
    assert names(work) == ["folder", "trace.dat", "trace.txt"]
    assert Path("trace.txt").read_bytes() == TEXT


def test_temporary_files_go_to_windows_own_folder_by_default(wine, tool, work, monkeypatch):
    def found():
        return list(wine.folder.glob("prefix/drive_c/users/*/Temp/adreno-tsync-*"))

    monkeypatch.delenv("TMPDIR")
    with subprocess.Popen([tool, "report", "-"], stdin=subprocess.PIPE,
                          stdout=subprocess.DEVNULL) as process:
        wait_until(found)
        process.stdin.write(TEXT)
    assert process.returncode == 0
    wait_until(lambda: not found())


def saved_by_powershell(data, encoding):
    """Before 7.4 it reads a program's output as lines in the console's code page."""
    lines = re.split("\r\n|\r|\n", data.decode("cp437").removesuffix("\n"))
    return "".join(f"{line}\r\n" for line in lines).encode(encoding)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8"], ids=["5.1", "7"])
def test_what_powershell_saved_is_read_or_explained(tool, work, encoding):
    assert convert(tool, saved_by_powershell(TEXT, encoding)) == convert(tool, TEXT)
    for data in wire.as_perfetto(steady()), gzip.compress(TEXT), TRACES["capture"](), TRACES[
            "first release"]():
        result = convert(tool, saved_by_powershell(data, encoding))
        assert (result.status, result.output) == (1, b"") and "PowerShell's '>'" in result.messages
