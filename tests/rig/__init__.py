# SPDX-License-Identifier: GPL-2.0
"""Builds arm64 kernels and runs the module on them in QEMU."""
