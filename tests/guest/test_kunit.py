# SPDX-License-Identifier: GPL-2.0
import re

import pytest

from rig import modules
from rig.host import ROOT


def test_kunit(boot, kernel):
    if kernel.version < (6, 1) or "CONFIG_KUNIT=y" not in (kernel.objects / ".config").read_text():
        pytest.skip("KUnit runs on 6.1 and later")
    log = boot(kernel, "insmod /kunit.ko", files={"kunit.ko": modules.kunit(kernel)},
               append="kmemleak=off kunit.enable=1 kunit.autorun=1").text("dmesg")
    assert "not ok" not in log, log[log.find("FAILED") - 200:]
    cases = {name for path in ROOT.glob("tests/kunit/*.c")
             for name in re.findall(r"KUNIT_CASE\((\w+)", path.read_text())}
    assert len(cases) > 20 and cases <= set(re.findall(r" ok \d+ (?:- )?(\w+)", log))
