# SPDX-License-Identifier: GPL-2.0
SUMMARY = "Kernel module that times Adreno KGSL command batches"

require adreno-tsync.inc

inherit module
