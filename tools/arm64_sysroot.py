# SPDX-License-Identifier: GPL-2.0
"""Prints a folder with the arm64 libraries that the static tool links, fetching them once."""

import sys

from rig.debian import unpack
from rig.host import RigError

PACKAGES = ["libnanopb-dev", "libzstd-dev", "uthash-dev", "zlib1g-dev"]

if __name__ == "__main__":
    try:
        print(unpack("tool-libraries", ["bookworm"], PACKAGES))
    except RigError as error:
        sys.exit(str(error))
