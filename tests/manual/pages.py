# SPDX-License-Identifier: GPL-2.0
"""Reads a page's commands, and the output that it quotes."""

import re
from dataclasses import dataclass

FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.M | re.S)
# What sh, cmd and PowerShell all split alike, and pass on unchanged
WORD = r'(?:[\w./=+-]+|"[\w./=+: -]+")'
PORTABLE = re.compile(rf"(?:adreno-tsync|adb)(?: {WORD})+", re.A)


@dataclass(frozen=True)
class Step:
    """A command, or else a block of output"""

    text: str
    is_command: bool


def steps(markdown):
    """Each line of an sh block is a command, and any other block is output."""
    return [step for language, text in FENCED.findall(markdown)
            for step in ([Step(line, True) for line in text.splitlines()] if language == "sh"
                         else [Step(text, False)])]


def quotes(quotation, output, any_numbers=False):
    """Whether output has the quotation, wherever its lines break. "..." stands for any text."""
    def plain(text):
        return " ".join((re.sub(r"\d+(\.\d+)?", "0", text) if any_numbers else text).split())

    pieces = [re.escape(plain(piece)) for piece in quotation.split("...") if piece.strip()]
    # A piece may not begin or end within a word or a number.
    return bool(pieces and re.search(".*".join(rf"(?<!\w){piece}(?!\w)" for piece in pieces),
                                     plain(output)))
