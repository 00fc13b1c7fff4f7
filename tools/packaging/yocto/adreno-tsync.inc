# SPDX-License-Identifier: GPL-2.0
#
# These recipes have not been built: see Documentation/packaging.md.

LICENSE = "GPL-2.0-only"
LIC_FILES_CHKSUM = "file://${COMMON_LICENSE_DIR}/GPL-2.0-only;md5=801f80980d171dd6425610833a22dbe6"

# The checkout that this file is in. A layer that copies the recipes sets both.
ADRENO_TSYNC_URI ?= "git://${@os.path.realpath(d.getVar('THISDIR') + '/../../..')};protocol=file;branch=main"
SRCREV ?= "${AUTOREV}"

# S is left alone: no one value suits both old and new releases, but its default always ends in BP.
SRC_URI = "${ADRENO_TSYNC_URI};destsuffix=${BP}"
