# SPDX-License-Identifier: GPL-2.0
"""A phone's game under a steady load. It is far enough from any border to need no measuring."""

import random
from dataclasses import replace

from . import phone as phones
from .clock import SECOND
from .phone import Phone

# Each story's limit. Seeds take them in turn.
LIMITS = {"phone_paced": "paced", "phone_chosen": "paced", "phone_gpu": "gpu_bound",
          "phone_cpu": "cpu_bound"}
STORIES = tuple(LIMITS)
EVIDENCE = frozenset({"batches", "queued", "sched", "gfx", "vsync"})


def draw(seed: int) -> Phone:
    rng, story = random.Random(f"phone load {seed}"), STORIES[seed % len(STORIES)]
    hz = rng.choice([60, 90, 120]) * rng.uniform(0.999, 1.001)
    phone = phones.draw(seed, story="healthy", app=rng.choice(["swap", "choreographer"]),
                        interval=1, rates=((0, hz),))
    phone = replace(phone, story=story, interval=1 + (story == "phone_chosen"))
    if rng.random() < 0.3:
        phone = replace(phone, recorded=phone.recorded | EVIDENCE | phones.KGSL)
    slow_ns = round(SECOND / hz * rng.uniform(1.2, 1.8))
    if story == "phone_gpu":
        return replace(phone, gpu_ns=slow_ns)
    if story == "phone_cpu":
        return (replace(phone, ui_ns=slow_ns) if rng.random() < 0.5 else
                replace(phone, render_ns=slow_ns))
    return phone
