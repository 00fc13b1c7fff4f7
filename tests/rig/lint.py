# SPDX-License-Identifier: GPL-2.0
"""Runs a linter that judges each file alone, on the files that it has not already passed."""

import hashlib
from pathlib import Path
from typing import Sequence

from .host import CACHE, ROOT, RigError, run

PASSED = CACHE / "lint"
# Enough to repay the linter's start, and few enough that one fault loses little work
FILES_AT_ONCE = 25


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def each(command: Sequence[str | Path], paths: Sequence[Path], rules: Sequence[str | Path]) -> None:
    """Raises if the linter fails or says anything.

    rules is whatever else decides the verdict: the linter's own files, or its version as text.
    """
    linter = _digest(command, [rule.read_bytes() if isinstance(rule, Path) else rule
                               for rule in rules])
    stamps = {path: PASSED / _digest(linter, path, (ROOT / path).read_bytes()) for path in paths}
    unseen = [path for path in paths if not stamps[path].exists()]
    PASSED.mkdir(parents=True, exist_ok=True)
    for first in range(0, len(unseen), FILES_AT_ONCE):
        some = unseen[first:first + FILES_AT_ONCE]
        said = run([*command, *some], cwd=ROOT)
        if said:
            raise RigError(said)
        for path in some:
            stamps[path].touch()
