# SPDX-License-Identifier: GPL-2.0
SUMMARY = "Kernel module that times Adreno KGSL command batches"

require adreno-tsync.inc

inherit module

# The module's own package is split off only during the build, too late for an image to name it.
RPROVIDES:${PN} += "kernel-module-adreno-tsync"
