# SPDX-License-Identifier: GPL-2.0
"""What every way of getting the tool must be able to do"""

import json
import shutil

from rig.host import ROOT, run
from tool.timeline import decode

VERSION = run(["dpkg-parsechangelog", "--show-field=Version"], ROOT).strip()


def check_main_job(tool, sample, work):
    """The causes are those that the demo's game was made to have."""
    shutil.copy(sample, work / "game.tsync")
    said = run([tool, "report", "--process", "game", "--html", "game.html", "--json", "game.json",
                "game.tsync"], work)
    assert "LoadLevel" in said and "LoadLevel" in (work / "game.html").read_text()
    game, = json.loads((work / "game.json").read_text())["contexts"]
    assert sorted(hitch["causes"][0]["cause"] for hitch in game["hitches"]) == [
        "cpu_busy", "gpu_load", "preempted", "thermal"]
    run([tool, "convert", "game.tsync", "-o", "game.pftrace"], work)
    timeline = decode((work / "game.pftrace").read_bytes())
    assert any(item.category == "gpu_hitch" for item in timeline.slices)
