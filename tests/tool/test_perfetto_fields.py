# SPDX-License-Identifier: GPL-2.0
"""The tool's list of Perfetto's field numbers, against the .proto that the tests decode by."""

import re

from rig.host import ROOT


def test_field_numbers_agree():
    header = (ROOT / "tools/adreno-tsync/formats/perfetto_fields.h").read_text()
    proto = (ROOT / "tests/tool/perfetto.proto").read_text()
    ours = dict(re.findall(r"(\w+) = (\d+)", header))
    named = [(name, number) for number, name in re.findall(r"= (\d+).*;\s+// ([A-Z]\w+)", proto)]
    assert named and [(name, ours.get(name)) for name, _ in named] == named
