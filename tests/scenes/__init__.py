# SPDX-License-Identifier: GPL-2.0
"""Traces of an app that stutters, and the truth about them from a simulated display.

world.py draws a device, an app and what goes wrong. cpu.py, gpu.py, display.py and app.py act it
out, and write ftrace text as they go. truth.py reads off what the display showed, and
deeds.py notes when each planted cause acted.

The phones are a second family, modelled on real Android traces. phone.py draws one; soc.py,
flinger.py, phone_apps.py and phone_trouble.py act it out; phone_trace.py writes it as text or as
Perfetto does; phone_truth.py reads off what the panel showed.

None of them knows how the tool finds hitches; score.py compares the two. real.py scores the tool
on real phones' traces.

Loads are apps that something limits, made of the same parts: load.py draws one, load_app.py and
load_truth.py act it out, load_score.py judges `report`, and limits.py has the figures.
phone_load.py draws such a game on a phone. Pairs are runs for `compare`: pair.py, pair_trace.py,
pair_score.py and gate.py.
"""
