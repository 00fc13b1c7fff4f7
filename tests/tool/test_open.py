# SPDX-License-Identifier: GPL-2.0
"""The open command. Only the server that a test starts is spoken to, and the browser is a mock."""

import contextlib
import http.client
import json
import os
import re
import signal
import socket
import subprocess
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest

from . import events as ev
from .run import run
from .samples import busy_system, steady
from .test_timeline import pftrace
from .test_timeline_frames import STUTTERS
from .test_timeline_gpu import EVERYTHING
from .timeline import decode
from .wire import as_perfetto

TEXT = ev.as_text(busy_system())
WORTH_PINNING = "gpu_frame", "gpu_hitch", "gpu_phase", "gpu_mark"


@contextlib.contextmanager
def serving(tool, trace, *options, browser="false", **streams):
    with subprocess.Popen([tool, "open", trace, "--port", "0", *options], text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          env={**os.environ, "BROWSER": str(browser)}, **streams) as process:
        try:
            link = process.stdout.readline().strip()
            assert link, process.stderr.read()
            page, query = link.split("#!/?")
            arguments = {name: value for name, [value] in parse_qs(query).items()}
            url = urlsplit(arguments["url"])
            assert url.hostname == "127.0.0.1"
            yield SimpleNamespace(process=process, link=link, page=page, arguments=arguments,
                                  port=url.port, path=url.path)
        finally:
            process.terminate()


def ask(server, path=None, method="GET"):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    with contextlib.closing(connection):
        connection.request(method, path or server.path, headers={"Origin": "https://other.invalid"})
        response = connection.getresponse()
        return response.status, response.headers, response.read()


@pytest.fixture
def trace(tmp_path):
    path = tmp_path / "my game & more?.txt"
    path.write_bytes(TEXT)
    return path


def test_it_serves_the_timeline_again_and_again_until_ctrl_c(tool, trace):
    with serving(tool, trace, "-n") as server:
        assert server.page == "https://ui.perfetto.dev/"
        assert server.path.endswith("/my_game___more_.txt")
        assert server.arguments["rpc_port"] == str(server.port)
        for _ in range(2):
            status, headers, body = ask(server)
            assert (status, body) == (200, pftrace(tool, TEXT))
            assert headers["Access-Control-Allow-Origin"] == "https://ui.perfetto.dev"
        assert ask(server, method="OPTIONS")[0] == 200
        assert ask(server, method="HEAD")[1]["Content-Length"] == str(len(body))
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(60) == 0
    assert list(trace.parent.iterdir()) == [trace]


def test_it_listens_on_loopback_alone(tool, trace):
    with serving(tool, trace, "-n") as server:
        own = Path(f"/proc/{server.process.pid}")
        sockets = {os.readlink(fd) for fd in (own / "fd").iterdir()}
        rows = [line.split() for table in ("tcp", "tcp6") if (own / "net" / table).exists()
                for line in (own / "net" / table).read_text().splitlines()]
        assert [row[1] for row in rows if f"socket:[{row[9]}]" in sockets] == [
            f"0100007F:{server.port:04X}"]


def test_only_the_secret_path_is_answered(tool, trace):
    with serving(tool, trace, "-n") as server, serving(tool, trace, "-n") as other:
        name = server.path.split("/")[-1]
        for path in "/", f"/{name}", other.path, server.path[:-1], f"{server.path}/..", str(
                trace.parent):
            assert ask(server, path)[::2] == (404, b"")
        # The UI asks this on starting, to find a trace processor.
        assert ask(server, "/status", "POST")[0] == 404


def test_idle_and_broken_connections_hold_nothing_up(tool, trace):
    with serving(tool, trace, "-n") as server, contextlib.ExitStack() as stack:
        for data in b"", b"GET /", b"\0\xff\r\n\r\n", b"x" * 20_000:
            stack.enter_context(socket.create_connection(("127.0.0.1", server.port))).sendall(data)
        assert ask(server)[0] == 200


def pin_patterns(server):
    commands = json.loads(server.arguments["startupCommands"])
    assert {(command["id"], command["args"][1]) for command in commands} == {
        ("dev.perfetto.PinTracksByRegex", "name")}
    return [command["args"][0] for command in commands]


def pinned_tracks(server):
    timeline = decode(ask(server)[2])
    names = {track.name for track in timeline.tracks.values()} | {
        stage.queue for stage in timeline.stages} | set(timeline.gpu_counters)
    return {name for name in names for pattern in pin_patterns(server) if re.search(pattern, name)}


@pytest.mark.parametrize("data, categories", [
    *((data, {"gpu_frame", "gpu_hitch", "gpu_phase"}) for data in STUTTERS.values()),
    (EVERYTHING, {"gpu_frame", "gpu_mark"}),
    (ev.as_text(one for one in steady() if "queued" not in one.name), {"gpu_frame"})],
    ids=[*STUTTERS, "nameless process", "unknown process"])
def test_the_startup_commands_pin_our_tracks(tool, trace, data, categories):
    trace.write_bytes(data)
    with serving(tool, trace, "-n") as server:
        timeline = decode(ask(server)[2])
        wanted = [item for item in timeline.slices if item.category in WORTH_PINNING]
        assert {item.category for item in wanted} >= categories
        assert pinned_tracks(server) == {
            *(item.track for item in wanted), *(stage.queue for stage in timeline.stages),
            *{"GPU frequency", "GPU frequency cap"} & set(timeline.counters)}


def test_a_released_timelines_tracks_are_pinned_too(tool, trace):
    """It is served as it is, with the names that it has."""
    with serving(tool, trace, "-n") as server:
        for name in "Frames ctx 1", "Hitches ctx 12":
            assert any(re.search(pattern, name) for pattern in pin_patterns(server))


@pytest.mark.parametrize("data", [as_perfetto(busy_system())], ids=["perfetto"])
def test_a_timeline_is_served_as_it_is(tool, trace, data):
    trace.write_bytes(pftrace(tool, data, "--name-context", "7=Eyes"))
    with serving(tool, trace, "-n") as server:
        assert ask(server)[2] == trace.read_bytes()


def test_standard_input_and_another_ui(tool, trace):
    with trace.open() as file, serving(tool, "-", "-n", "--ui", "http://UI.invalid:81/v58",
                                       stdin=file) as server:
        assert server.page == "http://UI.invalid:81/v58/"
        _, headers, body = ask(server)
        assert headers["Access-Control-Allow-Origin"] == "http://ui.invalid:81"
        assert len(decode(body).stages) == 16


def test_the_browser_gets_the_link(tool, trace, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text('#!/bin/sh\necho "mock: $#" "$@" >&2\n')
    browser.chmod(0o755)
    with serving(tool, trace, browser=browser) as server:
        assert next(line for line in server.process.stderr
                    if line.startswith("mock")) == f"mock: 1 {server.link}\n"


def test_a_missing_browser_leaves_it_serving(tool, trace, tmp_path):
    with serving(tool, trace, browser=tmp_path / "none") as server:
        assert any("open the link yourself" in line for line in server.process.stderr)
        assert ask(server)[0] == 200


def test_mistakes_are_named(tool, trace):
    with serving(tool, trace, "-n") as server:
        busy = run(tool, "open", "-n", trace, "--port", str(server.port))
    assert (busy.status, busy.output) == (1, b"") and "Stop the other 'open'" in busy.messages
    for ui in "ui.invalid", "https://", "https://ui.invalid/#!/", "https://ui.invalid\r\nX: y":
        wrong = run(tool, "open", "-n", trace, "--port", "0", "--ui", ui)
        assert wrong.status == 2 and "--ui takes" in wrong.messages
    trace.write_bytes(b"")
    empty = run(tool, "open", "-n", trace, "--port", "0")
    assert (empty.status, empty.output) == (1, b"") and "empty" in empty.messages
