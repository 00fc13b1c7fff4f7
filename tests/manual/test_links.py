# SPDX-License-Identifier: GPL-2.0
"""Every relative link in the Markdown leads somewhere, and the README leads to every page."""

import collections
import os
import re
from pathlib import Path
from urllib.parse import unquote

from rig.host import ROOT

from .pages import FENCED

LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: +(\S+)", re.M)


def pages():
    """Found without git, which a source archive lacks"""
    found = []
    for folder, below, names in os.walk(ROOT):
        below[:] = [name for name in below if name != "build" and not name.startswith(".")]
        found += [Path(folder, name) for name in names if name.endswith(".md")]
    return sorted(found)


def prose(page):
    return FENCED.sub("", page.read_text())


def anchors(page):
    """As GitHub makes them from headings"""
    counts = collections.Counter(
        re.sub(r"[^\w -]", "", re.sub(r"\]\(.*?\)", "", heading).lower()).replace(" ", "-")
        for heading in re.findall(r"^#+ +(.*?) *$", prose(page), re.M))
    return {f"{name}-{n}" if n else name for name, count in counts.items() for n in range(count)}


def links(page):
    """Each relative link as it is written, its file and its anchor"""
    for inline, defined in LINK.findall(re.sub(r"`[^`]*`", "", prose(page))):
        link = inline or defined
        if not re.match(r"[a-z]+:", link):
            path, _, anchor = unquote(link).partition("#")
            yield link, (page.parent / path).resolve() if path else page, anchor


def test_every_link_and_anchor_resolves():
    found = [(page, *link) for page in pages() for link in links(page)]
    assert len(found) > len(pages())
    broken = [f"{page.relative_to(ROOT)}: {link}" for page, link, file, anchor in found
              if not (file.is_relative_to(ROOT) and file.exists())
              or anchor and not (file.suffix == ".md" and anchor in anchors(file))]
    assert not broken, "\n".join(broken)


def test_the_readme_links_to_every_page():
    linked = {file for _, file, _ in links(ROOT / "README.md")}
    manual = [page for page in pages() if page.is_relative_to(ROOT / "Documentation")]
    missing = [str(page.relative_to(ROOT))
               for page in [*manual, ROOT / "Documentation/adreno-tsync.1"] if page not in linked]
    assert not missing, "\n".join(missing)
