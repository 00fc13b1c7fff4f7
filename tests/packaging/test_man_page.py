# SPDX-License-Identifier: GPL-2.0
"""The man page says what --help says."""

import re

from rig.host import ROOT, run
from tool.build import build_tool

PAGE = ROOT / "Documentation/adreno-tsync.1"
OPTION = r"(?<![\w-])--?[a-z][a-z-]*"


def documented_options():
    """By command, the options that have an entry of their own."""
    text = PAGE.read_text().replace("\\-", "-")
    commands = text.split('\n.SH COMMANDS\n')[1].split("\n.SH ")[0]
    options = {}
    for section in commands.split('.SS "')[1:]:
        tags = re.sub(r"\\f[BIR]", "", " ".join(re.findall(r"^\.T[PQ]\n(.*)", section, re.M)))
        options[re.match(r"\w+", section)[0]] = set(re.findall(OPTION, tags))
    return options


def test_every_command_and_option_is_there_and_no_other():
    tool = build_tool()
    offered = {}
    for command in re.findall(r"^  (\w+) ", run([tool, "--help"]), re.M):
        entries = re.findall(r"^ {2,6}(-.*?)(?:  |$)", run([tool, command, "--help"]), re.M)
        offered[command] = set(re.findall(OPTION, " ".join(entries))) - {"-h", "--help"}
    assert "--last" in offered["record"]
    assert documented_options() == offered


def test_page_is_well_formed():
    assert run(["mandoc", "-T", "lint", "-W", "warning", PAGE]) == ""
