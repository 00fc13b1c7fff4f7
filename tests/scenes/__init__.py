# SPDX-License-Identifier: GPL-2.0
"""Traces of an app that stutters, and the truth about them from a simulated display.

world.py draws a device, an app and what goes wrong. cpu.py, gpu.py, display.py and app.py act it
out, and write ftrace text as they go. truth.py reads off what the display showed. None of them
knows how the tool finds hitches; score.py compares the two.
"""
